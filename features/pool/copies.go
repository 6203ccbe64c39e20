package pool

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"neurovenn/assemblies"
	"neurovenn/internal/seq"
	"neurovenn/internal/simd"
)

// joinKnown joins units with equal trains, and those that the lab lists as one neuron of a subject.
func (p *Pool) joinKnown(same assemblies.Partition) {
	type name struct {
		subject       int
		listed, train string
	}
	first := map[name]int{}
	for u, unit := range p.Units {
		for _, key := range []name{{train: unit.Train}, {subject: p.person(&unit), listed: unit.Listed}} {
			if earlier, known := first[key]; known {
				same.Join(earlier, u)
			} else if key.listed+key.train != "" {
				first[key] = u
			}
		}
	}
}

// person numbers a unit's subject. Each recording that names none has a negative number of its own.
func (p *Pool) person(u *Unit) int {
	if u.Recording < len(p.Recordings) && p.Recordings[u.Recording].Subject == "" {
		return -1 - u.Recording
	}
	return u.Subject
}

// The z-scores of copies stay within slack of their limit all along, and those of other
// units soon leave it: nearly all have after their first leadLength.
const slack, leadLength = 12, 32

// lead is a unit's first z-scores, by which most pairs are quickly told from copies.
type lead struct {
	unit          int
	rate, squares float64
	z             [leadLength]float64 // 0 where it has none
}

// leads returns those of some units, in order of rate.
func (p *Pool) leads(units []int) []lead {
	leads := make([]lead, len(units))
	for i, u := range units {
		l, unit := &leads[i], &p.Units[u]
		copy(l.z[:], unit.Z)
		l.unit, l.rate, l.squares = u, floats.Sum(unit.Rate)/float64(max(len(unit.Rate), 1)), simd.Dot(l.z[:], l.z[:])
	}
	slices.SortStableFunc(leads, func(a, b lead) int { return cmp.Compare(a.rate, b.rate) })
	return leads
}

// near returns the units that their leads leave as possible copies of l's.
func (p *Pool) near(l *lead, others []lead, limit float64) (units []int) {
	bound := min(2*limit*float64(len(p.Units[l.unit].Z)), 2*limit*leadLength+slack) + 1e-9
	for i := range others {
		if apart := l.squares + others[i].squares - 2*simd.Dot(l.z[:], others[i].z[:]); !(apart > bound) {
			units = append(units, others[i].unit)
		}
	}
	slices.Sort(units)
	return units
}

// reach is how many units on either side, in order of rate, a copy is sought among. Copies fire at about the same rate.
const reach = 3000

// earlierCopies returns, for each lead, the units before it within reach for which isCopy is true.
func (p *Pool) earlierCopies(leads []lead, limit float64, jobs int, isCopy func(u, v int) bool) [][]int {
	copies := make([][]int, len(leads))
	each(len(leads), jobs, func(i int) {
		u := leads[i].unit
		copies[i] = seq.Filter(p.near(&leads[i], leads[max(i-reach, 0):i], limit), func(v int) bool { return isCopy(u, v) })
	})
	return copies
}

// sameSessions returns, for each recording, the earlier ones that may be the same session: they have its order of
// trials, name no other subject, and hold a copy of one of its units. So most pairs of recordings are never compared.
func (p *Pool) sameSessions(members [][]int, level func(recording int) float64, limit float64, jobs int) []assemblies.Set {
	design := func(r Recording) Recording { return Recording{Order: r.Order, Subject: r.Subject} }
	designs, sessions := seq.Set(p.Recordings, design), make([]assemblies.Set, len(members))
	groups := seq.Group(assemblies.All(len(p.Recordings)), func(r int) Recording {
		if anyone := (Recording{Order: p.Recordings[r].Order}); designs[anyone] { // a recording without a subject may be any of these
			return anyone
		}
		return design(p.Recordings[r])
	})
	isCopy := func(u, v int) bool {
		later, earlier := &p.Units[u], &p.Units[v]
		if later.Recording < earlier.Recording {
			later, earlier = earlier, later
		}
		a, b := p.Recordings[later.Recording].Subject, p.Recordings[earlier.Recording].Subject
		onePerson := a == b || a == "" || b == ""
		return later.Recording != earlier.Recording && onePerson && copyChance(later, earlier, limit) < level(earlier.Recording)
	}
	maps.DeleteFunc(groups, func(_ Recording, group []int) bool { return len(group) == 1 })
	for _, group := range groups {
		leads := p.leads(slices.Concat(seq.Pick(members, group)...))
		for i, copies := range p.earlierCopies(leads, limit, jobs, isCopy) {
			for _, v := range copies {
				a, b := p.Units[leads[i].unit].Recording, p.Units[v].Recording
				sessions[max(a, b)] = sessions[max(a, b)].Union(assemblies.Set{min(a, b)})
			}
		}
	}
	return sessions
}

// joinCopies joins the units of a session that was sorted or exported twice. Such
// recordings have the same order of trials, and their units share even their noise,
// whatever the clock, the rounding or a few lost spikes.
//
// Within a recording, units may share spikes too, as the clusters of one electrode do.
func (p *Pool) joinCopies(same assemblies.Partition, limit float64, jobs int) {
	members := p.members()
	level := func(r int) float64 { return 0.1 / float64(len(members[r])*len(members[r])) } // most recordings get no chance match
	leads, sessions := seq.Map(members, p.leads), p.sameSessions(members, level, limit, jobs)
	for r, own := range leads {
		copies := p.earlierCopies(own, limit, jobs, func(u, v int) bool {
			return copyChance(&p.Units[max(u, v)], &p.Units[min(u, v)], limit) < level(r)
		})
		each(len(own), jobs, func(i int) {
			u := own[i].unit
			for _, b := range sessions[r] {
				at := sort.Search(len(leads[b]), func(j int) bool { return leads[b][j].rate >= own[i].rate })
				best, least := u, level(b)
				for _, v := range p.near(&own[i], leads[b][max(at-reach, 0):min(at+reach, len(leads[b]))], limit) {
					if chance := copyChance(&p.Units[u], &p.Units[v], limit); chance < least {
						best, least = v, chance
					}
				}
				if best != u {
					copies[i] = append(copies[i], best)
				}
			}
		})
		for i, found := range copies {
			same.Join(own[i].unit, found...)
		}
	}
}

// copyChance is the chance that two units with separate spikes would agree so well.
func copyChance(a, b *Unit, limit float64) float64 {
	n := float64(len(a.Z))
	if len(a.Z) != len(b.Z) || len(a.Z) < 2 || a.Listed != "" && b.Listed != "" {
		return 1
	}
	apart := 0.0
	for i, z := range a.Z {
		if apart += (z - b.Z[i]) * (z - b.Z[i]); apart > 2*limit*n || apart > 2*limit*float64(i)+slack {
			return 1
		}
	}
	if !slices.Equal(a.Seen, b.Seen) {
		return 1
	}
	// A z-score's noise has variance 1 at most. All that sets a unit's baselines apart is noise.
	// Responses are left out, since alike tuning would make them agree.
	untuned := seq.Where(len(a.Z), func(i int) bool { return a.Z[i]+b.Z[i] < 2*tunedZ })
	share, freedom := agreement(seq.Pick(a.Z, untuned), seq.Pick(b.Z, untuned), 1)
	sum := share * freedom
	if len(a.Baseline) > 0 && len(b.Baseline) > 0 {
		share, more := agreement(a.Baseline, b.Baseline, math.Inf(1))
		sum, freedom = sum+share*more, freedom+more
	}
	if !(share <= limit && sum <= limit*freedom && freedom >= 1) {
		return 1
	}
	// Counts are whole numbers, so a perfect match is not endlessly rare.
	return distuv.ChiSquared{K: freedom}.CDF(max(sum, 0.01*freedom))
}

// agreement returns the squared distance of x and y, over what independent noise
// would give, and the degrees of freedom: fewer where a few values hold the scatter.
func agreement(x, y []float64, maxVariance float64) (share, freedom float64) {
	n, mean := float64(len(x)), stat.Mean(x, nil)
	var squares, fourths, apart float64
	for i, v := range x {
		square := (v - mean) * (v - mean)
		squares, fourths, apart = squares+square, fourths+square*square, apart+(v-y[i])*(v-y[i])
	}
	if !(squares > 1e-9) || math.IsNaN(apart) {
		return 0, 0
	}
	return apart / (2 * n * min(squares/(n-1), maxVariance)), min(n-1, 3*squares*squares/fourths-2)
}
