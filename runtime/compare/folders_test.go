package compare

import (
	"strings"
	"testing"

	"vouch/runtime/record"
)

// splitPort is a package whose port has moved one function to another file, and has a bug in a helper of that.
var splitPort = files{
	"old/__init__.py": "from .sums import double, middle\n",
	"old/_util.py":    "def half(n):\n    return n // 2\n",
	"old/broken.py":   "text = open('/no/such/file').read()\n",
	"old/sums.py": `from ._util import half

def double(n: int):
    return 2 * n

def middle(a: int, b: int):
    return half(a + b)

def lost(n: int):
    return n
`,
	"new/sums.py":   "def double(n: int):\n    return n + n\n",
	"new/means.py":  "from halves import half\n\ndef middle(a: int, b: int):\n    return half(a + b)\n",
	"new/halves.py": "def half(n):\n    return (n + 1) // 2\n",
}

func rowsOf(r Result) string {
	var rows []string
	for _, f := range r.Functions {
		rows = append(rows, f.File+" "+f.Name+": "+f.State)
	}
	return strings.Join(rows, "\n")
}

func TestFunctionsOfAFolderAreFollowedToTheirFiles(t *testing.T) {
	t.Parallel()
	r := newRequest(t, splitPort, "old", "new")
	result := must(Folders(t.Context(), r, nil))
	const want = `old/broken.py all of it: not compared
old/sums.py double: agreed
old/sums.py middle: differs
old/sums.py lost: not ported`
	if got := rowsOf(result); got != want || result.Check.Verdict != record.Failed {
		t.Fatalf("got %s and\n%s", result.Check.Verdict, got)
	}
	w := result.Witnesses[0]
	if w.File != "new/means.py" || w.Line != 3 || w.Deepest != "half" || w.DeepestFile != "new/halves.py" {
		t.Errorf("got %+v", w)
	}

	r.Only = map[string][]string{"old/sums.py": {"double"}}
	if got := rowsOf(must(Folders(t.Context(), r, nil))); got != "old/sums.py double: agreed" {
		t.Errorf("limited to one name, it gave\n%s", got)
	}
}

func TestOnlyFunctionsThatReachAChangeAreCompared(t *testing.T) {
	t.Parallel()
	const before = `def _step(n): return n + 1
def after(n: int): return _step(n)
def same(n: int): return n
`
	changed := strings.NewReplacer("n + 1", "1 + n", "return n\n", "return -n\n").Replace(before)
	r := newRequest(t, files{"a.py": before, "b.py": changed}, "a.py", "b.py")
	r.Changed = []string{"_step"}
	expect(t, r, record.Passed, "agreed")
	r.Changed = []string{"_step", "same"}
	expect(t, r, record.Failed, "same differs")
}

func TestFileIsComparedWithAFolder(t *testing.T) {
	t.Parallel()
	r := newRequest(t, splitPort, "old/sums.py", "new")
	r.Functions = []string{"middle"}
	if result := expect(t, r, record.Failed, "middle("); result.Witnesses[0].File != "new/means.py" {
		t.Errorf("got %+v", result.Witnesses)
	}
}
