package commands

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sort"

	"neurovenn/analysis"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/export/tables"
	"neurovenn/features/compare"
	"neurovenn/features/pool"
	"neurovenn/internal/columnar"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Compare tests what changed in the same units between the results in two folders.
func Compare(ctx context.Context, e *stage.Env, first, second, out string, s settings.Compare) error {
	before, beforeErr := openCondition(ctx, first)
	after, afterErr := openCondition(ctx, second)
	if err := cmp.Or(beforeErr, afterErr, s.Read(ctx)); err != nil {
		return err
	}
	pools, err := pair(ctx, before, after, s)
	if err != nil {
		return err
	}
	s.Before, s.After = before.Settings.Ingest, after.Settings.Ingest
	return e.Publish(ctx, out, stage.CompareKind, []string{stage.Compare, stage.Report}, func(d *stage.Draft) error {
		d.Now.Settings.Compare = &s
		sums := d.AddFile(ctx, before.Join(stage.ProvenanceFile)) + d.AddFile(ctx, after.Join(stage.ProvenanceFile))
		sayPaired(d, before, after, pools)
		found, err := comparePools(ctx, d, before, after, pools)
		if err != nil {
			return err
		}
		sayChanges(d, found, len(pools) > 1)
		if err := d.Do(stage.Compare, sums, found.Write); err != nil {
			return err
		}
		sayGroupChanges(d, found, pools)
		return writeReport(ctx, d)
	})
}

// comparePools tests the changes in each pool.
func comparePools(ctx context.Context, d *stage.Draft, before, after *condition, pools []*pairedPool) (*tables.ChangeTables, error) {
	bar := d.StartBar("Comparing")
	defer bar.Stop()
	err := errors.Join(before.count(ctx, pools, bar.Advance, func(u *compare.Unit) *compare.Condition { return &u.Before }),
		after.count(ctx, pools, bar.Advance, func(u *compare.Unit) *compare.Condition { return &u.After }))
	if err != nil {
		return nil, err
	}
	s, found := d.Now.Settings.Compare, &tables.ChangeTables{}
	for _, p := range pools {
		comparison := compare.New(p.concepts, p.recordings)
		comparison.Pool, comparison.Pairs = p.name, s.Related
		for len(p.units) > 0 { // a recording at a time
			n := sort.Search(len(p.units), func(i int) bool { return p.units[i].Before.Recording != p.units[0].Before.Recording })
			comparison.Add(p.units[:n])
			clear(p.units[:n]) // which frees their sums
			p.units = p.units[n:]
		}
		changes, err := comparison.Changes(ctx, pool.Options{FDR: s.FDR, Seed: s.Seed, Jobs: d.Jobs})
		if err != nil {
			return nil, fmt.Errorf("pool %s: %w", p.name, err)
		}
		found.Units = append(found.Units, comparison.UnitRows(changes.Units, recording.Span(s.Before.Window).Length().Seconds())...)
		found.Families, found.Overlaps = append(found.Families, changes.Families...), append(found.Overlaps, changes.Overlaps...)
		found.Groups, found.Differences = append(found.Groups, changes.Groups...), append(found.Differences, changes.Differences...)
		if len(pools) == 1 {
			d.Say("Gain", "a response after is typically %.2f times what it was before; the tests allow for that", changes.Gain)
		}
	}
	if s.Related != nil && len(found.Groups) == 0 {
		return nil, option.Errorf("%s names no two concepts that one unit saw in both conditions; "+
			"name concepts as the trials table does, such as %q", option.Name("Pairs"), pools[0].concepts[0])
	}
	return found, nil
}

type side = func(*compare.Unit) *compare.Condition

// count gives the condition's counts to its side of the paired units. That is half of the progress.
func (c *condition) count(ctx context.Context, pools []*pairedPool, advance func(float64), sideOf side) error {
	type paired struct {
		*compare.Condition
		concepts []string
	}
	units := map[pool.Key]paired{}
	for _, p := range pools {
		for i := range p.units {
			units[p.key(i)] = paired{sideOf(&p.units[i]), p.concepts}
		}
	}
	var last *compare.Condition
	var bare error
	columns := schemas.Counts.Only("recording", "unit", "concept", "count", "baseline_count")
	err := columnar.Each(ctx, c.Tables(), columns, func(row *schemas.Count) {
		unit, isPaired := units[pool.Key{Recording: row.Recording, Unit: row.Unit}]
		if !isPaired || bare != nil {
			return
		}
		if row.BaselineCount < 0 {
			bare = fmt.Errorf("the count table of %s has no baseline_count, which a comparison needs", row.Recording)
		} else if concept, known := slices.BinarySearch(unit.concepts, row.Concept); known {
			unit.Count(compare.TrialCount{Concept: concept, Count: row.Count, Baseline: row.BaselineCount})
		}
		if unit.Condition != last {
			advance(0.5 / float64(len(units)))
			last = unit.Condition
		}
	})
	return cmp.Or(err, bare)
}

// condition is one side of a comparison: the ingest results in a folder.
type condition struct {
	stage.Results
	pools []*pool.Pool
}

func openCondition(ctx context.Context, dir string) (c *condition, err error) {
	c = &condition{}
	if c.Results, err = stage.Open(dir, stage.StudyKind); err == nil {
		err = c.Verify(stage.FilesOf(stage.Ingest)...)
	}
	if err == nil {
		c.pools, err = analysis.ReadPools(ctx, c.Tables())
	}
	return c, err
}

// pairedPool is the units that two conditions have in common, in one pool.
type pairedPool struct {
	name       string
	concepts   []string         // of either condition
	recordings []pool.Recording // of the first
	units      []compare.Unit   // in order of recording
}

func (p *pairedPool) key(unit int) pool.Key {
	u := &p.units[unit].Before
	return pool.Key{Recording: p.recordings[u.Recording].Name, Unit: u.Index}
}

// pair matches the units of two conditions, and refuses conditions whose
// difference would be no change in the neurons.
func pair(ctx context.Context, before, after *condition, s settings.Compare) ([]*pairedPool, error) {
	if err := before.Settings.Test().Differences(after.Settings.Test()); err != nil {
		return nil, fmt.Errorf("%s and %s were tested differently: %w", before.Folder, after.Folder, err)
	}
	folders := map[string]string{}
	for _, input := range slices.Concat(before.Inputs, after.Inputs) {
		if other := folders[input.Recording]; other != "" && input.LabelFolder != "" && other != input.LabelFolder {
			return nil, option.Errorf("the labels of %s lie in %s in one condition and in %s in the other, "+
				"so one name need not be one picture: say what each is with %s",
				input.Recording, other, input.LabelFolder, option.Name("ConceptMap"))
		}
		folders[input.Recording] = input.LabelFolder
	}
	var pools []*pairedPool
	sameSpikes := map[string]bool{}
	for _, a := range before.pools {
		at, both := slices.BinarySearchFunc(after.pools, a.Name, func(p *pool.Pool, name string) int { return cmp.Compare(p.Name, name) })
		if !both {
			continue
		}
		p := pairPool(a, after.pools[at])
		for i, u := range p.units {
			if u.Before.Train != u.After.Train && !s.SameUnits {
				return nil, option.Errorf("unit %d of %s has other spikes in %s than in %s, so it may be another neuron: "+
					"choose both conditions from one file with %s, or say %s if the files list the same neurons in the same order",
					p.key(i).Unit, p.key(i).Recording, after.Folder, before.Folder, option.Name("Trials"), option.Name("SameUnits"))
			}
			if u.Before.Train == u.After.Train && u.Before.Train != "" {
				sameSpikes[p.key(i).Recording] = true
			}
		}
		if len(p.units) > 0 {
			pools = append(pools, p)
		}
	}
	if len(pools) == 0 {
		return nil, fmt.Errorf("%s and %s have no unit in common: their recordings must have the same names", before.Folder, after.Folder)
	}
	if !slices.ContainsFunc(pools, (*pairedPool).sharesConcept) {
		return nil, option.Errorf("no unit saw one concept in both %s and %s, so there is nothing to compare: "+
			"if the conditions label their trials differently, give both the same names with %s",
			before.Folder, after.Folder, option.Name("ConceptMap"))
	}
	return pools, checkNoSharedTrials(ctx, before, after, sameSpikes)
}

// sharesConcept reports whether some unit saw a concept in both conditions.
func (p *pairedPool) sharesConcept() bool {
	return slices.ContainsFunc(p.units, func(u compare.Unit) bool {
		return slices.ContainsFunc(u.Before.Seen, func(concept int) bool { return slices.Contains(u.After.Seen, concept) })
	})
}

func pairPool(a, b *pool.Pool) *pairedPool {
	p := &pairedPool{name: a.Name, recordings: a.Recordings, concepts: slices.Concat(a.Concepts, b.Concepts)}
	p.concepts = slices.Compact(slices.Sorted(slices.Values(p.concepts)))
	a, b = a.Over(p.concepts), b.Over(p.concepts)
	inB := seq.Places(seq.Make(len(b.Units), b.Key))
	for i, before := range a.Units {
		if j, both := inB[a.Key(i)]; both {
			p.units = append(p.units, compare.Unit{Before: compare.Condition{Unit: before}, After: compare.Condition{Unit: b.Units[j]}})
		}
	}
	return p
}

func checkNoSharedTrials(ctx context.Context, before, after *condition, recordings map[string]bool) error {
	first, firstErr := columnar.Read(ctx, before.Tables(), schemas.Trials)
	second, secondErr := columnar.Read(ctx, after.Tables(), schemas.Trials)
	if err := errors.Join(firstErr, secondErr); err != nil {
		return err
	}
	name := func(t schemas.Trial) [2]string {
		if math.IsNaN(t.Onset) { // of a count table
			return [2]string{t.Recording, fmt.Sprint("numbered ", t.Trial)}
		}
		return [2]string{t.Recording, fmt.Sprintf("at %g s", t.Onset)}
	}
	used := map[[2]string]bool{}
	for _, t := range first {
		used[name(t)] = recordings[t.Recording]
	}
	for _, t := range second {
		if used[name(t)] {
			return option.Errorf("%s and %s both hold the trial of %s %s: give each condition trials of its own, with %s",
				before.Folder, after.Folder, t.Recording, name(t)[1], option.Name("Trials"))
		}
	}
	return nil
}
