package runs

import (
	"io"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

// HoldUnsaved tells every vouch process that an editor has unsaved text for a
// file, until the result is closed or this process ends.
func HoldUnsaved(path string) (io.Closer, error) {
	lock := flock.New(entryFor("unsaved", path))
	if err := os.MkdirAll(filepath.Dir(lock.Path()), 0o700); err != nil {
		return nil, err
	}
	return lock, lock.RLock()
}

func isUnsaved(path string) bool {
	lock := flock.New(entryFor("unsaved", path), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	free, err := lock.TryLock()
	return err == nil && !free
}
