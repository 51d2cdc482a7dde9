package actions

import (
	"strings"
	"testing"
)

func TestSourceThatIsTooLongKeepsSignaturesAndTheWantedBodies(t *testing.T) {
	function := func(name string) string {
		return "func " + name + "(n int) {\n" + strings.Repeat("\tprintln(\"in "+name+"\")\n", 20) + "}\n\n"
	}
	names := []string{"parsedate"}
	fitted := func(budget int) string {
		return fitExcerpts([]*excerpt{
			newExcerpt("a.go", "package p\n\n"+function("Other"), names),
			newExcerpt("b.go", "package p\n\n"+function("Format")+function("ParseDate"), names),
		}, names, budget)
	}
	if text := fitted(10_000); strings.Contains(text, hiddenBody) {
		t.Errorf("a body is left out of:\n%s", text)
	}
	text := fitted(800)
	hasWanted := strings.Contains(text, "in ParseDate") && strings.Contains(text, "func Other(n int)")
	if !hasWanted || strings.Contains(text, "in Format") || !strings.HasPrefix(text, "b.go") {
		t.Errorf("the source is:\n%s", text)
	}
	if text := fitted(120); !strings.Contains(text, "Not shown: a.go") {
		t.Errorf("the source is:\n%s", text)
	}
}
