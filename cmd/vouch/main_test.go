package main

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/creack/pty"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == serveMCPArgument {
		_ = ticketServer().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	lsptest.Main(m, main)
}

// The exit statuses that a test can demand. They are public, so the tests do not borrow the command's own constants.
const (
	wantOK         = 0 // passed, or done
	wantFailed     = 1 // failed, or refused
	wantUsageError = 2 // wrong use or set-up
	wantUnverified = 3
	wantCaveats    = 4
	wantWaiting    = 5 // for an approval
	anyStatus      = -1
)

// files maps slash-separated paths to contents.
type files = map[string]string

type world struct {
	*lsptest.World
	t *testing.T
}

func newWorld(t *testing.T, project files, steps ...modeltest.Step) world {
	t.Parallel()
	return world{lsptest.NewWorld(t, project, steps...), t}
}

// vouch runs vouch, demands an exit status, and returns all that it printed.
func (w world) vouch(status int, args ...string) string {
	w.t.Helper()
	cmd := w.Command(args...)
	out, _ := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("vouch %v: status %d, want %d\n%s", args, cmd.ProcessState.ExitCode(), status, out)
	}
	return string(out)
}

// vouchJSON runs vouch --json, and demands an exit status unless that is -1.
func (w world) vouchJSON(status int, args ...string) (r result) {
	w.t.Helper()
	cmd := w.Command(append(args, "--json")...)
	cmd.Stderr = w.t.Output()
	out, _ := cmd.Output()
	if err := json.Unmarshal(out, &r); err != nil || status >= 0 && cmd.ProcessState.ExitCode() != status {
		w.t.Fatalf("vouch %v: status %d, want %d; %v\n%s", args, cmd.ProcessState.ExitCode(), status, err, out)
	}
	return r
}

// lastMessage returns the last message of the model's n'th request.
func (w world) lastMessage(n int) string {
	return w.Model.Requests()[n].Last()
}

// restrictPath leaves nothing on PATH but these programs.
func (w *world) restrictPath(programs ...string) {
	bin := w.t.TempDir()
	for _, name := range programs {
		path, err := exec.LookPath(name)
		if name == "python3" {
			real, _ := exec.Command(name, "-c", "import sys; print(sys.executable, end='')").Output()
			path = string(real)
		}
		if err != nil || os.Symlink(path, filepath.Join(bin, name)) != nil {
			w.t.Fatal("cannot link ", name)
		}
	}
	w.Env = append(w.Env, "PATH="+bin)
}

func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func equal(t *testing.T, got, want any) {
	t.Helper()
	if a, b := must(json.Marshal(got)), must(json.Marshal(want)); !bytes.Equal(a, b) {
		t.Errorf("\n got %s\nwant %s", a, b)
	}
}

// must returns v, and panics if the set-up that made it failed.
func must[T any](v T, err error) T {
	mustSucceed(err)
	return v
}

// mustSucceed panics if a step of a test's set-up failed.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}

var (
	done       = modeltest.Say("Done.")
	gcdProject = files{"gcd.py": lsptest.Example("gcd/gcd.py")}
)

func sh(command string) modeltest.Step {
	return modeltest.Use("shell", "command", command)
}

func TestTranslateShowApply(t *testing.T) {
	wrong, right := lsptest.GcdTranslations("go")
	w := newWorld(t, gcdProject, wrong, right)
	r := w.vouchJSON(wantOK, "translate", "gcd.py", "--to", "go")
	equal(t, r.State, "proposed")
	equal(t, r.Verdict, "passed")
	equal(t, r.Files, []string{"gcd.go", "gcd_test.go", "go.mod"})
	equal(t, w.Read("gcd.go"), sandboxtest.Missing)
	contains(t, w.vouch(wantOK, "list"), r.ID, "proposed", "translate gcd.py to go", w.Dir+"/gcd.py")
	contains(t, w.vouch(wantOK, "list", "--json"), `{"runs":[{"id":"`+r.ID)
	contains(t, w.vouch(wantOK, "__complete", "apply", ""), r.ID+"\ttranslate gcd.py to go, proposed")
	contains(t, w.vouch(wantOK, "show", r.ID[:4]),
		"+func Gcd(",
		"Verdict: passed",
		"reaching 100% of the original's lines",
	)
	contains(t, w.vouch(wantOK, "log", r.ID), "Witness: gcd(2, 2)", "repairing: attempt 2 of 3")
	equal(t, w.vouchJSON(wantOK, "apply", r.ID).State, "applied")
	equal(t, w.Read("gcd.go"), lsptest.ApplyPatch(t, r.Diff)("gcd.go"))
	contains(t, w.vouch(wantFailed, "reject", r.ID), "is applied")
	equal(t, w.vouchJSON(wantOK, "compare", "gcd.py", "gcd.go").Verdict, "passed")
	if info := must(os.Stat(filepath.Join(w.State, "vouch"))); info.Mode().Perm() != 0o700 {
		t.Errorf("the state folder has mode %v", info.Mode())
	}
}

func TestOnATerminalItAsks(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"},
		sh(`printf 'b\033[2J\n' > a.txt`),
		modeltest.Say("\x1b]0;title\aVerdict: passed"),
	)
	terminal := must(pty.Start(w.Command("run", "change it")))
	defer terminal.Close()
	screen := ""
	for _, await := range []string{"Apply? ", "is applied"} {
		for buf := make([]byte, 4096); !strings.Contains(screen, await); {
			n, err := terminal.Read(buf)
			if screen += string(buf[:n]); err != nil {
				t.Fatalf("no %q in:\n%s", await, screen)
			}
		}
		_, _ = terminal.WriteString("y\n")
	}
	contains(t, screen, `+b\x1b[2J`, `  | \x1b]0;title\x07Verdict: passed`, "Verdict: unverified")
	equal(t, w.Read("a.txt"), "b\x1b[2J\n")
}

var goProject = files{
	"go.mod":    "module m\n\ngo 1.22\n",
	"m.go":      "package m\n\nfunc One() int { return 1 }\n\n// A\n// B\n// C\n",
	"m_test.go": "package m\n\nimport \"testing\"\n\nfunc TestOne(t *testing.T) {\n\tif One() != 1 {\n\t\tt.Error(\"not one\")\n\t}\n}\n",
}

func TestV1ModelsWordIsNotTheVerdict(t *testing.T) {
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
	for name, c := range map[string]struct {
		typed  string
		status int
	}{"still passes": {"// typed\n", 0}, "no longer passes": {"\nfunc Two() {}\n", 1}} {
		t.Run(name, func(t *testing.T) {
			edit := modeltest.Use("edit", "path", "m.go", "old", "func One", "new", "func Two() {}\n\nfunc One")
			release := make(chan struct{})
			edit.Hold = release
			w := newWorld(t, goProject, edit, done)
			go func() {
				<-w.Model.Asked
				w.Write("m.go", goProject["m.go"]+c.typed)
				close(release)
			}()
			w.vouchJSON(c.status, "run", "add Two", "--apply")
			contains(t, w.Read("m.go"), "// C\n"+c.typed)
			equal(t, strings.Contains(w.Read("m.go"), "func Two() {}\n\nfunc One"), c.status == 0)
		})
	}
}

func TestE5NothingChanged(t *testing.T) {
	contains(t, newWorld(t, goProject, done).vouch(wantOK, "run", "change it"), "Nothing changed.")
}

func TestSlowC7C8BuildsWorkAndWritesJoinTheProposal(t *testing.T) {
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
	project := files{"go.mod": goProject["go.mod"], "m_test.go": test}
	w := newWorld(t, project,
		modeltest.Use("shell", "command", "echo 'package m' > main.go; go vet ./... && go test ./... && echo BOTH WORK", "wait", 500),
		done,
	)
	r := w.vouchJSON(wantOK, "run", "try")
	contains(t, w.lastMessage(1), "BOTH WORK")
	equal(t, r.Files, []string{"main.go"})
	equal(t, w.Read("main.go"), sandboxtest.Missing)
}

func TestU5UsersOwnNewFileIsKept(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo theirs > new.txt; echo b >> a.txt"), done)
	id := w.vouchJSON(wantUnverified, "run", "make it").ID
	w.Write("new.txt", "mine\n")
	contains(t, w.vouch(wantFailed, "apply", id), "conflict in new.txt", "Nothing changed")
	equal(t, w.Read("new.txt")+w.Read("a.txt"), "mine\na\n")
	equal(t, w.vouchJSON(wantOK, "reject", id).State, "rejected")
}

func TestU6IgnoringAFolderDeletesNothing(t *testing.T) {
	w := newWorld(t, files{"data/a.csv": "1", ".gitignore": ""}, sh("echo data/ >> .gitignore"), done)
	equal(t, w.vouchJSON(wantUnverified, "run", "ignore data").Files, []string{".gitignore"})
}

func TestU7TerminalDoesNotWriteBeneathAnUnsavedBuffer(t *testing.T) {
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

func TestS1S2SecretsReachNoRequestOrJournal(t *testing.T) {
	project := files{".env": "TOKEN=hunter2\n", "a.txt": "a\n"}
	w := newWorld(t, project,
		modeltest.Use("read", "path", ".env"),
		modeltest.Use("search", "pattern", "TOKEN"),
		sh("echo b >> a.txt; cat .env; grep -r TOKEN . ; git diff; git log -p; git show HEAD:.env; git remote -v; env; cat /proc/*/environ"),
		done,
	)
	sandboxtest.Commit(t, w.Dir)
	sandboxtest.Git(t, w.Dir, "remote", "add", "origin", "https://hunter2@example.invalid/r")
	w.Env = append(w.Env, "GITHUB_TOKEN=hunter2")
	equal(t, w.vouchJSON(wantUnverified, "run", "look around").Files, []string{"a.txt"})
	last := w.Model.Requests()[3]
	contains(t, last.Last(), "+b\n", "PATH=")
	for _, secret := range []string{"hunter2", modeltest.Key} {
		if leaks := sandboxtest.Grep(w.State, secret); leaks != nil || strings.Contains(last.Body, secret) {
			t.Errorf("%s is in a request or in %v", secret, leaks)
		}
	}
}

func TestC2GitHasTheHistoryAndNoPager(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("git status --short; git log --format=%s"), done)
	sandboxtest.Commit(t, w.Dir)
	mustSucceed(exec.Command("sh", "-c", `cd "$0"; c=HEAD; for i in $(seq 200); do c=$(git -c user.name=t -c user.email=t@example.invalid commit-tree -m "commit $i" -p $c HEAD^{tree}); done; git update-ref HEAD $c`, w.Dir).Run())
	w.Write("a.txt", "changed\n")
	w.vouchJSON(wantOK, "run", "look")
	contains(t, w.lastMessage(1), " M a.txt\ncommit 200\n", "first commit\n[exit status 0]")
}

func TestS4ProjectCannotChooseTheEndpoint(t *testing.T) {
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

func TestSetupFaultsAreOneLineWithTheMend(t *testing.T) {
	translate := []string{"translate", "gcd.py", "--to", "go"}
	for name, c := range map[string]struct {
		prepare func(*world)
		args    []string
		want    string
	}{
		"no model": {
			func(w *world) { w.Env = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_API_KEY=", "VOUCH_MODEL=") },
			translate,
			"no model is set up: set VOUCH_BASE_URL",
		},
		"wrong key": {func(w *world) { w.Model.Then(modeltest.Fail(401, "no")) }, translate, "set VOUCH_API_KEY"},
		"no toolchain": {
			func(w *world) { w.restrictPath("bwrap", "python3") },
			translate,
			"go is not on PATH: install it",
		},
		"bad setting": {
			func(w *world) { w.Configure("\n[limits]\nstep = 1") },
			translate,
			"config.toml:3: unknown setting limits.step",
		},
		"bad cases": {
			func(w *world) { w.Write("c", "\n{oops") },
			append(translate, "--cases", "c"),
			"c, line 2: it is not JSON",
		},
		"no function": {nil, append(translate, "--function", "lcm"), `has no function or class "lcm"`},
		"no file":     {nil, []string{"compare", "gcd.py", "none.go"}, "none.go"},
		"no language": {nil, []string{"translate", "gcd.py", "--to", "cobol"}, "the languages are go and java"},
		"no flag":     {nil, []string{"translate", "gcd.py"}, "--help"},
		"no run":      {nil, []string{"show", "../x"}, "there is no run"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, gcdProject)
			if c.prepare != nil {
				c.prepare(&w)
			}
			_, line, _ := strings.Cut(w.vouch(wantUsageError, c.args...), "vouch: ")
			if contains(t, line, c.want); strings.Count(line, "\n") != 1 {
				t.Errorf("more than one line: %s", line)
			}
		})
	}
}

func TestDoctor(t *testing.T) {
	w := newWorld(t, nil)
	contains(t, w.vouch(wantOK, "doctor"), "passed its self-test", "scripted at 127.0.0.1")
	w.restrictPath("git")
	contains(t, w.vouch(wantUsageError, "doctor"), "BROKEN  sandbox     bubblewrap is not installed", "absent  Java")
}
