package ingest

import (
	"fmt"
	"slices"
	"strings"
)

const (
	usualTrials  = "/intervals/trials"
	invalidTimes = "/intervals/invalid_times"
)

// isCustomary reports whether a column's name says that it holds what was shown.
func isCustomary(name string) bool {
	name = strings.NewReplacer("_", "", " ", "", "-", "").Replace(strings.ToLower(name))
	for _, suffix := range []string{"name", "label", "id"} {
		name = strings.TrimSuffix(strings.TrimSuffix(name, suffix+"s"), suffix)
	}
	return slices.Contains([]string{"concept", "concepts", "stimulus", "stimuli", "stim", "image", "images", "picture", "category"}, name)
}

func (t *table) customary() []string {
	return slices.DeleteFunc(t.names(), func(name string) bool { return !isCustomary(name) })
}

func tableAt(group *node) *table { return &table{name: group.path, top: group.tree.top, group: group} }

// intervalTables returns the tables that could hold trials.
func intervalTables(top *node) []*node {
	tables := slices.DeleteFunc(top.peek("intervals").reachable(), func(n *node) bool { return n.path == invalidTimes })
	if old := top.peek("trials"); old != nil { // before NWB 2.0, and in plain files
		tables = append(tables, old)
	}
	return tables
}

func indexSeries(top *node) []*node {
	return slices.DeleteFunc(top.peek("stimulus/presentation").reachable(), func(n *node) bool { return !n.is("IndexSeries") })
}

func paths(nodes []*node) []string {
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.path
	}
	return names
}

// chooseTrials returns the table or series that holds the trials.
func chooseTrials(top *node, o Options) (*node, error) {
	if o.Table != "" {
		if found := top.peek("intervals").peek(o.Table); found != nil {
			return found, nil
		}
		return top.need(o.Table)
	}
	columns := slices.Concat(o.Onsets, o.Concepts)
	if len(o.Onsets) > 0 && !slices.ContainsFunc(columns, func(name string) bool { return !isPath(name) }) {
		onsets, err := top.need(o.Onsets[0])
		if err != nil {
			return nil, err
		}
		return onsets.parent(), nil
	}
	usual, err := top.find(usualTrials)
	if err != nil || usual != nil && fits(usual, o) {
		return usual, err
	}
	tables, series := intervalTables(top), indexSeries(top)
	fitting := slices.DeleteFunc(slices.Clone(tables), func(n *node) bool { return !fits(n, o) })
	if len(columns) == 0 {
		if usual != nil && len(series) > 0 {
			fitting = nil
		}
		fitting = append(fitting, series...)
	}
	if len(fitting) == 0 && usual == nil && o.labelsUnnamed() {
		fitting = slices.DeleteFunc(slices.Clone(tables), func(n *node) bool { return !hasAll(n, o.Onsets) })
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return nil, fmt.Errorf("the trials could be in any of %s; choose one with --table", list(paths(fitting), 20))
	case usual != nil:
		return usual, nil // reading it will tell what it lacks
	}
	return nil, noTrials(tables, series, columns)
}

// fits reports whether a table has the columns asked for, or else a customary one.
func fits(n *node, o Options) bool {
	return hasAll(n, slices.Concat(o.Concepts, o.Onsets)) && (len(o.Concepts) > 0 || len(tableAt(n).customary()) > 0)
}

func hasAll(n *node, columns []string) bool {
	return !slices.ContainsFunc(columns, func(name string) bool { return !isPath(name) && !tableAt(n).has(name) })
}

func noTrials(tables, series []*node, columns []string) error {
	const elsewhere = "name two datasets with --onset and --concept, or give a CSV file of onsets and concepts with --trial-list"
	if len(tables)+len(series) == 0 {
		return fmt.Errorf("no trials: the file has no %s, no other table under /intervals and no IndexSeries; %s", usualTrials, elsewhere)
	}
	found := paths(series)
	for _, n := range tables {
		name := n.path
		if likely := slices.DeleteFunc(tableAt(n).names(), func(c string) bool { return !labelName.MatchString(c) }); len(likely) > 0 {
			name += " (with " + list(likely, 4) + ")"
		}
		found = append(found, name)
	}
	wanted := "a customary column of concepts"
	if len(columns) > 0 {
		wanted = strings.Join(columns, " and ")
	}
	return fmt.Errorf("no trials: the file has no %s, and no other table has %s; choose with --table and --concept from %s, or %s"+inspectAdvice,
		usualTrials, wanted, list(found, 8), elsewhere)
}

// chooseConcept returns a table's one customary column of concepts.
func chooseConcept(t *table) (string, error) {
	switch names := t.customary(); len(names) {
	case 1:
		return names[0], nil
	case 0:
		return "", fmt.Errorf("%s: no column has a customary name such as stimulus or image_name; choose one with --concept from %s",
			t.name, list(t.names(), 40))
	default:
		return "", fmt.Errorf("%s: the concepts could be in any of %s; choose one with --concept", t.name, list(names, 20))
	}
}
