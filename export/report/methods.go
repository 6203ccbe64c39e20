package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/template"

	"neurovenn/assemblies"
	"neurovenn/features/decode"
	"neurovenn/features/findings"
	"neurovenn/features/groups"
	"neurovenn/features/pool"
	"neurovenn/features/population"
	"neurovenn/features/response"
	"neurovenn/internal/english"
	"neurovenn/recording"
)

// Methods returns paragraphs for a paper, as page/methods.txt words them.
func (s *study) Methods() (paragraphs []string, err error) {
	const paragraphBreak = "\f"
	test, latency := response.Method(s.Total.Blocked > 0)
	methods := template.Must(template.New("methods.txt").Funcs(wording).Funcs(template.FuncMap{
		"paragraph": func() string { return paragraphBreak },
		"limit":     limits,
		"typed":     func(items []string, joint string) string { return shorten(strings.Join(items, joint), maxSetting) },
		"binWidth":  func(s recording.Span) string { return fmt.Sprintf("%.4g", 100*s.Length().Seconds()) },
		"span": func(s recording.Span) string {
			return strings.ReplaceAll(fmt.Sprintf("%g to %g s", s.Start.Seconds(), s.End.Seconds()), "-", "−")
		},
		"testMethod":       func() string { return test },
		"latencyMethod":    func() string { return latency },
		"invarianceMethod": response.InvarianceMethod,
		"sparsenessMethod": groups.SparsenessMethod,
		"similarityMethod": decode.SimilarityMethod,
		"decodingMethod":   decode.Method,
	}).ParseFS(sources, "page/methods.txt"))
	var text strings.Builder
	err = methods.Option("missingkey=error").Execute(&text, s)
	for paragraph := range strings.SplitSeq(text.String(), paragraphBreak) {
		if paragraph = sentences(paragraph); paragraph != "" {
			paragraphs = append(paragraphs, paragraph)
		}
	}
	return paragraphs, err
}

// limits returns the thresholds in force, by the names that the methods use.
func limits() map[string]float64 {
	t := pool.Defaults()
	return map[string]float64{
		"Same": t.Same, "FluctuationUnits": float64(t.FluctuationUnits), "MaxFluctuation": pool.MaxFluctuation,
		"MinObserved": assemblies.MinObserved, "MinWithoutElectrodes": float64(t.Pieces + 1),
		"Resamples": pool.Resamples, "EnoughToResample": pool.EnoughToResample, "MinReplicates": groups.MinReplicates,
		"Draws": population.Draws, "MinShown": population.MinShown, "MinNeurons": findings.MinNeurons,
	}
}

// LowerOrder reports whether some pool was too dense for intersections of the order that was asked for.
func (s *study) LowerOrder() bool {
	return slices.ContainsFunc(s.Pools, func(p *storedPool) bool { return p.Order < s.Settings.Order })
}

// Exclusions lists what was left out.
func (t totals) Exclusions() string {
	of := func(n int, noun, why string) string { return when(n > 0, english.Count(n, noun)+" "+why) }
	return some(applying(
		of(t.Failed+t.Busy, "file", "that could not be read"),
		of(t.Duplicate, "file", "that copied another"),
		of(t.NoiseUnits, "unit", "marked as noise, artifact or unassigned"),
		of(t.FilteredUnits, "unit", "that failed a filter"),
		of(t.FilteredTrials, "trial", "that were filtered or excluded"),
		of(t.BrokenTrials, "trial", "without an onset or a label, or listed twice"),
		of(t.UnobservedTrials, "trial", "during which no unit was recorded"),
		of(t.DroppedSpikes, "spike time", "that were missing, padding or repeats")))
}

// CoreMethods describes the methods of the recovery core that the pools name.
func (s *study) CoreMethods() string {
	used := func(method string) bool {
		return slices.ContainsFunc(s.Pools, func(p *storedPool) bool { return strings.Contains(p.row.Method, method) })
	}
	return strings.Join(applying(
		when(used("spectral"), "spectral decomposition of the intersection tensor"),
		when(used("pursuit"), "a greedy search for regions whose sizes were fitted by non-negative least squares")), " or ")
}

// maxSetting bounds the bytes of one typed setting on the page.
const maxSetting = 2000

// setting is one flag of one stage.
type setting struct{ Stage, Flag, Value string }

// Flags lists the stored settings of the stages that the page shows.
func (s *study) Flags() ([]setting, error) {
	var stored struct{ Ingest, Intersect, Recover, Decode map[string]json.RawMessage }
	if err := json.Unmarshal([]byte(cmp.Or(s.Settings.JSON, "{}")), &stored); err != nil {
		return nil, fmt.Errorf("the stored settings: %w", err)
	}
	var flags []setting
	add := func(stage string, values map[string]json.RawMessage) {
		for _, flag := range slices.Sorted(maps.Keys(values)) {
			flags = append(flags, setting{stage, flag, shorten(asTyped(values[flag]), maxSetting)})
		}
	}
	add("ingest", stored.Ingest)
	if s.Settings.Pooling != "" {
		flags = append(flags, setting{"ingest", "pool", s.Settings.Pooling})
	}
	add("intersect", stored.Intersect)
	add("recover", stored.Recover)
	add("decode", stored.Decode)
	return flags, nil
}

// asTyped writes a stored string, list of strings, file or number.
func asTyped(value json.RawMessage) string {
	var word string
	var words []string
	var file struct{ SHA256 string }
	switch {
	case json.Unmarshal(value, &word) == nil:
		return word
	case json.Unmarshal(value, &words) == nil:
		return strings.Join(words, ", ")
	case json.Unmarshal(value, &file) == nil:
		return "a file with SHA-256 " + file.SHA256
	}
	return string(value)
}
