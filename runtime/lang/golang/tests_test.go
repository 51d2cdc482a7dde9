package golang

import (
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

func TestAssertionsSuitTheirResults(t *testing.T) {
	for _, row := range []struct {
		results []string
		want    string
	}{
		{nil, "F()"},
		{[]string{"self"}, "F()"},
		{[]string{"-3"}, "if got := F(); got != -3 {\nt.Errorf(\"F() = %v, want -3\", got)\n}"},
		{[]string{`"5%"`}, "if got := F(); got != \"5%\" {\nt.Errorf(`F() = %q, want \"5%%\"`, got)\n}"},
		{[]string{"nil error"}, "if err := F(); err != nil {\nt.Errorf(\"F() = %v, want no error\", err)\n}"},
		{[]string{"0", "false"}, "if _, ok := F(); ok {\nt.Errorf(\"F() = %v, want false\", ok)\n}"},
	} {
		got := assertion("F()", lang.Step{Name: "F", Results: row.results})
		equal(t, got, row.want)
	}
	for literal, want := range map[string]string{
		"true":       "!got",
		"-1e-07":     "math.Abs(got+1e-07) > 1e-9*(1+math.Abs(got))",
		"[]int{}":    "len(got) != 0",
		"[]int(nil)": "len(got) != 0",
		"(*T)(nil)":  "!reflect.DeepEqual(got, (*T)(nil))",
		"T{}":        "!reflect.DeepEqual(got, T{})",

		"5 * time.Second":                     "got != 5 * time.Second",
		`uuid.MustParse("0")`:                 `got != uuid.MustParse("0")`,
		`decimal.RequireFromString("1")`:      `!got.Equal(decimal.RequireFromString("1"))`,
		`ptr(decimal.RequireFromString("1"))`: `!equalValues(got, ptr(decimal.RequireFromString("1")))`,
	} {
		equal(t, differs("got", literal), want)
	}
}

func TestUnboundMethodIsCalledThroughItsType(t *testing.T) {
	step := lang.Step{Class: "Suit", Name: "Beats", Arguments: []string{"Hearts", "Clubs"}}
	equal(t, callOf(step, ""), "Suit.Beats(Hearts, Clubs)")
}

const translated = `package a

import "errors"

var ErrOdd = errors.New("odd")

func Half(n int) (int, error) {
	if n < 0 {
		panic("negative")
	} else if n%2 == 1 {
		return 0, ErrOdd
	}
	return n / 2, nil
}

func Find(name string, among ...string) (int64, bool) {
	return 0, len(among) > 0 && among[0] == name
}

type Box[T any] struct{ Items []T }

func NewBox[T any]() *Box[T] { return &Box[T]{} }

func (b *Box[T]) Add(item T) int {
	b.Items = append(b.Items, item)
	return len(b.Items)
}
`

func sampleExamples() []lang.Example {
	half := func(name string, s lang.Step, argument string) lang.Example {
		s.Name = "Half"
		s.Arguments = []string{argument}
		s.Parameters = []string{"n"}
		s.ParameterTypes = []string{"int"}
		s.ResultTypes = []string{"int", "error"}
		return lang.Example{Subject: "half", Name: name, Steps: []lang.Step{s}}
	}
	find := func(ok string, arguments ...string) lang.Example {
		s := lang.Step{Name: "Find", Arguments: arguments, Results: []string{"int64(0)", ok}}
		s.Parameters = []string{"name", "among"}
		s.ParameterTypes = []string{"string", "...string"}
		s.ResultTypes = []string{"int64", "bool"}
		return lang.Example{Subject: "find", Name: "a", Steps: []lang.Step{s}}
	}
	odd := lang.Step{Results: []string{"0", "error"}, Fails: true}
	odd.Sentinel = "ErrOdd"
	newBox := lang.Step{IsConstructor: true, MakesObject: true, Class: "Box", Name: "NewBox", TypeArguments: "[int]"}
	add := lang.Step{
		IsMethod: true, Class: "Box", Name: "Add", TypeArguments: "[int]",
		Arguments: []string{"7"}, Results: []string{"1"},
	}
	items := lang.Step{IsField: true, Class: "Box", Name: "Items", Results: []string{"[]int{7}"}}
	return []lang.Example{
		half("even", lang.Step{Results: []string{"2", "nil error"}}, "4"),
		half("odd", odd, "3"),
		half("negative", lang.Step{Fails: true, Panics: true}, "-1"),
		find("false", `"a"`),
		find("true", `"a"`, `"a"`, `"b"`),
		{Subject: "Box", Name: "new", Steps: []lang.Step{add}},
		{Subject: "Box", Name: "items after add", IsOfClass: true, Steps: []lang.Step{newBox, add, items}},
	}
}

func TestGeneratedTestsReplaceOnlyTheirOwnAndRunAlone(t *testing.T) {
	t.Parallel()
	const own = "// TestFind is the user's.\nfunc TestFind(t *testing.T) { t.Fail() }\n"
	files := texts{
		"a.go":      translated,
		"a_test.go": testFile("a", own+"\nfunc TestHalfMatchesOriginal(t *testing.T) { t.Fail() }"),
	}
	file, text := target{}.Tests(langtest.Files(files), library, "a.py", sampleExamples())
	files[file] = text
	for _, want := range []string{
		own,
		`{name: "odd", n: 3, wantErr: ErrOdd},`,
		`{desc: "a #2", name: "a", among: []string{"a", "b"}, want: 0, wantOK: true},`,
		"func TestFindRecorded(",
		"func TestBox_Add(",
		"box := NewBox[int]()",
	} {
		if file != "a_test.go" || !strings.Contains(text, want) {
			t.Fatalf("want %s, and %s holds:\n%s", want, file, text)
		}
	}
	_, again := target{}.Tests(langtest.Files(files), library, "a.py", sampleExamples())
	if strings.Count(again, "\nfunc ") != strings.Count(text, "\nfunc ") {
		t.Errorf("a second translation gives:\n%s", again)
	}

	files[file] = again
	outcome, err := target{}.RunTests(t.Context(), langtest.Workspace(t, files), file)
	if err != nil || !outcome.OK() || len(outcome.Passed()) != 4 {
		t.Errorf("got %+v, %v of:\n%s", outcome, err, again)
	}
}

func TestGeneratedTestsAvoidAnExternalPackageAndRepeatNoHelper(t *testing.T) {
	files := langtest.Files(texts{
		"a.go":      translated,
		"a_test.go": "package a_test\n",
		"b_test.go": "package a\n\nfunc expectPanic(*testing.T, func()) {}\n",
	})
	examples := append(sampleExamples(), lang.Example{Stdin: "1\n", Stdout: "2\n", Argv: []string{"-v"}})
	file, text := target{}.Tests(files, library, "a.py", examples)
	equal(t, file, "a_original_test.go")
	for _, want := range []string{"from a.py", `[]string{"-v"}, stdin: "1\n", want: "2\n"`, "func expectOutput("} {
		if !strings.Contains(text, want) || strings.Contains(text, "func expectPanic(") {
			t.Fatalf("want %s and no expectPanic, got:\n%s", want, text)
		}
	}
}

func TestNoTestsAreWrittenWithoutAnAssertion(t *testing.T) {
	examples := []lang.Example{{Subject: "f", Steps: []lang.Step{{Name: "F"}}}}
	_, text := target{}.Tests(langtest.Files(nil), library, "a.py", examples)
	equal(t, text, "")
}

func TestNumbersAreComparedByValueAndHelpersGiveWay(t *testing.T) {
	t.Parallel()
	files := texts{"a.go": `package a

import "math/big"

var ptr = 1

type Sum struct{ parts map[string][]*big.Int }

// Rest returns a zero that reflect.DeepEqual tells from big.NewInt(0).
func Rest(n *int) Sum {
	five := big.NewInt(5)
	return Sum{map[string][]*big.Int{"ptr(": {five.Sub(five, big.NewInt(int64(*n)))}}}
}
`}
	rest := func(name, argument string) lang.Example {
		s := lang.Step{Name: "Rest", Arguments: []string{argument}, Parameters: []string{"n"}}
		s.Results = []string{`Sum{parts: map[string][]*big.Int{"ptr(": {big.NewInt(0)}}}`}
		s.ParameterTypes = []string{"*int"}
		s.ResultTypes = []string{"Sum"}
		return lang.Example{Subject: "rest", Name: name, Steps: []lang.Step{s}}
	}
	examples := []lang.Example{rest("right", "ptr(5)"), rest("wrong", "ptr(4)")}
	file, text := target{}.Tests(langtest.Files(files), library, "a.py", examples)
	files[file] = text
	_, again := target{}.Tests(langtest.Files(files), library, "a.py", examples)
	if strings.Count(again, "func ptr") != 1 || !strings.Contains(again, "n: ptr2(5)") {
		t.Errorf("a second translation gives:\n%s", again)
	}
	outcome, err := target{}.RunTests(t.Context(), langtest.Workspace(t, files), file)
	log := outcome.Tests["command-line-arguments.TestRest"].Log
	if err != nil || !strings.Contains(log, "PASS: TestRest/right") || !strings.Contains(log, "FAIL: TestRest/wrong") {
		t.Errorf("got %+v, %v of:\n%s", outcome, err, text)
	}
}
