package selective

import (
	"cmp"
	"math"
	"slices"

	"neurovenn/features/counts"
	"neurovenn/internal/seq"
)

// Call is the outcome for one concept.
type Call struct {
	PValue, Z  float64
	Part       int // of the window, in which the concept stands out most
	Suppressed bool
}

// Tester runs a Test on one unit after another.
type Tester struct {
	*Test
	AtRest func() Rest // is seldom needed, so it is counted on demand

	*Layout
	groups   []group
	baseline baseline
	scores   [NumParts][]Level // by position
	model
	partial basis     // for a reference that lacks some groups
	balls   histogram // empty between uses
}

// role is a concept's part in the test.
type role uint8

const (
	reference  role = iota
	suppressor      // lower than the reference, and than the baseline
	response        // higher than the reference
	elevated        // higher than the baseline, in a unit that responds to too many concepts for any to stand out
)

// group is one concept's trials.
type group struct {
	spikes
	placement
	role   role
	low    bool              // it suppresses the unit, even if it has to stay in the reference
	inUrns bool              // at the latest fit
	sum    [NumParts]float64 // of the residuals
	tail   tail
	part   int
	call   Call
}

// Run tests each group of the layout, and reports whether the unit responds to all alike.
// The trial at each position is trials[order[position]]: order is the layout's own, or a shuffle of it.
func (t *Tester) Run(layout *Layout, trials []counts.Tally, order []int32) (calls []Call, nonselective bool) {
	if t.Layout = layout; len(order) == 0 {
		return nil, false
	}
	t.score(trials, order)
	t.terms = 0 // nothing of the last unit's fit holds
	t.fit(nil)
	if t.joint && t.risesMost() {
		t.setAside(response, t.responds, 1)
	}
	for t.setAside(suppressor, t.suppresses, 2) {
	}
	if t.Blocked && t.HighestBlockFirst && len(t.reference) > 1 {
		t.tryHighestBlock()
	}
	for t.setAside(response, t.responds, 1) {
	}
	if t.respondsToMany(t.HeterogeneityZ) && t.setAside(elevated, t.elevates, 1) {
		for t.setAside(response, t.responds, 1) {
		}
	}
	for _, g := range slices.Concat(t.reference, t.aside) { // the reference first, since judging the others can change the fit
		tail := t.judge(g)
		g.call = Call{PValue(tail.Strict), tail.Mid, g.part, g.low && t.falls(&g.spikes, t.MarkZ)}
	}
	if t.joint && len(t.aside) > 0 {
		t.fit(nil)
	}
	nonselective = t.respondsToAllAlike()
	t.gradeElevated()
	return seq.Make(len(t.groups), func(i int) Call { return t.groups[i].call }), nonselective
}

// Scores and residuals are kept as levels: whole steps from zero.
const steps = 16 // in one unit of score

func level(x int) Level { return Level(min(max(x, 0), levels-1)) }

func levelOf(score float64) Level { return level(int(zero + steps*score + 0.5)) }

// roots holds the scores of the usual counts.
var roots = func() (table [256]Level) {
	for count := range table {
		table[count] = levelOf(math.Sqrt(float64(count)))
	}
	return table
}()

// changeScore scores a trial in blocks, by its change from its own baseline. Given their
// total the count is binomial, so its z-score has mean 0 wherever the rate has drifted.
// That is halved, to the spread of a square root.
func changeScore(count, baseline, ratio float64) Level {
	return levelOf((count - ratio*baseline) / math.Sqrt(4*ratio*max(1, count+baseline)))
}

// score scores every trial by the square root of its count, which tames bursts, and sums each group's spikes.
func (t *Tester) score(trials []counts.Tally, order []int32) {
	n := len(order)
	for k := range t.scores {
		t.scores[k] = slices.Grow(t.scores[k][:0], n)[:n]
	}
	s0, s1, s2, s3, s4 := t.scores[0][:n], t.scores[1][:n], t.scores[2][:n], t.scores[3][:n], t.scores[4][:n]
	var all int32 // the bits of every count
	for at, trial := range order {
		c := &trials[trial]
		all |= c[0] | c[1] | c[2] | c[3] | c[4]
		s0[at], s1[at], s2[at] = roots[uint8(c[0])], roots[uint8(c[1])], roots[uint8(c[2])]
		s3[at], s4[at] = roots[uint8(c[3])], roots[uint8(c[4])]
	}
	for k := 0; (t.Blocked || uint32(all) >= uint32(len(roots))) && k < len(t.Parts); k++ { // the table does not serve
		for at, trial := range order {
			if count := float64(trials[trial][k]); t.Blocked {
				t.scores[k][at] = changeScore(count, float64(trials[trial][Baseline]), t.ratio(k))
			} else {
				t.scores[k][at] = levelOf(math.Sqrt(count))
			}
		}
	}
	var sum, squares int // of the baselines
	t.groups = t.groups[:0]
	for i, p := range t.placements {
		var total counts.Tally
		for _, trial := range t.Group(order, i) {
			total.Add(&trials[trial])
			squares += int(trials[trial][Baseline]) * int(trials[trial][Baseline])
		}
		g := group{spikes: spikes{trials: p.end - p.start}, placement: p}
		for k := range g.in {
			g.in[k] = float64(total[k])
		}
		t.groups, sum = append(t.groups, g), sum+int(total[Baseline])
	}
	mean := float64(sum) / float64(len(t.first))
	t.baseline = baseline{mean, max(1, float64(squares)/float64(max(sum, 1))-mean)}
}

// setAside gives a role to the groups of the reference that qualify for it, and fits the
// rest again. It reports whether there were any. At least stay groups stay.
func (t *Tester) setAside(as role, qualifies func(*group) bool, stay int) bool {
	leaving := seq.Filter(t.reference, qualifies)
	leaving = leaving[:min(len(leaving), max(len(t.reference)-stay, 0))]
	for _, g := range leaving {
		g.role = as
	}
	if len(leaving) > 0 {
		t.fit(nil)
	}
	return len(leaving) > 0
}

// responds tests g. Left in the reference, one strong response would hide the others.
func (t *Tester) responds(g *group) bool {
	t.compare(g, t.urns)
	return g.tail.Strict > t.ResponseZ
}

// risesMost reports whether the concept that differs most from the others lies above them. Concepts compete for
// the places in a trial, so the others then seem low, as they seem high beside a suppressor: the larger effect goes first.
func (t *Tester) risesMost() bool {
	var highest, lowest float64
	for _, g := range t.reference {
		if urn := t.urns[Broad]; urn.Varies(g.trials) {
			z := urn.Rough(g.trials, g.sum[Broad])
			highest, lowest = max(highest, z), min(lowest, z)
		}
	}
	return highest > -lowest
}

// tryHighestBlock tests the block that rises most against a fit to the others alone.
// A polynomial can bend to a response in the first or the last block, and so hide it.
func (t *Tester) tryHighestBlock() {
	highest := slices.MaxFunc(t.reference, func(a, b *group) int { return cmp.Compare(t.rise(a, true), t.rise(b, true)) })
	if t.rise(highest, true) < t.ResponseZ {
		return
	}
	highest.role = response
	t.fit(nil)
	if t.judge(highest); highest.tail.Strict <= t.ResponseZ {
		highest.role = reference
	}
	t.fit(nil)
}

// gradeElevated raises the z-scores of weak responses that dilute one another, by
// comparing each with the quiet concepts alone. It changes no p-value, so a hint
// that the concepts differ is enough.
func (t *Tester) gradeElevated() {
	if !t.respondsToMany(t.HintZ) || !t.setAside(elevated, t.elevates, 1) {
		return
	}
	for _, g := range t.aside {
		if g.role == elevated && g.call.Z < t.ResponseZ {
			g.call.Z = max(g.call.Z, min(t.judge(g).Mid, t.ResponseZ))
		}
	}
}
