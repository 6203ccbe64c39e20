package schemas

// The families that `pipeline recover` writes.
var (
	Families = define[Family](Layout{Name: "families", Row: "family that is a finding",
		Note: "A family is a set of concepts of which the same neurons each respond to some. Families may share concepts. " +
			"A shared region of two or more concepts is listed too, with every share 1. " +
			"For a bare intersection table, the columns that need units are null."})
	FamilyConcepts = define[FamilyConcept](Layout{Name: "family_concepts", Row: "concept of a family"})
)

// Family is a row of Families.
type Family struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Family     int     `col:"family" doc:"Number within the pool, from 0"`
	Label      string  `col:"label" doc:"Its concepts, joined by a plus sign, for reading; compute with family_concepts"`
	Concepts   int     `col:"concepts" doc:"How many concepts it has"`
	Size       float64 `col:"size" doc:"Estimated number of neurons, each of which responds to at least one of its concepts"`
	Low        float64 `col:"size_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"size_high,null" doc:"Upper end of the 95% interval"`
	Support    float64 `col:"support,null" doc:"Proportion of resampled studies in which it recurs"`
	Recordings int     `col:"recordings,null" doc:"Recordings that the observed neurons come from"`
	Subjects   int     `col:"subjects,null" doc:"Subjects that the observed neurons come from"`
	Observed   int     `col:"observed,null" doc:"Neurons called for two or more of its concepts; for a shared region, as in regions"`
	QValue     float64 `col:"q_value,null" doc:"False discovery rate, over the study"`
}

// FamilyConcept is a row of FamilyConcepts.
type FamilyConcept struct {
	Pool    string  `col:"pool" doc:"The family's pool"`
	Family  int     `col:"family" doc:"The family"`
	Concept string  `col:"concept" doc:"One of its concepts"`
	Share   float64 `col:"share" doc:"Of the family's neurons, those that respond to the concept"`
}
