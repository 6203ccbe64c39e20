package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"neurovenn/option"
)

// published returns the current generation, which is empty if there is none.
func (d *Dir) published() *Sealed {
	if current, err := Open(d.Path); err == nil {
		return current
	}
	return &Sealed{}
}

// isOurLink reports whether DIR/name is a link of the kind that we make.
func (d *Dir) isOurLink(name string) bool {
	target, err := os.Readlink(d.public(name))
	if name == currentLink {
		return err == nil && strings.HasPrefix(target, filepath.Join(privateDir, runPrefix))
	}
	return err == nil && target == filepath.Join(currentLink, name)
}

// link points DIR/name at target, in place of any file, link or folder.
func (d *Dir) link(name, target string) error {
	draft, path := d.draftName(), d.public(name)
	if err := symlink(d.Path, target, draft); err != nil {
		return err
	}
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return d.replace(path, draft)
	}
	return os.Rename(draft, path)
}

// replace moves a draft to a path that may be a folder, and what was there to a
// draft. That is one step where the file system can exchange two names. Elsewhere
// the path is missing for an instant.
func (d *Dir) replace(path, draft string) error {
	if system.exchange(draft, path) == nil {
		return nil
	}
	aside := d.draftName()
	if err := os.Rename(path, aside); err != nil && !errors.Is(err, os.ErrNotExist) {
		return err
	}
	err := os.Rename(draft, path)
	if err != nil {
		_ = os.Rename(aside, path) // if there was one
	}
	return err
}

// linkTables points each name of a generation that is wanted through the current link.
func (d *Dir) linkTables(s *Sealed, wanted func(name string) bool) (err error) {
	for _, name := range s.Names() {
		if err == nil && wanted(name) {
			err = d.link(name, filepath.Join(currentLink, name))
		}
	}
	return err
}

// checkOurs refuses a folder in which someone else's file has one of our names.
func (d *Dir) checkOurs(names []string) error {
	for _, name := range append(slices.Clone(names), currentLink) {
		_, err := os.Lstat(d.public(name))
		if !errors.Is(err, fs.ErrNotExist) && !d.isOurLink(name) && !d.isUnfolded(name) && !d.isOurCopy(name) {
			return cmp.Or(err, option.Errorf("%s is in the way, and no run here wrote it: move it, or choose another %s",
				d.public(name), option.Name("Out")))
		}
	}
	return nil
}

// isOurCopy reports whether DIR/name is what a copy that follows links, such as
// `cp -L` or a zip file, made of our link.
func (d *Dir) isOurCopy(name string) bool {
	if d.isOurLink(name) {
		return false
	}
	current := d.published()
	if name == currentLink {
		info, err := os.Lstat(d.public(name))
		return err == nil && info.IsDir() && current.Format > 0
	}
	files := current.Under(name)
	if _, isFile := current.Files[name]; !isFile && isEmptyFolder(d.public(name)) {
		return len(files) > 0
	}
	copied := Sealed{Path: d.Path, Files: current.Files}
	inside, _ := os.ReadDir(d.public(name))
	return len(files) > 0 && len(inside) <= len(files) && copied.Verify(name) == nil
}

// restoreLinks turns such a copy back into a folder that can be published to. It
// also gives back a link that was lost in the middle of a replace.
func (d *Dir) restoreLinks() error {
	current, copied := d.published(), d.isOurCopy(currentLink)
	err := d.linkTables(current, func(name string) bool {
		_, err := os.Lstat(d.public(name))
		return errors.Is(err, fs.ErrNotExist) || copied && d.isOurCopy(name)
	})
	if err != nil || !copied {
		return err
	}
	return d.makeCurrent(current)
}

// A table of parts is published as a real folder that holds a link to each part,
// since some archivers store a link to a folder as an empty folder, which reads
// as a table without rows. Only while the generations are swapped is it one link.

func partTarget(file string) string { return filepath.Join("..", currentLink, file) }

// isOurPart reports whether DIR/table/entry is a link of the kind that unfold makes.
func (d *Dir) isOurPart(table string, entry os.DirEntry) bool {
	file := filepath.Join(table, entry.Name())
	target, err := os.Readlink(d.public(file))
	return err == nil && target == partTarget(file)
}

// isUnfolded reports whether DIR/name is a folder of our links.
func (d *Dir) isUnfolded(name string) bool {
	entries, _ := os.ReadDir(d.public(name))
	return slices.ContainsFunc(entries, func(entry os.DirEntry) bool { return d.isOurPart(name, entry) })
}

// unfold makes each link to a folder of the current generation a folder of links.
func (d *Dir) unfold() error {
	current := d.published()
	for _, name := range current.Names() {
		if _, isFile := current.Files[name]; isFile || !d.isOurLink(name) {
			continue
		}
		draft, err := d.Draft()
		for _, file := range current.Under(name) {
			err = cmp.Or(err, system.symlink(partTarget(file), filepath.Join(draft, filepath.Base(file))))
		}
		if err = cmp.Or(err, flush(draft)); err == nil {
			err = d.replace(d.public(name), draft)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// fold undoes unfold. Someone else's file moves in with the generation's parts, where it is kept.
func (d *Dir) fold() error {
	current := d.published()
	for _, name := range slices.DeleteFunc(current.Names(), func(name string) bool { return !d.isUnfolded(name) }) {
		entries, err := os.ReadDir(d.public(name))
		for _, entry := range entries {
			if file := filepath.Join(name, entry.Name()); !d.isOurPart(name, entry) {
				err = errors.Join(err, os.Rename(d.public(file), current.Join(file)))
			}
		}
		if err != nil {
			return err
		}
	}
	return cmp.Or(d.linkTables(current, d.isUnfolded), flush(d.Path))
}
