package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// suggest tries the likeliest options on the file, and keeps the first that work.
func (d *Description) suggest(top *node, spikes []Options, guesses []guess) {
	const mostTries = 8
	slices.SortStableFunc(guesses, func(a, b guess) int { return b.rank - a.rank })
	defaults, _ := Options{}.parse()
	_, trialsFault := readSchedule(top, defaults, &Report{})
	if trialsFault == nil {
		guesses = slices.Insert(guesses, 0, guess{})
	}
	if len(guesses) == 0 {
		d.Lacks = append(d.Lacks, strings.TrimSuffix(trialsFault.Error(), inspectAdvice))
		if len(spikes) > 0 {
			spikes[0].TrialList = "TRIALS.csv"
			d.Command = spikes[0].command(d.Path)
		}
		return
	}
	var fault error
	for _, where := range spikes {
		for _, g := range guesses[:min(mostTries, len(guesses))] {
			o := g.Options
			o.Spikes, o.Clusters = where.Spikes, where.Clusters
			outcome, err := try(d.Path, o)
			if err == nil {
				d.Command, d.Outcome, d.Guessed = o.command(d.Path), outcome, o.Spikes+o.Table != "" || len(o.Concepts) > 0
				return
			}
			var unit unitError
			if errors.As(err, &unit) {
				d.Lacks = append(d.Lacks, err.Error())
				d.Command = o.command(d.Path) + " " + unit.flag + " UNIT"
				return
			}
			fault = cmp.Or(fault, err)
			// Labels with a flaw need mending, not replacing by a less likely column.
			if errors.Is(err, errCase) {
				break
			}
		}
	}
	if fault != nil {
		d.Lacks = append(d.Lacks, fault.Error())
	}
}

// try reads a whole file, and says what it found.
func try(path string, o Options) (string, error) {
	s, err := Open(path, o)
	if err != nil {
		return "", err
	}
	defer s.Close() //nolint:errcheck // only read
	report, err := s.Finish()
	r := s.Recording()
	outcome := fmt.Sprintf("%s and %s of %s, with %s", count(len(r.Units), "unit"), count(len(r.Trials), "trial"),
		count(len(r.Concepts), "concept"), report.Choice())
	if remarks := report.Remarks(); remarks != "" {
		outcome += " (" + remarks + ")"
	}
	return outcome, err
}

// command returns the line that runs the pipeline on a file with the options that Describe sets.
func (o Options) command(path string) string {
	if strings.HasPrefix(path, "-") {
		path = "./" + path
	}
	words := []string{"pipeline run", shellQuote(path), "--out results"}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if strings.HasPrefix(value, "-") {
				words = append(words, flag+"="+shellQuote(value))
			} else if value != "" {
				words = append(words, flag, shellQuote(value))
			}
		}
	}
	add("--spikes", o.Spikes)
	add("--clusters", o.Clusters)
	add("--table", o.Table)
	for i, concept := range o.Concepts {
		add("--concept", concept)
		if i < len(o.Onsets) {
			add("--onset", o.Onsets[i])
		}
	}
	add("--exclude", o.Exclude...)
	add("--trial-list", o.TrialList)
	return strings.Join(words, " ")
}

// shellQuote makes one word of text for a POSIX shell.
func shellQuote(text string) string {
	const plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:,+@"
	if text != "" && strings.Trim(text, plain) == "" {
		return text
	}
	if printable(text) == text {
		return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	// Control characters are spelled out, so that they cannot steer the terminal.
	var b strings.Builder
	for _, c := range []byte(text) {
		if strings.IndexByte(plain, c) >= 0 {
			b.WriteByte(c)
		} else {
			fmt.Fprintf(&b, `\%03o`, c)
		}
	}
	return "$'" + b.String() + "'"
}
