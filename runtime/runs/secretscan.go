package runs

// A test runner prints pieces of a long value, and the masker can recognise them only
// if it has seen the whole. That takes a read of the project's files, so it is put off
// until a run has such output.

import (
	"sync"

	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// maxScannedSize is the size of the largest file that is searched for secrets. Larger ones are data or generated.
const maxScannedSize = 1 << 20

// scanned holds the hashes of the snapshots and files that the masker has read. Like
// the masker it belongs to the process, so a later run reads only what has changed.
var scanned = struct {
	sync.Mutex
	hashes map[string]bool
}{hashes: map[string]bool{}}

// scanProjectForSecrets has the masker read the files that the run began with. The caller must hold no run's mutex.
func (r *Run) scanProjectForSecrets() {
	// Unlike r.Base, the state is guarded by the mutex. A task's base adds only what the model has written.
	root := r.root()
	root.mu.Lock()
	base := root.state.Base
	original := originalBase(root.state)
	root.mu.Unlock()
	scanForSecrets(base)
	scanForSecrets(original)
}

// scanForSecrets returns when the masker has read the files of base, whichever goroutine has read them.
// It must emit nothing, since emit calls it.
func scanForSecrets(base record.Base) {
	if base.Snapshot == "" {
		return // The base is still partial, and the model's commands wait for the rest.
	}
	scanned.Lock()
	defer scanned.Unlock()
	if scanned.hashes[base.Snapshot] {
		return
	}
	store := Project(base.Scope).Store
	snapshot, err := store.Load(base.Snapshot)
	if err != nil {
		return // The run cannot work without its base either, and reports that.
	}
	var files []shadow.File
	for _, name := range snapshot.Paths() {
		file := snapshot[name]
		if !scanned.hashes[file.Hash] && store.Size(file.Hash) <= maxScannedSize {
			files = append(files, file)
		}
		scanned.hashes[file.Hash] = true
	}
	for text := range textsOf(store, files) {
		Masker().Study(text)
	}
	scanned.hashes[base.Snapshot] = true
}
