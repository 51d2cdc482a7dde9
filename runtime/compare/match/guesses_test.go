package match

import (
	"slices"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
)

func subjectNamed(subjects []*Subject, name string) *Subject {
	return subjects[slices.IndexFunc(subjects, func(s *Subject) bool { return s.Name == name })]
}

func TestNumberIsNoCandidateForAnObject(t *testing.T) {
	p := Pairer{Original: bag("replace"), Other: bag("Hash", "Copy")}
	for _, c := range slices.Concat(p.Original.Callables[1:], p.Other.Callables[1:]) {
		c.HasResult = true
		c.Makes = "Bag"
	}
	hash := p.Other.Callables[1]
	hash.Makes = ""
	hash.ResultBits = 65
	found := p.Candidates(subjectNamed(p.Subjects(Wanted(p.Original)), "Bag.replace"))
	if len(found) != 1 || found[0].Name != "Copy" {
		t.Errorf("got %v", found)
	}
}

func TestGuessedStepsAreThoseBeforeTheComparedCall(t *testing.T) {
	original := bag("add", "count")
	s := subjectNamed(subjectsOf(Pairer{Original: original, Other: bag("Plus", "Count")}), "Bag.count")
	create := gen.Call{Callable: original.Callables[0]}
	add := gen.Call{Callable: original.Callables[1]}
	count := gen.Call{Callable: original.Callables[2]}
	nested := count
	nested.On = gen.Call{Callable: add.Callable, On: create.AsValue()}.AsValue()
	const guess = "with Bag.add taken to be Bag.Plus"
	for _, row := range []struct {
		name string
		in   gen.Input
		step int
		want string
	}{
		{"an earlier call", gen.Sequence(create, add, count), 2, guess},
		{"a call that makes the receiver", gen.Sequence(nested), 0, guess},
		{"not a later call", gen.Sequence(create, count, add), 1, ""},
		{"not the call itself", gen.Sequence(create, add, add), 2, ""},
	} {
		if got := s.GuessedSteps(row.in, row.step); got != row.want {
			t.Errorf("%s: got %q", row.name, got)
		}
	}
}

func TestKeywordsGoIntoAMap(t *testing.T) {
	from := function("f")
	from.Keywords = true
	parts := value.Param{Name: "parts", Type: value.Type{Kind: value.Map}}
	subject := func() *Subject { return subjectsOf(Pairer{Original: api(from), Other: api(function("F", parts))})[0] }
	if s := subject(); s.Domains == nil || len(s.Caveats) != 1 {
		t.Errorf("without any known keyword, got %+v", s)
	}
	var calls []gen.Call
	keywords := []string{`{"major": 1}`, `{"build": null}`}
	for _, named := range keywords {
		c, err := gen.NewCall(from, nil, valuetest.Parse(named))
		if err != nil {
			t.Fatal(err)
		}
		calls = append(calls, c)
	}
	s := subject()
	for i, c := range gen.Sequence(calls...).Padded().Calls {
		theirs, _, _ := s.BindingsOf(c)[0].Apply(c)
		if got := theirs.Args[0].String(); got != keywords[i] || s.Caveats != nil {
			t.Errorf("want %s, got %s and %q", keywords[i], got, s.Caveats)
		}
	}
}

func TestOverloadIsChosenByTheTypeOfAnArgument(t *testing.T) {
	text := func(name string) value.Param { return value.Param{Name: name, Type: value.Type{Kind: value.String}} }
	from := function("f", value.Param{Name: "name"}, value.Param{Name: "val", Optional: true})
	from.Lenient = true
	record := function("f", object("cookie", "name", "value"))
	texts := function("f", text("name"), text("val"))
	s := subjectsOf(Pairer{Original: api(from), Other: api(record, texts), Words: WordsOf("c.name + c.value")})[0]
	if got := s.Domains[0].Params[0].Type; got.Kind != value.Union || len(got.Items) != 2 {
		t.Errorf("got the type %+v", got)
	}
	overloads := map[string]*protocol.Callable{`["a"]`: texts, `["a", "b"]`: texts, `[{"name": "a"}]`: record}
	for args, want := range overloads {
		c := gen.Sequence(gen.Call{Callable: from, Args: valuetest.Parse(args).Items}).Padded().Last()
		if got := s.BindingsInOrder(c)[0].To; got != want {
			t.Errorf("%s goes to %s", args, paramNames(got))
		}
	}
	if !s.MixesOverloads(gen.Call{Callable: from, Args: valuetest.Parse(`[{"name": "a"}, "b"]`).Items}) {
		t.Error("a record and a value are taken for a call of one overload")
	}
}

func TestErrorsThatWrapDifferentSentinelsDoNotCross(t *testing.T) {
	pair := func(original, other string, also ...string) ErrorPair {
		return errorPair(&protocol.Error{Type: original}, &protocol.Error{Type: other, Also: also})
	}
	wrapped := pair("ValueError", "ParseError", "ErrValue")
	bare := pair("ValueError", "ErrValue")
	if reason := wrapped.Crossing([]ErrorPair{bare, pair("TypeError", "ParseError", "ErrType")}); reason != "" {
		t.Error(reason)
	}
	if wrapped.Crossing([]ErrorPair{bare, pair("TypeError", "ParseError", "ErrValue")}) == "" {
		t.Error("one error for two types is accepted")
	}
}
