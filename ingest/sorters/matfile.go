package sorters

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"neurovenn/ingest/format"
	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

var errNoMatrix = errors.New("is no matrix of numbers")

// matFile is an open MAT-file, for one goroutine: version 5 through libmatio, and version 7.3 as the HDF5 that it is.
type matFile struct {
	old  *mat5
	tree *hdf5.File
}

// readMAT opens a file for as long as use runs.
func readMAT(path string, use func(*matFile) error) (err error) {
	var f matFile
	if f.old, err = openMAT5(path); errors.Is(err, errVersion) {
		f.tree, err = hdf5.Open(path)
	}
	if errors.Is(err, hdf5.ErrNotHDF5) {
		return errors.New("not a MAT-file of version 5 to 7.3, or cut short; copy it again")
	}
	if err != nil {
		return err
	}
	if f.tree != nil {
		defer f.tree.Close() //nolint:errcheck // only read
	} else {
		defer f.old.Close()
	}
	return use(&f)
}

// matrix returns a matrix of numbers, or nil if there is no such variable. It may turn a single row into a column.
func (f *matFile) matrix(name string, asVector bool) (*matrix, error) {
	if f.tree != nil {
		n, err := f.tree.Top.Find(name)
		if n == nil {
			return nil, err
		}
		if n.IsMatlabEmpty() {
			return &matrix{}, nil
		}
		if !n.Holds(hdf5.Float, hdf5.Integer) || len(n.Data.Shape) != 2 || n.IsMatlab("char") || n.HasAttr("MATLAB_object_decode") {
			return nil, fmt.Errorf("%s %w", name, errNoMatrix)
		}
		return hdf5Matrix(n, !asVector || n.Data.Shape[1] != 1)
	}
	v, err := f.old.Variable(name)
	if v == nil {
		return nil, err
	}
	if !v.IsNumeric() || len(v.Shape) != 2 {
		return nil, fmt.Errorf("%s %w", name, errNoMatrix)
	}
	m := &matrix{rows: v.Shape[0], columns: v.Shape[1], single: v.IsSingle(), transposed: true}
	if asVector && m.rows == 1 {
		m.rows, m.columns = m.columns, 1
	}
	m.lines = func(visit func([]float64, int, int)) error {
		return format.Blocks(1<<15, []format.Vector{v}, func(block [][]float64, at int) error {
			for values := block[0]; len(values) > 0; {
				n := min(len(values), m.rows-at%m.rows)
				visit(values[:n], at/m.rows, at%m.rows)
				values, at = values[n:], at+n
			}
			return nil
		})
	}
	return m, nil
}

// need returns a matrix that must be there, with so many columns unless it is empty.
// One column means a vector, whichever way it was saved.
func (f *matFile) need(name string, fewest, most int) (*matrix, error) {
	m, err := f.matrix(name, most == 1)
	switch {
	case err != nil:
		return nil, err
	case m == nil:
		return nil, fmt.Errorf("has no variable %s: it is not the sorter's own file, or it is cut short", name)
	case m.rows == 0 || m.columns == 0:
		return &matrix{}, nil
	case m.columns < fewest || m.columns > most:
		return nil, fmt.Errorf("%s is %d by %d, where the sorter writes a row of %d for each spike", name, m.rows, m.columns, fewest)
	case m.rows > recording.MaxUnitSpikes:
		return nil, fmt.Errorf("%s claims %d rows, past the limit of %d spikes on a channel", name, m.rows, recording.MaxUnitSpikes)
	}
	return m, nil
}

// means returns those of a matrix of waveforms, or nil if the file has no such matrix.
func (f *matFile) means(name string, classes []float64) (map[float64][][]float64, error) {
	m, err := f.matrix(name, false)
	if err != nil && !errors.Is(err, errNoMatrix) {
		return nil, err
	}
	return m.means(classes)
}

// vector returns the numbers of a variable, which is nil if it is not there and not needed.
func (f *matFile) vector(name string, needed bool) (values []float64, single bool, err error) {
	if m, err := f.matrix(name, true); m == nil && !needed && (err == nil || errors.Is(err, errNoMatrix)) {
		return nil, false, nil
	}
	m, err := f.need(name, 1, 1)
	if err != nil {
		return nil, false, err
	}
	columns, err := m.take(1)
	return columns[0], m.single, err
}

// field returns the numbers that each element of a struct array has in a field, or nil if there is none.
func (f *matFile) field(name, field string) ([][]float64, error) {
	if f.tree == nil {
		v, err := f.old.Variable(name)
		if v == nil {
			return nil, err
		}
		return v.Field(field)
	}
	n := f.tree.Top.Peek(name).Peek(field)
	if n == nil {
		return nil, nil
	}
	c, err := n.Column()
	if err != nil || c.Numbers == nil {
		return nil, err
	}
	if !n.Holds(hdf5.Pointer) { // a struct of one element holds its values itself
		return [][]float64{c.Numbers}, nil
	}
	values := make([][]float64, c.Rows())
	for i := range values {
		start, end := c.Row(i)
		values[i] = c.Numbers[start:end]
	}
	return values, nil
}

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

// hdf5Matrix opens a dataset of two axes.
func hdf5Matrix(n *hdf5.Node, transposed bool) (*matrix, error) {
	a, err := n.Array(recording.MaxSpikes)
	if err != nil {
		return nil, err
	}
	if len(a.Shape) != 2 || !n.Holds(hdf5.Float, hdf5.Integer) {
		return nil, n.Errorf("is no matrix of numbers")
	}
	m := &matrix{rows: a.Shape[0], columns: a.Shape[1], single: n.IsSingle(), transposed: transposed, lines: a.Lines}
	if transposed {
		m.rows, m.columns = m.columns, m.rows
	}
	return m, nil
}

// take returns the first columns.
func (m *matrix) take(columns int) ([][]float64, error) {
	taken := make([][]float64, columns)
	for j := range taken {
		taken[j] = make([]float64, m.rows)
	}
	if m.rows == 0 {
		return taken, nil
	}
	return taken, m.lines(func(values []float64, i, j int) {
		if m.transposed && i < columns {
			copy(taken[i][j:], values)
		}
		for k := j; !m.transposed && k < min(columns, j+len(values)); k++ {
			taken[k][i] = values[k-j]
		}
	})
}

// mostExamples is how many of a class's spikes are kept beside their mean.
const mostExamples = 100

// means returns for each class its mean row, and then some of its rows, evenly spaced. It is given
// the class of each row; NaN stands for none. A nil matrix, or one with other rows, has no means.
func (m *matrix) means(classes []float64) (map[float64][][]float64, error) {
	if m == nil || m.rows != len(classes) || m.columns < 2 {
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
