package ingest_test

import (
	"fmt"
	"os"
	"path/filepath"

	"neurovenn/ingest"
	"neurovenn/ingest/hdf5"
)

func Example() {
	check := func(err error) {
		if err != nil {
			panic(err)
		}
	}
	folder, err := os.MkdirTemp("", "example")
	check(err)
	defer func() { check(os.RemoveAll(folder)) }()
	path := filepath.Join(folder, "day1.h5")
	w, err := hdf5.Create(path)
	check(err)
	w.Dataset("/spikes/ch1", hdf5.Numbers([]int32{400, 1350, 1420, 5300, 8100}))
	w.Dataset("/spikes/ch2", hdf5.Numbers([]int32{7400, 3310}))
	w.Dataset("/onsets", hdf5.Numbers([]int32{1000, 3000, 5000, 7000}))
	w.Dataset("/pictures", hdf5.Strings("cat", "dog", "cat", "dog"))
	check(w.Close())

	source, err := ingest.Open(path, ingest.Options{
		Spikes: "/spikes/*", Onsets: []string{"/onsets"}, Concepts: []string{"/pictures"}, TimeUnit: "ms",
	})
	check(err)
	for i, unit := range source.Recording().Units {
		spikes, err := source.Spikes(i, nil)
		check(err)
		fmt.Println(unit.SourceID, "first fires at", spikes[0].Seconds(), "s")
	}
	report, err := source.Finish()
	check(err)
	fmt.Println(report.Remarks())
	check(source.Close())
	// Output:
	// ch1 first fires at 0.4 s
	// ch2 first fires at 3.31 s
	// 1 unit with spikes out of order, now sorted
}
