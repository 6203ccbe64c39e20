package simplecell

import (
	"math"

	"gonum.org/v1/gonum/floats"
)

// The extent of a receptive field.
const (
	Reach = 10 // sources lie on the integer grid −Reach..Reach squared
	Side  = 2*Reach + 1
	Lags  = 16

	sources = Side * Side
	filters = 2 // non-lagged and lagged
)

// Field is a receptive field: the weight of each source at each lag.
// Source (x, y) has the index (y+Reach)·Side + x+Reach.
type Field [Lags][sources]float64

func position(source int) (x, y float64) {
	return float64(source%Side - Reach), float64(source/Side - Reach)
}

// pathway is the fixed route from the sources to the cell's inputs. There is an
// ON and an OFF input for each filter and site, numbered filter·sites + site.
//
// Weights are kept as v = w/√A and inputs as √A·x. The output is unchanged, and
// the arbor A drops out of both the rule and the constraint Σw²/A = 1.
type pathway struct {
	arbor    []float64          // √A, by site
	spatial  [][sources]float64 // √A·G, by site and source
	temporal [filters][Lags]float64
}

func newPathway(shape Arbor, angle float64) *pathway {
	long, short := 7.0, 3.0
	if shape == Round {
		short = long
	}
	p := &pathway{temporal: [filters][Lags]float64{temporalFilter(0), temporalFilter(math.Pi / 2)}}
	centred := hatAround(0, 0)
	norm := floats.Norm(centred[:], 2)
	sin, cos := math.Sincos(angle)
	for site := range sources {
		x, y := position(site)
		a, b := (x*cos+y*sin)/long, (y*cos-x*sin)/short
		if density := 1 - a*a - b*b; density > 1e-9 { // a round arbor's rim passes through sites
			row := hatAround(x, y)
			floats.Scale(math.Sqrt(density)/norm, row[:])
			p.arbor, p.spatial = append(p.arbor, math.Sqrt(density)), append(p.spatial, row)
		}
	}
	return p
}

// hatAround returns the Mexican hat centred on (x, y), at every source.
func hatAround(x, y float64) (hat [sources]float64) {
	const width = 0.8
	for j := range hat {
		jx, jy := position(j)
		d := ((jx-x)*(jx-x) + (jy-y)*(jy-y)) / (width * width)
		hat[j] = math.Exp(-d/2) - math.Exp(-d/8)/4
	}
	return hat
}

func temporalFilter(phase float64) (h [Lags]float64) {
	for l := range h {
		t := float64(l) + 0.5
		h[l] = t * t * math.Exp(-t/2) * math.Cos(2*math.Pi*0.068*(t-4)-phase)
	}
	floats.Scale(1/floats.Norm(h[:], 2), h[:])
	return h
}

func (p *pathway) sites() int  { return len(p.arbor) }
func (p *pathway) inputs() int { return filters * p.sites() }

// field sets g to the receptive field of the net weights, ON minus OFF.
func (p *pathway) field(g *Field, net []float64) {
	var maps [filters][sources]float64
	for site := range p.spatial {
		for f := range filters {
			floats.AddScaled(maps[f][:], net[f*p.sites()+site], p.spatial[site][:])
		}
	}
	for l := range g {
		floats.ScaleTo(g[l][:], p.temporal[0][l], maps[0][:])
		floats.AddScaled(g[l][:], p.temporal[1][l], maps[1][:])
	}
}

// project is the transpose of field: it sets x to the ON inputs for the movie g.
func (p *pathway) project(x []float64, g *Field) {
	var maps [filters][sources]float64
	for l := range g {
		for f := range filters {
			floats.AddScaled(maps[f][:], p.temporal[f][l], g[l][:])
		}
	}
	for site := range p.spatial {
		for f := range filters {
			x[f*p.sites()+site] = floats.Dot(p.spatial[site][:], maps[f][:])
		}
	}
}
