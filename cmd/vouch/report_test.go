package main

import (
	"html"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
)

// replayHalves are the arguments that compare halves on its cases, without a search.
var replayHalves = []string{"compare", "old.py", "new.py", "--cases", "cases.jsonl", "--replay"}

func TestAReportShowsTheCodeThatWasComparedAsMaskedText(t *testing.T) {
	const password = "tr0ub4dor-and-3-horses"
	const original = "def half(n: int):\n    if n < 0:\n        return '<i>'\n    if n > 99:\n        return 0\n" +
		"    return n // 2  # </code><script> " + password + "\n"
	w := newWorld(t, files{
		"pyproject.toml": "",
		".env":           "DB_PASSWORD=" + password + "\n",
		"<b>old.py":      "\ufeff" + strings.ReplaceAll(original, "\n", "\r\n"),
		"new.py":         halves()["new.py"],
		"cases.jsonl":    "{\"args\": [-3]}\n{\"args\": [-7]}\n{\"args\": [4]}",
		differencesFile:  "[[difference]]\nfunction = 'half'\nwhen = 'n == -7'\nwhy = 'seven is <u>special'\n",
	})
	args := []string{"compare", "<b>old.py", "new.py", "--cases", "cases.jsonl", "--replay", "--report", "first.html"}
	r := w.vouchJSON(wantFailed, args...)
	equal(t, r.Checks[0].Evidence.Listing, nil)
	page := w.Read("first.html")
	notContains(t, page, "<script", "<b>old", "<i>", "<u>", "\r", "\ufeff", password)
	contains(t, html.UnescapeString(page),
		"Original · <b>old.py",
		`<pre>"<i>"</pre>`,
		"<p>seven is <u>special</p>",
		`"line reached"><span class="number">1</span><code>def half(n: int):</code>`,
		`"line partial"><span class="number">4</span><code>    if n > 99:</code>`,
		"# </code><script> VOUCH_SECRET_",
		"return max(n, 0) // 2")

	w.Write("new.py", "changed since\n")
	name := "vouch-report-" + r.ID + ".html"
	contains(t, w.vouch(wantOK, "report", r.ID), w.Path(name))
	equal(t, w.Read(name), page)

	var shown struct{ Title, HTML string }
	w.Editor(lsptest.VSCode).Call("vouch/report", object{"run": r.ID}, &shown)
	equal(t, shown.Title, r.Title)
	equal(t, shown.HTML, page)
}

func TestAReportReplacesAnotherFileOnlyOnRequest(t *testing.T) {
	project := halves()
	project["cases.jsonl"] = `{"args": [-3]}`
	w := newWorld(t, project)
	contains(t, w.vouch(wantUsageError, append(replayHalves, "--report", "new.py")...), "is not a vouch report")
	contains(t, w.vouch(wantUsageError, append(replayHalves, "--report", "no/r.html")...), "there is no folder no")
	equal(t, len(w.listRuns()), 0)

	id := w.vouchJSON(wantFailed, replayHalves...).ID
	name := "vouch-report-" + id + ".html"
	w.Write(name, "mine")
	contains(t, w.vouch(wantUsageError, "report", id), "is not a vouch report")
	equal(t, w.Read(name), "mine")
	w.vouch(wantOK, "report", id, "-o", name)
	contains(t, w.Read(name), "Witness 1")
	contains(t, w.vouch(wantOK, "report", id, "--json"), `"file":"`+w.Path(name))
}

func TestARunWithoutAComparisonHasNoReport(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, done)
	id := w.vouchJSON(wantOK, "run", "say something").ID
	before := w.tree()
	contains(t, w.vouch(wantFailed, "report", id), "it has no comparison")
	equal(t, w.tree(), before)
}

func TestSlowATranslationHasAReportBeforeItIsApplied(t *testing.T) {
	const port = "package gcd\n\nfunc Gcd(a, b int) int {\n\treturn a + b\n}\n"
	w := newWorld(t, gcdProject, modeltest.Code("go", port))
	w.Configure("[limits]\nattempts = 1\n")
	id := w.vouchJSON(wantFailed, translateGcdToGo...).ID
	w.vouch(wantOK, "report", id, "-o", "gcd.html")
	page := html.UnescapeString(w.Read("gcd.html"))
	contains(t, page, "Witness 1", "Original · gcd.py", "def gcd(", "Other · gcd.go", "return a + b")
}
