package instrument

import (
	"fmt"
	"strings"
	"testing"

	"vouch/runtime/compare/protocol"
)

const preamble = `package p; func parse(s string) (int, error) { return parse(s) }; type E struct{ text string }; ` +
	`func (e E) Error() string { return "E: " + e.text }`

// sitesOf returns the sites of a function, which is put on line 2.
func sitesOf(t *testing.T, function string) []protocol.Site {
	t.Helper()
	file := File{Path: "p.go", Source: preamble + "\n" + function, IsMeasured: true}
	program := Check([]Package{{Path: "p", Files: []File{file}}}, "go1.22", nil)
	if program.HasErrors {
		t.Fatal("it does not compile")
	}
	result := program.Rewrite(Options{Level: Mutants, DriverPath: "driver"})
	if strings.Count(result.Sources[file.Path], "\n") != strings.Count(file.Source, "\n") {
		t.Errorf("lines have moved in:\n%s", result.Sources[file.Path])
	}
	return result.Sites
}

func TestMutants(t *testing.T) {
	for _, row := range []struct{ name, function, want string }{
		{"operators and constants", `func f(n int) bool { return n%2 == 0 || n < 100 }`,
			"`||` to `&&`, `==` to `!=`, `%` to `*`, `2` to `3`, `0` to `1`, `<` to `<=`, `100` to `101`"},
		{"a bare condition and a statement", `func f(b bool, p *bool) { if b { *p = true } }`,
			"the condition is negated, the statement is left out, `true` to `false`"},
		{"a result that has no other", `func f(s []int) []int { return s }`, "the result is its zero value"},
		{"a string", `func f() string { return "a" }`, "`\"a\"` gets one more character"},
		{"none in a capacity", `func f(n int) { _, _ = make([]int, n, n+1), make(map[int]int, 4) }`, ""},
		{"none in an error", `func f(n int) (int, error) { return n + 1, E{"no"} }`, ""},
		{"none in a panic", `func f(n int) { panic(n + 1) }`, ""},
		{"none at the tie of a maximum", `func f(a, b int) { if a > b { b = a } }`,
			"the condition is negated, the statement is left out"},
		{"none in permissions", `func f() { mode := 0o644; _ = mode }`, ""},
		{"none while it loads", `var v = 1; func init() { v = 2 }`, ""},
	} {
		t.Run(row.name, func(t *testing.T) {
			var texts []string
			for _, site := range sitesOf(t, row.function) {
				if site.Kind == protocol.Mutant && site.Line > 1 {
					texts = append(texts, site.Text)
				}
			}
			if got := strings.Join(texts, ", "); got != row.want {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}

func TestBranches(t *testing.T) {
	// Each row lists the parent of each branch, counted among the function's entry and branches.
	// A "!" marks an error path.
	for _, row := range []struct{ name, function, want string }{
		{"and", `func f(a, b, c bool) { if a && b { if c {} } }`, "0 0 1 1 3 3"},
		{"or", `func f(a, b, c bool) { if a || b { if c {} } }`, "0 0 2 2 0 0"},
		{"not", `func f(a, b bool) { if !a { if b {} } }`, "0 0 2 2"},
		{"an early return", `func f(a, b bool) { if a { return }; if b {} }`, "0 0 2 2"},
		{"a label", `func f(a, b bool) { if a { goto L }; L: if b {} }`, "0 0 0 0"},
		{"a constant condition", `func f() { for true {} }`, "0"},
		{"an error that is handed on",
			`func f() error { _, err := parse(""); if err != nil { return err }; return nil }`, "0! 0"},
		{"an error that is handled",
			`func f() bool { _, err := parse(""); if err != nil { return false }; return true }`, "0 0"},
		{"an unreachable case", `func f(n int) { switch n { case 1: default: panic("unreachable") } }`, "0 0!"},
	} {
		t.Run(row.name, func(t *testing.T) {
			if got := parentsOfBranches(sitesOf(t, row.function)); got != row.want {
				t.Errorf("got %s, want %s", got, row.want)
			}
		})
	}
}

func parentsOfBranches(sites []protocol.Site) string {
	numbers := map[int]int{}
	var parents []string
	for id, site := range sites {
		if site.Line == 1 || !site.IsBranch() {
			continue
		}
		numbers[id] = len(numbers)
		switch {
		case site.IsErrorPath:
			parents = append(parents, fmt.Sprint(numbers[site.Parent], "!"))
		case site.Kind == protocol.Branch:
			parents = append(parents, fmt.Sprint(numbers[site.Parent]))
		}
	}
	return strings.Join(parents, " ")
}
