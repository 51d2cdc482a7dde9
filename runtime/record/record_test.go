package record

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"vouch/shell/sandbox/sandboxtest"
)

func TestJudge(t *testing.T) {
	build, test := Check{Name: Build, Verdict: Passed}, Check{Name: Test, Verdict: Passed}
	for want, checks := range map[Verdict][]Check{
		Passed:     {build, test},
		Caveats:    {{Name: Lint, Verdict: Caveats}, test},
		Unverified: {build, {Name: Lint, Verdict: Passed}},
		Failed:     {{Name: Build, Verdict: Failed}, {Name: Test, Verdict: Unverified}},
	} {
		if got := Judge(checks).Verdict; got != want {
			t.Errorf("%v gave %s", checks, got)
		}
	}
}

func TestJournalSurvivesAKillInMidLine(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal")
	appendOne := func(e Event) {
		j, _, err := OpenJournal(path)
		if err != nil || j.Append(&e) != nil || j.Close() != nil {
			t.Fatal("cannot append: ", err)
		}
	}
	appendOne(Event{Kind: Began, Request: &Request{Action: "do"}})
	sandboxtest.Write(t, path, sandboxtest.Read(path)+`{"kind":"progress","text":"`+strings.Repeat("cut ", 99))
	appendOne(Event{Kind: Entered, State: Answered})
	events, err := ReadJournal(path)
	if run := Fold("id", events); err != nil || len(events) != 2 || events[0].Format != format || run.State != Answered || run.Request.Action != "do" {
		t.Errorf("got %+v, %v", events, err)
	}
}

func TestNewerJournalIsRefusedAndKept(t *testing.T) {
	const text = `{"format":3,"kind":7}` + "\n"
	path := filepath.Join(sandboxtest.Dir(t, map[string]string{"j": text}), "j")
	if _, _, err := OpenJournal(path); err == nil || !strings.Contains(err.Error(), "newer vouch") || sandboxtest.Read(path) != text {
		t.Errorf("got %v", err)
	}
}

func TestInert(t *testing.T) {
	if got := Inert("a\x1b]52;c\a\rb\u202e\u009b\xe9\té\r\n"); got != `a\x1b]52;c\x07\x0db\u202e\u009b\xe9`+"\té\r\n" {
		t.Errorf("got %q", got)
	}
}

func FuzzInert(f *testing.F) {
	f.Add("\x1b[2J\u202e\r\n\r\xff")
	f.Fuzz(func(t *testing.T, text string) {
		if line := Line(text, 50); strings.ContainsFunc(line, unicode.IsControl) || !utf8.ValidString(Inert(text)) {
			t.Fatalf("%q is not inert", line)
		}
	})
}

func TestFill(t *testing.T) {
	const form = "{if a}A: {{a}}\n\n{if b}B\n\n{unless b}{if a}{\"no\": {\"b\": 1}}\n"
	if got := Fill(form, map[string]string{"a": "{{b}}\n\n\n{if b}"}); got != "A: {{b}}\n\n\n{if b}\n\n{\"no\": {\"b\": 1}}" {
		t.Errorf("got %q", got)
	}
}
