package analysis

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"neurovenn/features/counts"
	"neurovenn/ingest"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// The defaults of SpikeInterface's quality metrics.
const (
	refractory  = 1500 * recording.Millisecond / 1000
	presenceBin = 60 * recording.Second
)

const selectivity = "selectivity"

// measuredColumns are those of the units table that filters can ask for, although no file need have them.
var measuredColumns = []struct {
	name  string
	own   []string // the names of a sorter's own figure, in any letter case
	field func(*schemas.Unit) *float64
}{
	{"isi_violations", []string{"isi_violations", "isi_violations_ratio"}, func(u *schemas.Unit) *float64 { return &u.ISIViolations }},
	{"presence_ratio", []string{"presence_ratio"}, func(u *schemas.Unit) *float64 { return &u.PresenceRatio }},
	{"snr", []string{"snr"}, func(u *schemas.Unit) *float64 { return &u.SNR }},
	{"rate", nil, func(u *schemas.Unit) *float64 { return &u.Rate }},
	{selectivity, nil, func(u *schemas.Unit) *float64 { return &u.Selectivity }},
}

// sorting is what a unit's spike times say of its isolation.
type sorting struct {
	span       recording.Span // first spike to last
	observed   int            // spikes while the unit was observed
	violations int            // intervals shorter than the refractory period
	present    []int64        // the bins in which it fires
}

func newSorting(rec *recording.Recording, unit *recording.Unit, spikes []recording.Time) sorting {
	s := sorting{span: recording.Span{Start: spikes[0], End: spikes[len(spikes)-1]}}
	for _, span := range rec.ObservedWithin(unit, recording.Span{Start: s.span.Start, End: s.span.End + 1}) {
		s.observed += len(counts.Within(spikes, span))
	}
	for i := 1; i < len(spikes); i++ {
		s.violations -= int((spikes[i] - spikes[i-1] - refractory) >> 63) // the shift gives -1 for a shorter interval, without a branch
	}
	for len(spikes) > 0 {
		bin := int64(math.Floor(float64(spikes[0]) / float64(presenceBin)))
		s.present, spikes = append(s.present, bin), counts.From(spikes[1:], recording.Time(bin+1)*presenceBin)
	}
	return s
}

// rate fills in a unit's rate and sorting quality, over the spans in which it was observed.
func (s sorting) rate(row *schemas.Unit, observed []recording.Span) {
	seconds, bins, present := 0.0, 0, 0
	for _, span := range observed {
		seconds += span.Length().Seconds()
		// The first and last spike of a recording fall a little short of its ends, so a bin may lack a twentieth.
		first := int64(math.Ceil(float64(span.Start)/float64(presenceBin) - 0.05))
		end := int64(math.Floor(float64(span.End)/float64(presenceBin) + 0.05))
		if end > first {
			from, _ := slices.BinarySearch(s.present, first)
			to, _ := slices.BinarySearch(s.present, end)
			bins, present = bins+int(end-first), present+to-from
		}
	}
	row.Rate, row.PresenceRatio, row.SNR = float64(s.observed)/cmp.Or(seconds, math.NaN()), float64(present)/float64(bins), math.NaN()
	// Each spike opens two refractory periods, into which others fall at the contaminating rate.
	if row.ISIViolations = math.NaN(); row.Rate > 0 {
		row.ISIViolations = float64(s.violations) / (2 * refractory.Seconds() * float64(row.Spikes)) / row.Rate
	}
}

// rateUnits fills in each unit's rate and sorting quality, and returns those of the file's own columns that do not go into them.
func (m *measurement) rateUnits() []recording.Column {
	all := recording.Span{Start: math.MaxInt64, End: math.MinInt64} // from the recording's first spike to its last
	for u, s := range m.sortings {
		if m.units[u].Spikes > 0 {
			all = all.Hull(s.span)
		}
	}
	for u, s := range m.sortings {
		s.rate(&m.units[u], m.rec.ObservedWithin(&m.rec.Units[u], all))
	}
	own := slices.Clone(m.rec.Columns)
	for _, measured := range measuredColumns {
		for _, name := range measured.own {
			at := slices.IndexFunc(own, func(c recording.Column) bool { return c.Numbers != nil && strings.EqualFold(c.Name, name) })
			if at < 0 {
				continue
			}
			for u, x := range own[at].Numbers {
				*measured.field(&m.units[u]) = x
			}
			if own[at].Name == measured.name {
				own = slices.Delete(own, at, at+1)
			}
			break
		}
	}
	return own
}

func (j *Job) reading() ingest.Options {
	o := j.Reading
	for _, measured := range measuredColumns {
		o.Measured = append(slices.Clip(o.Measured), measured.name)
	}
	return o
}

// filterUnits applies the filters on measured columns, which takes a pass of its own over the units.
func (j *Job) filterUnits(ctx context.Context, source *ingest.Checked) error {
	if len(source.Waiting()) == 0 {
		return nil
	}
	bySelectivity := slices.Contains(source.Waiting(), selectivity)
	m, err := j.newMeasurement(source, bySelectivity)
	if err == nil {
		err = m.share(ctx, len(m.units), func(t *thread, u int) error {
			j.Progress(0)
			_, err := t.analyze(u)
			return err
		})
	}
	if err != nil {
		return err
	}
	m.rateUnits()
	columns := make([]recording.Column, len(measuredColumns))
	for i, measured := range measuredColumns {
		numbers := seq.Make(len(m.units), func(u int) float64 { return *measured.field(&m.units[u]) })
		columns[i] = recording.Column{Name: measured.name, Numbers: numbers}
	}
	if bySelectivity {
		source.Note("the units were chosen by their selectivity, so their p-values and the proportion of concept cells are biased")
	}
	return Fault(source.Filter(columns))
}
