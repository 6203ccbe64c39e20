package analysis

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"neurovenn/export/tables"
	"neurovenn/features/findings"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/internal/columnar"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// ownTables are what is written of a recording besides its units. Each is joined by putting the recordings' rows one after another.
var ownTables = []schemas.Layout{
	schemas.Responses.Layout, schemas.StimulusResponses.Layout, schemas.Rasters.Layout, schemas.Trials.Layout,
	schemas.Counts.Layout, schemas.PSTH.Layout, schemas.SpikeIntervals.Layout, schemas.Waveforms.Layout, schemas.SpikeWaveforms.Layout,
}

// join writes the ingest tables of the study's recordings.
func (s *Study) join(ctx context.Context, folder columnar.Folder, out Output) error {
	rows := seq.Map(s.Recordings, func(r *Recording) schemas.Recording { return r.Row })
	used := slices.DeleteFunc(slices.Clone(s.Recordings), (*Recording).skipped)
	units := make([]tables.Units, len(used))
	err := cmp.Or(
		columnar.Write(folder, schemas.Recordings, rows),
		parallel.For(ctx, len(used), s.Options.Jobs, func(_, i int) (err error) {
			units[i], err = tables.ReadUnits(ctx, used[i].Tables)
			return err
		}),
		parallel.For(ctx, len(ownTables), s.Options.Jobs, func(_, i int) error { return joinTable(ctx, folder, out, ownTables[i], used) }))
	if err != nil {
		return err
	}
	return cmp.Or(writeSelectivity(ctx, folder, used, units), s.writeUnits(ctx, folder, units))
}

// joinTable joins the recordings' rows of t. A table in parts shares their files.
// A part's name carries its checksum, so a reader who listed an earlier
// generation can't open other data under the same name.
func joinTable(ctx context.Context, folder columnar.Folder, out Output, t schemas.Layout, recordings []*Recording) (err error) {
	var pieces []columnar.Piece
	for _, r := range recordings {
		for _, file := range slices.Sorted(maps.Keys(r.Files)) {
			if name, _, _ := strings.Cut(file, "/"); name != t.File() {
				continue
			}
			piece := columnar.Piece{In: r.Tables, File: file}
			if len(r.renamed) > 0 {
				piece.Change = columnar.MapColumn("concept", func(label string) string { return cmp.Or(r.renamed[label], label) })
			}
			switch part := fmt.Sprintf("%s/%06d-%s", t.File(), len(pieces), r.Files[file]); {
			case !t.Parts:
			case piece.Change == nil && !r.Earlier:
				err = out.Share(piece, part+".parquet")
			default:
				err = columnar.Copy(ctx, folder, part+"-renamed.parquet", t.Arrow(), piece)
			}
			if err != nil {
				return err
			}
			pieces = append(pieces, piece)
		}
	}
	if !t.Parts {
		return columnar.Copy(ctx, folder, t.File(), t.Arrow(), pieces...)
	} else if pieces == nil {
		return columnar.Copy(ctx, folder, t.File()+"/empty.parquet", t.Arrow())
	}
	return nil
}

// writeUnits needs the other tables, which tell the units that are one neuron.
func (s *Study) writeUnits(ctx context.Context, out columnar.Folder, parts []tables.Units) error {
	units := []schemas.Unit{}
	for _, part := range parts {
		units = append(units, part.Rows...)
	}
	if err := cmp.Or(s.read(ctx, out, units), s.eachPool(ctx, func(*pooled, pool.Options) {})); err != nil {
		return err
	}
	numbers := map[pool.Key]int{}
	for i, own := range s.neuronNumbers() {
		for u, number := range own {
			numbers[s.pools[i].Key(u)] = number
		}
	}
	pValues := slices.DeleteFunc(seq.Map(units, func(u schemas.Unit) float64 { return u.PValue }), math.IsNaN)
	qValues, seen := findings.QValues(pValues), map[int]bool{}
	for _, part := range parts {
		for i := range part.Rows {
			u := &part.Rows[i]
			if !math.IsNaN(u.PValue) {
				u.QValue, qValues = qValues[0], qValues[1:]
			}
			u.Neuron = numbers[pool.Key{Recording: u.Recording, Unit: u.Unit}]
			u.Repeated, seen[u.Neuron] = seen[u.Neuron], true
		}
	}
	return tables.JoinUnits(out, parts)
}

// writeSelectivity writes each unit's tuning to the direction of motion, if the labels are such.
func writeSelectivity(ctx context.Context, out columnar.Folder, recordings []*Recording, units []tables.Units) error {
	if len(recordings) == 0 || recordings[0].directions == nil {
		return nil
	}
	var rows []schemas.Tuning
	for i, r := range recordings {
		concepts := seq.Places(recording.Names(r.Result.Concepts))
		responses := map[int][]response.Response{}
		err := columnar.Each(ctx, r.Tables, schemas.Responses, func(r *schemas.Response) {
			responses[r.Unit] = append(responses[r.Unit], response.Response{Concept: concepts[r.Concept], Trials: r.Trials, Rate: r.Rate})
		})
		if err != nil {
			return err
		}
		for _, u := range units[i].Rows {
			row := response.Tune(r.directions, responses[u.Unit])
			row.Recording, row.Unit = u.Recording, u.Unit
			rows = append(rows, row)
		}
	}
	return columnar.Write(out, schemas.Selectivity, rows)
}
