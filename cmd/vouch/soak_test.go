package main

import (
	"fmt"
	"math/rand/v2"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

// newFlakyModel returns a model that fails three requests in 20, in three ways,
// and whose one command leaves a process running.
func newFlakyModel() func(modeltest.Request) modeltest.Step {
	random := rand.New(rand.NewPCG(1, 1))
	return func(r modeltest.Request) modeltest.Step {
		switch random.IntN(20) {
		case 0:
			return modeltest.Fail(503, "flaky")
		case 1:
			return modeltest.Fail(400, "flaky")
		case 2:
			return modeltest.Step{Text: "cut", Finish: "error"}
		}
		if len(r.Messages) > 2 {
			return done
		}
		return sh("sleep 300 & echo b >> a")
	}
}

func countDescriptors(pid int) int {
	return len(must(os.ReadDir(fmt.Sprint("/proc/", pid, "/fd"))))
}

// expectNoGoroutinesLeft ends a server with a stack dump, and demands that nothing in it belongs to a run.
func expectNoGoroutinesLeft(t *testing.T, e *lsptest.Editor) {
	for stack := range strings.SplitSeq(e.Kill(syscall.SIGQUIT), "\n\n") {
		// The main goroutine runs the whole command under bug.Catch.
		stack = strings.ReplaceAll(stack, "\nvouch/shell/bug.Catch", "\nbug.Catch")
		if strings.Contains(stack, "\nvouch/runtime") || strings.Contains(stack, "\nvouch/shell") {
			t.Errorf("a goroutine is left:\n%s", stack)
		}
	}
}

func TestSlowServerLeaksNothingOver500Runs(t *testing.T) {
	const (
		total  = 500
		atOnce = 16
		// spareDescriptors allows for the idle connections to the model that are kept.
		spareDescriptors = 4
	)
	w := newWorld(t, files{".vouch.toml": passingCheck, "a": "a\n"})
	temp := t.TempDir()
	cache := sandboxtest.Cache(t)
	w.Env = append(w.Env, "TMPDIR="+temp, "XDG_CACHE_HOME="+cache)
	w.Model.Otherwise(newFlakyModel())
	e := w.Editor(lsptest.VSCode)
	pid := e.Server.Process.Pid
	descriptorsBefore := countDescriptors(pid)

	// Each run ends with one message. One start in four also cancels a recent run.
	random := rand.New(rand.NewPCG(2, 2))
	for begun := range total {
		seen := e.Await("room", func(s lsptest.Seen) bool { return begun-len(s.Messages) < atOnce })
		e.Command("vouch.start", object{"action": "do", "path": w.Path("a"), "text": "add b"})
		if random.IntN(4) == 0 && len(seen.Tokens) > atOnce {
			recent := seen.Tokens[len(seen.Tokens)-1-random.IntN(atOnce)]
			e.Notify("window/workDoneProgress/cancel", object{"token": recent})
		}
	}
	seen := e.Await("all to end", func(s lsptest.Seen) bool { return len(s.Messages) == total && s.Ended == total })

	modelHost := must(url.Parse(w.Model.URL)).Host
	outcomes := map[string]int{}
	for _, message := range seen.Messages {
		outcomes[strings.ReplaceAll(message, modelHost, "")]++
	}
	descriptors := countDescriptors(pid)
	shadows := len(must(filepath.Glob(cache + "/vouch/projects/*/shadows/*")))
	t.Logf("%v; %d descriptors, from %d; %.0f MiB of memory; %d shadows; %.1f MiB of state",
		outcomes, descriptors, descriptorsBefore, memoryMiB(pid, "VmRSS"), shadows, diskMiB(w.State))
	if len(outcomes) != 3 {
		t.Error("want three kinds of ending: proposed, failed and cancelled")
	}
	if descriptors > descriptorsBefore+spareDescriptors {
		t.Error("descriptors have leaked")
	}
	if processes := descendants(pid); processes != nil {
		t.Errorf("processes have leaked: %v", processes)
	}
	if shadows > 2*atOnce {
		t.Error("shadows have leaked")
	}
	if temporary := must(os.ReadDir(temp)); len(temporary) > 0 {
		t.Errorf("temporary files have leaked: %v", temporary)
	}
	e.Actions("a", 0) // the server still answers
	expectNoGoroutinesLeft(t, e)
}

// The state, and then the project, is on a small file system that fills up.
func TestFullDiskLosesNothing(t *testing.T) {
	const script = `
cd "$DISK" && mount -t tmpfs -o size=2m none . && cd "$DISK" && mkdir p && cd p && echo a > a && echo b > b || exit
export XDG_STATE_HOME=$DISK/state
"$0" run "change them"; id=$(ls ../state/vouch/runs)
cat /dev/zero > ../filler 2>/dev/null
"$0" apply $id; "$0" run "more"; echo "files: $(ls -A | xargs) $(cat a b | wc -l)"
rm ../filler
"$0" apply $id; echo "files: $(ls -A | xargs) $(cat a b | wc -l)"`
	w := newWorld(t, nil, sh("seq 9000 | tee a > b"), done)
	cmd := exec.Command("unshare", "--map-root-user", "--mount", "sh", "-c", script, w.Command().Path)
	cmd.Env = append(w.Env, "DISK="+t.TempDir())
	out, _ := cmd.CombinedOutput()
	contains(t, string(out), "files: a b 2\n", "files: a b 18000\n")
	equal(t, strings.Count(string(out), "no space left on device"), 2)
}
