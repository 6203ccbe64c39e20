package schemas

// The tables that `pipeline memory` writes.
var (
	Recall = define[Recollection](Layout{Name: "recall", Row: "concept that is in a region",
		Note: "An assembly of fewer than 10 neurons is stored but not cued, and its results are null. " +
			"A network is padded with silent neurons until the mean assembly is 2% of it."})
	RecallPairs = define[RecallPair](Layout{Name: "recall_pairs",
		Row:  "ordered pair of concepts in which the first calls up the second, or the two merge",
		Note: "Pairs that rest on one or two neurons are left out: see [Memory](memory.md#evidence)."})
	Capacity = define[Load](Layout{Name: "capacity", Row: "reference network and sparseness", Note: "Empty without `--capacity`."})
)

// Recollection is a row of Recall.
type Recollection struct {
	Pool        string  `col:"pool" doc:"Its pool, which has a network of its own"`
	Concept     string  `col:"concept" doc:"The cued concept"`
	Units       float64 `col:"units" doc:"Size of its assembly in the diagram"`
	Neurons     int     `col:"neurons" doc:"Size of its assembly in the network"`
	Network     int     `col:"network" doc:"Neurons in the network"`
	Padded      bool    `col:"padded" doc:"The diagram has no region without concepts, so the network was padded"`
	Success     float64 `col:"success,null" doc:"Proportion of its cues that end at a correlation of 0.9 or more with the assembly"`
	Correlation float64 `col:"correlation,null" doc:"Mean of that correlation"`
	Recalled    bool    `col:"recalled" doc:"At least 90% of its cues succeed"`
	Nearest     string  `col:"nearest,null" doc:"The concept whose assembly is most like the state in which its cues settle"`
}

// RecallPair is a row of RecallPairs.
type RecallPair struct {
	Pool    string  `col:"pool" doc:"Their pool"`
	Cued    string  `col:"concept_1" doc:"The cued concept"`
	Other   string  `col:"concept_2" doc:"The other"`
	Overlap float64 `col:"overlap" doc:"Proportion of the first assembly that is also in the second"`
	Drive   float64 `col:"drive" doc:"Mean input to the rest of the second assembly, over the mean input to the neurons that fire"`
	CallsUp bool    `col:"calls_up" doc:"Most of that rest gets net excitation"`
	Merged  bool    `col:"merged" doc:"The cues of both settle in one state: the two correlate by 0.9 or more"`
}

// Load is a row of Capacity.
type Load struct {
	Neurons     int     `col:"neurons" doc:"In the network"`
	Connections int     `col:"connections" doc:"That each neuron receives, C"`
	Sparseness  float64 `col:"sparseness" doc:"Proportion of the neurons in each random pattern, a"`
	Capacity    int     `col:"capacity" doc:"Most patterns with which 90% of half cues succeed"`
	Kappa       float64 `col:"kappa" doc:"The κ at which the Treves-Rolls formula, κ·C/(a·ln(1/a)), gives that capacity"`
	Formula     float64 `col:"treves_rolls" doc:"What the formula gives with κ = 0.2"`
}
