package sorters

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"gonum.org/v1/gonum/floats"

	"neurovenn/ingest/format"
	"neurovenn/internal/label"
	"neurovenn/internal/sheet"
	"neurovenn/recording"
)

// folder may hold a sorter's files. Their names are relative to it, with slashes.
type folder struct {
	dir  string
	root string // the folder that links within HDF5 files may not leave
	part string // its path below the recording's own folder; empty for that one
	*format.Shelf

	listed map[string][]fs.DirEntry
	arrays []*os.File // that are open
}

func newFolder(dir, root string) *folder {
	return &folder{dir: dir, root: root, Shelf: &format.Shelf{}, listed: map[string][]fs.DirEntry{}}
}

func (f *folder) join(name string) string { return filepath.Join(f.dir, filepath.FromSlash(name)) }

// below returns the names of files as the recording's own folder has them.
func (f *folder) below(names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, path.Join(f.part, name))
	}
	return paths
}

func (f *folder) list(sub string, keep func(fs.DirEntry) bool) (names []string) {
	entries, seen := f.listed[sub]
	if !seen {
		if info, err := os.Stat(f.join(sub)); err == nil && info.IsDir() { // opening a pipe would wait for ever
			entries, _ = os.ReadDir(f.join(sub))
		}
		f.listed[sub] = entries
	}
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") && keep(entry) {
			names = append(names, path.Join(sub, entry.Name()))
		}
	}
	slices.SortFunc(names, func(a, b string) int { return label.Compare(path.Base(a), path.Base(b)) })
	return names
}

// match returns the files directly in a subfolder, or ".", that match any of the patterns. CSC2 comes before CSC10.
func (f *folder) match(sub string, patterns ...string) []string {
	return f.list(sub, func(entry fs.DirEntry) bool {
		return !entry.IsDir() && slices.ContainsFunc(patterns, func(pattern string) bool { return matches(pattern, entry.Name()) })
	})
}

func (f *folder) has(name string) bool { return f.match(path.Dir(name), path.Base(name)) != nil }

// subfolders also returns the links, which may lead to some.
func (f *folder) subfolders(sub string) []string {
	return f.list(sub, func(entry fs.DirEntry) bool { return entry.IsDir() || entry.Type() == fs.ModeSymlink })
}

// lists returns the trial lists.
func (f *folder) lists(sub string) []string {
	return f.list(sub, func(entry fs.DirEntry) bool {
		return entry.Type()&fs.ModeNamedPipe == 0 && (strings.EqualFold(entry.Name(), "trials.csv") || format.IsEvents(entry.Name()))
	})
}

// text returns a small file, or "" if there is none.
func (f *folder) text(name string) (string, error) {
	if !f.has(name) {
		return "", nil
	}
	text, err := sheet.ReadText(f.join(name))
	return text, in(name, err)
}

func matches(pattern, name string) bool {
	ok, _ := path.Match(pattern, name)
	return ok || pattern == name
}

// chosen reports whether a pattern matches a file's name, any step of it, or a folder above it.
func chosen(pattern, name string) bool {
	return pattern == "" || name != "." && (matches(pattern, name) || matches(pattern, path.Base(name)) || chosen(pattern, path.Dir(name)))
}

// byProduct names the folders in which curation leaves copies of a recording's files.
var byProduct = regexp.MustCompile(`(?i)^(backups?(_.*)?|metrics)$`)

// Files returns, by names alone, the files that make up a folder's recording, or nil if it is none.
func Files(dir string) (files []string) {
	f := newFolder(dir, "")
	outputs, isRecording := f.session()
	if !isRecording || byProduct.MatchString(filepath.Base(dir)) && newFolder(filepath.Dir(dir), "").outputs() != nil {
		return nil
	}
	for _, o := range outputs {
		files = append(files, o.below(slices.Concat(o.sortings, o.others))...)
	}
	return slices.Compact(slices.Sorted(slices.Values(append(files, f.lists(".")...))))
}

func (f *folder) outputs() (found []output) {
	for _, s := range all {
		if sortings, others := s.find(f); len(sortings) > 0 {
			found = append(found, output{s, f, sortings, others})
		}
	}
	return found
}

// session returns a folder's own outputs or else, if it has a trial list, those of the probes' folders below it.
// With a trial list and no spikes at all it is a recording too, so that the user learns of it.
func (f *folder) session() (found []output, isRecording bool) {
	lists := f.lists(".")
	if found = f.outputs(); found != nil || lists == nil {
		// Without trials, they are only what the NWB file beside them was made from.
		return found, found != nil && (lists != nil || f.match(".", "*.nwb") == nil)
	}
	if f.servesStudy(lists[0]) {
		return nil, false
	}
	const deepest = 4 // as in ephys/probe0/kilosort4/sorter_output
	others := false
	var search func(f *folder, depth int)
	search = func(f *folder, depth int) {
		others = others || f.match(".", "*.nwb", "*.h5", "*.hdf5") != nil
		for _, name := range f.subfolders(".") {
			sub := newFolder(f.join(name), f.root)
			sub.part, sub.Shelf = path.Join(f.part, name), f.Shelf
			if own := sub.outputs(); sub.lists(".") != nil {
				others = true
			} else if found = append(found, own...); own == nil && depth < deepest {
				search(sub, depth+1)
			}
		}
	}
	search(f, 1)
	return found, found != nil || !others
}

// servesStudy reports whether a trial list names recordings, the first of which is not the folder itself.
func (f *folder) servesStudy(list string) bool {
	r, err := sheet.Open(f.join(list), "recording")
	return err == nil && (!r.Next() || path.Base(r.Text(r.Column("recording"))) != filepath.Base(f.dir))
}

// joinParts makes one recording of several probes' units, which then count the first one's ticks.
func (s *source) joinParts(parts []*recording.Units) (*recording.Units, error) {
	u := &recording.Units{Rate: parts[0].Rate}
	var folders []string
	var tables recording.Stack
	for i, p := range parts {
		part := s.outputs[i].part
		if (p.Rate == 0) != (u.Rate == 0) {
			return nil, fmt.Errorf("only one of %s and %s states its rate; give each a params.py", s.outputs[0].part, part)
		}
		for k, earlier := range parts[:i] {
			if twice, err := sortedTwice(earlier, p); twice || err != nil {
				return nil, cmp.Or(err, several(fmt.Sprintf("%s and %s sort the same spikes", folders[k], part), folders[k], part))
			}
		}
		tables = append(tables, recording.Stacked{Table: &p.Table})
		for row, t := range p.Trains {
			if read := t.Read; p.Rate != u.Rate {
				t.Read = func(buffer []float64) ([]float64, error) {
					times, err := read(buffer)
					floats.Scale(u.Rate/p.Rate, times)
					return times, err
				}
			}
			if t.ID = part + "/" + t.ID; t.Electrode != "" {
				t.Electrode = part + "/" + t.Electrode
			}
			u.Trains, tables[i].Rows = append(u.Trains, t), append(tables[i].Rows, row)
		}
		for _, note := range p.Notes {
			u.Notes = append(u.Notes, part+": "+note)
		}
		folders, u.Carried, u.Single = append(folders, part), recording.AppendNew(u.Carried, p.Carried...), u.Single || p.Single
	}
	for _, name := range s.top.subfolders(".") {
		isRead := func(part string) bool { return strings.HasPrefix(part+"/", name+"/") }
		isAlike := func(part string) bool {
			return strings.HasPrefix(format.Digits.ReplaceAllString(part+"/", ""), format.Digits.ReplaceAllString(name+"/", ""))
		}
		if !slices.ContainsFunc(folders, isRead) && slices.ContainsFunc(folders, isAlike) {
			u.Notes = append(u.Notes, "no spikes are read from "+label.Printable(name))
		}
	}
	u.Name = label.List(folders, 4)
	u.Table = recording.Table{Name: u.Name, Stored: tables}
	return u, nil
}

// sortedTwice reports whether most of a sample of a's units are also in b, with
// most of their first spikes within half a millisecond of those of one unit.
func sortedTwice(a, b *recording.Units) (bool, error) {
	const sampled, enough = 9, 50
	var samples [][]float64
	for i := 0; i < len(a.Trains); i += 1 + len(a.Trains)/sampled {
		times, err := a.Trains[i].Read(nil)
		if err != nil {
			return false, err
		}
		if len(times) >= enough {
			samples = append(samples, times[:enough])
		}
	}
	const usualRate = 30_000
	scale, near, tried := cmp.Or(b.Rate, 1)/cmp.Or(a.Rate, 1), cmp.Or(b.Rate, usualRate)/2000, len(samples)
	var times []float64
	for _, t := range b.Trains {
		var err error
		if times, err = t.Read(times); err != nil {
			return false, err
		}
		samples = slices.DeleteFunc(samples, func(sample []float64) bool {
			shared := 0
			for _, x := range sample {
				if i, _ := slices.BinarySearch(times, x*scale-near); i < len(times) && times[i] <= x*scale+near {
					shared++
				}
			}
			return 2*shared > enough
		})
	}
	return 2*len(samples) < tried, nil
}
