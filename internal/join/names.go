package join

import (
	"cmp"
	"fmt"
	"slices"

	"neurovenn/internal/label"
	"neurovenn/option"
)

// spelling is a label as one recording has it.
type spelling struct{ stem, label, recording string }

// agreeOnNames gives a label that a pool's recordings store in different ways one
// name. It sets aside each recording that has a near twin of what most call a
// label, which would split one concept in two, and returns the rest.
func (s Rules) agreeOnNames(members []*Recording) (agreed []*Recording) {
	labels := make([][]string, len(members))
	for i, r := range members {
		for _, c := range r.Result.Concepts {
			labels[i] = append(labels[i], c.Name)
		}
	}
	stems, uses, usual := label.Stems(labels), map[string]int{}, map[string]spelling{}
	twins := map[string]string{}
	for i, r := range members {
		for k, stem := range stems[i] {
			if uses[stem]++; uses[stem] == 1 {
				twins[stem] = label.Twin(stem)
			}
			if twin := twins[stem]; uses[stem] > uses[usual[twin].stem] {
				usual[twin] = spelling{stem, labels[i][k], r.Row.Recording}
			}
		}
	}
	names := map[string]string{} // by stem: the label if all agree, else the stem
	for i, r := range members {
		if k := slices.IndexFunc(stems[i], func(stem string) bool { return usual[twins[stem]].stem != stem }); k >= 0 {
			other := usual[twins[stems[i][k]]]
			s.fail(r, option.Errorf("its label %q and the label %q in %s %s; correct them, or say what each means with %s",
				labels[i][k], other.label, other.recording, label.Difference(stems[i][k], other.stem), option.Name("ConceptMap")))
			continue
		}
		for k, stem := range stems[i] {
			if name, seen := names[stem]; !seen {
				names[stem] = labels[i][k]
			} else if name != labels[i][k] {
				names[stem] = stem
			}
		}
		agreed = append(agreed, r)
	}
	for i, r := range members {
		r.renamed = map[string]string{}
		for k, stem := range stems[i] {
			if r.OK() && names[stem] != labels[i][k] {
				r.renamed[labels[i][k]] = names[stem]
			}
		}
	}
	return agreed
}

// separatePictures gives pictures of one name whose pixels differ names of their own.
func separatePictures(members []*Recording) {
	firstImage, several := map[string]string{}, map[string]bool{}
	for _, r := range members {
		for _, c := range r.Result.Concepts {
			if name := cmp.Or(r.renamed[c.Name], c.Name); firstImage[name] == "" {
				firstImage[name] = c.Image
			} else if c.Image != "" && c.Image != firstImage[name] {
				several[name] = true
			}
		}
	}
	for _, r := range members {
		for _, c := range r.Result.Concepts {
			if name := cmp.Or(r.renamed[c.Name], c.Name); several[name] && c.Image != "" {
				r.renamed[c.Name] = fmt.Sprintf("%s#%.8s", name, c.Image)
			}
		}
	}
}
