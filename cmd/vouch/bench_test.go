package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"vouch/lsp/lsptest"
	"vouch/runtime/check"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// released returns vouch as `make build` has made it, in a world's project.
func released(w *lsptest.World, args ...string) *exec.Cmd {
	cmd := w.Command(args...)
	cmd.Path = lsptest.Repo("bin/vouch")
	return cmd
}

// BenchmarkLiveModel translates every third of the first 90 Python tasks, to Go
// and to Java in turn, with the model that VOUCH_BASE_URL and VOUCH_MODEL name.
func BenchmarkLiveModel(b *testing.B) {
	if os.Getenv("VOUCH_BASE_URL") == "" {
		b.Skip("it needs a model: run it under .scripts/local-model, or set VOUCH_BASE_URL")
	}
	tasks := slices.DeleteFunc(readPairs(b, "functions"), func(p pair) bool {
		return !strings.HasPrefix(p.ID, "hep/python-go/") || !strings.HasSuffix(p.ID, "/canonical")
	})
	var mu sync.Mutex
	var wg sync.WaitGroup
	counts, slots := map[string]int{}, make(chan struct{}, 4)
	for i := range 30 {
		p, to := tasks[3*i], []string{"go", "java"}[i%2]
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			w := lsptest.NewWorld(b, files{p.Function + ".py": p.Source})
			w.Env = append(w.Env, "VOUCH_BASE_URL="+os.Getenv("VOUCH_BASE_URL"), "VOUCH_MODEL="+os.Getenv("VOUCH_MODEL"), "VOUCH_API_KEY="+os.Getenv("VOUCH_API_KEY"))
			w.Configure("[model]\ntemperature = 0.2\nmax_tokens = 450")
			out, _ := released(w, "translate", p.Function+".py", "--to", to, "--function", p.Function, "--json").Output()
			var r result
			mustSucceed(json.Unmarshal(out, &r))
			log, _ := released(w, "log", r.ID).Output()
			outcome := fmt.Sprintf("%s: %s %s", to, r.State, r.Verdict)
			if r.Verdict != record.Failed && r.State == record.Proposed {
				outcome += map[bool]string{
					true:  " after repair",
					false: " at the first try",
				}[strings.Contains(string(log), "repairing: attempt")]
			}
			mu.Lock()
			defer mu.Unlock()
			counts[outcome]++
			fmt.Printf("%s %s | %s%s\n", p.ID, outcome, record.Line(describeChecks(r), 200), r.Error)
		})
	}
	wg.Wait()
	fmt.Println(string(must(json.MarshalIndent(counts, "", " "))))
}

// BenchmarkCompareTime times `vouch compare` on every 29th function pair, beside
// building each side and running it once with no sandbox.
func BenchmarkCompareTime(b *testing.B) {
	python := must(check.Installed("python3"))
	var ours, bare, allowed []float64
	for chunk := range slices.Chunk(readPairs(b, "functions"), 29) {
		p := chunk[0]
		original, other := "source"+check.LanguageNamed(p.From).Extensions[0], map[string]string{
			"go":   "target.go",
			"java": "Solution.java",
		}[p.To]
		w := lsptest.NewWorld(b, files{original: p.Source, other: p.Target})
		began := time.Now()
		_ = released(w, "compare", original, other, "--function", p.Function).Run()
		ours = append(ours, time.Since(began).Seconds())

		// A commentEvent that is new keeps Go from taking the program from its cache.
		dir := sandboxtest.Dir(b, files{
			original:    p.Source,
			"Main.java": "class Main { public static void main(String[] a) { new Solution(); } }",
			other:       strings.Replace(p.Target, "package solution", "package main", 1) + map[string]string{"go": "\nfunc main() {} // " + time.Now().String()}[p.To],
		})
		commands := [][]string{
			{map[string]string{"python": python, "javascript": "node"}[p.From], original},
			{"go", "build", "-o", "p", other},
			{filepath.Join(dir, "p")},
		}
		if p.To == "java" {
			commands[1], commands[2] = []string{"javac", other, "Main.java"}, []string{"java", "Main"}
		}
		began = time.Now()
		for _, argv := range commands {
			sandboxtest.Run(b, dir, argv...)
		}
		bare = append(bare, time.Since(began).Seconds())
		allowed = append(allowed, ours[len(ours)-1]-1.5*bare[len(bare)-1])
	}
	fmt.Printf("medians of %d pairs: vouch compare %.2f s, bare %.2f s, vouch less 1.5 times bare %.2f s\n", len(ours), median(ours), median(bare), median(allowed))
}
