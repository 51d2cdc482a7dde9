package compare

// These tests measure the comparer on a data set of programs beside their translations.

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

	"vouch/runtime/compare/gen"
	"vouch/runtime/lang"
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

func (p pair) passes() bool {
	return p.Label == "passes_reference_tests"
}

func failingFunction(p pair) bool {
	return p.Function != "" && !p.passes()
}

func passingFunction(p pair) bool {
	return p.Function != "" && p.passes()
}

func failingProgram(p pair) bool {
	return p.Function == "" && !p.passes()
}

func passingProgram(p pair) bool {
	return p.Function == "" && p.passes()
}

func anyPair(pair) bool {
	return true
}

func loadPairs(t testing.TB) []pair {
	var all []pair
	wanted := regexp.MustCompile(*onlyPairs)
	for _, name := range []string{"functions", "programs"} {
		for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
			var p pair
			if err := json.Unmarshal([]byte(line), &p); err != nil {
				t.Fatal(err)
			}
			if wanted.MatchString(p.ID) {
				all = append(all, p)
			}
		}
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// selfPairs pairs each distinct source with itself.
func selfPairs(pairs []pair) []pair {
	var selves []pair
	for _, p := range pairs {
		p.Target = p.Source
		p.To = p.From
		if !slices.ContainsFunc(selves, func(other pair) bool { return other.Source == p.Source }) {
			selves = append(selves, p)
		}
	}
	return selves
}

// compare fills in the pair's result. Of settings, it uses only SeedsOnly.
func (p *pair) compare(t testing.TB, settings Request) {
	original := "original/source" + lang.Named(p.From).Extensions[0]
	other := "other/target" + lang.Named(p.To).Extensions[0]
	r := newRequest(t, files{original: p.Source, other: p.Target}, original, other)
	r.SeedsOnly = settings.SeedsOnly
	if p.Function != "" {
		r.Functions = []string{p.Function}
	}
	for i, example := range p.Examples {
		r.Cases = append(r.Cases, Case{Line: i + 1, program: new(gen.Program(example.Stdin))})
	}
	var err error
	if p.result, err = Compare(t.Context(), r); err != nil {
		p.result.Check = record.Check{Verdict: record.Unverified, Summary: err.Error()}
	}
	if err := os.RemoveAll(r.Other.Host.Project.Cache); err != nil {
		t.Error(err)
	}
}

// compareAll fills in the results, two pairs at a time.
func compareAll(t testing.TB, pairs []pair, settings Request) {
	var wg sync.WaitGroup
	slots := make(chan struct{}, 2)
	for i := range pairs {
		slots <- struct{}{}
		wg.Go(func() {
			defer func() { <-slots }()
			pairs[i].compare(t, settings)
		})
	}
	wg.Wait()
	if *pairsLog == "" {
		return
	}
	log := must(os.OpenFile(*pairsLog, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644))
	defer log.Close()
	for _, p := range pairs {
		entry := map[string]any{"id": p.ID, "label": p.Label, "result": p.result}
		if err := json.NewEncoder(log).Encode(entry); err != nil {
			t.Fatal(err)
		}
	}
}

// share returns, of the pairs that are counted, those with one of the verdicts, and how many were counted.
func share(pairs []pair, counted func(pair) bool, verdicts ...record.Verdict) (n, of int) {
	for _, p := range pairs {
		if !counted(p) {
			continue
		}
		of++
		if slices.Contains(verdicts, p.result.Check.Verdict) {
			n++
		}
	}
	return n, of
}

func printRow(name string, pairs []pair, counted func(pair) bool, verdicts ...record.Verdict) {
	if n, of := share(pairs, counted, verdicts...); of > 0 {
		fmt.Printf("%-48s %5.1f%% (%d of %d)\n", name, 100*float64(n)/float64(of), n, of)
	}
}

func BenchmarkPairs(b *testing.B) {
	divergences := sandboxtest.Read(sandboxtest.Data(b, "pairs/known_divergences.jsonl"))
	diverges := func(p pair) bool { return strings.Contains(divergences, `"`+p.ID+`"`) }
	notPassed := []record.Verdict{record.Caveats, record.Failed, record.Unverified}
	for _, name := range []string{"vouch", "examples-only"} {
		b.Run(name, func(b *testing.B) {
			pairs := loadPairs(b)
			compareAll(b, pairs, Request{SeedsOnly: name == "examples-only"})
			printRow("failing function pairs that are failed", pairs, failingFunction, record.Failed)
			printRow("passing function pairs that are passed", pairs, passingFunction, record.Passed)
			printRow("passing function pairs that are failed", pairs, passingFunction, record.Failed)
			printRow("known divergences that are not passed", pairs, diverges, notPassed...)
			printRow("failing program pairs that are failed", pairs, failingProgram, record.Failed)
			printRow("passing program pairs that are failed", pairs, passingProgram, record.Failed)
			printRow("all pairs that are unverified", pairs, anyPair, record.Unverified)
		})
	}
	b.Run("itself", func(b *testing.B) {
		pairs := selfPairs(loadPairs(b))
		compareAll(b, pairs, Request{})
		printRow("sources that pass against themselves", pairs, anyPair, record.Passed)
		withWitnesses := slices.DeleteFunc(pairs, func(p pair) bool { return p.result.Witnesses == nil })
		fmt.Println("witnesses among them:", len(withWitnesses))
	})
}

// The bounds leave room for a sample this small.
func TestSlowSampleOfPairs(t *testing.T) {
	const stride = 23
	var pairs []pair
	for chunk := range slices.Chunk(loadPairs(t), stride) {
		pairs = append(pairs, chunk[0])
	}
	selves := selfPairs(pairs)
	compareAll(t, pairs, Request{})
	compareAll(t, selves, Request{})
	for _, bound := range []struct {
		pairs     []pair
		counted   func(pair) bool
		verdict   record.Verdict
		low, high int // percent
	}{
		{pairs, failingFunction, record.Failed, 85, 100},
		{pairs, anyPair, record.Unverified, 0, 4},
		{selves, anyPair, record.Passed, 70, 100},
		{selves, anyPair, record.Failed, 0, 0},
	} {
		n, of := share(bound.pairs, bound.counted, bound.verdict)
		if of == 0 || 100*n < bound.low*of || 100*n > bound.high*of {
			t.Errorf("%d of %d are %s, outside %d%% to %d%%", n, of, bound.verdict, bound.low, bound.high)
		}
	}
}
