package main

import (
	"fmt"
	"math/rand/v2"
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

func TestSlowSoak(t *testing.T) {
	const total, atOnce = 500, 16
	w := newWorld(t, files{".vouch.toml": passingCheck, "a": "a\n"})
	temp, cache := t.TempDir(), sandboxtest.Cache(t)
	w.Env = append(w.Env, "TMPDIR="+temp, "XDG_CACHE_HOME="+cache)
	flaky, random := rand.New(rand.NewPCG(1, 1)), rand.New(rand.NewPCG(2, 2))
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		switch n := flaky.IntN(20); {
		case n < 2:
			return modeltest.Fail([]int{503, 400}[n], "flaky")
		case n == 2:
			return modeltest.Step{Text: "cut", Finish: "error"}
		case len(r.Messages) > 2:
			return done
		}
		return sh("sleep 300 & echo b >> a")
	})
	e := w.Editor(lsptest.VSCode)
	pid := e.Server.Process.Pid
	descriptors := func() int { return len(must(os.ReadDir(fmt.Sprint("/proc/", pid, "/fd")))) }
	before, outcomes := descriptors(), map[string]int{}
	for begun := 0; begun < total; begun++ {
		seen := e.Await("room", func(s lsptest.Seen) bool { return begun-len(s.Messages) < atOnce })
		if e.Command("vouch.start", object{
			"action": "do",
			"path":   w.Path("a"),
			"text":   "add b",
		}); random.IntN(4) == 0 && len(seen.Tokens) > atOnce {
			e.Notify("window/workDoneProgress/cancel", object{
				"token": seen.Tokens[len(seen.Tokens)-1-random.IntN(atOnce)],
			})
		}
	}
	for _, message := range e.Await("all to end", func(s lsptest.Seen) bool { return len(s.Messages) == total && s.Ended == total }).Messages {
		outcomes[strings.ReplaceAll(message, strings.TrimSuffix(w.Model.URL[7:], "/v1"), "")]++
	}
	shadows := must(filepath.Glob(cache + "/vouch/projects/*/shadows/*"))
	t.Logf("%v; %d descriptors, from %d; %.0f MiB of memory; %d shadows; %.1f MiB of state", outcomes, descriptors(), before, memoryMiB(pid, "VmRSS"), len(shadows), diskMiB(w.State))
	// Up to two idle connections to the model are kept.
	if len(outcomes) != 3 || descriptors() > before+4 || descendants(pid) != nil || len(shadows) > 2*atOnce || len(must(os.ReadDir(temp))) > 0 {
		t.Errorf("something has leaked, or a run has ended in a fourth way; processes: %v", descendants(pid))
	}
	e.Actions("a", 0)
	for _, stack := range strings.Split(e.Kill(syscall.SIGQUIT), "\n\n") {
		// The main goroutine runs the whole command under bug.Catch.
		stack = strings.ReplaceAll(stack, "\nvouch/shell/bug.Catch", "\nbug.Catch")
		if strings.Contains(stack, "\nvouch/runtime") || strings.Contains(stack, "\nvouch/shell") {
			t.Errorf("a goroutine is left:\n%s", stack)
		}
	}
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
