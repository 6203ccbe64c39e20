package stage

import (
	"encoding/json"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"neurovenn/analysis"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/ingest/hdf5"
	"neurovenn/internal/seq"
	"neurovenn/schemas"
)

// The files of a generation that are no tables.
const (
	ProvenanceFile = "provenance.json"
	ReportFile     = "report.html"
)

// The stages, as schemas.Groups names them.
const (
	Ingest    = analysis.Ingest
	Intersect = analysis.Intersect
	Recover   = analysis.Recover
	Decode    = analysis.Decode
	Report    = "report" // writes ReportFile, and no table
	Compare   = "compare"
	Latents   = "latents"
	Memory    = "memory"
)

// Kind is what an output folder is for. One kind never replaces another.
type Kind string

// The kinds, as provenance stores them.
const (
	StudyKind   Kind = "the analysis of recordings"
	TableKind   Kind = "a diagram recovered from a table"
	GraphKind   Kind = "assemblies built for a graph"
	CompareKind Kind = "a comparison of two conditions"
	LatentsKind Kind = "latent dynamics"
)

// writers are the commands that write each kind.
var writers = map[Kind]string{
	StudyKind: "run or ingest", TableKind: "recover", GraphKind: "realize", CompareKind: "compare", LatentsKind: "latents",
}

// FilesOf returns the names that the stages publish.
func FilesOf(stages ...string) []string {
	var files []string
	if slices.Contains(stages, Report) {
		files = append(files, ReportFile)
	}
	for _, group := range schemas.Groups() {
		if stage, _, _ := strings.Cut(group.Command, " --"); slices.Contains(stages, stage) {
			for _, table := range group.Tables {
				files = append(files, table.File())
			}
		}
	}
	return files
}

// Results is what an output folder publishes now.
type Results struct {
	*store.Sealed
	Provenance
	Folder string // as the user named it
}

// Open returns the results in an output folder, which must be of one of the kinds, if any are given.
func Open(dir string, kinds ...Kind) (r Results, err error) {
	r.Folder = dir
	if r.Sealed, err = store.Open(dir); err != nil {
		return r, err
	}
	if err := r.Verify(ProvenanceFile); err != nil {
		return r, err
	}
	if err := store.ReadJSON(r.Join(ProvenanceFile), &r.Provenance); err != nil || kinds == nil || slices.Contains(kinds, r.Kind) {
		return r, err
	}
	commands := seq.Map(kinds, func(kind Kind) string { return writers[kind] })
	list := strings.Join(commands, " or ")
	return r, fmt.Errorf("%s holds %s, not the output of %s", dir, r.Kind, strings.Replace(list, " or ", ", ", len(commands)-1))
}

// Provenance says how a generation of results was made.
type Provenance struct {
	Kind     Kind              `json:"kind"`
	Command  []string          `json:"command"`
	Started  time.Time         `json:"started"`
	Finished time.Time         `json:"finished"`
	Versions map[string]string `json:"versions"`
	Settings settings.Settings `json:"settings"`
	Stages   []Step            `json:"stages"`
	Inputs   []Input           `json:"inputs"`
	Dropped  []string          `json:"dropped,omitempty"` // recordings that had left the inputs by the latest ingest

	Summary map[string]json.RawMessage `json:"summary"` // the latest command's, as text and as facts
}

// Step says when one stage's tables were made, which may be before this run.
type Step struct {
	Stage    string    `json:"stage"`
	Version  string    `json:"version"`
	Finished time.Time `json:"finished"`
	Key      string    `json:"key"` // digest of all that its tables depend on
}

// Step returns how a stage was made, or the zero Step.
func (p *Provenance) Step(stage string) Step {
	if i := slices.IndexFunc(p.Stages, func(s Step) bool { return s.Stage == stage }); i >= 0 {
		return p.Stages[i]
	}
	return Step{}
}

// Has reports whether a stage was made.
func (p *Provenance) Has(stage string) bool { return p.Step(stage).Stage != "" }

// Entries returns the ids of the cache entries that the results were made from.
func (p *Provenance) Entries() map[string]bool {
	return seq.Set(p.Inputs, func(i Input) string { return i.Entry })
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
