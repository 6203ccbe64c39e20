package ingest_test

import (
	"math/rand/v2"
	"path/filepath"
	"testing"
	"time"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
)

// BenchmarkStream reads and checks 500 units of 30,000 spikes. Its peer is the
// library reading the same dataset in one call, with no conversion or check.
func BenchmarkStream(b *testing.B) {
	const units, perUnit = 500, 30_000
	random := rand.New(rand.NewPCG(1, 1))
	times, clusters, index := make([]float64, units*perUnit), make([]int32, units*perUnit), make([]int64, units)
	for i := range times {
		if clusters[i], index[i/perUnit] = int32(i%units), int64(i+1); i%perUnit > 0 {
			times[i] = times[i-1] + random.ExpFloat64()/10
		}
	}
	for _, layout := range []struct {
		name    string
		storage hdf5.Storage
	}{{name: "contiguous"}, {"gzip", hdf5.Storage{Chunk: []int{1 << 17}, Filters: []int{shuffle}, Gzip: 4}}, {name: "flat"}} {
		b.Run(layout.name, func(b *testing.B) {
			must := func(err error) {
				if err != nil {
					b.Fatal(err)
				}
			}
			path := filepath.Join(b.TempDir(), "large.h5")
			opt := ingest.Options{Spikes: "/times", Onsets: []string{"/onsets"}, Concepts: []string{"/labels"}}
			w, err := hdf5.Create(path)
			must(err)
			w.Dataset("/onsets", hdf5.Numbers([]float64{10, 20, 30, 40}))
			w.Dataset("/labels", hdf5.Strings("a", "b", "a", "b"))
			if layout.name == "flat" {
				opt.Clusters = "/clusters"
				w.Dataset("/times", hdf5.Numbers(each(clusters, func(i int, _ int32) float64 { return float64(i) / 5000 })))
				w.Dataset("/clusters", hdf5.Numbers(clusters))
			} else {
				w.DatasetAs("/times", hdf5.Numbers(times), layout.storage)
				w.Dataset("/times_index", hdf5.Numbers(index))
			}
			must(w.Close())

			var peer time.Duration
			for b.Loop() {
				source, err := ingest.Open(path, opt)
				must(err)
				_, err = source.Finish()
				must(err)
				must(source.Close())

				b.StopTimer()
				start := time.Now()
				f, err := hdf5.Open(path)
				must(err)
				dataset, err := f.Object("/times")
				must(err)
				_, err = dataset.Data.Floats()
				must(err)
				must(f.Close())
				peer += time.Since(start)
				b.StartTimer()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(times)), "ns/spike")
			b.ReportMetric(float64(b.Elapsed())/float64(peer), "×H5Dread")
		})
	}
}
