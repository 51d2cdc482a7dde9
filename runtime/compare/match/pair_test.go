package match

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/compare/value/valuetest"
	"vouch/shell/bug"
)

// params returns required parameters without types.
func params(names ...string) []value.Param {
	var all []value.Param
	for _, name := range names {
		all = append(all, value.Param{Name: name})
	}
	return all
}

func withDefault(name, json string) value.Param {
	return value.Param{Name: name, Optional: true, Default: valuetest.Parse(json)}
}

func object(name string, fields ...string) value.Param {
	return value.Param{Name: name, Type: value.Type{Kind: value.Object, Fields: params(fields...)}}
}

func function(name string, params ...value.Param) *protocol.Callable {
	return &protocol.Callable{Role: protocol.Function, Name: name, Params: params, Public: true}
}

// bag returns the API of a class Bag, whose constructor and methods take no arguments.
func bag(methods ...string) *protocol.API {
	const name = "Bag"
	all := []*protocol.Callable{{Role: protocol.Constructor, Class: name, Name: name, Public: true}}
	for _, method := range methods {
		all = append(all, &protocol.Callable{Role: protocol.Method, Class: name, Name: method, Public: true})
	}
	return api(all...)
}

func api(callables ...*protocol.Callable) *protocol.API {
	for i, c := range callables {
		c.ID = i
	}
	return &protocol.API{Callables: callables}
}

func subjectsOf(p Pairer, asked ...string) []*Subject {
	return p.Subjects(Wanted(p.Original, asked...))
}

// pairs lists each callable of the subjects with its counterpart, after "~" if that is a guess, or else with "?".
func pairs(subjects []*Subject) string {
	var all []string
	for _, s := range subjects {
		switch {
		case s.Unmatched != "":
			all = append(all, s.Name+"?")
		case s.Guess != "":
			all = append(all, s.Callable.Name+"~"+s.Counterpart().Name)
		default:
			all = append(all, s.Callable.Name+"="+s.Counterpart().Name)
		}
	}
	return strings.Join(all, " ")
}

func TestCounterpartsAreFoundByConvention(t *testing.T) {
	functions := func(names ...string) *protocol.API {
		var all []*protocol.Callable
		for _, name := range names {
			all = append(all, function(name))
		}
		return api(all...)
	}
	for _, row := range []struct {
		name   string
		pairer Pairer
		want   string
	}{
		{
			"case and underscores do not matter",
			Pairer{Original: functions("max_width"), Other: functions("Other", "MaxWidth")},
			"max_width=MaxWidth",
		},
		{
			"a getter's prefix does not matter",
			Pairer{Original: functions("get_size"), Other: functions("Other", "Size")},
			"get_size=Size",
		},
		{
			"the name of another function is not claimed",
			Pairer{Original: functions("get_size", "size"), Other: functions("Size")},
			"get_size? size=Size",
		},
		{
			"the only functions of two files are paired",
			Pairer{Original: functions("a", "main"), Other: functions("b")},
			"a~b",
		},
		{
			"the only function of one file in a folder is not",
			Pairer{Original: functions("a"), Other: functions("b"), IsPackage: true},
			"a?",
		},
		{
			"a map of names wins",
			Pairer{
				Original: functions("a"),
				Other:    functions("A", "B"),
				Names:    Map{Functions: map[string]string{"a": "B"}},
			},
			"a=B",
		},
		{
			"methods have synonyms, and need not include a printer",
			Pairer{Original: bag("len", "str", "pop"), Other: bag("Size")},
			"Bag=Bag len~Size Bag.pop?",
		},
		{
			"a private class does not take a public one's counterpart",
			Pairer{
				Original: api(append(
					[]*protocol.Callable{{Role: protocol.Constructor, Class: "_Bag", Private: true}},
					bag("put").Callables...)...),
				Other: bag("Put"),
			},
			"Bag=Bag put=Put",
		},
		{
			"an operator's usual name is no guess",
			Pairer{Original: bag("__len__", "__str__"), Other: bag("Len", "String")},
			"Bag=Bag __len__=Len __str__=String",
		},
		{
			"a test under another prefix is a guess",
			Pairer{Original: functions("is_full", "b"), Other: functions("CheckFull", "B")},
			"is_full~CheckFull b=B",
		},
		{
			"one instance of a generic function is enough",
			Pairer{
				Original:       api(function("f", params("a")...), function("f")),
				Other:          functions("f"),
				ListsInstances: true,
			},
			"f=f",
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := pairs(subjectsOf(row.pairer)); got != row.want {
				t.Errorf("want %s, got %s", row.want, got)
			}
		})
	}
}

func TestMethodsThatAreNotAskedForMayBeMissing(t *testing.T) {
	subjects := subjectsOf(Pairer{Original: bag("put", "pop"), Other: bag("Put")}, "Bag.put")
	if got := pairs(subjects); got != "Bag=Bag put=Put" || subjects[0].IsWanted || !subjects[1].IsWanted {
		t.Errorf("got %s", got)
	}
}

func TestBindingTurnsArgumentsIntoTheOthers(t *testing.T) {
	padding := []value.Param{{Name: "text"}, withDefault("width", "8")}
	optionType := value.Type{Kind: value.Function, Name: "Option"}
	options := value.Param{Name: "opts", Variadic: true, Type: value.Type{Items: []value.Type{optionType}}}
	ints := value.Type{Kind: value.List, Items: []value.Type{{Kind: value.Int}}}
	sizes := append(params("text"), value.Param{Name: "sizes", Variadic: true, Optional: true, Type: ints})
	const refused = "refused"
	for _, row := range []struct {
		name       string
		from, to   []value.Param
		args, want string
	}{
		{"by name", params("text", "width"), params("width", "text"), `["a", 3]`, `[3, "a"]`},
		{"in order where names differ", params("text", "width"), params("s", "size"), `["a", 3]`, `["a", 3]`},
		{"in order where single letters meet", params("x", "n"), params("n", "m"), `[1, 2]`, `[1, 2]`},
		{"a default is filled in", padding, params("text", "width"), `["a"]`, `["a", 8]`},
		{"a default may be dropped", padding, params("text"), `["a", 8]`, `["a"]`},
		{"any other value may not", padding, params("text"), `["a", 3]`, refused},
		{"a map of names negates", params("left"), params("right"), `[true]`, `[false]`},
		{"into an object", padding, append(params("text"), object("o", "Width")), `["a", 3]`, `["a", {"Width": 3}]`},
		{"out of an object", []value.Param{object("o", "width")}, params("width"), `[{"width": 3}]`, `[3]`},
		{"no field is dropped", []value.Param{object("o", "width")}, params("width"), `[{"fill": 1}]`, refused},
		{"a default that is given reaches a variadic", padding, sizes, `["a", 8]`, `["a", [8]]`},
		{"one that is left out does not", padding, sizes, `["a"]`, `["a", []]`},
		{"into functional options", padding, append(params("text"), options), `["a", 3]`, `["a", [{"1": [3]}]]`},
	} {
		t.Run(row.name, func(t *testing.T) {
			withWidth := function("WithWidth", params("n")...)
			withWidth.Result = optionType.Name
			from := function("f", slices.Clone(row.from)...)
			p := Pairer{Original: api(from), Other: api(function("f", row.to...), withWidth)}
			p.Other.ComposeOptions()
			p.Names.Parameters = map[string]string{"f.left": "!right"}
			in := gen.Sequence(gen.Call{Callable: from, Args: valuetest.Parse(row.args).Items}).Padded()
			got := refused
			if theirs, _, ok := subjectsOf(p)[0].Bindings[from][0].Apply(in.Last()); ok {
				got = value.OfList(gen.Sequence(theirs).Request().Calls[0].Expanded().Args...).Map(showCall).String()
			}
			if got != row.want {
				t.Errorf("want %s, got %s", row.want, got)
			}
		})
	}
}

// showCall spells a call of an option's function as {ID: ARGUMENTS}.
func showCall(v value.Value) value.Value {
	if v.Is(value.Call) {
		return value.OfField(v.Text, value.OfList(v.Items...))
	}
	return v
}

func TestDomainHasTheOthersTypesAndFreezesWhatItLacks(t *testing.T) {
	p := Pairer{
		Original: api(function("f", value.Param{Name: "n"}, withDefault("verbose", "false"))),
		Other:    api(function("F", value.Param{Name: "n", Type: value.Type{Kind: value.Int}})),
	}
	s := subjectsOf(p)[0]
	n, verbose := s.Domains[0].Params[0], s.Domains[0].Params[1]
	if n.Type.Kind != value.Int || n.IsFrozen || !verbose.IsFrozen {
		t.Errorf("got %+v and %+v", n, verbose)
	}
	if want := "f is compared without verbose, which the other does not take"; !slices.Contains(s.Caveats, want) {
		t.Errorf("got %q", s.Caveats)
	}
}

func TestParametersThatDoNotFitAreNamed(t *testing.T) {
	p := Pairer{Original: api(function("f", params("a")...)), Other: api(function("f", params("a", "b")...))}
	const want = "its parameters (a) do not match the other's (a, b)"
	if s := subjectsOf(p)[0]; s.Domains != nil || !strings.HasPrefix(s.Unmatched, want) {
		t.Errorf("got %+v", s)
	}
}

func TestPanicWhilePairingIsRecordedAsABug(t *testing.T) {
	p := Pairer{Original: api(function("f")), Other: &protocol.API{Callables: []*protocol.Callable{nil}}}
	if s := subjectsOf(p)[0]; !errors.As(s.Bug, new(*bug.Error)) || s.Unmatched != "" {
		t.Errorf("got %+v", s)
	}
}

func TestMapOfNamesMustFitBothSides(t *testing.T) {
	original := api(function("pad", params("width")...))
	other := api(function("Fill", params("size")...))
	for text, want := range map[string]string{
		`{"functions": {"pad": "fill"}, "parameters": {"pad.width": "!size"}}`: "",

		`{"names": {}}`:                        "a map of names is a JSON object",
		`{"values": {"a": "x", "b": "x"}}`:     "two values the same text",
		`{"functions": {"trim": "fill"}}`:      `"trim", which the original does not`,
		`{"functions": {"pad": "trim"}}`:       `"trim", which the other side does not`,
		`{"results": {"trim": ["a"]}}`:         `the results of "trim"`,
		`{"parameters": {"pad.size": "size"}}`: "no function.parameter of the original",
		`{"parameters": {"pad.width": "n"}}`:   "no parameter or option of the other side",
	} {
		m, err := ParseMap(text)
		if err == nil {
			err = m.Validate(original, other)
		}
		isExpected := want == "" && err == nil ||
			want != "" && errors.As(err, new(*MapError)) && strings.Contains(err.Error(), want)
		if !isExpected {
			t.Errorf("%s gave %v", text, err)
		}
	}
}
