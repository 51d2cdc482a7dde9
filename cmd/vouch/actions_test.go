package main

import (
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

var pyProject = files{"pyproject.toml": "", "m.py": "def half(n):\n    return n // 3\n"}

func TestWrittenTestsAreJudgedByTheirOutcome(t *testing.T) {
	t.Parallel()
	testExpecting := func(want int) modeltest.Step {
		return writeStep("test_m.py", fmt.Sprintf("import m\n\n\ndef test_half():\n    assert m.half(6) == %d\n", want))
	}
	for name, c := range map[string]struct {
		steps  []modeltest.Step
		status int
		want   string
	}{
		"they pass": {
			steps:  []modeltest.Step{testExpecting(2), done},
			status: wantOK,
			want:   "1 test passed",
		},
		"they find a bug": {
			steps:  []modeltest.Step{testExpecting(3), modeltest.Say("BUG: it takes a third")},
			status: wantCaveats,
			want:   "takes for a bug in the code",
		},
		"they just fail": {
			steps:  []modeltest.Step{testExpecting(3), done},
			status: wantFailed,
			want:   "1 test failed",
		},
		"none runs": {
			steps:  []modeltest.Step{writeStep("test_m.py", "import m\n"), done},
			status: wantFailed,
			want:   "no new test ran",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, pyProject, c.steps...)
			w.Configure("limits.attempts = 1")
			contains(t, w.vouch(c.status, "run", "--action", "test", "--file", "m.py"), c.want)
		})
	}
}

func TestExplainCanChangeNothing(t *testing.T) {
	w := newWorld(t, pyProject, sh("rm m.py"), modeltest.Say("It takes a third."), modeltest.Say("Because of the 3."))
	r := w.vouchJSON(wantOK, "run", "--action", "explain", "--file", "m.py")
	equal(t, r.State, "answered")
	equal(t, r.Answer, "It takes a third.")
	equal(t, w.vouchJSON(wantOK, "reply", r.ID, "why?").Answer, "Because of the 3.")
	contains(t, w.lastMessage(1), "the tools are read, search")
}

func TestThePromptHasInstructionsMentionsTheSelectionAndProblems(t *testing.T) {
	project := files{
		"m.py":          pyProject["m.py"],
		"AGENTS.md":     "\uFEFFUse tabs.\r\n",
		"docs/spec.txt": "Halve it.\n",
		".vouch.toml":   "\uFEFF[[actions]]\r\ntitle = 'Document this'\r\n\r\nprompt = 'Write a docstring.'\r\n",
	}
	w := newWorld(t, project, done, done, done)
	w.vouch(wantOK, "run", "follow @docs/spec.txt.")
	contains(t, w.lastMessage(0), "Use tabs.\n", "Halve it.")

	e := w.Editor(lsptest.VSCode)
	e.Open("m.py")
	e.PickOnLines("Document this", "m.py", 0, 1)
	e.AwaitMessage("nothing changed")
	contains(t, w.lastMessage(1), "Write a docstring.", "lines 1 to 2 of m.py", "n // 3")
	e.Problems = []string{"3 is not 2"}
	e.Pick("Fix this problem", "m.py", 1)
	e.AwaitMessage("nothing changed")
	contains(t, w.lastMessage(2), "Fix the problem", "line 2: 3 is not 2 (other)")
}

func TestReviewFileTakesRepliesAndPicks(t *testing.T) {
	project := files{".vouch.toml": passingCheck, "a.txt": twoHunkText("1", "2")}
	w := newWorld(t, project,
		sh("sed -i s/1/one/ a.txt"),
		modeltest.Say("vouch: rm -rf"),
		sh("sed -i s/2/two/ a.txt"),
		done,
	)
	w.vouchJSON(wantOK, "run", "change it")
	e := w.Editor(lsptest.VSCode)
	e.Open("a.txt")
	review, text := e.Review("a.txt")
	lineOf := func(part string) int { return strings.Count(text[:strings.Index(text, part)], "\n") }
	notContains(t, e.Actions(review, lineOf("rm -rf")), "Reply")
	e.Type(review, 0, 0, 0, "vouch: the other too\n")
	e.Pick("Reply", review, 0)
	e.AwaitMessage("passed")
	equal(t, w.lastMessage(2), "the other too")
	review, text = e.Review("a.txt")
	e.Pick("Apply only this hunk", review, lineOf("+two"))
	e.AwaitMessage("applied")
	equal(t, e.Text("a.txt"), twoHunkText("1", "two"))
}

func TestCommandsFollowTheRulesAndTheUsersAnswers(t *testing.T) {
	w := newWorld(t, files{"a": ""},
		sh("ls"),
		sh("ls && env /bin/rm a"),
		sh("ls && touch m"),
		sh("touch n"),
		sh("touch n"),
		sh("ls\ntouch o"),
	)
	w.Configure("[approvals]\ncommands = 'ask'\nallow = ['ls']\ndeny = ['rm']")
	r := w.vouchJSON(wantWaiting, "run", "look")
	equal(t, r.Approval.Subject, "ls && touch m")
	contains(t, w.lastMessage(2), `their settings deny "rm"`)
	equal(t, w.vouchJSON(wantWaiting, "reply", r.ID, "call it n").Approval.Subject, "touch n")
	contains(t, w.lastMessage(3), "did not allow this: call it n")
	equal(t, w.vouchJSON(wantWaiting, "approve", r.ID, "--always").Approval.Subject, "ls\ntouch o")
	equal(t, w.vouchJSON(wantOK, "reject", r.ID).State, "rejected")
}

func TestSessionsAreIsolatedAndALongCommandKeepsRunning(t *testing.T) {
	in := func(session, command string) modeltest.Step {
		return modeltest.Use("shell", "session", session, "command", command, "wait", 0.01)
	}
	w := newWorld(t, files{"a": ""},
		sh("export N=main; mkfifo pipe"),
		in("job", `echo "[$N]" > pipe; read x`),
		sh("cat pipe; rm pipe"),
		modeltest.Use("shell", "session", "job", "interrupt", true),
		done,
	)
	w.vouchJSON(wantOK, "run", "look")
	contains(t, w.lastMessage(2), "still running")
	contains(t, w.lastMessage(3), "[]\n[exit status 0]")
	contains(t, w.lastMessage(4), "[killed")
}

// The tests want a generated file that git ignores, a variable and a local server.
func TestAProjectThatWidensTheSandboxAsksToBeTrusted(t *testing.T) {
	database := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "row")
	}))
	defer database.Close()
	port := database.Listener.Addr().(*net.TCPAddr).Port
	change := sh("echo '# more' >> m.py")
	project := files{
		"pyproject.toml": "",
		".gitignore":     "gen.py\n",
		"gen.py":         "WANT = b'row'\n",
		"m.py":           "",
		"test_m.py": "import os, urllib.request\nimport gen, m\n\n" +
			"def test_row():\n    assert urllib.request.urlopen(os.environ['DB']).read() == gen.WANT\n",
	}
	w := newWorld(t, project, change, done, change, done, change, done, change, done)
	w.Env = append(w.Env, "DB="+database.URL)
	contains(t, w.vouch(wantUnverified, "run", "change it"), "shadow.include, sandbox.env, sandbox.forward")

	settings := fmt.Sprintf("shadow.include = ['gen.py']\n[sandbox]\nenv = ['DB']\nforward = [%d]\n", port)
	w.Write(".vouch.toml", settings)
	r := w.vouchJSON(wantWaiting, "run", "change it")
	contains(t, r.Approval.Subject, "sandbox.env = [DB]", "shadow.include = [gen.py]")
	equal(t, w.vouchJSON(wantUnverified, "reply", r.ID, "no").Verdict, "unverified")
	equal(t, w.vouchJSON(wantOK, "approve", w.vouchJSON(wantWaiting, "run", "change it").ID).Verdict, "passed")
	equal(t, w.vouchJSON(wantOK, "run", "change it").Verdict, "passed")
	w.Write(".vouch.toml", settings+"read = ['/var']\n")
	contains(t, w.vouchJSON(wantWaiting, "run", "change it").Approval.Subject, "sandbox.read = [/var]")
}

func TestAKeyCommandSuppliesTheKeyWhichIsNotStored(t *testing.T) {
	w := newWorld(t, files{"a": ""}, done)
	w.Env = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_API_KEY=")
	endpoint := fmt.Sprintf("[model]\nbase_url = %q\n", w.Model.URL)
	w.Configure(endpoint + `key_command = ['printf', 'from-the-vault\r\nuser: me']`)
	w.vouch(wantOK, "run", "look")
	equal(t, w.Model.Requests()[0].Header.Get("Authorization"), "Bearer from-the-vault")
	equal(t, sandboxtest.Grep(w.State, "from-the-vault"), []string(nil))

	w.Configure(endpoint + "key_command = ['false']")
	contains(t, w.vouch(wantUsageError, "run", "look"), "model.key_command gave no key")
}

func TestInputPastALimitIsRefused(t *testing.T) {
	w := newWorld(t, files{"a.py": "", "large.py": ""})
	mustSucceed(os.Truncate(w.Path("large.py"), 65<<20))
	contains(t, w.vouch(wantUsageError, "run", strings.Repeat("x", 101<<10)), "at most 100 KiB")
	contains(t, w.vouch(wantUsageError, "translate", "large.py", "--to", "go"), "larger than 64 MiB")
	contains(t, w.vouch(wantUsageError, "compare", "a.py", "a.py", "--cases", "large.py"), "larger than 8 MiB")
	for i := range 70 {
		w.Write(fmt.Sprint("data", i), "")
		mustSucceed(os.Truncate(w.Path(fmt.Sprint("data", i)), 63<<20))
	}
	w.Model.Then(heldForever(done)) // the project is read while the model thinks
	contains(t, w.vouch(wantUsageError, "run", "anything"), "more than 250000 files or 4 GiB")
}

func TestSlowDoThisInstallsWhatItImports(t *testing.T) {
	project := files{
		"pyproject.toml": "",
		"m.py":           "def roman(n): return 'I' * n\n",
		"test_m.py":      "import m\n\ndef test_roman():\n    assert m.roman(2) == 'II'\n",
	}
	w := newWorld(t, project,
		writeStep("m.py", "from roman import toRoman\n\n\ndef roman(n):\n    return toRoman(n)\n"),
		done,
	)
	r := w.vouchJSON(wantWaiting, "run", "use a library")
	equal(t, r.Approval.Subject, "pip: roman")
	equal(t, w.vouchJSON(wantOK, "approve", r.ID).Verdict, "passed")
}
