package actions

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"vouch/runtime/lang/all"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMenuHasTheActionsThatApplyInOrder(t *testing.T) {
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	dir := sandboxtest.Dir(t, map[string]string{"word_count.py": ""})
	python := filepath.Join(dir, "a.py")
	text := filepath.Join(dir, "a.txt")
	const onCode = "Refactor, Write tests, Explain"
	tests := []struct {
		name string
		at   Place
		want string
	}{
		{"a source file", Place{Path: python}, "Translate to Go, Translate to Java, " + onCode},
		{"another file", Place{Path: text, Custom: []string{"Document"}}, ""},
		{"a selection in it", Place{Path: text, EndLine: 2, Custom: []string{"Document"}}, onCode + ", Document"},
		{
			"a translation", Place{Path: filepath.Join(dir, "WordCount.java")},
			"Compare with the original, Translate to Go, " + onCode,
		},
		{
			"an instruction and a diagnostic",
			Place{Path: text, Lines: []string{"x", "# vouch: tidy"}, Diagnostics: []string{"wrong"}},
			"Do this, Plan this, Fix this problem",
		},
		{"an instruction in a string", Place{Path: text, Lines: []string{`x = "a # vouch: tidy"`}}, ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			var titles []string
			for _, entry := range Builtin().Menu(test.at) {
				titles = append(titles, entry.Title)
			}
			if got := strings.Join(titles, ", "); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}

func TestRunsAreTitledByTheirAction(t *testing.T) {
	table := Builtin()
	about := record.Request{Path: "/p/a.py"}
	for want, request := range map[string]record.Request{
		"translate a.py to go":   {Action: Translate, Path: "/p/a.py", To: "go", Other: "/p/b.go"},
		"compare a.py with b.go": {Action: Compare, Path: "/p/a.py", Other: "/p/b.go"},
		"explain a.py":           table.WithFlag(about, "explain"),
		"Document":               table.WithFlag(about, "Document"),
	} {
		if got := table.Recipes().Title(request); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestMain(m *testing.M) {
	all.Register()
	os.Exit(m.Run())
}
