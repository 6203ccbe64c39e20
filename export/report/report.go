// Package report writes a folder of tables as one HTML page that works offline.
//
// What happened and the methods are plain HTML. The plots are drawn by the
// page's own script, from a bounded extract of the tables that it holds as JSON.
package report

import (
	"bytes"
	"context"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"errors"
	"fmt"
	"html/template"
	"image"
	"image/jpeg"
	"io"
	"io/fs"
	"time"

	"neurovenn/features/response"
	"neurovenn/internal/columnar"
)

//go:embed page/style.css
var style string

//go:embed page/*.html page/*.js page/methods.txt
var sources embed.FS

// Run is what the page says that the tables do not hold.
type Run struct {
	Version  string
	Written  time.Time // when the page was
	Ingested time.Time // when the recordings' tables last changed
	Read     []string  // recordings that the latest ingest did not find in its cache
	Warnings []string  // of stale and dropped recordings, as sentences
	Settings Settings
	Pictures []Picture // none unless they were asked for, since the page is mailed
}

// Settings are the choices that made the tables.
type Settings struct {
	Testing *response.Options // nil for a diagram from a bare table
	// UnitFilters, TrialFilters and Excluded are as the user typed them.
	UnitFilters, TrialFilters, Excluded    []string
	TrialList, UnitList, ConceptMap, Pairs bool   // whether one was given
	Pooling                                string // auto, all, subject or recording
	Order                                  int    // 0 before intersect
	Shuffles                               int    // 0 if there were none
	Permutations                           int    // of the decoding
	FDR                                    float64
	Method                                 string // of the recovery core; "" before recover
	JSON                                   string // all settings, as the tables store them
}

// Write writes the page for the tables of a folder: those of ingest, of recover or
// of both; of compare; or of latents. The page is under 15 MB.
func Write(ctx context.Context, w io.Writer, tables columnar.Folder, run Run) error {
	return render(ctx, w, tables, run, nil)
}

// Refresh is a quick Write, given a page that this program made from the same
// tables and settings. It keeps that page's extract, and renews the rest.
func Refresh(ctx context.Context, w io.Writer, tables columnar.Folder, run Run, page []byte) error {
	_, rest, _ := bytes.Cut(page, []byte(`<script id="data" type="application/json">`))
	data, _, found := bytes.Cut(rest, []byte("</script>"))
	if !found {
		return errors.New("the page to refresh is not a report")
	}
	return render(ctx, w, tables, run, data)
}

// render makes the extract unless it is given. It trusts that to come from encoding/json, which escapes every "<".
func render(ctx context.Context, w io.Writer, tables columnar.Folder, run Run, data []byte) error {
	s, err := readStudy(ctx, tables, run)
	if err == nil && data == nil {
		data, err = extract(ctx, s, dataRoom)
	}
	pictures, picturesErr := embedPictures(run.Pictures)
	if err := errors.Join(err, picturesErr); err != nil {
		return err
	}
	page, code := template.Must(template.New("page.html").Funcs(wording).ParseFS(sources, "page/*.html")), script()
	return page.Execute(w, struct {
		*study
		Policy       string
		Style        template.CSS
		Script, Data template.JS
		Pictures     []picture
	}{
		study: s, Pictures: pictures, Policy: fmt.Sprintf(policy, digest(style), digest(code)),
		Style: template.CSS(style), Script: template.JS(code), Data: template.JS(data),
	})
}

// script joins the embedded source files into one module. Their order is free, because
// main.js starts nothing until the whole of it has been evaluated.
func script() (code string) {
	names, _ := fs.Glob(sources, "page/*.js")
	for _, name := range names {
		text, _ := sources.ReadFile(name)
		code += string(text)
	}
	return code
}

// policy allows the page nothing but its own style sheet and script, which it knows by their digests.
const policy = "default-src 'none'; base-uri 'none'; form-action 'none'; img-src data:; style-src 'sha256-%s'; script-src 'sha256-%s'"

func digest(source string) string {
	sum := sha256.Sum256([]byte(source))
	return base64.StdEncoding.EncodeToString(sum[:])
}

// pictureRoom bounds the bytes of the page's pictures: about 200 of them.
const pictureRoom = 1_100_000

// Picture is a small copy of what was shown as a concept.
type Picture struct {
	Pool, Concept string
	Image         image.Image
}

type picture struct {
	Pool    string `json:"pool"`
	Concept string `json:"concept"`
	URL     string `json:"url"`
}

// embedPictures returns the first pictures, as many as there is room for.
func embedPictures(pictures []Picture) (embedded []picture, err error) {
	left := pictureRoom
	for _, p := range pictures {
		var file bytes.Buffer
		if err := jpeg.Encode(&file, p.Image, &jpeg.Options{Quality: 70}); err != nil {
			return nil, err
		}
		next := picture{shortName(p.Pool), p.Concept, "data:image/jpeg;base64," + base64.StdEncoding.EncodeToString(file.Bytes())}
		if left -= cost(next); left < 0 {
			break
		}
		embedded = append(embedded, next)
	}
	return embedded, nil
}
