package tables

import (
	"errors"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Bulk collects some units' counts and PSTHs. These run to tens of millions of
// rows, so they skip the row structs, and hold names as dictionary codes.
type Bulk struct {
	name              string // of the recording
	rec               *recording.Recording
	concepts, stimuli []string // distinct, although concepts may share a stimulus
	stimulusCodes     []int32  // by stimulus
	binStarts         []float64

	counts, psth           keys
	trial, count, baseline []int32
	stimulus               []int32 // empty if the trials name none
	start, rate            []float64

	zeros     []int32     // the recording's code, in every row
	noStimuli arrow.Array // all null
}

// keys are the columns that say whose rows these are.
type keys struct {
	unit, concept []int32
	parts         columnar.Series
}

// NewBulk makes room for the rows of so many units, which are the most that it takes between flushes.
func NewBulk(name string, rec *recording.Recording, binStarts []recording.Time, units int) *Bulk {
	b, codes := &Bulk{name: name, rec: rec, binStarts: seq.Map(binStarts, recording.Time.Seconds)}, map[string]int{}
	b.stimulusCodes = seq.Map(rec.Stimuli, func(s recording.Stimulus) int32 { return int32(seq.Number(codes, s.Name)) })
	b.concepts, b.stimuli = recording.Names(rec.Concepts), seq.Numbered(codes)
	counts, bins := units*len(rec.Trials), units*len(rec.Concepts)*len(binStarts)
	for _, column := range []*[]int32{&b.counts.unit, &b.counts.concept, &b.trial, &b.count, &b.baseline} {
		*column = make([]int32, 0, counts)
	}
	b.psth.unit, b.psth.concept = make([]int32, 0, bins), make([]int32, 0, bins)
	b.start, b.rate, b.zeros = make([]float64, 0, bins), make([]float64, 0, bins), make([]int32, max(counts, bins))
	return b
}

// extend lengthens a column within its room, and returns the new cells.
func extend(column *[]int32, n int) []int32 {
	*column = (*column)[:len(*column)+n]
	return (*column)[len(*column)-n:]
}

func fill(cells []int32, value int) {
	for i := range cells {
		cells[i] = int32(value)
	}
}

// Add appends the rows of the unit with the given position in its file.
func (b *Bulk) Add(unit int, result *response.UnitResult) {
	n := len(result.Trials)
	fill(extend(&b.counts.unit, n), unit)
	concepts, trials := extend(&b.counts.concept, n), extend(&b.trial, n)
	for row, i := range result.Trials {
		trial := &b.rec.Trials[i]
		concepts[row], trials[row] = int32(trial.Concept), int32(trial.Index)
	}
	for row := 0; b.rec.Stimuli != nil && row < n; row++ {
		b.stimulus = append(b.stimulus, b.stimulusCodes[b.rec.Trials[result.Trials[row]].Stimulus])
	}
	fill(extend(&b.psth.unit, len(result.PSTH)), unit)
	for i := range result.Responses {
		fill(extend(&b.psth.concept, len(b.binStarts)), result.Responses[i].Concept)
		b.start = append(b.start, b.binStarts...)
	}
	b.count, b.baseline = append(b.count, result.Counts...), append(b.baseline, result.BaselineCounts...)
	b.rate = append(b.rate, result.PSTH...)
}

// Flush writes the rows so far as a part of each table, and forgets them.
func (b *Bulk) Flush(out columnar.Folder, part string) error {
	write := func(t schemas.Layout, k *keys, rest ...arrow.Array) error {
		columns := append([]arrow.Array{columnar.Coded(b.zeros[:len(k.unit)], b.name), columnar.Int32s(k.unit)}, rest...)
		k.unit, k.concept = k.unit[:0], k.concept[:0]
		return k.parts.Write(out, t.File(), array.NewRecord(columnar.WithCodedText(t.Arrow()), columns, -1))
	}
	baselines := columnar.Int32s(b.baseline)
	if b.rec.NoBaseline {
		baselines = array.MakeArrayOfNull(memory.DefaultAllocator, arrow.PrimitiveTypes.Int32, len(b.baseline))
	}
	stimuli := columnar.Coded(b.stimulus, b.stimuli...)
	if b.rec.Stimuli == nil {
		if b.noStimuli == nil || b.noStimuli.Len() != len(b.trial) {
			b.noStimuli = array.MakeArrayOfNull(memory.DefaultAllocator, stimuli.DataType(), len(b.trial))
		}
		stimuli = b.noStimuli
	}
	err := errors.Join(
		write(schemas.Counts.Part(part).Layout, &b.counts, columnar.Int32s(b.trial), columnar.Coded(b.counts.concept, b.concepts...),
			columnar.Int32s(b.count), baselines, stimuli),
		write(schemas.PSTH.Part(part).Layout, &b.psth, columnar.Coded(b.psth.concept, b.concepts...), columnar.Float64s(b.start),
			columnar.Float64s(b.rate)))
	b.trial, b.stimulus, b.count, b.baseline = b.trial[:0], b.stimulus[:0], b.count[:0], b.baseline[:0]
	b.start, b.rate = b.start[:0], b.rate[:0]
	return err
}
