package langtest

// This file holds the rows for objects, callbacks, streams and exact values. A fixture's Library defines these:
//
//	Span(low, high):         a class that hides its fields, and refuses low > high on purpose. Its methods are
//	                         width(); shift(n), which returns a new Span; and grow(n), which adds to high and
//	                         returns its receiver
//	parse_span(text):        the Span for a text such as "1-5", and for "" no result (null, or false as a flag)
//	total_width(spans):      the sum of the widths of a list of Span
//	halves(span):            a list of two new Spans, from low to low + 1 and from there to high
//	Ticker():                a class whose tick() returns 1, 2 and so on. It has a field or property step, which
//	                         can be written, begins as 1, and is what tick adds. In Java, it is a public field
//	apply_twice(f, n):       f(f(n)), where f takes and returns an integer
//	attempt(f):              f(), which is an integer, or -1 if that fails
//	count_lines(reader):     the number of line ends in a stream of text
//	greet(writer, name):     writes "hi " and the name to a stream of text
//	open_text(text):         returns a stream from which the text can be read
//	running_sums(iterator):  takes a one-shot iterator of integers, and returns one of their running sums
//	counter(start):          returns a function that adds its argument to a total, which begins as start, and
//	                         returns the total
//	Turn:                    an enum of LEFT and RIGHT, whose method times(n) returns -n for LEFT and n for RIGHT
//	hour_in(instant, zone):  the hour of an instant in a time zone
//	echo_clock(x):           returns its argument, which has the language's type for a time of day
//	withdraw(n): fails with the error NoFunds, which the file declares, wrapped if that is usual
//	echo_decimal(x), echo_duration(x), echo_uuid(x), echo_path(x), echo_url(x), echo_regex(x), echo_date(x):
//	                         return their argument, which has the language's type for that

import (
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

var exactRows = []value.Value{
	{Kind: value.Decimal, Text: "12345678901234567890.0125"},
	value.OfDuration(90*time.Minute + 250*time.Millisecond),
	{Kind: value.UUID, Text: "6ba7b810-9dad-11d1-80b4-00c04fd430c8"},
	{Kind: value.Path, Text: "/a/b c.txt"},
	{Kind: value.URL, Text: "https://example.com/a?b=c%20d#e"},
	{Kind: value.Regex, Text: "(?i)^a+/$"},
	{Kind: value.Date, Text: "2024-03-31T02:30:00.25+05:30"},
}

func (s side) expectEcho(v value.Value) {
	name := "echo_" + string(v.Kind)
	o := s.observe(name, v).Outcomes[0]
	got := o.Value
	isSame := got.Text == v.Text && got.Int.String() == v.Int.String()
	if want, isDate := v.Time(); isDate {
		instant, _ := got.Time()
		isSame = instant.Equal(want) && (got.Name == value.Instant || strings.HasSuffix(got.Text, "+05:30"))
	}
	if got.Kind != v.Kind || !isSame {
		s.Errorf("got %#v and the error %+v", got, o.Error)
	}
	if declared := s.call(name).Callable.Params[0].Type.NonNull().Kind; declared != v.Kind {
		s.Errorf("the parameter is declared as %q", declared)
	}
}

// expectTextType demands that a function's i'th parameter is a string whose type has a name.
func (s side) expectTextType(function string, i int, name string) {
	if t := s.call(function).Callable.Params[i].Type.NonNull(); t.Kind != value.String || t.Name != name {
		s.Errorf("the parameter is declared as %+v", t)
	}
}

func (s side) expectClock() {
	for _, text := range []string{"09:30:00", "23:59:59.25"} {
		if got := s.observe("echo_clock", value.OfString(text)).Outcomes[0].Value; got.Text != text {
			s.Errorf("got %s for %s", got, text)
		}
	}
	s.expectTextType("echo_clock", 0, value.ClockText)
}

func (s side) expectZone() {
	noon := value.Value{Kind: value.Date, Text: "2024-07-01T12:00:00Z"}
	s.expectValue(s.observe("hour_in", noon, value.OfString("Europe/Paris")), value.OfInt(14))
	s.expectError(s.observe("hour_in", noon, value.OfString("Nowhere/Else")), protocol.TypeMismatch)
	s.expectTextType("hour_in", 1, value.ZoneText)
}

func (s side) expectEnumMethod() {
	found := s.API().Filter(func(c *protocol.Callable) bool { return c.Unbound && c.IsNamed("Turn.times") })
	if len(found) != 1 || found[0].Role != protocol.Function || found[0].Params[0].Type.Kind != value.Enum {
		s.Fatalf("got %v", found)
	}
	call := protocol.Call{Callable: found[0], Args: []value.Value{value.OfString("left"), value.OfInt(3)}}
	s.expectValue(s.sequence(call), value.OfInt(-3))
}

func ints(numbers ...int64) []value.Value {
	var values []value.Value
	for _, n := range numbers {
		values = append(values, value.OfInt(n))
	}
	return values
}

// made returns an argument that is the result of a call.
func (s side) made(name string, args ...value.Value) value.Value {
	c := s.call(name).Callable
	v := value.Value{Kind: value.Call, Text: strconv.Itoa(c.ID)}
	for i, arg := range args {
		v = v.WithField(c.Params[i].Name, arg)
	}
	return v
}

func (s side) callOn(receiver value.Value, name string, args ...value.Value) protocol.Call {
	call := s.call(name, args...)
	call.Receiver = receiver
	return call
}

func (s side) sequence(calls ...protocol.Call) protocol.Observation {
	return s.runAll(protocol.Input{Calls: calls})[0]
}

var objectRows = []row{
	{"results are arguments and receivers", func(s side) {
		shifted := s.made("Span.shift", value.OfInt(7)).WithField(value.On, s.made("Span", ints(1, 3)...))
		grown := s.made("Span.grow", value.OfInt(10)).WithField(value.After, s.made("Span", ints(0, 0)...))
		parsed := s.made("parse_span", value.OfString("1-5"))
		s.expectValue(s.observe("total_width", value.OfList(shifted, grown, parsed)), value.OfInt(16))
	}},
	{"a kept call without a result ends the input", func(s side) {
		o := s.sequence(s.call("parse_span", value.OfString("")), s.callOn(value.OfResult(0), "Span.width"))
		s.expectError(o, protocol.Returned)
		if len(o.Outcomes) != 1 {
			s.Errorf("got %+v", o.Outcomes)
		}
	}},
	{"an object is never made without its constructor", func(s side) {
		span := parse(`{"$type": "Span", "low": 5, "high": 1}`)
		s.expectError(s.observe("total_width", value.OfList(span)), protocol.TypeMismatch)
	}},
	{"the API says what makes and takes an object", func(s side) {
		item := s.call("total_width").Callable.Params[0].Type.Item(0).NonNull()
		factory := s.call("parse_span").Callable
		if item.Name != "Span" || !item.Sealed || factory.Makes != "Span" || factory.File == "" {
			s.Errorf("got %+v and %+v", item, factory)
		}
	}},
	{"a method that returns its receiver says so", func(s side) {
		grow := s.callOn(value.OfResult(0), "Span.grow", value.OfInt(1))
		o := s.sequence(s.call("Span", ints(1, 2)...), grow, grow).Outcomes
		if len(o) != 3 || !o[1].Self || !o[2].Self || !o[2].Value.Is(value.Object) {
			s.Errorf("got %+v", o)
		}
	}},
	{"getters are called on the objects in the last result", func(s side) {
		s.API().Getters = []protocol.Getter{{ID: s.call("Span.width").Callable.ID, Key: "size()"}}
		defer func() { s.API().Getters = nil }()
		halves := s.observe("halves", s.made("Span", ints(1, 5)...)).Outcomes[0].Value
		if halves.Len() != 2 || halves.Items[1].Field("size()").Number() != 3 {
			s.Errorf("got %s", halves)
		}
	}},
	{"calls without a receiver share one object", func(s side) {
		s.call("Ticker.tick").Callable.Shared = s.call("Ticker").Callable
		o := s.runAll(s.input("Ticker.tick"), s.input("Ticker.tick"))
		s.expectValue(o[1], value.OfInt(2))
	}},
	{"a field can be written", func(s side) {
		setters := s.API().Filter(func(c *protocol.Callable) bool {
			return c.Role == protocol.Setter && c.IsNamed("Ticker.step")
		})
		if len(setters) != 1 {
			s.Fatalf("got the setters %v", setters)
		}
		set := protocol.Call{Callable: setters[0], Receiver: value.OfResult(0), Args: ints(5)}
		s.expectValue(s.sequence(s.call("Ticker"), set, s.callOn(set.Receiver, "Ticker.tick")), value.OfInt(5))
	}},
	{"the host answers a callback", func(s side) {
		f := value.OfCallback(1, ints(8, 9)...)
		f.Text = "0"
		o := s.observe("apply_twice", f, value.OfInt(3))
		s.expectValue(o, value.OfInt(9))
		if len(o.Callbacks) != 2 || o.Callbacks[1].Args[0].Number() != 8 {
			s.Errorf("got %+v", o.Callbacks)
		}
		t := s.call("apply_twice").Callable.Params[0].Type
		if t.Kind != value.Function || len(t.Items) != 1 || t.Returns == nil || t.Returns.Kind != value.Int {
			s.Errorf("the parameter is declared as %+v", t)
		}
	}},
	{"a callback can fail", func(s side) {
		f := value.OfCallback(0, value.Value{Kind: value.Failure})
		f.Text = "0"
		s.expectValue(s.observe("attempt", f), value.OfInt(-1))
	}},
	{"streams are passed and drained", func(s side) {
		s.expectValue(s.observe("count_lines", value.OfString("é\n\nb")), value.OfInt(2))
		s.expectValue(s.observe("running_sums", parse(`[1, 2, 3]`)), parse(`[1, 3, 6]`))
		if got := s.observe("open_text", value.OfString("é\n")).Outcomes[0].Value; got.Text != "é\n" {
			s.Errorf("got %s", got)
		}
		o := s.observe("greet", value.Value{Kind: value.Writer}, value.OfString("é"))
		isGreeting := func(e protocol.Effect) bool { return e.Kind == protocol.Written && string(e.Data) == "hi é" }
		if !slices.ContainsFunc(o.Effects, isGreeting) || s.call("greet").Callable.Params[0].Type.Kind != value.Writer {
			s.Errorf("got %+v", o)
		}
	}},
	{"a returned function can be called", func(s side) {
		counter := s.call("counter", ints(10)...)
		calls := s.API().Filter(func(c *protocol.Callable) bool { return c.Class == counter.Callable.Makes })
		if len(calls) != 1 || calls[0].Name != "call" || calls[0].Class != counter.Callable.Name+"()" {
			s.Fatalf("it makes %q, which has %v", counter.Callable.Makes, calls)
		}
		add := protocol.Call{Callable: calls[0], Receiver: value.OfResult(0), Args: ints(2)}
		s.expectValue(s.sequence(counter, add, add), value.OfInt(14))
	}},
	{"an error has the name that the project gives it", func(s side) {
		e := s.observe("withdraw", value.OfInt(1)).Outcomes[0].Error
		if e == nil || !strings.Contains(e.Type, "NoFunds") || !slices.Contains(s.API().Errors, e.Type) {
			s.Errorf("got %+v, and the API has %q", e, s.API().Errors)
		}
	}},
}

// conformPackage runs a fixture's Package. One of its modules has the class Coin(cents), with the method
// worth(). Another has double_worth(coin). The package exports those, and not tidy(), which a third has.
func conformPackage(t *testing.T, l *lang.Language, fixture Fixture) {
	if len(fixture.Modules) == 0 {
		t.Fatal("the fixture has no package")
	}
	files := lang.Side{File: fixture.Modules[0], More: fixture.Modules[1:], Folder: fixture.Package, IsMeasured: true}
	s := mustStart(t, l, fixture, files)
	s.expectValue(s.observe("double_worth", s.made("Coin", value.OfInt(4))), value.OfInt(8))
	double := s.call("double_worth").Callable
	coin := s.call("Coin").Callable
	if !double.Public || !coin.Public || double.File == coin.File || !slices.Contains(fixture.Modules, double.File) {
		t.Errorf("got %+v and %+v", double, coin)
	}
	isWrong := func(c *protocol.Callable) bool {
		return c.IsNamed("tidy") && c.Public || c.IsNamed("double_worth") && c != double
	}
	if wrong := s.API().Filter(isWrong); len(wrong) > 0 {
		t.Errorf("the API also has %+v", wrong[0])
	}
}
