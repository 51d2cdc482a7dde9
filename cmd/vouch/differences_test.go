package main

import (
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
)

const differencesFile = ".vouch/differences.toml"

// halves is a pair that differs on negative numbers, and in no other way. It has no project around it.
func halves() files {
	return files{
		"old.py": "def half(n: int) -> int:\n    if n < 0:\n        return -1\n    return n // 2\n",
		"new.py": "def half(n: int) -> int:\n    return max(n, 0) // 2\n",
	}
}

func TestAcceptRecordsADifferenceOnce(t *testing.T) {
	project := halves()
	project["cases.jsonl"] = `{"args": [-3]}`
	project[differencesFile] = "# mine\r\n"
	w := newWorld(t, project)
	id := w.vouchJSON(wantFailed, "compare", "old.py", "new.py", "--cases", "cases.jsonl", "--replay").ID
	contains(t, w.vouch(wantOK, "show", id), "`vouch accept "+id+" --why TEXT`")

	contains(t, w.vouch(wantUsageError, "accept", id), "why")
	contains(t, w.vouch(wantUsageError, "accept", id, "--why", " "), "no reason")
	contains(t, w.vouch(wantUsageError, "accept", id, "2", "--why", "w"), "has 1 witness, so there is no witness 2")
	contains(t, w.vouch(wantUsageError, "accept", id, "--why", "w", "--when", "n <"), "`n <` is not valid")
	contains(t, w.vouch(wantUsageError, "accept", id, "--why", "w", "--all", "--field", "x"), "all")
	equal(t, w.Read(differencesFile), "# mine\r\n")

	accept := []string{"accept", id, "--why", "clamped", "--when", "n < 0"}
	contains(t, w.vouch(wantOK, accept...), "Added to "+w.Path(differencesFile), `when = "n < 0"`)
	contains(t, w.vouch(wantOK, accept...), "already accepts half when n < 0")
	const entry = "[[difference]]\r\nfunction = \"half\"\r\nwhen = \"n < 0\"\r\nwhy = \"clamped\"\r\n"
	equal(t, w.Read(differencesFile), "# mine\r\n\r\n"+entry)

	w.Write(differencesFile, "[[difference]]\nfunction = 'half'\n")
	contains(t, w.vouch(wantUsageError, "compare", "old.py", "new.py"), "entry 1, for half: it gives no reason")
}

func TestAProposalThatAcceptsADifferenceOrChangesAnAdapterIsACaveat(t *testing.T) {
	const adapter = ".vouch/adapters/new_adapter.py.txt"
	w := newWorld(t, files{"pyproject.toml": ""},
		modeltest.Use("write", "path", differencesFile, "content", "[[difference]]\nfunction = 'f'\nwhy = 'w'\n"),
		modeltest.Use("write", "path", adapter, "content", "def f(): pass\n"),
		modeltest.Say("Done."))
	r := w.vouchJSON(anyStatus, "run", "make it pass", "--apply")
	equal(t, r.State, record.Proposed)
	contains(t, describeChecks(r),
		"files caveats: the proposal changes "+differencesFile+": only you can accept",
		"files caveats: the proposal changes "+adapter+": later comparisons go through")
}

func TestSlowComparisonGoesOnPastAnAcceptedDifference(t *testing.T) {
	w := newWorld(t, halves())
	id := w.vouchJSON(wantFailed, "compare", "old.py", "new.py").ID
	contains(t, w.vouch(wantOK, "accept", id, "1", "--why", "negative sizes are clamped"), `when = "n < 0"`)
	const note = "accepted difference in half when n < 0: negative sizes are clamped"
	r := w.vouchJSON(anyStatus, "restart", id)
	equal(t, len(r.Witnesses), 0)
	contains(t, strings.Join(r.Notes, "\n"), note)

	w.Write("new.py", "def half(n: int) -> int:\n    return (max(n, 0) + 1) // 2\n")
	contains(t, w.vouch(wantFailed, "compare", "old.py", "new.py"), "half(1)", note)
}

func TestSlowARefactoringCannotAcceptItsOwnDifference(t *testing.T) {
	w := newWorld(t, files{"pyproject.toml": "", "half.py": halves()["old.py"]},
		modeltest.Use("write", "path", "half.py", "content", halves()["new.py"]),
		modeltest.Use("write", "path", differencesFile, "content", "[[difference]]\nfunction = 'half'\nwhy = 'w'\n"),
		modeltest.Say("Done."))
	w.Configure("[limits]\nattempts = 1\n")
	r := w.vouchJSON(wantFailed, "run", "--action", "refactor", "--file", "half.py")
	equal(t, r.Witnesses[0].Function, "half")
}

// A port whose API has another shape, and its adapter.
const (
	spansOriginal = `def width(start: int, stop: int) -> int:
    return max(stop - start, 0)


def shift(start: int, by: int) -> int:
    return start + by
`
	spansPort = `package spans

type Span struct{ Low, High int }

func (s Span) Size() int {
	if s.High < s.Low {
		return 0
	}
	return s.High - s.Low
}

func (s Span) Moved(by int) Span {
	return Span{s.Low + by, s.High + by}
}
`
	spansAdapter = `package spans

func Width(start, stop int) int { return Span{start, stop}.Size() }

func Shift(start, by int) int { return Span{start, start}.Moved(by).Low }
`
	keptAdapter = ".vouch/adapters/spans_adapter.go.txt"
)

func spans(port string) files {
	return files{"go.mod": "module spans\n\ngo 1.22\n", "spans.py": spansOriginal, "spans.go": port}
}

func rowStates(r result) string {
	var rows []string
	for _, row := range r.Functions {
		rows = append(rows, row.Name+" "+row.State)
	}
	return strings.Join(rows, ", ")
}

func TestSlowCompareThroughAnAdapterNeedsNoModel(t *testing.T) {
	project := spans(spansPort)
	project["other/adapter.go"] = spansAdapter
	project["other/empty.go"] = ""
	w := newWorld(t, project)
	w.Env = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_MODEL=", "VOUCH_API_KEY=")
	id := w.vouchJSON(wantUnverified, "compare", "spans.py", "spans.go").ID
	contains(t, w.vouch(wantOK, "show", id), "`vouch adapt "+id+"`", "--adapter FILE")
	contains(t, w.vouch(wantUsageError, "adapt", id), "--adapter FILE")

	contains(t, w.vouch(wantUsageError, "compare", "spans.py", "spans.go", "--adapter", "other/empty.go"), "is empty")
	r := w.vouchJSON(anyStatus, "compare", "spans.py", "spans.go", "--adapter", "other/adapter.go")
	equal(t, rowStates(r), "width agreed, shift agreed")
	contains(t, strings.Join(r.Notes, "\n"), "compared through the adapter other/adapter.go")
}

func TestSlowAnAdapterIsRepairedAndKeptThoughThePortDiffers(t *testing.T) {
	w := newWorld(t, spans(strings.Replace(spansPort, "return 0", "return 1", 1)),
		modeltest.Code("go", strings.Replace(spansAdapter, "Size()", "Len()", 1)),
		modeltest.Code("go", spansAdapter),
		modeltest.Say("That is the port's own behaviour."))
	id := w.vouchJSON(wantUnverified, "compare", "spans.py", "spans.go").ID
	r := w.vouchJSON(wantFailed, "adapt", id, "--apply")
	equal(t, r.State, record.Proposed)
	equal(t, strings.Join(r.Files, " "), keptAdapter)
	equal(t, rowStates(r), "width differs, shift agreed")
	contains(t, w.lastMessage(0), "def width(", "func (s Span) Size()", "- shift in spans.py (not ported)")
	contains(t, w.lastMessage(1), "does not build", "Len")
	contains(t, w.lastMessage(2), "width(", "Did the adapter cause")
	equal(t, len(w.Model.Requests()), 3)

	contains(t, w.vouch(wantOK, "apply", r.ID), "later comparisons go through "+keptAdapter)
	w.Write("spans.go", spansPort)
	r = w.vouchJSON(anyStatus, "compare", "spans.py", "spans.go")
	equal(t, rowStates(r), "width agreed, shift agreed")
	contains(t, strings.Join(r.Notes, "\n"), "compared through the kept adapter "+keptAdapter)

	w.Write("older.py", spansOriginal)
	contains(t, w.vouch(wantUnverified, "compare", "older.py", "spans.go"), "it is for spans.py")
}

func TestSlowAnAdapterThatLosesAWitnessIsNotAppliedUnreviewed(t *testing.T) {
	hiding := strings.Replace(spansAdapter, "Span{start, stop}", "Span{start, max(start, stop)}", 1)
	w := newWorld(t, spans(strings.Replace(spansPort, "return 0", "return 1", 1)),
		modeltest.Code("go", spansAdapter), modeltest.Code("go", hiding))
	id := w.vouchJSON(wantUnverified, "compare", "spans.py", "spans.go").ID
	r := w.vouchJSON(wantCaveats, "adapt", id, "--apply")
	equal(t, r.State, record.Proposed)
	contains(t, describeChecks(r), "there was a witness in width")
}

func TestSlowAnAdapterThatDoesNotBuildIsAFailedDraft(t *testing.T) {
	w := newWorld(t, spans(spansPort), modeltest.Code("go", "package spans\n\nfunc Width() int { return nothing }\n"))
	w.Configure("[limits]\nattempts = 1\n")
	id := w.vouchJSON(wantUnverified, "compare", "spans.py", "spans.go").ID
	r := w.vouchJSON(wantFailed, "adapt", id)
	contains(t, w.vouch(wantFailed, "apply", r.ID), "--force")
}
