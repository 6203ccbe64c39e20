package analysis

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"slices"
	"unsafe"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"neurovenn/analysis/inputs"
	"neurovenn/features/response"
	"neurovenn/ingest"
	"neurovenn/internal/columnar"
	"neurovenn/option"
	"neurovenn/recording"
	"neurovenn/schemas"
)

// Job says how to measure a recording, and where its tables go.
type Job struct {
	Path     string           // of its file or folder, unless there is Data
	Data     recording.Source // may be nil
	Known    string           // a checksum of the file for which the caller has the result
	Reading  ingest.Options
	Testing  response.Options
	Out      columnar.Folder
	Threads  int
	Spell    option.Speller // words the options that the recording's row names
	Progress func(float64)  // is told each proportion of the work that is done
}

// Result describes the tables that were written.
type Result struct {
	Row      schemas.Recording
	Concepts []recording.Concept
	Numbered bool
	Areas    []string `json:",omitempty"` // of its units, once each
	Identity
	Linked []inputs.Stamp // other files that held needed data
}

// Identity is the same for a recording and its copies.
type Identity struct {
	Size   int64
	SHA256 string // of the file; empty for a huge one
	Digest string // of the spikes and trials that were read
}

type fault struct{ error }

func (f fault) Unwrap() error { return f.error }

// Fault marks an error, if there is one, as the recording's own, so that the others go on.
func Fault(err error) error {
	if err == nil {
		return nil
	}
	return fault{err}
}

// ErrChanged is why a recording that was written to while it was read is busy.
var ErrChanged = errors.New("it changed while it was being read; the next run will try again")

// Status says what an error means for its recording. It is "" for one that is
// no fault of the recording's, such as a full disk.
func Status(err error) schemas.Status {
	switch _, own := errors.AsType[fault](err); {
	case err == nil:
		return schemas.OK
	case errors.Is(err, ingest.ErrBusy), errors.Is(err, ErrChanged):
		return schemas.Busy
	case own:
		return schemas.Failed
	}
	return ""
}

// Readable refuses a path that leads to no file or folder. Opening a pipe would wait for ever.
func Readable(path string) error {
	info, err := os.Stat(path)
	if err == nil && !info.IsDir() && !info.Mode().IsRegular() {
		return Fault(errors.New("not a regular file"))
	}
	return Fault(errors.Unwrap(err))
}

// Measure counts the recording's spikes, tests its responses, and writes its tables.
func (j *Job) Measure(ctx context.Context) (*Result, error) {
	if j.Data == nil {
		return j.ReadFile(ctx, j.measure)
	}
	source, err := ingest.Check(j.Data, j.reading())
	if err != nil {
		return nil, Fault(err)
	}
	if err := j.filterUnits(ctx, source); err != nil {
		return nil, err
	}
	return j.measure(ctx, source)
}

// ReadFile lets read make a result of the job's checked and filtered file, and completes it with the file's checksum.
// It returns no result if that is the known one, and ErrChanged if the file, or one that it links to, was written to meanwhile.
func (j *Job) ReadFile(ctx context.Context, read func(context.Context, *ingest.Checked) (*Result, error)) (result *Result, err error) {
	if err := Readable(j.Path); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	own, _ := inputs.NewStamp(j.Path) // opening it will tell why not
	stamps := []inputs.Stamp{own}
	defer func() {
		if !inputs.AllHold(stamps) {
			result, err = nil, ErrChanged
		}
	}()
	var id Identity
	var summing errgroup.Group
	summing.Go(func() (err error) {
		id.Size, id.SHA256, err = inputs.SHA256(ctx, j.Path, func() { j.Progress(0) })
		return err
	})
	if j.Known != "" && summing.Wait() == nil && id.SHA256 == j.Known {
		return nil, nil
	}
	source, err := ingest.Open(j.Path, j.reading())
	if err != nil {
		return nil, Fault(err)
	}
	defer source.Close() //nolint:errcheck // it was only read
	for _, path := range source.Files() {
		stamp, err := inputs.NewStamp(path)
		if stamps = append(stamps, stamp); err != nil {
			return nil, Fault(err)
		}
	}
	if err := j.filterUnits(ctx, source); err != nil {
		return nil, err
	}
	if result, err = read(ctx, source); err != nil {
		return nil, err
	}
	if err := summing.Wait(); err != nil {
		return nil, Fault(err)
	}
	result.Size, result.SHA256, result.Linked = id.Size, id.SHA256, stamps[1:]
	return result, nil
}

// TrainDigest identifies a unit's spike times, its counts or a waveform.
func TrainDigest[T recording.Time | int32 | float64](values []T) string {
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), int(unsafe.Sizeof(T(0)))*len(values))
	return fmt.Sprintf("%x", xxh3.Hash128(bytes).Bytes())
}

// DataDigest identifies all that tables are made from, given each unit's train digest.
func DataDigest(rec *recording.Recording, trains []string) string {
	data := fmt.Appendln(nil, rec.Concepts, rec.Stimuli, rec.Invalid)
	for _, u := range rec.Units {
		examples := TrainDigest(slices.Concat(u.Examples...)) // too many numbers to print
		u.Examples = nil
		data = fmt.Appendln(data, u, examples)
	}
	for _, t := range rec.Trials {
		for _, field := range []int{t.Index, t.SourceRow, t.Position, t.Concept, t.Stimulus, int(t.Onset), int(t.Stop)} {
			data = binary.AppendVarint(data, int64(field))
		}
	}
	for _, train := range trains {
		data = fmt.Appendln(data, train)
	}
	return fmt.Sprintf("%x", xxh3.Hash128(data).Bytes())
}
