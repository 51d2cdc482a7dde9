package runs

import (
	"cmp"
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

// housekeeping is held shared by whoever works on a run, and alone by Prune,
// which must not take content that a run is about to refer to.
func housekeeping() *flock.Flock { return flock.New(filepath.Join(config.StateDir(), "housekeeping")) }

// shadowsLast is how long a project's shadows and caches are kept after its last run.
const shadowsLast = 7 * 24 * time.Hour

// Prune removes, at most once a day, the runs that have ended and are too old
// or too many, the content that only they refer to, and idle shadows.
func Prune(now time.Time) {
	stamp, lock := filepath.Join(config.StateDir(), "pruned"), housekeeping()
	if info, err := os.Stat(stamp); err == nil && now.Sub(info.ModTime()) < 24*time.Hour {
		return
	}
	defer lock.Close()
	settings, err := config.Load("")
	if alone, _ := lock.TryLock(); !alone || err != nil || os.WriteFile(stamp, nil, 0o600) != nil {
		return
	}
	all, listErr := List()
	referred, lastUsed, size := map[string]bool{}, map[string]time.Time{}, int64(0)
	families := map[string][]record.Run{} // a run's tasks go when it does
	for _, run := range all {
		head := cmp.Or(run.Request.Parent, run.ID)
		families[head] = append(families[head], run)
	}
	for _, run := range all {
		if run.Request.Parent != "" && exists(Dir(run.Request.Parent)) {
			continue
		}
		goes := !run.State.Unfinished() && (now.Sub(run.Updated) > time.Duration(settings.History.Days)*24*time.Hour || size > int64(settings.History.MiB)<<20)
		for _, member := range families[cmp.Or(run.Request.Parent, run.ID)] {
			if goes || run.Request.Parent != "" {
				_ = shadow.RemoveAll(Dir(member.ID)) // what stays is tried again tomorrow
			} else {
				size += member.Size + refer(member, referred)
			}
		}
		if goes {
			continue
		}
		if cache := Project(run.Base.Scope).Cache; run.Updated.After(lastUsed[cache]) {
			lastUsed[cache] = run.Updated
		}
	}
	// A journal that is not listed, such as a newer vouch's, still keeps what it names.
	for _, id := range names(Dir("")) {
		if listErr != nil && !slices.ContainsFunc(all, func(run record.Run) bool { return run.ID == id }) {
			refer(record.Run{ID: id, State: record.Damaged}, referred)
		}
	}
	projects := filepath.Join(config.StateDir(), "projects")
	for _, project := range names(projects) {
		sweep(filepath.Join(projects, project), referred)
		if cache := filepath.Join(config.CacheDir(), "projects", project); now.Sub(lastUsed[cache]) > shadowsLast {
			for _, name := range slices.DeleteFunc(names(cache), func(name string) bool { return name == "installed" && !lastUsed[cache].IsZero() }) {
				_ = shadow.RemoveAll(filepath.Join(cache, name))
			}
		}
	}
}

var hashPattern = regexp.MustCompile(`\b[0-9a-f]{64}\b`)

// refer marks the content that a run's journal names, with the files of its
// snapshots, and returns the size of what had not been marked.
func refer(run record.Run, referred map[string]bool) (size int64) {
	store := Project(run.Base.Scope).Store
	journal, _ := os.ReadFile(journalPath(run.ID)) // one that cannot be read at all can never go on
	hashes := hashPattern.FindAllString(string(journal), -1)
	for _, snapshot := range snapshotsOf(run, journal) {
		for _, file := range snapshot {
			hashes = append(hashes, file.Hash)
		}
	}
	for _, hash := range hashes {
		if !referred[hash] {
			referred[hash], size = true, size+store.Size(hash)
		}
	}
	return size
}

// Files returns the paths in the state folder without which a run could not go on.
func Files(run record.Run) (paths []string) {
	referred := map[string]bool{}
	for _, t := range append([]record.Task{{Run: run.ID}}, run.Tasks...) {
		if member, err := Load(t.Run); err == nil {
			refer(member, referred)
			paths = append(paths, journalPath(t.Run))
		}
	}
	store := Project(run.Base.Scope).Store
	for hash := range referred {
		if exists(store.Path(hash)) {
			paths = append(paths, store.Path(hash))
		}
	}
	return paths
}

// sweep removes a project's content that nothing refers to, and then the indexes that take it to be there.
func sweep(project string, referred map[string]bool) {
	swept := false
	_ = filepath.WalkDir(filepath.Join(project, "objects"), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !referred[filepath.Base(filepath.Dir(path))+entry.Name()] {
			if !swept {
				indexes, _ := filepath.Glob(filepath.Join(config.CacheDir(), "projects", filepath.Base(project), "shadows", "*", "index"))
				for _, index := range append(indexes, filepath.Join(project, "index")) {
					_ = os.Remove(index)
				}
			}
			swept, _ = true, os.Remove(path)
		}
		return nil
	})
}

var snapshotPattern = regexp.MustCompile(`"snapshot":"([0-9a-f]{64})"`)

// snapshotsOf returns the snapshots that a run can go back to. One that is lost has no files to keep.
func snapshotsOf(run record.Run, journal []byte) (all []shadow.Snapshot) {
	bases := []record.Base{run.Base, originalOf(run)}
	for _, a := range run.Applications {
		bases = append(bases, a.Base)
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
	// Its events cannot be trusted to say which project it is of, so each is tried.
	stores, _ := filepath.Glob(filepath.Join(config.StateDir(), "projects", "*", "objects"))
	for _, m := range snapshotPattern.FindAllSubmatch(journal, -1) {
		for _, dir := range stores {
			snapshot, _ := shadow.Store{Dir: dir}.Load(string(m[1]))
			all = append(all, snapshot)
		}
	}
	return all
}

// originalOf returns the base of a translation's original, if that is in another project.
func originalOf(run record.Run) (original record.Base) {
	_ = json.Unmarshal(run.Stages[originalStage], &original) // most runs have none
	return original
}
