package simd

import (
	"math"
	"math/rand/v2"
	"testing"

	"neurovenn/recording"
)

func TestRisingNanosecondsAreThoseOfTimeAndStopAtAFault(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 3))
	for range 3000 {
		seconds, x := make([]float64, rng.IntN(40)), []float64{-2e9, -3, 0, 1e4, 1.8e9}[rng.IntN(5)]
		for i := range seconds {
			x += []float64{1.0 / 1024, 1e-3 + rng.Float64()}[rng.IntN(2)] // the first lies halfway between nanoseconds
			seconds[i] = x
		}
		sound := 1 + rng.IntN(40)
		if sound < len(seconds) {
			seconds[sound] = []float64{math.NaN(), math.Inf(1), 1 << 31, seconds[sound-1], seconds[0] - 1}[rng.IntN(5)]
		}
		times := make([]recording.Time, len(seconds))
		n := RisingNanoseconds(times, seconds)
		if n > sound || hasAVX2 && n < min(sound, len(seconds))&^3 {
			t.Fatalf("it converted %d of %v, of which %d are sound", n, seconds, sound)
		}
		for i, got := range times[:n] {
			if want := recording.Seconds(seconds[i]); got != want || !(seconds[i] < 1<<31) || i > 0 && got <= times[i-1] {
				t.Fatalf("time %d of %v is %d, want %d and a rise", i, seconds, got, want)
			}
		}
	}
}
