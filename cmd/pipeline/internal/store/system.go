package store

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"
	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"
)

// system holds the calls that network file systems answer in ways of their own, so that tests can too.
var system = struct {
	flock                   func(*os.File) error
	sync                    func(*os.File) error
	link, symlink, exchange func(from, to string) error
}{
	flock: func(f *os.File) error { return unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) },
	sync:  (*os.File).Sync, link: os.Link, symlink: os.Symlink, exchange: exchange,
}

var errLocked = errors.New("is locked: another run is writing to it")

// takeLock locks the file that guards dir, until it is closed. NFS grants the
// lock only on a file that is open for writing.
func takeLock(dir, path string) (*os.File, error) {
	f, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o666)
	if err != nil {
		return nil, err
	}
	switch err = system.flock(f); {
	case err == nil:
		return f, nil
	case errors.Is(err, unix.EWOULDBLOCK), errors.Is(err, unix.EACCES): // the second is SMB's word for it
		err = fmt.Errorf("%s %w", dir, errLocked)
	default:
		err = fmt.Errorf("%s is on a file system that gives no locks (%w): mount it with them (on Lustre, the option flock), "+
			"or write to a local disk and copy the folder afterwards", dir, err)
	}
	return nil, errors.Join(err, f.Close())
}

// Exclusively calls do once no other process is in such a call for the same file.
func Exclusively(ctx context.Context, file string, do func() error) error {
	for ctx.Err() == nil {
		lock, err := takeLock(file, filepath.Join(filepath.Dir(file), "."+filepath.Base(file)+".lock"))
		if err == nil {
			return errors.Join(do(), lock.Close())
		} else if !errors.Is(err, errLocked) {
			return err
		}
		time.Sleep(20 * time.Millisecond)
	}
	return ctx.Err()
}

// RealPath returns an absolute path without links, as far as it exists.
func RealPath(path string) string {
	path, _ = filepath.Abs(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return filepath.Join(RealPath(filepath.Dir(path)), filepath.Base(path))
}

// symlink makes a link in the output folder dir.
func symlink(dir, target, path string) error {
	err := system.symlink(target, path)
	if err == nil || errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) {
		return err
	}
	return fmt.Errorf("%s is on a file system that makes no symbolic links (%w): mount it with them (on SMB, the option mfsymlinks), "+
		"or write to a local disk and put the tables here with `pipeline export`", dir, errors.Unwrap(err))
}

// flush forces a file, or a folder's list of names, to disk. Some file systems
// have no way to do that for a folder.
func flush(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return err
	}
	if err = system.sync(f); errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		if info, statErr := f.Stat(); statErr == nil && info.IsDir() {
			err = nil
		}
	}
	return errors.Join(err, f.Close())
}

// Share gives a sealed file a second name, making folders on the way: a hard
// link or, across file systems, a copy.
func Share(from, to string) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o777); err != nil || system.link(from, to) == nil {
		return err
	}
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err == nil {
		_, err = io.Copy(target, source)
		err = errors.Join(err, target.Close())
	}
	return errors.Join(err, source.Close())
}

// sweep removes the unwanted files and folders at the top of a folder.
func sweep(folder string, unwanted func(name string) bool) error {
	entries, err := os.ReadDir(folder)
	for _, entry := range entries {
		if unwanted(entry.Name()) {
			err = errors.Join(err, os.RemoveAll(filepath.Join(folder, entry.Name())))
		}
	}
	return err
}

// buffers save a quarter of a run in which nothing has changed.
var buffers = sync.Pool{New: func() any { return new([1 << 17]byte) }}

// Checksum returns a quick digest of a file, against accidents and not attacks.
func Checksum(path string) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", err
	}
	hash, buffer := xxh3.New(), buffers.Get().(*[1 << 17]byte)
	defer buffers.Put(buffer)
	_, err = io.CopyBuffer(hash, struct{ io.Reader }{f}, buffer[:]) // a File would bring its own
	return fmt.Sprintf("%016x", hash.Sum64()), errors.Join(err, f.Close())
}

// ReadJSON reads a file into value.
func ReadJSON[T any](path string, value *T) error {
	text, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return nil
}

// noteJSON writes a file of a draft, or one that may be lost: it is not forced to disk.
func noteJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return os.WriteFile(path, append(text, '\n'), 0o666)
}

// WriteJSON replaces a file with value, all at once.
func WriteJSON[T any](path string, value T) error {
	text, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return renameio.WriteFile(path, append(text, '\n'), 0o666, renameio.WithTempDir(filepath.Dir(path)))
}
