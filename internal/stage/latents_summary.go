package stage

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"

	"neurovenn/internal/console"
	"neurovenn/schemas"
)

// sayLatents sums up the recordings, with each model's scores averaged over them.
func (d *draft) sayLatents(tasks []*latentTask) {
	var used, scored, units, trials int
	var sources, remarks []string
	var scores []schemas.LatentScore
	for _, t := range tasks {
		if t.Row.Status != schemas.OK {
			continue
		}
		used, units, trials = used+1, units+t.Row.Units, trials+t.Row.Trials
		if !slices.Contains(sources, t.Row.Source) {
			sources = append(sources, t.Row.Source)
		}
		if t.Row.Message != "" {
			remarks = append(remarks, t.Name+": "+t.Row.Message)
		}
		scored, scores = scored+min(len(t.Scores), 1), append(scores, t.Scores...)
	}
	d.say("Recordings", fmt.Sprintf("%s, with %s and %s", grouped(used), count(units, "unit"), count(trials, "trial")))
	var text strings.Builder
	writeSome(&text, "Read", sources)
	writeSome(&text, "Note", remarks)
	if scored > 1 {
		fmt.Fprintf(&text, "%-14s the mean over %s\n", "Scores", count(scored, "recording"))
	}
	if scored > 0 {
		writeMeanScores(&text, scores)
	}
	d.closing = append(d.closing, strings.TrimSuffix(text.String(), "\n"))
	d.say("Report", console.Printable(filepath.Join(d.dir.Path, reportFile)))
}

func writeMeanScores(text *strings.Builder, scores []schemas.LatentScore) {
	table := tabwriter.NewWriter(text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintf(table, "%-20s\tDims\tBits/spike\tOne step ahead\t\n", "Held out")
	for len(scores) > 0 {
		first, n, bits, ahead := scores[0], 0.0, 0.0, 0.0
		scores = slices.DeleteFunc(scores, func(s schemas.LatentScore) bool {
			same := s.Model == first.Model && s.Dims == first.Dims
			if same {
				n, bits, ahead = n+1, bits+s.BitsPerSpike, ahead+s.OneStepAhead
			}
			return same
		})
		fmt.Fprintf(table, "%s\t%d\t%.4f\t%.4f\t\n", first.Model, first.Dims, bits/n, ahead/n)
	}
	_ = table.Flush() // a Builder never fails
}
