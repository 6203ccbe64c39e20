package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/ingest/format"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/median"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// Description is what a file holds, what it lacks, and how to read it.
type Description struct {
	Lacks []error // what keeps Options from working as they stand

	// Options have been tried on the file if nothing is lacking. Otherwise they
	// are nil, or have capitals where the user must fill something in.
	Options *Options

	path    string
	survey  format.Survey
	parts   string      // the sets of units, and the tables that could hold trials
	outcome option.Text // what Options read
}

// Describe looks through a file. It fails only if the file cannot be opened.
func Describe(path string) (Description, error) {
	file, err := openFile(path, format.Layout{})
	if err != nil {
		return Description{}, err
	}
	defer file.Close() //nolint:errcheck // only read
	d := Description{path: path, survey: file.Survey()}
	var spikes []format.Layout
	var unitsFault error
	for _, layout := range append([]format.Layout{{}}, d.survey.Spikes...) {
		err := d.describeUnits(layout)
		unitsFault = cmp.Or(unitsFault, err)
		if err == nil {
			spikes = append(spikes, layout)
		}
	}
	if len(spikes) == 0 {
		d.Lacks = append(d.Lacks, unitsFault)
	}
	var guesses []guess
	for _, table := range d.survey.Tables {
		guesses = append(guesses, guessTrials(table, d.describeTable(table))...)
	}
	if d.parts == "" {
		d.addPart("group /", "no units and no trials", d.survey.Outline)
	}
	d.suggest(file, spikes, guesses)
	return d, nil
}

func (d *Description) addPart(name, summary string, columns []format.Entry) {
	const most = 60
	d.parts += fmt.Sprintf("\n%s: %s\n", label.Printable(name), summary)
	for _, c := range columns[:min(most, len(columns))] {
		d.parts += fmt.Sprintf("  %s\t%s\n", label.Printable(c.Name), label.Printable(c.Holds))
	}
	if len(columns) > most {
		d.parts += fmt.Sprintf("  and %d more\n", len(columns)-most)
	}
}

func (d *Description) describeUnits(layout format.Layout) error {
	layout.Listed = true
	file, err := openFile(d.path, layout)
	if err != nil {
		return err
	}
	defer file.Close() //nolint:errcheck // only read
	u, err := readUnits(file)
	if err != nil {
		return err
	}
	size, names, spikes := english.Plain(len(u.Trains), "unit"), u.Carried, 0
	for _, t := range u.Trains {
		if spikes += t.Len; t.Area != "" {
			names = recording.AppendNew(names, "area")
		}
	}
	if spikes > 0 {
		size += ", " + english.Plain(spikes, "spike")
	}
	var entries []format.Entry
	for _, name := range names {
		if c, err := u.Table.Column(name); err == nil {
			entries = append(entries, format.Entry{Name: name, Holds: summary(c)})
		}
	}
	d.addPart("units "+u.Name, size, entries)
	return nil
}

// describeTable returns the columns that could be read, by name.
func (d *Description) describeTable(t format.Candidate) map[string]*recording.Column {
	columns, rows := map[string]*recording.Column{}, []int{}
	entries := seq.Map(t.Columns, func(name string) format.Entry {
		c, err := t.Read(name)
		if err != nil {
			return format.Entry{Name: name, Holds: "not usable: " + strings.TrimPrefix(err.Error(), path.Join(t.Name, name)+": ")}
		}
		columns[name], rows = c, append(rows, c.Rows())
		if c.Len() == c.Rows() {
			return format.Entry{Name: name, Holds: summary(c)}
		}
		return format.Entry{Name: name, Holds: fmt.Sprintf("%s (%.3g per row)", summary(c), float64(c.Len())/float64(c.Rows()))}
	})
	d.addPart("table "+t.Name, english.Plain(median.Of(rows), "row"), entries)
	return columns
}

// WriteText prints the description for a terminal.
func (d Description) WriteText(w io.Writer, spell option.Speller) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(out, "%s: %s", label.Printable(d.path), d.survey.Format)
	if d.survey.Subject != "" {
		fmt.Fprintf(out, ", subject %s", label.Printable(label.Valid(d.survey.Subject)))
	}
	fmt.Fprint(out, "\n", d.parts)
	if len(d.Lacks) > 0 {
		fmt.Fprintln(out, "\nIt cannot be run as it is:")
	}
	for _, lack := range d.Lacks {
		fmt.Fprintf(out, "  %s\n", label.Printable(strings.TrimSuffix(option.Spell(lack, spell), format.InspectAdvice)))
	}
	switch o := d.Options; {
	case o == nil:
		return out.Flush()
	case len(d.Lacks) > 0:
		fmt.Fprintln(out, "\nFill in what is in capitals:")
	default:
		fmt.Fprintf(out, "\nThis reads %s.\n", label.Printable(d.outcome.Spell(spell)))
		if o.Spikes+o.Table != "" || len(o.Concepts) > 0 {
			fmt.Fprintln(out, "The columns are a guess: check that they say what was shown, and when.")
		}
	}
	fmt.Fprintf(out, "\n  %s\n", d.Command(spell))
	return out.Flush()
}

// suggest tries the likeliest options on the file, and keeps the first that work.
func (d *Description) suggest(source recording.Source, spikes []format.Layout, guesses []guess) {
	const mostTries = 8
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.rank - a.rank })
	defaults := &Checked{source: source}
	fault := inTurn(defaults.parseOptions, defaults.readSchedule)
	if fault == nil {
		guesses = slices.Insert(guesses, 0, guess{})
	}
	if len(guesses) == 0 {
		if d.Lacks = append(d.Lacks, fault); len(spikes) > 0 {
			d.Options = &Options{Spikes: spikes[0].Spikes, Clusters: spikes[0].Clusters, TrialList: "TRIALS.csv"}
		}
		return
	}
	fault = nil
	for _, where := range spikes {
		for _, g := range guesses[:min(mostTries, len(guesses))] {
			o := g.Options
			o.Name, o.Spikes, o.Clusters = d.survey.Name, where.Spikes, where.Clusters
			outcome, err := try(d.path, o)
			if err == nil {
				d.Options, d.outcome = &o, outcome
				return
			}
			if unit, ok := errors.AsType[*option.Error](err); ok && errors.Is(err, errUnit) {
				if slices.Contains(unit.Options(), optTimeUnit) {
					o.TimeUnit = "UNIT"
				} else {
					o.OnsetUnit = "UNIT"
				}
				d.Options, d.Lacks = &o, append(d.Lacks, err)
				return
			}
			// Labels with a flaw need correcting, not replacing by a less likely column.
			if fault = cmp.Or(fault, err); errors.Is(err, errTwins) {
				break
			}
		}
	}
	if fault != nil {
		d.Lacks = append(d.Lacks, fault)
	}
}

// try reads a whole file, and says what it found.
func try(path string, o Options) (option.Text, error) {
	s, err := Open(path, o)
	if err != nil {
		return option.Text{}, err
	}
	defer s.Close() //nolint:errcheck // only read
	report, err := s.Finish()
	r := s.Recording()
	outcome := option.Textf("%s and %s of %s, with %s", english.Plain(len(r.Units), "unit"), english.Plain(len(r.Trials), "trial"),
		english.Plain(len(r.Concepts), "concept"), report.Choice())
	if remarks := report.Remarks(); remarks.String() != "" {
		outcome = option.Textf("%s (%s)", outcome, remarks)
	}
	return outcome, err
}

// Command returns the line, quoted for a POSIX shell, that runs the pipeline with d.Options.
func (d Description) Command(spell option.Speller) string {
	path, o := d.path, d.Options
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	words := []string{"pipeline run", label.Quote(path)}
	add := func(name option.Name, values ...string) {
		for _, value := range values {
			if strings.HasPrefix(value, "-") {
				words = append(words, option.Textf("%s=%s", name, label.Quote(value)).Spell(spell))
			} else if value != "" {
				words = append(words, option.Textf("%s %s", name, label.Quote(value)).Spell(spell))
			}
		}
	}
	add("Out", "results")
	add(optSpikes, o.Spikes)
	add(optClusters, o.Clusters)
	add(optTable, o.Table)
	for i, concept := range o.Concepts {
		add(optConcepts, concept)
		add(optOnsets, o.Onsets[min(i, len(o.Onsets)):min(i+1, len(o.Onsets))]...)
	}
	add(optExclude, o.Exclude...)
	add(optTrialList, o.TrialList)
	add(optTimeUnit, o.TimeUnit)
	add(optOnsetUnit, o.OnsetUnit)
	return strings.Join(words, " ")
}

// What names suggest. They shape advice, and never what Open reads.
var (
	onsetName         = regexp.MustCompile(`(?i)onset|(stim|image|pic)[a-z]*_?(on|start)`)
	stimulusOnsetName = regexp.MustCompile(`(?i)^onset|(stim|image|pic)[a-z]*_?(on|start)`)
)

// guess is a way to read trials. Higher ranks are tried first.
type guess struct {
	Options
	rank int
}

// guessTrials returns the plausible ways to read a table, whose readable columns are given.
func guessTrials(t format.Candidate, columns map[string]*recording.Column) []guess {
	if t.Series {
		return []guess{{Options{Table: t.Name}, 2}}
	}
	var labels, times []string
	for _, name := range t.Columns {
		switch c := columns[name]; {
		case c == nil:
		case format.IsOnsetName(name) && c.Texts == nil:
			times = append(times, name)
		case couldBeLabels(c) && (format.LabelName.MatchString(name) || !format.TimeName.MatchString(name)):
			labels = append(labels, name)
		}
	}
	likelihood := func(name string) int { return 2*bit(onsetName.MatchString(name)) + bit(name == "start_time") }
	slices.SortStableFunc(times, func(a, b string) int { return cmp.Or(likelihood(b)-likelihood(a), len(a)-len(b)) })

	inFolder := func(name string) string { return path.Join(t.Folder, name) }
	var guesses []guess
	for _, label := range labels {
		concepts, onsets := numberedPairs(label, labels, times)
		if len(concepts) < 2 {
			i := slices.IndexFunc(times, func(name string) bool { return columns[name].Len() == columns[label].Len() })
			if i < 0 {
				continue
			}
			concepts, onsets = []string{label}, times[i:i+1]
		} else if label != concepts[0] {
			continue
		}
		rank := 4*bit(len(concepts) > 1) + 2*bit(format.IsCustomary(label)) +
			2*bit(format.LabelName.MatchString(label)) + bit(columns[label].Texts != nil)
		o := Options{Table: t.Table, Concepts: seq.Map(concepts, inFolder), Exclude: placeholders(columns, concepts, onsets)}
		if onsets = seq.Map(onsets, inFolder); !slices.Equal(onsets, []string{"start_time"}) {
			o.Onsets = onsets
		}
		guesses = append(guesses, guess{o, rank})
	}
	return guesses
}

func couldBeLabels(c *recording.Column) bool {
	values := len(label.Distinct(c.Labels()))
	return values >= 2 && 2*values <= c.Len() && !slices.ContainsFunc(c.Numbers, func(x float64) bool { return x > math.Floor(x) })
}

// numberedPairs finds columns such as pic1, pic2 and their onsets on1, on2, as in a Sternberg task.
func numberedPairs(label string, labels, times []string) (concepts, onsets []string) {
	family := func(name string) string { return format.Digits.ReplaceAllString(name, "#") }
	concepts = seq.Filter(labels, func(name string) bool { return family(name) == family(label) })
	for _, first := range times {
		onsets = nil
		for _, concept := range concepts {
			if name := format.Digits.ReplaceAllString(first, format.Digits.FindString(concept)); slices.Contains(times, name) {
				onsets = append(onsets, name)
			}
		}
		if format.Digits.MatchString(first) && len(onsets) == len(concepts) {
			return concepts, onsets
		}
	}
	return nil, nil
}

// placeholders returns the labels that seem to mean "not shown": -1, and a 0
// that has no time of its own or that the first of several columns never holds.
func placeholders(columns map[string]*recording.Column, concepts, onsets []string) (labels []string) {
	zeros, timedZeros := 0, 0
	for i, name := range concepts {
		times := columns[onsets[i]].Numbers
		for k, x := range columns[name].Numbers {
			if x == -1 && labels == nil {
				labels = []string{"-1"}
			}
			zeros, timedZeros = zeros+bit(x == 0), timedZeros+bit(x == 0 && k < len(times) && times[k] > 0)
		}
	}
	if zeros > 0 && (timedZeros == 0 || !slices.Contains(columns[concepts[0]].Numbers, 0)) {
		labels = append(labels, "0")
	}
	return labels
}
