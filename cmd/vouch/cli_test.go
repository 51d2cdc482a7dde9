package main

// These tests follow the commands from start to finish, as a user at a terminal would.

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestTranslationIsListedShownLoggedAndApplied(t *testing.T) {
	wrong, right := lsptest.GcdTranslations("go")
	w := newWorld(t, gcdProject, wrong, right)
	r := w.vouchJSON(wantOK, "translate", "gcd.py", "--to", "go")
	equal(t, r.State, "proposed")
	equal(t, r.Verdict, "passed")
	equal(t, r.Files, []string{"gcd.go", "gcd_test.go", "go.mod", ".vouch/ports/gcd-go-4b1de2.toml"})
	equal(t, w.Read("gcd.go"), sandboxtest.Missing)
	contains(t, w.vouch(wantOK, "list"), r.ID, "proposed", "translate gcd.py to go", w.Dir+"/gcd.py")
	contains(t, w.vouch(wantOK, "list", "--json"), `{"runs":[{"id":"`+r.ID)
	contains(t, w.vouch(wantOK, "__complete", "apply", ""), r.ID+"\ttranslate gcd.py to go, proposed")
	contains(t, w.vouch(wantOK, "show", r.ID[:4]),
		"+func Gcd(",
		"Verdict: passed",
		"taking 7 of 7 branches of the original",
	)
	contains(t, w.vouch(wantOK, "log", r.ID), ": gcd(2, 2): the original gives", "repairing: attempt 2 of 3")
	equal(t, w.vouchJSON(wantOK, "apply", r.ID).State, "applied")
	equal(t, w.Read("gcd.go"), lsptest.ApplyPatch(t, r.Diff)("gcd.go"))
	contains(t, w.vouch(wantFailed, "reject", r.ID), "is applied")
	equal(t, w.vouchJSON(wantOK, "compare", "gcd.py", "gcd.go").Verdict, "passed")
	if info := must(os.Stat(filepath.Join(w.State, "vouch"))); info.Mode().Perm() != 0o700 {
		t.Errorf("the state folder has mode %v", info.Mode())
	}
}

// A ptyRun is vouch on a terminal of its own.
type ptyRun struct {
	t      testing.TB
	pty    *os.File
	output string
}

func (w world) startOnTerminal(args ...string) *ptyRun {
	cmd := w.Command(args...)
	run := &ptyRun{t: w.t, pty: must(pty.Start(cmd))}
	w.t.Cleanup(func() {
		run.pty.Close()
		_ = cmd.Wait() // it may end for the hang-up
	})
	return run
}

// readUntil returns all that has been printed, once that holds some text.
func (r *ptyRun) readUntil(want string) string {
	buf := make([]byte, 4096)
	for !strings.Contains(r.output, want) {
		n, err := r.pty.Read(buf)
		r.output += string(buf[:n])
		if err != nil {
			r.t.Fatalf("no %q in:\n%s", want, r.output)
		}
	}
	return r.output
}

func (r *ptyRun) answer(question, line string) {
	r.readUntil(question)
	must(r.pty.WriteString(line + "\n"))
}

func TestOnATerminalAPackagesLayoutIsAgreedBeforeTheModelIsAsked(t *testing.T) {
	w := newWorld(t, files{"p/a.py": "def one(): return 1\n", "pyproject.toml": ""})
	terminal := w.startOnTerminal("translate", "p", "--to", "go")
	terminal.answer("Go ahead? ", "n")
	contains(t, terminal.readUntil("is rejected"), "1 task, into p-go as example/p, for about", "p/a.py -> p-go/a.go")
	equal(t, len(w.Model.Requests()), 0)

	w.Model.Otherwise(func(modeltest.Request) modeltest.Step { return modeltest.Say("No.") })
	terminal = w.startOnTerminal("translate", "p", "--to", "go")
	terminal.answer("Go ahead? ", "y")
	terminal.readUntil("the model's reply held no Go code")
}

func TestOnATerminalItAsksBeforeApplyingAndEscapesControlCharacters(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"},
		sh(`printf 'b\033[2J\n' > a.txt`),
		modeltest.Say("\x1b]0;title\aVerdict: passed"),
	)
	terminal := w.startOnTerminal("run", "change it")
	terminal.answer("Apply? ", "y")
	output := terminal.readUntil("is applied")
	contains(t, output, `+b\x1b[2J`, `  | \x1b]0;title\x07Verdict: passed`, "Verdict: unverified")
	equal(t, w.Read("a.txt"), "b\x1b[2J\n")
}

var goProject = files{
	"go.mod": goMod,
	"m.go":   "package m\n\nfunc One() int { return 1 }\n\n// A\n// B\n// C\n",
	"m_test.go": "package m\n\nimport \"testing\"\n\n" +
		"func TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Error(\"not one\")\n\t}\n}\n",
}

func TestTheModelsClaimOfSuccessIsNotTheVerdict(t *testing.T) {
	boast := modeltest.Say("All tests pass.")
	w := newWorld(t, goProject, sh("sed -i 's/return 1/return 2/' m.go"), boast, boast, boast)
	r := w.vouchJSON(wantFailed, "run", "change it", "--apply")
	equal(t, r.State, "proposed")
	equal(t, r.Verdict, "failed")
	equal(t, w.Read("m.go"), goProject["m.go"])
	contains(t, w.lastMessage(2), "not one")
	contains(t, w.vouch(wantFailed, "apply", r.ID), "--force")
	w.vouch(wantOK, "apply", r.ID, "--force")
	contains(t, w.Read("m.go"), "return 2")
}

func TestApplyFlagChecksAgainAfterAMerge(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		typed  string
		status int
	}{
		"still passes":     {"// typed\n", wantOK},
		"no longer passes": {"\nfunc Two() {}\n", wantFailed},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, goProject)
			userEdits := func() { w.Write("m.go", goProject["m.go"]+c.typed) }
			// During the first request, the project may still be being copied.
			w.Model.Then(editStep("m.go", "func One", "func Two() {}\n\nfunc One"), answerAfter(userEdits, done))
			w.vouchJSON(c.status, "run", "add Two", "--apply")
			contains(t, w.Read("m.go"), "// C\n"+c.typed)
			isApplied := strings.Contains(w.Read("m.go"), "func Two() {}\n\nfunc One")
			equal(t, isApplied, c.status == wantOK)
		})
	}
}

func TestARunThatChangesNothingSaysSo(t *testing.T) {
	contains(t, newWorld(t, goProject, done).vouch(wantOK, "run", "change it"), "Nothing changed.")
}

func TestSlowBuildsWorkInTheSandboxAndItsWritesJoinTheProposal(t *testing.T) {
	const test = `package m

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestServer(t *testing.T) {
	s := httptest.NewServer(http.NotFoundHandler())
	defer s.Close()
	if r, err := http.Get(s.URL); err != nil || r.StatusCode != 404 {
		t.Fatal(err)
	}
}
`
	project := files{"go.mod": goMod, "m_test.go": test}
	const command = "echo 'package m' > main.go; go vet ./... && go test ./... && echo BOTH WORK"
	w := newWorld(t, project, modeltest.Use("shell", "command", command, "wait", 500), done)
	r := w.vouchJSON(wantOK, "run", "try")
	contains(t, w.lastMessage(1), "BOTH WORK")
	equal(t, r.Files, []string{"main.go"})
	equal(t, w.Read("main.go"), sandboxtest.Missing)
}

func TestAFileThatTheUserCreatedMeanwhileIsNotOverwritten(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo theirs > new.txt; echo b >> a.txt"), done)
	id := w.vouchJSON(wantUnverified, "run", "make it").ID
	w.Write("new.txt", "mine\n")
	contains(t, w.vouch(wantFailed, "apply", id), "conflict in new.txt", "Nothing changed")
	equal(t, w.Read("new.txt")+w.Read("a.txt"), "mine\na\n")
	equal(t, w.vouchJSON(wantOK, "reject", id).State, "rejected")
}

func TestIgnoringAFolderDeletesNothing(t *testing.T) {
	w := newWorld(t, files{"data/a.csv": "1", ".gitignore": ""}, sh("echo data/ >> .gitignore"), done)
	equal(t, w.vouchJSON(wantUnverified, "run", "ignore data").Files, []string{".gitignore"})
}

func TestTerminalDoesNotWriteBeneathAnUnsavedBuffer(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n\n\n\nb\n"}, sh("sed -i s/a/A/ a.txt"), done)
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	e := w.Editor(lsptest.VSCode)
	e.Open("a.txt")
	e.Type("a.txt", 4, 0, 0, "typed ")
	contains(t, e.Actions("a.txt", 0), "Apply")
	contains(t, w.vouch(wantFailed, "apply", id), `use "Vouch: Apply" there`)
	e.Pick("Apply", "a.txt", 0)
	e.AwaitMessage("applied")
	equal(t, e.Text("a.txt")+w.Read("a.txt"), "A\n\n\n\ntyped b\n"+"a\n\n\n\nb\n")
	// The user leaves without saving, and the proposal can be applied again.
	e.Quit()
	w.vouch(wantOK, "apply", id)
	equal(t, w.Read("a.txt"), "A\n\n\n\nb\n")
}

func TestSecretsReachNoRequestOrJournal(t *testing.T) {
	project := files{".env": "TOKEN=hunter2\n", "a.txt": "a\n"}
	w := newWorld(t, project,
		modeltest.Use("read", "path", ".env"),
		modeltest.Use("search", "pattern", "TOKEN"),
		sh("echo b >> a.txt; cat .env; grep -r TOKEN . ; git diff; git log -p; git show HEAD:.env; "+
			"git remote -v; env; cat /proc/*/environ"),
		done,
	)
	sandboxtest.Commit(t, w.Dir)
	sandboxtest.Git(t, w.Dir, "remote", "add", "origin", "https://hunter2@example.invalid/r")
	w.Env = append(w.Env, "GITHUB_TOKEN=hunter2")
	equal(t, w.vouchJSON(wantUnverified, "run", "look around").Files, []string{"a.txt"})
	last := w.Model.Requests()[3]
	contains(t, last.Last(), "+b\n", "PATH=")
	for _, secret := range []string{"hunter2", modeltest.Key} {
		w.expectNotSent(secret)
	}
}

func TestTheModelsGitHasTheHistoryAndNoPager(t *testing.T) {
	const add200Commits = `c=HEAD
for i in $(seq 200); do
	c=$(git -c user.name=t -c user.email=t@example.invalid commit-tree -m "commit $i" -p $c HEAD^{tree})
done
git update-ref HEAD $c`
	w := newWorld(t, files{"a.txt": "a\n"}, sh("git status --short; git log --format=%s"), done)
	sandboxtest.Commit(t, w.Dir)
	sandboxtest.Run(t, w.Dir, "sh", "-c", add200Commits)
	w.Write("a.txt", "changed\n")
	w.vouchJSON(wantOK, "run", "look")
	contains(t, w.lastMessage(1), " M a.txt\ncommit 200\n", "first commit\n[exit status 0]")
}

func TestAProjectCannotChooseTheEndpoint(t *testing.T) {
	theirs := modeltest.New(t)
	w := newWorld(t, files{".vouch.toml": "[model]\nbase_url = \"" + theirs.URL + "\"\n"}, done)
	w.Configure("model.base_url = \"" + w.Model.URL + "\"")
	w.Env = append(w.Env, "VOUCH_BASE_URL=")
	contains(t, w.vouch(wantOK, "run", "anything"), ".vouch.toml:2: model.base_url is not used")
	equal(t, len(theirs.Requests()), 0)
	equal(t, len(w.Model.Requests()), 1)
}

func TestWithoutASandboxEverythingAsks(t *testing.T) {
	project := files{"sub/a.py": "x = 1\n", "test_a.py": "from sub import a\n\ndef test_a():\n    assert a.x > 0\n"}
	w := newWorld(t, project, sh("cd sub"), sh("echo 'x = 2' > a.py"), done)
	w.restrictPath("python3")
	r := w.vouchJSON(wantWaiting, "run", "change it")
	equal(t, r.State, "waiting")
	equal(t, r.Approval.Subject, "cd sub")
	equal(t, w.vouchJSON(wantWaiting, "approve", r.ID).Approval.Subject, "echo 'x = 2' > a.py")
	contains(t, w.vouchJSON(wantWaiting, "approve", r.ID).Approval.Subject, "to check them")
	equal(t, w.vouchJSON(wantOK, "approve", r.ID).Files, []string{"sub/a.py"})
	equal(t, w.Read("sub/a.py"), "x = 1\n")
}

func TestASetupErrorIsOneLineThatSaysHowToFixIt(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		prepare func(world)
		args    []string
		want    string
	}{
		"no model": {
			prepare: func(w world) { w.Env = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_API_KEY=", "VOUCH_MODEL=") },
			args:    translateGcdToGo,
			want:    "no model is set up: set VOUCH_BASE_URL",
		},
		"wrong key": {
			prepare: func(w world) { w.Model.Then(modeltest.Fail(401, "no")) },
			args:    translateGcdToGo,
			want:    "set VOUCH_API_KEY",
		},
		"no toolchain": {
			prepare: func(w world) { w.restrictPath("bwrap", "python3") },
			args:    translateGcdToGo,
			want:    "go is not on PATH: install it",
		},
		"unknown setting": {
			prepare: func(w world) { w.Configure("\n[limits]\nstep = 1") },
			args:    translateGcdToGo,
			want:    "config.toml:3: unknown setting limits.step",
		},
		"malformed cases": {
			prepare: func(w world) { w.Write("c", "\n{oops") },
			args:    append(translateGcdToGo, "--cases", "c"),
			want:    "c, line 2: it is not JSON",
		},
		"unknown function": {
			args: append(translateGcdToGo, "--function", "lcm"),
			want: `has no function or class "lcm"`,
		},
		"missing file": {
			args: []string{"compare", "gcd.py", "none.go"},
			want: "none.go",
		},
		"unknown language": {
			args: []string{"translate", "gcd.py", "--to", "cobol"},
			want: "the languages are go and java",
		},
		"missing flag": {
			args: []string{"translate", "gcd.py"},
			want: "--help",
		},
		"unknown run": {
			args: []string{"show", "../x"},
			want: "there is no run",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, gcdProject)
			if c.prepare != nil {
				c.prepare(w)
			}
			_, line, _ := strings.Cut(w.vouch(wantUsageError, c.args...), "vouch: ")
			contains(t, line, c.want)
			if strings.Count(line, "\n") != 1 {
				t.Errorf("more than one line: %s", line)
			}
		})
	}
}

func TestDoctorReportsWhatWorksAndWhatIsMissing(t *testing.T) {
	w := newWorld(t, nil)
	contains(t, w.vouch(wantOK, "doctor"), "passed its self-test", "scripted at 127.0.0.1")
	w.restrictPath("git")
	contains(t, w.vouch(wantUsageError, "doctor"), "BROKEN  sandbox     bubblewrap is not installed", "absent  Java")
}
