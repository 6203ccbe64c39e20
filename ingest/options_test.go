package ingest

import (
	"errors"
	"math"
	"math/big"
	"regexp"
	"strings"
	"testing"

	"neurovenn/option"
	"neurovenn/recording"
)

func TestValidate(t *testing.T) {
	for want, o := range map[string]Options{
		`--time-unit "32000"`:       {TimeUnit: "32000"},
		`--onset-unit "0Hz"`:        {OnsetUnit: "0Hz"},
		`--units "good"`:            {Units: []string{"good"}},
		`--trials "a=>1"`:           {Trials: []string{"a=>1"}},
		"decimal mark":              {Units: []string{"snr<0,5"}},
		"repeat --units":            {Units: []string{"a=1 and b=2"}},
		"not a valid pattern":       {Spikes: "/ch[1"},
		"--clusters needs --spikes": {Clusters: "/ids"},
		"2 --concept and 1 --onset": {Concepts: []string{"a", "b"}, Onsets: []string{"t"}},
		"give one":                  {TrialList: "a.csv", Table: "/t"},
		"columns of the list":       {TrialList: "a.csv", Onsets: []string{"/t"}},
	} {
		if err := o.Validate(); err == nil || !strings.Contains(option.Spell(err, Flag), want) {
			t.Errorf("%+v: got %v, want %q", o, err, want)
		}
	}
	if err := (Options{TimeUnit: "30.3 kHz", OnsetUnit: "µs", Units: []string{"a b >= -1e3"}}).Validate(); err != nil {
		t.Error(err)
	}
}

// Any unit that is accepted converts to within rounding of exact arithmetic.
func FuzzClock(f *testing.F) {
	f.Add("30000Hz", 123456789012.0)
	f.Add("us", 1.7e15+1)
	f.Add("29999.97 hz", -0.5)
	f.Add("s", 1.7e9+0.1)
	f.Fuzz(func(t *testing.T, unit string, ticks float64) {
		c, err := parseClock(optTimeUnit, unit)
		if err != nil || !c.holds(ticks) {
			return
		}
		exact := new(big.Rat).Quo(new(big.Rat).SetFloat64(ticks), new(big.Rat).SetFloat64(c.rate))
		exact.Mul(exact, big.NewRat(1e9, 1))
		if off, _ := exact.Sub(exact, big.NewRat(int64(c.time(ticks)), 1)).Float64(); math.Abs(off) > 0.501 {
			t.Errorf("%v %s is off by %v ns", ticks, unit, off)
		}
	})
}

// A filter and its opposite divide the rows between them.
func FuzzFilter(f *testing.F) {
	f.Add("snr>=2", 2.0)
	f.Add(" a b != 1|'2' ", 1.0)
	f.Fuzz(func(t *testing.T, text string, x float64) {
		filters, err := parseFilters(optUnits, []string{text})
		if err != nil || math.IsNaN(x) {
			return
		}
		f, opposite := filters[0], filters[0]
		opposite.operator = map[string]string{"=": "!=", "!=": "=", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}[f.operator]
		passes := func(f filter) (bool, error) {
			table := &recording.Table{Columns: []recording.Column{{Name: f.column, Numbers: []float64{x}}}}
			_ = table.Expect(f.column, 1)
			_, err := new(Checked).passing(table, []filter{f})
			if _, rejected := errors.AsType[recording.Rejected](err); rejected {
				return false, nil
			}
			return true, err
		}
		a, err := passes(f)
		if err != nil {
			return
		}
		if b, err := passes(opposite); err != nil || a == b {
			t.Errorf("%q and its opposite agree on %v (%v)", text, x, err)
		}
	})
}

// Flag words an option as the program does.
func Flag(name option.Name) string {
	flag := strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(string(name), "-$0"))
	return "--" + strings.NewReplacer("concepts", "concept", "onsets", "onset").Replace(flag)
}
