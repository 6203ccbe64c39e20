package ingest

import (
	"maps"
	"math"
	"path"
	"slices"

	"gonum.org/v1/gonum/floats"

	"neurovenn/features/counts"
	"neurovenn/internal/label"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

const (
	// maxLag is the furthest that activity is sought from the onsets.
	maxLag = 100 * recording.Second
	// usualLatency is when the responses of the medial temporal lobe begin.
	usualLatency = 250 * ms

	nearLag  = 8 * recording.Second // which is searched first, since that settles a sound recording
	step     = 200 * ms             // between lags
	window   = 3 * step
	bin      = 20 * ms              // of the PSTH that gives the latency
	duration = 2 * recording.Second // within which a peak's neighbours may be the same response
	standOut = 2.2                  // times as high as any peak beyond that

	earliest, latest = -30 * ms, 500 * ms // of a population's latency
	quorum, slack    = 3, 500 * ms        // fewer units must miss that range by so much
	mostConcepts     = 20_000             // whose correlograms fit in 160 MB
	budget           = 100_000_000        // steps of work in one search, which a human recording stays below
)

type train = []recording.Time

// alignment checks, from the spikes alone, that a recording's onsets are on their clock.
//
// Only activity that depends on the concept counts, since a fixation cross or the trial before
// can lock any other to the onsets. For each lag, a cross-correlogram of each unit with each concept's
// onsets is compared with that of all onsets. A response must show in both halves of the concept's
// trials, which one burst cannot do, and the lags far from it are the null distribution.
type alignment struct {
	Onsets   []recording.Time     // ascending
	Concepts []int                // of each onset, from 0
	Spikes   func(unit int) train // ascending, and valid until the next call
	Late     recording.Time       // a latency that the user expects, if it is later than usual
}

// Lag returns the seconds from the onsets to the rise of some units' responses, if no response can begin then. Otherwise it is NaN.
func (r alignment) Lag(units []int) float64 {
	if slices.Max(r.Concepts) > mostConcepts {
		return math.NaN()
	}
	// Where most onsets have several concepts, they may begin a delay, before which those were shown.
	held := 4*(len(intervals(r.Onsets))+1) < 3*len(r.Onsets)
	for _, reach := range []recording.Time{nearLag, maxLag} {
		s, visited, work := newLagSearch(r, reach), 0, 0
		for _, unit := range spread(units) {
			visited, work = visited+1, work+s.add(unit, r.Spikes(unit))
			isLast := visited == len(units) || work > budget
			if !isLast && (reach == maxLag || visited&(visited-1) != 0) { // each doubling of the units may settle it
				continue
			}
			switch rise, responding := s.rise(); {
			case responding == 0:
			case rise >= 100*ms && rise <= 400*ms, isLast && r.inTime(rise), reach == maxLag && held && rise < 0:
				return math.NaN()
			case reach == maxLag && (responding >= quorum || rise < -slack || rise > max(latest, r.Late)+slack):
				return rise.Seconds()
			}
			if isLast {
				break
			}
		}
	}
	return math.NaN()
}

// inTime reports whether responses can begin at a lag from their onsets.
func (r alignment) inTime(lag recording.Time) bool {
	return lag >= earliest && lag <= max(latest, r.Late)
}

// spread orders units so that the first few come from all over the recording.
func spread(units []int) (order []int) {
	const stride = 16
	for first := range stride {
		for i := first; i < len(units); i += stride {
			order = append(order, units[i])
		}
	}
	return order
}

// lagSearch sums the evidence for responses at the lags within reach of the onsets.
type lagSearch struct {
	alignment
	reach       recording.Time
	rows        []int     // of counts, for each onset: its concept's first or second half, in turn
	proportions []float64 // of the onsets that each row has
	counts      []int32   // one unit's correlograms, by row and step
	profile     []float64 // by lag
	responses   []response
}

// response is the window, from the lag at a step, in which a unit clearly prefers a concept.
type response struct{ unit, concept, step int }

func newLagSearch(r alignment, reach recording.Time) *lagSearch {
	s := &lagSearch{alignment: r, reach: reach, profile: make([]float64, (2*reach-window)/step+1)}
	shown := make([]int, slices.Max(r.Concepts)+1)
	s.proportions = make([]float64, 2*len(shown))
	for _, concept := range r.Concepts {
		row := 2*concept + shown[concept]%2
		s.rows, shown[concept] = append(s.rows, row), shown[concept]+1
		s.proportions[row] += 1 / float64(len(r.Concepts))
	}
	s.counts = make([]int32, len(s.proportions)*int(2*reach/step))
	return s
}

// correlate calls visit with the spikes that lie within lags of each onset.
func correlate(spikes, onsets train, lags recording.Span, visit func(trial int, origin recording.Time, spikes train)) {
	for trial, onset := range onsets {
		spikes = counts.From(spikes, onset+lags.Start)
		visit(trial, onset+lags.Start, counts.Within(spikes, lags.Shift(onset)))
	}
}

// add takes a unit, and returns the work that it took. In each window, a concept scores (z − 2)², where z pools its halves'
// Anscombe residuals, 2(√(x + ⅜) − √(expected + ⅜)), in units of their own noise, and is at most thrice the lesser.
func (s *lagSearch) add(unit int, spikes train) (work int) {
	const clearly, mostOfOne = 3.2, 30
	steps := int(2 * s.reach / step)
	clear(s.counts)
	correlate(spikes, s.Onsets, recording.Span{Start: -s.reach, End: s.reach}, func(trial int, origin recording.Time, spikes train) {
		if work > budget {
			return
		}
		row := s.counts[s.rows[trial]*steps:][:steps]
		for _, t := range spikes {
			row[uint64(t-origin)/uint64(step)]++
		}
		work += len(spikes)
	})
	totals := make([]float64, len(s.profile))
	for row := range slices.Chunk(s.counts, steps) {
		for i := range totals {
			row[i] += row[i+1] + row[i+2]
			totals[i] += float64(row[i])
		}
	}
	residual := func(row, i int) float64 {
		return 2 * (math.Sqrt(float64(s.counts[row*steps+i])+0.375) - math.Sqrt(s.proportions[row]*totals[i]+0.375))
	}
	const draws = 400
	variance := 0.0 // which bursts raise above that of Poisson counts
	for k := range draws {
		row, i := 2*(k%(len(s.proportions)/2)), k*len(totals)/draws
		difference := residual(row, i) - residual(row+1, i)
		variance += difference * difference / 2 / draws
	}
	noise, own := math.Sqrt(max(1, variance)), make([]float64, len(totals))
	for row := 0; row < len(s.proportions); row += 2 {
		first, second := s.counts[row*steps:][:steps], s.counts[(row+1)*steps:][:steps]
		for i, total := range totals {
			if float64(min(first[i], second[i])) < 1+s.proportions[row+1]*total { // as most are
				continue
			}
			a, b := residual(row, i), residual(row+1, i)
			z := min((a+b)/math.Sqrt2, 3*a, 3*b) / noise
			if own[i] += max(0, z-2) * max(0, z-2); z > clearly {
				s.responses = append(s.responses, response{unit, row / 2, i})
			}
		}
	}
	floats.AddScaled(s.profile, mostOfOne/max(mostOfOne, floats.Max(own)), own)
	return work + len(s.counts)
}

// rise returns when the responses begin, and how many units have them. There are none unless the profile's peak stands out.
// They are those at the peak, unless it follows others that begin in time, as a response to the stimulus's end does.
func (s *lagSearch) rise() (_ recording.Time, units int) {
	const toAccept, toFlag = 6.0, 16.0 // least heights; among the lags within maxLag, noise alone can pass the first
	peak, first := floats.MaxIdx(s.profile), int(s.reach/step)
	first += floats.MaxIdx(s.profile[first : first+2])
	// A concept that is shown twice running gives an echo on each side of the peak.
	if echo := 2*peak - first; peak-first >= int(window/step) && s.standsOut(first, peak, echo, toAccept) {
		if rise, units := s.riseAt(first); units > 0 && s.inTime(rise) {
			return rise, units
		}
	}
	least := toAccept
	if s.reach == maxLag {
		least = toFlag
	}
	if !s.standsOut(peak, peak, -1, least) {
		return 0, 0
	}
	return s.riseAt(peak)
}

// standsOut reports whether the profile is far higher at first than at echo, and at all lags well outside first to last.
func (s *lagSearch) standsOut(first, last, echo int, leastHeight float64) bool {
	const near = int(duration / step)
	floor, rival := median.Of(slices.Clone(s.profile)), 0.0
	for i, height := range s.profile {
		if i < first-near || i > last+near || i == echo {
			rival = max(rival, height-floor)
		}
	}
	return s.profile[first]-floor >= max(leastHeight, standOut*rival)
}

// riseAt is rise for the responses at one step of the profile.
func (s *lagSearch) riseAt(peak int) (_ recording.Time, units int) {
	preferred := map[int][]int{}
	for _, r := range s.responses {
		if r.step == peak {
			preferred[r.unit] = append(preferred[r.unit], r.concept)
		}
	}
	start := recording.Time(peak)*step - s.reach
	lags := recording.Span{Start: start - duration, End: start + window}
	psth, byTrial := s.contrast(preferred, lags)
	slices.Sort(byTrial)
	if 2*floats.Sum(byTrial[max(0, len(byTrial)-2):]) > floats.Sum(byTrial) { // as a shared fluctuation in each half gives
		return 0, 0
	}
	// The change point: where the cumulative sum is least, of the rate less half of that in the window.
	floats.AddConst(-floats.Sum(psth[duration/bin:])/float64(window/bin)/2, psth)
	at := floats.MinIdx(floats.CumSum(psth, psth))
	return lags.Start + recording.Time(at+1)*bin, len(preferred)
}

// contrast returns the spikes that the units fire for their preferred concepts beyond those for the others:
// by lag, and by trial in the last window. Each unit has the same weight.
func (s *lagSearch) contrast(preferred map[int][]int, lags recording.Span) (psth, byTrial []float64) {
	psth, byTrial = make([]float64, lags.Length()/bin), make([]float64, len(s.Onsets))
	for _, unit := range slices.Sorted(maps.Keys(preferred)) {
		own, others, inWindow := make([]float64, len(psth)), make([]float64, len(psth)), map[int]int{}
		correlate(s.Spikes(unit), s.Onsets, lags, func(trial int, origin recording.Time, spikes train) {
			sums := others
			if slices.Contains(preferred[unit], s.Concepts[trial]) {
				sums, inWindow[trial] = own, len(counts.From(spikes, origin+duration))
			}
			for _, t := range spikes {
				sums[(t-origin)/bin]++
			}
		})
		floats.Scale(1/float64(max(1, len(s.Onsets)-len(inWindow))), others)
		floats.AddScaled(own, -float64(len(inWindow)), others)
		weight, expected := 1/max(1, floats.Norm(own, 2)), floats.Sum(others[duration/bin:])
		floats.AddScaled(psth, weight, own)
		for trial, n := range inWindow {
			byTrial[trial] += weight * (float64(n) - expected)
		}
	}
	return psth, byTrial
}

// checkAlignment tells of responses at a lag from the onsets where none can be: those of a probe, or else of the whole recording.
func (s *Checked) checkAlignment(report *Report) (err error) {
	if s.ConceptsOptional { // its onsets need not be those of stimuli
		return nil
	}
	var spikes train
	check := alignment{Onsets: onsetsOf(s.recording.Trials), Late: s.Reach.End / 2}
	check.Concepts = seq.Map(s.recording.Trials, func(t recording.Trial) int { return t.Concept })
	check.Spikes = func(unit int) train {
		if err == nil {
			spikes, err = s.Spikes(unit, spikes)
		}
		return spikes
	}
	all := upTo(len(s.recording.Units))
	probes := seq.Group(all, func(i int) string { return path.Dir(s.recording.Units[i].SourceID) })
	_, joined := s.units.Table.Stored.(recording.Stack) // from folders or tables, whose names lead their units' ids
	if !joined || len(probes) == 1 {
		clear(probes)
	}
	var off []string
	var lags []float64
	for _, name := range slices.Sorted(maps.Keys(probes)) {
		if lag := check.Lag(probes[name]); !math.IsNaN(lag) {
			off, lags = append(off, name), append(lags, lag)
		}
	}
	if off == nil || len(off) == len(probes) && slices.Max(lags)-slices.Min(lags) < step.Seconds() {
		if report.OnsetLag = check.Lag(all); !math.IsNaN(report.OnsetLag) {
			s.noteLag(report, report.OnsetLag, "", option.Textf("choose the right %s, or", optOnsets))
		}
		return err
	}
	for i, name := range off {
		if name == "." {
			name = "/units"
		}
		s.noteLag(report, lags[i], " on "+label.Printable(name), option.Textf("correct that probe's times, or read it alone,"))
	}
	report.OnsetLag = lags[0]
	return err
}

func (s *Checked) noteLag(report *Report, lag float64, where string, remedy option.Text) {
	when, usual := map[bool]string{true: "before", false: "after"}[lag < 0], usualLatency.Seconds()
	report.note("the responses%s begin %.2f s %s their onsets, so those are probably on another clock than the spikes, "+
		"or mark another event; if so, %s find the true offset and give it with %s (about %.2f, for a latency of %g s)",
		where, math.Abs(lag), when, remedy, optOnsetShift, s.OnsetShift+lag-usual, usual)
}
