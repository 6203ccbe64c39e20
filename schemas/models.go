package schemas

// Selectivity is the table of tuning to the direction of motion.
var Selectivity = define[Tuning](Layout{Name: "selectivity", Row: "unit",
	Note: "Rates are those in `--window`, with no baseline subtracted. Noise alone raises every index of a unit with few spikes. " +
		"`simulate simplecell` writes the same table, from the model's exact responses. " +
		"An index is null if the unit is silent, did not see the directions that it takes or, if it is global, saw them unevenly spread."})

// Tuning is a row of Selectivity.
type Tuning struct {
	Recording  string  `col:"recording" doc:"The unit's recording"`
	Unit       int     `col:"unit" doc:"The unit"`
	OSI        float64 `col:"osi,null" doc:"(preferred − orthogonal) / (preferred + orthogonal)"`
	DSI        float64 `col:"dsi,null" doc:"(preferred − opposite) / (preferred + opposite)"`
	Preferred  float64 `col:"preferred_direction,null" doc:"Of the highest rate, in degrees from 0 up to 360; null if several tie"`
	Rate       float64 `col:"preferred_rate,null" doc:"That rate, in Hz"`
	GlobalOSI  float64 `col:"global_osi,null" doc:"One minus the circular variance of orientation"`
	GlobalDSI  float64 `col:"global_dsi,null" doc:"One minus the circular variance of direction"`
	Directions int     `col:"directions" doc:"Distinct directions that the unit saw"`
}

// Perturbation is the table of the experiment on flipped memberships.
var Perturbation = define[Flip](Layout{Name: "perturbation", Row: "flip probability",
	Note: "Written only with `--out`. The last three columns are medians over the diagrams."})

// Flip is a row of Perturbation.
type Flip struct {
	Q         float64 `col:"q" doc:"Probability with which each membership was flipped"`
	Diagrams  int     `col:"diagrams" doc:"How many were tried"`
	Recovered float64 `col:"recovered" doc:"Proportion of them that was recovered exactly"`
	Singular  float64 `col:"singular_value" doc:"Smallest singular value of the regions' tensors"`
	Distance  float64 `col:"distance" doc:"Least distance of one region's tensor from the span of the others"`
	Bound     float64 `col:"bound,null" doc:"An echelon tree's lower bound on that distance; null if the diagram is too large for one"`
}
