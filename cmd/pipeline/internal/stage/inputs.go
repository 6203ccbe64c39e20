package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/ingest/longform"
	"neurovenn/internal/label"
	"neurovenn/schemas"
)

// Input is one file that was given.
type Input struct {
	Recording   string         `json:"recording,omitempty"`
	Path        string         `json:"path"`
	Task        string         `json:"task,omitempty"`
	Status      schemas.Status `json:"status"`
	Message     string         `json:"message,omitempty"`
	Read        bool           `json:"read"` // by the latest ingest, and not taken from the cache
	Size        int64          `json:"size,omitempty"`
	SHA256      string         `json:"sha256,omitempty"`
	DataDigest  string         `json:"data_digest,omitempty"`
	Rejected    bool           `json:"rejected,omitempty"`     // it is whole, but curation or the filters leave nothing of it
	LabelFolder string         `json:"label_folder,omitempty"` // the absolute one that its labels share, which the tables may leave out
	Entry       string         `json:"cache_entry,omitempty"`
	Stale       string         `json:"stale,omitempty"`    // why an earlier result stands for it
	LastGood    time.Time      `json:"last_good,omitzero"` // when a run last found it whole

	Result  *store.Entry `json:"-"` // nil if it could not be read
	Choices string       `json:"-"` // of the recipe for its result, where that is known
}

// Use makes a cache entry the input's result.
func (i *Input) Use(e *store.Entry) {
	i.Status, i.Message, i.Result = schemas.OK, e.Row.Message, e
	if i.Stale != "" {
		i.Status, i.Message = schemas.Stale, strings.TrimSuffix(i.Stale+"; "+e.Row.Message, "; ")
	}
	i.Entry, i.Size, i.SHA256, i.DataDigest = e.ID(), e.Size, e.SHA256, e.Digest
	labels := make([]string, len(e.Concepts))
	for k, c := range e.Concepts {
		labels[k] = c.Name
	}
	if folder := label.Folder(labels); label.IsPath(folder) {
		i.LabelFolder = folder
	}
}

// InputsKey identifies all that tables take from the inputs.
func (p *Provenance) InputsKey() string {
	var facts []string
	for _, i := range p.Inputs {
		facts = append(facts, i.Recording, i.Task, i.Entry, string(i.Status), i.Message)
	}
	return Digest(facts...)
}

// Judge notes the inputs that have left, tells of each that is stale or not used, and fails if none is used.
func (d *Draft) Judge(allowEmpty bool) error {
	usable := allowEmpty
	for _, input := range d.Now.Inputs {
		if usable = usable || input.Status.Used(); input.Status == schemas.OK {
			continue
		}
		reason := input.Message
		if input.Status == schemas.Stale {
			reason = fmt.Sprintf("%s. Its result of %s stands, until it can be read or %s drops it", input.Stale, input.Age(d.Now.Started),
				d.Spell("ForgetStale"))
		}
		where := shortPath(input.Path)
		if longform.Is(input.Path) && filepath.Base(input.Recording)+filepath.Ext(input.Path) != filepath.Base(input.Path) {
			where += ", " + input.Recording
		}
		d.Warn(fmt.Sprintf("%s (%s): %s", where, input.Status, reason),
			"recording", input.Recording, "path", input.Path, "status", input.Status, "reason", input.Message)
		if input.Status != schemas.Duplicate {
			d.partial = ErrSkipped
		}
	}
	_, gone := Pair(d.Was.Inputs, d.Now.Inputs)
	for _, input := range gone {
		d.Now.Dropped = append(d.Now.Dropped, input.Recording)
	}
	if !usable {
		return errors.New("no recording could be used, so nothing was published")
	}
	return nil
}

// PoolFailed tells of a pool that could not be analysed, while the others could.
func (d *Draft) PoolFailed(pool, reason string) {
	d.Warn(fmt.Sprintf("pool %s (failed): %s", pool, reason), "pool", pool, "reason", reason)
	d.partial = cmp.Or(d.partial, ErrPoolFailed)
}

// shortPath returns a path relative to the working folder, if it lies below it.
func shortPath(path string) string {
	here, hereErr := os.Getwd()
	if rel, err := filepath.Rel(here, path); errors.Join(hereErr, err) == nil && filepath.IsLocal(rel) {
		return rel
	}
	return path
}

// FileInput describes an input that is a table.
func FileInput(ctx context.Context, path string) (input Input, err error) {
	input = Input{Status: schemas.OK, Read: true}
	if input.Path, err = filepath.Abs(path); err != nil {
		return input, err
	}
	input.Size, input.SHA256, err = inputs.SHA256(ctx, path, func() {})
	return input, err
}
