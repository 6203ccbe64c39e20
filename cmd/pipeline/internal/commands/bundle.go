package commands

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"

	"neurovenn/analysis"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/export/private"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/recording"
	"neurovenn/schemas"
)

const manifestFile = "bundle.json"

// bundleTables are all that a bundle may hold besides its recordings. Each has a part for each recording.
var bundleTables = []schemas.Layout{
	schemas.Units.Layout, schemas.Trials.Layout, schemas.Counts.Layout, schemas.Responses.Layout, schemas.StimulusResponses.Layout,
}

func part(t schemas.Layout, code string) string { return t.File() + "/" + code + ".parquet" }

// bundle is what a bundle's manifest says. A bundle lets labs pool their results without sharing spikes. It holds each
// recording's result as it is before the join, under codes, so merging bundles decides all that a joint run would.
type bundle struct {
	store.Sealed
	Settings   settings.Settings  `json:"settings"`
	Recordings []bundledRecording `json:"recordings"`
	Checksum   string             `json:"checksum"` // of the two; bundles of 0.2.0 have none

	rows []schemas.Recording // parallel to Recordings
}

// bundledRecording is what the join needs of a recording besides its tables.
type bundledRecording struct {
	Code     string              `json:"code"`
	Task     string              `json:"task,omitempty"`
	Digest   string              `json:"digest"` // the same for a copy
	Numbered bool                `json:"numbered"`
	Concepts []recording.Concept `json:"concepts"`
	Areas    []string            `json:"areas,omitempty"`
}

// checksum covers a manifest's settings and recordings as they are written, so that it holds in any later version.
func checksum(manifest []byte) string {
	var covered struct{ Settings, Recordings json.RawMessage }
	_ = json.Unmarshal(manifest, &covered)
	compact, _ := json.Marshal(covered)
	return stage.Digest(string(compact))
}

var validCode = regexp.MustCompile(`^[\w-]+$`)

// openBundle reads a bundle's manifest, and checks that its files are whole.
func openBundle(ctx context.Context, dir string) (b *bundle, err error) {
	b = &bundle{Sealed: store.Sealed{Path: dir}}
	if err := store.ReadJSON(b.Join(manifestFile), b); err != nil {
		return nil, err
	}
	if err := b.Validate(); err != nil {
		return nil, err
	}
	manifest, err := os.ReadFile(b.Join(manifestFile))
	if err == nil && b.Checksum != "" && b.Checksum != checksum(manifest) {
		err = errors.New(manifestFile + " has changed since it was written")
	}
	if err = cmp.Or(err, b.Verify(b.Names()...)); err == nil {
		b.rows, err = columnar.Read(ctx, b.Tables(), schemas.Recordings)
	}
	fits := func(r bundledRecording, row schemas.Recording) bool {
		return r.Code == row.Recording && validCode.MatchString(r.Code)
	}
	if err == nil && (b.Settings.Ingest == nil || b.Settings.Validate() != nil || !slices.EqualFunc(b.Recordings, b.rows, fits)) {
		err = errors.New(manifestFile + " does not fit its tables")
	}
	if err != nil {
		return nil, fmt.Errorf("the bundle %s is not whole (%w): copy all of the folder, or export it again", dir, err)
	}
	return b, nil
}

// entry returns one of the bundle's recordings as the entry of a cache, under its code.
func (b *bundle) entry(i int) *store.Entry {
	r := b.Recordings[i]
	e := &store.Entry{Sealed: &store.Sealed{Path: b.Path, Format: b.Format, Files: map[string]string{}}}
	for _, t := range bundleTables {
		file := part(t, r.Code)
		if _, added := schemas.Added(t.File()); !added || b.Files[file] != "" {
			e.Files[file] = b.Files[file]
		}
	}
	for k, c := range r.Concepts {
		if b.Checksum == "" && c.Image == "" && strings.Contains(c.Name, "DATE") {
			r.Concepts[k].Image, _, _ = strings.Cut(r.Code, "-") // 0.2.0 masked it, so it is the same only within one lab
		}
	}
	e.Result = analysis.Result{Row: b.rows[i], Concepts: r.Concepts, Numbered: r.Numbered, Areas: r.Areas}
	e.Digest, e.Row.Source = r.Digest, "an anonymous bundle"
	return e
}

func (b *bundle) add(k *key, input stage.Input) {
	result, row := input.Result, input.Result.Row
	row.Recording, row.Subject = k.recording(input), k.code(k.Subjects, "s", row.Subject)
	row.Task, row.Message, row.Source = input.Task, "", ""
	r := bundledRecording{Code: row.Recording, Task: row.Task, Numbered: result.Numbered, Concepts: result.Concepts, Areas: result.Areas}
	r.Digest = fmt.Sprintf("%.16x", sha256.Sum256(fmt.Append(nil, result.Identity)))
	b.rows, b.Recordings = append(b.rows, row), append(b.Recordings, r)
}

func (b *bundle) write(ctx context.Context, k *key, inputs []stage.Input, out columnar.Dir, jobs int) error {
	err := parallel.For(ctx, len(inputs), jobs, func(_, i int) error {
		return writeRecording(ctx, k, inputs[i].Result.Tables(), b.Recordings[i].Code, out)
	})
	if err := cmp.Or(err, columnar.Write(out, schemas.Recordings, b.rows)); err != nil {
		return err
	}
	listed, err := store.List(out.Path, schemas.FormatVersion)
	if err != nil {
		return err
	}
	manifest, err := json.Marshal(b)
	b.Format, b.Files, b.Checksum = listed.Format, listed.Files, checksum(manifest)
	return cmp.Or(err, store.WriteJSON(filepath.Join(out.Path, manifestFile), b))
}

// guessable is the most spikes whose times could be found by trying which give a train's digest.
const guessable = 10

// writeRecording turns all text into codes but what is named here, so a column that is added later leaks nothing.
func writeRecording(ctx context.Context, k *key, in columnar.Dir, code string, out columnar.Folder) error {
	first, plain := math.Inf(1), map[string]bool{}
	err := cmp.Or(
		columnar.Each(ctx, in, schemas.Trials.Only("onset"), func(t *schemas.Trial) { first = min(first, t.Onset) }),
		columnar.Each(ctx, in, schemas.Units, func(u *schemas.Unit) { plain[u.Train] = u.Spikes > guessable }))
	change := func(column string, values arrow.Array) arrow.Array {
		switch column {
		case "concept", "area": // which plainNames has passed
			return values
		case "recording":
			return columnar.MapText(values, func(string) string { return code })
		case "source_id":
			return columnar.MapText(values, func(string) string { return "" })
		case "onset":
			return columnar.MapNumbers(values, func(_ int, onset float64) float64 { return private.Onset(onset, first) })
		case "raster_trials":
			return columnar.Int32s(make([]int32, values.Len()))
		}
		return columnar.MapText(values, func(text string) string {
			if column == "train" && plain[text] {
				return text
			}
			return k.hide(text)
		})
	}
	for _, t := range bundleTables {
		if err == nil {
			err = columnar.Copy(ctx, out, part(t, code), t.Arrow(), columnar.Piece{In: in, File: t.File(), Change: change})
		}
	}
	return err
}
