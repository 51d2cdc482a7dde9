package golang

import (
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/tools/txtar"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	lang.Register(Language)
	os.Exit(sandboxtest.WithCache(m))
}

type texts = map[string]string

func readArchive(t testing.TB, name string) texts {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/" + name + ".txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := texts{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func TestDriverConforms(t *testing.T) {
	t.Parallel()
	langtest.Conformance(t, Language, langtest.Fixture{
		Files:            readArchive(t, "conformance"),
		Library:          "library/library.go",
		HasSizedIntegers: true,
		Lacks:            []value.Kind{value.Path, value.ClockText},
		World:            "world/world.go",
		WorldProgram:     "worldprogram/main.go",
		Service:          "service/main.go",
		Package:          "purse",
		Modules:          []string{"purse/coin.go", "purse/worth/worth.go", "purse/worth/internal/tidy/tidy.go"},
		Program:          "program/main.go",
		Broken:           "broken/broken.go",
		Lacking:          "lacking/lacking.go",
	})
}

// A testSide is a running file of an archive in testdata.
type testSide struct {
	testing.TB
	executor protocol.Executor
}

func startSide(t testing.TB, archive string, side lang.Side) testSide {
	t.Helper()
	executor, err := start(t.Context(), langtest.Workspace(t, readArchive(t, archive)), side)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return testSide{TB: t, executor: executor}
}

func (s testSide) observe(in protocol.Input, detail protocol.Detail) protocol.Observation {
	s.Helper()
	options := protocol.Options{Detail: detail, Timeout: time.Minute}
	observations, err := s.executor.Run(s.Context(), []protocol.Input{in}, options)
	if err != nil {
		s.Fatal(err)
	}
	return observations[0]
}

func (s testSide) named(name string) []*protocol.Callable {
	return s.executor.API().Filter(func(c *protocol.Callable) bool { return c.Name == name })
}

// input returns one call, whose arguments are a list in the users' JSON.
func (s testSide) input(name, arguments string) protocol.Input {
	s.Helper()
	list, err := value.Parse([]byte(arguments))
	if err != nil || len(s.named(name)) == 0 {
		s.Fatalf("cannot call %s: %v", name, err)
	}
	return protocol.Input{Calls: []protocol.Call{{Callable: s.named(name)[0], Args: list.Items}}}
}

// ending describes how the last call of an observation ended.
func ending(o protocol.Observation) string {
	if o.Fault != nil {
		return o.Fault.Message
	}
	last := o.Outcomes[len(o.Outcomes)-1]
	if last.Error != nil {
		return string(last.Error.Kind) + " " + last.Error.Message
	}
	return last.Value.String()
}

func TestDriverCallsFunctions(t *testing.T) {
	t.Parallel()
	library := startSide(t, "driver", lang.Side{File: "library.go", IsMeasured: true})
	// They share one process, and the first needs it to be new.
	expectInitializationIsNotCounted(library)
	expectEndings(library)
	expectSource(library)
	expectAPI(library)
}

func expectInitializationIsNotCounted(s testSide) {
	var files []string
	for site := range s.observe(s.input("Twice", `[1]`), protocol.NoDetail).Signal.Taken() {
		files = append(files, s.executor.API().Sites[site].File)
	}
	equal(s, strings.Join(files, " "), "library.go helper.go")
}

func expectEndings(s testSide) {
	for _, row := range []struct{ function, arguments, want string }{
		{"Panic", `[]`, "raised panic: on purpose"},
		{"Fail", `[]`, "returned error: no"},
		{"Index", `[1]`, "unexpected panic: runtime error: index out of range [1] with length 1"},
		{"Dereference", `[null]`, "null panic: runtime error: invalid memory address or nil pointer dereference"},
		{"Index", `[null]`, "mismatch int takes no null"},
		{"Identify", `[{"size": 1}]`, "mismatch library.Node has no field size"},
		{"Identify", `[{"id": 4}]`, "4"},
		{"Divide", `[7, 2.0]`, "[3, 1]"},
		{"Upto", `[3]`, "[0, 1, 2]"},
		{"Sum", `[[5, 6]]`, "2"},
		{"Square", `[10000000000]`, "100000000000000000000"},
		{"Year", `["2024-02-29"]`, "2024"},
		{"Has", `[["a"], "a"]`, "true"},
		{"Lookup", `[{"7": "seven"}]`, `"seven"`},
		{"Code", `["é"]`, "233"},
		{"Live", `[null]`, "true"},
		{"Largest", `[[1, 9, 2]]`, "9"},
		{"Recurse", `[1]`, "it crashes: fatal error: stack overflow"},
	} {
		if got := ending(s.observe(s.input(row.function, row.arguments), protocol.NoDetail)); got != row.want {
			s.Errorf("%s%s gives %s, want %s", row.function, row.arguments, got, row.want)
		}
	}
	loop := s.observe(s.input("Loop", `[]`), protocol.NoDetail).Outcomes[0].Value
	if !loop.Field("Next").Is(value.Opaque) {
		s.Errorf("a cycle gives %s", loop)
	}
}

func expectSource(s testSide) {
	for _, row := range []struct{ function, arguments, want string }{
		{"Tag", `[["a", "b"]]`, `"a", "b" -> Node{Tags: []string{"a", "b"}}, float32(2.0), nil error`},
		{"Dereference", `[3]`, `ptr(3) -> 3`},
		{"Has", `[["a"], "b"]`, `map[string]bool{"a": true}, "b" -> false`},
		{"Push", `[1]`, `1 -> self`},
		{"Fail", `[]`, ` -> 0, error`},
	} {
		outcome := s.observe(s.input(row.function, row.arguments), protocol.WithSource).Outcomes[0]
		if got := commaList(outcome.Literals) + " -> " + commaList(outcome.Results); got != row.want {
			s.Errorf("%s is spelled %s, want %s", row.function, got, row.want)
		}
	}
}

func expectAPI(s testSide) {
	var instances []string
	for _, c := range s.named("Largest") {
		instances = append(instances, c.TypeArguments)
	}
	equal(s, strings.Join(instances, " "), "[[]int, int] [[]float64, float64] [[]string, string]")
	equal(s, s.named("Describe")[0].Problem, "no plain type meets its constraints")
	equal(s, string(s.named("Stack")[0].Role), "constructor")
	equal(s, string(s.named("Items")[0].Role), "field")
	for name, want := range map[string]int{"Twice": 64, "Code": 64, "Loop": 64, "Square": 0, "Has": 0, "Lookup": 0} {
		if got := s.named(name)[0].ResultBits; got != want {
			s.Errorf("the result of %s has %d bits, want %d", name, got, want)
		}
	}
	if s.named("helper")[0].Public || s.named("makeTable")[0].Public || !s.named("Twice")[0].Public {
		s.Error("only what the file itself exports should be public")
	}
}

func TestProgramEndingsAreToldApartWithoutReadingText(t *testing.T) {
	t.Parallel()
	const outOfRange = "it crashes: panic: runtime error: index out of range [5] with length 2"
	for _, isMeasured := range []bool{true, false} {
		program := startSide(t, "driver", lang.Side{File: "endings.go", Mode: lang.RunProgram, IsMeasured: isMeasured})
		run := func(argument string) protocol.Observation {
			return program.observe(protocol.ProgramInput("", argument), protocol.NoDetail)
		}
		if o := run("exit"); o.Fault != nil || o.Status != 2 || o.Outcomes[0].Error != nil {
			t.Errorf("an exit gives %+v", o)
		}
		if o := run("panic"); ending(o) != "raised panic: on purpose" || o.Status != 2 || o.Stdout() != "begun" {
			t.Errorf("a panic gives %s, %+v", ending(o), o)
		}
		equal(t, ending(run("index")), outOfRange)
		equal(t, ending(run("goroutine")), outOfRange)
		equal(t, ending(run("deadlock")), "it crashes: fatal error: all goroutines are asleep - deadlock!")
	}
}

func equal(t testing.TB, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}
