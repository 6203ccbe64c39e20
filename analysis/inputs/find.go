// Package inputs finds and names the recordings of a run, and tells when a file has changed.
package inputs

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/unicode/norm"

	"neurovenn/ingest"
	"neurovenn/ingest/format"
	"neurovenn/ingest/lists"
	"neurovenn/ingest/longform"
	"neurovenn/option"
)

// File is one recording's file or folder.
type File struct {
	Name string // its path below Root, without the extension
	Path string // absolute
	Root string // absolute
}

// Gap is a place that should hold recordings, but is missing, empty or unreadable.
type Gap struct {
	Path string // absolute
	Err  error
}

// Find returns the recordings that the arguments name, in order of name. An
// empty root stands for the deepest folder common to all of them.
func Find(args []string, root string) ([]File, error) {
	files, gaps, err := Search(args, root)
	if len(gaps) > 0 {
		return nil, gaps[0].Err
	}
	return files, err
}

// Search is Find that goes on past gaps. A folder that a trial list names is a recording too, whatever it holds.
func Search(args []string, root string, trialLists ...string) ([]File, []Gap, error) {
	s := search{taken: map[string]bool{}, files: map[string][]string{}}
	var common string // the deepest folder that holds all
	for _, arg := range args {
		path, err := filepath.Abs(arg)
		if err != nil {
			return nil, nil, err
		}
		folder := s.expand(arg, path)
		for common = cmp.Or(common, folder); Below(common, folder) == ""; {
			common = filepath.Dir(common)
		}
	}
	root, err := filepath.Abs(cmp.Or(root, common))
	if err != nil {
		return nil, nil, err
	}
	s.paths = append(s.paths, s.unreadSessions(root, trialLists)...)
	slices.Sort(s.paths)
	files, err := name(slices.Compact(s.paths), root)
	return files, s.gaps, err
}

type search struct {
	paths []string
	gaps  []Gap
	taken map[string]bool     // the files of the sorters' recordings, and the folders that they lie in
	files map[string][]string // the names of the others, by folder
}

// expand adds the recordings that one argument names, and returns their folder.
func (s *search) expand(arg, path string) (folder string) {
	switch info, err := os.Stat(arg); {
	case err != nil:
		if s.gaps = append(s.gaps, Gap{path, err}); filepath.Ext(path) == "" {
			return path
		}
	case !info.IsDir() || longform.Is(path):
		s.paths = append(s.paths, path)
	default:
		before := len(s.paths) + len(s.gaps)
		if s.walk(path, []os.FileInfo{info}); len(s.paths)+len(s.gaps) == before {
			s.gaps = append(s.gaps, Gap{path, fmt.Errorf("%s holds no .nwb, .h5 or .hdf5 file and no sorter's files: "+
				"is it the right folder, and is it mounted?", arg)})
		}
		if !slices.Contains(s.paths, path) {
			return path
		}
	}
	return filepath.Dir(path)
}

// walk adds the recordings in a folder, and the folder itself if it is one.
// It follows links to folders, since labs gather their data that way.
func (s *search) walk(folder string, ancestors []os.FileInfo) {
	switch files := ingest.FolderFiles(folder); {
	case files == nil && ingest.IsRecording(folder):
		s.paths = append(s.paths, folder)
		return // a Zarr store is reported when it is read
	case files != nil && (len(ancestors) == 1 || !s.taken[filepath.Join(folder, files[0])]):
		s.paths = append(s.paths, folder)
		for _, file := range files {
			if s.taken[filepath.Join(folder, file)] = true; filepath.Dir(file) != "." {
				s.taken[filepath.Join(folder, filepath.Dir(file))] = true
			}
		}
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		s.gaps = append(s.gaps, Gap{folder, err})
	}
	for _, entry := range entries {
		// Hidden names are macOS's "._" twins, rsync's partial files and snapshots.
		path := filepath.Join(folder, entry.Name())
		if strings.HasPrefix(entry.Name(), ".") || entry.Name() == "lost+found" || s.taken[path] {
			continue
		}
		info, err := os.Stat(path)
		isFolder := err == nil && info.IsDir()
		switch {
		case entry.Type() == os.ModeSymlink && seemsUnmounted(path):
			err := fmt.Errorf("%s links to a folder that is missing or empty: mount it, or remove the link", path)
			s.gaps = append(s.gaps, Gap{path, err})
		case !isFolder && ingest.IsRecording(path):
			s.paths = append(s.paths, path) // a broken link is reported when it is read
		case isFolder && !slices.ContainsFunc(ancestors, func(a os.FileInfo) bool { return os.SameFile(a, info) }):
			s.walk(path, append(ancestors, info))
		default:
			s.files[folder] = append(s.files[folder], entry.Name())
		}
	}
}

// seemsUnmounted reports whether a link leads to an empty folder, or leads
// nowhere and is named as a folder would be. Going on would drop its recordings.
func seemsUnmounted(link string) bool {
	if _, err := os.Stat(link); err != nil {
		return filepath.Ext(link) == "" && filepath.Base(link) != "current" // of an output folder
	}
	entries, err := os.ReadDir(link)
	return err == nil && len(entries) == 0
}

// Below returns path relative to root, or "" if it lies elsewhere.
func Below(root, path string) string {
	if rel, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(rel) {
		return rel
	}
	return ""
}

func name(paths []string, root string) ([]File, error) {
	files := make([]File, len(paths))
	for i, path := range paths {
		rel := Below(root, path)
		if rel == "" || rel == "." {
			return nil, option.Errorf("%s is not below %s %s", path, option.Name("Root"), root)
		}
		// macOS and Linux spell accents differently; a recording keeps its name on both.
		rel = norm.NFC.String(strings.ToValidUTF8(rel, "\uFFFD"))
		files[i] = File{Name: strings.TrimSuffix(rel, norm.NFC.String(ingest.Extension(path))), Path: path, Root: root}
	}
	return files, Distinct(files)
}

// Distinct puts recordings in order of name, and refuses two of one name.
func Distinct(files []File) error {
	slices.SortStableFunc(files, func(a, b File) int { return cmp.Compare(a.Name, b.Name) })
	for i := 1; i < len(files); i++ {
		if a, b := files[i-1], files[i]; a.Name == b.Name {
			return fmt.Errorf("%s and %s would both be the recording %q: rename one, or leave it out", a.Path, b.Path, a.Name)
		}
	}
	return nil
}

var (
	// sortedSpikes matches files of Plexon, NeuroExplorer, Klusta, MountainSort and CellExplorer, and a lab's own.
	sortedSpikes = regexp.MustCompile(`(?i)\.(plx|pl2|nex5?|kwik|clu\.\d+|spikes\.cellinfo\.mat)$|^(firings|spikes?(_?times)?)\.\w+$`)
	anySpikes    = regexp.MustCompile(`(?i)\.(nev|nse|nst|ntt)$|(spike|sorted|cluster).*\.(mat|np[yz]|pkl|txt|csv)$`)
	spareCopies  = regexp.MustCompile(`(?i)raw|backup|archive|original|(^|[^a-z])old`)
)

// unreadSessions returns the folders that seem to be sessions but hold no recording that we can read, so that they fail by name.
// A trial list names such a folder; or it holds spikes and is named like a session beside it; or it holds sorted spikes beside several.
func (s *search) unreadSessions(root string, trialLists []string) (unread []string) {
	isRecording, inUse, alike, folders := map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]int{}
	unnumbered := func(path string) string {
		return filepath.Join(filepath.Dir(path), format.Digits.ReplaceAllString(filepath.Base(path), "0"))
	}
	for _, path := range s.paths {
		stem := strings.TrimSuffix(path, ingest.Extension(path))
		isRecording[stem] = true
		for at := stem; !inUse[at]; at = filepath.Dir(at) {
			if inUse[at], alike[unnumbered(at)] = true, true; at != stem || stem == path {
				folders[filepath.Dir(at)]++
			}
		}
	}
	listed := map[string]bool{}
	if !slices.ContainsFunc(s.paths, longform.Is) { // the names may be those of a table's recordings
		for _, list := range trialLists {
			lists.List{Path: list}.Recordings(func(name string, _ int) { listed[filepath.Join(root, name)] = true })
		}
	}
	for folder, files := range s.files {
		outermost, session := "", ""
		for ; len(s.paths) > 0 && !inUse[folder]; folder = filepath.Dir(folder) {
			if outermost = folder; listed[folder] {
				session = folder
			}
		}
		sorted := slices.ContainsFunc(files, sortedSpikes.MatchString)
		switch {
		case outermost == "" || isRecording[folder] || Below(root, folder) == "":
		case session != "":
			unread = append(unread, session)
		case alike[unnumbered(outermost)] && (sorted || slices.ContainsFunc(files, anySpikes.MatchString)),
			folders[folder] > 1 && sorted && !spareCopies.MatchString(filepath.Base(outermost)):
			unread = append(unread, outermost)
		}
	}
	return unread
}
