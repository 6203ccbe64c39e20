package report

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// The bounds on one recording's trajectories.
const (
	dimensionsShown = 3
	mostCourses     = 40
	mostPoints      = 200
)

// dynamics is the latent models of one recording.
type dynamics struct {
	Recording shortened    `json:"recording"`
	Units     int          `json:"units"`
	Trials    int          `json:"trials"`
	Note      string       `json:"note"`
	Scores    []score      `json:"scores,omitempty"`
	Shown     score        `json:"shown"` // the model whose trajectories are drawn
	Standing  string       `json:"standing"`
	Verdict   string       `json:"verdict"`
	Doubtful  bool         `json:"doubtful"`
	Courses   list[course] `json:"courses"` // the farthest from the mean state first

	moments map[string]map[float64]*moment // by concept and time
}

// score is a row of latent_scores. A baseline has no dimensions.
type score struct {
	Model       string `json:"model"`
	Dims        int    `json:"dims"`
	Bits        maybe  `json:"bits"`
	Error       maybe  `json:"error"`
	Ahead       maybe  `json:"ahead"`
	Trials      int    `json:"trials"`
	Unconverged bool   `json:"unconverged,omitempty"`
}

// course is a concept's mean trajectory, for as long as half of its trials last.
type course struct {
	Concept string                     `json:"concept"`
	Trials  int                        `json:"trials"`
	Times   []rounded                  `json:"times"`
	Means   [dimensionsShown][]rounded `json:"means"`
	Errors  [dimensionsShown][]rounded `json:"errors"`

	reach float64 // mean squared distance from the origin, less what noise would give
}

// moment sums up one bin of one concept's trials, by dimension.
type moment [dimensionsShown]struct{ trials, sum, squares float64 }

func (s *study) readDynamics(ctx context.Context) (all []*dynamics, err error) {
	byName := map[string]*dynamics{}
	for _, r := range s.Recordings {
		if name := r.Recording.Recording; r.Status.Used() {
			d := &dynamics{Recording: shortened(name), Units: r.Units, Trials: r.Trials, Note: shortMessage(r.Message)}
			d.moments = map[string]map[float64]*moment{}
			byName[name], all = d, append(all, d)
		}
	}
	unconverged := map[schemas.LatentModel]bool{}
	err = cmp.Or(
		columnar.Each(ctx, s.tables, schemas.LatentModels.Only("recording", "model", "dims", "converged"), func(m *schemas.LatentModel) {
			unconverged[schemas.LatentModel{Recording: m.Recording, Model: m.Model, Dims: m.Dims}] = !m.Converged
		}),
		columnar.Each(ctx, s.tables, schemas.LatentScores, func(s *schemas.LatentScore) {
			if d := byName[s.Recording]; d != nil {
				d.addScore(score{s.Model, s.Dims, maybe(s.BitsPerSpike), maybe(s.StandardError), maybe(s.OneStepAhead), s.Trials,
					unconverged[schemas.LatentModel{Recording: s.Recording, Model: s.Model, Dims: s.Dims}]})
			}
		}),
		columnar.Each(ctx, s.tables, schemas.Latents, func(row *schemas.Latent) {
			if d := byName[row.Recording]; d != nil {
				d.addLatent(row)
			}
		}))
	for _, d := range all {
		d.average()
		d.judge()
	}
	return all, err
}

func (d *dynamics) addScore(s score) {
	if d.Scores = append(d.Scores, s); s.Dims > 0 && (d.Shown.Dims == 0 || s.Bits > d.Shown.Bits) {
		d.Shown = s
	}
}

func (d *dynamics) addLatent(row *schemas.Latent) {
	if d.Shown.Dims == 0 { // none was scored
		d.Shown.Model, d.Shown.Dims = row.Model, row.Dims
	}
	if row.Model != d.Shown.Model || row.Dims != d.Shown.Dims || row.Dimension < 1 || row.Dimension > dimensionsShown {
		return
	}
	if d.moments[row.Concept] == nil {
		d.moments[row.Concept] = map[float64]*moment{}
	}
	bins := d.moments[row.Concept]
	if bins[row.Time] == nil {
		bins[row.Time] = new(moment)
	}
	m := &bins[row.Time][row.Dimension-1]
	m.trials, m.sum, m.squares = m.trials+1, m.sum+row.Mean, m.squares+row.Mean*row.Mean
}

// average gives each concept its mean over trials, with the standard error.
func (d *dynamics) average() {
	for concept, bins := range d.moments {
		times := slices.Sorted(maps.Keys(bins))
		c := course{Concept: concept, Trials: int(bins[times[0]][0].trials)}
		times = slices.DeleteFunc(times, func(t float64) bool { return 2*int(bins[t][0].trials) < c.Trials })
		for run := range slices.Chunk(times, (len(times)+mostPoints-1)/mostPoints) {
			c.Times = append(c.Times, rounded(run[0]))
			for i, m := range bins[run[0]][:min(d.Shown.Dims, dimensionsShown)] {
				mean := m.sum / m.trials
				variance := max(m.squares-m.sum*mean, 0) / max(m.trials*(m.trials-1), 1)
				c.Means[i], c.Errors[i] = append(c.Means[i], rounded(mean)), append(c.Errors[i], rounded(math.Sqrt(variance)))
				c.reach += mean*mean - variance
			}
		}
		c.reach /= float64(len(c.Times))
		d.Courses.add(c)
	}
	slices.SortFunc(d.Courses.all,
		func(a, b course) int { return cmp.Or(cmp.Compare(b.reach, a.reach), cmp.Compare(a.Concept, b.Concept)) })
	d.Courses.all = first(d.Courses.all, mostCourses)
}

// leads reports whether a does so by over two standard errors. Both were
// scored on the same trials, so taking their errors as independent is cautious.
func (a score) leads(b score) bool {
	return float64(a.Bits-b.Bits) > 2*math.Hypot(float64(a.Error), float64(b.Error))
}

func (a score) String() string {
	names := map[string]string{schemas.ConstantBaseline: "the constant rate", schemas.PSTHBaseline: "the PSTH"}
	return cmp.Or(names[a.Model], a.Model+" with "+english.Count(a.Dims, "dimension"))
}

// judge says whether the fits converged and beat the baselines, and whether any model is the best.
func (d *dynamics) judge() {
	if d.Scores == nil {
		d.Standing, d.Verdict, d.Doubtful = "Not scored", "There were too few new trials.", true
		return
	}
	best := d.Shown
	those := func(holds func(score) bool) []string { return seq.Map(seq.Filter(d.Scores, holds), score.String) }
	models := seq.Count(d.Scores, func(s score) bool { return s.Dims > 0 })
	ahead := those(func(s score) bool { return s.Dims == 0 && s.Bits > best.Bits })
	unbeaten := those(func(s score) bool { return s.Dims == 0 && !best.leads(s) })
	ties := those(func(s score) bool { return s.Dims > 0 && s.String() != best.String() && !best.leads(s) })
	unconverged := those(func(s score) bool { return s.Unconverged })
	beatsConstant := slices.ContainsFunc(d.Scores, func(s score) bool { return s.Model == schemas.ConstantBaseline && best.leads(s) })
	faults := sentences(
		cmp.Or(when(len(unconverged) == models, "No model converged."), when(best.Unconverged, "The best model did not converge.")),
		cmp.Or(when(len(ahead) > 0, "A baseline won: "+some(ahead)+" scored higher than any model."),
			when(len(unbeaten) > 0, "No model clearly beats "+strings.Join(unbeaten, " or ")+".")))
	d.Standing, d.Doubtful = cmp.Or(strings.TrimSuffix(faults, "."), "The best model clearly beats both baselines"), faults != ""
	d.Verdict = sentences(
		fmt.Sprintf("Of the models, %s scores highest, at %.3f ± %.3f bits per spike.", best, best.Bits, best.Error),
		cmp.Or(when(!beatsConstant, "Its trajectories may be noise."),
			when(len(unbeaten) > 0, "Its trajectories may show no more than the concepts' mean responses.")),
		cmp.Or(when(len(ties) > 0, "It ties with "+some(ties)+"."), when(models > 1, "It clearly leads the other models.")),
		when(len(unconverged) > 0, "More --steps may raise the score of "+some(unconverged)+", which had not converged."))
}
