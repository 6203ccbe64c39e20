package ingest

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/recording"
)

// Description is what a file holds, what it lacks, and how to run on it.
type Description struct {
	Path    string
	Format  string
	Subject string
	Parts   []Part
	Lacks   []string // what keeps Command from working as it stands

	// Command is a pipeline command line, quoted for a POSIX shell. If nothing
	// is lacking it has been tried on the file. Otherwise it is empty, or has
	// capitals where the user must fill something in.
	Command string
	Outcome string // what Command reads
	Guessed bool   // Command's columns were chosen by their names and values, and should be checked
}

// Part is a set of units, or a table that could hold trials.
type Part struct {
	Kind    string // "units", "table", or "group" if the file has neither
	Path    string
	Summary string
	Columns []ColumnSummary
}

// ColumnSummary says in a few words what a column holds.
type ColumnSummary struct{ Name, Holds string }

// Describe looks through a file. It fails only if the file cannot be opened.
func Describe(path string) (Description, error) {
	t, err := openTree(path, "")
	if err != nil {
		return Description{}, err
	}
	defer t.close() //nolint:errcheck // only read
	top := t.top
	d := Description{Path: path, Format: formatOf(top), Subject: readText(top.peek("/general/subject/subject_id"))}

	var spikes []Options
	var unitsFault error
	for _, o := range spikeCandidates(top) {
		part, err := describeUnits(top, o)
		if err == nil {
			d.Parts, spikes = append(d.Parts, part), append(spikes, o)
		}
		unitsFault = cmp.Or(unitsFault, err)
	}
	if len(spikes) == 0 {
		d.Lacks = append(d.Lacks, strings.TrimSuffix(unitsFault.Error(), inspectAdvice))
	}
	var guesses []guess
	for _, n := range trialTables(top) {
		part, columns := describeTable(n)
		d.Parts, guesses = append(d.Parts, part), append(guesses, guessTrials(n, columns)...)
	}
	if len(d.Parts) == 0 {
		d.Parts = outline(top)
	}
	d.suggest(top, spikes, guesses)
	return d, nil
}

func formatOf(top *node) string {
	if version := nwbVersion(top); version != "" {
		return "NWB " + version
	}
	if slices.ContainsFunc(top.reachable(), func(n *node) bool { return n.hasAttr("MATLAB_class") }) {
		return "MATLAB v7.3"
	}
	return "plain HDF5"
}

func describeUnits(top *node, o Options) (Part, error) {
	s, err := o.parse()
	if err != nil {
		return Part{}, err
	}
	p, err := readPopulation(top, s, &Report{})
	if err != nil {
		return Part{}, err
	}
	if p.spill != nil {
		_ = p.spill.Close()
	}
	part := Part{Kind: "units", Path: p.name, Summary: count(len(p.units), "unit")}
	if p.index != nil {
		part.Summary += ", " + count(p.ends[len(p.ends)-1], "spike")
	}
	names := p.columns
	if !slices.Contains(names, "area") && slices.ContainsFunc(p.units, func(u recording.Unit) bool { return u.Area != "" }) {
		names = append(names, "area")
	}
	for _, name := range names {
		if c, err := p.table.column(name); err == nil {
			part.Columns = append(part.Columns, ColumnSummary{name, c.summary()})
		}
	}
	return part, nil
}

// describeTable also returns the columns that could be read, by name.
func describeTable(n *node) (Part, map[string]*column) {
	t := tableAt(n)
	part, columns := Part{Kind: "table", Path: n.path}, map[string]*column{}
	var rows []int
	for _, name := range t.names() {
		member := n.peek(name)
		if member == nil || member.data == nil || member.data.Len() > MaxTrials || name == "id" {
			continue
		}
		c, err := t.read(member)
		if err != nil {
			part.Columns = append(part.Columns, ColumnSummary{name, "not usable: " + strings.TrimPrefix(err.Error(), member.path+": ")})
			continue
		}
		holds := c.summary()
		if c.ends != nil && c.len() != c.rows() {
			holds += fmt.Sprintf(" (%.3g per row)", float64(c.len())/float64(c.rows()))
		}
		part.Columns, columns[name], rows = append(part.Columns, ColumnSummary{name, holds}), c, append(rows, c.rows())
	}
	part.Summary = count(median(rows), "row")
	return part, columns
}

// outline lists the top of a file in which nothing was recognised.
func outline(top *node) []Part {
	part := Part{Kind: "group", Path: "/", Summary: "no units and no trials"}
	for _, n := range top.reachable() {
		holds := ""
		if members, _ := n.members(); len(members) > 0 {
			holds = list(members, 6)
		} else if n.data != nil && n.data.Len() > 1 {
			holds = fmt.Sprintf("%v of shape %v", n.data.Class, n.data.Shape)
		}
		if holds != "" {
			part.Columns = append(part.Columns, ColumnSummary{n.name(), holds})
		}
	}
	return []Part{part}
}

// WriteText prints the description for a terminal.
func (d Description) WriteText(w io.Writer) error {
	const mostColumns = 60
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s: %s", printable(d.Path), d.Format)
	if d.Subject != "" {
		fmt.Fprintf(out, ", subject %s", printable(d.Subject))
	}
	fmt.Fprintln(out)
	for _, part := range d.Parts {
		fmt.Fprintf(out, "\n%s %s: %s\n", part.Kind, printable(part.Path), part.Summary)
		for _, c := range part.Columns[:min(mostColumns, len(part.Columns))] {
			fmt.Fprintf(out, "  %s\t%s\n", printable(c.Name), printable(c.Holds))
		}
		if more := len(part.Columns) - mostColumns; more > 0 {
			fmt.Fprintf(out, "  and %d more\n", more)
		}
	}
	if len(d.Lacks) > 0 {
		fmt.Fprintln(out, "\nIt cannot be run as it is:")
	}
	for _, lack := range d.Lacks {
		fmt.Fprintf(out, "  %s\n", printable(lack))
	}
	switch {
	case d.Command == "":
		return out.Flush()
	case len(d.Lacks) > 0:
		fmt.Fprintln(out, "\nFill in what is in capitals:")
	case d.Guessed:
		fmt.Fprintf(out, "\nThis reads %s.\nThe columns are a guess: check that they say what was shown, and when.\n", printable(d.Outcome))
	default:
		fmt.Fprintf(out, "\nThis reads %s.\n", printable(d.Outcome))
	}
	if err := out.Flush(); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\n  %s\n", d.Command)
	return err
}
