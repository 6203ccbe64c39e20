// Package latents writes the tables of `pipeline latents` as one static page:
// each recording's trajectories by concept, and its scores against dimensions.
package latents

import (
	"bytes"
	"context"
	_ "embed" // for the page
	"html/template"
	"os"

	"neurovenn/schemas"
)

//go:embed page.html
var pageTemplate string

// page is what the template shows.
type page struct {
	Style    template.CSS
	Version  string
	Sections []*section
	SetAside []schemas.LatentRecording
}

// section is one recording.
type section struct {
	schemas.LatentRecording
	Scores []schemas.LatentScore
	Shown  schemas.LatentScore // the model whose trajectories are drawn
	PSTH   schemas.LatentScore

	Concepts, Coloured       int
	ScoreCharts, TimeCharts  []*chart
	ScoreLegend, TrialLegend []pen

	averages averages
}

// Write draws the tables in dir as an HTML file, which needs no network and no script.
func Write(ctx context.Context, dir, path string) error {
	p, err := read(ctx, dir)
	if err != nil {
		return err
	}
	for _, s := range p.Sections {
		s.drawScores()
		s.drawTrajectories()
	}
	t, err := template.New("").Parse(pageTemplate)
	if err != nil {
		return err
	}
	var html bytes.Buffer
	if err := t.Execute(&html, p); err != nil {
		return err
	}
	return os.WriteFile(path, html.Bytes(), 0o666)
}
