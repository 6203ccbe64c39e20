package inputs

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"neurovenn/ingest"
	"neurovenn/ingest/format"
	"neurovenn/ingest/lists"
	"neurovenn/ingest/longform"
)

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
