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

// newSizedWorld returns a world for vouch as `make build` has built it, and its cache folder.
// The project is a repository of n different files of 2 kB, 20 to a folder.
func newSizedWorld(b *testing.B, n int) (w *lsptest.World, cache string) {
	w = newBuiltWorld(b, files{".vouch.toml": passingCheck})
	cache = sandboxtest.Cache(b)
	w.Env = append(w.Env, "XDG_CACHE_HOME="+cache)
	for i := range n {
		name := fmt.Sprintf("p%d/q%d/f%d.txt", i/1000, i/20, i)
		w.Write(name, strings.Repeat(fmt.Sprintf("line of file %6d\n", i), 100))
	}
	sandboxtest.Commit(b, w.Dir)
	return w, cache
}

// newBuiltWorld returns a world that runs bin/vouch, and not the test binary.
func newBuiltWorld(b *testing.B, project files) *lsptest.World {
	w := lsptest.NewWorld(b, project)
	w.Binary = lsptest.Repo("bin/vouch")
	return w
}

// vouchIn returns vouch as an agent to be timed.
func vouchIn(w *lsptest.World) agentCommand {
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

// timeCodex measures the Codex binary that CODEX names. It returns zeros if there is none,
// or if there is any network besides loopback, through which Codex could reach more than the scripted model.
func timeCodex(b *testing.B, dir string) (t timing, sizeMiB float64) {
	path := os.Getenv("CODEX")
	if path == "" || len(must(net.Interfaces())) > 1 {
		return timing{}, 0
	}
	home := b.TempDir()
	codex := func(url string) *exec.Cmd {
		sandboxtest.Write(b, home+"/.codex/config.toml", fmt.Sprintf(codexSettings, url))
		cmd := exec.Command(path, "exec", "--sandbox", "workspace-write", "Run the commands.")
		cmd.Dir = dir
		cmd.Env = []string{"HOME=" + home, "PATH=" + os.Getenv("PATH"), "SHELL=/bin/bash"}
		return cmd
	}
	return timeTrivialSteps(b, codex), diskMiB(path)
}

// timeTrivialSteps times sessions of 20 commands that do nothing.
func timeTrivialSteps(b *testing.B, agent agentCommand) timing {
	return medianTiming(func() timing { return timeSession(b, agent, numberedCommands(20, "true #"), 0) })
}

// printRow prints a row of a Markdown table.
func printRow(name, format string, args ...any) {
	fmt.Printf("| %s | %s |\n", name, fmt.Sprintf(format, args...))
}

// printBesideCodex prints a figure, and Codex's too if that was measured.
func printBesideCodex(name, unit string, ours, codex float64) {
	if codex == 0 {
		printRow(name, "%.1f %s", ours, unit)
		return
	}
	printRow(name, "%.1f %s; Codex %.0f %s, %.1f times that", ours, unit, codex, unit, codex/ours)
}

// BenchmarkOverhead measures what vouch adds to the model's and the commands' own time, memory and disk.
func BenchmarkOverhead(b *testing.B) {
	measureSmallSession(b)
	for _, fileCount := range []int{1000, 5000, largestProject} {
		measureProjectOfSize(b, fileCount)
	}
	for _, steps := range []int{20, 200} {
		measureLongRun(b, steps)
	}
}

// largestProject is the number of files in the largest project that is measured.
const largestProject = 50_000

func measureSmallSession(b *testing.B) {
	w, _ := newSizedWorld(b, 1)
	codex, codexSize := timeCodex(b, w.Dir)
	ours := timeTrivialSteps(b, vouchIn(w))
	printBesideCodex("Start to the first request", "ms", ours.start, codex.start)
	printBesideCodex("A shell step", "ms", ours.step, codex.step)
	printBesideCodex("First request", "kB", ours.request, codex.request)
	printBesideCodex("Peak memory of the process tree", "MiB", ours.treeMemory, codex.treeMemory)
	printBesideCodex("Binary", "MiB", diskMiB(w.Binary), codexSize)

	flooded := timeSession(b, vouchIn(w), []string{"yes $(seq -s, 200) | head -c 1000000000"}, 0)
	printRow("Peak memory with 1 GB of output", "%.0f MiB, against %.0f MiB", flooded.ownMemory, ours.ownMemory)
}

func measureProjectOfSize(b *testing.B, fileCount int) {
	w, cache := newSizedWorld(b, fileCount)
	first := timeSession(b, vouchIn(w), nil, 0)
	later := timeSession(b, vouchIn(w), numberedCommands(8, "echo # >> p0/q0/f0.txt"), 500*time.Millisecond)
	prefix := fmt.Sprint(fileCount, " files: ")
	printRow(prefix+"start to the first request", "%.1f ms the first time, %.1f ms later", first.start, later.start)

	projectSize := diskMiB(w.Dir) - diskMiB(w.Dir+"/.git")
	printRow(prefix+"a step, with a model that takes 0.5 s",
		"%.1f ms; %.0f MiB of memory; %.0f MiB of disk for a project of %.0f",
		later.step, later.ownMemory, diskMiB(w.State, cache), projectSize)

	withNewState := timeTranslationStart(w, b.TempDir)
	withUsedState := timeTranslationStart(w, func() string { return w.State })
	printRow(prefix+"start to a translation's first request",
		"%.0f ms the first time, %.0f ms later", withNewState, withUsedState)

	if fileCount == largestProject {
		measureShadows(b, w.Dir, prefix)
	}
}

func measureLongRun(b *testing.B, steps int) {
	w, _ := newSizedWorld(b, 1)
	w.Configure("limits.steps = 1000")
	t := timeSession(b, vouchIn(w), numberedCommands(steps, "echo # > new#"), 0)
	printRow(fmt.Sprint(steps, " steps that each write a file"),
		"%.1f ms a step; %.0f MiB of memory; %.1f MiB of state", t.step, t.ownMemory, diskMiB(w.State))
}

// timeTranslationStart returns the median time to a translation's first request, before which the
// source is loaded and its examples are run. Each translation gets its state folder from stateDir.
func timeTranslationStart(w *lsptest.World, stateDir func() string) float64 {
	w.Write("gcd.py", gcdProject["gcd.py"])
	defer os.Remove(w.Path("gcd.py"))
	w.Model.Otherwise(func(modeltest.Request) modeltest.Step { return heldForever(done) })
	var waits []float64
	for range 5 {
		cmd := w.Command(translateGcdToGo...)
		cmd.Env = append(slices.Clone(cmd.Env), "XDG_STATE_HOME="+stateDir())
		began := time.Now()
		mustSucceed(cmd.Start())
		<-w.Model.Asked
		waits = append(waits, millisecondsSince(began))
		mustSucceed(cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait()
	}
	return median(waits)
}

// measureShadows compares making a shadow with `cp -r`, and reusing one with `git status`.
func measureShadows(b *testing.B, dir, prefix string) {
	var project *shadow.Project
	var snapshot shadow.Snapshot
	var first, copied, again, status []float64
	for range 3 {
		to := b.TempDir()
		sandboxtest.Run(b, dir, "sync")
		copied = append(copied, millisecondsOf(func() { sandboxtest.Run(b, dir, "sh", "-c", `cp -r p* "$0"`, to) }))
		project = shadow.Open(shadow.Scope{Root: dir}, b.TempDir(), b.TempDir())
		sandboxtest.Run(b, dir, "sync")
		first = append(first, millisecondsOf(func() {
			snapshot = must(project.Capture(b.Context(), nil)).Snapshot
			must(project.Shadow(b.Context(), snapshot)).Release()
		}))
	}
	for range 7 {
		status = append(status, millisecondsOf(func() { sandboxtest.Git(b, dir, "status", "--short") }))
		again = append(again, millisecondsOf(func() { must(project.Shadow(b.Context(), snapshot)).Release() }))
	}
	printRow(prefix+"first snapshot and shadow",
		"%.0f ms, %.1f times `cp -r`", median(first), median(first)/median(copied))
	printRow(prefix+"bringing a used shadow up to date",
		"%.0f ms, %.1f times `git status`", median(again), median(again)/median(status))
}

// cpuTicks returns the clock ticks that a process has used, as "user+system".
func cpuTicks(pid int) string {
	const userTime, systemTime = 13, 14 // fields of /proc/PID/stat
	fields := strings.Fields(sandboxtest.Read(fmt.Sprint("/proc/", pid, "/stat")))
	return fields[userTime] + "+" + fields[systemTime]
}

// BenchmarkServer measures the language server as it starts, when it is idle, and under load.
func BenchmarkServer(b *testing.B) {
	w, _ := newSizedWorld(b, 1000)
	var starts []float64
	var e *lsptest.Editor
	for range 7 {
		starts = append(starts, millisecondsOf(func() { e = w.Editor(lsptest.VSCode) }))
	}
	printRow("`initialize`, from the start of the process", "%.1f ms", median(starts))

	e.Open("p0/q0/f0.txt")
	e.Actions("p0/q0/f0.txt", 0)
	pid := e.Server.Process.Pid
	ticksBefore := cpuTicks(pid)
	time.Sleep(5 * time.Second)
	printRow("Idle, with a file open",
		"%.1f MiB; clock ticks of CPU before and after 5 s: %s, %s",
		memoryMiB(pid, "VmRSS"), ticksBefore, cpuTicks(pid))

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
		waits = append(waits, millisecondsOf(func() { e.Actions("long.py", 10*i) }))
	}
	slices.Sort(waits)
	printRow("codeAction in 10,000 lines, while four runs work",
		"%.1f ms at the median, %.1f ms at p99 (%d steps meanwhile)", waits[500], waits[990], len(w.Model.Requests()))
}

// BenchmarkStoredRuns measures how starting and listing slow down as runs pile up.
func BenchmarkStoredRuns(b *testing.B) {
	w, _ := newSizedWorld(b, 1)
	for stored := 1; stored <= 500; stored++ {
		t := timeSession(b, vouchIn(w), nil, 0)
		if stored != 50 && stored != 500 {
			continue
		}
		listing := millisecondsOf(func() { must(w.Command("list").Output()) })
		printRow(fmt.Sprint(stored, " stored runs"),
			"%.1f ms to the first request; `vouch list` %.0f ms; %.1f MiB of state", t.start, listing, diskMiB(w.State))
	}
}

// BenchmarkGraph times a plan in which each task writes a file. The model answers at once,
// and the project's one check does nothing, so nearly all the time is vouch's.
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
		printRow(fmt.Sprintf("A graph of %d tasks in 1000 files, %d at once", tasks, atOnce),
			"%.0f ms a task", millisecondsSince(began)/tasks)
	}
}
