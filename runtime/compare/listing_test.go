package compare

import (
	"fmt"
	"maps"
	"strings"
	"testing"

	"vouch/runtime/record"
)

func spansText(spans []record.Span) string {
	var parts []string
	for _, span := range spans {
		parts = append(parts, fmt.Sprintf("%d-%d", span.First, span.Last))
	}
	return strings.Join(parts, ",")
}

// expectSpans demands the lines of each row, as "ORIGINAL | OTHER".
func expectSpans(t *testing.T, listing *record.Listing, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	for _, f := range listing.Functions {
		got[f.Name] = spansText(f.Original) + " | " + spansText(f.Other)
	}
	if !maps.Equal(got, want) {
		t.Errorf("\n got %q\nwant %q", got, want)
	}
}

func replayedListing(t *testing.T, all files, original, other string) *record.Listing {
	t.Helper()
	r := newRequest(t, all, original, other)
	r.Replay = true
	return must(Compare(t.Context(), r)).Check.Evidence.Listing
}

func TestListingGivesAFunctionItsOwnHelpersAndMarksWhatWasMissed(t *testing.T) {
	t.Parallel()
	const source = `LIMIT = 9
def _shared(n):
    return n + 1
def _never(n):
    m = n * 2
    return m
def clamp(n: int) -> int:
    if n > LIMIT:
        return _never(n)
    return _shared(n)
def after(n: int) -> int:
    return _shared(n)
`
	listing := replayedListing(t, files{
		"a.py":        source,
		"b.py":        "# a copy\nimport math\n" + source,
		"cases.jsonl": `{"function": "clamp", "args": [1]}` + "\n" + `{"function": "after", "args": [1]}`,
	}, "a.py", "b.py")
	expectSpans(t, listing, map[string]string{"clamp": "1-1,4-10 | 3-3,6-12", "after": "11-12 | 13-14"})
	a := listing.Original[0]
	const want = "[2 7 11] [{8 1 of 2 false}] [4 5 6]"
	if got := fmt.Sprint(a.Reached, a.Partial, a.Unreached); got != want {
		t.Errorf("the reached, partial and unreached lines are %s, want %s", got, want)
	}
}

func TestListingTellsApartTheMethodsOfTwoClasses(t *testing.T) {
	t.Parallel()
	listing := replayedListing(t, files{
		"a.py": `class Box:
    def __init__(self, n: int):
        self._n = n
    def size(self) -> int:
        return self._n
class Bag:
    def __init__(self, n: int):
        self._n = n
    # A debt.
    def size(self) -> int:
        return -self._n
`,
		"b.mjs": `export class Bag {
  #n;
  constructor(n) { this.#n = n; }
  size() {
    return 0 - this.#n;
  }
}
export class Box {
  #n;
  constructor(n) { this.#n = n; }
  size() { return this.#n; }
}
`,
		"cases.jsonl": `{"new": "Box", "args": [1], "calls": [["size"]]}
			{"new": "Bag", "args": [1], "calls": [["size"]]}`,
	}, "a.py", "b.mjs")
	expectSpans(t, listing, map[string]string{
		"Box":      "1-3 | 8-10,12-12",
		"Box.size": "4-5 | 11-11",
		"Bag":      "6-8 | 1-3,7-7",
		"Bag.size": "9-11 | 4-6",
	})
}

func TestListingHasTheMutantsThatSurvive(t *testing.T) {
	t.Parallel()
	// At zero both ways give the same, so no input can tell < from <=.
	const source = "def size(n: int) -> int:\n    if n < 0:\n        return -n\n    return n\n"
	result := must(Compare(t.Context(), newRequest(t, files{"a.py": source, "b.py": source}, "a.py", "b.py")))
	evidence := result.Check.Evidence
	survivors := evidence.Listing.Other[0].Survivors
	if len(survivors) != evidence.Mutants.Missing() || !strings.Contains(fmt.Sprint(survivors), "{2 `<` to `<=`}") {
		t.Errorf("the survivors are %v, with %s caught", survivors, evidence.Mutants)
	}
}

func TestListingDoesNotCallALineUnreachedBecauseItsLoopOrLambdaIs(t *testing.T) {
	t.Parallel()
	const source = `def tidy(xs: list[int]) -> list[int]:
    ys = [x * 2 for x in xs]
    return sorted(ys, key=lambda y: y > 3)
`
	all := files{"a.py": source, "b.py": source, "cases.jsonl": `{"args": [[]]}`}
	a := replayedListing(t, all, "a.py", "b.py").Original[0]
	if a.Unreached != nil || len(a.Partial) == 0 {
		t.Errorf("the unreached lines are %v, and the partial ones %v", a.Unreached, a.Partial)
	}
}

func TestARouteIsFoundOnlyByItsWholePathAndItsMethod(t *testing.T) {
	f := &listedFile{code: strings.Split(`app.post("/items", (req, res) => {
  res.send(add(req.body));
});
app.get('/items/:id', show);
mux.HandleFunc("GET /items", list)
if (path.equals("/health")) {
  return ok();
} else if (path.matches("/items/(.*)/reserve")) {`, "\n")}
	for route, want := range map[string]string{
		"POST /items":              "1-3",
		"GET /items/{id}":          "4-4",
		"GET /items":               "5-5",
		"GET /health":              "6-8",
		"DELETE /items/{id}":       "",
		"POST /items/{id}/reserve": "",
		record.OtherRequests:       "",
	} {
		if got := spansText(f.routeSpans(route)); got != want {
			t.Errorf("%s is at %q, want %q", route, got, want)
		}
	}
}
