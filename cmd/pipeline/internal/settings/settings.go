// Package settings holds the choices that shape the tables.
package settings

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"neurovenn/assemblies"
	"neurovenn/assemblies/graph"
	"neurovenn/assemblies/memory"
	"neurovenn/features/decode"
	"neurovenn/features/groups"
	"neurovenn/features/latent"
	"neurovenn/features/pool"
	"neurovenn/features/response"
	"neurovenn/ingest/lists"
	"neurovenn/option"
	"neurovenn/recording"
)

// Settings are the choices of each stage; nil for a stage that is not run.
// As JSON they are stored with every table, under the flags' names.
type Settings struct {
	Ingest    *Ingest         `json:"ingest,omitempty"`
	Pool      pool.Pooling    `json:"pool,omitempty"`
	Intersect *Intersect      `json:"intersect,omitempty"`
	Recover   *Recover        `json:"recover,omitempty"`
	Decode    *decode.Options `json:"decode,omitempty"`
	Compare   *Compare        `json:"compare,omitempty"`
	Latents   *Latents        `json:"latents,omitempty"`
	Memory    *Memory         `json:"memory,omitempty"`
	Realize   *graph.Options  `json:"realize,omitempty"`
}

// Ingest are the choices that shape one recording's result.
type Ingest struct {
	Reading
	Window    Span               `json:"window"`
	Baseline  Span               `json:"baseline"`
	Bin       float64            `json:"bin"`
	Alpha     float64            `json:"alpha"`
	Criterion response.Criterion `json:"criterion"`
	Angles    bool               `json:"angles,omitempty"`
	Seed      uint64             `json:"seed"`
}

// Testing returns how to count and test each unit.
func (s *Ingest) Testing() response.Options {
	return response.Options{
		Window: recording.Span(s.Window), Baseline: recording.Span(s.Baseline), Bin: recording.Seconds(s.Bin),
		Alpha: s.Alpha, Criterion: s.Criterion, Seed: s.Seed,
	}
}

// Intersect are the choices of the stage that estimates intersections.
type Intersect struct {
	Order    int     `json:"order"`
	FDR      float64 `json:"fdr"`
	Shuffles int     `json:"shuffles"`
	Seed     uint64  `json:"seed"`
	Relations
}

// Relations are the pairs of concepts whose groups are compared.
type Relations struct {
	Pairs   File          `json:"pairs,omitzero"`
	Related *groups.Pairs `json:"-"` // the contents of Pairs, after Read
}

// Read reads the file of pairs, if one is named, and takes its checksum.
func (s *Relations) Read(ctx context.Context) (err error) {
	if s.Pairs.Path == "" {
		return nil
	}
	if err = s.Pairs.Digest(ctx); err == nil {
		s.Related, err = lists.ReadPairs(s.Pairs.Path)
	}
	return cmp.Or(err, s.Pairs.Unchanged())
}

// Recover are the choices of the stage that finds the diagram.
type Recover struct {
	Method assemblies.Method `json:"method"`
	Effort float64           `json:"effort,omitempty"`
	Absent lists.Absent      `json:"absent,omitempty"`
	Seed   uint64            `json:"seed"`
}

// Compare are the choices of a comparison, and of its two conditions.
type Compare struct {
	FDR       float64 `json:"fdr"`
	SameUnits bool    `json:"same-units"`
	Seed      uint64  `json:"seed"`
	Relations
	Before *Ingest `json:"before"`
	After  *Ingest `json:"after"`
}

// Memory are the choices of `pipeline memory`.
type Memory struct {
	memory.ProbeOptions
	Shared   bool `json:"shared"`
	Capacity bool `json:"capacity"`
}

// Latents are the choices of `pipeline latents`.
type Latents struct {
	Reading
	Bin      float64       `json:"bin"`
	Seed     uint64        `json:"seed"`
	Window   Span          `json:"window,omitzero"` // zero for trials that run from start to stop
	Models   []latent.Kind `json:"model,omitempty"`
	Dims     []int         `json:"dims,omitempty"`
	HeldOut  float64       `json:"held-out,omitempty"`
	MaxSteps int           `json:"steps,omitempty"`
	Apply    string        `json:"apply,omitempty"` // checksum of the saved models
}

// Binning returns how to cut trials into bins.
func (s *Latents) Binning() latent.Binning {
	return latent.Binning{Bin: recording.Seconds(s.Bin), Window: recording.Span(s.Window)}
}

// DefaultFDR is the false discovery rate of findings and changes.
const DefaultFDR = 0.05

// Default returns the default settings of every stage.
func Default() Settings {
	test := response.DefaultOptions()
	return Settings{
		Ingest: &Ingest{
			Window: Span(test.Window), Baseline: Span(test.Baseline), Bin: test.Bin.Seconds(),
			Alpha: test.Alpha, Criterion: test.Criterion,
		},
		Pool:      pool.Auto,
		Intersect: &Intersect{Order: 3, FDR: DefaultFDR, Shuffles: pool.DefaultShuffles},
		Recover:   &Recover{Method: assemblies.Auto},
	}
}

// Test returns only the choices that say what a response is, and where it is pooled.
func (s Settings) Test() Settings {
	in := s.Ingest
	return Settings{Ingest: &Ingest{Window: in.Window, Baseline: in.Baseline, Alpha: in.Alpha, Criterion: in.Criterion}, Pool: s.Pool}
}

// maxSeconds keeps a typed time within what a recording.Time can hold.
const minBin, maxSeconds = 1e-4, 1e6

// Validate finds the faults that show without opening a recording.
func (s Settings) Validate() (err error) {
	switch {
	case s.Latents != nil:
		return cmp.Or(s.Latents.validate(), s.validateLayouts())
	case s.Compare != nil:
		return checkFDR(s.Compare.FDR)
	case s.Intersect != nil:
		err = cmp.Or(option.Within("Order", s.Intersect.Order, assemblies.MinOrder, assemblies.MaxOrder), checkFDR(s.Intersect.FDR),
			option.Within("Shuffles", s.Intersect.Shuffles, 1, pool.MaxShuffles))
	}
	if err != nil || s.Ingest == nil {
		return err
	}
	if !(s.Ingest.Bin > 0 && s.Ingest.Bin <= maxSeconds) {
		return option.Errorf("%s is %g, but must be a positive number of seconds", option.Name("Bin"), s.Ingest.Bin)
	}
	return cmp.Or(s.Ingest.Testing().Validate(), s.validateLayouts())
}

func checkFDR(fdr float64) error {
	if !(fdr > 0 && fdr < 1) {
		return option.Errorf("%s is %g, but must lie between 0 and 1", option.Name("FDR"), fdr)
	}
	return nil
}

func (s *Latents) validate() (err error) {
	switch {
	case !(s.Bin >= minBin && s.Bin <= maxSeconds):
		return option.Errorf("%s is %g, but must be at least %g seconds", option.Name("Bin"), s.Bin, minBin)
	case s.Window != Span{} && recording.Span(s.Window).Length() < 2*s.Binning().Bin:
		return option.Errorf("%s %s must hold at least two bins of %g s", option.Name("Window"), s.Window, s.Bin)
	case !(s.HeldOut > 0 && s.HeldOut <= 0.5):
		return option.Errorf("%s is %g, but must be above 0 and at most 0.5", option.Name("HeldOut"), s.HeldOut)
	case s.MaxSteps < 0:
		return option.Errorf("%s is %d, but must be positive", option.Name("MaxSteps"), s.MaxSteps)
	}
	for _, kind := range s.Models {
		if (latent.Options{Kind: kind, Dims: 1}).Validate() != nil || kind == "" {
			return option.Errorf("%s is %q, but must be plds, pflds or svae", option.Name("Models"), kind)
		}
	}
	for _, dims := range s.Dims {
		err = cmp.Or(err, option.Within("Dims", dims, 1, latent.MaxDims))
	}
	return err
}

// JSON returns valid settings as they are stored.
func (s Settings) JSON() string {
	text, _ := json.Marshal(s) // only NaN could fail, and Validate refuses it
	return string(text)
}

// Differences names each choice of reading, testing or pooling that s and other make
// differently, with both values. It returns nil if there is none.
func (s Settings) Differences(other Settings) (found error) {
	add := func(name option.Name, a, b string) {
		if a != b && found == nil {
			found = option.Errorf("%s is %s and %s", name, a, b)
		} else if a != b {
			found = option.Errorf("%w; %s is %s and %s", found, name, a, b)
		}
	}
	a, b := reflect.ValueOf(s.Ingest).Elem(), reflect.ValueOf(other.Ingest).Elem()
	if s.Latents != nil {
		a, b = reflect.ValueOf(*s.Latents), reflect.ValueOf(*other.Latents)
	}
	for _, field := range reflect.VisibleFields(a.Type()) {
		if !field.Anonymous {
			add(option.Name(field.Name), stored(a.FieldByIndex(field.Index)), stored(b.FieldByIndex(field.Index)))
		}
	}
	add("Pool", string(s.Pool), string(other.Pool))
	return found
}

// stored returns a choice as JSON.
func stored(value reflect.Value) string {
	text, _ := json.Marshal(value.Interface())
	if slices.Contains([]string{`""`, "null", "[]", `{"sha256":""}`}, string(text)) {
		return "unset"
	}
	return string(text)
}

// Span is a flag of the form START:END, in seconds.
type Span recording.Span

// Set parses the flag.
func (s *Span) Set(text string) error {
	first, second, _ := strings.Cut(text, ":")
	start, startErr := strconv.ParseFloat(strings.TrimSpace(first), 64)
	end, endErr := strconv.ParseFloat(strings.TrimSpace(second), 64)
	if startErr != nil || endErr != nil || !(math.Abs(start) <= maxSeconds && math.Abs(end) <= maxSeconds) {
		return errors.New("want START:END in seconds from onset, such as 0.2:1")
	}
	*s = Span{recording.Seconds(start), recording.Seconds(end)}
	return nil
}

func (s Span) String() string { return fmt.Sprintf("%g:%g", s.Start.Seconds(), s.End.Seconds()) }

// Type names the value in help.
func (Span) Type() string { return "START:END" }

// MarshalText returns the span as it is typed.
func (s Span) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (s *Span) UnmarshalText(text []byte) error { return s.Set(string(text)) }
