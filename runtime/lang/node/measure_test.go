package node

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

func mutated(file string) lang.Side {
	return lang.Side{File: file, IsMeasured: true, HasMutants: true}
}

func TestInstrumentedCodeBehavesLikePlainCode(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "awkward")
	for _, file := range []string{"awkward.js", "bundled.ts"} {
		want := behaviour(t, startSide(t, project, lang.Side{File: file}))
		for _, side := range []lang.Side{{File: file, IsMeasured: true}, mutated(file)} {
			got := behaviour(t, startSide(t, project, side))
			if len(got) != len(want) {
				t.Fatalf("got %d results, want %d", len(got), len(want))
			}
			for i := range want {
				expect(t, got[i], want[i])
			}
		}
	}
}

// behaviour returns the signature of each public function, and what it does with arguments of several types.
func behaviour(t *testing.T, executor protocol.Executor) []string {
	var results []string
	for _, c := range executor.API().Filter(func(c *protocol.Callable) bool { return c.Public }) {
		results = append(results, describeCallable(c))
		for _, args := range []string{`[0]`, `[1]`, `[2.5]`, `["a"]`, `[""]`, `[null]`, `[[3]]`} {
			o := observe(t, executor, callOf(t, executor, c.Name, args), protocol.WithOperands)
			if len(executor.API().Sites) > 0 && o.Signal.Steps == 0 {
				t.Errorf("%s is not measured", c.Name)
			}
			results = append(results, c.Name+args+" "+summary(o))
		}
	}
	return results
}

func sitesOf(t *testing.T, project files, side lang.Side) []protocol.Site {
	launch, err := prepare(langtest.Workspace(t, project), side)
	check(t, err)
	return launch.Sites
}

func TestSitesHaveLinesAndParentsAndSpareErrors(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "awkward")
	var got strings.Builder
	for id, site := range sitesOf(t, project, mutated("sites.js")) {
		if site.IsErrorPath {
			site.Text = "error path"
		}
		line := fmt.Sprintf("%d %s line %d in %d %s", id, site.Kind, site.Line, site.Parent, site.Text)
		got.WriteString(strings.TrimSpace(line) + "\n")
	}
	expect(t, got.String(), project["sites.js.sites"])
}

func TestOnlyTheProjectsFunctionsAreMeasured(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "awkward")
	project["uses.js"] = "require('./lib/helper');\nrequire('./a.test.js');\nrequire('./node_modules/b');\n"
	project["a.test.js"] = "exports.f = () => 1;\n"
	project["node_modules/b.js"] = "exports.f = () => 1;\n"
	for file, want := range map[string]string{
		"bundled.ts": "[bundled.ts:6 lib/helper.js:1 lib/units.ts:1]",
		"uses.js":    "[lib/helper.js:1]",
	} {
		var entries []string
		for _, site := range sitesOf(t, project, mutated(file)) {
			if site.Kind == protocol.Entry {
				entries = append(entries, fmt.Sprint(site.File, ":", site.Line))
			}
		}
		expect(t, fmt.Sprint(entries), want)
	}
}

func TestCodeThatCannotBeInstrumentedRunsPlain(t *testing.T) {
	t.Parallel()
	executor := startSide(t, files{"a.js": "exports.f = ($vouch) => $vouch + 1;\n"}, mutated("a.js"))
	expect(t, summary(observe(t, executor, callOf(t, executor, "f", `[1]`), "")), "2")
	expect(t, fmt.Sprint(executor.API().Sites), "[]")
}

func TestCodeCannotEscapeTheLimitOfSteps(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "awkward"), mutated("endless.js"))
	for _, name := range []string{"swallows", "returnsAnyway", "branches", "inTimer", "inPromise", "inGetter"} {
		batch := []protocol.Input{callOf(t, executor, name, `[]`), callOf(t, executor, "ends", `[]`)}
		o, err := executor.Run(t.Context(), batch, protocol.Options{MaxSteps: 1000, Timeout: time.Minute})
		check(t, err)
		expect(t, name+" "+summary(o[0])+", "+summary(o[1]), name+" budget: it takes too long, 1")
	}
}

func TestProgramIsMeasuredAndMutatedUntilItsEnd(t *testing.T) {
	t.Parallel()
	side := mutated("program.js")
	side.Mode = lang.RunProgram
	executor := startSide(t, readArchive(t, "awkward"), side)
	mutant := slices.IndexFunc(executor.API().Sites, func(s protocol.Site) bool { return s.Text == "`>` to `>=`" })
	in := protocol.ProgramInput("", "5")
	o := observe(t, executor, in, "")
	expect(t, fmt.Sprint(o.Stdout(), o.Signal.Steps), "small\n4")
	in.Mutant = &mutant
	expect(t, observe(t, executor, in, "").Stdout(), "big\n")
}

func TestRoundingsReportTheirDistanceToATie(t *testing.T) {
	t.Parallel()
	const source = "exports.whole = (n) => Math.round(n);\nexports.fixed = (n) => n.toFixed(2);\n"
	executor := startSide(t, files{"m.js": source}, lang.Side{File: "m.js", IsMeasured: true})
	for call, want := range map[string]string{
		"whole [2.5]":   "[1 0]",
		"whole [-2.5]":  "[2 0]",
		"whole [2]":     "[]",
		"fixed [0.125]": "[4 0]",
		"fixed [0.375]": "[4 -2]",
	} {
		name, arguments, _ := strings.Cut(call, " ")
		o := observe(t, executor, callOf(t, executor, name, arguments), "")
		expect(t, fmt.Sprint(call, o.Signal.Distances), call+want)
	}
}

func TestProcessHasTheLanguageThatIsAskedFor(t *testing.T) {
	t.Parallel()
	executor := startSide(t, files{"a.js": "exports.f = (n) => n.toLocaleString();\n"}, mutated("a.js"))
	options := protocol.Options{Locale: protocol.Locale{Language: "tr_TR", Zone: "UTC"}, Timeout: time.Minute}
	o, err := executor.Run(t.Context(), []protocol.Input{callOf(t, executor, "f", `[1234.5]`)}, options)
	check(t, err)
	expect(t, summary(o[0]), `"1.234,5"`)
}

// BenchmarkInput gives the time that an input takes, in the host and the driver together.
func BenchmarkInput(b *testing.B) {
	for _, row := range []struct {
		function, args string
		batchSize      int
	}{
		{"slug", `["Hello, World 42"]`, 250},
		{"slug", `[null]`, 250},
		{"spin", `[]`, 1},
	} {
		b.Run(row.function+row.args, func(b *testing.B) {
			executor := startSide(b, readArchive(b, "awkward"), mutated("slug.js"))
			batch := slices.Repeat([]protocol.Input{callOf(b, executor, row.function, row.args)}, row.batchSize)
			options := protocol.Options{Budget: protocol.Quick, Timeout: time.Minute}
			for b.Loop() {
				_, err := executor.Run(b.Context(), batch, options)
				check(b, err)
			}
			b.ReportMetric(float64(b.Elapsed().Microseconds())/float64(b.N*len(batch)), "µs/input")
		})
	}
}
