package hdf5

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"neurovenn/internal/parallel"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func write(t *testing.T, format Format, fill func(w *Writer)) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "test.h5")
	w := must(CreateAs(path, format))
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
		w.Dataset("/g/ints", Numbers([]int16{-1, 2, 3, 4}).Shaped(2, 2).BigEndian())
		w.Dataset("/text", Strings("顔", ""))
		w.Dataset("/fixed", FixedStrings(3, "ab", "abc"))
		w.Dataset("/flags", Bools(true, false))
		w.Dataset("/kinds", Enums([]string{"su", "mu"}, 1, 0))
		w.Dataset("/lists", Sequences([]float32{1}, nil, []float32{2, 3}, nil).Shaped(2, 2))
		w.Dataset("/rows", Records([]string{"a", "b"}, Numbers([]int8{1, 2}), Strings("x", "y")))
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
		{fmt.Sprint(must(data("/fixed").Strings())), "[ab abc]"},
		{fmt.Sprint(data("/flags").Class, must(data("/flags").Floats())), "booleans [1 0]"},
		{fmt.Sprint(must(data("/kinds").Strings())), "[mu su]"},
		{fmt.Sprint(must(data("/lists").List(1)), must(data("/lists").List(2))), "[] [2 3]"},
		{fmt.Sprint(data("/rows").Fields, must(data("/rows/b").Strings())), "[a b] [x y]"},
		{fmt.Sprint(group.Attr("names"), !group.HasAttr("absent")), "[p q] true"},
		{fmt.Sprint(must(group.pathOf(ref)), must(f.Object("/g/ints")).Ref == ref), "/g/intstrue"},
		{link("soft") + link("far") + link("gone"), "{ /g} true <nil>{test.h5 /g} true <nil>{ } false <nil>"},
		{fmt.Sprint(must(must(f.Object("/")).Members())), "[far fixed flags g kinds lists rows soft text]"},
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

func convert[T Number](values []float64) Value {
	out := make([]T, len(values))
	for i, x := range values {
		out[i] = T(x)
	}
	return Numbers(out)
}

// Whichever way a vector is read, it gives what the library does.
func TestVectorAgreesWithTheLibrary(t *testing.T) {
	const n, fletcher32 = 2501, 3
	random, values := rand.New(rand.NewPCG(1, 2)), make([]float64, n)
	for i := range values {
		values[i] = random.Float64() * 30000
	}
	types := []Value{
		convert[float64](values), convert[float32](values), convert[uint64](values), convert[int32](values),
		convert[int16](values), convert[float64](values).BigEndian(),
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
		{[]int{n, 1}, Storage{Chunk: []int{509, 1}, Shuffle: true, Gzip: 6}, true},
		{[]int{1, n}, Storage{Chunk: []int{1, 512}, Shuffle: true}, true},
		{[]int{1, n}, Storage{Chunk: []int{1, 512}, Gzip: 1, Filter: fletcher32}, false},
		{[]int{n}, Storage{Chunk: []int{7}, Gzip: 1}, false},
	}
	for _, format := range []Format{{}, {UserBlock: 512}, {Latest: true}} {
		f := open(t, write(t, format, func(w *Writer) {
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
				if direct := v.decode != nil; direct != (l.direct && !types[i].bigEndian) {
					t.Errorf("%+v, type %d, layout %d: direct is %v", format, i, k, direct)
				}
				for range 20 {
					start := random.IntN(n)
					got := make([]float64, min(n-start, random.IntN(n)))
					if err := v.Read(got, start); err != nil || !slices.Equal(got, want[start:][:len(got)]) {
						t.Fatalf("%+v, type %d, layout %d: wrong from %d (%v)", format, i, k, start, err)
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
	const n, stretch, fletcher32 = 3*usualPiece + 1000, 701, 3
	values := make([]float64, n)
	for i := range values {
		values[i] = float64(i)
	}
	for _, storage := range []Storage{{Chunk: []int{5000}, Gzip: 1}, {Chunk: []int{5000}, Filter: fletcher32}, {Chunk: []int{100}}} {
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
