package figures

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"neurovenn/internal/columnar"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// Recording is what figures show of one.
type Recording struct {
	Name    string
	Units   []*Unit             // as in the units table
	Stimuli map[string][]string // of each concept, if the trials name them
	End     float64             // seconds from onset at which the trials end; NaN unless most of them agree
}

// Unit is a unit's rows of the tables.
type Unit struct {
	schemas.Unit
	Responses []schemas.Response         // to all concepts; kept only if it Responds
	Stimuli   []schemas.StimulusResponse // likewise
	Panels    []*Panel                   // its responses, the strongest first; those to a stimulus alone; some concepts that it ignores
	Misses    []*Panel                   // concepts for which it came closest to a call
	Intervals []float64                  // counts in bins of 1 ms
	Waveform  []float64
	Examples  [][]float64 // of single spikes

	whole map[string]*Panel // by concept
}

// Responds reports whether the unit does so to a concept, or to a stimulus.
func (u *Unit) Responds() bool { return u.Concepts > 0 || u.SingleStimuli > 0 }

// ByRate returns its responses, the highest rate first.
func (u *Unit) ByRate() []schemas.Response {
	return slices.SortedStableFunc(slices.Values(u.Responses), func(a, b schemas.Response) int { return cmp.Compare(b.Rate, a.Rate) })
}

// Baseline returns its mean baseline rate over all trials.
func (u *Unit) Baseline() float64 {
	sum, trials := 0.0, 0.0
	for _, r := range u.Responses {
		sum, trials = sum+r.BaselineRate*float64(r.Trials), trials+float64(r.Trials)
	}
	return sum / trials
}

// Panel is a unit's raster for a concept, or for one of its several stimuli.
type Panel struct {
	schemas.Response
	Stimulus *schemas.StimulusResponse // nil for the whole concept
	Picture  string                    // the stimulus or concept whose picture it stands under
	Spikes   [][]float64               // seconds from onset, by trial
	PSTH     []float64
	Start    float64 // of its first bin, which is later where the file has no baseline
}

// Alone reports whether the unit responds to some of the concept's stimuli, but not to the concept.
func (p *Panel) Alone() bool { return !p.Responsive && p.StimuliResponding > 0 }

// Ignored reports whether the unit responds to neither the concept nor any of its stimuli.
func (p *Panel) Ignored() bool { return !p.Responsive && !p.Alone() }

// Own returns the test of what the panel shows: the stimulus, or else the concept.
func (p *Panel) Own() schemas.StimulusResponse {
	if p.Stimulus != nil {
		return *p.Stimulus
	}
	return schemas.StimulusResponse{Concept: p.Concept, Trials: p.Trials, Rate: p.Rate, RateSE: p.RateSE, PValue: p.PValue,
		Responsive: p.Responsive}
}

type unitKey struct {
	recording string
	unit      int
}

// Study is the recordings of an output folder.
type Study struct {
	Recordings []*Recording
	units      map[unitKey]*Unit
}

// Read gathers the units and their rasters. It hands every row of the responses to visit, since it keeps few.
func Read(ctx context.Context, in columnar.Folder, visit func(*Unit, *schemas.Response)) (*Study, error) {
	s, byName := &Study{units: map[unitKey]*Unit{}}, map[string]*Recording{}
	durations := map[string][]float64{}
	err := errors.Join(
		columnar.EachIfAny(ctx, in, schemas.Units, func(row *schemas.Unit) {
			if byName[row.Recording] == nil {
				byName[row.Recording] = &Recording{Name: row.Recording, Stimuli: map[string][]string{}}
				s.Recordings = append(s.Recordings, byName[row.Recording])
			}
			r, u := byName[row.Recording], &Unit{Unit: *row, whole: map[string]*Panel{}}
			r.Units, s.units[unitKey{row.Recording, row.Unit}] = append(r.Units, u), u
		}),
		columnar.EachIfAny(ctx, in, schemas.Trials, func(row *schemas.Trial) {
			durations[row.Recording] = append(durations[row.Recording], row.Duration)
			if r := byName[row.Recording]; r != nil && row.Stimulus != "" && !slices.Contains(r.Stimuli[row.Concept], row.Stimulus) {
				r.Stimuli[row.Concept] = append(r.Stimuli[row.Concept], row.Stimulus)
			}
		}),
		columnar.EachIfAny(ctx, in, schemas.Responses, func(row *schemas.Response) {
			u := s.units[unitKey{row.Recording, row.Unit}]
			visit(u, row)
			if u.Responds() {
				u.Responses = append(u.Responses, *row)
			}
			if row.Responsive || row.StimuliResponding > 0 || row.RasterTrials > 0 {
				kept := &Panel{Response: *row, Spikes: make([][]float64, row.RasterTrials)}
				u.Panels, u.whole[row.Concept] = append(u.Panels, kept), kept
			}
		}),
		columnar.EachIfAny(ctx, in, schemas.StimulusResponses, func(row *schemas.StimulusResponse) {
			if u := s.units[unitKey{row.Recording, row.Unit}]; u.Responds() {
				u.Stimuli = append(u.Stimuli, *row)
			}
		}),
		columnar.EachIfAny(ctx, in, schemas.Rasters.Only("recording", "unit", "concept", "repeat", "time"), func(row *schemas.Spike) {
			panel := s.units[unitKey{row.Recording, row.Unit}].whole[row.Concept]
			panel.Spikes[row.Repeat] = append(panel.Spikes[row.Repeat], row.Time)
		}),
		columnar.EachIfAny(ctx, in, schemas.SpikeIntervals, func(row *schemas.SpikeInterval) {
			u := s.units[unitKey{row.Recording, row.Unit}]
			u.Intervals = append(u.Intervals, float64(row.Count))
		}),
		columnar.EachIfAny(ctx, in, schemas.Waveforms, func(row *schemas.WaveformSample) {
			if u := s.units[unitKey{row.Recording, row.Unit}]; !math.IsNaN(row.Value) {
				u.Waveform = append(u.Waveform, row.Value)
			}
		}))
	for _, r := range s.Recordings {
		r.End = common(durations[r.Name])
		for _, u := range r.Units {
			r.arrange(u)
		}
	}
	return s, err
}

// ReadForPrint adds the single spikes, and the PSTHs of whole concepts, which cover the trials and the cells that the rasters leave out.
func (s *Study) ReadForPrint(ctx context.Context, in columnar.Folder) error {
	return errors.Join(columnar.EachIfAny(ctx, in, schemas.SpikeWaveforms, func(row *schemas.SpikeSample) {
		u := s.units[unitKey{row.Recording, row.Unit}]
		if row.Sample == 0 {
			u.Examples = append(u.Examples, nil)
		}
		if !math.IsNaN(row.Value) {
			u.Examples[row.Spike] = append(u.Examples[row.Spike], row.Value)
		}
	}), columnar.EachIfAny(ctx, in, schemas.PSTH, func(row *schemas.Bin) {
		if panel := s.units[unitKey{row.Recording, row.Unit}].whole[row.Concept]; panel != nil {
			if panel.PSTH = append(panel.PSTH, row.Rate); len(panel.PSTH) == 1 {
				panel.Start = row.BinStart
			}
		}
	}))
}

// common returns the median, if nine values in ten lie within a tenth of it.
func common(values []float64) float64 {
	known := slices.DeleteFunc(slices.Clone(values), math.IsNaN)
	middle := median.Of(known)
	if near := seq.Count(known, func(x float64) bool { return math.Abs(x-middle) <= middle/10 }); near == 0 || 10*near < 9*len(values) {
		return math.NaN()
	}
	return middle
}

// arrange orders a unit's panels, sets its near misses apart, and splits its responses by stimulus.
func (r *Recording) arrange(u *Unit) {
	rank := func(p *Panel) (int, float64) {
		switch {
		case p.Responsive:
			return 0, -p.Z
		case p.Alone():
			return 1, -p.Z
		}
		return 2, math.Abs(p.Z)
	}
	whole := slices.SortedStableFunc(slices.Values(u.Panels), func(a, b *Panel) int {
		kindA, zA := rank(a)
		kindB, zB := rank(b)
		return cmp.Or(kindA-kindB, cmp.Compare(zA, zB))
	})
	u.Panels = nil
	ordinary := 3 // as the rasters table has them
	for _, p := range whole {
		if p.Picture = p.Concept; len(r.Stimuli[p.Concept]) == 1 {
			p.Picture = r.Stimuli[p.Concept][0]
		}
		switch {
		case !p.Ignored():
			u.Panels = append(u.Panels, p.split(u.Stimuli)...)
		case u.Responds() && ordinary > 0:
			u.Panels, ordinary = append(u.Panels, p), ordinary-1
		default:
			u.Misses = append(u.Misses, p)
		}
	}
}

// split returns a panel for each of a concept's stimuli, whose trials follow one another in its raster.
// Of many stimuli, it returns the whole and the few with the clearest responses.
func (p *Panel) split(stimuli []schemas.StimulusResponse) (parts []*Panel) {
	const many, few = 10, 4
	rest := p.Spikes
	for i, s := range stimuli {
		if n := min(s.Trials, len(rest)); s.Concept == p.Concept {
			parts = append(parts, &Panel{Response: p.Response, Stimulus: &stimuli[i], Picture: s.Stimulus, Spikes: rest[:n]})
			rest = rest[n:]
		}
	}
	if 1 < len(parts) && len(parts) <= many {
		return parts
	}
	parts = slices.DeleteFunc(parts, func(part *Panel) bool { return !part.Stimulus.Responsive })
	slices.SortStableFunc(parts, func(a, b *Panel) int { return cmp.Compare(a.Stimulus.PValue, b.Stimulus.PValue) })
	return append([]*Panel{p}, parts[:min(len(parts), few)]...)
}
