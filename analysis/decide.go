package analysis

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// CommonPool is the name of the pool that holds every recording without a task.
const CommonPool = "all"

// Recording is one input's result, or why it has none.
type Recording struct {
	Row   schemas.Recording
	Fault error // why it is skipped, where that is known as more than Row's message

	// The rest is zero if it could not be read.
	Result  *Result
	Tables  columnar.Folder
	Files   map[string]string // those of Tables, with their checksums if they have any
	Earlier bool              // Tables may lack columns, so their files cannot be shared

	renamed    map[string]string // labels that have another name in its pool
	directions []float64         // of its concepts, with Angles
}

// Skip keeps the recording out of every table but that of the recordings.
func (r *Recording) Skip(status schemas.Status, message string) {
	r.Row = schemas.Recording{
		Recording: r.Row.Recording, Task: r.Row.Task, Status: status, Message: message,
		FalseCallRate: math.NaN(), SmallestP: math.NaN(), OnsetLag: math.NaN(),
	}
}

func (r *Recording) skipped() bool { return !r.Row.Status.Used() }

func (s *Study) fail(r *Recording, err error) {
	r.Skip(schemas.Failed, option.Spell(err, s.Spell))
	r.Fault = err
}

// SkipCopies skips each recording that is a copy of an earlier one, and returns those that are still used.
func SkipCopies(recordings []*Recording) (used []*Recording) {
	originals := map[Identity]string{}
	for _, r := range recordings {
		if r.skipped() {
			continue
		}
		if original, seen := originals[r.Result.Identity]; seen {
			r.Skip(schemas.Duplicate, fmt.Sprintf("a copy of %s, which counts once", original))
		} else {
			originals[r.Result.Identity], used = r.Row.Recording, append(used, r)
		}
	}
	return used
}

// compare skips copies, and gives each other recording its pool and the names of its concepts there.
func (s *Study) compare() {
	pools, common := map[string][]*Recording{}, map[string]bool{CommonPool: true}
	for _, r := range s.Recordings {
		common[r.Row.Task] = true
	}
	used := s.spelledAlike(SkipCopies(s.Recordings), "subject", func(r *Recording) []string { return []string{r.Row.Subject} })
	for _, r := range s.spelledAlike(used, "area", func(r *Recording) []string { return r.Result.Areas }) {
		if err := s.place(r, common); err != nil {
			s.fail(r, err)
		} else {
			pools[r.Row.Pool] = append(pools[r.Row.Pool], r)
		}
	}
	for _, members := range pools {
		s.nameConcepts(members)
	}
}

// spelledAlike skips each recording that has a near twin of what most call a subject or an area, which would split it in two.
func (s *Study) spelledAlike(recordings []*Recording, kind string, names func(*Recording) []string) []*Recording {
	var uses []*use
	example := map[string]string{}
	for _, r := range recordings {
		for _, name := range names(r) {
			if name != "" {
				uses, example[name] = append(uses, &use{in: r, name: name}), cmp.Or(example[name], r.Row.Recording)
			}
		}
	}
	s.failRareSpellings(uses, func(u, usual *use) error {
		return option.Errorf("its %s %q and the %[1]s %[3]q in %s %s; correct them, or overrule them with %s",
			kind, u.name, usual.name, example[usual.name], label.Difference(u.name, usual.name), option.Name("UnitList"))
	})
	return slices.DeleteFunc(recordings, (*Recording).skipped)
}

// failRareSpellings skips each recording that uses a near twin of a more usual name, for the reason that why words.
func (s *Study) failRareSpellings(uses []*use, why func(u, usual *use) error) {
	counts, twins, usual := map[string]int{}, map[string]string{}, map[string]*use{}
	for _, u := range uses {
		if counts[u.name]++; counts[u.name] == 1 {
			twins[u.name] = label.Twin(u.name)
		}
		if other := usual[twins[u.name]]; other == nil || counts[u.name] > counts[other.name] {
			usual[twins[u.name]] = u
		}
	}
	for _, u := range uses {
		if other := usual[twins[u.name]]; other.name != u.name && !u.in.skipped() {
			s.fail(u.in, why(u, other))
		}
	}
}

// place names a recording's pool, given the names of those that a whole task may share.
func (s *Study) place(r *Recording, common map[string]bool) (err error) {
	switch row := &r.Row; {
	case s.Pool == pool.BySubject && row.Subject == "":
		return option.Errorf("it names no subject in /general/subject/subject_id, which %s subject needs", option.Name("Pool"))
	case s.Pool == pool.BySubject && row.Task != "":
		row.Pool = row.Task + "/" + row.Subject
	case s.Pool == pool.BySubject:
		row.Pool = row.Subject
	case s.Pool == pool.All, s.Pool == pool.Auto && !r.Result.Numbered:
		row.Pool = cmp.Or(row.Task, CommonPool)
	case s.Pool == pool.Auto && common[row.Recording]:
		row.Pool = "./" + row.Recording // no recording has this name
	default:
		row.Pool = row.Recording
	}
	if s.Angles {
		r.directions, err = response.Directions(r.Result.Concepts)
	}
	r.Row.FalseCallRate = float64(r.Row.ShuffledCalls) / float64(r.Row.ShuffledTests)
	r.Row.SmallestP = cmp.Or(r.Row.SmallestP, math.NaN()) // results of 0.1.0 have none
	return err
}

// use is a concept as one recording of a pool has it.
type use struct {
	recording.Concept
	in   *Recording
	name string // in the pool; the uses of one name are one concept
	file string // the same for labels that differ only in their folder
}

func (u *use) concept() string { return u.name }

// nameConcepts decides which labels of a pool's recordings are one concept, and gives that a name.
// Each step goes by whole labels, and only the last shortens any.
func (s *Study) nameConcepts(members []*Recording) {
	var uses []*use
	for _, r := range members {
		r.renamed = map[string]string{}
		for _, c := range r.Result.Concepts {
			key := label.Key(c.Name)
			uses = append(uses, &use{c, r, key, label.Twin(path.Base(key))})
		}
	}
	untranspose(uses)
	s.failRareSpellings(uses, func(u, usual *use) error { // which would split one concept in two
		return option.Errorf("its label %q and the label %q in %s %s; correct them, or say what each means with %s",
			u.Name, usual.Name, usual.in.Row.Recording, label.Difference(u.name, usual.name), option.Name("ConceptMap"))
	})
	uses = slices.DeleteFunc(uses, func(u *use) bool { return u.in.skipped() })
	spellAlike(uses)
	separatePictures(uses)
	unitePictures(uses)
	s.noteNamesakes(uses)
	shorten(uses)
	for _, u := range uses {
		if u.name != u.Name {
			u.in.renamed[u.Name] = u.name
		}
	}
}

// untranspose gives one digest to a picture that some files store as (x, y) and others, under the same label, as (y, x).
func untranspose(uses []*use) {
	type picture struct{ label, digest string }
	first := map[picture]string{} // the digest in the orientation that the pool has first
	for _, u := range uses {
		if own := (picture{u.name, u.Image}); u.Transposed != "" {
			first[own] = cmp.Or(first[own], u.Image)
			first[picture{u.name, u.Transposed}] = first[own]
		}
	}
	for _, u := range uses {
		u.Image = cmp.Or(first[picture{u.name, u.Image}], u.Image)
	}
}

// spellAlike gives a label that is stored in several ways its plain form, and leaves any other as it is.
func spellAlike(uses []*use) {
	names := map[string]string{}
	for _, u := range uses {
		names[u.name] = label.Plain(cmp.Or(names[u.name], u.Name), u.Name)
	}
	for _, u := range uses {
		u.name = names[u.name]
	}
}

// separatePictures gives pictures of one name whose pixels differ names of their own.
func separatePictures(uses []*use) {
	first, several := map[string]string{}, map[string]bool{}
	for _, u := range uses {
		if first[u.name] = cmp.Or(first[u.name], u.Image); u.Image != "" && u.Image != first[u.name] {
			several[u.name] = true
		}
	}
	for _, u := range uses {
		if several[u.name] && u.Image != "" {
			u.name = fmt.Sprintf("%s#%.8s", u.name, u.Image)
		}
	}
}

// unitePictures makes one concept of a picture that lies in different folders, unless a recording shows it as two.
func unitePictures(uses []*use) {
	concepts, first := seq.Group(uses, (*use).concept), map[[2]string]*use{}
	for _, u := range uses {
		picture := [2]string{u.file, u.Image}
		first[picture] = cmp.Or(first[picture], u)
		from, to := u.name, first[picture].name
		if u.Image == "" || from == to || slices.ContainsFunc(concepts[from], func(v *use) bool { return v.in.among(concepts[to]) }) {
			continue
		}
		for _, v := range concepts[from] {
			v.name, concepts[to] = to, append(concepts[to], v)
		}
	}
}

func (r *Recording) among(uses []*use) bool {
	return slices.ContainsFunc(uses, func(u *use) bool { return u.in == r })
}

// noteNamesakes tells each recording of one label that only its folder parts from another recording's.
func (s *Study) noteNamesakes(uses []*use) {
	first, shown, told := map[string]*use{}, map[[2]string]bool{}, map[*Recording]bool{}
	for _, u := range uses {
		first[u.file], shown[[2]string{u.in.Row.Recording, u.name}] = cmp.Or(first[u.file], u), true
	}
	for _, u := range uses {
		other := first[u.file]
		if told[u.in] || u.Image != "" && other.Image != "" {
			continue
		}
		if label.Key(u.Name) == label.Key(other.Name) || shown[[2]string{u.in.Row.Recording, other.name}] {
			continue
		}
		note := option.Textf("labels that differ only in their folder are separate concepts, unless their pixels match "+
			"or %s says otherwise: its %q is not %q of %s", option.Name("ConceptMap"), u.Name, other.Name, other.in.Row.Recording)
		told[u.in], u.in.Row.Message = true, strings.TrimPrefix(u.in.Row.Message+"; "+note.Spell(s.Spell), "; ")
	}
}

// shorten takes the absolute folder that the pool's names have in common off them, if they all stay different.
func shorten(uses []*use) {
	names := seq.Distinct(uses, (*use).concept)
	folder := label.Folder(names)
	if len(seq.Set(names, func(name string) string { return label.Key(label.Relative(name, folder)) })) == len(names) {
		for _, u := range uses {
			u.name = label.Relative(u.name, folder)
		}
	}
}
