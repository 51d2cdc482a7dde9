package record

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"vouch/shell/sandbox/sandboxtest"
)

func TestJudgeGivesTheWorstVerdictAndNeedsCodeToHaveRun(t *testing.T) {
	built := Check{Name: Build, Verdict: Passed}
	tested := Check{Name: Test, Verdict: Passed}
	tests := []struct {
		name   string
		checks []Check
		want   Verdict
	}{
		{"all pass", []Check{built, tested}, Passed},
		{"one has caveats", []Check{{Name: Lint, Verdict: Caveats}, tested}, Caveats},
		{"no test ran", []Check{built, {Name: Lint, Verdict: Passed}}, Unverified},
		{"one fails", []Check{{Name: Build, Verdict: Failed}, {Name: Test, Verdict: Unverified}}, Failed},
	}
	for _, test := range tests {
		if got := Judge(test.checks).Verdict; got != test.want {
			t.Errorf("%s: got %s, want %s", test.name, got, test.want)
		}
	}
}

// appendEvent opens the journal, appends one event and closes it again.
func appendEvent(t *testing.T, path string, event Event) {
	t.Helper()
	journal, _, err := OpenJournal(path)
	if err != nil {
		t.Fatal(err)
	}
	if err := journal.Append(&event); err != nil {
		t.Fatal(err)
	}
	if err := journal.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestJournalSurvivesAKillInMidLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	appendEvent(t, path, Event{Kind: Began, Request: &Request{Action: "do"}})
	unfinishedLine := `{"kind":"progress","text":"` + strings.Repeat("cut ", 99)
	sandboxtest.Write(t, path, sandboxtest.Read(path)+unfinishedLine)
	appendEvent(t, path, Event{Kind: Entered, State: Answered})

	events, err := ReadJournal(path)
	if err != nil || len(events) != 2 {
		t.Fatalf("got %+v, %v; want two events", events, err)
	}
	if events[0].Format != currentFormat {
		t.Errorf("the first event has format %d", events[0].Format)
	}
	if run := Fold("id", events); run.State != Answered || run.Request.Action != "do" {
		t.Errorf("the run is %+v", run)
	}
}

func TestNewerJournalIsRefusedAndKept(t *testing.T) {
	const text = `{"format":3,"kind":7}` + "\n"
	path := filepath.Join(sandboxtest.Dir(t, map[string]string{"journal": text}), "journal")
	if _, _, err := OpenJournal(path); err == nil || !strings.Contains(err.Error(), "newer vouch") {
		t.Errorf("got %v", err)
	}
	if got := sandboxtest.Read(path); got != text {
		t.Errorf("the journal was changed to %q", got)
	}
}

func TestInertEscapesControlsAndKeepsLayout(t *testing.T) {
	const text = "a\x1b]52;c\a\rb\u202e\u009b\xe9\té\r\n"
	const want = `a\x1b]52;c\x07\x0db\u202e\u009b\xe9` + "\té\r\n"
	if got := EscapeControls(text); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func FuzzInert(f *testing.F) {
	f.Add("\x1b[2J\u202e\r\n\r\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if line := OneLine(text, 50); strings.ContainsFunc(line, unicode.IsControl) {
			t.Errorf("%q has a control character", line)
		}
		if inert := EscapeControls(text); !utf8.ValidString(inert) {
			t.Errorf("%q is not UTF-8", inert)
		}
	})
}

func TestFillAppliesConditionsAndLeavesValuesAlone(t *testing.T) {
	const template = "{if a}A: {{a}}\n\n{if b}B\n\n{unless b}{if a}{\"no\": {\"b\": 1}}\n"
	const value = "{{b}}\n\n\n{if b}" // looks like a template
	const want = "A: " + value + "\n\n{\"no\": {\"b\": 1}}"
	if got := Fill(template, map[string]string{"a": value}); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
