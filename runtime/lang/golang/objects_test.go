package golang

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

func TestDriverUsesCodeAsItsUsersDo(t *testing.T) {
	t.Parallel()
	more := []string{"adapter.go", "shapes.go"}
	s := startSide(t, "objects", lang.Side{File: "shop.go", More: more, IsMeasured: true})
	expectRoles(s)
	expectConversions(s)
	expectObjects(s)
	expectErrorNames(s)
	expectCallbacksAndWriters(s)
	expectSourceOfObjects(s)
	expectShapesInAPI(s)
	expectShapeEndings(s)
	expectReturnedFunctions(s)
	expectInterfaceCallbacks(s)
	expectCalendarEnums(s)
}

// summary describes the callables that a user knows by a name.
func (s testSide) summary(name string) string {
	var all []string
	for _, c := range s.executor.API().Filter(func(c *protocol.Callable) bool { return c.String() == name }) {
		words := []string{string(c.Role)}
		if c.Public {
			words = append(words, "public")
		}
		if c.Private {
			words = append(words, "private")
		}
		if c.Makes != "" {
			words = append(words, "makes", c.Makes)
		}
		all = append(all, strings.Join(words, " "))
	}
	return commaList(all)
}

func expectRoles(s testSide) {
	for _, row := range []struct{ name, want string }{
		{"Point", "constructor public makes Point"},
		{"Point.X", "field public, setter public"},
		{"Tally", "constructor public makes Tally"},
		{"Version", "constructor public makes Version"},
		{"Token", ""},
		{"Newline", "function public makes Point"},
		{"Shape", "constructor public makes Shape"},
		{"Shape.Area", "method public"},
		{"square", ""},
		{"User.ID", "method public"},
		{"User.Lock", ""},
		{"base.ID", "method private"},
		{"Shelf.Free", "method public"},
		{"Pack", "function makes Crate"},
		{"Unrelated", ""},
		{"Sibling", "function"},
		{"hidden", "function private"},
		{"Adapted", "function public"},
		{"helper", "function private"},
		{"RangeError", ""},
	} {
		equal(s, row.name+": "+s.summary(row.name), row.name+": "+row.want)
	}
	shape := s.named("Double")[0].Params[0].Type
	equal(s, fmt.Sprint(shape.Kind, " ", shape.Name, " ", shape.Sealed), "object Shape true")
	equal(s, string(s.named("Wait")[0].Params[0].Type.Kind), "duration")
}

func expectConversions(s testSide) {
	for _, row := range []struct{ function, arguments, want string }{
		{"Cells", `[{"width": 2}]`, "48"},
		{"Cells", `[]`, "1920"},
		{"Cells", `[[2, 3]]`, "6"},
		{"Newest", `[[1, 2]]`, "2"},
		{"Twin", `[{"n": 1}]`, "mismatch shop.Tally is made only by its own functions"},
		{"Weigh", `[]`, "mismatch stock.Crate takes no absent"},
		{"Size", `[]`, "mismatch it needs an object of the type Token"},
		{"Lines", `[1]`, "[1]"},
		{"Lines", `[2]`, "returned error: closed"},
		{"Keys", `[{"a": 1}]`, `["a"]`},
		{"Emit", `[[]]`, "mismatch it takes a channel to write to"},
		{"First", `["a\nb"]`, `"a"`},
		{"Buffered", `[]`, `"held"`},
		{"Price", `["1.23456"]`, "mismatch decimal.Decimal takes no string"},
		{"Maybe", `[null]`, "null"},
		{"Successor", `["10.0.0.255"]`, `"10.0.1.0"`},
		{"Wait", `[5]`, "mismatch time.Duration takes no int"},
		{"IsNumber", `[[1]]`, "true"},
		{"IsNumber", `[[9007199254740993]]`, "mismatch float64 takes no decimal"},
	} {
		equal(s, row.function+": "+ending(s.observe(s.input(row.function, row.arguments), protocol.NoDetail)),
			row.function+": "+row.want)
	}
	for _, row := range []struct{ function, arguments, want string }{
		{"Price", `["0.20"]`, "decimal 0.20"},
		{"Maybe", `[0.1]`, "decimal 0.1"},
		{"Third", `[1]`, "decimal 1/3"},
		{"Third", `[0.75]`, "decimal 0.25"},
		{"Wide", `["12345678901234567890123.5"]`, "decimal 1.23456789012345678901235e+22"},
		{"Slurp", `["ab"]`, "bytes ab"},
		{"Console", `[]`, "opaque "},
	} {
		o := s.observe(s.input(row.function, row.arguments), protocol.NoDetail).Outcomes[0]
		equal(s, fmt.Sprint(o.Value.Kind, " ", o.Value.Text, o.Error), row.want+"<nil>")
	}
}

// made returns the argument that is the result of a call.
func (s testSide) made(name, arguments string) value.Value {
	c := s.input(name, arguments).Calls[0]
	v := value.Value{Kind: value.Call, Text: strconv.Itoa(c.Callable.ID)}
	for i, arg := range c.Args {
		v = v.WithField(c.Callable.Params[i].Name, arg)
	}
	return v
}

func (s testSide) inputOf(name string, receiver value.Value, args ...value.Value) protocol.Input {
	class, member, isMember := strings.Cut(name, ".")
	if !isMember {
		class, member = "", name
	}
	found := slices.DeleteFunc(s.named(member), func(c *protocol.Callable) bool { return c.Class != class })
	return protocol.Input{Calls: []protocol.Call{{Callable: found[0], Receiver: receiver, Args: args}}}
}

func expectObjects(s testSide) {
	var none value.Value
	for _, row := range []struct {
		in   protocol.Input
		want string
	}{
		{s.inputOf("Point.Sum", s.made("Point", `[3]`)), "3"},
		{s.inputOf("Tally.Next", s.made("Tally", `[]`)), "1"},
		{s.inputOf("Version.Major", s.made("Version", `[[4, 2]]`)), "4"},
		{s.inputOf("Shape.Area", s.made("NewShape", `[3]`)), "9"},
		{s.inputOf("Double", none, s.made("NewShape", `[3]`)), "18"},
		{s.inputOf("User.ID", s.made("NewUser", `[5]`)), "5"},
		{s.inputOf("Weigh", none, s.made("Pack", `[6]`)), "6"},
		{s.inputOf("Cells", none, s.made("DefaultOptions", `[]`)), "1920"},
		{s.inputOf("Point.Sum", s.made("NewUser", `[5]`)), "mismatch it is a member of another type"},
	} {
		equal(s, ending(s.observe(row.in, protocol.NoDetail)), row.want)
	}
	token := s.observe(s.input("Scan", `["ab"]`), protocol.NoDetail).Outcomes[0].Value.Items[0]
	equal(s, fmt.Sprint(token.Keys), `["Text" "size" "_done"]`)
}

func expectErrorNames(s testSide) {
	equal(s, commaList(s.executor.API().Errors), "ErrEmpty, RangeError")
	for _, row := range []struct{ function, arguments, want string }{
		{"Chain", `[]`, "returned RangeError [ErrEmpty]"},
		{"Throw", `[]`, "raised  []"},
		{"Check", `[-1]`, "returned RangeError []"},
	} {
		e := s.observe(s.input(row.function, row.arguments), protocol.NoDetail).Outcomes[0].Error
		equal(s, fmt.Sprintf("%s %s %v", e.Kind, e.Type, e.Also), row.want)
	}
	if o := s.observe(s.input("Check", `[1]`), protocol.NoDetail).Outcomes[0]; o.Error != nil || !o.Void {
		s.Errorf("a nil error of a concrete type gives %+v", o)
	}
}

func expectCallbacksAndWriters(s testSide) {
	var none value.Value
	call := func(name string, result value.Value) protocol.Observation {
		f := value.OfCallback(-1, result)
		f.Text = "0"
		return s.observe(s.inputOf(name, none, f), protocol.NoDetail)
	}
	equal(s, ending(call("Parallel", value.OfInt(2))), "40")
	for _, name := range []string{"Parallel", "Guarded"} {
		for _, result := range []value.Value{value.OfString("x"), {Kind: value.Failure}} {
			if o := call(name, result); o.Fault != nil || !o.Outcomes[0].FailedWith(protocol.TypeMismatch) {
				s.Errorf("%s gives %s for the result %s", name, ending(o), result.Kind)
			}
		}
	}
	writer := value.Value{Kind: value.Writer}
	o := s.observe(s.inputOf("Both", none, writer, writer), protocol.NoDetail)
	var effects []string
	for _, effect := range o.Effects {
		effects = append(effects, fmt.Sprintf("%s %s", effect.Kind, effect.Data))
	}
	equal(s, fmt.Sprintf("%q %v", effects, o.Outcomes[0].Args), `["written a" "written b"] []`)
}

func expectSourceOfObjects(s testSide) {
	var none value.Value
	for _, row := range []struct {
		in   protocol.Input
		want string
	}{
		{s.inputOf("Render", none, value.OfList(s.made("WithWidth", `[3]`))), "WithWidth(3)"},
		{s.inputOf("Double", none, s.made("NewShape", `[3]`)), "NewShape(3)"},
		{s.input("Point", `[1, 2]`), "Point{X: 1, Y: 2}"},
		{s.inputOf("Cells", none, s.made("DefaultOptions", `[]`)), "\x00"},
		{s.inputOf("Weigh", none, s.made("Pack", `[6]`)), "\x00"},
		{s.input("Price", `[{"$decimal": "1.50"}]`), `decimal.RequireFromString("1.50")`},
		{s.input("Third", `[{"$decimal": "0.5"}]`), "big.NewRat(1, 2)"},
		{s.input("Successor", `["10.0.0.1"]`), `netip.MustParseAddr("10.0.0.1")`},
		{s.inputOf("Wait", none, value.Value{Kind: value.Duration, Int: big.NewInt(90e9)}), "90 * time.Second"},
	} {
		equal(s, commaList(s.observe(row.in, protocol.WithSource).Outcomes[0].Literals), row.want)
	}
}

func TestOneExecutableServesTheLibrariesOfAFolder(t *testing.T) {
	t.Parallel()
	more := []string{"old/old.go", "other_windows.go", "shop.go", "internal/stock/internal/deep/deep.go"}
	s := startSide(t, "objects", lang.Side{File: "cmd/tool/main.go", More: more, Folder: "."})
	equal(t, ending(s.observe(s.input("Deep", `[]`), protocol.NoDetail)), "7")
	equal(t, s.named("Deep")[0].Module, "internal/stock/internal/deep")
	equal(t, s.summary("Deep")+"; "+s.summary("Sibling")+"; "+s.summary("sum"), "function; function public; ")
	equal(t, fmt.Sprint(s.executor.API().Unloaded), "[{old/old.go it is not in the module of shop.go}]")
}

func TestLonePackageMainFillsInItsPlainData(t *testing.T) {
	t.Parallel()
	s := startSide(t, "objects", lang.Side{File: "cmd/tool/main.go", Folder: "cmd/tool"})
	equal(t, s.summary("sum"), "function public")
	equal(t, ending(s.observe(s.input("sum", `[{"row": 1, "column": 2}, [3, 4]]`), protocol.NoDetail)), "10")
}

func TestModuleThatOnlyTestsImportIsNotNeeded(t *testing.T) {
	t.Parallel()
	s := startSide(t, "objects", lang.Side{File: "old/old.go", IsMeasured: true})
	equal(t, ending(s.observe(s.input("IsOdd", `[3]`), protocol.NoDetail)), "true")
}
