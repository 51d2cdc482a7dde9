package langtest

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// A Fixture is the code on which a language's driver is tested.
type Fixture struct {
	// Files holds the text of the files that are named below, and of any that they need.
	Files map[string]string

	// Library defines these, in its own spelling. It is empty for a language that has only programs.
	//
	//	echo_int(n), echo_float(x), echo_text(s), echo_list(ints), echo_map(ints by string): return their argument
	//	area(box):        box.max_width * box.height, where Box is a type of the file
	//	is_dark(color):   whether color is DARK_RED, of the enum Color with the members LIGHT_BLUE and DARK_RED
	//	sign(n):          -1, 0 or 1, each returned on a line of its own
	//	grade(n):         "high" if 3 * n + 1 > 9000 and n is not 4242, in one condition; otherwise "low"
	//	rate(code):       looks a string up in a table, outside the function, of "de": 19 and "fr": 20; else gives 0
	//	square(n):        n * n, in the language's 64-bit integers if it has sized ones
	//	offset():         the minutes by which local time is ahead of UTC at the start of 2024
	//	zero_first(ints): sets the first item to 0, and returns nothing
	//	shout(s):         prints s and a line end
	//	refuse():         raises or returns an error on purpose
	//	third(ints):      uses the third item without checking that there is one
	//	spin():           loops for ever
	//	quit():           ends the process with status 3
	//	flood():          prints 5 MiB
	//	Counter(start):   a class whose add(n) adds to its total and returns that
	//	narrow(n):        returns its 32-bit argument, if HasSizedIntegers
	//
	// It also defines what objectRows and exactRows name.
	Library          string
	HasSizedIntegers bool
	// Lacks holds the kinds among exactRows for which the language has no type of its own.
	// It has [value.ClockText] if there is none for a time of day, [value.ZoneText] if there is none for a
	// time zone, and [value.Enum] if an enum can have no methods.
	Lacks []value.Kind
	// World and WorldProgram define what world.go names.
	World, WorldProgram string
	// Service is the program that service.go describes.
	Service string
	// Package is a folder with the Modules that conformPackage describes.
	Package string
	Modules []string

	// Program prints its standard input and then each argument on a line, and exits with the number of its arguments.
	Program string
	// Broken has a syntax error, and Lacking imports a package that does not exist.
	Broken, Lacking string
}

// generous is a time limit that no input which ends can reach, however busy the machine is.
const generous = time.Minute

// A side is a running fixture.
type side struct {
	*testing.T
	protocol.Executor
}

func start(t *testing.T, l *lang.Language, fixture Fixture, file lang.Side) (side, error) {
	executor, err := l.Driver.Start(t.Context(), Workspace(t, fixture.Files), file)
	if err == nil {
		t.Cleanup(executor.Close)
	}
	return side{T: t, Executor: executor}, err
}

func mustStart(t *testing.T, l *lang.Language, fixture Fixture, file lang.Side) side {
	s, err := start(t, l, fixture, file)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s side) call(name string, args ...value.Value) protocol.Call {
	found := s.API().Filter(func(c *protocol.Callable) bool {
		return c.Role == protocol.Constructor && c.Class == name
	})
	if len(found) == 0 {
		found = s.API().Filter(func(c *protocol.Callable) bool {
			return c.Role != protocol.Constructor && c.IsNamed(name)
		})
	}
	if len(found) == 0 {
		s.Fatalf("the API has no %s", name)
	}
	return protocol.Call{Callable: found[0], Args: args}
}

func (s side) input(name string, args ...value.Value) protocol.Input {
	return protocol.Input{Calls: []protocol.Call{s.call(name, args...)}}
}

func (s side) run(options protocol.Options, batch ...protocol.Input) []protocol.Observation {
	observations, err := s.Executor.Run(s.Context(), batch, options)
	if err != nil || len(observations) != len(batch) {
		s.Fatalf("%d inputs gave %d observations: %v", len(batch), len(observations), err)
	}
	return observations
}

func (s side) runAll(batch ...protocol.Input) []protocol.Observation {
	return s.run(protocol.Options{Timeout: generous}, batch...)
}

func (s side) observe(name string, args ...value.Value) protocol.Observation {
	return s.runAll(s.input(name, args...))[0]
}

func (s side) expectValue(o protocol.Observation, want value.Value) {
	s.Helper()
	if o.Fault != nil {
		s.Fatalf("want %s, got the fault %q", want, o.Fault.Message)
	}
	if last := o.Outcomes[len(o.Outcomes)-1]; last.Error != nil || last.Value.String() != want.String() {
		s.Errorf("want %s, got %s and the error %+v", want, last.Value, last.Error)
	}
}

func (s side) expectError(o protocol.Observation, kinds ...protocol.ErrorKind) {
	s.Helper()
	if o.Fault != nil {
		s.Fatalf("want an error of %v, got the fault %q", kinds, o.Fault.Message)
	}
	if !o.Outcomes[0].FailedWith(kinds...) {
		s.Errorf("want an error of %v, got %s and the error %+v", kinds, o.Outcomes[0].Value, o.Outcomes[0].Error)
	}
}

func (s side) expectFault(o protocol.Observation, kind protocol.FaultKind) {
	s.Helper()
	if o.Fault == nil || o.Fault.Kind != kind {
		s.Errorf("want the fault %d, got %+v", kind, o.Fault)
	}
}

func parse(text string) value.Value {
	v, err := value.Parse([]byte(text))
	if err != nil {
		panic(err)
	}
	return v
}

// valueRows are calls with one argument and a known result, both in the users' JSON.
var valueRows = []struct{ name, function, argument, want string }{
	{"a large integer is exact", "echo_int", `-9007199254740991`, `-9007199254740991`},
	{"a float is exact", "echo_float", `0.30000000000000004`, `0.30000000000000004`},
	{"text keeps every character", "echo_text", `"é😀\u0000\"\\\n\u2028"`, `"é😀\u0000\"\\\n\u2028"`},
	{"a list keeps its order", "echo_list", `[3, 1, 2]`, `[3, 1, 2]`},
	{"the keys of a map are not respelled", "echo_map", `{"Max_Width": 1}`, `{"Max_Width": 1}`},
	{"the host matches fields", "area", `{"MAX-WIDTH": 3, "Height": 4}`, `12`},
	{"the host matches a string to a member", "is_dark", `"dark-red"`, `true`},
	{"the host matches members of two enums", "is_dark", `{"$enum": "Hue.HueDarkRed"}`, `true`},
	{"the host tells members apart", "is_dark", `{"$enum": "Hue.light_blue"}`, `false`},
}

// A row is one behaviour of a driver.
type row struct {
	name string
	test func(side)
}

// libraryRows are the rest of what a driver must do with a measured Library.
var libraryRows = []row{
	{"a changed argument is reported", func(s side) {
		args := s.observe("zero_first", parse(`[5, 6]`)).Outcomes[0].Args
		if len(args) != 1 || args[0].String() != `[0, 6]` {
			s.Errorf("got %v", args)
		}
	}},
	{"output belongs to its input and cannot pass for a message", func(s side) {
		const text = `{"bug": "é"}`
		o := s.runAll(s.input("shout", value.OfString(text)), s.input("sign", value.OfInt(0)))
		if o[0].Stdout() != text+"\n" || o[1].Stdout() != "" {
			s.Errorf("got %q and %q", o[0].Stdout(), o[1].Stdout())
		}
	}},
	{"an error on purpose is told from an unexpected one", func(s side) {
		s.expectError(s.observe("refuse"), protocol.Raised, protocol.Returned)
		s.expectError(s.observe("third", parse(`[1]`)), protocol.Unexpected, protocol.NullDereference)
	}},
	{"an unknown kind of value is a mismatch", func(s side) {
		s.expectError(s.observe("echo_int", value.Value{Kind: "novel"}), protocol.TypeMismatch)
	}},
	{"a method is called on the result of an earlier call", func(s side) {
		calls := []protocol.Call{s.call("Counter", value.OfInt(10))}
		for n := range int64(2) {
			add := s.call("Counter.add", value.OfInt(n+1))
			add.Receiver = value.OfResult(0)
			calls = append(calls, add)
		}
		for _, o := range s.runAll(protocol.Input{Calls: calls}, protocol.Input{Calls: calls}) {
			s.expectValue(o, value.OfInt(13))
		}
	}},
	{"an endless loop is stopped by the budget", func(s side) {
		options := protocol.Options{Budget: protocol.Quick, Timeout: generous}
		s.expectError(s.run(options, s.input("spin"))[0], protocol.OverBudget)
	}},
	{"an exit costs only its own input", func(s side) {
		o := s.runAll(s.input("sign", value.OfInt(7)), s.input("quit"), s.input("sign", value.OfInt(-7)))
		s.expectValue(o[0], value.OfInt(1))
		s.expectError(o[1], protocol.Exited)
		s.expectValue(o[2], value.OfInt(-1))
	}},
	{"a flood costs only its own input", func(s side) {
		o := s.runAll(s.input("flood"), s.input("shout", value.OfString("a")))
		s.expectFault(o[0], protocol.Flooded)
		if o[1].Stdout() != "a\n" {
			s.Errorf("then it printed %.40q", o[1].Stdout())
		}
	}},
}

// Conformance checks that a language's driver does what docs/driver-protocol.md says.
func Conformance(t *testing.T, l *lang.Language, fixture Fixture) {
	mode := lang.RunProgram
	if !l.Driver.OnlyPrograms {
		mode = lang.CallFunctions
		conformLibrary(t, l, fixture)
	}
	t.Run("a program gets its input and arguments each time", func(t *testing.T) {
		program := lang.Side{File: fixture.Program, Mode: lang.RunProgram, IsMeasured: true}
		conformProgram(mustStart(t, l, fixture, program))
	})
	for _, row := range []struct {
		file string
		want protocol.LoadCause
	}{
		{fixture.Broken, protocol.BrokenSource},
		{fixture.Lacking, protocol.MissingDependency},
	} {
		t.Run("a file that does not load gives the cause "+string(row.want), func(t *testing.T) {
			_, err := start(t, l, fixture, lang.Side{File: row.file, Mode: mode})
			if load, ok := errors.AsType[*protocol.LoadError](err); !ok || load.Cause != row.want || load.Log == "" {
				t.Errorf("got %#v", err)
			}
		})
	}
}

func conformLibrary(t *testing.T, l *lang.Language, fixture Fixture) {
	library := mustStart(t, l, fixture, lang.Side{File: fixture.Library, IsMeasured: true, HasMutants: true})
	run := func(name string, test func(side)) {
		t.Run(name, func(t *testing.T) { test(side{T: t, Executor: outliving{library}}) })
	}
	for _, row := range valueRows {
		run(row.name, func(s side) {
			s.expectValue(s.observe(row.function, parse(row.argument)), parse(row.want))
		})
	}
	for _, row := range slices.Concat(libraryRows, objectRows, signalRows) {
		run(row.name, row.test)
	}
	if !slices.Contains(fixture.Lacks, value.ClockText) {
		run("a time of day is given as a text", side.expectClock)
	}
	if !slices.Contains(fixture.Lacks, value.ZoneText) {
		run("a time zone is given by its name", side.expectZone)
	}
	if !slices.Contains(fixture.Lacks, value.Enum) {
		run("a method of an enum takes its member first", side.expectEnumMethod)
	}
	for _, row := range exactRows {
		if !slices.Contains(fixture.Lacks, row.Kind) {
			run("a "+string(row.Kind)+" is exact", func(s side) { s.expectEcho(row) })
		}
	}
	conformWorld(t, l, fixture)
	t.Run("a service", func(t *testing.T) { conformService(t, l, fixture) })
	t.Run("a package is one side", func(t *testing.T) { conformPackage(t, l, fixture) })
	if fixture.HasSizedIntegers {
		run("a number that does not fit is out of range", func(s side) {
			s.expectError(s.observe("narrow", value.OfInt(1<<40)), protocol.OutOfRange)
			s.expectError(s.observe("narrow", value.OfString("many")), protocol.TypeMismatch)
		})
	}
	run("an input that does not end costs only itself", func(s side) {
		s.expectFault(s.run(protocol.Options{Timeout: time.Millisecond}, s.input("spin"))[0], protocol.TimedOut)
		s.expectValue(s.observe("sign", value.OfInt(0)), value.OfInt(0))
	})
}

// outliving runs inputs in the context of the test that started the side, so that its process serves many subtests.
type outliving struct{ side }

func (o outliving) Run(
	_ context.Context, batch []protocol.Input, options protocol.Options,
) ([]protocol.Observation, error) {
	return o.Executor.Run(o.Context(), batch, options)
}

func conformProgram(s side) {
	batch := []protocol.Input{
		protocol.ProgramInput("first é\nline\n"),
		protocol.ProgramInput("second\n", "a b", "--c"),
		protocol.ProgramInput(""),
	}
	observations := s.runAll(batch...)
	for i, o := range observations {
		world := batch[i].World
		want := string(world.Stdin) + strings.Join(append(world.Argv, ""), "\n")
		if o.Fault != nil || o.Stdout() != want || o.Status != len(world.Argv) {
			s.Errorf("want %q and status %d, got %q, status %d and %+v",
				want, len(world.Argv), o.Stdout(), o.Status, o.Fault)
		}
	}
	if len(s.path(observations[0])) == 0 {
		s.Errorf("it took none of the branches %v", s.API().Sites)
	}
}
