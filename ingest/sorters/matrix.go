package sorters

import (
	"cmp"
	"math"

	"gonum.org/v1/gonum/floats"

	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

// maxMeans is the most values that the mean waveforms of one channel may have.
const maxMeans = 1 << 24

// matrix has a row for each spike.
type matrix struct {
	rows, columns int
	single        bool // it is stored as float32
	transposed    bool // it is stored with a row for each of its columns, as MATLAB's do
	// lines calls visit with stretches of its rows as they are stored, and the place where each begins.
	lines func(visit func(values []float64, i, j int)) error
}

func isMatrix(n *hdf5.Node) bool { return n.Holds(hdf5.Float, hdf5.Integer) && len(n.Data.Shape) == 2 }

// hdf5Matrix opens a dataset of two axes.
func hdf5Matrix(n *hdf5.Node, transposed bool) (*matrix, error) {
	a, err := n.Array(recording.MaxSpikes)
	if err != nil || !isMatrix(n) {
		return nil, cmp.Or(err, n.Errorf("%w", errNoMatrix))
	}
	m := &matrix{rows: a.Shape[0], columns: a.Shape[1], single: n.IsSingle(), transposed: transposed, lines: a.Lines}
	if transposed {
		m.rows, m.columns = m.columns, m.rows
	}
	return m, nil
}

// mostExamples is how many of a class's spikes are kept beside their mean.
const mostExamples = 100

// means returns for each class its mean row, and then some of its rows, evenly spaced. It is given
// the class of each row; NaN stands for none. A nil matrix, or one with no rows or other rows, has no means.
func (m *matrix) means(classes []float64) (map[float64][][]float64, error) {
	if m == nil || m.rows == 0 || m.rows != len(classes) || m.columns < 2 {
		return nil, nil
	}
	slots, slotOf, counts := make([]int32, m.rows), map[float64]int32{}, []float64{0} // slot 0 takes the rows of no class
	for i, class := range classes {
		if slots[i] = slotOf[class]; slots[i] == 0 && !math.IsNaN(class) {
			slots[i], slotOf[class], counts = int32(len(counts)), int32(len(counts)), append(counts, 0)
		}
		counts[slots[i]]++
	}
	if len(counts)*mostExamples > maxMeans/m.columns {
		return nil, nil
	}
	kept, seen, copies := make([][][]float64, len(counts)), make([]int, len(counts)), make([][]float64, m.rows)
	for slot := range kept {
		kept[slot] = [][]float64{make([]float64, m.columns)}
	}
	for i, slot := range slots {
		if seen[slot]%int(math.Ceil(counts[slot]/mostExamples)) == 0 {
			copies[i] = make([]float64, m.columns)
			kept[slot] = append(kept[slot], copies[i])
		}
		seen[slot]++
	}
	err := m.lines(func(values []float64, i, j int) {
		if !m.transposed {
			if floats.Add(kept[slots[i]][0][j:][:len(values)], values); copies[i] != nil {
				copy(copies[i][j:], values)
			}
			return
		}
		for k, slot := range slots[j:][:len(values)] {
			if kept[slot][0][i] += values[k]; copies[j+k] != nil {
				copies[j+k][i] = values[k]
			}
		}
	})
	means := map[float64][][]float64{}
	for class, slot := range slotOf {
		means[class] = kept[slot]
		floats.Scale(1/counts[slot], kept[slot][0])
	}
	return means, err
}
