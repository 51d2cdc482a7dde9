package lsp_test

import (
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
)

const differencesFile = ".vouch/differences.toml"

// compareInEditor compares an original with half.go, and waits for the verdict.
func compareInEditor(t *testing.T, project files, verdict string, steps ...modeltest.Step) *lsptest.Editor {
	t.Parallel()
	project["go.mod"] = "module half\n\ngo 1.22\n"
	project["half.py"] = "def half(n: int) -> int:\n    return -1 if n < 0 else n // 2\n"
	e := lsptest.NewWorld(t, project, steps...).Editor(lsptest.Editors[0])
	e.Open("half.go")
	e.Pick("Compare with the original", "half.go", 0)
	e.AwaitMessage(verdict)
	return e
}

func TestSlowAcceptingADifferenceKeepsUnsavedTextAndAsksForTheReason(t *testing.T) {
	e := compareInEditor(t, files{
		"half.go":       "package half\n\nfunc Half(n int) int { return max(n, 0) / 2 }\n",
		differencesFile: "# saved\n",
	}, "failed")
	e.Open(differencesFile)
	e.Type(differencesFile, 0, 0, 0, "# typed\n")
	if strings.Contains(e.Actions("half.go", 0), "Accept") {
		t.Error("a difference can be accepted on a line that has no witness")
	}
	e.Pick("Accept this difference", "half.go", 2)
	e.AwaitMessage("Write the reason in differences.toml")
	contains(t, e.Text(differencesFile), "# typed\n# saved\n\n[[difference]]\nfunction = \"half\"\n")
	contains(t, e.Text(differencesFile), `why = "TODO`)
	equal(t, "the file", e.Read(differencesFile), "# saved\n")
	if left := e.Diagnostics("half.go"); len(left) > 0 {
		t.Errorf("the witness is still shown: %+v", left)
	}
}

func TestSlowADifferenceIsFixedInPlaceAndItsDiagnosticCleared(t *testing.T) {
	const port = "package half\n\nfunc Half(n int) int { return max(n, 0) / 2 }\n\nfunc ByHand() {}\n"
	fixed := modeltest.Code("go", "func Half(n int) int {\n\tif n < 0 {\n\t\treturn -1\n\t}\n\treturn n / 2\n}")
	e := compareInEditor(t, files{"half.go": port}, "failed", fixed)
	e.Pick("Fix this difference", "half.go", 2)
	e.AwaitMessage("half.go: passed")
	e.Pick("Apply", "half.go", 0)
	e.AwaitMessage("applied half.go")
	contains(t, e.Text("half.go"), "return -1")
	contains(t, e.Text("half.go"), "func ByHand() {}")
	if left := e.Diagnostics("half.go"); len(left) > 0 {
		t.Errorf("the witness is still shown: %+v", left)
	}
}

func TestSlowAnAdapterIsWrittenFromAComparisonAndApplied(t *testing.T) {
	port := files{"half.go": "package half\n\nfunc Divide(n, by int) int { return n / by }\n"}
	adapter := modeltest.Code("go", "package half\n\nfunc Half(n int) int { return Divide(n, 2) }\n")
	e := compareInEditor(t, port, "unverified", adapter, modeltest.Say("The port differs there."))
	e.Pick("Write an adapter", "half.go", 0)
	e.AwaitMessage("an adapter is ready. The port's verdict through it: failed")
	e.Pick("Apply", "half.go", 0)
	e.AwaitMessage("applied half_adapter.go.txt")
	contains(t, e.Read(".vouch/adapters/half_adapter.go.txt"), "// vouch adapter for: half.py\n")
}
