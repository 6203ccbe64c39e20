package sorters

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"neurovenn/ingest/format"
	"neurovenn/recording"
)

// array opens one of the folder's .npy files for as long as its output is read, or returns nil if there is none of that name.
func (f *folder) array(name string) (*array, error) { return f.arrayIn(os.DirFS(f.dir), name) }

// arrayIn is array for a folder or an .npz archive. Copying a member out of that also checks it.
func (f *folder) arrayIn(files fs.FS, name string) (*array, error) {
	member, err := files.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, in(name, err)
	}
	file, onDisk := member.(*os.File)
	if !onDisk {
		defer member.Close() //nolint:errcheck // only read
		if info, err := member.Stat(); err != nil || info.Size() > 8*recording.MaxSpikes {
			return nil, fmt.Errorf("%s: is past the limit of %d values", name, recording.MaxSpikes)
		}
		file, _, err = spill(member, errors.New("is damaged; copy the archive again"))
	}
	if f.arrays = append(f.arrays, file); err != nil {
		return nil, in(name, err)
	}
	return newArray(name, whole(file))
}

// needVector opens an array that must be there, with a value for each spike.
func needVector(name string, open func(name string) (*array, error)) (*array, error) {
	a, err := open(name)
	switch {
	case a == nil:
		return nil, cmp.Or(err, fmt.Errorf("%s is missing", name))
	case !a.IsVector() || a.n > recording.MaxSpikes:
		return nil, a.Errorf("has the shape %v, where a vector of at most %d values is needed", a.Shape, recording.MaxSpikes)
	}
	return a, nil
}

// spill copies a stream to a temporary file. A fault of the stream is told as damage, with its cause.
func spill(stream io.Reader, damage error) (file *os.File, size int64, err error) {
	if file, err = format.TempFile(); err == nil {
		size, err = io.CopyBuffer(struct{ io.Writer }{file}, stream, make([]byte, npyStretch))
	}
	if _, ofDisk := errors.AsType[*fs.PathError](err); err != nil && !ofDisk {
		return file, size, fmt.Errorf("%w (%w)", damage, err)
	}
	return file, size, format.TempError(err)
}

// whole returns all of a file, or nothing if its size is unknown.
func whole(file *os.File) *io.SectionReader {
	size, _ := file.Seek(0, io.SeekEnd)
	return io.NewSectionReader(file, 0, size)
}

// closeAll closes files that were only read, or are temporary.
func closeAll(files []*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}
