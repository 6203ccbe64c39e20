package analysis

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"neurovenn/export/tables"
	"neurovenn/features/response"
	"neurovenn/ingest"
	"neurovenn/internal/columnar"
	"neurovenn/internal/label"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Units are taken in blocks, each of which writes its own part of the large
// tables. A block's size depends on the recording alone, never on the threads.
const (
	blockRows  = 1 << 19
	blockUnits = 128
)

// measurement is one recording on its way to tables.
type measurement struct {
	*Job
	source *ingest.Checked
	rec    *recording.Recording
	design *response.Design // nil if the units are judged by their spike times alone

	// By unit.
	units    []schemas.Unit
	trains   []string // digests of the spikes or the counts
	sortings []sorting

	shuffledCalls, shuffledTests atomic.Int64
}

func (j *Job) newMeasurement(source *ingest.Checked, tested bool) (m *measurement, err error) {
	rec := source.Recording()
	n := len(rec.Units)
	m = &measurement{Job: j, source: source, rec: rec}
	m.units, m.trains, m.sortings = make([]schemas.Unit, n), make([]string, n), make([]sorting, n)
	if tested || rec.Counted {
		m.design, err = response.NewDesign(rec, j.Testing)
	}
	return m, Fault(err)
}

func (j *Job) measure(ctx context.Context, source *ingest.Checked) (*Result, error) {
	m, err := j.newMeasurement(source, true)
	if err != nil {
		return nil, err
	}
	rowsPerUnit := max(len(m.rec.Trials), len(m.rec.Concepts)*len(m.design.BinStarts()))
	size := min(max(blockRows/rowsPerUnit, 1), blockUnits)
	if err := m.share(ctx, (len(m.units)+size-1)/size, func(t *thread, block int) error { return t.writeBlock(block, size) }); err != nil {
		return nil, err
	}
	report, err := source.Finish()
	if err != nil {
		return nil, Fault(err)
	}
	result := &Result{Row: m.recordingRow(report), Concepts: m.rec.Concepts, Numbered: m.rec.Numbered}
	result.Areas = label.Distinct(seq.Map(m.units, func(u schemas.Unit) string { return u.Area }))
	result.Digest = DataDigest(m.rec, m.trains)
	own := m.rateUnits()
	return result, errors.Join(tables.WriteUnits(j.Out, m.units, own), m.writeTrials())
}

// thread is what one goroutine reuses from task to task.
type thread struct {
	*measurement
	analyzer  *response.Analyzer
	spikes    []recording.Time // of the latest unit
	bulk      *tables.Bulk
	responses []schemas.Response // of the block so far
	rasters   []schemas.Spike
}

// share spreads tasks over the job's threads.
func (m *measurement) share(ctx context.Context, tasks int, do func(t *thread, task int) error) error {
	threads := make([]thread, parallel.Workers(m.Threads))
	return parallel.For(ctx, tasks, m.Threads, func(worker, task int) error {
		t := &threads[worker]
		t.measurement = m
		if t.analyzer == nil && m.design != nil {
			t.analyzer = m.design.NewAnalyzer()
		}
		return do(t, task)
	})
}

// analyze reads and tests a unit, and fills in what the measurement keeps of it.
func (t *thread) analyze(u int) (result *response.UnitResult, err error) {
	unit, row := &t.rec.Units[u], &t.units[u]
	*row = schemas.Unit{
		Recording: t.Reading.Name, Unit: unit.Index, SourceID: unit.SourceID, Area: unit.Area, Electrode: unit.Electrode,
		ListedNeuron: unit.Neuron, Spikes: -1, QValue: math.NaN(),
	}
	if t.rec.Counted {
		trials, counts, baselines, err := t.source.Counts(u)
		if err != nil {
			return nil, Fault(err)
		}
		result, t.trains[u] = t.analyzer.AnalyzeCounts(u, trials, counts, baselines), TrainDigest(slices.Concat(trials, counts, baselines))
	} else {
		if t.spikes, err = t.source.Spikes(u, t.spikes[:0]); err != nil {
			return nil, Fault(err)
		}
		if result = (&response.UnitResult{}); t.analyzer != nil {
			result = t.analyzer.Analyze(u, t.spikes)
		}
		if row.Spikes = len(t.spikes); row.Spikes > 0 {
			row.Train, t.sortings[u] = TrainDigest(t.spikes), newSorting(t.rec, unit, t.spikes)
		}
		t.trains[u] = row.Train
	}
	row.Nonselective, row.PValue, row.Selectivity = result.Nonselective, result.PValue, result.Selectivity()
	t.shuffledCalls.Add(int64(result.ShuffledCalls))
	t.shuffledTests.Add(int64(result.ShuffledTests))
	for _, r := range result.Responses {
		if r.Responsive {
			row.Concepts++
		} else {
			row.SingleStimuli += r.StimuliResponding
		}
	}
	if len(result.Stimuli) == 0 {
		row.SingleStimuli = -1
	}
	return result, nil
}

// block is the rows of some units.
type block struct {
	*thread
	stimuli   []schemas.StimulusResponse
	intervals []schemas.SpikeInterval
	waveforms []schemas.WaveformSample
	examples  []schemas.SpikeSample
}

func (t *thread) writeBlock(number, size int) error {
	first, units := number*size, min(size, len(t.units)-number*size)
	b := &block{thread: t}
	t.responses = t.responses[:0]
	rasters := &rasterChoice{block: b, room: rasterSpikes * units / len(t.units), closest: map[int]rasterCell{}}
	rasters.dropped, rasters.floor = math.Inf(-1), math.Inf(-1)
	if t.bulk == nil {
		t.bulk = tables.NewBulk(t.Reading.Name, t.rec, t.design.BinStarts(), min(size, len(t.units)))
	}
	for u := first; u < first+units; u++ {
		result, err := t.analyze(u)
		if err != nil {
			return err
		}
		if row := &t.units[u]; !t.rec.Counted {
			responds := row.Concepts > 0 || row.SingleStimuli > 0
			rasters.offer(result, responds)
			if responds {
				b.addShapes(&t.rec.Units[u])
			}
		}
		b.addResponses(t.units[u].Unit, result)
		t.Progress(1 / float64(len(t.units)))
	}
	part := "" // a small recording needs no folders
	if size < len(t.units) {
		part = fmt.Sprintf("%06d", number)
	}
	return errors.Join(t.bulk.Flush(t.Out, part),
		writeAny(t.Out, schemas.StimulusResponses.Part(part), b.stimuli),
		writeAny(t.Out, schemas.Waveforms.Part(part), b.waveforms),
		writeAny(t.Out, schemas.SpikeWaveforms.Part(part), b.examples),
		writeAny(t.Out, schemas.SpikeIntervals.Part(part), b.intervals),
		writeAny(t.Out, schemas.Rasters.Part(part), rasters.finish()),
		columnar.Write(t.Out, schemas.Responses.Part(part), b.responses))
}

// writeAny writes no file for no rows, which the join takes to mean the same.
func writeAny[Row any](out columnar.Folder, t schemas.Table[Row], rows []Row) error {
	if len(rows) == 0 {
		return nil
	}
	return columnar.Write(out, t, rows)
}

func (b *block) addResponses(unit int, result *response.UnitResult) {
	for _, r := range result.Responses {
		b.responses = append(b.responses, schemas.Response{
			Recording: b.Reading.Name, Unit: unit, Concept: b.rec.Concepts[r.Concept].Name, Trials: r.Trials,
			Rate: r.Rate, RateSE: r.RateSE, BaselineRate: r.BaselineRate, Latency: r.Latency, PValue: r.PValue, Z: r.Z,
			Responsive: r.Responsive, Suppressed: r.Suppressed, WindowStart: r.Window.Start.Seconds(), WindowEnd: r.Window.End.Seconds(),
			Stimuli: r.Stimuli, StimuliResponding: r.StimuliResponding,
		})
	}
	for _, r := range result.Stimuli {
		r.Recording, r.Unit = b.Reading.Name, unit
		b.stimuli = append(b.stimuli, r)
	}
	b.bulk.Add(unit, result)
}

// addShapes keeps the interval histogram and the waveforms of the latest unit.
func (b *block) addShapes(unit *recording.Unit) {
	const bins = 100
	var histogram [bins + 1]int // the last takes the longer intervals
	for i := 1; i < len(b.spikes); i++ {
		past := int((b.spikes[i]-b.spikes[i-1])/recording.Millisecond) - bins
		histogram[bins+past&(past>>63)]++ // min(past, 0), without a branch that cannot be predicted
	}
	name, u := b.Reading.Name, unit.Index
	for bin, count := range histogram[:bins] {
		b.intervals = append(b.intervals, schemas.SpikeInterval{Recording: name, Unit: u, BinStart: float64(bin) / 1000, Count: count})
	}
	for spike, example := range unit.Examples {
		for sample, value := range example {
			b.examples = append(b.examples, schemas.SpikeSample{Recording: name, Unit: u, Spike: spike, Sample: sample, Value: value})
		}
	}
	for sample, value := range unit.Waveform {
		b.waveforms = append(b.waveforms, schemas.WaveformSample{Recording: name, Unit: u, Sample: sample, Value: value})
	}
}

func (m *measurement) recordingRow(report ingest.Report) schemas.Recording {
	return schemas.Recording{
		Recording: m.Reading.Name, Subject: m.rec.Subject, Status: schemas.OK,
		Source: report.Choice(), Message: report.Remarks().Spell(m.Spell),
		Units: len(m.rec.Units), Trials: len(m.rec.Trials), Concepts: len(m.rec.Concepts),
		ConceptCells: seq.Count(m.units, func(u schemas.Unit) bool { return u.Concepts > 0 }),
		Blocked:      m.design.Blocked(), SmallestP: m.design.SmallestP(), OnsetLag: report.OnsetLag,
		ShuffledCalls: int(m.shuffledCalls.Load()), ShuffledTests: int(m.shuffledTests.Load()),
		UnsortedUnits: report.UnitsSorted, NaNSpikes: report.NaNSpikes, FilteredUnits: report.UnitsFiltered,
		NoiseUnits: report.UnitsNoise, FillerSpikes: report.FillerSpikes,
		NaNOnsets: report.TrialsWithoutOnset, EmptyLabels: report.TrialsWithoutLabel, ExcludedTrials: report.TrialsExcluded,
		FilteredTrials: report.TrialsFiltered, RepeatedTrials: report.TrialsRepeated, UnobservedTrials: report.TrialsUnobserved,
	}
}

func (m *measurement) writeTrials() error {
	rows := make([]schemas.Trial, len(m.rec.Trials))
	for i, t := range m.rec.Trials {
		rows[i] = schemas.Trial{
			Recording: m.Reading.Name, Trial: t.Index, SourceRow: t.SourceRow, Position: t.Position,
			Concept: m.rec.Concepts[t.Concept].Name, Stimulus: m.rec.StimulusOf(&t), Onset: t.Onset.Seconds(), Duration: math.NaN(),
		}
		if next := i + 1; t.Stop > t.Onset && (next == len(rows) || m.rec.Trials[next].SourceRow != t.SourceRow) {
			rows[i].Duration = (t.Stop - t.Onset).Seconds()
		}
		if m.rec.Counted {
			rows[i].Onset = math.NaN()
		}
	}
	slices.SortFunc(rows, func(a, b schemas.Trial) int { return cmp.Compare(a.Trial, b.Trial) })
	return columnar.Write(m.Out, schemas.Trials, rows)
}
