package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
)

// BenchmarkLiveModel translates every third of the first 90 Python tasks, to Go
// and to Java in turn, with the model that VOUCH_BASE_URL and VOUCH_MODEL name.
func BenchmarkLiveModel(b *testing.B) {
	const atOnce = 4
	if os.Getenv("VOUCH_BASE_URL") == "" {
		b.Skip("it needs a model: run it under .scripts/local-model, or set VOUCH_BASE_URL")
	}
	tasks := slices.DeleteFunc(readPairs(b, "functions"), func(p pair) bool {
		return !strings.HasPrefix(p.ID, "hep/python-go/") || !strings.HasSuffix(p.ID, "/canonical")
	})
	targets := []string{"go", "java"}
	var mu sync.Mutex
	var wg sync.WaitGroup
	counts := map[string]int{}
	slots := make(chan struct{}, atOnce)
	for i := range 30 {
		task := tasks[3*i]
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			r, outcome := translateWithLiveModel(b, task, targets[i%2])
			mu.Lock()
			defer mu.Unlock()
			counts[outcome]++
			fmt.Printf("%s %s | %s%s\n", task.ID, outcome, record.OneLine(describeChecks(r), 200), r.Error)
		})
	}
	wg.Wait()
	fmt.Println(string(must(json.MarshalIndent(counts, "", " "))))
}

// translateWithLiveModel translates a pair's source, and returns the result and a label to count it under.
func translateWithLiveModel(b *testing.B, p pair, to string) (r result, outcome string) {
	source := p.Function + ".py"
	w := newBuiltWorld(b, files{source: p.Source})
	for _, name := range []string{"VOUCH_BASE_URL", "VOUCH_MODEL", "VOUCH_API_KEY"} {
		w.Env = append(w.Env, name+"="+os.Getenv(name))
	}
	w.Configure("[model]\ntemperature = 0.2\nmax_tokens = 450")
	out, _ := w.Command("translate", source, "--to", to, "--function", p.Function, "--json").Output()
	mustSucceed(json.Unmarshal(out, &r))

	outcome = fmt.Sprintf("%s: %s %s", to, r.State, r.Verdict)
	if r.Verdict == record.Failed || r.State != record.Proposed {
		return r, outcome
	}
	log, _ := w.Command("log", r.ID).Output()
	if strings.Contains(string(log), "repairing: attempt") {
		return r, outcome + " after repair"
	}
	return r, outcome + " at the first try"
}

// BenchmarkCompareTime times `vouch compare` on every 29th function pair, beside
// building each side and running it once with no sandbox.
func BenchmarkCompareTime(b *testing.B) {
	var ours, bare, excess []float64
	for chunk := range slices.Chunk(readPairs(b, "functions"), 29) {
		p := chunk[0]
		original := "source" + lang.Named(p.From).Extensions[0]
		other := "target.go"
		if p.To == "java" {
			other = "Solution.java"
		}
		w := newBuiltWorld(b, files{original: p.Source, other: p.Target})
		began := time.Now()
		_ = w.Command("compare", original, other, "--function", p.Function).Run()
		ourSeconds := time.Since(began).Seconds()
		bareSeconds := timeBareRun(b, p, original, other)

		ours = append(ours, ourSeconds)
		bare = append(bare, bareSeconds)
		excess = append(excess, ourSeconds-1.5*bareSeconds)
	}
	fmt.Printf("medians of %d pairs: vouch compare %.2f s, bare %.2f s, vouch less 1.5 times bare %.2f s\n",
		len(ours), median(ours), median(bare), median(excess))
}

// timeBareRun returns the seconds that it takes to build both sides of a pair and run each once.
func timeBareRun(b *testing.B, p pair, original, other string) float64 {
	dir := sandboxtest.Dir(b, files{original: p.Source})
	interpreter := "node"
	if p.From == "python" {
		interpreter = must(workspace.Installed(lang.Toolchains(), "python3"))
	}
	var build, run []string
	if p.To == "java" {
		const main = "class Main { public static void main(String[] a) { new Solution(); } }"
		sandboxtest.Write(b, filepath.Join(dir, "Main.java"), main)
		sandboxtest.Write(b, filepath.Join(dir, other), p.Target)
		build = []string{"javac", other, "Main.java"}
		run = []string{"java", "Main"}
	} else {
		// A comment that is new keeps Go from taking the program from its cache.
		program := strings.Replace(p.Target, "package solution", "package main", 1)
		sandboxtest.Write(b, filepath.Join(dir, other), program+"\nfunc main() {} // "+time.Now().String())
		build = []string{"go", "build", "-o", "p", other}
		run = []string{filepath.Join(dir, "p")}
	}

	began := time.Now()
	sandboxtest.Run(b, dir, interpreter, original)
	sandboxtest.Run(b, dir, build...)
	sandboxtest.Run(b, dir, run...)
	return time.Since(began).Seconds()
}
