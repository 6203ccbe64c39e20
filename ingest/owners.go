package ingest

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/ingest/lists"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// list returns the typed table that an option names, as this recording reads it.
func (o Options) list(name option.Name) lists.List {
	path := map[option.Name]string{optConceptMap: o.ConceptMap, optTrialList: o.TrialList, optUnitList: o.UnitList}[name]
	return lists.List{Path: path, Option: name, Names: append([]string{label.Clean(o.Name)}, o.Aliases...)}
}

// TrialListDigests returns, for each of the recordings that share a trial list, a
// digest of its rows, so that a list can grow without the others being read again.
func TrialListDigests(all []Options) ([]string, error) {
	return lists.Digests(seq.Map(all, func(o Options) lists.List { return o.list(optTrialList) }), all[0].listColumns(all[0].TrialList)...)
}

// UnitListDigests is [TrialListDigests] for the unit list.
func UnitListDigests(all []Options) ([]string, error) {
	return lists.Digests(seq.Map(all, func(o Options) lists.List { return o.list(optUnitList) }), "recording")
}

// MatchRows finds the recording that each row of a concept map, a trial list or a unit list
// names, among the options of all the recordings of a run, and sets their Aliases.
//
// A name that is no recording's may be the end of just one's path, so that rows
// still apply when the root has moved. A concept map's row that names no
// recording at all, in the run or on disk, is refused. So is a unit list's, if it nearly spells a name or some recording has no rows.
func MatchRows(all []*Options) error {
	for _, name := range []option.Name{optConceptMap, optTrialList, optUnitList} {
		served := seq.Group(all, func(o *Options) string { return o.list(name).Path })
		delete(served, "")
		for _, path := range slices.Sorted(maps.Keys(served)) {
			list := lists.List{Path: path, Option: name}
			if err := matchRows(list, served[path], all); err != nil {
				return list.Fault(err)
			}
		}
	}
	return nil
}

func matchRows(list lists.List, served, all []*Options) error {
	named, twins := map[string]bool{}, map[string]bool{}
	for _, o := range all {
		named[label.Clean(o.Name)], twins[label.Twin(label.Typed(o.Name))] = true, true
	}
	var unknown []string
	lines, hasRows, kind := map[string]int{}, map[string]bool{}, list.Option
	list.Recordings(func(typed string, line int) {
		known := false
		for _, form := range lists.Forms(typed) {
			hasRows[form], known = true, known || named[form]
		}
		if !known && !isOnDisk(typed, all[0].Root) {
			unknown, lines[typed] = append(unknown, typed), line
		}
	})
	served = seq.Filter(served, func(o *Options) bool { return !hasRows[label.Clean(o.Name)] })
	for _, typed := range unknown {
		owners := seq.Filter(served, func(o *Options) bool { return o.endsIn(typed) })
		misspelt := twins[label.Twin(label.Typed(typed))]
		switch {
		case len(owners) == 1:
			owners[0].Aliases = append(owners[0].Aliases, typed)
		case len(owners) > 1:
			return fmt.Errorf("line %d: the recording %q could be any of %s; write its whole name", lines[typed], typed, listNames(owners))
		case (kind == optConceptMap || kind == optUnitList && (len(served) > 0 || misspelt)) && !isAboveRoot(typed, all[0].Root):
			return option.Errorf("line %d: there is no recording %q; the names are paths below %s, such as %s. "+
				"Correct its rows, or remove them", lines[typed], typed, option.Name("Root"), listNames(all))
		}
	}
	return nil
}

func (o Options) endsIn(typed string) bool {
	whole := label.Clean(path.Join("/", filepath.ToSlash(o.Root), o.Name))
	return slices.ContainsFunc(lists.Forms(typed), func(form string) bool { return strings.HasSuffix(whole, path.Join("/", form)) })
}

func listNames(all []*Options) string {
	return label.List(seq.Map(all, func(o *Options) string { return o.Name }), 4)
}

// isOnDisk reports whether a name is that of a recording below root, which this run leaves out.
func isOnDisk(typed, root string) bool {
	file := filepath.Join(root, lists.Forms(typed)[0])
	entries, _ := os.ReadDir(filepath.Dir(file))
	return root != "" && slices.ContainsFunc(entries, func(entry os.DirEntry) bool {
		name, base := label.Clean(entry.Name()), filepath.Base(file)
		if entry.IsDir() {
			return name == base && IsRecording(file)
		}
		return name == base || strings.TrimSuffix(name, filepath.Ext(name)) == base
	})
}

// isAboveRoot is isOnDisk for the folders above root, from which a run of the whole study names its recordings.
func isAboveRoot(typed, root string) bool {
	above := filepath.Dir(root)
	return filepath.IsAbs(root) && above != root && (isOnDisk(typed, above) || isAboveRoot(typed, above))
}
