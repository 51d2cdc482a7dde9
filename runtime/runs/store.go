package runs

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gofrs/flock"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// Dir returns the folder of a run, or of all runs for "".
func Dir(id string) string { return filepath.Join(config.StateDir(), "runs", id) }

func journalPath(id string) string { return filepath.Join(Dir(id), "journal.jsonl") }

func leaseOf(id string) *flock.Flock { return flock.New(filepath.Join(Dir(id), "lease")) }

// newID makes the folder of a new run.
func newID() (string, error) {
	if err := os.MkdirAll(Dir(""), 0o700); err != nil {
		return "", err
	}
	for {
		var random [4]byte
		rand.Read(random[:])
		id := hex.EncodeToString(random[:])
		if err := os.Mkdir(Dir(id), 0o700); !errors.Is(err, fs.ErrExist) {
			return id, err
		}
	}
}

var idPattern = regexp.MustCompile(`^[0-9a-f]{1,8}$`)

// Find returns the id of the one run whose id begins with prefix.
func Find(prefix string) (string, error) {
	if _, err := os.Stat(journalPath(prefix)); err == nil && idPattern.MatchString(prefix) {
		return prefix, nil
	}
	ids := slices.DeleteFunc(names(Dir("")), func(id string) bool { return prefix == "" || !strings.HasPrefix(id, prefix) })
	if len(ids) > 1 {
		return "", config.Setupf("%q could be any of the runs %s", prefix, strings.Join(ids, ", "))
	} else if len(ids) == 0 {
		return "", config.Setupf("there is no run %q: `vouch list` shows them", prefix)
	}
	return ids[0], nil
}

func names(dir string) (all []string) {
	entries, _ := os.ReadDir(dir) // it is made with its first entry
	for _, entry := range entries {
		all = append(all, entry.Name())
	}
	return all
}

// Load returns a run as it stands. One that says it is running, while no process drives it, is interrupted.
func Load(id string) (record.Run, error) {
	run, _, err := LoadEvents(id)
	return run, err
}

// LoadEvents is Load, with the events that the run adds up from.
func LoadEvents(id string) (record.Run, []record.Event, error) {
	events, err := record.ReadJournal(journalPath(id))
	run := record.Fold(id, events)
	if _, isDamaged := errors.AsType[*record.DamageError](err); isDamaged {
		return asDamaged(run, err), events, explainDamage(id, err)
	}
	if lease := leaseOf(id); run.State == record.Running {
		if free, _ := lease.TryRLock(); free {
			defer lease.Close()
			// It may have ended between the two looks.
			events, err = record.ReadJournal(journalPath(id))
			if run = record.Fold(id, events); run.State == record.Running {
				run.State = record.Interrupted
			}
		}
	}
	return run, events, err
}

// asDamaged keeps of a run only what is safe to show when part of its journal is lost.
func asDamaged(run record.Run, err error) record.Run {
	damaged := record.Run{ID: run.ID, Began: run.Began, Request: run.Request, Base: run.Base, State: record.Damaged}
	damaged.Text = err.Error()
	if info, err := os.Stat(journalPath(run.ID)); err == nil {
		damaged.Updated = info.ModTime()
		damaged.Size = info.Size()
		damaged.Began = cmp.Or(run.Began, info.ModTime())
	}
	return damaged
}

func explainDamage(id string, err error) error {
	if _, isDamaged := errors.AsType[*record.DamageError](err); isDamaged {
		return fmt.Errorf("%w: `vouch reject %s` removes the run", err, id)
	}
	return err
}

// IsDriven reports, without reading its journal, whether a process is at work on a run.
func IsDriven(id string) bool {
	lease := leaseOf(id)
	defer lease.Close()
	free, err := lease.TryRLock()
	return err == nil && !free
}

// List returns all runs, the newest first, the damaged among them.
// The error is for those that it has to leave out, such as a newer vouch's.
func List() (all []record.Run, err error) {
	for _, id := range names(Dir("")) {
		run, loadErr := Load(id)
		if loadErr == nil && run.State != "" || run.State == record.Damaged {
			all = append(all, run)
		} else if !errors.Is(loadErr, fs.ErrNotExist) {
			err = errors.Join(err, loadErr)
		}
	}
	slices.SortFunc(all, func(a, b record.Run) int { return b.Began.Compare(a.Began) })
	return all, err
}

// Latest returns the n runs last worked on that pass test, and are no tasks. It reads no more journals than it must.
func Latest(n int, test func(record.Request) bool) (found []record.Run) {
	ids, touched := names(Dir("")), map[string]int64{}
	for _, id := range ids {
		if info, err := os.Stat(journalPath(id)); err == nil {
			touched[id] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(touched[b], touched[a]) })
	for _, id := range ids {
		if len(found) == n {
			break
		}
		if first, err := record.ReadRequest(journalPath(id)); err == nil && first.Parent == "" && test(first) {
			if run, err := Load(id); err == nil || run.State == record.Damaged {
				found = append(found, run)
			}
		}
	}
	return found
}

func planPath(id, approval string) string { return filepath.Join(Dir(id), "plan-"+approval+".md") }

// PlanFile returns the file in which the user can edit the plan that a run waits with, or "".
func PlanFile(run record.Run) string {
	if run.State != record.Waiting || run.Approval.Kind != approvals.Plan {
		return ""
	}
	return planPath(run.ID, run.Approval.ID)
}

// byPath returns a place in the state folder that belongs to one of the user's files.
func byPath(kind, path string) string {
	return filepath.Join(config.StateDir(), kind, shadow.Hash([]byte(path))[:32])
}

// markOpen keeps the index by which an editor finds, without reading every
// journal, the runs that wait in a file.
func markOpen(run record.Run, open bool) error {
	for _, path := range run.Places() {
		dir := byPath("open", path)
		if !open {
			_ = os.Remove(filepath.Join(dir, run.ID)) // a mark that stays is checked against the journal
			_ = os.Remove(dir)
		} else if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(filepath.Join(dir, run.ID), nil, 0o600)); err != nil {
			return err
		}
	}
	return nil
}

// Dismiss stops a run that has been broken off from being offered in its file.
func Dismiss(run record.Run) { _ = markOpen(run, false) } // removing a mark cannot fail

// OpenIn returns the ids of the runs that may wait for the user in a file.
func OpenIn(path string) []string { return names(byPath("open", path)) }

// OriginalOf returns the file that path was applied as a translation of, or "".
func OriginalOf(path string) string {
	original, _ := os.Readlink(byPath("originals", path)) // most files have none
	return original
}

func noteOriginal(path, original string) error {
	link := byPath("originals", path)
	_ = os.Remove(link) // there need not be one
	return errors.Join(os.MkdirAll(filepath.Dir(link), 0o700), os.Symlink(original, link))
}

// Project returns the project of a run.
func Project(scope shadow.Scope) *shadow.Project {
	return shadow.Open(scope, config.StateDir(), config.CacheDir())
}

// ChangedSince reports, without reading it, whether a run's journal may have grown since it was seen.
func ChangedSince(seen record.Run) bool {
	info, err := os.Stat(journalPath(seen.ID))
	return err != nil || info.Size() != seen.Size
}
