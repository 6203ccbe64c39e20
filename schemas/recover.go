package schemas

// The tables that `pipeline recover` writes.
var (
	Regions = define[Region](Layout{Name: "regions", Row: "region",
		Note: "The units that respond to nothing form a region with no rows in `region_concepts`. " +
			"For a bare intersection table, the columns that need units are null. " +
			"A pattern that is no class of the model has no interval and no `q_value`. " +
			"An observed neuron saw at least two of a region's concepts, if it has several; in the region without any, it has no call."})
	RegionConcepts = define[RegionConcept](Layout{Name: "region_concepts", Row: "concept of a region"})
	Alternatives   = define[Alternative](Layout{Name: "alternatives", Row: "concept of a region in another diagram that fits as well"})
	Assignments    = define[Assignment](Layout{Name: "assignments", Row: "unit"})
	Pools          = define[Pool](Layout{Name: "pools", Row: "pool"})
	Families       = define[Family](Layout{Name: "families", Row: "family that is a finding",
		Note: "A family is a set of concepts of which the same neurons each respond to some. Families may share concepts. " +
			"A shared region of two or more concepts is listed too, with every share 1. " +
			"For a bare intersection table, the columns that need units are null."})
	FamilyConcepts = define[FamilyConcept](Layout{Name: "family_concepts", Row: "concept of a family"})
)

// Region is a row of Regions.
type Region struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Region     int     `col:"region" doc:"Number within the pool, from 0"`
	Label      string  `col:"label" doc:"Its concepts, joined by a plus sign, for reading; compute with region_concepts"`
	Concepts   int     `col:"concepts" doc:"How many concepts it has"`
	Size       float64 `col:"size" doc:"Estimated number of neurons"`
	Low        float64 `col:"size_low,null" doc:"Lower end of the 95% interval, given that the region exists"`
	High       float64 `col:"size_high,null" doc:"Upper end of the 95% interval"`
	Shared     bool    `col:"shared" doc:"It is a finding: a class of neurons, and not the pattern of a few"`
	Support    float64 `col:"support,null" doc:"Proportion of resampled studies in which it recurs"`
	Recordings int     `col:"recordings,null" doc:"Recordings that the observed neurons come from"`
	Subjects   int     `col:"subjects,null" doc:"Subjects that the observed neurons come from"`
	Observed   int     `col:"observed,null" doc:"Neurons called for all of its concepts that they saw"`
	QValue     float64 `col:"q_value,null" doc:"False discovery rate, over the study; 1 without the minimum support"`
}

// AsFamily returns the row under which a shared region is listed among the families, but for its number.
func (r Region) AsFamily() Family {
	return Family{
		Pool: r.Pool, Label: r.Label, Concepts: r.Concepts, Size: r.Size, Low: r.Low, High: r.High,
		Support: r.Support, Recordings: r.Recordings, Subjects: r.Subjects, Observed: r.Observed, QValue: r.QValue,
	}
}

// RegionConcept is a row of RegionConcepts.
type RegionConcept struct {
	Pool    string `col:"pool" doc:"The region's pool"`
	Region  int    `col:"region" doc:"The region"`
	Concept string `col:"concept" doc:"One of its concepts"`
}

// Alternative is a row of Alternatives.
type Alternative struct {
	Pool    string  `col:"pool" doc:"The diagram's pool"`
	Diagram int     `col:"diagram" doc:"Number of the other diagram, from 1"`
	Region  int     `col:"region" doc:"Number within that diagram, from 0"`
	Size    float64 `col:"size" doc:"Of the region"`
	Concept string  `col:"concept,null" doc:"One of its concepts; null for the region that has none"`
}

// Assignment is a row of Assignments.
type Assignment struct {
	Recording         string  `col:"recording" doc:"The unit's recording"`
	Unit              int     `col:"unit" doc:"The unit"`
	Pool              string  `col:"pool" doc:"Its pool"`
	Region            int     `col:"region" doc:"Its most probable region"`
	Probability       float64 `col:"probability" doc:"Of that region, given the unit's responses"`
	Family            int     `col:"family,null" doc:"Its most probable family; null if none is likelier than not"`
	FamilyProbability float64 `col:"family_probability,null" doc:"That it is in that family"`
}

// Pool is a row of Pools.
type Pool struct {
	Pool     string  `col:"pool" doc:"all, or the name of its subject or recording"`
	Units    int     `col:"units,null" doc:"Neurons, a repeated one counted once; for a bare table, its total"`
	Concepts int     `col:"concepts" doc:"Concepts shown"`
	Order    int     `col:"order,null" doc:"Of its largest intersections: --order, or less where the pool is too dense for that"`
	Method   string  `col:"method" doc:"What found the diagram"`
	Residual float64 `col:"residual,null" doc:"How far the diagram's intersections are from the table's"`
	Verdict  string  `col:"verdict" doc:"unique, ambiguous, fits, no_fit, no_structure, underpowered, or failed (not analysed)"`
	Message  string  `col:"message" doc:"The verdict's reason, in words"`

	Shuffles         int     `col:"shuffles,null" doc:"How many times the analysis was repeated on shuffled labels"`
	ShuffledFamilies float64 `col:"shuffled_families,null" doc:"Mean number of families in a shuffle that pass the false discovery rate"`
	ShuffledRegions  float64 `col:"shuffled_regions,null" doc:"Likewise of shared regions"`
	ShuffledPairs    float64 `col:"shuffled_pairs,null" doc:"Likewise of associated pairs"`
}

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
