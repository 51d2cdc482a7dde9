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
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	lsptest.Main(m, func() {
		if err := lsp.Serve(context.Background(), os.Stdin, os.Stdout, "test"); err != nil {
			log.Fatal(err)
		}
	})
}

type files = map[string]string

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

var (
	vscode = lsptest.VSCode
	done   = modeltest.Say("Done.")
)

func TestTranslate(t *testing.T) {
	for language, file := range map[string]string{"Go": "gcd.go", "Java": "Gcd.java"} {
		t.Run(language, func(t *testing.T) {
			inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
				wrong, right := lsptest.GcdTranslations(strings.ToLower(language))
				release := make(chan struct{})
				wrong.Hold = release
				e := lsptest.NewWorld(t, files{"gcd.py": lsptest.Example("gcd/gcd.py"), "notes.txt": ""}, wrong, right).Editor(q)
				e.Open("gcd.py")
				equal(t, "actions", e.Actions("gcd.py", 0), "Translate to Go|Translate to Java|Refactor|Write tests|Explain")
				e.Pick("Translate to "+language, "gcd.py", 0)

				<-e.Model.Asked
				e.Await("progress", func(s lsptest.Seen) bool {
					return strings.Contains(strings.Join(s.Progress, "\n"), "translating to "+language)
				})
				e.Type("gcd.py", 0, 0, 0, "# typed meanwhile\n")
				close(release)
				e.AwaitMessage(file + ": passed")
				contains(t, e.Model.Requests()[1].Last(), "On gcd(2, 2): the original gives 2, the other gives 1")
				if d := e.Diagnostics("gcd.py"); len(d) != 1 || d[0].Range.Start.Line != 1 || !strings.Contains(d[0].Message, "passed: agreed on") {
					t.Errorf("diagnostics: %+v", d)
				}
				equal(t, "actions", e.Actions("gcd.py", 5), "Review|Apply|Reject|Translate to Go|Translate to Java|Refactor|Write tests|Explain")

				path, review := e.Review("gcd.py")
				contains(t, "\n"+review[:40], "\n# Verdict: passed")
				equal(t, "before approval", e.Read(file), sandboxtest.Missing)
				e.Pick("Apply", path, 0)
				e.AwaitMessage("applied " + file + " (passed)")
				equal(t, file, e.Read(file), lsptest.ApplyPatch(t, review)(file))
				contains(t, e.Text("gcd.py"), "# typed meanwhile\n")
				e.Await("the new file, and the end of all progress", func(s lsptest.Seen) bool {
					return s.Shown[len(s.Shown)-1] == e.Path(file) && s.Ended == len(s.Tokens) && len(s.Diagnostics[e.URI("gcd.py")]) == 0
				})
			})
		})
	}
}

const settings = "x = 1\r\n\r\n\r\n# vouch: double y\r\ny = 3\r\n\r\n\r\nz = 5\r\n"

// proposed returns an editor in which a proposal waits that changes y, on line 4 of an unsaved buffer.
func proposed(t *testing.T, q lsptest.Quirks, more ...modeltest.Step) *lsptest.Editor {
	e := lsptest.NewWorld(t, files{"a.py": settings, "pyproject.toml": ""}, append(more, modeltest.Use("edit", "path", "a.py", "old", "y = 3", "new", "y = 6\nw = 0"), done)...).Editor(q)
	e.Open("a.py")
	e.Type("a.py", 0, 4, 1, "2")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("unverified")
	return e
}

// applied waits for the edit, and presses a key for an editor that reports nothing until then.
func applied(e *lsptest.Editor, edits int) {
	e.Await("the edit", func(s lsptest.Seen) bool { return s.Edits == edits })
	if e.ReportsOnNextKey {
		e.Type("a.py", 99, 0, 0, "")
	}
	e.AwaitMessage("applied")
}

func plain(text string) string { return strings.ReplaceAll(text, "\r\n", "\n") }

func TestU1U2DoThisEditsAnUnsavedBuffer(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := proposed(t, q, modeltest.Use("read", "path", "a.py"), modeltest.Use("shell", "command", "python3 -c 'import a; print(\"x is\", a.x)'"))
		contains(t, e.Model.Requests()[1].Last(), "x = 2")
		contains(t, e.Model.Requests()[2].Last(), "x is 2")
		e.Type("a.py", 7, 4, 1, "50")
		e.Pick("Apply", "a.py", 0)
		applied(e, 1)
		want := "x = 2\r\n\r\n\r\ny = 6\r\nw = 0\r\n\r\n\r\nz = 50\r\n"
		if q.HidesCRLF {
			want = plain(want)
		}
		equal(t, "the buffer", e.Text("a.py"), want)
		equal(t, "the disk", e.Read("a.py"), settings)
	})
}

func TestU1ChecksSeeTheBuffer(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": "x = 1\n", "b.py": "# vouch: add y\n", "test_b.py": "import a, b\n\ndef test_it():\n    assert a.x == b.y\n", "pyproject.toml": ""},
		modeltest.Use("write", "path", "b.py", "content", "y = 2\n"), done).Editor(vscode)
	e.Open("a.py")
	e.Open("b.py")
	e.Type("a.py", 0, 4, 1, "2")
	e.Pick("Do this", "b.py", 0)
	e.AwaitMessage("b.py: passed")
}

func TestU2TypingOnTheChangedLineIsAConflict(t *testing.T) {
	t.Parallel()
	e := proposed(t, vscode)
	e.Type("a.py", 4, 4, 1, "4")
	before := e.Text("a.py")
	e.Pick("Apply", "a.py", 0)
	e.AwaitMessage("conflict in a.py")
	equal(t, "the buffer", e.Text("a.py"), before)

	e.Model.Then(modeltest.Use("edit", "path", "a.py", "old", "y = 4", "new", "y = 8"), done)
	e.Pick("Redo on the new text", "a.py", 0)
	e.AwaitMessage("unverified")
	e.Pick("Apply", "a.py", 0)
	applied(e, 1)
	contains(t, e.Text("a.py"), "y = 8")
}

func TestEditThatArrivesStaleIsNotTakenForApplied(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := proposed(t, q)
		e.BeforeNextEdit(func() { e.Type("a.py", 7, 4, 1, "7") })
		e.Pick("Apply", "a.py", 0)
		e.AwaitMessage("apply again")
		contains(t, e.Text("a.py"), "y = 3")
		e.Pick("Apply", "a.py", 0)
		applied(e, 2)
		equal(t, "the buffer", plain(e.Text("a.py")), "x = 2\n\n\ny = 6\nw = 0\n\n\nz = 7\n")
	})
}

func TestSecondFileThatFailsTakesTheFirstBack(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.txt": "# vouch: go\n\n\na\n", "b.txt": "b\n", "go.mod": ""},
		modeltest.Use("shell", "command", "echo A >> a.txt; echo B >> b.txt; echo c > c.txt"), done).Editor(lsptest.Helix)
	e.Open("a.txt")
	e.Open("b.txt")
	e.Pick("Do this", "a.txt", 0)
	e.AwaitMessage("3 files")
	e.BeforeNextEdit(func() { e.Type("b.txt", 0, 0, 0, "typed ") })
	e.Pick("Apply", "a.txt", 0)
	e.AwaitMessage("apply again")
	equal(t, "the files", e.Text("a.txt")+e.Text("b.txt")+e.Read("c.txt"), "# vouch: go\n\n\na\ntyped b\n"+sandboxtest.Missing)
}

func TestReject(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		e := proposed(t, q)
		e.Pick("Reject", "a.py", 0)
		e.AwaitMessage("rejected")
		contains(t, e.Text("a.py"), "y = 3")
		equal(t, "actions", e.Actions("a.py", 0), "Translate to Go|Translate to Java|Refactor|Write tests|Explain")
	})
}

func TestU3ProposalOutlivesTheServer(t *testing.T) {
	t.Parallel()
	first := proposed(t, vscode)
	first.Kill(os.Kill)
	equal(t, "the disk", first.Read("a.py"), settings)
	e := first.Editor(vscode)
	e.Open("a.py")
	if d := e.Diagnostics("a.py"); len(d) != 1 || d[0].Range.Start.Line != 3 {
		t.Errorf("diagnostics: %+v", d)
	}
	e.Pick("Apply", "a.py", 0)
	applied(e, 1)
	contains(t, e.Text("a.py"), "x = 1\r\n\r\n\r\ny = 6")
}

func TestP6SlowModelNeverHoldsUpTheEditor(t *testing.T) {
	inEachEditor(t, func(t *testing.T, q lsptest.Quirks) {
		never := modeltest.Step{Hold: make(chan struct{})}
		e := lsptest.NewWorld(t, files{"a.py": settings}, never, never).Editor(q)
		e.Open("a.py")
		e.Pick("Do this", "a.py", 3)
		<-e.Model.Asked
		e.Pick("Cancel", "a.py", 0)
		e.AwaitMessage("cancelled")

		e.Pick("Do this", "a.py", 3)
		<-e.Model.Asked
		e.Notify("window/workDoneProgress/cancel", map[string]any{"token": e.Await("progress", func(s lsptest.Seen) bool { return len(s.Tokens) == 2 }).Tokens[1]})
		e.AwaitMessage("cancelled")
		e.Await("the end of progress", func(s lsptest.Seen) bool { return s.Ended == 2 })
	})
}

func TestC6KilledServerLeavesNoProcess(t *testing.T) {
	t.Parallel()
	marker := "survivor-" + rand.Text()
	e := lsptest.NewWorld(t, files{"a.py": settings},
		modeltest.Use("shell", "command", "mkfifo /tmp/f; setsid sh -c 'echo > /tmp/f; sleep 300; : "+marker+"' & read < /tmp/f"), modeltest.Step{Hold: make(chan struct{})}).Editor(vscode)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	<-e.Model.Asked
	<-e.Model.Asked
	gone := sandboxtest.Watch(t, marker)
	e.Kill(os.Kill)
	gone()
}

func TestS1SecretOpenInTheEditor(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": settings, ".env": "# vouch: tidy\nTOKEN=hunter2\n", "go.mod": ""}, modeltest.Use("shell", "command", "cat .env; grep -r TOKEN ."), done).Editor(vscode)
	e.Open(".env")
	e.Open("a.py")
	e.Pick("Do this", ".env", 0)
	e.AwaitMessage("withheld")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("nothing changed")
	if leaks := sandboxtest.Grep(e.State, "hunter2"); leaks != nil || strings.Contains(e.Model.Requests()[1].Body, "hunter2") {
		t.Errorf("the token is in a request or in %v", leaks)
	}
}

func TestFailedDraftHasNoApply(t *testing.T) {
	t.Parallel()
	wrong, _ := lsptest.GcdTranslations("go")
	e := lsptest.NewWorld(t, files{"gcd.py": lsptest.Example("gcd/gcd.py")}, wrong).Editor(vscode)
	e.Configure("limits.attempts = 1")
	e.Open("gcd.py")
	e.Pick("Translate to Go", "gcd.py", 0)
	e.AwaitMessage("gcd.go: failed")
	contains(t, e.Actions("gcd.py", 0), "Review|Keep the draft anyway|Reject|")
	e.Pick("Keep the draft anyway", "gcd.py", 0)
	e.AwaitMessage("applied gcd.go (failed)")

	// The witness is on the function, until a comparison finds none.
	e.Open("gcd.go")
	if d := e.Diagnostics("gcd.go"); len(d) != 1 || d[0].Range.Start.Line != 5 || !strings.Contains(d[0].Message, "gcd(2, 2)") {
		t.Fatalf("diagnostics: %+v", d)
	}
	e.Type("gcd.go", 10, 9, 1, "a")
	e.Pick("Compare with the original", "gcd.go", 0)
	e.AwaitMessage("passed: agreed on")
	if d := e.Diagnostics("gcd.go"); len(d) != 0 {
		t.Errorf("diagnostics: %+v", d)
	}
}

func TestCommandWaitsForApproval(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": settings}, modeltest.Use("shell", "command", "echo [x](command:y)"), done).Editor(vscode)
	e.Configure(`approvals.commands = "ask"`)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("a command waits")
	contains(t, e.Diagnostics("a.py")[0].Message, "echo [x] (command:y)")
	e.Pick("Deny", "a.py", 0)
	e.AwaitMessage("nothing changed")
	contains(t, e.Model.Requests()[1].Last(), "did not allow")
}

func TestSetupFaultIsOneLine(t *testing.T) {
	t.Parallel()
	e := lsptest.NewWorld(t, files{"a.py": settings}, modeltest.Fail(401, "no")).Editor(vscode)
	e.Open("a.py")
	e.Pick("Do this", "a.py", 3)
	e.AwaitMessage("refused the key (no): set VOUCH_API_KEY")
}

func TestLifecycleAndBadMessages(t *testing.T) {
	var in, out bytes.Buffer
	for _, message := range []string{
		`"id":1,"method":"shutdown"`, `"id":2,"method":"initialize","params":{"capabilities":{}}`, `nonsense`, `"method":"unknown"`,
		`"method":"textDocument/didOpen","params":{"textDocument":7}`, `"id":3,"method":"unknown"`, `"id":4,"method":"textDocument/codeAction","params":[]`,
		`"method":"textDocument/didOpen","params":{"textDocument":{"uri":"file:///nowhere/a.py","version":1,"text":""}}`,
		`"method":"textDocument/didChange","params":{"textDocument":{"uri":"file:///nowhere/a.py","version":2},"contentChanges":[{"range":null,"text":"# vouch: x"}]}`,
		`"id":5,"method":"textDocument/codeAction","params":{"textDocument":{"uri":"file:///nowhere/a.py"},"context":{"only":["quickfix"]}}`,
		`"id":6,"method":"shutdown"`, `"id":7,"method":"shutdown"`,
	} {
		message = `{"jsonrpc":"2.0",` + message + `}`
		fmt.Fprintf(&in, "Content-Length: %d\r\n\r\n%s", len(message), message)
	}
	t.Setenv("XDG_STATE_HOME", t.TempDir())
	if err := lsp.Serve(t.Context(), io.NopCloser(&in), &out, "test"); err != nil {
		t.Error(err)
	}
	replies := strings.Split(out.String(), "Content-Length")[1:]
	for i, want := range []string{"-32002", `"executeCommandProvider"`, "-32700", "-32601", "-32602", `[{"title":"Vouch: Do this"`, `"result":null`, "-32600"} {
		contains(t, replies[i], want)
	}
	if strings.Contains(replies[5], "Translate") {
		t.Error("only is not honoured")
	}
}
