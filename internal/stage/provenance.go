package stage

import (
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"neurovenn/ingest/hdf5"
	"neurovenn/internal/settings"
	"neurovenn/internal/store"
	"neurovenn/schemas"
)

const provenanceFile = "provenance.json"

// kind is what an output folder is for. One kind never replaces another.
type kind string

const (
	studyKind kind = "the analysis of recordings"
	tableKind kind = "a diagram recovered from a table"
)

// Provenance says how a generation of results was made.
type Provenance struct {
	Kind     kind              `json:"kind"`
	Command  []string          `json:"command"`
	Started  time.Time         `json:"started"`
	Finished time.Time         `json:"finished"`
	Versions map[string]string `json:"versions"`
	Settings settings.Settings `json:"settings"`
	Stages   []Step            `json:"stages"`
	Inputs   []Input           `json:"inputs"`
}

// Step says when one stage's tables were made, which may be before this run.
type Step struct {
	Stage    string    `json:"stage"`
	Version  string    `json:"version"`
	Finished time.Time `json:"finished"`
	Key      string    `json:"key"` // digest of all that its tables depend on
}

// Input is one file that was given.
type Input struct {
	Recording  string         `json:"recording,omitempty"`
	Path       string         `json:"path"`
	Status     schemas.Status `json:"status"`
	Message    string         `json:"message,omitempty"`
	Read       bool           `json:"read"` // by the latest ingest, and not taken from the cache
	Size       int64          `json:"size,omitempty"`
	SHA256     string         `json:"sha256,omitempty"`
	DataDigest string         `json:"data_digest,omitempty"`
	Entry      string         `json:"cache_entry,omitempty"`
}

func readProvenance(generation *store.Sealed) (p Provenance, err error) {
	if err := generation.Verify(provenanceFile); err != nil {
		return p, err
	}
	return p, store.ReadJSON(generation.Join(provenanceFile), &p)
}

func (p *Provenance) step(stage string) (Step, bool) {
	if i := slices.IndexFunc(p.Stages, func(s Step) bool { return s.Stage == stage }); i >= 0 {
		return p.Stages[i], true
	}
	return Step{}, false
}

// entries returns the ids of the cache entries that the results were made from.
func (p *Provenance) entries() map[string]bool {
	ids := map[string]bool{}
	for _, input := range p.Inputs {
		ids[input.Entry] = true
	}
	return ids
}

// inputsNotIn returns the recordings of p that next lacks.
func (p *Provenance) inputsNotIn(next *Provenance) (names []string) {
	kept := map[string]bool{}
	for _, input := range next.Inputs {
		kept[input.Recording] = true
	}
	for _, input := range p.Inputs {
		if !kept[input.Recording] {
			names = append(names, input.Recording)
		}
	}
	return names
}

func (e *Env) versions() map[string]string {
	versions := map[string]string{
		"neurovenn": e.Version, "go": runtime.Version(), "platform": runtime.GOOS + "/" + runtime.GOARCH, "hdf5": hdf5.Version(),
	}
	if info, ok := debug.ReadBuildInfo(); ok {
		short := map[string]string{"github.com/apache/arrow/go/v17": "arrow", "gonum.org/v1/gonum": "gonum"}
		for _, dep := range info.Deps {
			if name := short[dep.Path]; name != "" {
				versions[name] = dep.Version
			}
		}
	}
	return versions
}
