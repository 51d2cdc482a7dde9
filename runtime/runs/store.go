package runs

// This file finds and loads runs in the state folder, where each has a folder with its journal and its lease.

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

// newID makes the folder of a new run, and returns its name.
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
	var ids []string
	for _, id := range entryNames(Dir("")) {
		if prefix != "" && strings.HasPrefix(id, prefix) {
			ids = append(ids, id)
		}
	}
	switch len(ids) {
	case 0:
		return "", config.Setupf("there is no run %q: `vouch list` shows them", prefix)
	case 1:
		return ids[0], nil
	}
	return "", config.Setupf("%q could be any of the runs %s", prefix, strings.Join(ids, ", "))
}

// entryNames returns the names in a folder, or nil if it does not exist yet.
func entryNames(dir string) (all []string) {
	entries, _ := os.ReadDir(dir)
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

// LoadEvents is like Load, and also returns the run's events.
func LoadEvents(id string) (record.Run, []record.Event, error) {
	events, err := record.ReadJournal(journalPath(id))
	run := record.Fold(id, events)
	if _, isDamaged := errors.AsType[*record.DamageError](err); isDamaged {
		return asDamaged(run, err), events, explainDamage(id, err)
	}
	if run.State != record.Running {
		return run, events, err
	}
	lease := leaseOf(id)
	if isFree, _ := lease.TryRLock(); !isFree {
		return run, events, err
	}
	defer lease.Close()
	// Nobody drives it, but it may have ended since the journal was read.
	events, err = record.ReadJournal(journalPath(id))
	run = record.Fold(id, events)
	if run.State == record.Running {
		run.State = record.Interrupted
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
	for _, id := range entryNames(Dir("")) {
		run, loadErr := Load(id)
		hasBegun := loadErr == nil && run.State != ""
		if hasBegun || run.State == record.Damaged {
			all = append(all, run)
		} else if !errors.Is(loadErr, fs.ErrNotExist) {
			err = errors.Join(err, loadErr)
		}
	}
	slices.SortFunc(all, func(a, b record.Run) int { return b.Began.Compare(a.Began) })
	return all, err
}

// Latest returns the n runs last worked on whose request is wanted, leaving out tasks.
// It reads no more journals than it must.
func Latest(n int, wanted func(record.Request) bool) (found []record.Run) {
	for _, id := range idsByLastWrite() {
		if len(found) == n {
			break
		}
		request, err := record.ReadRequest(journalPath(id))
		if err != nil || request.Parent != "" || !wanted(request) {
			continue
		}
		if run, err := Load(id); err == nil || run.State == record.Damaged {
			found = append(found, run)
		}
	}
	return found
}

// idsByLastWrite returns the ids of all runs, from the one whose journal was written last.
func idsByLastWrite() []string {
	ids := entryNames(Dir(""))
	written := map[string]int64{}
	for _, id := range ids {
		if info, err := os.Stat(journalPath(id)); err == nil {
			written[id] = info.ModTime().UnixNano()
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return cmp.Compare(written[b], written[a]) })
	return ids
}

func planPath(id, approval string) string { return filepath.Join(Dir(id), "plan-"+approval+".md") }

// PlanFile returns the file in which the user can edit the plan that a run waits with, or "".
func PlanFile(run record.Run) string {
	if run.State != record.Waiting || run.Approval.Kind != approvals.Plan {
		return ""
	}
	return planPath(run.ID, run.Approval.ID)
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
