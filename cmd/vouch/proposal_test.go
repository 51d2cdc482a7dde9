package main

// These tests hold that a proposal is what happened in the shadow, or names what it leaves out.

import (
	"encoding/binary"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"
	"unicode/utf16"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestMovingAFolderMovesItsProgramsIgnoredFilesAndFixtures(t *testing.T) {
	project := files{
		".vouch.toml":        passingCheck,
		".gitignore":         "*.log\n",
		"old/tool":           "\x7fELF a program",
		"old/kept.log":       "tracked\n",
		"old/edited.log":     "a\n",
		"old/empty.log":      "",
		"old/tests/cert.pem": "a fixture\n",
		"old/plain.txt":      "plain\n",
	}
	w := newWorld(t, project, sh("git mv old new && git mv new/tests new/spec && sed -i s/a/b/ new/edited.log"), done)
	w.chmod("old/tool", 0o755)
	sandboxtest.Commit(t, w.Dir)
	id := w.vouchJSON(wantCaveats, "run", "rename it").ID // the caveat is that a test's file has moved
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.tree()[2:], []string{
		`"new" drwxr-xr-x ""`,
		`"new/edited.log" -rw-r--r-- "b\n"`,
		`"new/empty.log" -rw-r--r-- ""`,
		`"new/kept.log" -rw-r--r-- "tracked\n"`,
		`"new/plain.txt" -rw-r--r-- "plain\n"`,
		`"new/spec" drwxr-xr-x ""`,
		`"new/spec/cert.pem" -rw-r--r-- "a fixture\n"`,
		`"new/tool" -rwxr-xr-x "\x7fELF a program"`,
	})
}

func TestAFileThatIsMovedToAPlaceThatIsLeftOutIsNotDeleted(t *testing.T) {
	project := files{".vouch.toml": passingCheck, "data.csv": "1\n", "a.txt": "a\n"}
	w := newWorld(t, project, sh("mv data.csv huge.csv; truncate -s 70M huge.csv; echo b >> a.txt"), done)
	r := w.vouchJSON(wantCaveats, "run", "grow it", "--apply")
	equal(t, r.State, "proposed")
	equal(t, r.Files, []string{"a.txt"})
	contains(t, strings.Join(r.Notes, "\n"), "huge.csv (larger than 64 MiB)", "data.csv (not deleted")
}

func TestADeletionBesideAnIgnoredFileIsNotAppliedUnseen(t *testing.T) {
	project := files{".vouch.toml": passingCheck, ".gitignore": "*.tgz\n", "notes.txt": "notes\n"}
	w := newWorld(t, project, sh("tar czf old.tgz notes.txt; rm notes.txt"), done)
	contains(t, w.vouch(wantCaveats, "run", "archive it", "--apply"), "It leaves out old.tgz (ignored)")
	equal(t, w.Read("notes.txt"), "notes\n")
}

func TestAMoveToAnIgnoredPlaceIsNeverABareDeletion(t *testing.T) {
	t.Parallel()
	const script = "import sys\n\nVERSION = 39\n\nprint(VERSION, sys.argv)\n"
	for name, c := range map[string]struct {
		command string
		files   []string
		note    string
	}{
		"with an edit": {
			"mkdir build; mv tool.txt build/new.txt; sed -i s/39/99/ build/new.txt",
			[]string{"build/new.txt", "tool.txt"},
			"",
		},
		"as a copy":      {"mkdir build; cp tool.txt build; rm tool.txt", []string{"build/tool.txt", "tool.txt"}, ""},
		"by compressing": {"gzip tool.txt", []string{}, "tool.txt (not deleted"},
		"into a mount":   {"mv tool.txt node_modules/x/", []string{}, "tool.txt (not deleted"},
	} {
		t.Run(name, func(t *testing.T) {
			project := files{".gitignore": "build/\n*.gz\n", "tool.txt": script, "node_modules/x/index.js": ""}
			r := newWorld(t, project, sh(c.command), done).vouchJSON(anyStatus, "run", "move it")
			equal(t, r.Files, c.files)
			contains(t, strings.Join(r.Notes, "\n"), c.note)
		})
	}
}

func TestAnEditInADependencyFolderIsNamed(t *testing.T) {
	project := files{"node_modules/x/index.js": "old\n", "node_modules/x/other.js": ""}
	w := newWorld(t, project,
		sh("sed -i s/old/new/ node_modules/x/index.js; mkdir node_modules/.cache; touch node_modules/.cache/a"),
		done,
	)
	equal(t, w.vouchJSON(wantOK, "run", "patch it").Notes, []string{
		"left out: node_modules/x/index.js (written to a dependency folder)",
	})
}

func TestACommandThatMakesAFileAnewDoesNotOpenItToOthers(t *testing.T) {
	project := files{"private": "1\n", "opened": "2\n"}
	w := newWorld(t, project, sh("echo more >> private; git stash -q; git stash pop -q; chmod 644 opened"), done)
	w.chmod("private", 0o600)
	w.chmod("opened", 0o600)
	sandboxtest.Commit(t, w.Dir)
	w.vouchJSON(wantOK, "apply", w.vouchJSON(wantUnverified, "run", "change it").ID)
	equal(t, w.Read("private"), "1\nmore\n")
	equal(t, w.perm("private"), "600")
	equal(t, w.perm("opened"), "644")
}

func TestFilesThatTheRunNeverSawStayInAMovedFolderAndAreNamed(t *testing.T) {
	w := newWorld(t, files{"api/a.txt": "a\n", "api/.env": "A=1\n"}, sh("mv api backend"), done)
	contains(t, w.vouch(wantOK, "apply", w.vouchJSON(wantUnverified, "run", "rename it").ID), "api stays", "api/.env")
	equal(t, w.Read("api/.env")+w.Read("backend/a.txt"), "A=1\na\n")
}

func TestIgnoredFilesThatTheModelWritesAreNamed(t *testing.T) {
	t.Parallel()
	for name, step := range map[string]modeltest.Step{
		"by a command":      sh("mkdir build; echo done > build/report.txt"),
		"by the write tool": writeStep("build/report.txt", "done\n"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{".gitignore": "build/\n"}, step, done)
			contains(t, w.vouch(wantOK, "run", "write a report"),
				"Nothing changed.",
				"left out: build/report.txt (ignored)",
			)
		})
	}
}

func TestWhatAnEarlierAttemptLeftOutIsStillNamed(t *testing.T) {
	check := testCheck("grep -q bad a && echo not ok 1 - t && exit 1; echo ok 1 - t")
	project := files{".vouch.toml": check, ".gitignore": "*.log\n", "a": ""}
	w := newWorld(t, project,
		sh("echo bad > a; echo x > first.log; echo x > gone.log"),
		sh("rm gone.log"),
		done,
		sh("echo good > a"),
		done,
	)
	equal(t, w.vouchJSON(wantOK, "run", "change it").Notes, []string{"left out: first.log (ignored)"})
}

func TestTheUserIsToldWhyANamedFileIsNotSent(t *testing.T) {
	project := files{".gitignore": "gen/\n", "gen/api.txt": "generated", ".env": "", "docs/é.txt": "sent"}
	w := newWorld(t, project, done, done)
	out := w.vouch(wantOK, "run", "read @gen/api.txt and @.env")
	contains(t, out,
		"@gen/api.txt is not sent to the model: it is ignored",
		"@.env is not sent to the model: it has the name of a secret",
	)
	w.vouch(wantOK, "reply", w.newestRun().ID, "and @docs/é.txt")
	contains(t, w.lastMessage(1), "sent")
}

func TestAFileThatGrowsPastTheLimitIsNamedAndLeftOut(t *testing.T) {
	project := files{".vouch.toml": passingCheck, "log.txt": "small\n", "a.txt": "a\n"}
	w := newWorld(t, project, sh("truncate -s 70M log.txt; echo b >> a.txt"), done)
	r := w.vouchJSON(wantCaveats, "run", "grow it")
	equal(t, r.Files, []string{"a.txt"})
	equal(t, r.Notes, []string{"left out: log.txt (larger than 64 MiB)"})
}

func TestAFileThatCannotBeReadIsNotTakenForDeleted(t *testing.T) {
	w := newWorld(t, files{"dir/a.txt": "a\n", "b.txt": "b\n"}, sh("mv b.txt dir; chmod 0 dir/b.txt dir"), done)
	cmd := w.Command("run", "lock it", "--json")
	// Root reads whatever the permissions say, so it runs vouch as another user of a namespace.
	if os.Getuid() == 0 {
		cmd.Args = append([]string{"unshare", "--user", "--map-user=1000", "--map-group=1000"}, cmd.Args...)
		cmd.Path = must(exec.LookPath("unshare"))
	}
	out, _ := cmd.CombinedOutput()
	contains(t, string(out),
		`"files":["b.txt","dir/b.txt"]`,
		"dir, dir/b.txt (permissions that keep its owner from reading it)",
	)
}

func TestAShadowThatLosesItsFilesIsLaidOutAgain(t *testing.T) {
	t.Parallel()
	removeFiles := func(pattern string) func(cache string) {
		return func(cache string) {
			_ = exec.Command("find", cache, "-type", "f", "-path", pattern, "-delete").Run()
		}
	}
	for name, damage := range map[string]func(cache string){
		"the whole cache":    func(cache string) { _ = os.RemoveAll(cache) },
		"all files":          removeFiles("*"),
		"the shadow's files": removeFiles("*/tree/*"),
		"one file":           removeFiles("*/tree/dir/c.txt"),
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"a.txt": "a\n", "b.txt": "b\n", "dir/c.txt": "c\n"})
			damageCache := func() { damage(w.cacheDir()) }
			// A call that only looks waits for the checkpoint of the one before.
			look := modeltest.Use("read", "path", "b.txt")
			w.Model.Then(
				sh("echo 1 >> a.txt; rm b.txt"),
				look,
				answerAfter(damageCache, sh("echo 2 >> a.txt; cat dir/c.txt")),
				look,
				answerAfter(damageCache, done),
			)
			r := w.vouchJSON(wantUnverified, "run", "count")
			equal(t, r.Files, []string{"a.txt", "b.txt"})
			contains(t, r.Diff, " a\n+1\n+2\n")
			contains(t, w.lastMessage(3), "c\n[exit status 0]")
		})
	}
}

func TestACacheThatIsEmptiedDuringACommandDeletesNothing(t *testing.T) {
	project := files{"a.txt": "a\n", "b.txt": "b\n"}
	w := newWorld(t, project, sh("echo begun; while [ -e b.txt ]; do :; done"), sh("echo 1 >> a.txt"), done)
	cmd, id := w.startUntil("shell echo begun", "run", "count")
	_ = os.RemoveAll(w.cacheDir())
	_ = cmd.Wait()
	equal(t, w.vouchJSON(wantOK, "show", id).Files, []string{"a.txt"})
}

func TestChecksAreRunAgainIfTheirShadowLosesItsFiles(t *testing.T) {
	w := newWorld(t, nil, sh("echo b >> a.txt"), done)
	marker := sandboxtest.Dir(t, nil)
	w.Configure(fmt.Sprintf("sandbox.read = [%q]", marker))
	w.Write("a.txt", "a\n")
	waitForMarker := "until [ -e " + marker + "/go ]; do sleep 0.01; done"
	w.Write(".vouch.toml", testCheck(waitForMarker+"; test -e a.txt && echo ok 1 - t"))
	cmd, id := w.startUntil("checking", "run", "change it")
	_ = os.RemoveAll(w.cacheDir())
	sandboxtest.Write(t, marker+"/go", "")
	_ = cmd.Wait()
	equal(t, w.vouchJSON(wantOK, "show", id).Verdict, "passed")
}

func TestAnEditThatDoesNotFitOnTheDiskDoesNotHappen(t *testing.T) {
	const limit = 1 << 20
	text := "first\n" + strings.Repeat("x", limit-100) + "\n"
	edit := editStep("big.txt", "first", strings.Repeat("longer ", 100))
	w := newWorld(t, files{"big.txt": text, "a.txt": "a\n"}, edit, sh("echo b >> a.txt"), done)
	cmd := w.Command("run", "edit it")
	// A limit on the size of files makes a write fail half-way, as a full disk does.
	cmd.Args = append([]string{"prlimit", fmt.Sprint("--fsize=", limit, ":unlimited")}, cmd.Args...)
	cmd.Path = must(exec.LookPath("prlimit"))
	out, _ := cmd.CombinedOutput()
	contains(t, string(out), "big.txt was not changed, because there is no room")
	equal(t, w.vouchJSON(wantUnverified, "resume", w.newestRun().ID).Files, []string{"a.txt"})
}

func TestManySmallEditsShowOnlyTheirLines(t *testing.T) {
	t.Parallel()
	for name, line := range map[string]func(int) string{
		"distinct lines":  func(i int) string { return fmt.Sprint("line ", i) },
		"repeating lines": func(i int) string { return fmt.Sprint("line ", i%7) },
	} {
		t.Run(name, func(t *testing.T) {
			var text strings.Builder
			for i := range 5000 {
				text.WriteString(line(i) + "\n")
			}
			w := newWorld(t, files{"a.txt": text.String()}, sh("sed -i '0~20s/line/LINE/' a.txt"), done)
			diff := w.vouchJSON(wantUnverified, "run", "shout").Diff
			equal(t, strings.Count(diff, "\n-line"), 250)
			equal(t, strings.Count(diff, "\n+LINE"), 250)
			equal(t, strings.Count(diff, "\n+line"), 0)
		})
	}
}

// inUTF16 encodes a text, with a byte order mark.
func inUTF16(text string, order binary.AppendByteOrder) string {
	var encoded []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		encoded = order.AppendUint16(encoded, unit)
	}
	return string(encoded)
}

func TestFilesAreReadEditedAndMergedInTheirEncodings(t *testing.T) {
	t.Parallel()
	for name, encode := range map[string]func(string) string{
		"UTF-16, little endian": func(text string) string { return inUTF16(text, binary.LittleEndian) },
		"UTF-16, big endian":    func(text string) string { return inUTF16(text, binary.BigEndian) },
		"Latin-1":               strings.NewReplacer("é", "\xe9", "ü", "\xfc").Replace,
	} {
		t.Run(name, func(t *testing.T) {
			const gap = "\r\n\r\n\r\n\r\n"
			project := files{"a.txt": encode("café" + gap + "end\r\n"), "b.txt": encode("é\r\n")}
			w := newWorld(t, project,
				modeltest.Use("search", "pattern", "café"),
				editStep("a.txt", "café", "über"),
				writeStep("b.txt", "ü\né\n"),
				done,
			)
			id := w.vouchJSON(wantUnverified, "run", "change it", "--file", "a.txt").ID
			contains(t, w.lastMessage(0), "café")
			equal(t, w.lastMessage(1), "a.txt:1:café")
			w.Write("a.txt", encode("café"+gap+"my énd\r\n"))
			w.vouchJSON(wantOK, "apply", id)
			equal(t, w.Read("a.txt"), encode("über"+gap+"my énd\r\n"))
			equal(t, w.Read("b.txt"), encode("ü\r\né\r\n"))
			w.vouchJSON(wantOK, "undo", id)
			equal(t, w.Read("a.txt"), encode("café"+gap+"my énd\r\n"))
		})
	}
}

func TestACharacterThatTheEncodingLacksIsRefused(t *testing.T) {
	w := newWorld(t, files{"a.txt": "caf\xe9\n"},
		editStep("a.txt", "café", "☕"),
		done,
	)
	equal(t, w.vouchJSON(wantOK, "run", "change it").State, "answered")
	contains(t, w.lastMessage(1), "the file is in Latin-1")
}

func TestAnOpenLatin1FileIsCheckedAndWrittenAsItIsSaved(t *testing.T) {
	check := testCheck("test $(wc -c < a.txt) -lt 8 && echo ok 1 - t")
	w := newWorld(t, files{".vouch.toml": check, "a.txt": "\xe9\xe9\xe9\xe9\n"}, sh("echo b >> a.txt"), done)
	e := w.Editor(lsptest.VSCode)
	e.Open("a.txt")
	e.Command("vouch.start", object{"action": "do", "path": w.Path("a.txt"), "text": "add a line"})
	e.AwaitMessage("a.txt: passed")
	e.Pick("Apply", "a.txt", 0)
	e.AwaitMessage("applied a.txt (passed)")
	equal(t, w.Read("a.txt"), "\xe9\xe9\xe9\xe9\nb\n")
}
