package pursuit

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"

	"neurovenn/assemblies/internal/lattice"
	"neurovenn/assemblies/internal/work"
)

func knob(name string, v float64) float64 {
	if s := os.Getenv(name); s != "" {
		v, _ = strconv.ParseFloat(s, 64)
	}
	return v
}

// explorer looks for large regions in the centred basis.
type explorer struct {
	*pool
	random  *rand.Rand
	terrain *terrain
	values  []float64 // the residual's slopes by row
	squares float64
}

func newExplorer(c *centring, budget *work.Budget, random *rand.Rand) *explorer {
	e := &explorer{pool: newPool(c, budget), random: random, terrain: newTerrain(c.lattice, budget, c.squaredNorm)}
	e.measure()
	return e
}

func (e *explorer) measure() {
	l := e.centring.lattice
	var passes int
	e.values, e.squares, passes = e.centring.slopes(l.Misfit(e.regions()).ByRow)
	e.budget.Spend(l.Rows() * (4 + 2*passes*l.Order))
	for i, p := range e.patterns {
		e.slope[i] = l.Sum(e.values, p.Members) / e.length[i]
		e.budget.Spend(l.Cost(len(p.Members)))
	}
}

func (e *explorer) round() {
	l := e.centring.lattice
	var starts []start
	for _, p := range e.patterns {
		starts = append(starts, start{p.Members, toTheTop})
	}
	for range int(knob("STARTS", 300)) {
		var members []int
		for j, share := range e.centring.share {
			if e.random.Float64() < share {
				members = append(members, j)
			}
		}
		starts = append(starts, start{members, toTheTop})
	}
	e.terrain.shape(e.values)
	peaks := e.terrain.peaks(starts, e.patterns)
	e.add(peaks[:min(len(peaks), int(knob("ADD", 200)), MaxRegions-len(e.patterns))])
	sigma := math.Sqrt(e.squares / float64(l.Rows()))
	tau, knee := knob("TAU", 2), knob("KNEE", 5)
	for range int(knob("SWEEPS", 6)) {
		e.sweep(func(w float64) float64 { return sigma * tau / (1 + w/(sigma*knee)) })
	}
	e.compact()
	e.measure()
}

func (f *fit) explore() {
	l := f.lattice
	if !l.Full || l.Concepts <= everyPattern {
		return
	}
	share := shares(l)
	if mean(share) < knob("DENSE", 0.15) {
		return
	}
	e := newExplorer(newCentring(l, share), f.budget.Part(0.8), f.random)
	first := e.squares
	for round := 0; !e.budget.Spent() && e.squares > 1e-8*first && round < int(knob("ROUNDS", 300)); round++ {
		e.round()
		if knob("V", 0) > 0 && round%int(knob("V", 0)) == 0 {
			fmt.Println(round, len(e.patterns), e.squares/first)
		}
	}
	f.load(e.regions())
}

var _ = lattice.Total
