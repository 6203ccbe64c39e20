package schemas

// The tables that `pipeline compare` writes.
var (
	OverlapChanges = define[OverlapChange](Layout{Name: "overlap_changes", Row: "pair of concepts whose overlap could be tested",
		Note: "That takes at least two neurons that respond to both, in the two conditions taken together."})
	FamilyChanges = define[FamilyChange](Layout{Name: "family_changes", Row: "concept of a family that could be tested",
		Note: "The families are found in the two conditions taken together. " +
			"A test takes two of a family's neurons that respond to the concept."})
	UnitChanges = define[UnitChange](Layout{Name: "unit_changes",
		Row: "unit and concept that it responds to, in the two conditions taken together"})

	GroupChanges = define[GroupChange](Layout{Name: "group_changes", Row: "group of `--pairs`, or band of their scores, and brain area",
		Note: "It is empty without `--pairs`. The rows with a null `area` are for all of the pool's neurons."})
	ChangeDifferences = define[GroupDifference](Layout{Name: "group_change_differences",
		Row:  "two groups of `--pairs`, or the trend over their scores, and brain area",
		Note: "It is as `group_differences`, but for the change in overlap from the first condition to the second."})
)

// OverlapChange is a row of OverlapChanges.
type OverlapChange struct {
	Pool          string  `col:"pool" doc:"Its pool"`
	Concept1      string  `col:"concept_1" doc:"The first by name"`
	Concept2      string  `col:"concept_2" doc:"The other"`
	Units         int     `col:"units" doc:"Neurons that take part in the test"`
	SizeBefore    float64 `col:"size_before,null" doc:"Estimated intersection in the first condition"`
	SizeAfter     float64 `col:"size_after,null" doc:"And in the second"`
	OverlapBefore float64 `col:"overlap_before,null" doc:"size_before over the assemblies' mean size; null if they hold under 5 neurons"`
	OverlapAfter  float64 `col:"overlap_after,null" doc:"And in the second"`
	Z             float64 `col:"z" doc:"Of the change; positive if the overlap grew"`
	PValue        float64 `col:"p_value" doc:"Two-sided"`
	QValue        float64 `col:"q_value" doc:"False discovery rate, within the pool"`
	Changed       bool    `col:"changed" doc:"q_value is at most --fdr"`
	Change        string  `col:"change" doc:"grew, shrank or none"`
}

// FamilyChange is a row of FamilyChanges.
type FamilyChange struct {
	Pool        string  `col:"pool" doc:"Its pool"`
	Family      int     `col:"family" doc:"Number within the pool, from 0"`
	Label       string  `col:"label" doc:"The family's concepts, joined by a plus sign"`
	Concept     string  `col:"concept" doc:"One of them"`
	Units       int     `col:"units" doc:"Neurons that take part in the test"`
	ShareBefore float64 `col:"share_before,null" doc:"Of the family's neurons, those that respond to the concept in the first condition"`
	ShareAfter  float64 `col:"share_after,null" doc:"And in the second"`
	Z           float64 `col:"z" doc:"Of the change; positive if the share grew"`
	PValue      float64 `col:"p_value" doc:"Two-sided"`
	QValue      float64 `col:"q_value" doc:"False discovery rate, within the pool"`
	Changed     bool    `col:"changed" doc:"q_value is at most --fdr, and the share moved the same way by 0.05 or more"`
	Change      string  `col:"change" doc:"grew, shrank or none"`
}

// UnitChange is a row of UnitChanges.
type UnitChange struct {
	Recording    string  `col:"recording" doc:"The unit's recording"`
	Unit         int     `col:"unit" doc:"The unit"`
	Pool         string  `col:"pool" doc:"Its pool"`
	Concept      string  `col:"concept" doc:"What was shown"`
	RateBefore   float64 `col:"rate_before" doc:"Mean rate in --window in the first condition, in Hz"`
	RateAfter    float64 `col:"rate_after" doc:"And in the second"`
	CalledBefore bool    `col:"responsive_before" doc:"The unit is called for the concept in the first condition"`
	CalledAfter  bool    `col:"responsive_after" doc:"And in the second"`
	Z            float64 `col:"z" doc:"Of the change; positive if the response grew"`
	PValue       float64 `col:"p_value" doc:"Two-sided"`
	QValue       float64 `col:"q_value" doc:"False discovery rate, within the pool"`
	Changed      bool    `col:"changed" doc:"q_value is at most --fdr"`
	Change       string  `col:"change" doc:"joined or left if it changed and the calls differ; else strengthened, weakened or none"`
}

// GroupChange is a row of GroupChanges.
type GroupChange struct {
	Pool       string  `col:"pool" doc:"Its pool"`
	Area       string  `col:"area,null" doc:"The neurons' brain area"`
	Group      string  `col:"group" doc:"The group, or the band of scores"`
	Pairs      int     `col:"pairs" doc:"Its pairs that were shown in both conditions"`
	Subjects   int     `col:"subjects,null" doc:"Subjects who saw one of them; null if some recording names none"`
	Before     float64 `col:"overlap_before,null" doc:"As in overlap_by_group, in the first condition"`
	After      float64 `col:"overlap_after,null" doc:"In the second"`
	Change     float64 `col:"difference,null" doc:"After less before"`
	Low        float64 `col:"difference_low,null" doc:"Lower end of the 95% interval"`
	High       float64 `col:"difference_high,null" doc:"Upper end of the 95% interval"`
	PValue     float64 `col:"p_value,null" doc:"Against no change; two-sided, and not corrected for the number of rows"`
	Replicates string  `col:"replicates" doc:"The unit of replication: subjects, recordings or neurons"`
}
