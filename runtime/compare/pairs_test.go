package compare

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"vouch/runtime/check"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

var (
	onlyPairs = flag.String("pairs", "", "compare only the pairs whose id matches")
	pairsLog  = flag.String("pairs-log", "", "write the result of each pair to this file")
)

// A pair is a program beside its translation. The comparer is given neither its id nor its label.
type pair struct {
	ID, Source, Target, Function, Label string
	From                                string `json:"source_language"`
	To                                  string `json:"target_language"`
	Examples                            []struct{ Stdin string }

	result Result
}

func (p pair) passes() bool { return p.Label == "passes_reference_tests" }

func loadPairs(t testing.TB, names ...string) (all []pair) {
	for _, name := range names {
		for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
			var p pair
			if must(0, json.Unmarshal([]byte(line), &p)); regexp.MustCompile(*onlyPairs).MatchString(p.ID) {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// compareAll fills in the results, two pairs at a time.
func compareAll(t testing.TB, pairs []pair, seedsOnly bool) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, 2)
	for i, p := range pairs {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			original, other := "original/source"+check.LanguageNamed(p.From).Extensions[0], "other/target"+check.LanguageNamed(p.To).Extensions[0]
			r := newRequest(t, files{original: p.Source, other: p.Target}, original, other)
			if r.SeedsOnly = seedsOnly; p.Function != "" {
				r.Functions = []string{p.Function}
			}
			for n, e := range p.Examples {
				r.Cases = append(r.Cases, Case{Line: n + 1, stdin: programInput(e.Stdin)})
			}
			var err error
			if pairs[i].result, err = Compare(t.Context(), r); err != nil {
				pairs[i].result.Check = record.Check{Verdict: record.Unverified, Summary: err.Error()}
			}
			must(0, os.RemoveAll(r.Other.Runner.Project.Cache))
		})
	}
	wg.Wait()
	if *pairsLog != "" {
		log := must(os.OpenFile(*pairsLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
		defer log.Close()
		for _, p := range pairs {
			must(0, json.NewEncoder(log).Encode(map[string]any{"id": p.ID, "label": p.Label, "result": p.result}))
		}
	}
}

// share returns, of the pairs that are counted, those with one of the verdicts, and how many were counted.
func share(pairs []pair, counted func(pair) bool, verdicts ...record.Verdict) (n, of int) {
	for _, p := range pairs {
		if counted(p) {
			if of++; slices.Contains(verdicts, p.result.Check.Verdict) {
				n++
			}
		}
	}
	return n, of
}

func printRow(name string, pairs []pair, counted func(pair) bool, verdicts ...record.Verdict) {
	if n, of := share(pairs, counted, verdicts...); of > 0 {
		fmt.Printf("%-48s %5.1f%% (%d of %d)\n", name, 100*float64(n)/float64(of), n, of)
	}
}

func failingFunction(p pair) bool { return p.Function != "" && !p.passes() }
func passingFunction(p pair) bool { return p.Function != "" && p.passes() }
func anyPair(pair) bool           { return true }

func BenchmarkPairs(b *testing.B) {
	known := sandboxtest.Read(sandboxtest.Data(b, "pairs/known_divergences.jsonl"))
	for _, name := range []string{"vouch", "examples-only"} {
		b.Run(name, func(b *testing.B) {
			pairs := loadPairs(b, "functions", "programs")
			compareAll(b, pairs, name == "examples-only")
			printRow("failing function pairs that are failed", pairs, failingFunction, record.Failed)
			printRow("passing function pairs that are passed", pairs, passingFunction, record.Passed)
			printRow("passing function pairs that are failed", pairs, passingFunction, record.Failed)
			printRow("known divergences that are not passed", pairs, func(p pair) bool { return strings.Contains(known, `"`+p.ID+`"`) }, record.Caveats, record.Failed, record.Unverified)
			printRow("failing program pairs that are failed", pairs, func(p pair) bool { return p.Function == "" && !p.passes() }, record.Failed)
			printRow("passing program pairs that are failed", pairs, func(p pair) bool { return p.Function == "" && p.passes() }, record.Failed)
			printRow("all pairs that are unverified", pairs, anyPair, record.Unverified)
		})
	}
	b.Run("itself", func(b *testing.B) {
		pairs := selfPairs(loadPairs(b, "functions", "programs"))
		compareAll(b, pairs, false)
		printRow("sources that pass against themselves", pairs, anyPair, record.Passed)
		fmt.Println("witnesses among them:", len(slices.DeleteFunc(pairs, func(p pair) bool { return p.result.Witnesses == nil })))
	})
}

// selfPairs pairs each distinct source with itself.
func selfPairs(pairs []pair) (selves []pair) {
	for _, p := range pairs {
		if p.Target, p.To = p.Source, p.From; !slices.ContainsFunc(selves, func(o pair) bool { return o.Source == p.Source }) {
			selves = append(selves, p)
		}
	}
	return selves
}

// Every 23rd pair, with bounds that leave room for a sample this small.
func TestSlowSampleOfPairs(t *testing.T) {
	var pairs []pair
	for chunk := range slices.Chunk(loadPairs(t, "functions", "programs"), 23) {
		pairs = append(pairs, chunk[0])
	}
	selves := selfPairs(pairs)
	compareAll(t, pairs, false)
	compareAll(t, selves, false)
	for _, bound := range []struct {
		pairs     []pair
		counted   func(pair) bool
		verdict   record.Verdict
		low, high int // percent
	}{
		{pairs, failingFunction, record.Failed, 85, 100}, {pairs, passingFunction, record.Passed, 35, 100}, {pairs, passingFunction, record.Failed, 0, 25},
		{pairs, anyPair, record.Unverified, 0, 4}, {selves, anyPair, record.Passed, 90, 100}, {selves, anyPair, record.Failed, 0, 0},
	} {
		if n, of := share(bound.pairs, bound.counted, bound.verdict); of == 0 || 100*n < bound.low*of || 100*n > bound.high*of {
			t.Errorf("%d of %d are %s, outside %d%% to %d%%", n, of, bound.verdict, bound.low, bound.high)
		}
	}
}
