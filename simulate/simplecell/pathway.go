package simplecell

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

// The extent of a receptive field.
const (
	Reach = 10 // sources lie on the integer grid −Reach..Reach squared
	Side  = 2*Reach + 1
	Lags  = 16

	sources = Side * Side
	filters = 2 // non-lagged and lagged
)

// position returns the place of the source with the index (y+Reach)·Side + x+Reach.
func position(source int) (x, y float64) {
	return float64(source%Side - Reach), float64(source/Side - Reach)
}

// pathway is the fixed route from the sources to the cell's inputs. There is an
// ON and an OFF input for each filter and site, numbered filter·sites + site.
//
// Weights are kept as v = w/√A and inputs as √A·x. The output is unchanged, and
// the arbor A drops out of both the rule and the constraint Σw²/A = 1.
type pathway struct {
	arbor    []float64  // √A, by site
	spatial  *mat.Dense // √A·G, by site and source
	temporal *mat.Dense // by filter and lag
}

func newPathway(shape Arbor, angle float64) *pathway {
	long, short := 7.0, 3.0
	if shape == Round {
		short = long
	}
	p := &pathway{temporal: mat.NewDense(filters, Lags, append(temporalFilter(0), temporalFilter(math.Pi/2)...))}
	var rows []float64
	norm := floats.Norm(hatAround(0, 0), 2)
	sin, cos := math.Sincos(angle)
	for site := range sources {
		x, y := position(site)
		a, b := (x*cos+y*sin)/long, (y*cos-x*sin)/short
		if density := 1 - a*a - b*b; density > 1e-9 { // a round arbor's rim passes through sites
			row := hatAround(x, y)
			floats.Scale(math.Sqrt(density)/norm, row)
			p.arbor, rows = append(p.arbor, math.Sqrt(density)), append(rows, row...)
		}
	}
	p.spatial = mat.NewDense(p.sites(), sources, rows)
	return p
}

// hatAround returns the Mexican hat centred on (x, y), at every source.
func hatAround(x, y float64) (hat []float64) {
	const width = 0.8
	for j := range sources {
		jx, jy := position(j)
		d := ((jx-x)*(jx-x) + (jy-y)*(jy-y)) / (width * width)
		hat = append(hat, math.Exp(-d/2)-math.Exp(-d/8)/4)
	}
	return hat
}

func temporalFilter(phase float64) (h []float64) {
	for l := range Lags {
		t := float64(l) + 0.5
		h = append(h, t*t*math.Exp(-t/2)*math.Cos(2*math.Pi*0.068*(t-4)-phase))
	}
	floats.Scale(1/floats.Norm(h, 2), h)
	return h
}

func (p *pathway) sites() int  { return len(p.arbor) }
func (p *pathway) inputs() int { return filters * p.sites() }

// field sets g, by lag and source, to the receptive field of the net weights, ON minus OFF.
func (p *pathway) field(g *mat.Dense, net []float64) {
	g.Product(p.temporal.T(), mat.NewDense(filters, p.sites(), net), p.spatial)
}

// project is the transpose of field: it sets x to the ON inputs for the movie g.
func (p *pathway) project(x []float64, g *mat.Dense) {
	mat.NewDense(filters, p.sites(), x).Product(p.temporal, g, p.spatial.T())
}
