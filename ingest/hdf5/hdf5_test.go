package hdf5

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"neurovenn/ingest/format"
	"neurovenn/internal/parallel"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, as Format, fill func(w *Writer)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.h5")
	w := must(CreateAs(path, as))
	fill(w)
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return path
}

func open(t *testing.T, path string) *File {
	f := must(Open(path))
	t.Cleanup(func() {
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	})
	return f
}

func TestValuesComeBack(t *testing.T) {
	f := open(t, write(t, Format{}, func(w *Writer) {
		w.Group("/g")
		w.Dataset("/g/ints", Numbers([]int16{-1, 2, 3, 4}).Shaped(2, 2))
		w.Dataset("/text", Strings("顔", ""))
		w.Attr("/g", "names", Strings("p", "q"))
		w.Attr("/g", "target", Reference("/g/ints"))
		w.SoftLink("/soft", "/g")
		w.ExternalLink("/far", "test.h5", "/g")
	}))
	data := func(path string) *Array { return must(f.Object(path)).Data }
	link := func(name string) string { return fmt.Sprint(f.Top.link(name)) }
	group := must(f.Object("/g"))
	ref := readAttr(group, "target", (*Array).Refs)[0]
	for _, c := range [][2]string{
		{fmt.Sprint(data("/g/ints").Shape, must(data("/soft/ints").Ints())), "[2 2] [-1 2 3 4]"},
		{fmt.Sprint(must(data("/far/ints").Ints()), len(f.Files())), "[-1 2 3 4] 1"},
		{fmt.Sprintf("%q", must(data("/text").Strings())), `["顔" ""]`},
		{fmt.Sprint(group.Attr("names"), !group.HasAttr("absent")), "[p q] true"},
		{fmt.Sprint(must(group.pathOf(ref)), must(f.Object("/g/ints")).Ref == ref), "/g/intstrue"},
		{link("soft") + link("far") + link("gone"), "{ /g} true <nil>{test.h5 /g} true <nil>{ } false <nil>"},
		{fmt.Sprint(must(must(f.Object("/")).Members())), "[far g soft text]"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %s, want %s", c[0], c[1])
		}
	}
}

func TestWriterKeepsItsFirstFailure(t *testing.T) {
	w := must(Create(filepath.Join(t.TempDir(), "test.h5")))
	w.Dataset("/a", Numbers([]int8{1, 2, 3}).Shaped(2, 2))
	w.Attr("/absent", "x", String("x"))
	if err := w.Close(); err == nil || !strings.Contains(err.Error(), "/a: 3 values") {
		t.Errorf("got %v", err)
	}
}

func convert[T format.Number](values []float64) Value {
	out := make([]T, len(values))
	for i, x := range values {
		out[i] = T(x)
	}
	return Numbers(out)
}

// bigEndianFloat is H5T_IEEE_F64BE, as H5Tencode gives it.
var bigEndianFloat = []byte{3, 0, 0x11, 0x21, 63, 0, 8, 0, 0, 0, 0, 0, 64, 0, 52, 11, 0, 52, 0xff, 3, 0, 0}

const shuffle, fletcher32 = 2, 3 // filters

// Whichever way a vector is read, it gives what the library does.
func TestVectorAgreesWithTheLibrary(t *testing.T) {
	const n = 41 * 61
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = random.Float64() * 30000
	}
	types := []Value{
		convert[float64](values), convert[float32](values), convert[uint64](values), convert[int32](values),
		convert[int16](values), Encoded(bigEndianFloat, n, must(binary.Append(nil, binary.BigEndian, values))),
	}
	layouts := []struct {
		shape   []int
		storage Storage
		direct  bool
	}{
		{[]int{n}, Storage{}, true},
		{[]int{1, n}, Storage{}, true},
		{[]int{n}, Storage{Chunk: []int{300}}, true},
		{[]int{n}, Storage{Chunk: []int{n}, Gzip: 1}, true},
		{[]int{n, 1}, Storage{Chunk: []int{509, 1}, Filters: []int{shuffle}, Gzip: 6}, true},
		{[]int{1, n}, Storage{Chunk: []int{1, 512}, Filters: []int{shuffle}}, true},
		{[]int{1, n}, Storage{Chunk: []int{1, 512}, Gzip: 1, Filters: []int{fletcher32}}, false},
		{[]int{n}, Storage{Chunk: []int{7}, Gzip: 1}, false},
		{[]int{41, 61}, Storage{}, true},
		{[]int{1, 41, 61}, Storage{Chunk: []int{1, 5, 61}, Gzip: 1}, true},
		{[]int{41, 1, 61}, Storage{Chunk: []int{20, 1, 16}, Gzip: 1}, false},
	}
	for _, as := range []Format{{}, {UserBlock: 512}, {Latest: true}} {
		f := open(t, write(t, as, func(w *Writer) {
			for i, v := range types {
				for k, l := range layouts {
					w.DatasetAs(fmt.Sprint(i, "/", k), v.Shaped(l.shape...), l.storage)
				}
			}
		}))
		for i := range types {
			for k, l := range layouts {
				a := must(f.Object(fmt.Sprint(i, "/", k))).Data
				v, want := must(a.Vector()), must(a.Floats())
				if direct := v.decode != nil; direct != (l.direct && i < len(types)-1) {
					t.Errorf("%+v, type %d, layout %d: direct is %v", as, i, k, direct)
				}
				for range 20 {
					start := random.IntN(n)
					got := make([]float64, min(n-start, random.IntN(n)))
					if err := v.Read(got, start); err != nil || !slices.Equal(got, want[start:][:len(got)]) {
						t.Fatalf("%+v, type %d, layout %d: wrong from %d (%v)", as, i, k, start, err)
					}
				}
			}
		}
	}
}

func TestDamagedChunkIsNoticed(t *testing.T) {
	random, values := rand.New(rand.NewPCG(3, 4)), make([]uint64, 4096)
	for i := range values {
		values[i] = random.Uint64() // incompressible, so only the checksum can tell
	}
	path := write(t, Format{}, func(w *Writer) { w.DatasetAs("/v", Numbers(values), Storage{Chunk: []int{4096}, Gzip: 1}) })
	content := must(os.ReadFile(path))
	content[len(content)/2] ^= 1
	if err := os.WriteFile(path, content, 0o600); err != nil {
		t.Fatal(err)
	}
	err := must(must(open(t, path).Object("/v")).Data.Vector()).Read(make([]float64, 10), 0)
	if err == nil || !strings.Contains(err.Error(), "/v: the chunk at [0] is damaged") {
		t.Errorf("got %v", err)
	}
}

// The library prints from C, so the failures are provoked in a child, on many threads.
func TestLibraryPrintsNothing(t *testing.T) {
	if os.Getenv("PROVOKE_HDF5") != "" {
		var threads sync.WaitGroup
		for range 16 {
			threads.Go(func() {
				if _, err := Open("call.go"); err == nil {
					t.Error("opened a source file")
				}
			})
		}
		threads.Wait()
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^TestLibraryPrintsNothing$")
	child.Env = append(os.Environ(), "PROVOKE_HDF5=1")
	if out, err := child.CombinedOutput(); err != nil || bytes.Contains(out, []byte("HDF5-DIAG")) {
		t.Errorf("%v\n%s", err, out)
	}
}

// Readers of neighbouring stretches share each piece, whoever decodes it, and leave none behind.
func TestNeighboursSharePieces(t *testing.T) {
	const n, stretch = 3*usualPiece + 1000, 701
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	for _, storage := range []Storage{{Chunk: []int{5000}, Gzip: 1}, {Chunk: []int{5000}, Filters: []int{fletcher32}}, {Chunk: []int{100}}} {
		f := open(t, write(t, Format{}, func(w *Writer) { w.DatasetAs("/v", Numbers(values), storage) }))
		v, got := must(must(f.Object("/v")).Vector()), make([]float64, n)
		err := parallel.For(t.Context(), n/stretch+1, 4, func(_, i int) error {
			return v.Read(got[i*stretch:min(n, (i+1)*stretch)], i*stretch)
		})
		if err != nil || !slices.Equal(got, values) || len(v.kept) > 0 {
			t.Errorf("%+v: %v, and %d pieces left over", storage, err, len(v.kept))
		}
	}
}

// A matrix is read in pieces of whole rows, however its chunks cut them.
func TestStretchesOfAMatrix(t *testing.T) {
	const rows, width = 700, 30 * 20
	values := make([]float64, rows*width)
	for i := range values {
		values[i] = float64(i)
	}
	for _, chunk := range [][]int{{3, 30, 20}, {100, 7, 20}, {rows, 30, 1}, {1, 4, 4}} {
		f := open(t, write(t, Format{}, func(w *Writer) {
			w.DatasetAs("/m", Numbers(values).Shaped(rows, 30, 20), Storage{Chunk: chunk, Gzip: 1})
		}))
		n := must(f.Object("/m"))
		v, got := must(n.Data.Vector()), make([]float64, len(values))
		for row := range rows {
			if err := v.Read(got[row*width:][:width], row*width); err != nil {
				t.Fatal(err)
			}
		}
		if !slices.Equal(got, values) || len(v.kept) > 0 {
			t.Errorf("chunks of %v: wrong values, or %d pieces left over", chunk, len(v.kept))
		}
		if _, err := n.Vector(); err == nil || err.Error() != "/m: has the shape [700 30 20], where a vector is needed" {
			t.Errorf("got %v", err)
		}
	}
}

// The raw file is sought beside the HDF5 file, by whichever way the dataset is opened, and however often.
func TestExternalStorageIsFoundByPathAndByReference(t *testing.T) {
	t.Chdir(t.TempDir())
	path, w := must(filepath.Abs("test.h5")), must(Create("test.h5"))
	w.DatasetAs("/v", Numbers([]float64{1, 2}), Storage{External: "v.raw"})
	w.Dataset("/refs", References("/v"))
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	t.Chdir(t.TempDir())
	f := open(t, path)
	refs := must(f.Object("/refs"))
	for _, n := range []*Node{must(refs.Deref(must(refs.Data.Refs())[0], 0)), must(f.Object("/v")), refs.Referents(1)[0]} {
		if c, err := n.Column(); err != nil || !slices.Equal(c.Numbers, []float64{1, 2}) {
			t.Errorf("%s: got %v, %v", n.Path, c, err)
		}
	}
}
