package hdf5

// #include "shim.h"
import "C"

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"neurovenn/ingest/format"
	"neurovenn/option"
)

// ErrNotHDF5 is in the chain of an error if the file is of another kind.
var ErrNotHDF5 = errors.New("not an HDF5 file")

// File is a file open for reading, with those that its links lead to.
type File struct {
	Top *Node

	id     C.hid_t
	raw    *os.File // for reads that need no lock
	folder string
	*tree
}

// tree is what a recording's own file shares with those that its links lead to.
type tree struct {
	first  *Node            // the top of that file
	root   string           // the folder that links may not leave, without symbolic links
	files  map[string]*File // that are open, by path
	others []string         // the files, besides the first, that were needed
}

// Open opens a file, whose links may not leave its folder.
func Open(path string) (*File, error) { return OpenWithin(path, "") }

// OpenWithin is Open with another folder, unless root is empty.
func OpenWithin(path, root string) (*File, error) {
	path, pathErr := filepath.Abs(path)
	root, err := filepath.Abs(cmp.Or(root, filepath.Dir(path)))
	if err = cmp.Or(pathErr, err); err != nil {
		return nil, err
	}
	f, err := (&tree{files: map[string]*File{}}).open(path)
	if err != nil {
		return nil, err
	}
	if f.root, err = filepath.EvalSymlinks(root); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

func (t *tree) open(path string) (*File, error) {
	if f := t.files[path]; f != nil {
		return f, nil
	}
	if format.IsZarr(path) {
		return nil, fmt.Errorf("%w: it is a Zarr store; export it to HDF5 with NWBHDF5IO.export, as hdmf-zarr's manual shows", ErrNotHDF5)
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() { // opening a pipe would wait for its writer
		return nil, fmt.Errorf("%w: it is a folder or a device; name a file", ErrNotHDF5)
	}
	raw, err := os.Open(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	f := &File{raw: raw, folder: filepath.Dir(path), tree: t}
	if err = format.ErrBusy; !heldByWriter(raw) {
		err = do("", func(c *call) {
			f.id = c.temp(C.nv_open_file(c.text(path), c.temp(C.nv_file_access(false))))
			if f.Top = f.openRef(c, c.refer(f.id, "/"), "/"); c.err == nil {
				C.H5Iinc_ref(f.id) // so that it outlives the call
			}
		})
	}
	if err != nil {
		defer raw.Close() //nolint:errcheck // only read
		return nil, explain(raw, err)
	}
	t.first, t.files[path] = cmp.Or(t.first, f.Top), f
	return f, nil
}

// Object returns the group or dataset at path.
func (f *File) Object(path string) (*Node, error) { return f.Top.Need(path) }

// explain says why a file cannot be opened, which the library tells only in words, and what to do.
func explain(f *os.File, err error) error {
	text := err.Error()
	locked := strings.Contains(text, "unable to lock file") && strings.Contains(strings.ToLower(text), syscall.EWOULDBLOCK.Error())
	switch {
	case errors.Is(err, format.ErrBusy), locked, strings.Contains(text, "already open for write"):
		return fmt.Errorf("%w; if its writer has died, clear the mark with h5clear -s", format.ErrBusy)
	case strings.Contains(text, "signature not found"):
		return fmt.Errorf("%w: %s", ErrNotHDF5, identify(f))
	case strings.Contains(text, "truncated file"):
		return fmt.Errorf("the file is cut short (%w); copy or download it again", err)
	case tooNew.MatchString(text): // which says so already
		return err
	}
	return fmt.Errorf("the file is damaged (%w); copy or download it again", err)
}

// heldByWriter reports whether the superblock bears a writer's mark that counts.
// From version 3 it always does. In earlier ones, which h5py and pynwb
// write, old libraries left it set, so it counts only while the writer's lock
// is held.
func heldByWriter(f *os.File) bool {
	var block [21]byte
	// A user block, such as MATLAB's header, moves the superblock to 512, 1024, 2048 and so on.
	for at := int64(0); !bytes.HasPrefix(block[:], []byte("\x89HDF\r\n\x1a\n")); at = max(512, 2*at) {
		if _, err := f.ReadAt(block[:], at); err != nil {
			return false
		}
	}
	version, flags := block[8], block[11]
	if version < 2 {
		flags = block[20]
	}
	if marked := flags&1 != 0; !marked || version >= 3 {
		return marked
	}
	err := syscall.Flock(int(f.Fd()), syscall.LOCK_SH|syscall.LOCK_NB)
	if err == nil {
		_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	}
	return errors.Is(err, syscall.EWOULDBLOCK)
}

// Close closes all the files, and every object opened in them.
func (t *tree) Close() (err error) {
	for _, f := range t.files {
		err = errors.Join(err, do("", func(c *call) { c.ok(C.H5Fclose(f.id)) }), f.raw.Close())
	}
	clear(t.files)
	return err
}

func identify(f *os.File) string {
	head, _ := io.ReadAll(io.LimitReader(f, 64))
	switch {
	case len(head) == 0:
		return "it is empty; copy or download it again"
	case bytes.HasPrefix(head, []byte("MATLAB 5")):
		return "it is in MATLAB's older format; save it again with -v7.3"
	case bytes.HasPrefix(head, []byte("version https://git-lfs")), bytes.HasPrefix(head, []byte("/annex/objects")):
		return "it is a pointer to content that was not fetched; run git lfs pull or datalad get"
	}
	return fmt.Sprintf("it begins with %q; convert it to NWB, or copy it again", head[:min(16, len(head))])
}

// Files returns the other files that external links and external storage led to. Some may repeat.
func (t *tree) Files() []string { return t.others }

// admit returns the path of a file that a link names, if it is inside the root.
func (f *File) admit(name string) (string, error) {
	path := name
	if !filepath.IsAbs(name) {
		path = f.folder + string(filepath.Separator) + name // Join would undo ".." before links are followed
	}
	actual, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("leads to the file %q, which is missing; put it back beside the recording", name)
	}
	if below, err := filepath.Rel(f.root, actual); err != nil || !filepath.IsLocal(below) {
		return "", option.Errorf("leads to %q, outside the input's folder; move it inside, or give a %s that holds both",
			name, option.Name("Root"))
	}
	f.others = append(f.others, path)
	return actual, nil
}
