package record

import (
	"strings"
	"testing"
)

func TestRowsAreCompactAndWitnessesNumbered(t *testing.T) {
	report := Report{Functions: []FunctionResult{{File: "a.py", Name: "f", State: Agreed, Text: "on 9 inputs"}}}
	if text := report.rowsText(); text != "" {
		t.Errorf("a single function has the row %q", text)
	}
	for _, name := range []string{"g", "h", "i", "j"} {
		report.Functions = append(report.Functions, FunctionResult{File: "a.py", Name: name, State: NotPorted})
	}
	report.Witnesses = []Witness{{Text: "one"}, {Text: "two", Edge: true}}
	const want = "    agreed       f: on 9 inputs\n    not ported   g, h, i, j\nWitness 1: one\nWitness 2 (edge): two\n"
	if text := report.Text(); !strings.HasSuffix(text, want) {
		t.Errorf("the report is:\n%s", text)
	}
}
