package schemas

// TestedKey is the key, in the metadata of Intersections, of a JSON object that
// gives each pool's lists of concepts that some unit saw together.
const TestedKey = "neurovenn.tested"

// OrderKey is that of a JSON object that gives the size of each pool's largest sets.
const OrderKey = "neurovenn.order"

// The tables that `pipeline intersect` writes.
var (
	Intersections = define[Intersection](Layout{Name: "intersections", Row: "set of up to `--order` concepts",
		Note: "The row without concepts is the pool's total. Every tested concept and pair has a row, " +
			"but a larger set that no unit was called for may have none. " +
			"The file's metadata `" + TestedKey + "` is a JSON object that gives each pool's lists of concepts shown together: " +
			"a set without a row is zero if it lies within one list, and was never tested otherwise. " +
			"`" + OrderKey + "` gives each pool's order, beyond which nothing is known. " +
			"`size` is corrected for coverage, false calls and misses. Where recordings share few concepts, it is of the tested " +
			"neurons only: see [Regions](regions.md#reading-the-result). `model_free` owes nothing to the families and regions, " +
			"and runs lower than `size`."})
	Associations = define[Association](Layout{Name: "associations", Row: "pair of concepts shown together"})
	Sparseness   = define[Share](Layout{Name: "sparseness", Row: "concept and brain area",
		Note: "The row with a null `area` is for all of the pool's units."})

	// The intervals of these treat subjects as the unit of replication.
	Areas = define[Area](Layout{Name: "areas", Row: "brain area",
		Note: "It covers all pools. The row with a null `area` is for all neurons. See [Areas and groups of pairs](groups.md). " +
			"In `selective`, units that were joined by their tuning count each, since silent ones cannot be joined."})
	OverlapByGroup = define[GroupOverlap](Layout{Name: "overlap_by_group",
		Row:  "group of `--pairs`, or band of their scores, and brain area",
		Note: "It is empty without `--pairs`. The rows with a null `area` are for all of the pool's neurons."})
	GroupDifferences = define[GroupDifference](Layout{Name: "group_differences",
		Row:  "two groups of `--pairs`, or the trend over their scores, and brain area",
		Note: "It is empty without `--pairs`. The p-values are two-sided, and not corrected for the number of rows."})
)

// Intersection is a row of Intersections.
type Intersection struct {
	Pool      string    `col:"pool" doc:"Its pool"`
	Concepts  [5]string `col:"concept,null" doc:"The set's concepts in order of name, null beyond its size; as many columns as --order"`
	Observed  int       `col:"observed" doc:"Neurons called for all of them"`
	Tested    int       `col:"tested" doc:"Neurons that saw all of them"`
	Size      float64   `col:"size,null" doc:"Neurons of the whole pool in all of their assemblies"`
	StdErr    float64   `col:"standard_error,null" doc:"Of size"`
	Low       float64   `col:"size_low,null" doc:"Lower end of the 95% interval"`
	High      float64   `col:"size_high,null" doc:"Upper end of the 95% interval"`
	ModelFree float64   `col:"model_free,null" doc:"Sum over the tested neurons of the product of their probabilities of responding"`
}

// Association is a row of Associations.
type Association struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Concept1   string  `col:"concept_1" doc:"The first by name"`
	Concept2   string  `col:"concept_2" doc:"The other"`
	Observed   int     `col:"observed" doc:"Neurons called for both"`
	Expected   float64 `col:"expected" doc:"How many that would be by chance"`
	Overlap    float64 `col:"overlap,null" doc:"Intersection over the mean size of the two assemblies; null if they hold under 5 neurons"`
	Low        float64 `col:"overlap_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"overlap_high,null" doc:"Upper end of the 95% interval"`
	Subjects   int     `col:"subjects,null" doc:"Subjects that the neurons called for both come from"`
	PValue     float64 `col:"p_value" doc:"Of the graded evidence, against permuting the concepts that each neuron saw"`
	QValue     float64 `col:"q_value" doc:"False discovery rate over the study, allowing for the shuffles; 1 without minimum support"`
	Associated bool    `col:"associated" doc:"q_value is at most --fdr"`
}

// Share is a row of Sparseness.
type Share struct {
	Pool     string  `col:"pool" doc:"Its pool"`
	Concept  string  `col:"concept" doc:"The assembly's concept"`
	Area     string  `col:"area,null" doc:"The units' brain area"`
	Observed int     `col:"observed" doc:"Neurons called for the concept"`
	Tested   int     `col:"tested" doc:"Neurons that saw it"`
	Share    float64 `col:"share,null" doc:"Estimated proportion of the neurons in its assembly"`
	Low      float64 `col:"share_low,null" doc:"Lower end of the 95% interval"`
	High     float64 `col:"share_high,null" doc:"Upper end of the 95% interval"`
}

// Area is a row of Areas.
type Area struct {
	Area           string  `col:"area,null" doc:"The neurons' brain area"`
	Subjects       int     `col:"subjects,null" doc:"Subjects with neurons there; null if some recording names none"`
	Neurons        int     `col:"neurons" doc:"Distinct neurons"`
	ConceptCells   int     `col:"concept_cells" doc:"Those with a unit that is called for some concept"`
	Selective      float64 `col:"selective,null" doc:"Proportion of the neurons that are concept cells, net of false calls"`
	SelectiveLow   float64 `col:"selective_low,null" doc:"Lower end of the 95% interval"`
	SelectiveHigh  float64 `col:"selective_high,null" doc:"Upper end of the 95% interval"`
	Called         float64 `col:"called,null" doc:"Proportion of the neurons' tests with p < 0.001, net of false calls"`
	Sparseness     float64 `col:"sparseness,null" doc:"Probability that a neuron responds to a concept: called, corrected for misses"`
	SparsenessLow  float64 `col:"sparseness_low,null" doc:"Lower end of the 95% interval"`
	SparsenessHigh float64 `col:"sparseness_high,null" doc:"Upper end of the 95% interval"`
	LatencyNeurons int     `col:"latency_neurons" doc:"Neurons with a latency"`
	Latency        float64 `col:"latency,null" doc:"Median over those neurons of each one's median latency, in seconds"`
	LatencyLow     float64 `col:"latency_low,null" doc:"Lower end of the 95% interval"`
	LatencyHigh    float64 `col:"latency_high,null" doc:"Upper end of the 95% interval"`
	Replicates     string  `col:"replicates" doc:"The unit of replication: subjects, recordings or neurons"`
}

// GroupOverlap is a row of OverlapByGroup.
type GroupOverlap struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Group      string  `col:"group" doc:"The group, or the band of scores"`
	Pairs      int     `col:"pairs" doc:"Its pairs that were shown together"`
	Subjects   int     `col:"subjects,null" doc:"Subjects who saw one of them; null if some recording names none"`
	Overlap    float64 `col:"overlap,null" doc:"Summed intersections over summed mean sizes; null if hardly a neuron responds"`
	Low        float64 `col:"overlap_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"overlap_high,null" doc:"Upper end of the 95% interval"`
	Replicates string  `col:"replicates" doc:"The unit of replication: subjects, recordings or neurons"`
}

// GroupDifference is a row of GroupDifferences.
type GroupDifference struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Group1     string  `col:"group_1" doc:"The first group; score for the trend"`
	Group2     string  `col:"group_2,null" doc:"The other; null for the trend"`
	Difference float64 `col:"difference,null" doc:"The first's overlap less the other's, or the rise in overlap for each unit of score"`
	Low        float64 `col:"difference_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"difference_high,null" doc:"Upper end of the 95% interval"`
	PValue     float64 `col:"p_value,null" doc:"Against no difference, or no trend. For a difference, 1e-12 stands for anything smaller"`
	Replicates string  `col:"replicates" doc:"The unit of replication: subjects, recordings or neurons"`
}
