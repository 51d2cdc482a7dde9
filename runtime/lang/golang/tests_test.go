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
		{[]string{`"5%"`}, "if got := F(); got != \"5%\" {\nt.Errorf(`F() = %v, want \"5%%\"`, got)\n}"},
		{[]string{"nil error"}, "if err := F(); err != nil {\nt.Errorf(\"F() = %v, want no error\", err)\n}"},
		{[]string{"0", "false"}, "if _, got2 := F(); got2 {\nt.Errorf(\"F() = %v, want false\", got2)\n}"},
	} {
		got, _ := assertion("F()", lang.Step{Results: row.results})
		equal(t, got, row.want)
	}
	for literal, want := range map[string]string{
		"true":       "!got",
		"-1e-07":     "math.Abs(got-(-1e-07)) > 1e-9*(1+math.Abs(got))",
		"[]int{}":    "len(got) != 0",
		"[]int(nil)": "len(got) != 0",
		"(*T)(nil)":  "!reflect.DeepEqual(got, (*T)(nil))",
		"T{}":        "!reflect.DeepEqual(got, T{})",
	} {
		equal(t, differs("got", literal), want)
	}
}

func TestUnboundMethodIsCalledThroughItsType(t *testing.T) {
	var body testBody
	body.addSteps([]lang.Step{{Class: "Suit", Name: "Beats", Arguments: []string{"Hearts", "Clubs"}}})
	equal(t, body.String(), "Suit.Beats(Hearts, Clubs)\n")
}

const translated = `package a

import "errors"

func Half(n int) (int, error) {
	if n < 0 {
		panic("negative")
	} else if n%2 == 1 {
		return 0, errors.New("odd")
	}
	return n / 2, nil
}

type Box[T any] struct{ Items []T }

func NewBox[T any]() *Box[T] { return &Box[T]{} }

func (b *Box[T]) Add(item T) int {
	b.Items = append(b.Items, item)
	return len(b.Items)
}
`

func sampleExamples() []lang.Example {
	half := func(s lang.Step, argument string) lang.Example {
		s.Name = "Half"
		s.Arguments = []string{argument}
		return lang.Example{Subject: "half", Steps: []lang.Step{s}}
	}
	add := lang.Step{
		IsMethod: true, Class: "Box", Name: "Add", TypeArguments: "[int]",
		Arguments: []string{"7"}, Results: []string{"1"},
	}
	return []lang.Example{
		half(lang.Step{Results: []string{"2", "nil error"}}, "4"),
		half(lang.Step{Results: []string{"0", "error"}, Fails: true}, "3"),
		half(lang.Step{Fails: true, Panics: true}, "-1"),
		{Subject: "Box", Steps: []lang.Step{add}},
		{Subject: "Box", Steps: []lang.Step{
			{IsConstructor: true, Class: "Box", Name: "NewBox", TypeArguments: "[int]", Results: []string{"self"}},
			add,
			{IsField: true, Class: "Box", Name: "Items", Results: []string{"[]int{7}"}},
		}},
	}
}

func TestGeneratedTestsJoinTheUsersAndRunAlone(t *testing.T) {
	t.Parallel()
	const own = "func TestOwn(t *testing.T) { t.Fail() }\n"
	files := texts{
		"a.go":      translated,
		"a_test.go": testFile("a", own+"\nfunc TestHalfMatchesOriginal(t *testing.T) { t.Fail() }"),
	}
	file, text := target{}.Tests(langtest.Files(files), library, "a.py", sampleExamples())
	if file != "a_test.go" || !strings.Contains(text, own) {
		t.Fatalf("%s holds:\n%s", file, text)
	}
	files[file] = text
	outcome, err := target{}.RunTests(t.Context(), langtest.Workspace(t, files), file)
	if err != nil || !outcome.OK() || len(outcome.Passed()) != 2 {
		t.Errorf("got %+v, %v of:\n%s", outcome, err, text)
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
	for _, want := range []string{"what a.py gave", `expectOutput(t, "1\n", "2\n", "-v")`, "func expectOutput("} {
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
