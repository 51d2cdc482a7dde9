package report

import (
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"html"
	"regexp"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/record"
	"vouch/runtime/runs"
)

func mustRender(t *testing.T, title string, report record.Report, texts map[string]string) string {
	t.Helper()
	out, err := render(newPage(runs.View{Title: title}, report, texts))
	if err != nil {
		t.Fatal(err)
	}
	return out
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func reportOf(listing record.Listing, witnesses ...record.Witness) record.Report {
	check := record.Check{Name: record.Compare, Verdict: record.Failed, Evidence: &record.Evidence{Listing: &listing}}
	return record.Judge([]record.Check{check}, witnesses...)
}

// pageFilledWith returns a page that has a text in every place where one from outside can be.
func pageFilledWith(t *testing.T, text string) string {
	value := json.RawMessage(text)
	source := record.Source{Path: text, Hash: "h", Survivors: []record.Survivor{{Line: 1, Text: text}}}
	spans := []record.Span{{File: text, First: 1, Last: 1}}
	report := reportOf(record.Listing{
		Original: []record.Source{source},
		Other:    []record.Source{source},
		Functions: []record.ListedFunction{
			{FunctionResult: record.FunctionResult{File: text + "2", Name: text, Text: text}},
			{
				FunctionResult: record.FunctionResult{File: text, Name: text, Text: text},
				Original:       spans,
				Other:          spans,
				Witnesses:      []string{text},
				Accepted:       []record.AcceptedDifference{{Scope: text, Why: text}},
			},
		},
	}, record.Witness{Text: text, Original: value, Other: value, Case: value, Commands: []string{text}})
	report.Checks[0].Summary = text
	report.Checks[0].Log = text
	report.Notes = []string{text}
	return mustRender(t, text, report, map[string]string{"h": text + "\n" + text + "\n"})
}

func TestMarkupStaysText(t *testing.T) {
	const markup = `"'></title></style></code></pre><script>alert(1)</script><img src=x>&amp;<!--{{.Run}}`
	harmless := pageFilledWith(t, "harmless")
	marked := pageFilledWith(t, markup)
	tags := regexp.MustCompile(`<[/!]?[\w-]*`)
	if !slices.Equal(tags.FindAllString(marked, -1), tags.FindAllString(harmless, -1)) {
		t.Errorf("the text has changed the page's elements:\n%s", marked)
	}
	got := strings.Count(html.UnescapeString(marked), markup)
	if want := strings.Count(harmless, "harmless"); got != want {
		t.Errorf("the text can be read in %d of its %d places", got, want)
	}
}

func TestCharactersThatHideOrReorderCodeAreShownAsEscapes(t *testing.T) {
	out := pageFilledWith(t, "a\u202eb\x1bc\xff")
	contains(t, out, `<code>a\u202eb\x1bc\xff</code>`)
	if strings.ContainsAny(out, "\u202e\x1b") {
		t.Errorf("a control character is in the page:\n%q", out)
	}
}

func TestThePolicyAllowsOnlyThePagesOwnStyle(t *testing.T) {
	out := pageFilledWith(t, "text")
	style := regexp.MustCompile(`(?s)<style>(.*)</style>`).FindStringSubmatch(out)[1]
	hash := sha256.Sum256([]byte(style))
	allowed := "style-src 'sha256-" + base64.StdEncoding.EncodeToString(hash[:]) + `'"`
	contains(t, html.UnescapeString(out), "default-src 'none';", allowed)
	if found := regexp.MustCompile(`<script|<link|src=|style=|url\(|@import|href="[^#]`).FindString(out); found != "" {
		t.Errorf("the page has %s", found)
	}
	if !IsReport(strings.NewReader(out)) || IsReport(strings.NewReader("<!DOCTYPE html>\n<title>Mine</title>")) {
		t.Error("a report is not told from another page")
	}
}

func TestEachLineIsShownWithItsMarksInItsFunctionOrInTheRest(t *testing.T) {
	report := reportOf(record.Listing{
		Other: []record.Source{{
			Path:      "f.go",
			Hash:      "h",
			Reached:   []int{1},
			Partial:   []record.PartialLine{{Line: 2, Branches: record.Share{1, 2}}},
			Unreached: []int{4, 99},
			Survivors: []record.Survivor{{Line: 2, Text: "1 to 2"}},
		}},
		Functions: []record.ListedFunction{{Other: []record.Span{{File: "f.go", First: 1, Last: 2}}}},
	})
	out := mustRender(t, "", report, map[string]string{"h": "one\ntwo\n\nfour\n"})
	function, rest, _ := strings.Cut(out, `<section id="rest">`)
	contains(t, function,
		`reached"><span class="number">1</span><code>one</code>`,
		`partial"><span class="number">2</span><code>two</code><span class="remark">branches taken: 1 of 2`,
		"mutant not caught: 1 to 2")
	contains(t, rest, `<details open="">`, `unreached"><span class="number">4</span><code>four</code>`)
	if lines := strings.Count(out, `class="number"`); lines != 3 {
		t.Errorf("%d lines are shown, want the 3 that are not blank", lines)
	}
	contains(t, mustRender(t, "", report, nil), "no longer stored")
}

func TestWitnessesGoToTheirOwnFunctionAndKeepTheirNumbers(t *testing.T) {
	report := reportOf(record.Listing{Functions: []record.ListedFunction{
		{FunctionResult: record.FunctionResult{File: "a.py", Name: "f", State: record.Agreed}},
		{
			FunctionResult: record.FunctionResult{File: "b.py", Name: "f", State: record.Differs},
			Witnesses:      []string{"f(1)"},
		},
	}}, record.Witness{Function: "g", Text: "g(1)"}, record.Witness{Function: "f", Text: "f(1)"})
	p := newPage(runs.View{}, report, nil)
	first := p.Functions[0]
	if first.File != "b.py" || len(first.Witnesses) != 1 || first.Witnesses[0].Number != 2 {
		t.Errorf("the first section is %+v", first)
	}
	if p.Functions[1].Witnesses != nil || len(p.Witnesses) != 1 || p.Witnesses[0].Number != 1 {
		t.Errorf("the other witnesses are %+v and %+v", p.Functions[1].Witnesses, p.Witnesses)
	}
}

func TestAReportWithoutAListingHasItsRowsAndWitnesses(t *testing.T) {
	const stored = `{"verdict": "failed", "snapshot": "abc",
		"checks": [{"name": "compare", "verdict": "failed", "summary": "f differs"}],
		"functions": [{"file": "a.py", "name": "f", "state": "differs", "text": "see its witness"}],
		"witnesses": [{"function": "f", "original": "a\u003cb", "other": "\\u003c", "text": "f(1) differs"}]}`
	var report record.Report
	if err := json.Unmarshal([]byte(stored), &report); err != nil {
		t.Fatal(err)
	}
	head, function, _ := strings.Cut(html.UnescapeString(mustRender(t, "", report, nil)), `<section id="function-1">`)
	contains(t, head, "f differs", "no record of the code")
	contains(t, function, "f(1) differs", `<pre>"a<b"</pre>`, `<pre>"\\u003c"</pre>`)
}
