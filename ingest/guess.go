package ingest

import (
	"cmp"
	"maps"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"neurovenn/ingest/hdf5"
)

// What names suggest. They shape advice, and never what Open reads.
var (
	spikeName  = regexp.MustCompile(`(?i)(spike|spk|unit|neuron|cell|clu).*(times?|timestamps|samples|trains?)$|(spikes?|spk|units?|neurons?|cells?)[/_a-z]{0,8}\d+$|spikes$`)
	timeName   = regexp.MustCompile(`(?i)onset|start|time|(^|_)on$|stimon`)
	endName    = regexp.MustCompile(`(?i)end|stop|off|spike|spk|duration`)
	onsetName  = regexp.MustCompile(`(?i)onset|(stim|image|pic)[a-z]*_?(on|start)`)
	labelName  = regexp.MustCompile(`(?i)stim|image|img|pic|categ|concept|label|name|frame|cond|word|code`)
	digitsName = regexp.MustCompile(`\d+`)

	stimulusOnsetName = regexp.MustCompile(`(?i)^onset|(stim|image|pic)[a-z]*_?(on|start)`)
)

// spikeCandidates returns the options that might find the spikes, likeliest first.
func spikeCandidates(top *node) []Options {
	candidates := []Options{{}}
	if _, err := findUnitsTable(top); err == nil {
		return candidates
	}
	for _, n := range unitsTables(top) {
		candidates = append(candidates, Options{Spikes: escapeGlob(n.path)})
	}
	if len(candidates) > 1 || strings.HasPrefix(nwbVersion(top), "2") {
		return candidates
	}
	families := map[string][]*node{} // datasets whose paths differ only in their numbers
	for _, group := range top.groups() {
		for _, n := range group.reachable() {
			lists := n.data != nil && (n.data.Class == hdf5.Sequence || n.data.Class == hdf5.Pointer)
			if (lists || isNumeric(n) && len(squeeze(n.data.Shape)) <= 1) && spikeName.MatchString(n.path) {
				pattern := digitsName.ReplaceAllString(escapeGlob(n.path), "*")
				families[pattern] = append(families[pattern], n)
			}
		}
	}
	for _, pattern := range slices.Sorted(maps.Keys(families)) {
		o, family := Options{Spikes: pattern}, families[pattern]
		if len(family) == 1 {
			if ids := clustersBeside(family[0]); ids != nil {
				o = Options{Spikes: escapeGlob(family[0].path), Clusters: ids.path}
			}
		}
		candidates = append(candidates, o)
	}
	return candidates[:min(len(candidates), 6)]
}

func escapeGlob(name string) string {
	return strings.NewReplacer(`\`, `\\`, `*`, `\*`, `?`, `\?`, `[`, `\[`).Replace(name)
}

func isOnsetName(name string) bool { return timeName.MatchString(name) && !endName.MatchString(name) }

// trialTables returns the groups that might hold trials.
func trialTables(top *node) []*node {
	if nwbVersion(top) != "" {
		return slices.Concat(intervalTables(top), indexSeries(top))
	}
	tables := slices.DeleteFunc(top.groups(), func(n *node) bool {
		names, _ := n.members()
		return len(names) < 2 || !slices.ContainsFunc(names, func(name string) bool {
			return isOnsetName(name) && !spikeName.MatchString(path.Join(n.path, name))
		})
	})
	return tables[:min(len(tables), 20)]
}

// guess is a way to read trials. Higher ranks are tried first.
type guess struct {
	Options
	rank int
}

// guessTrials returns the plausible ways to read a table, whose readable columns are given.
func guessTrials(n *node, columns map[string]*column) []guess {
	if isSeries(n) {
		return []guess{{Options{Table: n.path}, 2}}
	}
	var labels, times []string
	for _, name := range tableAt(n).names() {
		switch c := columns[name]; {
		case c == nil:
		case isOnsetName(name) && c.texts == nil:
			times = append(times, name)
		case couldBeLabels(c) && (labelName.MatchString(name) || !timeName.MatchString(name)):
			labels = append(labels, name)
		}
	}
	likelihood := func(name string) int { return 2*bit(onsetName.MatchString(name)) + bit(name == "start_time") }
	slices.SortStableFunc(times, func(a, b string) int { return cmp.Or(likelihood(b)-likelihood(a), len(a)-len(b)) })

	var guesses []guess
	for _, label := range labels {
		concepts, onsets := numberedPairs(label, labels, times)
		if len(concepts) < 2 {
			i := slices.IndexFunc(times, func(name string) bool { return columns[name].len() == columns[label].len() })
			if i < 0 {
				continue
			}
			concepts, onsets = []string{label}, times[i:i+1]
		} else if label != concepts[0] {
			continue
		}
		g := guess{optionsFor(n, concepts, onsets), 4*bit(len(concepts) > 1) + 2*bit(isCustomary(label)) +
			2*bit(labelName.MatchString(label)) + bit(columns[label].texts != nil)}
		g.Exclude = placeholders(columns, concepts, onsets)
		guesses = append(guesses, g)
	}
	return guesses
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func couldBeLabels(c *column) bool {
	values := len(distinct(c.labels()))
	return values >= 2 && 2*values <= c.len() && !slices.ContainsFunc(c.numbers, func(x float64) bool { return x > math.Floor(x) })
}

// numberedPairs finds columns such as pic1, pic2 and their onsets on1, on2, as in a Sternberg task.
func numberedPairs(label string, labels, times []string) (concepts, onsets []string) {
	family := func(name string) string { return digitsName.ReplaceAllString(name, "#") }
	concepts = slices.DeleteFunc(slices.Clone(labels), func(name string) bool { return family(name) != family(label) })
	for _, first := range times {
		onsets = nil
		for _, concept := range concepts {
			if name := digitsName.ReplaceAllString(first, digitsName.FindString(concept)); slices.Contains(times, name) {
				onsets = append(onsets, name)
			}
		}
		if digitsName.MatchString(first) && len(onsets) == len(concepts) {
			return concepts, onsets
		}
	}
	return nil, nil
}

// placeholders returns the labels that seem to mean "not shown": -1, and a 0
// that has no time of its own or that the first of several columns never holds.
func placeholders(columns map[string]*column, concepts, onsets []string) (labels []string) {
	zeros, timedZeros := 0, 0
	for i, name := range concepts {
		times := columns[onsets[i]].numbers
		for k, x := range columns[name].numbers {
			if x == -1 && labels == nil {
				labels = []string{"-1"}
			}
			zeros, timedZeros = zeros+bit(x == 0), timedZeros+bit(x == 0 && k < len(times) && times[k] > 0)
		}
	}
	if zeros > 0 && (timedZeros == 0 || !slices.Contains(columns[concepts[0]].numbers, 0)) {
		labels = append(labels, "0")
	}
	return labels
}

// optionsFor names columns as briefly as will work.
func optionsFor(table *node, concepts, onsets []string) Options {
	o := Options{Concepts: slices.Clone(concepts), Onsets: slices.Clone(onsets)}
	if !table.hasAttr("colnames") {
		for i := range concepts {
			o.Concepts[i], o.Onsets[i] = path.Join(table.path, concepts[i]), path.Join(table.path, onsets[i])
		}
		return o
	}
	if table.path != usualTrials {
		o.Table = table.path
	}
	if slices.Equal(onsets, []string{"start_time"}) {
		o.Onsets = nil
	}
	return o
}
