package schemas

import "slices"

// Group is the tables that one command writes.
type Group struct {
	Command string
	Tables  []Layout
}

// Groups lists every table, in the order of the stages.
func Groups() []Group {
	return []Group{
		{"ingest", []Layout{Recordings.Layout, Units.Layout, Trials.Layout, Counts.Layout, PSTH.Layout,
			Rasters.Layout, SpikeIntervals.Layout, Waveforms.Layout, Responses.Layout,
			StimulusResponses.Layout, SpikeWaveforms.Layout}},
		{"ingest --angles", []Layout{Selectivity.Layout}},
		{"intersect", []Layout{Intersections.Layout, Associations.Layout, Sparseness.Layout, Similarities.Layout,
			Areas.Layout, OverlapByGroup.Layout, GroupDifferences.Layout}},
		{"recover", []Layout{Families.Layout, FamilyConcepts.Layout, Regions.Layout, RegionConcepts.Layout,
			Alternatives.Layout, Assignments.Layout, Pools.Layout}},
		{"decode", []Layout{Decoding.Layout, Confusions.Layout}},
		{"compare", []Layout{FamilyChanges.Layout, OverlapChanges.Layout, UnitChanges.Layout, GroupChanges.Layout,
			ChangeDifferences.Layout}},
		{"latents", []Layout{LatentRecordings.Layout, Latents.Layout, LatentScores.Layout, LatentModels.Layout}},
		{"memory", []Layout{Recall.Layout, RecallPairs.Layout, Capacity.Layout}},
		{"plan perturb", []Layout{Perturbation.Layout}},
	}
}

// Folders of earlier formats are read as they are, by two rules: a column that
// they lack is null, and a table that they lack is empty. So every new column of
// an old table must be nullable.

// format1 are the tables that every release has written.
var format1 = []string{
	"recordings", "units", "trials", "counts", "psth", "rasters", "responses", "selectivity",
	"intersections", "associations", "sparseness", "regions", "region_concepts", "alternatives", "assignments", "pools",
	"overlap_changes", "unit_changes", "latents", "latent_scores", "latent_models", "recall", "recall_pairs", "capacity", "perturbation",
}

// Added returns the table of a file that folders of format 1 lack.
func Added(file string) (Layout, bool) {
	for _, group := range Groups() {
		for _, table := range group.Tables {
			if table.File() == file && !slices.Contains(format1, table.Name) {
				return table, true
			}
		}
	}
	return Layout{}, false
}
