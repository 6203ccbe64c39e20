package hdf5

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"testing"

	"neurovenn/ingest/format"
)

func lock(t *testing.T, path string) {
	f := must(os.OpenFile(path, os.O_RDWR, 0))
	t.Cleanup(func() { _ = f.Close() })
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX); err != nil {
		t.Fatal(err)
	}
}

func TestAWriterIsSeenBehindAUserBlock(t *testing.T) {
	for _, as := range []Format{{}, {UserBlock: 512}, {UserBlock: 4096}, {UserBlock: 512, Latest: true}} {
		t.Run(fmt.Sprint(as), func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "open.mat")
			w := must(CreateAs(path, as))
			snapshot := path + ".copy" // as another process sees it
			if err := errors.Join(os.WriteFile(snapshot, must(os.ReadFile(path)), 0o666), w.Close()); err != nil {
				t.Fatal(err)
			}
			lock(t, snapshot)
			if _, err := Open(snapshot); !errors.Is(err, format.ErrBusy) {
				t.Errorf("got %v", err)
			}
			if err := must(Open(path)).Close(); err != nil {
				t.Error(err)
			}
		})
	}
}

// The library reads the variable when it starts, so the test runs itself again.
func TestALockedFileIsBusyWhereLocksAreEnforced(t *testing.T) {
	if os.Getenv("HDF5_USE_FILE_LOCKING") != "TRUE" {
		again := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name())
		again.Env = append(os.Environ(), "HDF5_USE_FILE_LOCKING=TRUE")
		if output, err := again.CombinedOutput(); err != nil {
			t.Errorf("%v\n%s", err, output)
		}
		return
	}
	path := filepath.Join(t.TempDir(), "locked.h5")
	if err := must(Create(path)).Close(); err != nil {
		t.Fatal(err)
	}
	lock(t, path)
	if _, err := Open(path); !errors.Is(err, format.ErrBusy) {
		t.Errorf("got %v", err)
	}
}
