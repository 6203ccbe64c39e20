package ingest

import "math"

// readIndex reads the ends of the rows of a ragged column, whose data has total values.
func readIndex(index *node, total int) ([]int, error) {
	c, err := readColumn(index)
	if err != nil {
		return nil, err
	}
	if c.texts != nil || c.ends != nil {
		return nil, index.errorf("is not a vector of offsets")
	}
	ends, last := make([]int, c.len()), 0.0
	for i, x := range c.numbers {
		switch {
		case x != math.Trunc(x):
			return nil, index.errorf("entry %d is %v, which is not an offset", i, x)
		case x < last && x >= 0 && x < indexWrap && total >= indexWrap:
			return nil, index.errorf("falls from %.0f to %.0f at entry %d: %s", last, x, i, wrapAdvice)
		case x < last:
			return nil, index.errorf("decreases from %.0f to %.0f at entry %d, so rows cannot be told apart; write the file again", last, x, i)
		}
		ends[i], last = int(min(x, MaxSpikes)), x
	}
	if short := total - int(min(last, MaxSpikes+1)); short != 0 {
		advice := "write the file again"
		if short > 0 && short%indexWrap == 0 {
			advice = wrapAdvice
		}
		return nil, index.errorf("ends at %.0f, but its data has %d values; %s", last, total, advice)
	}
	return ends, nil
}

// Some old writers kept an index in 16 bits for too long.
const (
	indexWrap  = 1 << 16
	wrapAdvice = "the index has wrapped at 65,536, as with some old NWB writers; write the file again with a current one"
)

// wraps reports whether a nearly ascending train steps back just where a
// wrapped index would have put the end of another unit.
func wraps(stored []float64) bool {
	const fewSteps = 64 // so that chance puts one there in under 1 of 1,000 trains
	steps, atWrap := 0, false
	for i := 1; i < len(stored); i++ {
		if stored[i] < stored[i-1] {
			steps++
			atWrap = atWrap || i%indexWrap == 0
		}
	}
	return atWrap && steps <= fewSteps
}
