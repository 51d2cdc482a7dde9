package java

import (
	"errors"
	"maps"
	"os"
	"slices"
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

func driverFixtures(t *testing.T) texts {
	return readFixtures(t, "testdata/driver.txtar")
}

func readFixtures(t testing.TB, path string) texts {
	archive, err := txtar.ParseFile(path)
	if err != nil {
		t.Fatal(err)
	}
	files := texts{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	return files
}

func TestDriverConformsToTheProtocol(t *testing.T) {
	t.Parallel()
	files := driverFixtures(t)
	maps.Copy(files, readFixtures(t, worldFixtures))
	maps.Copy(files, readFixtures(t, serviceFixtures))
	langtest.Conformance(t, Language, langtest.Fixture{
		Files:            files,
		World:            "World.java",
		WorldProgram:     "Greeter.java",
		Service:          "Adder.java",
		Library:          "Library.java",
		HasSizedIntegers: true,
		Package:          "purse",
		Modules:          []string{"purse/Coin.java", "purse/Worth.java", "purse/internal/Tidy.java"},
		Program:          "Echo.java",
		Broken:           "Broken.java",
		Lacking:          "Lacking.java",
	})
}

func startFixture(t *testing.T, side lang.Side) protocol.Executor {
	executor, err := startDriver(t.Context(), langtest.Workspace(t, driverFixtures(t)), side)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(executor.Close)
	return executor
}

func runInputs(t *testing.T, executor protocol.Executor, batch ...protocol.Input) []protocol.Observation {
	options := protocol.Options{Timeout: time.Minute, Detail: protocol.WithSource}
	observations, err := executor.Run(t.Context(), batch, options)
	if err != nil {
		t.Fatal(err)
	}
	return observations
}

// callFunction calls a function with arguments in the users' JSON.
func callFunction(t *testing.T, executor protocol.Executor, name string, args ...string) protocol.Observation {
	isWanted := func(c *protocol.Callable) bool { return c.Role == protocol.Function && c.Name == name }
	call := protocol.Call{Callable: executor.API().Filter(isWanted)[0]}
	for _, arg := range args {
		parsed, err := value.Parse([]byte(arg))
		if err != nil {
			t.Fatal(err)
		}
		call.Args = append(call.Args, parsed)
	}
	return runInputs(t, executor, protocol.Input{Calls: []protocol.Call{call}})[0]
}

func TestDriverConvertsValuesAndClassifiesErrors(t *testing.T) {
	t.Parallel()
	shop := startFixture(t, lang.Side{File: "shop/Shop.java", IsMeasured: true})

	for _, row := range []struct{ function, argument, want, literal string }{
		{"item", `{"name": "a\"", "unit_price": 2}`, ``, `new Shop.Item("a\"", 2L, Optional.empty())`},
		{"item", `["é", 2, "n"]`, ``, `new Shop.Item("\u00e9", 2L, Optional.of("n"))`},
		{"size", `"small"`, ``, `Shop.Size.SMALL`},
		{"big", `100000000000000000000`, `100000000000000000000`, `new BigInteger("100000000000000000000")`},
		{"tomorrow", `"2024-02-28"`, ``, `LocalDate.parse("2024-02-29")`},
		{"bytes", `"é"`, ``, `new byte[] {(byte) -61, (byte) -87}`},
		{"letter", `"'"`, ``, `'\''`},
		{"words", `["b", "a"]`, ``, `new HashSet<>(Arrays.asList("b", "a"))`},
		{"byNumber", `{"1": "x"}`, ``, `Map.of(1, "x")`},
		{"rows", `[[1]]`, `[[1]]`, "\x00"}, // equals would go by the identity of the array
		{"largest", `[1, 5]`, `5`, "\x00"},
		{"upTo", `3`, `[0, 1, 2]`, "\x00"},
	} {
		outcome := callFunction(t, shop, row.function, row.argument).Outcomes[0]
		hasValue := row.want == "" || outcome.Value.String() == row.want
		if outcome.Error != nil || !hasValue || !slices.Equal(outcome.Results, []string{row.literal}) {
			t.Errorf("%s(%s) gave %+v and the error %+v", row.function, row.argument, outcome, outcome.Error)
		}
	}

	var keys []string
	for _, key := range callFunction(t, shop, "account", `{"Owner": "a", "balance": 3}`).Outcomes[0].Value.Keys {
		keys = append(keys, key.Text)
	}
	if !slices.Equal(keys, []string{"owner", "_balance", "_secret"}) {
		t.Errorf("only a private field without a getter gains an underscore, but got %q", keys)
	}

	for _, row := range []struct {
		function, argument string
		kind               protocol.ErrorKind
		message            string
	}{
		{"refuse", `"no"`, protocol.Raised, "IllegalStateException: no"},
		{"length", `null`, protocol.NullDereference, "NullPointerException"},
		{"divide", `0`, protocol.Unexpected, "ArithmeticException: / by zero"},
		{"parse", `"x"`, protocol.Refused, "NumberFormatException"},
		{"divide", `4294967296`, protocol.OutOfRange, "4294967296 is out of range for int"},
		{"divide", `0.5`, protocol.TypeMismatch, "0.5 is not a int"},
		{"size", `"huge"`, protocol.TypeMismatch, "Size takes no string"},
		{"item", `{"weight": 1}`, protocol.TypeMismatch, "Item has no field weight"},
	} {
		outcome := callFunction(t, shop, row.function, row.argument).Outcomes[0]
		if !outcome.FailedWith(row.kind) || !strings.HasPrefix(outcome.Error.Message, row.message) {
			t.Errorf("%s(%s) gave %+v", row.function, row.argument, outcome.Error)
		}
	}
}

func TestSlowDriverThatRunsOutOfMemoryHasCrashed(t *testing.T) {
	shop := startFixture(t, lang.Side{File: "shop/Shop.java"})
	fill := protocol.Call{Callable: shop.API().Filter(func(c *protocol.Callable) bool { return c.Name == "fill" })[0]}
	input := protocol.Input{Calls: []protocol.Call{fill}}
	observations, err := shop.Run(t.Context(), []protocol.Input{input}, protocol.Options{Timeout: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	if fault := observations[0].Fault; fault == nil || !strings.Contains(fault.Message, "OutOfMemoryError") {
		t.Errorf("got the fault %+v", fault)
	}
}

func TestProgramStartsAfreshForEachInput(t *testing.T) {
	t.Parallel()
	program := startFixture(t, lang.Side{File: "Counting.java", Mode: lang.RunProgram})
	o := runInputs(t, program, protocol.ProgramInput("  5"), protocol.ProgramInput("0"), protocol.ProgramInput("2"))
	if o[0].Stdout() != "3" || o[2].Stdout() != "6" {
		t.Errorf("it printed %q and %q", o[0].Stdout(), o[2].Stdout())
	}
	if o[1].Status != 1 || !o[1].Outcomes[0].FailedWith(protocol.Unexpected) {
		t.Errorf("an uncaught exception gave status %d and %+v", o[1].Status, o[1].Outcomes[0].Error)
	}
}

func TestProgramMayCloseItsDescriptors(t *testing.T) {
	t.Parallel()
	program := startFixture(t, lang.Side{File: "Closing.java", Mode: lang.RunProgram})
	o := runInputs(t, program, protocol.ProgramInput("a"), protocol.ProgramInput("b"))
	if o[0].Stdout() != "a" || o[1].Stdout() != "b" {
		t.Errorf("it printed %q and %q", o[0].Stdout(), o[1].Stdout())
	}
}

func TestBuildErrorQuotesTheSourceAsItWasWritten(t *testing.T) {
	t.Parallel()
	side := lang.Side{File: "Mistyped.java", IsMeasured: true}
	_, err := startDriver(t.Context(), langtest.Workspace(t, driverFixtures(t)), side)
	load, ok := errors.AsType[*protocol.LoadError](err)
	if !ok || load.Cause != protocol.BrokenSource || !strings.Contains(load.Log, `static int f() { return "one"; }`) {
		t.Errorf("got %#v", err)
	}
}
