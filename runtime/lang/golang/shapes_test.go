package golang

// These checks are part of TestDriverUsesCodeAsItsUsersDo, and share its process.

import (
	"fmt"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

func expectShapesInAPI(s testSide) {
	for _, row := range []struct{ name, want string }{
		{"NewRule", "function public makes NewRule()"},
		{"NewRule().call", "method public"},
		{"Adder().call", "method public makes Adder().call()"},
		{"Start().call", "method public makes State"},
		{"WithWidth", "function public makes Option"},
		{"WithWidth().call", ""},
		{"Lines().call", ""},
		{"Suit", ""},
		{"Suit.Beats", "method public, function public"},
		{"Suit.Reset", "method public"},
		{"Suit.Ranker().call", "method public"},
		{"Version.Major", "method public, function public"},
		{"Point.Sum", "method public"},
		{"Listener.Heard", ""},
		{"Triple", "function public"},
		{"Crated", "function public makes Crate"},
		{"Narrow", ""},
		{"OnError", ""},
		{"Limit", ""},
	} {
		equal(s, row.name+": "+s.summary(row.name), row.name+": "+row.want)
	}
	equal(s, s.named("WithWidth")[0].Result, "Option")
	equal(s, s.named("Crated")[0].Params[0].Name, "weight")
	for name, want := range map[string]value.Kind{"Tell": value.Function, "Drain": value.Object, "Hand": value.List} {
		equal(s, name+": "+string(s.named(name)[0].Params[0].Type.Kind), name+": "+string(want))
	}
}

func expectShapeEndings(s testSide) {
	for _, row := range []struct{ function, arguments, want string }{
		{"Count", `[3]`, "[2, 1, 0]"},
		{"Query", `[false]`, "[1, 2]"},
		{"Query", `[true]`, "returned error: cut: EOF"},
		{"Spell", `["ab"]`, `["a", "b"]`},
		{"Spell", `["a!"]`, "returned error: closed"},
		{"Zones", `[["Asia/Tokyo", "UTC", "-03:30", null]]`, `["Asia/Tokyo", "UTC", "-03:30", null]`},
		{"Zones", `[["Local"]]`, "mismatch *time.Location takes no string"},
		{"Misnamed", `[]`, `"+01:00"`},
		{"Triple", `[2]`, "6"},
		{"Seven", `[]`, "7"},
	} {
		equal(s, row.function+": "+ending(s.observe(s.input(row.function, row.arguments), protocol.NoDetail)),
			row.function+": "+row.want)
	}
	result := func(name, arguments string) value.Value {
		return s.observe(s.input(name, arguments), protocol.NoDetail).Outcomes[0].Value
	}
	equal(s, fmt.Sprint(result("Count", `[-1]`).Len()), "200")
	equal(s, string(result("Head", `[]`).Kind), "object")
	equal(s, string(result("Fixed", `[1]`).Kind), "opaque")
	equal(s, string(result("Hand", `[["hearts"]]`).Kind), "list")
	next := s.inputOf("Countdown.Next", s.made("Count", `[3]`))
	equal(s, ending(s.observe(next, protocol.NoDetail)), "[2, true]")
}

func expectReturnedFunctions(s testSide) {
	call := func(class string, receiver value.Value, args ...value.Value) string {
		method := s.executor.API().Filter(func(c *protocol.Callable) bool { return c.Class == class })[0]
		in := protocol.Input{Calls: []protocol.Call{{Callable: method, Receiver: receiver, Args: args}}}
		return ending(s.observe(in, protocol.NoDetail))
	}
	equal(s, call("NewRule()", s.made("NewRule", `["x"]`), value.OfString("x")), "returned error: closed")
	equal(s, call("Fixed()", s.made("Fixed", `[4]`)), "4")
	equal(s, call("Suit.Ranker()", s.made("Fixed", `[4]`)), "mismatch it is a member of another type")
	unbound := value.Value{Kind: value.Call, Text: fmt.Sprint(s.named("Ranker")[1].ID)}
	equal(s, call("Suit.Ranker()", unbound.WithField("s", value.OfString("hearts"))), "1")
}

func expectInterfaceCallbacks(s testSide) {
	call := func(name string) protocol.Observation {
		f := value.OfCallback(-1, value.OfInt(2))
		f.Text = "0"
		return s.observe(s.inputOf(name, value.Value{}, f), protocol.NoDetail)
	}
	told := call("Tell")
	equal(s, fmt.Sprint(ending(told), told.Callbacks[0].Args[1:]), `2["a" "b"]`)
	equal(s, ending(call("Draw")), "2")
	equal(s, ending(call("Double")), "4")
	equal(s, ending(call("Drain")), "mismatch shop.Pipe takes no callback")
	if o := call("Hold").Outcomes[0]; !o.Value.Is(value.Map) {
		s.Errorf("a callback as a key gives %+v", o)
	}
}

func expectCalendarEnums(s testSide) {
	o := s.observe(s.input("Calendar", `["MONDAY", "may"]`), protocol.NoDetail)
	equal(s, ending(o), `[{"$enum": "Weekday.Tuesday"}, {"$enum": "Month.June"}]`)
	o = s.observe(s.input("Calendar", `[{"$enum": "Day.LUNDI"}, 5]`), protocol.NoDetail)
	equal(s, ending(o), "mismatch time.Weekday takes no enum")
	equal(s, fmt.Sprint(len(s.named("Calendar")[0].Params[1].Type.Values)), "12")
}
