package node

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
	"vouch/shell/bug"
	"vouch/shell/sandbox/sandboxtest"
)

type files = map[string]string

func TestMain(m *testing.M) {
	lang.Register(JavaScript, TypeScript)
	os.Exit(sandboxtest.WithCache(m))
}

func expect(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("\n got %s\nwant %s", got, want)
	}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readArchive(t testing.TB, name string) files {
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	check(t, err)
	all := files{}
	for _, file := range archive.Files {
		all[file.Name] = string(file.Data)
	}
	return all
}

// The library is TypeScript for both languages, because the table needs an enum.
func TestDriverConforms(t *testing.T) {
	lacking := []value.Kind{
		value.Decimal, value.Duration, value.UUID, value.Path, value.Enum, value.ZoneText, value.ClockText,
	}
	for _, language := range []*lang.Language{JavaScript, TypeScript} {
		t.Run(language.Name, func(t *testing.T) {
			t.Parallel()
			extension := language.Extensions[0]
			langtest.Conformance(t, language, langtest.Fixture{
				Files:   readArchive(t, "conformance"),
				Library: "library.ts",
				Lacks:   lacking,
				Package: "purse",
				Modules: []string{"purse/src/coin.ts", "purse/src/index.ts", "purse/src/tidy.ts", "purse/src/worth.ts"},
				Program: "program" + extension,
				Broken:  "broken" + extension,
				Lacking: "lacking" + extension,

				World:        "world" + extension,
				WorldProgram: "world_program" + extension,
				Service:      "service" + extension,
			})
		})
	}
}

func startSide(t testing.TB, project files, side lang.Side) protocol.Executor {
	t.Helper()
	executor, err := start(t.Context(), langtest.Workspace(t, project), side)
	check(t, err)
	t.Cleanup(executor.Close)
	return executor
}

// callOf returns the input that calls a function with the arguments in a JSON list.
func callOf(t testing.TB, executor protocol.Executor, name, args string) protocol.Input {
	t.Helper()
	list, err := value.Parse([]byte(args))
	check(t, err)
	found := executor.API().Filter(func(c *protocol.Callable) bool { return c.Name == name })
	if len(found) == 0 {
		t.Fatalf("the API has no %s", name)
	}
	return protocol.Input{Calls: []protocol.Call{{Callable: found[0], Args: list.Items}}}
}

func observe(t *testing.T, executor protocol.Executor, in protocol.Input, detail protocol.Detail) protocol.Observation {
	t.Helper()
	options := protocol.Options{Detail: detail, Timeout: time.Minute}
	observations, err := executor.Run(t.Context(), []protocol.Input{in}, options)
	check(t, err)
	return observations[0]
}

// summary returns an observation's fault, or else its first error or value.
func summary(o protocol.Observation) string {
	if o.Fault != nil {
		return o.Fault.Message
	}
	if failure := o.Outcomes[0].Error; failure != nil {
		return string(failure.Kind) + ": " + failure.Message
	}
	return o.Outcomes[0].Value.String()
}

func TestCallsEndAsTheCodeDoes(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "driver"), lang.Side{File: "calls.js"})
	for _, row := range []struct{ function, args, want string }{
		{"later", `[2]`, `3`},
		{"naturals", `[2]`, `[0, 1]`},
		{"stream", `[]`, `[1, 2]`},
		{"sum", `[[1, 2, 3]]`, `6`},
		{"width", `[{"max_width": 4}]`, `4`},
		{"later", `[9007199254740993]`, `range: 9007199254740993 is out of range for a number`},
		{"refuse", `[]`, `raised: RangeError: too small`},
		{"throwText", `[]`, `raised: no`},
		{"parse", `[""]`, `refused: SyntaxError: Unexpected end of JSON input`},
		{"recurse", `[]`, `unexpected: RangeError: Maximum call stack size exceeded`},
		{"quit", `[]`, `exited: exit with status 1`},
		{"throwInTimer", `[]`, `it crashes: Error: late`},
		{"hang", `[]`, `it crashes: its promise is never settled`},
	} {
		expect(t, summary(observe(t, executor, callOf(t, executor, row.function, row.args), "")), row.want)
	}
}

func describeType(t value.Type) string {
	var parts []string
	for _, item := range t.Items {
		parts = append(parts, describeType(item))
	}
	for _, field := range t.Fields {
		parts = append(parts, describeParam(field))
	}
	for _, member := range t.Values {
		parts = append(parts, member.String())
	}
	if parts == nil {
		return string(t.Kind)
	}
	return fmt.Sprintf("%s<%s>", t.Kind, strings.Join(parts, ", "))
}

func describeParam(p value.Param) string {
	text := p.Name
	if p.Optional {
		text += "?"
	}
	text += ": " + describeType(p.Type)
	if !p.Default.Is(value.Absent) {
		text += " = " + p.Default.String()
	}
	return text
}

func describeCallable(c *protocol.Callable) string {
	var params []string
	for _, p := range c.Params {
		params = append(params, describeParam(p))
	}
	text := fmt.Sprintf("%s %s(%s)", c.Role, c, strings.Join(params, ", "))
	if c.HasResult {
		text += " result"
	}
	if !c.Public {
		text += " private"
	}
	return text
}

func TestAPIHasParametersAndTypes(t *testing.T) {
	t.Parallel()
	project := readArchive(t, "driver")
	for _, file := range []string{"typed.ts", "untyped.js"} {
		var got strings.Builder
		for _, c := range startSide(t, project, lang.Side{File: file}).API().Callables {
			got.WriteString(describeCallable(c) + "\n")
		}
		expect(t, got.String(), project[file+".api"])
	}
}

func TestTraceHasInnerCallsAndSignalHasOtherFiles(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "driver"), lang.Side{File: "mean.mjs", IsMeasured: true})
	o := observe(t, executor, callOf(t, executor, "middle", `[[1, 5]]`), protocol.WithTrace)
	expect(t, fmt.Sprint(o.Trace), "[{ mean 0 [1 5]} { half 1 [6]}]")
	var taken []string
	for id := range o.Signal.Taken() {
		site := executor.API().Sites[id]
		taken = append(taken, fmt.Sprintf("%s %s:%d", site.Kind, site.File, site.Line))
	}
	expect(t, strings.Join(taken, ", "),
		"entry mean.mjs:5, entry mean.mjs:4, entry mean.mjs:3, entry round.js:1, branch round.js:2")
}

func TestProgramAnnouncesItsUncaughtError(t *testing.T) {
	t.Parallel()
	executor := startSide(t, files{"a.js": "throw new Error('no');\n"}, lang.Side{File: "a.js", Mode: lang.RunProgram})
	o := observe(t, executor, protocol.ProgramInput(""), "")
	expect(t, fmt.Sprint(summary(o), " ", o.Status), "raised: Error: no 1")
}

func TestProgramMayAwaitAtItsTopLevel(t *testing.T) {
	t.Parallel()
	const source = "import fs from 'node:fs/promises';\nconsole.log(`${await fs.readFile('/dev/stdin')}`);\n"
	executor := startSide(t, files{"a.mjs": source}, lang.Side{File: "a.mjs", Mode: lang.RunProgram})
	expect(t, observe(t, executor, protocol.ProgramInput("in"), "").Stdout(), "in\n")
}

func TestDriverFailureIsABugOfOurs(t *testing.T) {
	t.Parallel()
	executor := startSide(t, readArchive(t, "driver"), lang.Side{File: "calls.js"})
	batch := []protocol.Input{callOf(t, executor, "spoilJSON", `[]`)}
	_, err := executor.Run(t.Context(), batch, protocol.Options{Timeout: time.Minute})
	if _, isBug := errors.AsType[*bug.Error](err); !isBug {
		t.Errorf("got %v", err)
	}
}

func TestPanicInTheBundlersCallbackIsNotABuildError(t *testing.T) {
	// Reading a file panics, because these have neither a project nor texts of their own.
	unreadable := workspace.Files{Snapshot: langtest.Files(files{"a.ts": "export const n = 1;\n"}).Snapshot}
	_, err := bundle(unreadable, "a.ts", "/a.ts")
	if _, isBug := errors.AsType[*bug.Error](err); !isBug {
		t.Errorf("got %v", err)
	}
}

func TestCallsThatTestsMakeAreRecorded(t *testing.T) {
	t.Parallel()
	for _, row := range []struct{ file, test, want string }{
		{"mean.mjs", "mean.test.mjs", "middle [[1, 5]]; mean [1, 5]; half [6]"},
		{"untyped.js", "untyped.test.js", `pad ["a", 2]`},
		{"typed.ts", "typed.test.ts", `new Cache [2]; put ["a"]`},
	} {
		w := langtest.Workspace(t, readArchive(t, "driver"))
		command, err := recordCommand(w, []string{row.file}, []string{row.test})
		check(t, err)
		result, err := w.Run(t.Context(), command)
		check(t, err)
		var calls []string
		for line := range strings.Lines(string(w.Get(lang.RecordingFile))) {
			var call protocol.RecordedCall
			check(t, json.Unmarshal([]byte(line), &call))
			if call.New {
				call.Name = "new " + call.Name
			}
			calls = append(calls, call.Name+" "+call.Positional.String())
		}
		expect(t, strings.Join(calls, "; ")+result.Output, row.want)
	}
}
