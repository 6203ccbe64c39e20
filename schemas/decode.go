package schemas

// The tables on population vectors. `pipeline intersect` writes the first, and `pipeline decode` the others.
var (
	Similarities = define[Similarity](Layout{Name: "similarities", Row: "pair of concepts that at least 10 neurons saw, and brain area",
		Note: "The rows with a null `area` are for all of the pool's neurons. See [Decoding and similarities](decoding.md)."})
	Decoding = define[Accuracy](Layout{Name: "decoding", Row: "brain area and test",
		Note: "The rows with a null `area` are for all of the pool's neurons. The p-values are not corrected for the number of rows."})
	Confusions = define[Confusion](Layout{Name: "confusions", Row: "row of `decoding`, shown concept and decoded concept"})
)

// Similarity is a row of Similarities.
type Similarity struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Concept1   string  `col:"concept_1" doc:"The first concept in order of name"`
	Concept2   string  `col:"concept_2" doc:"The other"`
	Similarity float64 `col:"similarity" doc:"Pearson correlation over neurons, whose rates are each standardised over their concepts"`
	Neurons    int     `col:"neurons" doc:"Those that saw both, and whose rates differ between concepts"`
}

// Accuracy is a row of Decoding.
type Accuracy struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Across     string  `col:"across" doc:"What was held out for testing: trials, or stimuli"`
	Neurons    int     `col:"neurons" doc:"In each pseudo-population"`
	Available  int     `col:"available" doc:"Neurons from which they were drawn"`
	Concepts   int     `col:"concepts" doc:"Concepts that were told apart"`
	Accuracy   float64 `col:"accuracy" doc:"Proportion of the held-out pseudo-trials that were decoded correctly"`
	Low        float64 `col:"accuracy_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"accuracy_high,null" doc:"Upper end of the 95% interval"`
	Chance     float64 `col:"chance" doc:"1 / concepts"`
	PValue     float64 `col:"p_value" doc:"(1 + shuffles that did as well) / (1 + shuffles)"`
	Replicates string  `col:"replicates" doc:"The unit of replication: subjects, recordings or neurons"`
}

// Confusion is a row of Confusions.
type Confusion struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Across     string  `col:"across" doc:"As in decoding"`
	Concept    string  `col:"concept" doc:"What was shown"`
	Decoded    string  `col:"decoded" doc:"What the classifier chose"`
	Proportion float64 `col:"proportion" doc:"Of the shown concept's tests"`
}
