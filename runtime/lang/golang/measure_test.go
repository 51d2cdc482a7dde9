package golang

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

func startWithMutants(t testing.TB, file string) testSide {
	t.Helper()
	return startSide(t, "awkward", lang.Side{File: file, IsMeasured: true, HasMutants: true})
}

func (s testSide) runQuickly(batch ...protocol.Input) []protocol.Observation {
	s.Helper()
	options := protocol.Options{Budget: protocol.Quick, Timeout: time.Minute}
	observations, err := s.executor.Run(s.Context(), batch, options)
	if err != nil {
		s.Fatal(err)
	}
	return observations
}

// withMutant returns an input with the first mutant that has a text.
func (s testSide) withMutant(in protocol.Input, text string) protocol.Input {
	s.Helper()
	id := slices.IndexFunc(s.executor.API().Sites, func(site protocol.Site) bool { return site.Text == text })
	if id < 0 {
		s.Fatalf("there is no mutant %q", text)
	}
	in.Mutant = &id
	return in
}

func TestInstrumentedCodeBehavesLikePlainCode(t *testing.T) {
	t.Parallel()
	plain := startSide(t, "awkward", lang.Side{File: "awkward.go"})
	for _, hasMutants := range []bool{false, true} {
		measured := startSide(t, "awkward", lang.Side{File: "awkward.go", IsMeasured: true, HasMutants: hasMutants})
		sites := measured.executor.API().Sites
		if !slices.ContainsFunc(sites, func(s protocol.Site) bool { return s.Kind == protocol.Comparison }) {
			t.Fatal("the build has fallen back to fewer probes")
		}
		equal(t, sites[0].File, "units/units.go")
		for _, c := range plain.executor.API().Filter(func(c *protocol.Callable) bool { return c.Public }) {
			for _, n := range []int64{-1 << 63, -1, 0, 1, 2, 3, 7, 8, 63, 1<<63 - 1} {
				arguments := fmt.Sprintf("[%d]", n)
				want := ending(plain.runQuickly(plain.input(c.Name, arguments))[0])
				if got := ending(measured.runQuickly(measured.input(c.Name, arguments))[0]); got != want {
					t.Errorf("%s%s gives\n%s, want\n%s", c.Name, arguments, got, want)
				}
			}
		}
	}
}

func TestTypesOfImportedPackagesAreKnown(t *testing.T) {
	t.Parallel()
	s := startWithMutants(t, "slug/slug.go")
	operands := s.observe(s.input("Slug", `["a b", 2]`), protocol.WithOperands).Signal.Operands
	trimmed := operands[len(operands)-1]
	equal(t, fmt.Sprint(trimmed.Subject, trimmed.Against), `"a-" ["-"]`)
}

func TestBudgetStopsAnyRunawayCode(t *testing.T) {
	t.Parallel()
	s := startWithMutants(t, "runaway/runaway.go")
	for _, name := range []string{"Jump", "Swallow", "Background", "Recurse"} {
		o := s.runQuickly(s.input(name, `[]`), s.input("Fine", `[]`))
		equal(t, name+": "+ending(o[0]), name+": budget ")
		equal(t, ending(o[1]), "1")
	}
}

func TestMutantLeavesNothingInACache(t *testing.T) {
	t.Parallel()
	s := startWithMutants(t, "cache/cache.go")
	in := s.input("Square", `[3]`)
	o := s.runQuickly(s.withMutant(in, "`*` to `/`"), in)
	equal(t, ending(o[0])+" "+ending(o[1]), "1 9")
}

func TestCodeThatProbesBreakIsBuiltPlain(t *testing.T) {
	t.Parallel()
	s := startWithMutants(t, "clash/clash.go")
	equal(t, ending(s.runQuickly(s.input("Double", `[4]`))[0]), "8")
	if sites := s.executor.API().Sites; len(sites) > 0 {
		t.Errorf("it has the sites %v", sites)
	}
}

func TestProbesHideNoCompilerError(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "index/index.go", IsMeasured: true, HasMutants: true}
	_, err := start(t.Context(), langtest.Workspace(t, readArchive(t, "awkward")), side)
	if load, ok := errors.AsType[*protocol.LoadError](err); !ok || !strings.Contains(load.Log, "index.go:3:42") {
		t.Errorf("got %v", err)
	}
}

func TestProgramIsMeasuredAndMutatedThoughItExits(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "fatal/main.go", Mode: lang.RunProgram, IsMeasured: true, HasMutants: true}
	s := startSide(t, "awkward", side)
	in := protocol.ProgramInput("")
	o := s.runQuickly(in, s.withMutant(in, "`<` to `<=`"))
	equal(t, o[0].Stdout()+" "+o[1].Stdout(), "aaa aaaa")
	equal(t, fmt.Sprint(o[0].Signal.Steps, o[1].Signal.Steps), "5 6")
}

// BenchmarkInput times one input of a small string function, with the host's share.
func BenchmarkInput(b *testing.B) {
	const batchSize = 250
	s := startWithMutants(b, "slug/slug.go")
	batch := slices.Repeat([]protocol.Input{s.input("Slug", `["Hello, World of 2024!", 16]`)}, batchSize)
	for b.Loop() {
		s.runQuickly(batch...)
	}
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*batchSize), "ns/input")
}

// BenchmarkRunaway times an input that uses up the quick budget.
func BenchmarkRunaway(b *testing.B) {
	s := startWithMutants(b, "slug/slug.go")
	for b.Loop() {
		s.runQuickly(s.input("Spin", `[]`))
	}
}
