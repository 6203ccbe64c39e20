package sorters

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"

	"neurovenn/ingest/hdf5"
	"neurovenn/recording"
)

var errNoMatrix = errors.New("is no matrix of numbers")

// variables are those of a MAT-file of version 5 or 7.3.
type variables interface {
	// matrix returns a matrix of numbers, which lasts until the next call, or nil if there is no such variable.
	matrix(name string) (*matrix, error)
	// field returns the numbers that each element of a struct array has in a field, or nil if there is none.
	field(name, field string) ([][]float64, error)
	Close() error
}

// matFile is an open MAT-file, for one goroutine. It keeps its first error, and what fails to be read is empty.
type matFile struct {
	variables
	err error
}

// readMAT opens a file for as long as read runs.
func readMAT(path string, read func(*matFile) []sorting) ([]sorting, error) {
	disk, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	defer disk.Close() //nolint:errcheck // only read
	var f matFile
	if f.variables, err = newMAT5(whole(disk)); errors.Is(err, errVersion) {
		var file mat73
		file.File, err = hdf5.Open(path)
		f.variables = file
	}
	if errors.Is(err, hdf5.ErrNotHDF5) {
		return nil, errors.New("not a MAT-file of version 5 to 7.3, or cut short; copy it again")
	} else if err != nil {
		return nil, err
	}
	defer f.Close() //nolint:errcheck // likewise
	sortings := read(&f)
	return sortings, f.err
}

func (f *matFile) fail(err error) { f.err = cmp.Or(f.err, err) }

// find returns a matrix, or nil if there is none. That is a fault if it is needed.
func (f *matFile) find(name string, needed bool) *matrix {
	m, err := f.matrix(name)
	switch isOther := errors.Is(err, errNoMatrix); {
	case err != nil && !isOther:
		f.fail(err)
	case needed && isOther:
		f.fail(fmt.Errorf("%s %w", name, err))
	case needed && m == nil:
		f.fail(fmt.Errorf("has no variable %s: it is not the sorter's own file, or it is cut short", name))
	}
	return m
}

// columns returns the first three of a matrix that has from fewest to most, with zeros for any that it lacks.
// At most one column means a vector, whichever way it was saved.
func (f *matFile) columns(name string, needed bool, fewest, most int) (columns [3][]float64, single bool) {
	m := f.find(name, needed)
	if m == nil || m.rows == 0 || m.columns == 0 {
		return columns, false
	}
	rows, width := m.rows, m.columns
	if most == 1 && rows == 1 {
		rows, width = width, 1
	}
	switch {
	case width < fewest || width > most:
		f.fail(fmt.Errorf("%s is %d by %d, where the sorter writes a row of %d for each spike", name, rows, width, fewest))
	case rows > recording.MaxUnitSpikes:
		f.fail(fmt.Errorf("%s claims %d rows, past the limit of %d spikes on a channel", name, rows, recording.MaxUnitSpikes))
	default:
		values := make([]float64, rows*min(most, len(columns)))
		f.fail(m.lines(func(line []float64, i, j int) { copy(values[min(i*m.rows+j, len(values)):], line) }))
		copy(columns[:], slices.Collect(slices.Chunk(values, rows)))
	}
	return columns, m.single
}

func (f *matFile) vector(name string, needed bool) []float64 {
	columns, _ := f.columns(name, needed, 1, 1)
	return columns[0]
}

// means returns those of a matrix of waveforms, or nil if the file has no such matrix.
func (f *matFile) means(name string, classes []float64) map[float64][][]float64 {
	means, err := f.find(name, false).means(classes)
	f.fail(err)
	return means
}

// mat73 is a MAT-file of version 7.3, which is HDF5.
type mat73 struct{ *hdf5.File }

func (f mat73) matrix(name string) (*matrix, error) {
	switch n, err := f.Top.Find(name); {
	case n == nil:
		return nil, err
	case n.IsMatlabEmpty():
		return &matrix{}, nil
	case !isMatrix(n) || n.IsMatlab("char") || n.HasAttr("MATLAB_object_decode"):
		return nil, errNoMatrix
	default:
		return hdf5Matrix(n, true)
	}
}

func (f mat73) field(name, field string) (values [][]float64, _ error) {
	n := f.Top.Peek(name).Peek(field)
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
	for i := range c.Rows() {
		start, end := c.Row(i)
		values = append(values, c.Numbers[start:end])
	}
	return values, nil
}
