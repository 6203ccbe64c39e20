// Package store keeps an output folder. A run fills a new generation and
// publishes it by swapping one link, so all tables change at once:
//
//	DIR/NAME.parquet          -> current/NAME.parquet
//	DIR/PARTS.parquet/PART    -> ../current/PARTS.parquet/PART
//	DIR/current               -> _neurovenn/run-7
//	DIR/_neurovenn/run-7/        the tables
//	DIR/_neurovenn/draft-*/      unfinished work, removed by the next run
//	DIR/_neurovenn/recordings/   one result per recording, reused by later runs
package store

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"

	"neurovenn/schemas"
)

const (
	currentLink = "current"
	privateDir  = "_neurovenn"
	cacheDir    = "recordings"
	draftPrefix = "draft-"
	runPrefix   = "run-"
)

var errNewer = errors.New("upgrade neurovenn")

// Open returns the generation that dir publishes now. It stays whole until a
// second later one has been published.
func Open(dir string) (*Sealed, error) {
	path, err := filepath.EvalSymlinks(filepath.Join(dir, currentLink))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no results: write them with `pipeline run` or `pipeline ingest`", dir)
	}
	if err != nil {
		return nil, err
	}
	if last, _ := lastRun(dir); last > 0 && isEmptyFolder(path) { // what some zip files make of a link to a folder
		path = filepath.Join(dir, privateDir, runName(last))
	}
	return openSealed(path)
}

func isEmptyFolder(path string) bool {
	entries, err := os.ReadDir(path)
	return err == nil && len(entries) == 0
}

func runName(n int) string { return runPrefix + strconv.Itoa(n) }

func lastRun(dir string) (last int, err error) {
	entries, err := os.ReadDir(filepath.Join(dir, privateDir))
	for _, entry := range entries {
		n, _ := strconv.Atoi(strings.TrimPrefix(entry.Name(), runPrefix))
		last = max(last, n)
	}
	return last, err
}

// Dir is an output folder that this process alone may write.
type Dir struct {
	Path string
	lock *os.File

	mu    sync.Mutex
	added []*Sealed // the cache's new entries, which reach the disk before anything is published
}

// Lock creates or takes over an output folder in which the given names may be
// published, and clears what an interrupted run left. It tries a lock and a link,
// so that a file system without them is refused before any work is done.
func Lock(path string, names []string) (*Dir, error) {
	d := &Dir{Path: path}
	if _, err := Open(path); errors.Is(err, errNewer) {
		return nil, err
	}
	if err := cmp.Or(outsideBundles(path), d.checkOurs(names)); err != nil {
		return nil, err
	}
	err := os.MkdirAll(cachePath(path), 0o777)
	if err == nil {
		d.lock, err = takeLock(path, d.private("lock"))
	}
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(d.tidy(), symlink(path, currentLink, d.draftName())); err == nil {
		err = d.restoreLinks()
	}
	if err != nil {
		return nil, errors.Join(err, d.Close())
	}
	return d, nil
}

// Close removes unfinished work and gives up the folder.
func (d *Dir) Close() error { return errors.Join(d.tidy(), d.lock.Close()) }

// Draft returns a new folder for work that is not finished yet.
func (d *Dir) Draft() (string, error) {
	path := d.draftName()
	return path, os.Mkdir(path, 0o777)
}

func (d *Dir) draftName() string { return d.private(draftPrefix + rand.Text()) }

func (d *Dir) private(name string) string { return filepath.Join(d.Path, privateDir, name) }

func (d *Dir) public(name string) string { return filepath.Join(d.Path, name) }

// tidy removes drafts, and our links to tables that the current generation lacks.
func (d *Dir) tidy() error {
	return errors.Join(
		sweep(d.private("."), func(name string) bool { return strings.HasPrefix(name, draftPrefix) }),
		sweep(d.Path, func(name string) bool {
			_, err := os.Stat(d.public(name))
			return errors.Is(err, fs.ErrNotExist) && d.isOurLink(name)
		}))
}

// Publish makes a draft the current generation. If it fails, the earlier
// generation is still the current one.
func (d *Dir) Publish(draft string, log *slog.Logger) error {
	next, err := seal(draft, schemas.FormatVersion)
	if err == nil {
		err = cmp.Or(flushAll(append(d.added, next)...), flush(cachePath(d.Path)), d.checkOurs(next.Names()))
	}
	if err != nil {
		return err
	}
	defer func() {
		if err := d.unfold(); err != nil {
			log.Warn("a table of parts is still one link, which a zip file may not follow: " + err.Error())
		}
	}()
	if err := d.fold(); err != nil {
		return err
	}
	// A link to a new table dangles until the swap, so it appears with the rest.
	if err := d.linkTables(next, func(name string) bool { return !d.isOurLink(name) }); err != nil {
		return err
	}
	previous, _ := os.Readlink(d.public(currentLink))
	if err := d.makeCurrent(next); err != nil {
		return errors.Join(err, next.remove())
	}
	// The previous generation stays, for a reader that is halfway through it.
	if err := errors.Join(flush(d.Path), d.removeRunsBut(next.ID(), filepath.Base(previous))); err != nil {
		log.Warn("could not clear away old results: " + err.Error())
	}
	return nil
}

// Forget removes the generation before the current one, and the results of single pools that 0.2.0 kept.
func (d *Dir) Forget() error {
	current, err := os.Readlink(d.public(currentLink))
	if err != nil {
		return err
	}
	return errors.Join(d.removeRunsBut(filepath.Base(current)), os.RemoveAll(d.private("pools")))
}

// makeCurrent moves a sealed folder to the next free generation, unless it is one, and points the current link at it.
func (d *Dir) makeCurrent(s *Sealed) error {
	last, err := lastRun(d.Path)
	if err == nil && !strings.HasPrefix(s.ID(), runPrefix) {
		err = cmp.Or(s.move(d.private(runName(last+1))), flush(d.private(".")))
	}
	if err != nil {
		return err
	}
	return d.link(currentLink, filepath.Join(privateDir, s.ID()))
}

func (d *Dir) removeRunsBut(kept ...string) error {
	entries, err := os.ReadDir(d.private("."))
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, runPrefix) || slices.Contains(kept, name) {
			continue
		}
		if old, openErr := openSealed(d.private(name)); openErr == nil {
			err = errors.Join(err, old.remove())
		} else {
			_ = os.Remove(d.private(name)) // only if it is empty
		}
	}
	return err
}
