package node

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/shell/sandbox/sandboxtest"
)

// A compilerOutline is a line that testdata/outline.cjs prints.
type compilerOutline struct {
	File       string
	Statements []string
	Imports    []string
}

// installCompiler installs the driver's development packages, unless the linters have.
func installCompiler(t *testing.T) {
	if _, err := os.Stat("driver/node_modules/typescript"); err != nil {
		sandboxtest.Run(t, "driver", "npm", "ci", "--silent")
	}
}

// The corpus is the compiler itself, ESLint and all that they depend on, with the sources of the quick tests.
func TestSlowParserAgreesWithTheTypeScriptCompiler(t *testing.T) {
	installCompiler(t)
	var corpus []string
	for _, dir := range []string{"driver", sandboxtest.Dir(t, readArchive(t, "syntax"))} {
		check(t, filepath.WalkDir(dir, func(file string, entry fs.DirEntry, err error) error {
			if err == nil && entry.Type().IsRegular() && lang.Of(file) != nil {
				corpus = append(corpus, file)
			}
			return err
		}))
	}
	compiler := exec.CommandContext(t.Context(), "node", "testdata/outline.cjs")
	compiler.Stdin = strings.NewReader(strings.Join(corpus, "\n"))
	compiler.Stderr = os.Stderr
	report, err := compiler.Output()
	check(t, err)

	compared := 0
	for line := range bytes.Lines(report) {
		var want compilerOutline
		check(t, json.Unmarshal(line, &want))
		source, err := os.ReadFile(want.File)
		check(t, err)
		m := parse(want.File, string(source))
		expectSameLists(t, want.File, describeStatements(m), want.Statements)
		expectSameLists(t, want.File, syntax{}.Parse(want.File, m.source).Imports, want.Imports)
		compared++
	}
	t.Logf("compared %d of %d files", compared, len(corpus))
	if compared < len(corpus)*9/10 {
		t.Error("the compiler has refused too many")
	}
}

// describeStatements returns the lines, the kind and the names of each statement, as outline.cjs spells them.
func describeStatements(m *module) []string {
	var all []string
	lines := lineCounter{source: m.source}
	for _, s := range m.statements {
		kind := s.keyword
		if s.isVariable() {
			kind = "variable"
		} else if kind == "module" || kind == "global" {
			kind = "namespace"
		}
		first := lines.lineAt(m.at(s.first).start)
		last := lines.lineAt(m.at(s.end - 1).end)
		all = append(all, fmt.Sprintf("%d-%d %s %v", first, last, kind, s.names))
	}
	return all
}

// expectSameLists reports the first difference between two lists.
func expectSameLists(t *testing.T, file string, got, want []string) {
	t.Helper()
	if slices.Equal(got, want) {
		return
	}
	i := 0
	for i < min(len(got), len(want)) && got[i] == want[i] {
		i++
	}
	t.Errorf("%s: got %q, want %q", file, got[i:min(i+1, len(got))], want[i:min(i+1, len(want))])
}
