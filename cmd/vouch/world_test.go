package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// The exit statuses that a test can demand. They are public, so the tests do not borrow the command's own constants.
const (
	wantOK         = 0 // passed, or done
	wantFailed     = 1 // failed, or refused
	wantUsageError = 2 // wrong use or set-up
	wantUnverified = 3
	wantCaveats    = 4
	wantWaiting    = 5 // for an approval
	anyStatus      = -1
)

// A world is an lsptest.World with helpers for the command line.
type world struct {
	*lsptest.World
	t *testing.T
}

// newWorld returns a world whose model answers with steps. It marks the test as parallel, so a test calls it once.
func newWorld(t *testing.T, project files, steps ...modeltest.Step) world {
	t.Parallel()
	return newExtraWorld(t, project, steps...)
}

// newExtraWorld is newWorld for a test that is already parallel.
func newExtraWorld(t *testing.T, project files, steps ...modeltest.Step) world {
	return world{lsptest.NewWorld(t, project, steps...), t}
}

// vouch runs vouch, demands an exit status, and returns all that it printed.
func (w world) vouch(wantStatus int, args ...string) string {
	w.t.Helper()
	cmd := w.Command(args...)
	out, _ := cmd.CombinedOutput()
	if status := cmd.ProcessState.ExitCode(); status != wantStatus {
		w.t.Fatalf("vouch %v: status %d, want %d\n%s", args, status, wantStatus, out)
	}
	return string(out)
}

// vouchJSON runs vouch with --json, demands an exit status unless that is anyStatus, and returns the result.
func (w world) vouchJSON(wantStatus int, args ...string) result {
	w.t.Helper()
	cmd := w.Command(append(args, "--json")...)
	cmd.Stderr = w.t.Output()
	out, _ := cmd.Output()
	status := cmd.ProcessState.ExitCode()
	isWrongStatus := wantStatus != anyStatus && status != wantStatus
	var r result
	if err := json.Unmarshal(out, &r); err != nil || isWrongStatus {
		w.t.Fatalf("vouch %v: status %d, want %d; %v\n%s", args, status, wantStatus, err, out)
	}
	return r
}

// startUntil starts vouch, waits until it has printed a line containing text, and returns it with the id of its run.
func (w world) startUntil(text string, args ...string) (cmd *exec.Cmd, id string) {
	cmd = w.Command(args...)
	w.StartUntil(cmd, text)
	return cmd, w.newestRun().ID
}

// listRuns returns all runs, the newest first.
func (w world) listRuns() []result {
	var list struct{ Runs []result }
	mustSucceed(json.Unmarshal([]byte(w.vouch(wantOK, "list", "--json")), &list))
	return list.Runs
}

// newestRun returns the run that began last.
func (w world) newestRun() result {
	return w.listRuns()[0]
}

// lastMessage returns the last message of the model's n'th request, counting from 0.
func (w world) lastMessage(n int) string {
	return w.Model.Requests()[n].Last()
}

// awaitRequests waits for the model to be sent n requests, beyond those that were already waited for.
func (w world) awaitRequests(n int) {
	for range n {
		<-w.Model.Asked
	}
}

// restrictPath leaves nothing on PATH but these programs.
func (w world) restrictPath(programs ...string) {
	bin := w.t.TempDir()
	for _, name := range programs {
		path := must(exec.LookPath(name))
		if name == "python3" {
			// What is on PATH may be a version manager's shim, which needs other programs.
			path = string(must(exec.Command(name, "-c", "import sys; print(sys.executable, end='')").Output()))
		}
		mustSucceed(os.Symlink(path, filepath.Join(bin, name)))
	}
	w.Env = append(w.Env, "PATH="+bin)
}

// journalPath returns the path of a run's journal.
func (w world) journalPath(id string) string {
	return filepath.Join(w.State, "vouch", "runs", id, "journal.jsonl")
}

// backdate rewrites a run's journal as if it had ended long ago.
func (w world) backdate(id string, days int) {
	path := w.journalPath(id)
	events := must(record.ReadJournal(path))
	f := must(os.Create(path))
	defer f.Close()
	for _, e := range events {
		e.Time = time.Now().AddDate(0, 0, -days)
		mustSucceed(json.NewEncoder(f).Encode(e))
	}
}

// makePruningDue makes the next run prune the history, by removing the stamp of the last pruning.
func (w world) makePruningDue() {
	mustSucceed(os.Remove(filepath.Join(w.State, "vouch", "pruned")))
}

// cacheDir returns the folder in which the world's shadows are.
func (w world) cacheDir() string {
	for _, variable := range slices.Backward(w.Env) {
		if dir, ok := strings.CutPrefix(variable, "XDG_CACHE_HOME="); ok {
			return filepath.Join(dir, "vouch", "projects")
		}
	}
	panic("the world has no cache")
}

// tree describes every file, link and folder of the project, with its mode.
func (w world) tree() (lines []string) {
	mustSucceed(filepath.Walk(w.Dir, func(path string, info fs.FileInfo, err error) error {
		if err != nil || path == w.Dir {
			return err
		}
		if info.Name() == ".git" {
			return filepath.SkipDir
		}
		content, _ := os.Readlink(path)
		if info.Mode().IsRegular() {
			content = sandboxtest.Read(path)
		}
		lines = append(lines, fmt.Sprintf("%q %v %q", strings.TrimPrefix(path, w.Dir+"/"), info.Mode(), content))
		return nil
	}))
	return lines
}

func (w world) chmod(name string, perm fs.FileMode) {
	mustSucceed(os.Chmod(w.Path(name), perm))
}

// perm returns a file's permissions in octal.
func (w world) perm(name string) string {
	return fmt.Sprintf("%o", must(os.Lstat(w.Path(name))).Mode().Perm())
}

// describeChecks returns a result's checks as "name verdict: summary" lines.
func describeChecks(r result) (text string) {
	for _, c := range r.Checks {
		text += c.Name + " " + string(c.Verdict) + ": " + c.Summary + "\n"
	}
	return text
}
