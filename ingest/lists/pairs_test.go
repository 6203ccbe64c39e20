package lists

import (
	"fmt"
	"strings"
	"testing"

	"neurovenn/assemblies"
	"neurovenn/features/groups"
)

func TestPairsAsTyped(t *testing.T) {
	const grouped, scored, categories = "concept_1,concept_2,group\n", "concept_1,concept_2,score,subject\n", "concept,category\n"
	many := grouped
	for i := range groups.MaxGroups + 1 {
		many += fmt.Sprintf("a,b%d,%d\n", i, i)
	}
	for text, want := range map[string]string{
		grouped + "a,b,Near\nb,c,near. \nc,d,\nd,e,NA\na,a,far\n":  "[{a b  Near 0} {b c  Near 0}]",
		grouped + "1.0,2,1.0\n":                                    "[{1 2  1 0}]",
		scored + "a,b,0,p1\nb,a,2.5,p2\na,b,1,\nb,c,NA,p1\n":       "[{a b p1  0} {b a p2  2.5} {a b   1}]",
		"Ratings\n\nScore;Concept 1;Concept 2\r\n0,5; a ;b\r\n":    "[{a b   0.5}]",
		categories + "cat,Pet\ncat,hunter\ndog,pet\ncat,pet\nx,\n": "map[cat:[Pet hunter] dog:[Pet]]",
		grouped + "a,b,x\nb,a,y\n":                                 `"b" with "a" is rated twice`,
		grouped + "a,,x\n":                                         "line 2: a pair needs two concepts",
		scored + "a,b,high,p1\n":                                   "line 2",
		grouped:                                                    "rates no pair",
		many:                                                       "21 groups",
		"concept_1,concept_2\na,b\n":                               "either a column group or a column score",
		"concept_1,concept_2,group,score\na,b,x,1\n":               "not both",
		"concept,category,subject\na,x,p1\n":                       "every subject",
		categories + ",x\n":                                        "line 2: the category",
		"first,second,group\na,b,x\n":                              "or else concept and category",
	} {
		p, err := ReadPairs(typed(t, text))
		if got := fmt.Sprint(p, err); !strings.Contains(got, want) || (err == nil) != strings.HasSuffix(want, "]") {
			t.Errorf("%q gave %s; want %s", text, got, want)
		}
	}
}

func FuzzPairs(f *testing.F) {
	f.Add("concept_1,concept_2,score,subject\na,b,1,p\nb,c,-2e3,\n")
	f.Add("concept_1;concept_2;group\na;b;x\nb;c;y\n")
	f.Add("concept,category\na,x\nb,x\nc,y\n")
	f.Fuzz(func(t *testing.T, text string) {
		p, err := ReadPairs(typed(t, text))
		if err != nil {
			return
		}
		seen := assemblies.Set{0, 1, 2}
		all, _, err := p.Compare(t.Context(), groups.Evidence{Concepts: []string{"a", "b", "c"}, Scale: 1, Neurons: []groups.Neuron{
			{Origin: groups.Origin{Subject: "p"}, Seen: seen, Hits: seen[:2], Responds: map[int]float64{0: 1, 1: 1}, Called: true},
			{Origin: groups.Origin{Subject: "q"}, Seen: seen, Hits: seen[1:], Responds: map[int]float64{1: 1, 2: 1}, Called: true},
		}})
		for _, g := range all {
			if g.Group == "" || g.Low > g.Overlap || g.Overlap > g.High || g.Low < 0 || g.High > 1 {
				t.Errorf("got %+v", g)
			}
		}
		if err != nil {
			t.Error(err)
		}
	})
}
