package settings

import (
	"context"
	"fmt"
	"path"
	"reflect"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"neurovenn/analysis"
	"neurovenn/analysis/inputs"
	"neurovenn/ingest"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/recording"
)

// Reading says how recordings are read.
type Reading struct {
	Layout
	Sections []Section `json:"input,omitempty"`
}

// Layouts returns the common layout, and that of each section.
func (r *Reading) Layouts() []*Layout {
	layouts := []*Layout{&r.Layout}
	for i := range r.Sections {
		layouts = append(layouts, &r.Sections[i].Layout)
	}
	return layouts
}

// Matching returns the sections that match a recording.
func (r *Reading) Matching(name, file string) []Section {
	return seq.Filter(r.Sections, func(s Section) bool { return s.Matches(name, file) })
}

// Layout are the choices that may differ between the recordings of a run: where
// things are in a file, which of them to keep, and for which task.
type Layout struct {
	Table      string   `json:"table,omitempty"`
	Concepts   []string `json:"concept,omitempty"`
	Stimuli    []string `json:"stimulus,omitempty"`
	Onsets     []string `json:"onset,omitempty"`
	Spikes     string   `json:"spikes,omitempty"`
	Clusters   string   `json:"clusters,omitempty"`
	TimeUnit   string   `json:"time-unit,omitempty"`
	OnsetUnit  string   `json:"onset-unit,omitempty"`
	OnsetShift float64  `json:"onset-shift,omitempty"`
	Units      []string `json:"units,omitempty"`
	Trials     []string `json:"trials,omitempty"`
	Exclude    []string `json:"exclude,omitempty"`
	TrialList  File     `json:"trial-list,omitzero"`
	UnitList   File     `json:"unit-list,omitzero"`
	ConceptMap File     `json:"concept-map,omitzero"`
	Task       string   `json:"task,omitempty"`
}

// Files returns the typed tables that l may name.
func (l *Layout) Files() []*File { return []*File{&l.TrialList, &l.UnitList, &l.ConceptMap} }

// File names a typed table. Only its contents shape the results,
// so only their checksum is stored.
type File struct {
	Path   string `json:"-"`
	SHA256 string `json:"sha256"`

	stamp inputs.Stamp // from before the checksum was taken
}

// Digest fills in the checksum of the file, if one is named.
func (f *File) Digest(ctx context.Context) (err error) {
	if f.Path == "" {
		return nil
	}
	f.stamp, _ = inputs.NewStamp(f.Path) // reading it will tell why not
	_, f.SHA256, err = inputs.SHA256(ctx, f.Path, func() {})
	return err
}

// Unchanged fails if the file was written to since Digest: what was read of it
// meanwhile would be cached under the checksum of other contents.
func (f *File) Unchanged() error {
	if !f.stamp.Holds() {
		return fmt.Errorf("%s changed during the run, so nothing was published: run again", f.Path)
	}
	return nil
}

// Section gives some recordings choices of their own: those that are not zero,
// and those that Unset lists by their stored names.
type Section struct {
	Match string `json:"match"`
	Layout
	Unset []string `json:"unset,omitempty"`
}

// Matches reports whether the glob fits a recording's path below the root, with
// or without its file's extension, or a folder that holds it.
func (s Section) Matches(name, file string) bool {
	glob := path.Clean(s.Match)
	return doublestar.MatchUnvalidated(glob, name+path.Ext(file)) || doublestar.MatchUnvalidated(glob, name) ||
		doublestar.MatchUnvalidated(glob+"/**", name)
}

// Reading returns that of the stage which starts from recordings.
func (s Settings) Reading() *Reading {
	if s.Latents != nil {
		return &s.Latents.Reading
	}
	return &s.Ingest.Reading
}

// Options returns how to read the recording of the given name below root, by the common layout.
func (s Settings) Options(name, root string) ingest.Options {
	l := s.Reading()
	o := ingest.Options{
		Table: l.Table, Concepts: l.Concepts, Stimuli: l.Stimuli, Onsets: l.Onsets, Spikes: l.Spikes, Clusters: l.Clusters,
		TimeUnit: l.TimeUnit, OnsetUnit: l.OnsetUnit, OnsetShift: l.OnsetShift, Units: l.Units, Trials: l.Trials, Exclude: l.Exclude,
		TrialList: l.TrialList.Path, UnitList: l.UnitList.Path, ConceptMap: l.ConceptMap.Path, Name: name, Root: root,
	}
	if s.Latents == nil {
		o.Reach = s.Ingest.Testing().Reach()
		return o
	}
	o.Reach, o.ToStop, o.ConceptsOptional = recording.Span(s.Latents.Window), s.Latents.Window == Span{}, true
	if o.ToStop {
		o.Reach.End = s.Latents.Binning().Bin
	}
	return o
}

// With returns a copy of the choices that shape a recording's own result, with those of some sections in its layout.
func (s Settings) With(sections ...Section) (own Settings, err error) {
	if s.Latents != nil {
		own.Latents = new(*s.Latents)
	} else {
		own.Ingest = new(*s.Ingest)
	}
	own.Reading().Sections = nil
	setters := map[string]string{} // the section that made each choice so far
	for _, section := range sections {
		for field, choice := range reflect.ValueOf(section.Layout).Fields() {
			key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			if choice.IsZero() && !slices.Contains(section.Unset, key) {
				continue
			}
			value := reflect.ValueOf(&own.Reading().Layout).Elem().FieldByIndex(field.Index)
			if other, taken := setters[key]; taken && stored(value) != stored(choice) {
				return own, fmt.Errorf("the [[input]] sections %q and %q both match it, and differ in %s: narrow one, "+
					"or set the default at the top of the file", other, section.Match, key)
			}
			value.Set(choice)
			setters[key] = section.Match
		}
	}
	return own, nil
}

func (s Settings) validateLayouts() error {
	if task := s.Reading().Task; task == analysis.CommonPool || strings.Contains(task, "/") {
		return option.Errorf("%s is %q, but it names a pool, so it cannot be %q or hold a slash",
			option.Name("Task"), task, analysis.CommonPool)
	}
	if err := s.Options("", "").Validate(); err != nil {
		return err
	}
	for _, section := range s.Reading().Sections {
		own, _ := s.With(section) // one section has no rival
		err := own.validateLayouts()
		if section.Match == "" || path.IsAbs(section.Match) || !doublestar.ValidatePattern(section.Match) {
			err = fmt.Errorf("match must be a glob on the path below the root, such as %q", "p01/*")
		}
		if err != nil {
			return fmt.Errorf("[[input]] %q: %w", section.Match, err)
		}
	}
	return nil
}
