package langtest

// This file holds the rows for the world and for stubs. A fixture's World is a library that defines these:
//
//	setting(name):           the environment variable of that name, or "unset"
//	loaded_mode():           the variable APP_MODE, or "unset", as it was read once while the file loaded
//	now_ms():                the time in milliseconds since 1970
//	today():                 the date in UTC, as "2024-03-14", by the language's type for dates and times
//	nap(ms):                 sleeps for so long, and returns the milliseconds that have passed on an interval clock
//	wait_out():              reads the time until it has moved on by 5 ms, and returns true
//	copy_upper(from, to):    writes a file's text in upper case to another, whose folder it makes
//	move(from, to):          renames a file
//	has_file(name):          whether that exists
//	full_path(name):         the absolute path of a file, as a text
//	home_note():             the text of the file .note in the home folder
//	scratch():               writes a temporary file, leaves it, and returns true
//	ping():                  tries a TCP connection to a port that it has just closed, and returns false
//	post(url, text):         sends text by the language's usual HTTP client, as a POST with the header X-Token: 7.
//	                         It returns the response's status, a space and its body, or "refused" if there is none
//	serve():                 listens on a free port of 127.0.0.1, stops again, and returns true
//	run_true():              runs the program true, and returns true
//	open_database():         uses the language's usual way to a database, ignores any failure, and returns true
//	transfer(bank, n):       bank.withdraw("a", n), and then returns bank.balance("a"). If the first fails, it returns
//	                         minus the length of the error's message. Bank is an interface with those two methods
//	ring(bell, n):           bell.strike(n), where Bell is an interface with that one method, which has no result
//
// WorldProgram prints the variable GREETING, the year and the text of the file that its argument
// names, each on a line. It then sleeps for an hour, gets http://upstream.test/a, and writes "done" to out.txt.

import (
	"slices"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

func (s side) inWorld(world protocol.World, name string, args ...string) protocol.Input {
	var values []value.Value
	for _, arg := range args {
		values = append(values, value.OfString(arg))
	}
	in := s.input(name, values...)
	in.World = world
	return in
}

func (s side) expectUses(o protocol.Observation, want ...protocol.Use) {
	s.Helper()
	for _, use := range want {
		isIt := func(got protocol.Use) bool { return got.Kind == use.Kind && (use.Name == "" || got.Name == use.Name) }
		if !slices.ContainsFunc(o.Signal.Uses, isIt) {
			s.Errorf("want the use %v, got %v", use, o.Signal.Uses)
		}
	}
	if want == nil && o.Signal.Uses != nil {
		s.Errorf("want no use, got %v", o.Signal.Uses)
	}
}

// expectChanges demands these changes to files, each spelled as "NAME=CONTENT" or "NAME removed".
func (s side) expectChanges(o protocol.Observation, want ...string) {
	s.Helper()
	var got []string
	for _, effect := range o.Effects {
		switch effect.Kind {
		case protocol.File:
			got = append(got, effect.Name+"="+string(effect.Data))
		case protocol.Removed:
			got = append(got, effect.Name+" removed")
		}
	}
	if !slices.Equal(got, want) {
		s.Errorf("want the changes %q, got %q after %+v", want, got, o.Outcomes)
	}
}

func withFile(name, content string) protocol.World {
	return protocol.World{Files: map[string]string{name: content}}
}

// method returns a stub's callback.
func method(id string, results ...value.Value) value.Value {
	callback := value.OfCallback(-1, results...)
	callback.Text = id
	return callback
}

func stubBank(withdrawal ...value.Value) value.Value {
	return value.Value{Kind: value.Object}.
		WithField("withdraw", method("0 withdraw", withdrawal...)).
		WithField("balance", method("1 balance", value.OfInt(70)))
}

var worldRows = []row{
	{"a variable holds for one input", func(s side) {
		set := protocol.World{Env: map[string]string{"APP_LEVEL": "é 7"}}
		o := s.runAll(s.inWorld(set, "setting", "APP_LEVEL"), s.inWorld(protocol.World{}, "setting", "APP_LEVEL"))
		s.expectValue(o[0], value.OfString("é 7"))
		s.expectValue(o[1], value.OfString("unset"))
		s.expectUses(o[1], protocol.Use{Kind: protocol.UsesVariable, Name: "APP_LEVEL"})
	}},
	{"a variable that is read while loading takes a new process", func(s side) {
		if want := []protocol.Use{{Kind: protocol.UsesVariable, Name: "APP_MODE"}}; !slices.Equal(s.API().Uses, want) {
			s.Errorf("got %v", s.API().Uses)
		}
		set := protocol.World{Env: map[string]string{"APP_MODE": "fast"}}
		o := s.runAll(s.input("loaded_mode"), s.inWorld(set, "loaded_mode"), s.input("loaded_mode"))
		s.expectValue(o[1], value.OfString("fast"))
		s.expectValue(o[2], value.OfString("unset"))
		s.expectUses(o[2])
	}},
	{"an HTTP request is answered by the host", func(s side) {
		const url = "https://api.test:8443/v1/a%20b?c=1"
		replying := func(status int, body string) protocol.Input {
			return s.inWorld(protocol.World{Replies: []protocol.Reply{{Status: status, Body: body}}}, "post", url, "é")
		}
		o := s.runAll(replying(201, `{"é": 1}`), replying(503, "later"), replying(0, ""))
		s.expectValue(o[0], value.OfString(`201 {"é": 1}`))
		s.expectValue(o[1], value.OfString("503 later"))
		s.expectValue(o[2], value.OfString("refused"))
		s.expectUses(o[0])
		if len(o[0].Sent) != 1 {
			s.Fatalf("got %+v", o[0].Sent)
		}
		sent := o[0].Sent[0]
		token := slices.Concat(sent.Headers["X-Token"], sent.Headers["x-token"])
		if sent.Method != "POST" || sent.URL != url || string(sent.Body) != "é" || !slices.Equal(token, []string{"7"}) {
			s.Errorf("got %+v", sent)
		}
	}},
	{"the clock is the input's", func(s side) {
		later := protocol.World{Now: time.Date(2031, time.December, 31, 23, 59, 59, 0, time.UTC).UnixMilli()}
		o := s.runAll(s.inWorld(later, "now_ms"), s.inWorld(later, "today"), s.input("now_ms"))
		s.expectValue(o[0], value.OfInt(later.Now))
		s.expectValue(o[1], value.OfString("2031-12-31"))
		s.expectValue(o[2], value.OfInt(protocol.DefaultNow.UnixMilli()))
		s.expectUses(o[1], protocol.Use{Kind: protocol.UsesClock})
	}},
	{"sleeping takes no time and moves the clock", func(s side) {
		const hour = 3_600_000
		o := s.observe("nap", value.OfInt(hour))
		s.expectValue(o, value.OfInt(hour))
		if o.Signal.Slept != hour {
			s.Errorf("it has slept for %v", o.Signal.Slept)
		}
	}},
	{"a wait for the clock ends", func(s side) {
		s.expectValue(s.observe("wait_out"), value.OfBool(true))
	}},
	{"files are read, written and moved in the input's folder", func(s side) {
		o := s.runAll(
			s.inWorld(withFile("in.txt", "abc"), "copy_upper", "in.txt", "out/up.txt"),
			s.inWorld(withFile("a.txt", "x"), "move", "a.txt", "b.txt"),
			s.inWorld(withFile("a.txt", "x"), "has_file", "b.txt"),
		)
		s.expectChanges(o[0], "out/up.txt=ABC")
		s.expectUses(o[0], protocol.Use{Kind: protocol.ReadsFile, Name: "in.txt"},
			protocol.Use{Kind: protocol.WritesFile, Name: "out/up.txt"})
		s.expectChanges(o[1], "b.txt=x", "a.txt removed")
		s.expectValue(o[2], value.OfBool(false))
		s.expectUses(o[2], protocol.Use{Kind: protocol.ReadsFile, Name: "b.txt"})
	}},
	{"a use of a file that fails is reported", func(s side) {
		o := s.runAll(s.inWorld(protocol.World{}, "move", "none.txt", "b.txt"))[0]
		s.expectUses(o, protocol.Use{Kind: protocol.WritesFile, Name: "none.txt"})
		// A port has to fail too where a file is missing.
		s.expectError(o, protocol.Refused, protocol.Returned)
	}},
	{"the folder has one name on both sides, and is the home folder", func(s side) {
		world := withFile(".note", "hi")
		o := s.runAll(s.inWorld(world, "full_path", "a.txt"), s.inWorld(world, "home_note"))
		s.expectValue(o[0], value.OfString(protocol.FolderName+"/a.txt"))
		s.expectValue(o[1], value.OfString("hi"))
	}},
	{"a temporary file is no effect", func(s side) {
		o := s.runAll(s.inWorld(withFile("a.txt", ""), "scratch"))[0]
		s.expectValue(o, value.OfBool(true))
		s.expectChanges(o)
		if protocol.HasUse(o.Signal.Uses, protocol.WritesFile) {
			s.Errorf("got %v", o.Signal.Uses)
		}
	}},
	{"what cannot be compared is reported", func(s side) {
		s.expectUses(s.observe("ping"), protocol.Use{Kind: protocol.UsesNetwork})
		s.expectUses(s.observe("serve"), protocol.Use{Kind: protocol.Listens})
		s.expectUses(s.observe("run_true"), protocol.Use{Kind: protocol.StartsOther, Name: "true"})
		s.expectUses(s.observe("open_database"), protocol.Use{Kind: protocol.UsesDatabase})
	}},
	{"an interface is given a stub", func(s side) {
		o := s.observe("transfer", stubBank(), value.OfInt(30))
		s.expectValue(o, value.OfInt(70))
		if len(o.Callbacks) != 2 || value.OfList(o.Callbacks[0].Args...).String() != `["a", 30]` {
			s.Errorf("got the calls %v", o.Callbacks)
		}
		t := s.call("transfer").Callable.Params[0].Type.NonNull()
		isMethod := func(field value.Param) bool { return field.Type.Kind == value.Function && field.Type.CanFail }
		isOpenStub := t.Kind == value.Object && t.IsStub && !t.Sealed
		if !isOpenStub || len(t.Fields) != 2 || !slices.ContainsFunc(t.Fields, isMethod) {
			s.Errorf("the parameter is declared as %+v", t)
		}
	}},
	{"a stub fails with a message", func(s side) {
		failure := value.Value{Kind: value.Failure, Text: "no funds"}
		s.expectValue(s.observe("transfer", stubBank(failure), value.OfInt(30)), value.OfInt(-8))
	}},
	{"a call that a stub lacks is a mismatch", func(s side) {
		s.expectError(s.observe("transfer", stubBank().Without(1, 2), value.OfInt(30)), protocol.TypeMismatch)
	}},
	{"an interface with one method takes a stub or a callback", func(s side) {
		stub := value.Value{Kind: value.Object}.WithField("strike", method("0 strike"))
		for _, bell := range []value.Value{stub, method("0")} {
			if o := s.observe("ring", bell, value.OfInt(3)); len(o.Callbacks) != 1 || o.Outcomes[0].Error != nil {
				s.Errorf("got the calls %v and %+v", o.Callbacks, o.Outcomes[0].Error)
			}
		}
		if t := s.call("ring").Callable.Params[0].Type.NonNull(); !value.SameName(t.Method, "strike") {
			s.Errorf("the parameter is declared as %+v", t)
		}
	}},
}

func conformWorld(t *testing.T, l *lang.Language, fixture Fixture) {
	library := mustStart(t, l, fixture, lang.Side{File: fixture.World, IsMeasured: true, HasMutants: true})
	for _, row := range worldRows {
		t.Run(row.name, func(t *testing.T) { row.test(side{T: t, Executor: outliving{library}}) })
	}
	t.Run("a program gets a world each time", func(t *testing.T) {
		program := lang.Side{File: fixture.WorldProgram, Mode: lang.RunProgram, IsMeasured: true}
		conformWorldProgram(mustStart(t, l, fixture, program))
	})
}

func conformWorldProgram(s side) {
	var batch []protocol.Input
	for i, word := range []string{"hello", "goodbye"} {
		world := withFile("in.txt", word+"!")
		world.Argv = []string{"in.txt"}
		world.Env = map[string]string{"GREETING": word}
		world.Now = time.Date(2030+i, time.June, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
		batch = append(batch, protocol.Input{World: world})
	}
	want := []string{"hello\n2030\nhello!\n", "goodbye\n2031\ngoodbye!\n"}
	for i, o := range s.runAll(batch...) {
		if o.Stdout() != want[i] || o.Signal.Slept != float64(time.Hour.Milliseconds()) {
			s.Errorf("want %q, got %q, %+v and %+v", want[i], o.Stdout(), o.Signal, o.Fault)
		}
		if len(o.Sent) != 1 || o.Sent[0].URL != "http://upstream.test/a" {
			s.Errorf("it has sent %+v", o.Sent)
		}
		s.expectChanges(o, "out.txt=done")
		s.expectUses(o, protocol.Use{Kind: protocol.UsesVariable, Name: "GREETING"},
			protocol.Use{Kind: protocol.ReadsFile, Name: "in.txt"}, protocol.Use{Kind: protocol.UsesClock})
	}
}
