// Package families finds sets of concepts of which the same neurons each answer some.
//
// A neuron may be in several families, so they can cross, as a face's person and
// view do. In each it has a breadth, and it also has a rate of stray responses.
// It answers concept c with probability
//
//	1 − (1 − stray(rate, c)) · Π_f (1 − breadth(f)·weight(f, c))
//
// over its families f. Clusters of similar concepts propose families, and each is
// kept only if it gains more log likelihood than its price.
package families

import (
	"cmp"
	"context"
	"math"
	"slices"

	"neurovenn/assemblies"
	"neurovenn/features/association"
	"neurovenn/features/pool"
)

// Thresholds holds every choice that decides a result.
type Thresholds struct {
	Hit        float64 // lower z-scores count only as misses
	MinMembers float64 // a pattern of fewer neurons is theirs alone
	Discount   float64 // the share of its price that a family pays until the others are in

	Ceiling  float64 // on the eigenvalues of the concepts' correlations
	Noise    float64 // standard errors of one pair's similarity, above which two clusters may join
	Cohesion float64 // and the share of the similarity within them that they need

	// Graded tuning lets a few broad neurons draw ever more concepts into a family. So a
	// neuron with more than Broad calls has only Broad/calls of a say in its concepts.
	Broad float64
	// A concept also needs this share of the family's own similarity to join it, and with
	// that much it stays.
	Join float64
}

// Defaults returns the thresholds that every command uses.
func Defaults() Thresholds {
	return Thresholds{
		Hit: 2, MinMembers: 2.5, Discount: 0.3,
		Ceiling: 3, Noise: 1.2, Cohesion: 0.45,
		Broad: 4, Join: 0.5,
	}
}

// Options steer a search.
type Options struct {
	Thresholds
	Seed uint64 // of the resampling behind Support
	Jobs int
}

// Family is a family that the evidence supports. Its neurons answer at least one of its concepts.
type Family struct {
	assemblies.Family         // its Size counts the neurons that saw any of it
	Variance          float64 // of Size
	// Lone is the neurons whose only response is a stray one to a concept of the family.
	// Nothing tells them from its narrowest members.
	Lone    float64
	Tested  float64   // the neurons that saw any of it
	Weights []float64 // by concept: the chance of a response, over the member's breadth
	Price   float64
	Support float64 // the share of resampled pools in which it is worth its price
	Members []Member
}

// Member is a neuron that may be in a family.
type Member struct {
	Neuron      int
	Probability float64
}

// Breadth is one of the breadths that members have, with their share.
type Breadth struct{ Breadth, Share float64 }

// Result is a fitted model.
type Result struct {
	Families []Family // by falling size
	Breadths []Breadth
}

// Search is the families of a pool as they were found, before their sizes have settled.
type Search struct {
	found *model // nil if there is nothing to search
	seed  uint64
	plain *Result // with nothing proposed or given
}

// NewSearch searches for the families of a pool. Its only error is that of ctx.
func NewSearch(ctx context.Context, x *pool.Neurons, opt Options) (*Search, error) {
	s := &Search{seed: opt.Seed}
	if x.Pairs() > pool.MaxPairs {
		return s, nil
	}
	pairs, err := association.Correlate(ctx, x, opt.Jobs)
	if len(pairs) == 0 || err != nil {
		return s, err
	}
	s.found = newModel(x, opt.Thresholds)
	s.found.similar = similarity(x.Concepts, pairs, opt.Ceiling)
	s.found.search(ctx)
	return s, ctx.Err()
}

// Fit tries some proposals too, takes the given sets as they are in the place of the
// families that they contain, and lets the sizes settle. No call affects another's result.
func (s *Search) Fit(ctx context.Context, proposals, given []assemblies.Set) (Result, error) {
	if s.found == nil {
		return Result{}, nil
	}
	m := s.found.clone()
	plain := !m.amend(ctx, proposals, given) && m.learnsPopularity() == s.found.learnsPopularity()
	if plain && s.plain != nil {
		return *s.plain, ctx.Err()
	}
	if m.settleSizes(ctx); ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	result := m.result(s.seed)
	if plain {
		s.plain = &result
	}
	return result, nil
}

func (m *model) result(seed uint64) (result Result) {
	for b, share := range m.breadths {
		result.Breadths = append(result.Breadths, Breadth{breadth[b], share})
	}
	bootstrap := m.Bootstrap(seed)
	for _, f := range m.families {
		result.Families = append(result.Families, m.describe(f, bootstrap))
	}
	slices.SortStableFunc(result.Families, func(a, b Family) int { return cmp.Compare(b.Size, a.Size) })
	return result
}

// describe counts a family's neurons and their responses.
func (m *model) describe(f *family, bootstrap pool.Bootstrap) Family {
	out := Family{Family: assemblies.Family{Concepts: f.concepts}, Weights: f.weights, Price: f.gain - m.worth(f)}
	// A member that answers nothing has the likelihood of any other neuron.
	idle := 0.0
	for b, share := range m.breadths {
		for _, weight := range f.weights {
			share *= 1 - breadth[b]*weight
		}
		idle += share
	}
	answered, tested := make([]float64, len(f.concepts)), make([]float64, len(f.concepts))
	var changes [pool.Resamples]float64
	doubt := 0.0
	for i := range f.views {
		v := &f.views[i]
		size := 0.0
		m.eachCell(f, v, func(c *cell, l *link) {
			out.Tested += c.count
			factor, member := &v.factor, 0.0
			if l != nil {
				factor = &l.factor
			}
			without := 0.0 // the neuron's likelihood without the family, over that with it
			for r, p := range &c.rate {
				without += p / factor[r]
				member += p * (1 - (1-f.size*(1-idle))/factor[r])
			}
			member = min(max(member, 0), 1)
			size, doubt = size+c.count*member, doubt+c.count*member*(1-member)
			if c.neuron >= 0 && l != nil {
				bootstrap.Add(&changes, c.neuron, -math.Log(without))
			}
			if c.neuron >= 0 && member > 0.05 {
				out.Members = append(out.Members, Member{c.neuron, member})
			}
		})
		out.Size += size
		for k, c := range f.concepts {
			if m.Shown[v.group].Has(c) {
				answered[k], tested[k] = answered[k]+m.responses(f, v, k), tested[k]+size
			}
		}
	}
	for k := range answered {
		out.Shares = append(out.Shares, min(answered[k]/tested[k], 0.99)) // 1 is for regions
	}
	for r, share := range m.rateShare {
		for _, c := range f.concepts {
			out.Lone += out.Tested * share * m.stray[c][r] * math.Exp(-m.pace[r]*m.MeanShown())
		}
	}
	// The doubt about each neuron also makes the family's share of all neurons less sure.
	out.Variance = doubt * out.Size / max(out.Size-doubt, 1)
	for _, change := range changes {
		if m.worth(f)+change > 0 {
			out.Support += 1.0 / pool.Resamples
		}
	}
	out.Support = min(out.Support, 1)
	return out
}

// responses is how many of a view's members answer the family's k-th concept.
func (m *model) responses(f *family, v *view, k int) float64 {
	c := f.concepts[k]
	posterior := func(ratio float64) (answers joint) {
		for r, stray := range &m.stray[c] {
			for b := range breadths {
				p := 1 - (1-stray)*(1-breadth[b]*f.weights[k])
				answers[r][b] = p * ratio / mixed(p, ratio)
			}
		}
		return answers
	}
	missed := posterior(m.miss)
	sum := v.members.dot(&missed)
	for i := v.first; i < v.end; i++ {
		answers, hits := missed, m.cells[f.links[i].cell].hits
		if at, found := slices.BinarySearchFunc(hits, c, func(h hit, c int) int { return int(h.concept) - c }); found {
			answers = posterior(hits[at].ratio)
		}
		sum += f.links[i].posterior.dot(&answers)
	}
	return sum
}
