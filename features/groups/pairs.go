package groups

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"neurovenn/internal/seq"
)

// Pairs says how concepts are related: by Ratings, or by Categories.
type Pairs struct {
	Ratings    []Rating
	Categories map[string][]string // by concept. Two concepts that share one are in SameCategory
}

// Rating puts a pair of concepts in a group, or gives it a score.
type Rating struct {
	Concept1, Concept2 string
	Subject            string // "" for every subject that has no rating of the pair
	Group              string // "" in every rating, if they have scores
	Score              float64
}

// The groups that Categories make.
const (
	SameCategory      = "same category"
	DifferentCategory = "different category"
)

const (
	// MaxGroups limits the groups of the ratings, since every two are compared.
	MaxGroups = 20
	// bands is the most that scores are cut into.
	bands = 5
)

// Scored reports whether the pairs have scores, and no groups.
func (p *Pairs) Scored() bool { return len(p.Ratings) > 0 && p.Ratings[0].Group == "" }

// Validate refuses pairs that cannot be compared. Nil is valid: there is nothing to compare.
func (p *Pairs) Validate() error {
	if p == nil {
		return nil
	}
	if (len(p.Ratings) == 0) == (len(p.Categories) == 0) {
		return errors.New("there must be either ratings of pairs or categories of concepts")
	}
	type key struct{ first, second, subject string }
	rated := make(map[key]int, len(p.Ratings))
	for i, r := range p.Ratings {
		pair := key{min(r.Concept1, r.Concept2), max(r.Concept1, r.Concept2), r.Subject}
		before, repeated := rated[pair]
		switch {
		case p.Scored() != (r.Group == "") || math.IsNaN(r.Score) || math.Abs(r.Score) > 1e100:
			return fmt.Errorf("every pair needs a group, or else every pair a finite score, but %q with %q differs",
				r.Concept1, r.Concept2)
		case repeated && (p.Ratings[before].Group != r.Group || p.Ratings[before].Score != r.Score):
			return fmt.Errorf("%q with %q is rated twice, and differently; keep one rating, or give each its subject",
				r.Concept1, r.Concept2)
		}
		rated[pair] = i
	}
	if names, _ := p.grouping(); len(names) > MaxGroups {
		return fmt.Errorf("there are %d groups, and the limit is %d; if they are numbers, give them as scores", len(names), MaxGroups)
	}
	return nil
}

// grouping returns the groups in order, and the way to find a rating's among them.
// Scores are cut into bands of about equally many ratings, and equal scores share a band.
func (p *Pairs) grouping() (names []string, groupOf func(Rating) int) {
	if len(p.Ratings) == 0 {
		return []string{SameCategory, DifferentCategory}, nil
	}
	if !p.Scored() {
		names = seq.Distinct(p.Ratings, func(r Rating) string { return r.Group })
		return names, func(r Rating) int { return place(names, r.Group) }
	}
	scores := seq.Map(p.Ratings, func(r Rating) float64 { return r.Score })
	slices.Sort(scores)
	distinct := slices.Compact(slices.Clone(scores))
	tops := distinct
	if len(distinct) > bands {
		// A score that most pairs have, such as 0, fills one band; the others share the rest.
		tops = nil
		for rest := scores; len(rest) > 0; {
			top := rest[(len(rest)-1)/(bands-len(tops))]
			tops, rest = append(tops, top), rest[place(rest, math.Nextafter(top, math.Inf(1))):]
		}
	}
	for _, top := range tops {
		name := fmt.Sprint(top)
		if distinct[0] != top {
			name = fmt.Sprint(distinct[0], " to ", top)
		}
		names, distinct = append(names, name), distinct[place(distinct, top)+1:]
	}
	return names, func(r Rating) int { return place(tops, r.Score) }
}

// place returns where x is, or would be, among sorted values.
func place[T cmp.Ordered](sorted []T, x T) int {
	i, _ := slices.BinarySearch(sorted, x)
	return i
}
