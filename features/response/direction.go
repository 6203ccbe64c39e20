package response

import (
	"cmp"
	"math"
	"math/cmplx"
	"slices"
	"strconv"
	"strings"

	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// sameDirection is how many degrees two labels of one direction may differ by:
// enough for radians that were rounded to two decimals.
const sameDirection = 0.6

// Tune returns the tuning of one unit, given each concept's direction from Directions. Concepts of one direction,
// such as 0 and 360, have their trials pooled, and blank sweeps are left out. A value that is not defined is NaN.
//
// No baseline is subtracted, so every index lies between 0 and 1. OSI averages the two orthogonal directions, and
// where directions tie for the highest rate, OSI and DSI are the means over them.
func Tune(directions []float64, responses []Response) schemas.Tuning {
	curve := newTuningCurve(directions, responses)
	nan := math.NaN()
	t := schemas.Tuning{Directions: len(curve), Preferred: nan, Rate: nan, OSI: nan, DSI: nan, GlobalOSI: nan, GlobalDSI: nan}
	if len(curve) == 0 {
		return t
	}
	best := slices.MaxFunc(curve, func(a, b tuningPoint) int { return cmp.Compare(a.rate, b.rate) })
	if t.Rate = best.rate; t.Rate == 0 {
		return t
	}
	// Rates of equal counts may differ by rounding, where trials were pooled.
	tied := slices.DeleteFunc(slices.Clone(curve), func(p tuningPoint) bool { return p.rate < best.rate*(1-1e-12) })
	if len(tied) == 1 {
		t.Preferred = best.direction
	}
	contrast := func(other float64) float64 { return max(0, best.rate-other) / (best.rate + other) / float64(len(tied)) }
	t.OSI, t.DSI = 0, 0
	for _, p := range tied {
		t.OSI += contrast(curve.meanAt(p.direction+90, p.direction-90))
		t.DSI += contrast(curve.meanAt(p.direction + 180))
	}
	t.GlobalOSI, t.GlobalDSI = curve.vectorStrength(2), curve.vectorStrength(1)
	return t
}

type tuningPoint struct{ direction, rate, trials float64 }

// tuningCurve has one point for each direction, in ascending order.
type tuningCurve []tuningPoint

func newTuningCurve(directions []float64, responses []Response) tuningCurve {
	var points, curve tuningCurve
	for _, r := range responses {
		if direction := directions[r.Concept]; !math.IsNaN(direction) && r.Trials > 0 {
			points = append(points, tuningPoint{direction, r.Rate, float64(r.Trials)})
		}
	}
	slices.SortStableFunc(points, func(a, b tuningPoint) int { return cmp.Compare(a.direction, b.direction) })
	for _, p := range points {
		switch last := len(curve) - 1; {
		case last >= 0 && alike(curve[last].direction, p.direction):
			curve[last].pool(p)
		case last >= 0 && alike(curve[0].direction, p.direction):
			curve[0].pool(p)
		default:
			curve = append(curve, p)
		}
	}
	return curve
}

func alike(a, b float64) bool { return math.Abs(math.Remainder(a-b, 360)) <= sameDirection }

func (p *tuningPoint) pool(other tuningPoint) {
	p.trials += other.trials
	p.rate += (other.rate - p.rate) * other.trials / p.trials
}

// meanAt returns the mean rate at those of the directions that were shown, or NaN.
func (c tuningCurve) meanAt(directions ...float64) float64 {
	var sum, n float64
	for _, p := range c {
		if slices.ContainsFunc(directions, func(d float64) bool { return alike(d, p.direction) }) {
			sum, n = sum+p.rate, n+1
		}
	}
	return sum / n
}

// vectorStrength is |Σ rate·exp(i·harmonic·θ)| / Σ rate. It needs directions so evenly spread that equal rates would give 0.
func (c tuningCurve) vectorStrength(harmonic float64) float64 {
	var weighted, flat complex128
	var total float64
	for _, p := range c {
		unit := cmplx.Rect(1, harmonic*p.direction/degreesPerRadian)
		weighted, flat, total = weighted+complex(p.rate, 0)*unit, flat+unit, total+p.rate
	}
	if cmplx.Abs(flat) > 0.01*float64(len(c)) {
		return math.NaN()
	}
	return min(1, cmplx.Abs(weighted)/total)
}

const angles, exclude, conceptMap option.Name = "Angles", "Exclude", "ConceptMap"

// Directions reads each concept's name as a direction of motion, and returns it
// in degrees from 0 up to 360, or NaN for a blank sweep.
//
// A name is a number, with or without a unit: 45, 22.5, -90, 45°, 45 deg, 0.785 rad.
// Bare numbers are degrees, unless all lie within ±2π and some have a fraction.
// Numbers that look like codes for the conditions are refused.
func Directions(concepts []recording.Concept) ([]float64, error) {
	parsed := make([]angle, len(concepts))
	var bare []float64
	for i, concept := range concepts {
		var ok bool
		if parsed[i], ok = parseAngle(concept.Name); !ok {
			return nil, option.Errorf("%s: the label %q is no angle, such as 45, 45deg or 0.785rad; "+
				"choose the directions' column with %s, or drop these trials with %s",
				angles, concept.Name, option.Name("Concepts"), exclude)
		}
		if parsed[i].degreesPerUnit == 0 {
			bare = append(bare, parsed[i].value)
		}
	}
	bareUnit, err := unitOfBare(bare)
	if err != nil {
		return nil, err
	}
	directions := make([]float64, len(concepts))
	for i, a := range parsed {
		a.degreesPerUnit = cmp.Or(a.degreesPerUnit, bareUnit)
		degrees := a.value * a.degreesPerUnit
		if a.degreesPerUnit == degreesPerRadian {
			degrees = math.Round(degrees*10) / 10 // 0.785 stands for 45°
		}
		if math.Abs(degrees) > 360+sameDirection {
			return nil, option.Errorf("%s: the label %q is more than a full turn; if it marks blank sweeps, drop them with %s",
				angles, concepts[i].Name, exclude)
		}
		if degrees < 0 {
			degrees += 720
		}
		directions[i] = math.Abs(math.Mod(degrees, 360)) // never −0
	}
	return directions, nil
}

const degreesPerRadian = 180 / math.Pi

// angle is a label's number, NaN for a blank sweep, and its unit, 0 if it names none.
type angle struct{ value, degreesPerUnit float64 }

func parseAngle(label string) (angle, bool) {
	label = strings.NewReplacer(",", ".", "−", "-").Replace(strings.ToLower(strings.TrimSpace(label)))
	switch label {
	case "blank", "blank sweep", "blank_sweep", "gray", "grey", "null", "none", "nan", "spontaneous":
		return angle{math.NaN(), 1}, true
	}
	end := strings.LastIndexAny(label, "0123456789") + 1
	value, err := strconv.ParseFloat(label[:end], 64)
	if err != nil || strings.ContainsAny(label[:end], "x_") {
		return angle{}, false
	}
	switch strings.TrimLeft(label[end:], ". _") {
	case "":
		return angle{value, 0}, true
	case "°", "º", "deg", "degree", "degrees":
		return angle{value, 1}, true
	case "rad", "radian", "radians":
		return angle{value, degreesPerRadian}, true
	}
	return angle{}, false
}

// unitOfBare returns the degrees per unit of a recording's bare numbers.
func unitOfBare(values []float64) (float64, error) {
	values = slices.Compact(slices.Sorted(slices.Values(values)))
	n := len(values)
	if n < 2 {
		return 1, nil
	}
	first, last := values[0], values[n-1]
	whole := !slices.ContainsFunc(values, func(v float64) bool { return v != math.Trunc(v) })
	switch {
	case whole && n < 180 && last-first < 2*float64(n):
		return 0, option.Errorf("%s: the labels %g to %g look like numbers of conditions, not angles; "+
			"give each its angle with %s", angles, first, last, conceptMap)
	case first == -1 && values[1] >= 0:
		return 0, option.Errorf(`%s: the label "-1" may be an angle or mark blank sweeps; drop it with %s, or rename it with %s`,
			angles, exclude, conceptMap)
	case !whole && max(-first, last) < 2*math.Pi+0.02:
		return degreesPerRadian, nil
	}
	return 1, nil
}
