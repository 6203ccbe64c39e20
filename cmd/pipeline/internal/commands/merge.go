package commands

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"

	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/features/pool"
	"neurovenn/internal/parallel"
	"neurovenn/internal/seq"
	"neurovenn/option"
)

// Merge joins the ingest results of the output folders or bundles that are r's inputs, as if one call had read all
// their recordings, and goes on through the stages that r has settings for. A pooling of "" keeps that of the parts.
func Merge(ctx context.Context, e *stage.Env, r stage.Request) error {
	common, all, err := openParts(ctx, r.Inputs, r.Settings.Pool)
	if err != nil {
		return err
	}
	r.Settings.Ingest, r.Settings.Pool = common.Ingest, common.Pool
	return ingestInto(ctx, e, r, func(d *stage.Draft) error { return adopt(ctx, d, all, r.ForgetStale) })
}

// partInput is a recording of one part. That of a bundle has its Result from the start.
type partInput struct {
	stage.Input
	part string
}

func (i partInput) bundled() bool { return i.Result != nil }

// openPart returns the settings and the recordings of an output folder or a bundle.
func openPart(ctx context.Context, part string) (s settings.Settings, inputs []partInput, err error) {
	if _, err := os.Stat(filepath.Join(part, manifestFile)); err != nil {
		p, err := stage.Open(part, stage.StudyKind)
		return p.Settings, seq.Map(p.Inputs, func(input stage.Input) partInput { return partInput{input, part} }), err
	}
	b, err := openBundle(ctx, part)
	if err != nil {
		return s, nil, err
	}
	folder, err := filepath.Abs(part)
	for i, r := range b.Recordings {
		input := stage.Input{Recording: filepath.Base(folder) + "/" + r.Code, Path: folder, Task: r.Task, Result: b.entry(i)}
		inputs = append(inputs, partInput{input, part})
	}
	return b.Settings, inputs, err
}

// openParts returns the parts' common settings, and their recordings in order of name.
func openParts(ctx context.Context, parts []string, pooling pool.Pooling) (common settings.Settings, all []partInput, err error) {
	var kinds []*partKind
	bundled := map[string]string{} // by code, its bundle
	for _, part := range parts {
		s, inputs, err := openPart(ctx, part)
		if err != nil {
			return common, nil, err
		}
		for _, input := range inputs {
			if code := path.Base(input.Recording); input.bundled() {
				if other, twice := bundled[code]; twice {
					return common, nil, fmt.Errorf("%s and %s both hold the recording %s: give only the latest bundle of a study",
						other, part, code)
				}
				bundled[code] = part
			}
		}
		own := settings.Settings{Ingest: s.Ingest, Pool: cmp.Or(pooling, s.Pool)}
		at := slices.IndexFunc(kinds, func(k *partKind) bool { return k.settings.JSON() == own.JSON() })
		if at < 0 {
			at, kinds = len(kinds), append(kinds, &partKind{part: part, settings: own})
		}
		kinds[at].inputs, all = append(kinds[at].inputs, inputs...), append(all, inputs...)
	}
	if common, err = unite(kinds); err != nil {
		return common, nil, err
	}
	slices.SortStableFunc(all, func(a, b partInput) int { return cmp.Compare(a.Recording, b.Recording) })
	for i := 1; i < len(all); i++ {
		if a, b := all[i-1], all[i]; a.Recording == b.Recording {
			return common, nil, option.Errorf("%s and %s both hold a recording named %q: "+
				"give each part once, and ingest them all with the same %s", a.part, b.part, a.Recording, option.Name("Root"))
		}
	}
	return common, all, nil
}

// adopt makes the parts' recordings those of a draft, and puts their results into its cache.
func adopt(ctx context.Context, d *stage.Draft, all []partInput, forgetStale bool) error {
	published := d.Was.Entries()
	d.Now.Inputs = make([]stage.Input, len(all))
	err := parallel.For(ctx, len(all), d.Jobs, func(_, i int) (err error) {
		var entry *store.Entry
		input := all[i]
		if input.Read = !published[input.Entry]; input.bundled() {
			entry, err = d.Dir.Named(ctx, input.Result, input.Recording)
		} else if input.Entry != "" {
			if entry, err = store.OpenWhole(input.part, input.Entry); err != nil {
				return fmt.Errorf("%s is not whole (%w): copy all of the folder, or ingest %s again", input.part, err, input.Recording)
			}
			entry, err = d.Dir.Adopt(entry)
		}
		if entry != nil {
			input.Use(entry)
		}
		d.Now.Inputs[i] = input.Input
		return err
	})
	if err != nil {
		return err
	}
	return d.KeepLastGood(ctx, forgetStale)
}

// partKind is the parts that were made with the same settings.
type partKind struct {
	part     string // the first
	settings settings.Settings
	inputs   []partInput
}

var globSign = regexp.MustCompile(`[*?\[\]{}\\]`)

// unite returns settings that would have given every recording its result. Parts
// must test and pool alike, and those that share a task must read its recordings alike.
func unite(kinds []*partKind) (settings.Settings, error) {
	if len(kinds) == 1 {
		return kinds[0].settings, nil
	}
	common := kinds[0].withoutLayouts()
	for _, k := range kinds {
		for _, other := range kinds {
			if err := k.differences(other); err != nil {
				return common, fmt.Errorf("%s and %s were made with different settings: %w", k.part, other.part, err)
			}
		}
		for _, input := range k.inputs {
			own, task, err := input.Under(k.settings)
			if own.Ingest.Task = cmp.Or(task, input.Task); err != nil {
				return common, err
			}
			match := globSign.ReplaceAllString(input.Recording, `\$0`)
			common.Ingest.Sections = append(common.Ingest.Sections, settings.Section{Match: match, Layout: own.Ingest.Layout})
		}
	}
	slices.SortFunc(common.Ingest.Sections, func(a, b settings.Section) int { return cmp.Compare(a.Match, b.Match) })
	return common, nil
}

func (k *partKind) withoutLayouts() settings.Settings {
	test := *k.settings.Ingest
	test.Reading = settings.Reading{}
	return settings.Settings{Ingest: &test, Pool: k.settings.Pool}
}

func (k *partKind) differences(other *partKind) error {
	tasks := map[string]bool{}
	for _, input := range other.inputs {
		tasks[input.Task] = tasks[input.Task] || !input.bundled() // a bundle does not tell how it was read
	}
	for _, input := range k.inputs {
		if !tasks[input.Task] || input.bundled() {
			continue
		}
		ours, _, ourErr := input.Under(k.settings)
		theirs, _, theirErr := input.Under(other.settings)
		if err := cmp.Or(ourErr, theirErr, ours.Differences(theirs)); err != nil {
			return err
		}
	}
	return k.withoutLayouts().Differences(other.withoutLayouts())
}
