package lists

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"neurovenn/assemblies/graph"
	"neurovenn/features/groups"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/internal/sheet"
	"neurovenn/option"
)

// ConceptMap gives the concept that each label of one recording belongs to. The zero value maps nothing.
type ConceptMap struct {
	exact map[string]mapping
	loose map[string]string // by label.Loose; empty where rows in different case disagree
}

type mapping struct {
	concept string
	line    int
	own     bool // its row names the recording, and so overrides rows for all recordings
}

// ReadConceptMap reads the columns label and concept, and optionally recording. Without a path, it maps nothing.
func (l List) ReadConceptMap() (m ConceptMap, _ error) {
	if l.Path == "" {
		return m, nil
	}
	m = ConceptMap{map[string]mapping{}, map[string]string{}}
	check := func(r *rows) {
		if r.label("label") == "" && r.text("concept") != "" {
			r.Refuse("the concept %q has no label", r.text("concept"))
		}
	}
	err := l.readOwn([]string{"label", "concept"}, check, func(r *rows, named []string) {
		for r.next() {
			name, to := r.label("label"), mapping{concept: r.text("concept"), line: r.Line(), own: r.text("recording") != ""}
			switch earlier, seen := m.exact[name]; {
			case name == "", earlier.own && !to.own:
			case to.concept == "":
				r.Refuse("the label %q has no concept; give it one, or remove the row and drop its trials with %s",
					name, option.Name("Exclude"))
			case seen && earlier.own == to.own && earlier.concept != to.concept:
				r.Refuse("the label %q belongs to %q here, but to %q on line %d", name, to.concept, earlier.concept, earlier.line)
			default:
				m.exact[name] = to
			}
		}
		if len(named) == 0 {
			r.Stop(errors.New("it has no rows; add one for each label"))
		}
	})
	for name, to := range m.exact {
		key := label.Loose(name)
		if other, seen := m.loose[key]; seen && other != to.concept {
			to.concept = ""
		}
		m.loose[key] = to.concept
	}
	return m, err
}

// Concept returns what a label is merged into, or "" if the map does not say.
func (m ConceptMap) Concept(name string) string {
	if to, ok := m.exact[label.Whole(name)]; ok {
		return to.concept
	}
	return m.loose[label.Loose(name)]
}

// ReadPairs reads how concepts are related: the columns concept_1, concept_2, either group or score,
// and optionally subject; or the columns concept and category.
// A row whose group, score or category is empty was not rated, and is left out.
func ReadPairs(path string) (*groups.Pairs, error) {
	p, l := &groups.Pairs{}, List{Path: path}
	err := l.read([]string{"concept_1", "concept_2"}, func(r *rows) { p.Ratings = r.ratings() })
	if noPairs := err; errors.Is(err, sheet.ErrHeader) {
		err = l.read([]string{"concept", "category"}, func(r *rows) { p.Categories = r.categories() })
		if errors.Is(err, sheet.ErrHeader) {
			err = fmt.Errorf("%w (or else concept and category)", noPairs)
		}
	}
	switch {
	case err != nil:
		return nil, err
	case len(p.Ratings)+len(p.Categories) == 0:
		return nil, l.Fault(errors.New("the table rates no pair, and gives no concept a category"))
	}
	return p, l.Fault(p.Validate())
}

// word is label for the table's own words, in which spelling makes no difference.
func (r *rows) word(column string) string {
	return r.first(column, r.label(column), label.Typed(r.label(column))).text
}

func (r *rows) ratings() (all []groups.Rating) {
	if r.has("group") == r.has("score") {
		r.Stop(errors.New("the pairs need either a column group or a column score, and not both"))
	}
	for r.next() {
		rating := groups.Rating{Concept1: r.label("concept_1"), Concept2: r.label("concept_2"),
			Subject: r.word("subject"), Group: r.word("group")}
		score, err := r.Number(r.Column("score"))
		r.Stop(err)
		if !math.IsNaN(score) {
			rating.Score = score
		}
		switch {
		case rating.Group == "" && math.IsNaN(score):
		case rating.Concept1 == "" || rating.Concept2 == "":
			r.Refuse("a pair needs two concepts")
		case rating.Concept1 != rating.Concept2: // a matrix of scores has a diagonal
			all = append(all, rating)
		}
	}
	return all
}

// categories returns those of each concept.
func (r *rows) categories() map[string][]string {
	if r.has("subject") {
		r.Stop(errors.New("a category holds for every subject; leave out the column subject, or list pairs"))
	}
	all := map[string][]string{}
	for r.next() {
		switch concept, category := r.label("concept"), r.word("category"); {
		case category == "" || slices.Contains(all[concept], category):
		case concept == "":
			r.Refuse("the category %q has no concept", category)
		case len(all[concept]) == groups.MaxGroups:
			r.Refuse("%q has more than %d categories, which is the limit", concept, groups.MaxGroups)
		default:
			all[concept] = append(all[concept], category)
		}
	}
	return all
}

// Graph is an association graph whose concepts are numbered in order of name.
type Graph struct {
	graph.Graph
	Names []string
}

// ReadEdges reads the columns concept_1 and concept_2. A row adds concepts but no edge if it has one
// concept, the same one twice, or false in a column named associated, as the associations table has.
func ReadEdges(path string) (g Graph, err error) {
	numbers, verdicts := map[string]int{}, map[[2]string]bool{}
	var edges [][2]string
	err = List{Path: path}.read([]string{"concept_1", "concept_2"}, func(r *rows) {
		if r.has("concept_3") {
			r.Stop(errors.New("an edge joins two concepts, but the table has a column concept_3"))
		}
		for r.next() {
			pair, associated := r.edge()
			numbers[pair[0]], numbers[pair[1]] = 0, 0
			delete(numbers, "")
			switch earlier, seen := verdicts[pair]; {
			case len(numbers) > graph.MaxConcepts || len(edges) > graph.MaxEdges:
				r.Refuse("the graph has more than %d concepts or %d edges, which is the limit", graph.MaxConcepts, graph.MaxEdges)
			case pair[0] == "" || pair[0] == pair[1]:
			case seen && earlier != associated:
				r.Refuse("%q and %q are associated on one line and not on another", pair[0], pair[1])
			case associated && !seen:
				edges = append(edges, pair)
			}
			verdicts[pair] = associated
		}
		if len(numbers) == 0 {
			r.Stop(errors.New("the table names no concept"))
		}
	})
	g.Names, g.Concepts = slices.Sorted(maps.Keys(numbers)), len(numbers)
	numbers = seq.Places(g.Names)
	g.Edges = seq.Map(edges, func(pair [2]string) [2]int { return [2]int{numbers[pair[0]], numbers[pair[1]]} })
	return g, err
}

// edge returns the row's concepts in ascending order, and whether they are associated.
func (r *rows) edge() (pair [2]string, associated bool) {
	if pool := r.label("pool"); pool != "" && r.first("pool", pool, "").text != pool {
		r.Refuse("the pool %q follows %q; keep the rows of one pool", pool, r.first("pool", pool, "").text)
	}
	for end, column := range []string{"concept_1", "concept_2"} {
		if pair[end] = r.label(column); r.has("associated") { // the associations table has no empty cells
			pair[end] = r.Typed(r.Column(column))
		}
		if pair[end] == "```" { // around a table that was pasted from Markdown
			pair[end] = ""
		}
		r.checkTwin("concept", pair[end])
	}
	slices.Sort(pair[:])
	word := strings.ToLower(r.label("associated"))
	associated = !r.has("associated") || slices.Contains([]string{"true", "yes", "1"}, word)
	if !associated && pair[0] != "" && !slices.Contains([]string{"false", "no", "0"}, word) {
		r.Refuse("associated is %q, but must be true or false", r.label("associated"))
	}
	return pair, associated
}
