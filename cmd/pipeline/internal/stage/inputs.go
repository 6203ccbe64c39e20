package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/ingest/longform"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Input is one file that was given.
type Input struct {
	Recording   string         `json:"recording,omitempty"`
	Path        string         `json:"path"`
	Table       string         `json:"table,omitempty"` // the name of the table that holds it, where sections may go by that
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
	choices string       // of the recipe for its result, where that is known
}

// Sections returns those that match the input or, if none does, its table.
func (i *Input) Sections(s settings.Settings) []settings.Section {
	if own := s.Reading().Matching(i.Recording, i.Path); own != nil || i.Table == "" {
		return own
	}
	return s.Reading().Matching(i.Table, i.Path)
}

// Under returns the choices that shape the input's result under some settings, and its task.
func (i *Input) Under(s settings.Settings) (own settings.Settings, task string, err error) {
	if own, err = s.With(i.Sections(s)...); err != nil {
		return own, "", fmt.Errorf("%s: %w", i.Recording, err)
	}
	task, own.Reading().Task = own.Reading().Task, ""
	return own, task, nil
}

// Use makes a cache entry the input's result.
func (i *Input) Use(e *store.Entry) {
	i.Status, i.Message, i.Result = schemas.OK, e.Row.Message, e
	if i.Stale != "" {
		i.Status, i.Message = schemas.Stale, strings.TrimSuffix(i.Stale+"; "+e.Row.Message, "; ")
	}
	i.Entry, i.Size, i.SHA256, i.DataDigest = e.ID(), e.Size, e.SHA256, e.Digest
	if folder := label.Folder(recording.Names(e.Concepts)); label.IsPath(folder) {
		i.LabelFolder = folder
	}
}

// AddFile adds an input that is no recording, and returns its checksum. If that cannot be taken, nothing is published.
func (d *Draft) AddFile(ctx context.Context, path string) string {
	abs, absErr := filepath.Abs(path)
	size, sum, err := inputs.SHA256(ctx, path, func() {})
	d.Now.Inputs = append(d.Now.Inputs, Input{Path: abs, Status: schemas.OK, Read: true, Size: size, SHA256: sum})
	d.readFault = cmp.Or(d.readFault, absErr, err)
	return sum
}

// age words how long ago the input was last found whole.
func (i *Input) age(now time.Time) string {
	switch age := now.Sub(i.LastGood); {
	case age < time.Hour:
		return "under an hour ago"
	case age < 23*time.Hour+30*time.Minute:
		return english.Count(int(age.Round(time.Hour).Hours()), "hour") + " ago"
	default:
		return english.Count(int(age.Round(24*time.Hour).Hours()/24), "day") + " ago"
	}
}

func (i *Input) exists() bool {
	_, err := os.Lstat(i.Path)
	return err == nil
}

// Stale words each stale recording, with the age of its result.
func (p *Provenance) Stale() (lines []string) {
	for _, input := range p.Inputs {
		if input.Status == schemas.Stale {
			lines = append(lines, fmt.Sprintf("%s, last read %s: %s", input.Recording, input.age(p.Started), input.Stale))
		}
	}
	return lines
}

// InputsKey identifies all that tables take from the inputs.
func (p *Provenance) InputsKey() string {
	var facts []string
	for _, i := range p.Inputs {
		facts = append(facts, i.Recording, i.Task, i.Entry, string(i.Status), i.Message)
	}
	return Digest(facts...)
}

// Recordings returns the draft's inputs as the analysis takes them.
func (d *Draft) Recordings() (recordings []*analysis.Recording) {
	for _, input := range d.Now.Inputs {
		r := &analysis.Recording{}
		if e := input.Result; e != nil {
			r = &analysis.Recording{Row: e.Row, Result: &e.Result, Tables: e.Tables(), Files: e.Files, Earlier: e.Build != d.Build}
		} else {
			r.Skip(input.Status, input.Message)
		}
		r.Row.Recording, r.Row.Task, r.Row.Status, r.Row.Message = input.Recording, input.Task, input.Status, input.Message
		recordings = append(recordings, r)
	}
	return recordings
}

// Judge gives the inputs the statuses of their recordings, once those have been compared. It notes the inputs
// that have left, tells of each that is stale or not used, and fails if none is used.
func (d *Draft) Judge(recordings []*analysis.Recording, allowEmpty bool) error {
	usable := allowEmpty
	for i, r := range recordings {
		input := &d.Now.Inputs[i]
		input.Status, input.Message = r.Row.Status, r.Row.Message
		if usable = usable || input.Status.Used(); input.Status == schemas.OK {
			continue
		}
		reason := input.Message
		if input.Status == schemas.Stale {
			reason = fmt.Sprintf("%s. Its result of %s stands, until it can be read or %s drops it", input.Stale, input.age(d.Now.Started),
				d.Spell("ForgetStale"))
		}
		here, _ := os.Getwd()
		where := cmp.Or(inputs.Below(here, input.Path), input.Path)
		if longform.Is(input.Path) && filepath.Base(input.Recording)+filepath.Ext(input.Path) != filepath.Base(input.Path) {
			where += ", " + input.Recording
		}
		d.Warn(fmt.Sprintf("%s (%s): %s", where, input.Status, reason),
			"recording", input.Recording, "path", input.Path, "status", input.Status, "reason", input.Message)
		if input.Status != schemas.Duplicate {
			d.partial = ErrSkipped
		}
	}
	_, gone := pair(d.Was.Inputs, d.Now.Inputs)
	d.Now.Dropped = append(d.Now.Dropped, seq.Map(gone, func(i Input) string { return i.Recording })...)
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

// pair returns the earlier input that each present one is, or the zero Input, and the earlier ones that are left over.
// A name changes when the root moves and a path when the study does, so either will do, the path first.
func pair(earlier, present []Input) (same, gone []Input) {
	same, gone = make([]Input, len(present)), earlier
	for _, key := range []func(Input) [2]string{
		func(i Input) [2]string { return [2]string{i.Path, i.Recording} },
		func(i Input) [2]string { return [2]string{i.Path, path.Base(i.Recording)} }, // a table holds several
		func(i Input) [2]string { return [2]string{i.Recording} },
	} {
		unpaired := map[[2]string]int{}
		for i, input := range present {
			if same[i].Recording == "" {
				unpaired[key(input)] = i
			}
		}
		gone = slices.DeleteFunc(slices.Clone(gone), func(input Input) bool {
			i, found := unpaired[key(input)]
			if delete(unpaired, key(input)); found {
				same[i] = input
			}
			return found
		})
	}
	return same, gone
}

// KeepLastGood lets the published result stand for each input that could not be
// read, or fails if it cannot stand. With forget, such results are given up.
func (d *Draft) KeepLastGood(ctx context.Context, forget bool) error {
	d.dropMoved()
	earlier, gone := pair(d.Was.Inputs, d.Now.Inputs)
	d.forget = forget && len(gone) > 0
	for i, last := range earlier {
		input := &d.Now.Inputs[i]
		if input.Result != nil || last.Entry == "" || last.Path != input.Path && last.exists() { // then it is a namesake
			continue
		}
		d.forget = forget
		if forget || input.Rejected {
			continue
		}
		entry, err := d.lastGood(*input, last)
		if err != nil {
			return option.Errorf("%s cannot be read (%s), and its last result cannot stand: %w. Nothing was published; repair that, "+
				"or drop the result with %s",
				input.Recording, input.Message, err, option.Name("ForgetStale"))
		}
		if entry, err = d.Dir.Named(ctx, entry, input.Recording); err != nil {
			return err
		}
		input.Read, input.Stale, input.LastGood = false, input.Message, cmp.Or(last.LastGood, d.Was.Started)
		input.Use(entry)
	}
	return nil
}

// dropMoved removes each unmounted input whose file has turned up under a new name.
func (d *Draft) dropMoved() {
	earlier, _ := pair(d.Was.Inputs, d.Now.Inputs)
	contents, arrived, held := func(i Input) string { return cmp.Or(i.SHA256, i.DataDigest) }, map[string]bool{}, map[string]string{}
	for i, input := range d.Now.Inputs {
		if held[input.Recording] = contents(earlier[i]); input.Status == schemas.OK && earlier[i].Recording == "" {
			arrived[contents(input)] = true
		}
	}
	d.Now.Inputs = slices.DeleteFunc(d.Now.Inputs, func(i Input) bool {
		return cmp.Or(i.Stale, i.Message) == unmounted && arrived[held[i.Recording]]
	})
}

// lastGood returns the published result, if the settings that made it still hold. The program may have changed.
func (d *Draft) lastGood(input, last Input) (*store.Entry, error) {
	entry, err := store.OpenWhole(d.Dir.Path, last.Entry)
	if err != nil || input.choices != "" && input.choices == entry.Choices {
		return entry, err
	}
	then, _, thenErr := last.Under(d.Was.Settings)
	now, _, nowErr := input.Under(d.Now.Settings)
	if err = cmp.Or(thenErr, nowErr, then.Differences(now)); err != nil {
		return nil, fmt.Errorf("it was made with other settings than these: %w", err)
	}
	return entry, nil
}
