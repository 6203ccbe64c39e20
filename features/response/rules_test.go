package response_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"neurovenn/features/response"
	"neurovenn/features/response/internal/selective"
	"neurovenn/recording"
)

// rule is one of the default test's, with a kind of unit that needs it.
type rule struct {
	name   string
	off    func(*selective.Test)
	labels []int
	cell   cell
	metric func(outcome) float64 // lower is better
	unit   string
}

func rules() []rule {
	type gains = map[int]float64
	type options = selective.Test
	random, never := rand.New(rand.NewPCG(1, 9)), math.Inf(1)
	mixed := func(concepts, repeats int) []int { return inRandomOrder(random, eachOf(concepts, repeats)...) }
	misses := func(o outcome) float64 { return 100 * (1 - o.sensitivity) }
	falseCalls := func(o outcome) float64 { return 100 * o.falseCalls }
	faint := func(o outcome) float64 { return 100 * o.faint }
	firstZ := func(o outcome) float64 { return o.firstZ }
	oftenAfter := mixed(10, 20) // concept 1 follows concept 0 half of the time
	for i := 1; i < len(oftenAfter); i++ {
		if oftenAfter[i-1] == 0 && random.IntN(2) == 0 {
			oftenAfter[i] = 1
		}
	}
	return []rule{
		{"responses leave", func(o *options) { o.ResponseZ = never }, mixed(20, 12), cell{rate: 2, gains: gains{-1: 3, 0: 40, 1: 8, 2: 8}}, misses, "%missed"},
		{"suppressors leave", func(o *options) { o.LowerZ = never }, mixed(8, 60), cell{rate: 8, gains: gains{0: 0.1}}, falseCalls, "%false"},
		{"elevated leave", func(o *options) { o.HeterogeneityZ = never }, mixed(20, 8), cell{rate: 4, gains: gainsFor(12, 6)}, misses, "%missed"},
		{"elevated graded", func(o *options) { o.HintZ = never }, mixed(6, 12), cell{rate: 4, gains: gainsFor(4, 2.5)}, faint, "%faint"},
		{"others low", func(o *options) { o.OthersLowZ = never }, mixed(2, 30), cell{rate: 5, gains: gains{0: 0.1}}, falseCalls, "%false"},
		{"follows a response", func(o *options) { o.Predictable = 1 }, slices.Repeat(random.Perm(10), 12), cell{rate: 3, gains: gains{0: 5}, lingers: true}, falseCalls, "%false"},
		{"time", func(o *options) { o.MaxDegree = 0 }, mixed(100, 3), cell{rate: 10, drift: 1, gains: gains{0: 5}}, misses, "%missed"},
		{"fatigue terms", func(o *options) { o.RunsPerFatigueTerm = math.MaxInt }, inBlocks(eachOf(40, 8)...), cell{rate: 8, fatigue: 1}, firstZ, "z-first"},
		{"carry-over", func(o *options) { o.NeighbourZ = never }, oftenAfter, cell{rate: 3, gains: gains{0: 8}, lingers: true}, falseCalls, "%false"},
		{"serial correlation", func(o *options) { o.Near = 0 }, inRuns(mixed(10, 20), 3), cell{rate: 5, drift: 0.6, period: 15}, falseCalls, "%false"},
		{"own baseline in blocks", func(o *options) { o.Blocked = false }, inBlocks(eachOf(4, 30)...), cell{rate: 8, drift: 0.6}, falseCalls, "%false"},
		{"highest block first", func(o *options) { o.HighestBlockFirst = false }, inBlocks(eachOf(20, 12)...), cell{rate: 5, gains: gains{0: 5}}, misses, "%missed"},
		{"local variance", func(o *options) { o.LocalVariance = false }, inBlocks(eachOf(24, 10)...), cell{rate: 8, lost: true}, falseCalls, "%false"},
	}
}

// measure returns the rule's metric with the rule and without it, on the same units.
func (r rule) measure(t testing.TB, units int) (with, without float64) {
	run := func(edit func(*selective.Test)) float64 {
		rec := screening(r.labels, 1600*milli)
		rec.Units = make([]recording.Unit, units)
		design, err := response.NewDesign(rec, response.DefaultOptions())
		if err != nil {
			t.Fatal(err)
		}
		edit(design.TestOptions())
		return r.metric(tally(t, rand.New(rand.NewPCG(2, 9)), rec, design.NewAnalyzer(), r.cell))
	}
	return run(func(*selective.Test) {}), run(r.off)
}

func TestEveryRuleEarnsItsPlace(t *testing.T) {
	for _, r := range rules() {
		if with, without := r.measure(t, 150); !(1.2*with < without) {
			t.Errorf("%s: %s is %g, and %g without the rule", r.name, r.unit, with, without)
		}
	}
}

// BenchmarkRules switches each rule off, on the kind of unit that it is for.
func BenchmarkRules(b *testing.B) {
	for _, r := range rules() {
		b.Run(r.name, func(b *testing.B) {
			var with, without float64
			for b.Loop() {
				with, without = r.measure(b, 2000)
			}
			b.ReportMetric(with, r.unit)
			b.ReportMetric(without, r.unit+"-without")
		})
	}
}
