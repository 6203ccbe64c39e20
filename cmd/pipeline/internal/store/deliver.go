package store

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/option"
	"neurovenn/schemas"
)

const receiptPrefix = ".neurovenn-"

// Bundle is the kind of delivery that leaves the lab as a whole folder, and so shares that with nothing.
const Bundle = "bundle"

// receipt lists the files that we delivered to a folder, each with the
// checksums that it may have.
type receipt map[string][]string

// Deliver puts plain files, with no links, into a folder that may hold anything.
// write makes the files in a draft. They replace those of the last
// delivery of this kind, but never a file that someone else wrote or edited.
func Deliver(dir, kind string, write func(draft string) error) (err error) {
	if err := outsideBundles(dir); err != nil && kind != Bundle {
		return err
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	own := filepath.Join(dir, receiptPrefix+kind)
	lock, err := takeLock(dir, own+".lock")
	if err != nil {
		return err
	}
	draft := own + ".draft"
	defer func() { err = errors.Join(err, os.RemoveAll(draft), lock.Close()) }()

	old := receipt{}
	if err := ReadJSON(own+".json", &old); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if kind == Bundle {
		err = old.coversAll(dir)
	}
	if err := errors.Join(err, os.RemoveAll(draft), os.Mkdir(draft, 0o777)); err != nil {
		return err
	}
	if err := write(draft); err != nil {
		return err
	}
	sealed, err := seal(draft, schemas.FormatVersion)
	if err == nil {
		err = flushAll(sealed)
	}
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(sealed.Files)) {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil && !old.covers(dir, name) {
			return option.Errorf("%s is in the way, and this command did not write it as it is: move it, or choose another %s",
				filepath.Join(dir, name), option.Name("Out"))
		}
	}
	// The receipt covers both deliveries until the last file is in place.
	both, next := maps.Clone(old), receipt{}
	for name, sum := range sealed.Files {
		both[name], next[name] = append(both[name], sum), []string{sum}
	}
	if err := WriteJSON(own+".json", both); err != nil {
		return err
	}
	for name := range both {
		path := filepath.Join(dir, name)
		if next[name] != nil {
			err = errors.Join(err, os.MkdirAll(filepath.Dir(path), 0o777), os.Rename(sealed.Join(name), path))
		} else if old.covers(dir, name) {
			err = errors.Join(err, os.Remove(path))
		}
	}
	if err != nil {
		return err
	}
	return WriteJSON(own+".json", next)
}

// Delivered reports whether dir still holds a file of a delivery of this kind.
func Delivered(dir, kind string) bool {
	var files receipt
	_ = ReadJSON(filepath.Join(dir, receiptPrefix+kind+".json"), &files) // most folders have none
	for name := range files {
		if _, err := os.Lstat(filepath.Join(dir, name)); err == nil {
			return true
		}
	}
	return false
}

// outsideBundles refuses a folder that is a bundle's, or lies in one.
func outsideBundles(dir string) error {
	for above := RealPath(dir); above != filepath.Dir(above); above = filepath.Dir(above) {
		if Delivered(above, Bundle) {
			return option.Errorf("%s holds an anonymous bundle, with which these files would go out: choose another %s",
				above, option.Name("Out"))
		}
	}
	return nil
}

// coversAll refuses a bundle's folder that holds a file of any other origin.
func (r receipt) coversAll(dir string) error {
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || strings.HasPrefix(name, receiptPrefix+Bundle) || r.covers(dir, name) {
			return err
		}
		return option.Errorf("%s holds %s, which would go out with the bundle: remove it, or give %s a folder of its own", dir, name,
			option.Name("Out"))
	})
}

func (r receipt) covers(dir, name string) bool {
	path := filepath.Join(dir, name)
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || !filepath.IsLocal(name) {
		return false
	}
	sum, err := Checksum(path)
	return err == nil && slices.Contains(r[name], sum)
}
