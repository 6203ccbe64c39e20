package inputs

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"github.com/zeebo/xxh3"
	"golang.org/x/sys/unix"

	"neurovenn/ingest"
)

// Stamp is what the file system says of a file. Every write changes it, even
// one that puts the modification time back.
type Stamp struct {
	Path     string `json:"path"`
	Size     int64  `json:"size"`
	Inode    uint64 `json:"inode"`
	Modified int64  `json:"modified"` // nanoseconds since 1970
	Changed  int64  `json:"changed"`
}

// NewStamp returns the stamp that a file has now. That of a sorter's folder covers
// the files of its recording: their total size, their latest times, and in place
// of an inode a digest of their own stamps.
func NewStamp(path string) (Stamp, error) {
	files := ingest.FolderFiles(path)
	if files == nil {
		return fileStamp(path)
	}
	folder, digest := Stamp{Path: path}, xxh3.New()
	for _, file := range files {
		s, _ := fileStamp(filepath.Join(path, file)) // reading it will tell why not
		fmt.Fprintln(digest, file, s)
		folder.Size, folder.Modified, folder.Changed = folder.Size+s.Size, max(folder.Modified, s.Modified), max(folder.Changed, s.Changed)
	}
	folder.Inode = digest.Sum64()
	return folder, nil
}

func fileStamp(path string) (Stamp, error) {
	var stat unix.Stat_t
	if err := unix.Stat(path, &stat); err != nil {
		return Stamp{}, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return Stamp{path, stat.Size, stat.Ino, stat.Mtim.Nano(), stat.Ctim.Nano()}, nil
}

// Holds reports whether the file still has this stamp. The zero Stamp always holds.
func (s Stamp) Holds() bool {
	if s.Path == "" {
		return true
	}
	now, err := NewStamp(s.Path)
	return err == nil && now == s
}

// AllHold reports whether every file still has its stamp.
func AllHold(stamps []Stamp) bool {
	return !slices.ContainsFunc(stamps, func(s Stamp) bool { return !s.Holds() })
}

// Settled reports whether a write after the given moment must change the stamp.
// Some file systems count in steps of up to two seconds, and would hide it.
func (s Stamp) Settled(at time.Time) bool {
	return s.Changed%int64(time.Second) != 0 || at.Sub(time.Unix(0, s.Changed)) > 2*time.Second
}

// maxChecksumBytes is the largest file that is read whole for its checksum. A
// larger one is mostly raw signal that we never need, and is known by its size
// and the digest of the data that we do read.
const maxChecksumBytes = 4 << 30

// SHA256 returns a file's size and checksum, calling alive as it goes. A file
// past maxChecksumBytes has no checksum. That of a sorter's folder is the checksum
// of what sha256sum prints for the files of its recording, in order of name.
func SHA256(ctx context.Context, path string, alive func()) (size int64, sum string, err error) {
	files := ingest.FolderFiles(path)
	if files == nil {
		return fileSHA256(ctx, path, alive)
	}
	listing, whole := sha256.New(), true
	for _, file := range files {
		own, sum, err := fileSHA256(ctx, filepath.Join(path, file), alive)
		if err != nil {
			return 0, "", err
		}
		size, whole = size+own, whole && sum != ""
		fmt.Fprintf(listing, "%s  %s\n", sum, file)
	}
	if whole {
		sum = fmt.Sprintf("%x", listing.Sum(nil))
	}
	return size, sum, nil
}

func fileSHA256(ctx context.Context, path string, alive func()) (size int64, sum string, err error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0) // or a pipe would wait for ever
	if err != nil {
		return 0, "", err
	}
	defer file.Close() //nolint:errcheck // it is only read
	info, err := file.Stat()
	switch {
	case err != nil:
		return 0, "", err
	case !info.Mode().IsRegular():
		return 0, "", errors.New(path + " is not a regular file")
	case info.Size() > maxChecksumBytes:
		return info.Size(), "", nil
	}
	hash, buffer := sha256.New(), make([]byte, 1<<16)
	for n := 0; err == nil; alive() {
		n, err = file.Read(buffer)
		hash.Write(buffer[:n])
		err = cmp.Or(err, ctx.Err())
	}
	if !errors.Is(err, io.EOF) {
		return 0, "", err
	}
	return info.Size(), fmt.Sprintf("%x", hash.Sum(nil)), nil
}
