package main

import (
	"fmt"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

// newSizedWorld returns a world for vouch as it is built, whose project is a repository of n different files of 2 kB, 20 to a folder.
func newSizedWorld(b *testing.B, n int) (w *lsptest.World, cache string) {
	w, cache = lsptest.NewWorld(b, files{".vouch.toml": passingCheck}), sandboxtest.Cache(b)
	w.Binary, w.Env = lsptest.Repo("bin/vouch"), append(w.Env, "XDG_CACHE_HOME="+cache)
	for i := range n {
		w.Write(fmt.Sprintf("p%d/q%d/f%d.txt", i/1000, i/20, i), strings.Repeat(fmt.Sprintf("line of file %6d\n", i), 100))
	}
	sandboxtest.Commit(b, w.Dir)
	return w, cache
}

func vouchIn(w *lsptest.World) func(string) *exec.Cmd {
	return func(url string) *exec.Cmd {
		cmd := w.Command("run", "--json", "Run the commands.")
		cmd.Env = append(slices.Clone(cmd.Env), "VOUCH_BASE_URL="+url)
		return cmd
	}
}

const codexSettings = `model = "scripted"
model_provider = "here"
check_for_update_on_startup = false
analytics.enabled = false
features = { apps = false, plugins = false, daemon_auto_start = false }
model_providers.here = { name = "here", base_url = %q, wire_api = "responses" }
`

// peer measures the Codex binary that CODEX names, where it can reach nothing but the scripted model.
func peer(b *testing.B, dir string) (t timing, size float64) {
	path, home := os.Getenv("CODEX"), b.TempDir()
	if path == "" || len(must(net.Interfaces())) > 1 {
		return t, 0
	}
	return medians(5, func() timing {
		return timeSession(b, func(url string) *exec.Cmd {
			sandboxtest.Write(b, home+"/.codex/config.toml", fmt.Sprintf(codexSettings, url))
			cmd := exec.Command(path, "exec", "--sandbox", "workspace-write", "Run the commands.")
			cmd.Dir, cmd.Env = dir, []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash"}
			return cmd
		}, numberedCommands(20, "true #"), 0)
	}), diskMiB(path)
}

func printRow(name, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", name, fmt.Sprintf(format, args...))
}

func BenchmarkOverhead(b *testing.B) {
	w, _ := newSizedWorld(b, 1)
	codex, codexSize := peer(b, w.Dir)
	ours := medians(5, func() timing { return timeSession(b, vouchIn(w), numberedCommands(20, "true #"), 0) })
	beside := func(name, unit string, own, theirs float64) {
		if theirs == 0 {
			printRow(name, "%.1f %s", own, unit)
		} else {
			printRow(name, "%.1f %s; Codex %.0f %[2]s, %.1[4]f times that", own, unit, theirs, theirs/own)
		}
	}
	beside("Start to the first request", "ms", ours.start, codex.start)
	beside("A shell step", "ms", ours.step, codex.step)
	beside("First request", "kB", ours.request, codex.request)
	beside("Peak memory of the process tree", "MiB", ours.memory, codex.memory)
	beside("Binary", "MiB", diskMiB(w.Binary), codexSize)
	printRow("Peak memory with 1 GB of output", "%.0f MiB, against %.0f MiB", timeSession(b, vouchIn(w), []string{
		"yes $(seq -s, 200) | head -c 1000000000",
	}, 0).own, ours.own)

	for _, n := range []int{1000, 5000, 50_000} {
		w, cache := newSizedWorld(b, n)
		first := timeSession(b, vouchIn(w), nil, 0)
		later := timeSession(b, vouchIn(w), numberedCommands(8, "echo # >> p0/q0/f0.txt"), 500*time.Millisecond)
		name := fmt.Sprint(n, " files: ")
		printRow(name+"start to the first request", "%.1f ms the first time, %.1f ms later", first.start, later.start)
		printRow(name+"a step, with a model that takes 0.5 s", "%.1f ms; %.0f MiB of memory; %.0f MiB of disk for a project of %.0f",
			later.step, later.own, diskMiB(w.State, cache), diskMiB(w.Dir)-diskMiB(w.Dir+"/.git"))
		printRow(name+"start to a translation's first request", "%.0f ms the first time, %.0f ms later", untilTranslating(b, w, true), untilTranslating(b, w, false))
		if n == 50_000 {
			shadows(b, w.Dir, name)
		}
	}
	for _, n := range []int{20, 200} {
		w, _ := newSizedWorld(b, 1)
		w.Configure("limits.steps = 1000")
		t := timeSession(b, vouchIn(w), numberedCommands(n, "echo # > new#"), 0)
		printRow(fmt.Sprint(n, " steps that each write a file"), "%.1f ms a step; %.0f MiB of memory; %.1f MiB of state", t.step, t.own, diskMiB(w.State))
	}
}

// untilTranslating returns the median time to the first request, before which the source is loaded and its examples are run.
func untilTranslating(b *testing.B, w *lsptest.World, anew bool) float64 {
	w.Write("gcd.py", gcdProject["gcd.py"])
	defer os.Remove(w.Path("gcd.py"))
	w.Model.Otherwise(func(modeltest.Request) modeltest.Step { return modeltest.Step{Hold: make(chan struct{})} })
	var waits []float64
	for range 5 {
		cmd := w.Command(translateGcdToGo...)
		if anew {
			cmd.Env = append(slices.Clone(cmd.Env), "XDG_STATE_HOME="+b.TempDir())
		}
		began := time.Now()
		mustSucceed(cmd.Start())
		<-w.Model.Asked
		waits = append(waits, millisecondsSince(began))
		mustSucceed(cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait()
	}
	return median(waits)
}

func shadows(b *testing.B, dir, name string) {
	took := func(f func()) float64 {
		began := time.Now()
		f()
		return millisecondsSince(began)
	}
	var project *shadow.Project
	var snapshot shadow.Snapshot
	var first, copied, again, status []float64
	for range 3 {
		to := b.TempDir()
		sandboxtest.Run(b, dir, "sync")
		copied = append(copied, took(func() { sandboxtest.Run(b, dir, "sh", "-c", `cp -r p* "$0"`, to) }))
		project = shadow.Open(shadow.Scope{Root: dir}, b.TempDir(), b.TempDir())
		sandboxtest.Run(b, dir, "sync")
		first = append(first, took(func() {
			snapshot = must(project.Capture(b.Context(), nil)).Snapshot
			must(project.Shadow(b.Context(), snapshot)).Release()
		}))
	}
	for range 7 {
		status = append(status, took(func() { sandboxtest.Git(b, dir, "status", "--short") }))
		again = append(again, took(func() { must(project.Shadow(b.Context(), snapshot)).Release() }))
	}
	printRow(name+"first snapshot and shadow", "%.0f ms, %.1f times `cp -r`", median(first), median(first)/median(copied))
	printRow(name+"bringing a used shadow up to date", "%.0f ms, %.1f times `git status`", median(again), median(again)/median(status))
}

func BenchmarkServer(b *testing.B) {
	w, _ := newSizedWorld(b, 1000)
	var starts []float64
	var e *lsptest.Editor
	for range 7 {
		began := time.Now()
		e = w.Editor(lsptest.VSCode)
		starts = append(starts, millisecondsSince(began))
	}
	e.Open("p0/q0/f0.txt")
	e.Actions("p0/q0/f0.txt", 0)
	cpu := func() string {
		return strings.Join(strings.Fields(sandboxtest.Read(fmt.Sprint("/proc/", e.Server.Process.Pid, "/stat")))[13:15], "+")
	}
	before := cpu()
	time.Sleep(5 * time.Second)
	printRow("`initialize`, from the start of the process", "%.1f ms", median(starts))
	printRow("Idle, with a file open", "%.1f MiB; clock ticks of CPU before and after 5 s: %s, %s", memoryMiB(e.Server.Process.Pid, "VmRSS"), before, cpu())

	w.Write("long.py", strings.Repeat("def f(x):\n    return x + 1  # a line of the usual length\n", 5000))
	e.Open("long.py")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		return sh(fmt.Sprint("sleep 0.5; echo ", len(r.Messages), " > out"))
	})
	for range 4 {
		e.Pick("Refactor", "long.py", 0)
	}
	var waits []float64
	for i := range 1000 {
		time.Sleep(5 * time.Millisecond)
		began := time.Now()
		e.Actions("long.py", 10*i)
		waits = append(waits, millisecondsSince(began))
	}
	slices.Sort(waits)
	printRow("codeAction in 10,000 lines, while four runs work", "%.1f ms at the median, %.1f ms at p99 (%d steps meanwhile)", waits[500], waits[990], len(w.Model.Requests()))
}

func BenchmarkStoredRuns(b *testing.B) {
	w, _ := newSizedWorld(b, 1)
	for stored := 1; stored <= 500; stored++ {
		if t := timeSession(b, vouchIn(w), nil, 0); stored == 50 || stored == 500 {
			began := time.Now()
			must(w.Command("list").Output())
			printRow(fmt.Sprint(stored, " stored runs"), "%.1f ms to the first request; `vouch list` %.0f ms; %.1f MiB of state", t.start, millisecondsSince(began), diskMiB(w.State))
		}
	}
}

// Each task writes a file. The model answers at once, and the project's one check does nothing, so nearly all the time is ours.
func BenchmarkGraph(b *testing.B) {
	const tasks = 200
	for _, atOnce := range []int{1, 3} {
		w, _ := newSizedWorld(b, 1000)
		plan := "## t0: Task\n"
		for i := 1; i < tasks; i++ {
			plan += fmt.Sprintf("\n## t%d: Task\nNeeds: t%d\n", i, (i-1)/3)
		}
		w.Model.Then(modeltest.Say(plan))
		w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
			if m := taskPattern.FindStringSubmatch(r.Last()); m != nil {
				return writeStep("out/"+m[1], m[1])
			}
			return noNotes
		})
		w.Configure(fmt.Sprint("approvals.plans = 'auto'\nlimits.tasks = ", atOnce))
		began := time.Now()
		must(w.Command("run", "--plan", "--json", "write them").Output())
		printRow(fmt.Sprintf("A graph of %d tasks in 1000 files, %d at once", tasks, atOnce), "%.0f ms a task", millisecondsSince(began)/tasks)
	}
}
