package python

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os/exec"
	"strconv"
	"strings"
	"testing"

	"vouch/runtime/lang"
)

// A reference is what Python's own parser finds in a file. See testdata/outline.py.
type reference struct {
	Path        string
	Source      string
	Definitions []string
	Blocks      []string
	Imports     []string
}

func TestOutlineAgreesWithPythonOnASample(t *testing.T) {
	compareWithPython(t, 40)
}

func TestSlowOutlineAgreesWithPythonOnItsWholeLibrary(t *testing.T) {
	compareWithPython(t, 1)
}

// compareWithPython reads one in every stride files of the standard library with both parsers.
func compareWithPython(t *testing.T, stride int) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), interpreter, "testdata/outline.py", strconv.Itoa(stride)).Output()
	if err != nil {
		t.Fatal(err)
	}
	count := 0
	for line := range bytes.Lines(out) {
		var want reference
		if err := json.Unmarshal(line, &want); err != nil {
			t.Fatal(err)
		}
		got := Language.Outline(want.Path, want.Source)
		expectInvariants(t, want.Source, got)
		expectSameRows(t, want.Path, definitionRows(want.Source, got), want.Definitions)
		expectSameRows(t, want.Path, blockRows(got), want.Blocks)
		expectSameRows(t, want.Path, got.Imports, want.Imports)
		count++
	}
	const smallestLibrary = 400
	if count*stride < smallestLibrary {
		t.Errorf("only %d files were compared", count)
	}
	t.Logf("compared %d files", count)
}

var kindNames = map[lang.DefinitionKind]string{
	lang.Statement: "statement",
	lang.Import:    "import",
	lang.Callable:  "callable",
}

// definitionRows returns the first line of code, the kind and the name of each definition.
func definitionRows(source string, outline *lang.Outline) []string {
	var rows []string
	for _, d := range outline.Definitions {
		line := lang.LineAt(source, d.Start)
		for text := range strings.Lines(d.Text(source)) {
			if !strings.HasPrefix(text, "#") {
				break
			}
			line++
		}
		rows = append(rows, fmt.Sprintf("%d %s %s", line, kindNames[d.Kind], d.Name))
	}
	return rows
}

func blockRows(outline *lang.Outline) []string {
	var rows []string
	for _, b := range outline.Blocks {
		rows = append(rows, fmt.Sprintf("%s %d-%d", b.Name, b.First, b.Last))
	}
	return rows
}

// expectSameRows reports the first row that differs.
func expectSameRows(t *testing.T, file string, got, want []string) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Errorf("%s: got %q, want %q", file, got[i], want[i])
			return
		}
	}
	if len(got) != len(want) {
		t.Errorf("%s: got %d rows, want %d", file, len(got), len(want))
	}
}
