package neurovenn_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"neurovenn"
	"neurovenn/features/decode"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Tasks a and b of one subject share 30 trains, and a listed neuron. Another subject has a neuron of that name too.
func TestANeuronInTwoPoolsIsOneNeuronAndTakesPartInBoth(t *testing.T) {
	days := []*recording.Memory{session(1), session(2), session(3)}
	days[1].Subject = days[0].Subject
	copy(days[1].Trains[20:50], days[0].Trains[20:50])
	var sources []neurovenn.Source
	for i, name := range []string{"a", "b", "c"} {
		for u := range days[i].Trains {
			days[i].Electrodes = append(days[i].Electrodes, fmt.Sprint(u))
		}
		sources = append(sources, neurovenn.Source{Name: name, Task: name, Data: days[i]})
	}
	o := neurovenn.DefaultOptions()
	o.Statistics.Shuffles, o.Decoding = 1, &decode.Options{Shuffles: 1}
	o.Reading.UnitList = filepath.Join(t.TempDir(), "units.csv")
	if err := os.WriteFile(o.Reading.UnitList, []byte("recording,unit,neuron\na,0,N\nb,1,N\nc,0,N\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	results, err := neurovenn.Analyze(t.Context(), sources, o)
	if err != nil {
		t.Fatal(err)
	}
	neurons, cells := 0, map[int]bool{}
	for _, u := range rows(t, results, schemas.Units) {
		want, repeated := neurons, true
		switch {
		case u.Recording == "b" && u.Unit == 1:
			want = 0
		case u.Recording == "b" && 20 <= u.Unit && u.Unit < 50:
			want = u.Unit
		default:
			neurons, repeated = neurons+1, false
		}
		if u.Neuron != want || u.Repeated != repeated {
			t.Fatalf("got %+v, want neuron %d", u, want)
		}
		if u.Concepts > 0 {
			cells[want] = true
		}
	}
	if all := rows(t, results, schemas.Areas)[0]; all.Neurons != 269 || all.ConceptCells != len(cells) {
		t.Errorf("got %+v, want 269 neurons and %d concept cells", all, len(cells))
	}
	pools, decoded := rows(t, results, schemas.Pools), rows(t, results, schemas.Decoding)
	for i := range days {
		if pools[i].Units != 100 || decoded[i].Available != 100 {
			t.Errorf("got %+v and %+v, want 100 neurons", pools[i], decoded[i])
		}
	}
}
