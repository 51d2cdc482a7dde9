package runs

// This file is the garbage collector of vouch's state and cache folders. It works by mark and sweep:
//
//  1. Go through the runs, newest first. Remove each that has ended and is too old, or that comes after the size limit
//     is reached. Mark the content that the others refer to.
//  2. Remove the content of each project's store that is not marked.
//  3. Remove the shadows of the projects that have had no run for a week.

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// pruneLock is held shared by whoever works on a run, and exclusively by Prune,
// which must not remove content that a run is about to refer to.
func pruneLock() *flock.Flock { return flock.New(filepath.Join(config.StateDir(), "housekeeping")) }

const (
	day = 24 * time.Hour
	// cacheLifetime is how long a project's shadows and caches are kept after its last run.
	cacheLifetime = 7 * day
)

// Prune removes, at most once a day, the runs that have ended and are too old
// or too many, the content that only they refer to, and idle shadows.
func Prune(now time.Time) {
	stamp := filepath.Join(config.StateDir(), "pruned")
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()) < day {
		return
	}
	settings, err := config.Load("")
	if err != nil {
		return
	}
	lock := pruneLock()
	defer lock.Close()
	if isAlone, _ := lock.TryLock(); !isAlone {
		return
	}
	if err := os.WriteFile(stamp, nil, 0o600); err != nil {
		return
	}

	p := pruner{
		now:      now,
		maxAge:   time.Duration(settings.History.Days) * day,
		maxSize:  int64(settings.History.MiB) << 20,
		marked:   map[string]bool{},
		lastUsed: map[string]time.Time{},
	}
	all, err := List()
	p.pruneRuns(all)
	if err != nil {
		p.markUnlisted(all)
	}
	projects := filepath.Join(config.StateDir(), "projects")
	for _, project := range entryNames(projects) {
		sweep(filepath.Join(projects, project), p.marked)
		p.pruneCache(filepath.Join(config.CacheDir(), "projects", project))
	}
}

// A pruner holds the state of one Prune.
type pruner struct {
	now     time.Time
	maxAge  time.Duration
	maxSize int64

	size     int64                // of the runs that are kept so far
	marked   map[string]bool      // the hashes of the content that they refer to
	lastUsed map[string]time.Time // by a project's cache folder
}

// pruneRuns removes or keeps each of the runs, which are sorted newest first. A run's tasks share its fate.
func (p *pruner) pruneRuns(all []record.Run) {
	tasks := map[string][]record.Run{}
	for _, run := range all {
		if parent := run.Request.Parent; parent != "" {
			tasks[parent] = append(tasks[parent], run)
		}
	}
	for _, run := range all {
		parent := run.Request.Parent
		family := append([]record.Run{run}, tasks[run.ID]...)
		switch {
		case parent != "" && exists(Dir(parent)):
			// It is handled with its parent.
		case parent != "" || p.isExpired(run):
			for _, member := range family {
				_ = shadow.RemoveAll(Dir(member.ID)) // what stays is tried again tomorrow
			}
		default:
			p.keep(family)
		}
	}
}

func (p *pruner) isExpired(run record.Run) bool {
	if run.State.Unfinished() {
		return false
	}
	return p.now.Sub(run.Updated) > p.maxAge || p.size > p.maxSize
}

// keep accounts for a run, which is the first of family, and its tasks.
func (p *pruner) keep(family []record.Run) {
	for _, member := range family {
		p.size += member.Size + markContent(member, p.marked)
	}
	run := family[0]
	if cache := Project(run.Base.Scope).Cache; run.Updated.After(p.lastUsed[cache]) {
		p.lastUsed[cache] = run.Updated
	}
}

// markUnlisted keeps what is named by the journals that List has left out, such as those of a newer vouch.
func (p *pruner) markUnlisted(listed []record.Run) {
	for _, id := range entryNames(Dir("")) {
		if !slices.ContainsFunc(listed, func(run record.Run) bool { return run.ID == id }) {
			markContent(record.Run{ID: id, State: record.Damaged}, p.marked)
		}
	}
}

// pruneCache empties the cache folder of an idle project. Installed packages stay as long as the project has a run.
func (p *pruner) pruneCache(cache string) {
	lastUsed, hasRuns := p.lastUsed[cache]
	if p.now.Sub(lastUsed) <= cacheLifetime {
		return
	}
	for _, name := range entryNames(cache) {
		if name != "installed" || !hasRuns {
			_ = shadow.RemoveAll(filepath.Join(cache, name)) // what stays is tried again tomorrow
		}
	}
}

var hashPattern = regexp.MustCompile(`\b[0-9a-f]{64}\b`)

// markContent marks the content that a run's journal names, with the files of its
// snapshots, and returns the size of what had not been marked before.
func markContent(run record.Run, marked map[string]bool) (size int64) {
	store := Project(run.Base.Scope).Store
	journal, _ := os.ReadFile(journalPath(run.ID)) // a run whose journal cannot be read at all can never go on
	hashes := hashPattern.FindAllString(string(journal), -1)
	for _, snapshot := range snapshotsOf(run, journal) {
		for _, file := range snapshot {
			hashes = append(hashes, file.Hash)
		}
	}
	for _, hash := range hashes {
		if !marked[hash] {
			marked[hash] = true
			size += store.Size(hash)
		}
	}
	return size
}

// StateFiles returns the paths in the state folder without which a run could not go on.
func StateFiles(run record.Run) (paths []string) {
	ids := []string{run.ID}
	for _, task := range run.Tasks {
		ids = append(ids, task.Run)
	}
	marked := map[string]bool{}
	for _, id := range ids {
		if member, err := Load(id); err == nil {
			markContent(member, marked)
			paths = append(paths, journalPath(id))
		}
	}
	store := Project(run.Base.Scope).Store
	for hash := range marked {
		if exists(store.Path(hash)) {
			paths = append(paths, store.Path(hash))
		}
	}
	return paths
}

// sweep removes a project's content that is not marked.
func sweep(project string, marked map[string]bool) {
	var garbage []string
	_ = filepath.WalkDir(filepath.Join(project, "objects"), func(path string, entry fs.DirEntry, err error) error {
		// The start of a hash names the folder, and the rest names the file.
		if err == nil && !entry.IsDir() && !marked[filepath.Base(filepath.Dir(path))+entry.Name()] {
			garbage = append(garbage, path)
		}
		return nil
	})
	if garbage == nil {
		return
	}
	// An index says that content is in the store, so the indexes must go before the content does.
	cache := filepath.Join(config.CacheDir(), "projects", filepath.Base(project))
	indexes, _ := filepath.Glob(filepath.Join(cache, "shadows", "*", "index"))
	indexes = append(indexes, filepath.Join(project, "index"))
	for _, path := range slices.Concat(indexes, garbage) {
		_ = os.Remove(path) // what stays is tried again tomorrow
	}
}

var snapshotPattern = regexp.MustCompile(`"snapshot":"([0-9a-f]{64})"`)

// snapshotsOf returns the snapshots that a run can go back to. One that is lost has no files to keep.
func snapshotsOf(run record.Run, journal []byte) (all []shadow.Snapshot) {
	bases := []record.Base{run.Base, originalBase(run)}
	for _, application := range run.Applications {
		bases = append(bases, application.Base)
	}
	for _, base := range bases {
		if base.Snapshot != "" {
			snapshot, _ := Project(base.Scope).Store.Load(base.Snapshot)
			all = append(all, snapshot)
		}
	}
	if run.State != record.Damaged {
		return all
	}
	// The events of a damaged run cannot be trusted to name its project, so every store is tried.
	stores, _ := filepath.Glob(filepath.Join(config.StateDir(), "projects", "*", "objects"))
	for _, match := range snapshotPattern.FindAllSubmatch(journal, -1) {
		for _, dir := range stores {
			snapshot, _ := shadow.Store{Dir: dir}.Load(string(match[1]))
			all = append(all, snapshot)
		}
	}
	return all
}

// originalBase returns the base of a translation's original, if that is in another project.
func originalBase(run record.Run) (original record.Base) {
	_ = json.Unmarshal(run.Stages[originalStage], &original) // most runs have none
	return original
}
