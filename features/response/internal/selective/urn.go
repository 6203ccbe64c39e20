package selective

import "math"

// Relabelling trials at random makes a concept's score the sum of n balls, drawn without replacement from
// an urn that holds every trial's score. So the tail of the permutation test needs no permutations drawn.

// Level is the value of a ball: a whole number, so that an urn is a short histogram.
type Level = uint16

// A ball has one of so many values, which lie about zero.
const levels, zero = 1 << 13, 1 << 12

// urn is a multiset of scores, with its moments.
type urn struct {
	size                           int
	classes                        []class // in descending order of value
	mean, variance, skew, kurtosis float64

	// Most concepts have equally many trials, and sparse units repeat their sums.
	last  draw
	known map[[2]float64]tail // by number of balls and sum
}

// class is the balls of one value.
type class struct {
	value float64
	count int
}

// histogram gathers balls for an urn. They take turns between two counts, so that equal ones need not wait for each other.
type histogram struct {
	counts [levels][2]int32
	size   int
}

// add puts balls in, or with a sign of −1 takes them out, and returns their sum.
func (h *histogram) add(balls []Level, sign int32) float64 {
	h.size += int(sign) * len(balls)
	sum := 0
	for ; len(balls) > 1; balls = balls[2:] {
		a, b := balls[0], balls[1]
		h.counts[a%levels][0] += sign
		h.counts[b%levels][1] += sign
		sum += int(a) + int(b)
	}
	if len(balls) == 1 {
		h.counts[balls[0]][0] += sign
		sum += int(balls[0])
	}
	return float64(sum)
}

// pour empties the histogram into a new urn, which also gets the balls of some classes.
func (h *histogram) pour(others ...class) *urn {
	u := &urn{size: h.size, classes: make([]class, 0, 16), known: map[[2]float64]tail{}}
	for _, c := range others {
		h.counts[int(c.value)][0] += int32(c.count)
		u.size += c.count
	}
	count := func(level int) int { return int(h.counts[level][0] + h.counts[level][1]) }
	reach := 0 // from zero, to the furthest ball
	for found := 0; found < u.size; reach++ {
		found += count(zero+reach) + count(zero-1-reach)
	}
	for level := zero + reach - 1; level >= zero-reach; level-- {
		if n := count(level); n > 0 {
			u.classes, u.mean = append(u.classes, class{float64(level), n}), u.mean+float64(level*n)
		}
	}
	h.size = 0
	clear(h.counts[zero-reach : zero+reach])
	size := float64(u.size)
	u.mean /= size
	var second, third, fourth float64
	for _, c := range u.classes {
		d := c.value - u.mean
		second += float64(c.count) * d * d
		third += float64(c.count) * d * d * d
		fourth += float64(c.count) * d * d * d * d
	}
	u.variance = second / size
	u.skew, u.kurtosis = third/size/(u.variance*math.Sqrt(u.variance)), fourth/size/(u.variance*u.variance)-3
	return u
}

// Varies reports whether the sum of n balls has more than one possible value.
func (u *urn) Varies(n int) bool { return len(u.classes) > 1 && 0 < n && n < u.size }
