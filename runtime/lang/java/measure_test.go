package java

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

const measuredFixtures = "testdata/measured.txtar"

var quickly = protocol.Options{Budget: protocol.Quick, Timeout: time.Minute}

// A measuredSide is a running fixture.
type measuredSide struct {
	testing.TB
	protocol.Executor
}

func startSide(t testing.TB, files texts, side lang.Side) measuredSide {
	executor, err := startDriver(t.Context(), langtest.Workspace(t, files), side)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return measuredSide{TB: t, Executor: executor}
}

func startWithMutants(t testing.TB, file string) measuredSide {
	return startSide(t, readFixtures(t, measuredFixtures), lang.Side{File: file, IsMeasured: true, HasMutants: true})
}

func (s measuredSide) function(name string) *protocol.Callable {
	return s.API().Filter(func(c *protocol.Callable) bool { return c.Name == name })[0]
}

func (s measuredSide) input(name string, args ...value.Value) protocol.Input {
	return protocol.Input{Calls: []protocol.Call{{Callable: s.function(name), Args: args}}}
}

func (s measuredSide) run(options protocol.Options, batch ...protocol.Input) []protocol.Observation {
	observations, err := s.Run(s.Context(), batch, options)
	if err != nil {
		s.Fatal(err)
	}
	return observations
}

// findMutant returns the first mutant in a file that has the given text.
func (s measuredSide) findMutant(file, text string) int {
	isWanted := func(site protocol.Site) bool { return site.File == file && site.Text == text }
	id := slices.IndexFunc(s.API().Sites, isWanted)
	if id < 0 {
		s.Fatalf("%s has no site %q", file, text)
	}
	return id
}

// hasMutant reports whether an input has taken the parent of any mutant.
func (s measuredSide) hasMutant(o protocol.Observation) bool {
	for id := range o.Signal.Taken() {
		isChild := func(site protocol.Site) bool { return site.Kind == protocol.Mutant && site.Parent == id }
		if slices.ContainsFunc(s.API().Sites, isChild) {
			return true
		}
	}
	return false
}

func TestProbesDoNotChangeBehaviour(t *testing.T) {
	t.Parallel()
	plain := startSide(t, readFixtures(t, measuredFixtures), lang.Side{File: "Tricky.java"})
	measured := startWithMutants(t, "Tricky.java")
	withOperands := protocol.Options{Detail: protocol.WithOperands, Timeout: time.Minute}
	isTested := func(c *protocol.Callable) bool {
		return c.Class == "Tricky" && c.Role == protocol.Function && c.Public
	}
	for _, function := range plain.API().Filter(isTested) {
		for _, n := range []int64{math.MinInt32, -1, 0, 1, 2, 3, 4, 9, 1000, 1<<24 + 1, math.MaxInt32} {
			want := plain.run(quickly, plain.input(function.Name, value.OfInt(n)))[0]
			got := measured.run(withOperands, measured.input(function.Name, value.OfInt(n)))[0]
			if got.Fault != nil || !reflect.DeepEqual(outcomeOf(got), outcomeOf(want)) {
				t.Errorf("%s(%d) gave %v, and without probes %v", function.Name, n, outcomeOf(got), outcomeOf(want))
			}
			if !measured.hasMutant(got) {
				t.Fatalf("%s has fallen back to fewer probes", function.Name)
			}
		}
	}
}

// outcomeOf returns the value, or the kind and the type of the error. A message may name local variables.
func outcomeOf(o protocol.Observation) []string {
	if len(o.Outcomes) == 0 {
		return nil
	}
	if failure := o.Outcomes[0].Error; failure != nil {
		return []string{string(failure.Kind), failure.Type}
	}
	return []string{o.Outcomes[0].Value.String()}
}

func TestMeasuringAProject(t *testing.T) {
	t.Parallel()
	s := startWithMutants(t, "Loading.java")

	t.Run("initializing a class has no mutants and belongs to no input", func(t *testing.T) {
		plain := s.input("total", value.OfInt(0))
		mutated := plain
		mutated.Mutant = new(s.findMutant("Helper.java", "`1` to `2`"))
		o := s.run(quickly, mutated, plain)
		if got := fmt.Sprint(outcomeOf(o[0]), outcomeOf(o[1])); got != "[1112] [1111]" {
			t.Errorf("got %s", got)
		}
		if !slices.Equal(o[0].Signal.Branches, o[1].Signal.Branches) {
			t.Errorf("the first input took %v, and the second %v", o[0].Signal.Branches, o[1].Signal.Branches)
		}
	})
	t.Run("the budget stops recursion, and code that swallows its error", func(t *testing.T) {
		for _, name := range []string{"stubborn", "deep"} {
			o := s.run(quickly, s.input(name, value.OfInt(0)))[0]
			if !o.Outcomes[0].FailedWith(protocol.OverBudget) {
				t.Errorf("%s gave %v", name, outcomeOf(o))
			}
		}
	})
	t.Run("a handler that only throws is an error path", func(t *testing.T) {
		o := s.run(quickly, s.input("parse", value.OfString("x")))[0]
		handler := o.Signal.Branches[len(o.Signal.Branches)-2]
		if !s.API().Sites[handler].IsErrorPath {
			t.Errorf("got %+v", s.API().Sites[handler])
		}
	})
	t.Run("a result has the size of its widest integer", func(t *testing.T) {
		for name, want := range map[string]int{"total": 32, "narrow": 32, "unbounded": 0, "slug": 0} {
			if got := s.function(name).ResultBits; got != want {
				t.Errorf("%s has %d bits", name, got)
			}
		}
	})
	t.Run("the default locale is the one asked for", func(t *testing.T) {
		turkish := quickly
		turkish.Locale = protocol.Locale{Language: "tr_TR", Zone: "Europe/Istanbul"}
		if got := s.run(turkish, s.input("slug", value.OfString("TITLE")))[0].Outcomes[0].Value.Text; got != "t-tle" {
			t.Errorf("got %q", got)
		}
	})
}

func TestOnlyAMethodThatOutgrowsItsLimitLosesProbes(t *testing.T) {
	t.Parallel()
	const statements = 5000
	source := "public class Large {\n" +
		"static int large(int n) {\n" + strings.Repeat("n = n * 3 + 1;\n", statements) + "return n; }\n" +
		"static int small(int n) { return n + 1; }\n}\n"
	s := startSide(t, texts{"Large.java": source}, lang.Side{File: "Large.java", IsMeasured: true, HasMutants: true})
	o := s.run(quickly, s.input("large", value.OfInt(1)), s.input("small", value.OfInt(1)))
	if o[0].Signal.Steps != 1 || s.hasMutant(o[0]) || !s.hasMutant(o[1]) {
		t.Errorf("got the sites %v", s.API().Sites)
	}
}

func TestProgramThatExitsReportsItsBranches(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "Exiting.java", Mode: lang.RunProgram, IsMeasured: true, HasMutants: true}
	s := startSide(t, readFixtures(t, measuredFixtures), side)
	mutated := protocol.ProgramInput("", "halt")
	mutated.Mutant = new(s.findMutant("Exiting.java", "`1` to `2`"))
	for i, o := range s.run(quickly, protocol.ProgramInput(""), protocol.ProgramInput("", "halt"), mutated) {
		if o.Status != 2+i || o.Signal.Steps != 2 {
			t.Errorf("input %d gave status %d after %d steps", i, o.Status, o.Signal.Steps)
		}
	}
}

// BenchmarkInput measures one input of a small string function, in batches of the size that a search sends.
func BenchmarkInput(b *testing.B) {
	const batchSize = 250
	s := startWithMutants(b, "Loading.java")
	batch := slices.Repeat([]protocol.Input{s.input("slug", value.OfString("Hello, World 42"))}, batchSize)
	for b.Loop() {
		s.run(quickly, batch...)
	}
	b.ReportMetric(float64(b.N*batchSize)/b.Elapsed().Seconds(), "inputs/s")
}

// BenchmarkStart measures building a small side and starting its driver.
func BenchmarkStart(b *testing.B) {
	startWithMutants(b, "Loading.java").Close() // the first start compiles the driver
	for b.Loop() {
		startWithMutants(b, "Loading.java").Close()
	}
}

// BenchmarkRestart measures starting the driver of a side that has been built, and its first input.
func BenchmarkRestart(b *testing.B) {
	s := startWithMutants(b, "Loading.java")
	for b.Loop() {
		s.Restart()
		s.run(quickly, s.input("slug", value.OfString("a")))
	}
}
