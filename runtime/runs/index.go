package runs

// This file keeps what vouch knows of one of the user's files, under the file's path: the runs that wait in it, and
// the original that it is a translation of. An editor can so find both without reading any journal.

import (
	"errors"
	"os"
	"path/filepath"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// pathHashLength is how many hexadecimal digits of a path's hash name its entry.
const pathHashLength = 32

// entryFor returns the entry for one of the user's paths in an index in the state folder.
func entryFor(index, path string) string {
	return filepath.Join(config.StateDir(), index, shadow.Hash([]byte(path))[:pathHashLength])
}

// markOpen records that a run may wait for the user in each of its files.
func markOpen(run record.Run) error {
	for _, path := range run.Places() {
		dir := entryFor("open", path)
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(dir, run.ID), nil, 0o600); err != nil {
			return err
		}
	}
	return nil
}

// Dismiss stops a run from being offered in its files.
func Dismiss(run record.Run) {
	for _, path := range run.Places() {
		dir := entryFor("open", path)
		_ = os.Remove(filepath.Join(dir, run.ID)) // a mark that stays is checked against the journal
		_ = os.Remove(dir)                        // it stays if it has other marks
	}
}

// OpenIn returns the ids of the runs that may wait for the user in a file.
func OpenIn(path string) []string { return entryNames(entryFor("open", path)) }

// OriginalOf returns the file that path was applied as a translation of, or "".
func OriginalOf(path string) string {
	original, _ := os.Readlink(entryFor("originals", path)) // most files have none
	return original
}

func recordOriginal(path, original string) error {
	link := entryFor("originals", path)
	_ = os.Remove(link) // there need not be one
	return errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(original, link))
}
