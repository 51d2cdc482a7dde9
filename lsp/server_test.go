package lsp_test

import (
	"bytes"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"log"
	"os"
	"strings"
	"testing"

	"vouch/lsp"
	"vouch/lsp/lsptest"
	"vouch/runtime/lang/all"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	all.Register()
	lsptest.Main(m, func() {
		if err := lsp.Serve(context.Background(), os.Stdin, os.Stdout, "test"); err != nil {
			log.Fatal(err)
		}
	})
}

type files = map[string]string

// inEachEditor runs a test, in parallel, with the quirks of each real editor.
func inEachEditor(t *testing.T, test func(*testing.T, lsptest.Quirks)) {
	t.Parallel()
	for _, q := range lsptest.Editors {
		t.Run(q.Name, func(t *testing.T) {
			t.Parallel()
			test(t, q)
		})
	}
}

func equal(t *testing.T, what, got, want string) {
	t.Helper()
	if got != want {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func contains(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("no %q in:\n%s", want, got)
	}
}

var done = modeltest.Say("Done.")

// pythonActions are the code actions in a Python file for which nothing waits.
const pythonActions = "Translate to Go|Translate to Java|Refactor|Write tests|Explain"

func shellStep(command string) modeltest.Step {
	return modeltest.Use("shell", "command", command)
}

// neverAnswer returns a step that the model holds back until its caller gives up.
func neverAnswer() modeltest.Step {
	return modeltest.Step{Hold: make(chan struct{})}
}

// expectDiagnostic demands that a file has exactly one diagnostic, on a line, and returns its message.
func expectDiagnostic(t *testing.T, e *lsptest.Editor, name string, line int) string {
	t.Helper()
	diagnostics := e.Diagnostics(name)
	if len(diagnostics) != 1 || diagnostics[0].Range.Start.Line != line {
		t.Fatalf("want one diagnostic on line %d of %s, got %+v", line, name, diagnostics)
	}
	return diagnostics[0].Message
}

func TestTranslationIsRepairedReviewedAndApplied(t *testing.T) {
	t.Parallel()
	for language, file := range map[string]string{"Go": "gcd.go", "Java": "Gcd.java"} {
		t.Run(language, func(t *testing.T) {
			inEachEditor(t, func(t *testing.T, q lsptest.Quirks) { checkTranslation(t, q, language, file) })
		})
	}
}

// checkTranslation follows a translation of gcd.py from its code action to the new file.
func checkTranslation(t *testing.T, q lsptest.Quirks, language, file string) {
	wrong, right := lsptest.GcdTranslations(strings.ToLower(language))
	release := make(chan struct{})
	wrong.Hold = release
	project := files{"gcd.py": lsptest.Example("gcd/gcd.py"), "notes.txt": ""}
	e := lsptest.NewWorld(t, project, wrong, right).Editor(q)
	e.Open("gcd.py")
	equal(t, "actions", e.Actions("gcd.py", 0), pythonActions)
	e.Pick("Translate to "+language, "gcd.py", 0)

	// The user types while the model thinks, which moves the run's diagnostic down a line.
	<-e.Model.Asked
	e.Await("progress", func(s lsptest.Seen) bool {
		return strings.Contains(strings.Join(s.Progress, "\n"), "translating to "+language)
	})
	e.Type("gcd.py", 0, 0, 0, "# typed meanwhile\n")
	close(release)
	e.AwaitMessage(file + ": passed")
	contains(t, e.Model.Requests()[1].Last(), "On gcd(2, 2): the original gives 2, the other gives 1")
	contains(t, expectDiagnostic(t, e, "gcd.py", 1), "passed: agreed on")
	equal(t, "actions", e.Actions("gcd.py", 5), "Review|Apply|Reject|"+pythonActions)

	path, review := e.Review("gcd.py")
	contains(t, "\n"+review[:40], "\n# Verdict: passed")
	equal(t, "before approval", e.Read(file), sandboxtest.Missing)
	e.Pick("Apply", path, 0)
	e.AwaitMessage("applied " + file + " (passed)")
	equal(t, file, e.Read(file), lsptest.ApplyPatch(t, review)(file))
	contains(t, e.Text("gcd.py"), "# typed meanwhile\n")
	e.Await("the new file, and the end of all progress", func(s lsptest.Seen) bool {
		isNewFileShown := s.Shown[len(s.Shown)-1] == e.Path(file)
		hasProgressEnded := s.Ended == len(s.Tokens)
		return isNewFileShown && hasProgressEnded && len(s.Diagnostics[e.URI("gcd.py")]) == 0
	})
}

// settings is a Python file with CRLF endings, and an instruction on line 3.
const settings = "x = 1\r\n\r\n\r\n# vouch: double y\r\ny = 3\r\n\r\n\r\nz = 5\r\n"

// editorWithProposal returns an editor in which a proposal waits that changes y, on line 4 of an unsaved buffer.
// The model takes the given steps before it makes the change.
func editorWithProposal(t *testing.T, q lsptest.Quirks, steps ...modeltest.Step) *lsptest.Editor {
	steps = append(steps, modeltest.Use("edit", "path", "a.py", "old", "y = 3", "new", "y = 6\nw = 0"), done)
	e := lsptest.NewWorld(t, files{"a.py": settings, "pyproject.toml": ""}, steps...).Editor(q)
	e.Open("a.py")
	e.Type("a.py", 0, 4, 1, "2")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("unverified")
	return e
}

// awaitApplied waits until that many workspace edits have arrived, and the server has confirmed the last.
// It presses a key for an editor that reports nothing until then.
func awaitApplied(e *lsptest.Editor, edits int) {
	e.Await("the edit", func(s lsptest.Seen) bool { return s.Edits == edits })
	if e.ReportsOnNextKey {
		e.Type("a.py", 99, 0, 0, "")
	}
	e.AwaitMessage("applied")
}

func withoutCR(text string) string {
	return strings.ReplaceAll(text, "\r\n", "\n")
}

func TestDoThisReadsAndEditsAnUnsavedBuffer(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := editorWithProposal(t, q,
			modeltest.Use("read", "path", "a.py"),
			shellStep(`python3 -c 'import a; print("x is", a.x)'`),
		)
		contains(t, e.Model.Requests()[1].Last(), "x = 2")
		contains(t, e.Model.Requests()[2].Last(), "x is 2")
		e.Type("a.py", 7, 4, 1, "50")
		e.Pick("Apply", "a.py", 0)
		awaitApplied(e, 1)
		want := "x = 2\r\n\r\n\r\ny = 6\r\nw = 0\r\n\r\n\r\nz = 50\r\n"
		if q.HidesCRLF {
			want = withoutCR(want)
		}
		equal(t, "the buffer", e.Text("a.py"), want)
		equal(t, "the disk", e.Read("a.py"), settings)
	})
}

func TestChecksSeeAnUnsavedBuffer(t *testing.T) {
	t.Parallel()
	project := files{
		"a.py":           "x = 1\n",
		"b.py":           "# vouch: add y\n",
		"test_b.py":      "import a, b\n\ndef test_it():\n    assert a.x == b.y\n",
		"pyproject.toml": "",
	}
	addY := modeltest.Use("write", "path", "b.py", "content", "y = 2\n")
	e := lsptest.NewWorld(t, project, addY, done).Editor(lsptest.VSCode)
	e.Open("a.py")
	e.Open("b.py")
	e.Type("a.py", 0, 4, 1, "2")
	e.Pick("Do this", "b.py", 0)
	e.AwaitMessage("b.py: passed")
}

func TestTypingOnTheChangedLineIsAConflict(t *testing.T) {
	t.Parallel()
	e := editorWithProposal(t, lsptest.VSCode)
	e.Type("a.py", 4, 4, 1, "4")
	before := e.Text("a.py")
	e.Pick("Apply", "a.py", 0)
	e.AwaitMessage("conflict in a.py")
	equal(t, "the buffer", e.Text("a.py"), before)

	e.Model.Then(modeltest.Use("edit", "path", "a.py", "old", "y = 4", "new", "y = 8"), done)
	e.Pick("Redo on the new text", "a.py", 0)
	e.AwaitMessage("unverified")
	e.Pick("Apply", "a.py", 0)
	awaitApplied(e, 1)
	contains(t, e.Text("a.py"), "y = 8")
}

func TestEditThatArrivesStaleIsNotTakenForApplied(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := editorWithProposal(t, q)
		e.BeforeNextEdit(func() { e.Type("a.py", 7, 4, 1, "7") })
		e.Pick("Apply", "a.py", 0)
		e.AwaitMessage("apply again")
		contains(t, e.Text("a.py"), "y = 3")
		e.Pick("Apply", "a.py", 0)
		awaitApplied(e, 2)
		equal(t, "the buffer", withoutCR(e.Text("a.py")), "x = 2\n\n\ny = 6\nw = 0\n\n\nz = 7\n")
	})
}

func TestSecondFileThatFailsTakesTheFirstBack(t *testing.T) {
	t.Parallel()
	project := files{"a.txt": "# vouch: go\n\n\na\n", "b.txt": "b\n", "go.mod": ""}
	change := shellStep("echo A >> a.txt; echo B >> b.txt; echo c > c.txt")
	e := lsptest.NewWorld(t, project, change, done).Editor(lsptest.Helix)
	e.Open("a.txt")
	e.Open("b.txt")
	e.Pick("Do this", "a.txt", 0)
	e.AwaitMessage("3 files")
	e.BeforeNextEdit(func() { e.Type("b.txt", 0, 0, 0, "typed ") })
	e.Pick("Apply", "a.txt", 0)
	e.AwaitMessage("apply again")
	equal(t, "a.txt", e.Text("a.txt"), project["a.txt"])
	equal(t, "b.txt", e.Text("b.txt"), "typed b\n")
	equal(t, "c.txt", e.Read("c.txt"), sandboxtest.Missing)
}

func TestRejectLeavesTheBufferAndWithdrawsTheProposal(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := editorWithProposal(t, q)
		e.Pick("Reject", "a.py", 0)
		e.AwaitMessage("rejected")
		contains(t, e.Text("a.py"), "y = 3")
		equal(t, "actions", e.Actions("a.py", 0), pythonActions)
	})
}

func TestAProposalOutlivesTheServer(t *testing.T) {
	t.Parallel()
	first := editorWithProposal(t, lsptest.VSCode)
	first.Kill(os.Kill)
	equal(t, "the disk", first.Read("a.py"), settings)
	e := first.Editor(lsptest.VSCode)
	e.Open("a.py")
	expectDiagnostic(t, e, "a.py", 3)
	e.Pick("Apply", "a.py", 0)
	awaitApplied(e, 1)
	contains(t, e.Text("a.py"), "x = 1\r\n\r\n\r\ny = 6")
}

func TestARunCanBeCancelledWhileTheModelThinks(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := lsptest.NewWorld(t, files{"a.py": settings}, neverAnswer(), neverAnswer()).Editor(q)
		e.Open("a.py")
		e.Pick("Do this", "a.py", 3)
		<-e.Model.Asked
		e.Pick("Cancel", "a.py", 0)
		e.AwaitMessage("cancelled")

		e.Pick("Do this", "a.py", 3)
		<-e.Model.Asked
		seen := e.Await("progress", func(s lsptest.Seen) bool { return len(s.Tokens) == 2 })
		e.Notify("window/workDoneProgress/cancel", map[string]any{"token": seen.Tokens[1]})
		e.AwaitMessage("cancelled")
		e.Await("the end of progress", func(s lsptest.Seen) bool { return s.Ended == 2 })
	})
}

func TestAKilledServerLeavesNoProcess(t *testing.T) {
	t.Parallel()
	marker := "survivor-" + rand.Text()
	// The command returns once its detached child has started.
	detach := shellStep("mkfifo /tmp/f; setsid sh -c 'echo > /tmp/f; sleep 300; : " + marker + "' & read < /tmp/f")
	e := lsptest.NewWorld(t, files{"a.py": settings}, detach, neverAnswer()).Editor(lsptest.VSCode)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	<-e.Model.Asked
	<-e.Model.Asked
	awaitExit := sandboxtest.Watch(t, marker)
	e.Kill(os.Kill)
	awaitExit()
}

func TestASecretFileThatIsOpenInTheEditorIsWithheld(t *testing.T) {
	t.Parallel()
	project := files{"a.py": settings, ".env": "# vouch: tidy\nTOKEN=hunter2\n", "go.mod": ""}
	e := lsptest.NewWorld(t, project, shellStep("cat .env; grep -r TOKEN ."), done).Editor(lsptest.VSCode)
	e.Open(".env")
	e.Open("a.py")
	e.Pick("Do this", ".env", 0)
	e.AwaitMessage("withheld")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("nothing changed")
	if leaks := sandboxtest.Grep(e.State, "hunter2"); leaks != nil {
		t.Errorf("the token is in %v", leaks)
	}
	if strings.Contains(e.Model.Requests()[1].Body, "hunter2") {
		t.Error("the token is in a request")
	}
}

func TestSlowFailedDraftHasNoApply(t *testing.T) {
	t.Parallel()
	wrong, _ := lsptest.GcdTranslations("go")
	e := lsptest.NewWorld(t, files{"gcd.py": lsptest.Example("gcd/gcd.py")}, wrong).Editor(lsptest.VSCode)
	e.Configure("limits.attempts = 1")
	e.Open("gcd.py")
	e.Pick("Translate to Go", "gcd.py", 0)
	e.AwaitMessage("gcd.go: failed")
	contains(t, e.Actions("gcd.py", 0), "Review|Keep the draft anyway|Reject|")
	e.Pick("Keep the draft anyway", "gcd.py", 0)
	e.AwaitMessage("applied gcd.go (failed)")

	// The witness is on the function, until a comparison finds none.
	e.Open("gcd.go")
	contains(t, expectDiagnostic(t, e, "gcd.go", 5), "gcd(2, 2)")
	e.Type("gcd.go", 10, 9, 1, "a")
	e.Pick("Compare with the original", "gcd.go", 0)
	e.AwaitMessage("passed: agreed on")
	if d := e.Diagnostics("gcd.go"); len(d) != 0 {
		t.Errorf("diagnostics: %+v", d)
	}
}

func TestCommandWaitsForApproval(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": settings}, shellStep("echo [x](command:y)"), done).Editor(lsptest.VSCode)
	e.Configure(`approvals.commands = "ask"`)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("a command waits")
	contains(t, e.Diagnostics("a.py")[0].Message, "echo [x] (command:y)")
	e.Pick("Deny", "a.py", 0)
	e.AwaitMessage("nothing changed")
	contains(t, e.Model.Requests()[1].Last(), "did not allow")
}

func TestARefusedKeyIsReportedWithItsFix(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": settings}, modeltest.Fail(401, "no")).Editor(lsptest.VSCode)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("refused the key (no): set VOUCH_API_KEY")
}

func TestEachMessageGetsTheReplyThatTheProtocolDemands(t *testing.T) {
	const document = `"uri":"file:///nowhere/a.py"`
	// The rows are one conversation, in order. A row with no want must get no reply.
	exchanges := []struct {
		name     string
		fields   string
		want     string
		unwanted string
	}{
		{
			name:   "a request before initialize is refused",
			fields: `"id":1,"method":"shutdown"`,
			want:   "-32002",
		},
		{
			name:   "initialize gives the capabilities",
			fields: `"id":2,"method":"initialize","params":{"capabilities":{}}`,
			want:   `"executeCommandProvider"`,
		},
		{
			name:   "text that is not JSON is a parse error",
			fields: `nonsense`,
			want:   "-32700",
		},
		{
			name:   "an unknown notification is ignored",
			fields: `"method":"unknown"`,
		},
		{
			name:   "a notification with invalid parameters is ignored",
			fields: `"method":"textDocument/didOpen","params":{"textDocument":7}`,
		},
		{
			name:   "an unknown request is refused",
			fields: `"id":3,"method":"unknown"`,
			want:   "-32601",
		},
		{
			name:   "a request with invalid parameters is refused",
			fields: `"id":4,"method":"textDocument/codeAction","params":[]`,
			want:   "-32602",
		},
		{
			name: "a file that is not on disk can be opened",
			fields: `"method":"textDocument/didOpen",` +
				`"params":{"textDocument":{` + document + `,"version":1,"text":""}}`,
		},
		{
			name: "a change with a null range replaces the text",
			fields: `"method":"textDocument/didChange","params":{"textDocument":{` + document + `,"version":2},` +
				`"contentChanges":[{"range":null,"text":"# vouch: x"}]}`,
		},
		{
			name: "code actions are only of the kinds asked for",
			fields: `"id":5,"method":"textDocument/codeAction",` +
				`"params":{"textDocument":{` + document + `},"context":{"only":["quickfix"]}}`,
			want:     `[{"title":"Vouch: Do this"`,
			unwanted: "Translate",
		},
		{
			name:   "shutdown succeeds",
			fields: `"id":6,"method":"shutdown"`,
			want:   `"result":null`,
		},
		{
			name:   "a request after shutdown is refused",
			fields: `"id":7,"method":"shutdown"`,
			want:   "-32600",
		},
	}
	var in, out bytes.Buffer
	for _, exchange := range exchanges {
		message := `{"jsonrpc":"2.0",` + exchange.fields + `}`
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	if err := lsp.Serve(t.Context(), io.NopCloser(&in), &out, "test"); err != nil {
		t.Error(err)
	}

	replies := strings.Split(out.String(), "Content-Length")[1:]
	for _, exchange := range exchanges {
		if exchange.want == "" {
			continue
		}
		reply := replies[0]
		replies = replies[1:]
		t.Run(exchange.name, func(t *testing.T) {
			contains(t, reply, exchange.want)
			if exchange.unwanted != "" && strings.Contains(reply, exchange.unwanted) {
				t.Errorf("unwanted %q in:\n%s", exchange.unwanted, reply)
			}
		})
	}
}
