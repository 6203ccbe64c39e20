package commands

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"neurovenn/analysis/inputs"
	"neurovenn/cmd/pipeline/internal/settings"
	"neurovenn/cmd/pipeline/internal/stage"
	"neurovenn/cmd/pipeline/internal/store"
	"neurovenn/export/private"
	"neurovenn/internal/columnar"
	"neurovenn/internal/english"
	"neurovenn/internal/label"
	"neurovenn/internal/seq"
	"neurovenn/option"
	"neurovenn/schemas"
)

// Export writes the tables of dir into out as plain files, one per table.
// Unless verbatim, they hold no folder of a label and no date.
func Export(ctx context.Context, e *stage.Env, dir, out string, format columnar.Format, verbatim bool) error {
	generation, err := store.Open(dir)
	if err != nil {
		return err
	}
	tables := slices.DeleteFunc(generation.Names(), func(name string) bool { return filepath.Ext(name) != ".parquet" })
	if err := generation.Verify(tables...); err != nil {
		return err
	}
	var in columnar.Folder = generation.Tables()
	if !verbatim {
		if in, err = private.Open(ctx, in); err != nil {
			return err
		}
	}
	err = store.Deliver(out, string(format), func(draft string) error {
		return e.For(ctx, "Exporting", len(tables), func(i int) error {
			file := strings.TrimSuffix(tables[i], "parquet") + string(format)
			return columnar.Convert(ctx, in, tables[i], filepath.Join(draft, file), format)
		})
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Wrote %s: %s", english.Count(len(tables), "table"), filepath.Join(out, "*."+string(format))),
		"tables", len(tables), "out", out)
	return nil
}

// ExportBundle writes the results in dir as a bundle, and notes its codes in the key at keyPath, or else in dir.
func ExportBundle(ctx context.Context, e *stage.Env, dir, out, keyPath string) error {
	was, err := stage.Open(dir, stage.StudyKind)
	if err != nil {
		return err
	}
	keyPath = cmp.Or(keyPath, filepath.Join(dir, KeyFile))
	realKey := store.RealPath(keyPath)
	if inputs.Below(store.RealPath(out), realKey) != "" {
		return option.Errorf("the key %s would go out with the bundle: choose another %s", keyPath, option.Name("Out"))
	}
	whole, err := current(e, dir, was.Inputs)
	if err != nil {
		return err
	}
	names, err := plainNames(ctx, whole)
	if err != nil {
		return err
	}
	// Labs must agree on these choices. PSTHs stay behind, so their bin does not count.
	b, own := &bundle{Settings: was.Settings.Test()}, was.Settings.Ingest
	b.Settings.Ingest.Angles, b.Settings.Ingest.Seed, b.Settings.Ingest.Bin = own.Angles, own.Seed, settings.Default().Ingest.Bin
	var k *key
	err = store.Exclusively(ctx, realKey, func() (err error) { // other exports wait while it gains codes
		if k, err = openKey(realKey); err != nil {
			return err
		}
		for _, input := range whole {
			b.add(k, input)
		}
		return store.WriteJSON(realKey, k)
	})
	if err != nil {
		return err
	}
	err = store.Deliver(out, store.Bundle, func(draft string) error {
		defer e.StartSpinner("Writing the bundle").Stop()
		return b.write(ctx, k, whole, e.Tables(draft, b.Settings.JSON()), e.Jobs)
	})
	if err != nil {
		return err
	}
	e.Info(fmt.Sprintf("Wrote a bundle of %s: %s\nIts key stays with you: %s\n"+
		"These names of concepts, areas and tasks go out as they are:\n  %s", english.Count(len(whole), "recording"), out, keyPath,
		strings.Join(names, "\n  ")), "recordings", len(whole), "out", out, "key", keyPath, "names", names)
	return nil
}

// current returns the inputs that the latest run found whole, with their results.
// A stale one may be a patient whose data were withdrawn.
func current(e *stage.Env, dir string, all []stage.Input) (inputs []stage.Input, err error) {
	for _, input := range all {
		if input.Status == schemas.Stale {
			e.Warn(fmt.Sprintf("%s is stale, and is left out: %s", input.Recording, input.Stale), "recording", input.Recording)
		}
		if input.Status != schemas.OK {
			continue
		}
		if input.Result, err = store.OpenWhole(dir, input.Entry); err != nil {
			return nil, fmt.Errorf("%s is not whole (%w): ingest %s again", dir, err, input.Recording)
		}
		inputs = append(inputs, input)
	}
	if inputs == nil {
		return nil, fmt.Errorf("every recording in %s is stale or was skipped, so there is nothing to bundle", dir)
	}
	return inputs, nil
}

// plainNames returns all the user's text that a bundle holds without a code. Labs are matched
// by it, so a name with a folder or a date is refused: masked, it could match another lab's by chance.
func plainNames(ctx context.Context, inputs []stage.Input) (names []string, err error) {
	kinds := map[string]option.Name{} // with the option that renames each
	for _, input := range inputs {
		kinds[input.Task] = "Task"
		for _, c := range input.Result.Concepts {
			kinds[c.Name] = "ConceptMap"
		}
		err := columnar.Each(ctx, input.Result.Tables(), schemas.Units.Only("area"), func(u *schemas.Unit) { kinds[u.Area] = "UnitList" })
		if err != nil {
			return nil, err
		}
	}
	delete(kinds, "")
	names = slices.SortedFunc(maps.Keys(kinds), label.Compare)
	unsafe := seq.Filter(names, func(name string) bool { return private.Label(name) != name })
	if len(unsafe) > 0 {
		return nil, option.Errorf("a bundle keeps the names of concepts, areas and tasks, and these hold a folder or a date: %s. "+
			"Give them the names that the labs have agreed on with %s, run again, and then export",
			label.List(unsafe, 20), kinds[unsafe[0]])
	}
	return names, nil
}

// KeyFile is the key's name in an output folder.
const KeyFile = "anonymous-key.json"

// key stays with the lab. Codes never change, so a later bundle can be set beside an earlier one.
type key struct {
	Lab        string            `json:"lab"` // random, so that no two labs have a code in common
	Secret     string            `json:"secret"`
	Recordings map[string]string `json:"recordings"` // codes by name
	Subjects   map[string]string `json:"subjects"`
	Sources    map[string]source `json:"sources"` // of Recordings

	last map[string]int // the highest number of each kind of code
}

// source tells a recording from one of the same name in another output folder.
type source struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
}

// openKey reads a key, or makes one if there is none.
func openKey(path string) (*key, error) {
	k := &key{Recordings: map[string]string{}, Subjects: map[string]string{}, Sources: map[string]source{}, last: map[string]int{}}
	switch err := store.ReadJSON(path, k); {
	case errors.Is(err, fs.ErrNotExist):
		k.Lab, k.Secret = strings.ToLower(rand.Text()[:8]), rand.Text()
	case err != nil:
		return nil, err
	case !validCode.MatchString(k.Lab) || k.Secret == "" || k.Recordings == nil || k.Subjects == nil || k.Sources == nil:
		return nil, fmt.Errorf("%s is not the key of a bundle", path)
	}
	return k, nil
}

// recording returns the code of a recording. That stays while either its place or its data do.
func (k *key) recording(input stage.Input) string {
	name, now := input.Recording, source{input.Path, input.DataDigest}
	if then, noted := k.Sources[name]; noted && then.Path != now.Path && then.Digest != now.Digest {
		name += " at " + input.Path
	}
	k.Sources[name] = now
	return k.code(k.Recordings, "r", name)
}

// code returns a name's code, numbering it if it is new. What has no name has no code.
func (k *key) code(codes map[string]string, kind, name string) string {
	if name != "" && codes[name] == "" {
		if k.last[kind] == 0 { // codes may have been taken out by hand
			for _, code := range codes {
				n, _ := strconv.Atoi(strings.TrimPrefix(code, k.Lab+"-"+kind))
				k.last[kind] = max(k.last[kind], n)
			}
		}
		k.last[kind]++
		codes[name] = fmt.Sprintf("%s-%s%04d", k.Lab, kind, k.last[kind])
	}
	return codes[name]
}

// hide returns a text that only tells which texts are equal.
func (k *key) hide(text string) string {
	if text == "" {
		return ""
	}
	mac := hmac.New(sha256.New, []byte(k.Secret))
	mac.Write([]byte(text))
	return fmt.Sprintf("%.8x", mac.Sum(nil))
}
