package main

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

// git runs git in the user's project, and returns what it prints.
func (w world) git(args ...string) string {
	w.t.Helper()
	return sandboxtest.Git(w.t, w.Dir, append([]string{"-c", "protocol.file.allow=always"}, args...)...)
}

// commitFiles writes files and commits them, even if they are ignored.
func (w world) commitFiles(message string, changed files) {
	w.t.Helper()
	for name, text := range changed {
		w.Write(name, text)
		w.git("add", "--force", name)
	}
	w.git("commit", "--quiet", "--message", message)
}

// newRepository returns a world whose project is a repository with one commit, on the branch main.
func newRepository(t *testing.T, project files) world {
	w := newWorld(t, nil)
	w.git("init", "--quiet", "--initial-branch=main")
	w.commitFiles("first commit", project)
	return w
}

// shellOutput has the model run a script, and returns its output. The script must succeed and leave no change.
func (w world) shellOutput(script string) string {
	w.t.Helper()
	w.Model.Then(sh("(set -e; "+script+")"), done)
	r := w.vouchJSON(anyStatus, "run", "look around")
	output := w.lastMessage(len(w.Model.Requests()) - 1)
	output, succeeded := strings.CutSuffix(output, "[exit status 0]")
	if !succeeded || r.State != "answered" {
		w.t.Fatalf("the run is %s, with the output:\n%s\nand the changes:\n%s", r.State, output, r.Diff)
	}
	return output
}

// expectSameGit demands that each git command prints for the model what it does for the user.
func (w world) expectSameGit(commands ...string) {
	w.t.Helper()
	var script []string
	want := ""
	for _, command := range commands {
		script = append(script, "git "+command+" | cat")
		want += w.git(strings.Fields(command)...)
	}
	equal(w.t, w.shellOutput(strings.Join(script, "; ")), want)
}

// expectNotSent demands that no request and no file of vouch's state has the text.
func (w world) expectNotSent(text string) {
	w.t.Helper()
	for i, request := range w.Model.Requests() {
		if strings.Contains(request.Body, text) {
			w.t.Errorf("request %d has %q:\n%s", i, text, request.Last())
		}
	}
	if leaks := sandboxtest.Grep(w.State, text); leaks != nil {
		w.t.Errorf("%q is in %v", text, leaks)
	}
}

// withAndWithoutASecret runs a test on the user's own objects, and on the copy that a tracked secret calls for.
func withAndWithoutASecret(t *testing.T, project files, test func(*testing.T, world)) {
	t.Parallel()
	t.Run("whole history", func(t *testing.T) { test(t, newRepository(t, project)) })
	t.Run("copied history", func(t *testing.T) {
		w := newRepository(t, project)
		w.commitFiles("add settings", files{".npmrc": "walrus\n"})
		test(t, w)
		w.expectNotSent("walrus")
	})
}

const (
	// dumpObjects prints every object that git can find, whether or not anything refers to it.
	dumpObjects = "git cat-file --batch-all-objects --batch | tr -cd '[:print:]\\n'"
	// plainStatus is free of the hints that differ between a user's settings and the model's.
	plainStatus = "status --short --branch"
)

func TestModelsGitSaysWhatTheUsersDoes(t *testing.T) {
	withAndWithoutASecret(t, files{"a.txt": "a\n", "gone.txt": "gone\n"}, func(t *testing.T, w world) {
		w.git("tag", "--annotate", "--message=one", "v1")
		w.git("remote", "add", "origin", "https://example.invalid/r")
		w.git("update-ref", "refs/remotes/origin/main", "HEAD")
		w.git("symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/main")
		w.git("checkout", "--quiet", "--track", "-b", "topic", "origin/main")
		w.commitFiles("second commit", files{"a.txt": "a\nb\n"})
		for _, name := range []string{"staged.txt", "intended.txt", "untracked.txt", "a.txt", "excluded.txt"} {
			w.Write(name, "new\n")
		}
		w.Write(".git/info/exclude", "excluded.txt\nout\n")
		w.git("add", "staged.txt")
		w.git("add", "--intent-to-add", "intended.txt")
		w.git("update-index", "--split-index")
		mustSucceed(os.Remove(w.Path("gone.txt")))
		w.expectSameGit(plainStatus, "branch --all", "describe", "log --oneline", "diff main", "diff --cached",
			"blame -s HEAD -- a.txt", "check-ignore out")
	})
}

func TestModelCanCommitStashAndResetWithoutTouchingTheUsersRepository(t *testing.T) {
	withAndWithoutASecret(t, files{"a.txt": "a\n"}, func(t *testing.T, w world) {
		before := w.git("for-each-ref") + w.git("count-objects") + w.Read(".git/index")
		output := w.shellOutput(`git checkout -qb work; echo b >> a.txt; : > empty; git add -A; git stash -q
			cat a.txt; git stash pop -q; cat empty; git commit -qam mine
			git log -1 --format=%s; git diff main --name-only
			git checkout -q main; echo c > a.txt; git reset -q --hard; git status --short; ls -1A`)
		equal(t, output, "a\nmine\na.txt\nempty\n.git\na.txt\n")
		equal(t, w.git("for-each-ref")+w.git("count-objects")+w.Read(".git/index") == before, true)
	})
}

func TestStashSurvivesAWaitForApproval(t *testing.T) {
	withAndWithoutASecret(t, files{"a.txt": "a\n"}, func(t *testing.T, w world) {
		w.Model.Then(sh("sed -i s/a/b/ a.txt && git stash"), sh("true && git stash pop"), done)
		w.Configure("[approvals]\ncommands = 'ask'")
		id := w.vouchJSON(wantWaiting, "run", "change it").ID
		equal(t, w.vouchJSON(wantWaiting, "approve", id).Approval.Subject, "true && git stash pop")
		contains(t, w.vouchJSON(wantUnverified, "approve", id).Diff, "-a\n+b\n")
	})
}

func TestGitWorksWithoutASandbox(t *testing.T) {
	withAndWithoutASecret(t, files{"a.txt": "a\n"}, func(t *testing.T, w world) {
		w.restrictPath("git")
		const script = "git commit -q --allow-empty -m mine; git log --format=%s -- a.txt; git log -1 --format=%s"
		w.Model.Then(sh(script), done)
		w.vouchJSON(wantOK, "approve", w.vouchJSON(wantWaiting, "run", "look").ID)
		contains(t, w.lastMessage(1), "first commit\nmine\n[exit status 0]")
		notContains(t, w.git("log"), "mine")
	})
}

func TestGitKnowsEachKindOfHead(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(w world){
		"detached": func(w world) { w.git("checkout", "--quiet", "--detach", "HEAD~") },
		"unborn":   func(w world) { w.git("checkout", "--quiet", "--orphan", "fresh") },
		"linked worktree": func(w world) {
			w.git("worktree", "add", "--quiet", "-b", "feature", "../linked", "HEAD~")
			w.Dir = filepath.Join(w.Dir, "../linked")
		},
		"shallow clone": func(w world) { w.cloneProject("--depth=1") },
		"partial clone": func(w world) {
			w.git("config", "uploadpack.allowFilter", "true")
			w.cloneProject("--filter=blob:none")
		},
		"clone with alternates": func(w world) { w.cloneProject("--reference", w.Dir) },
		"sparse checkout":       func(w world) { w.git("sparse-checkout", "set", "--sparse-index", "elsewhere") },
		"no commit yet": func(w world) {
			mustSucceed(os.RemoveAll(w.Path(".git")))
			w.git("init", "--quiet", "--initial-branch=trunk")
			w.git("add", ".")
		},
		"sha256": func(w world) {
			mustSucceed(os.RemoveAll(w.Path(".git")))
			w.git("init", "--quiet", "--object-format=sha256")
			w.git("add", ".")
			w.git("commit", "--quiet", "--message=again")
		},
		"merge with a conflict": func(w world) {
			w.git("checkout", "--quiet", "-b", "other", "HEAD~")
			w.commitFiles("rival", files{"a.txt": "rival\n"})
			sandboxtest.Run(w.t, w.Dir, "sh", "-c", "! git -c user.name=t -c user.email=t@example.invalid merge main")
		},
	} {
		t.Run(name, func(t *testing.T) {
			withAndWithoutASecret(t, files{"a.txt": "a\n", "dir/b.txt": "b\n"}, func(_ *testing.T, w world) {
				w.commitFiles("second commit", files{"a.txt": "second\n"})
				prepare(w)
				w.expectSameGit(plainStatus, "log --all --format=%H", "diff -- a.txt",
					"rev-parse --is-shallow-repository")
			})
		})
	}
}

// cloneProject makes a clone of the project the project.
func (w world) cloneProject(options ...string) {
	clone := filepath.Join(w.Dir, "../clone")
	// Some environments forbid the lazy fetch by which a partial clone checks its files out.
	command := append([]string{"env", "GIT_NO_LAZY_FETCH=0", "git", "clone", "--quiet"}, options...)
	sandboxtest.Run(w.t, w.Dir, append(command, "file://"+w.Dir, clone)...)
	w.Dir = clone
}

func TestGitWorksInSubmodules(t *testing.T) {
	inner := sandboxtest.Dir(t, files{"inner.txt": "inner\n"})
	sandboxtest.Commit(t, inner)
	library := sandboxtest.Dir(t, files{"lib.txt": "lib\n", ".gitignore": "*.gen\n", "a.gen": "", ".env": "walrus\n"})
	sandboxtest.Commit(t, library)
	sandboxtest.Git(t, library, "-c", "protocol.file.allow=always", "submodule", "--quiet", "add", inner, "inner")
	sandboxtest.Git(t, library, "commit", "--quiet", "--message=add inner")

	w := newRepository(t, files{"a.txt": "a\n"})
	w.git("submodule", "--quiet", "add", library, "libs/sub")
	w.git("submodule", "--quiet", "add", inner, "unused")
	w.git("submodule", "--quiet", "update", "--init", "--recursive")
	w.git("commit", "--quiet", "--message=add submodules")
	w.git("submodule", "--quiet", "deinit", "unused")
	w.expectSameGit(plainStatus, "submodule status --recursive", "-C libs/sub "+plainStatus)

	w.Write("libs/sub/inner/inner.txt", "changed\n")
	w.expectSameGit(plainStatus, "-C libs/sub/inner diff")
	contains(t, w.shellOutput("cd libs/sub; ls; git log -p"), "a.gen\n", "+lib\n")

	w.Dir = w.Path("libs/sub") // a project that is itself a submodule
	w.expectSameGit(plainStatus, "log --oneline", "submodule status")
	w.expectNotSent("walrus")
}

func TestCheckoutKeepsLineEndings(t *testing.T) {
	w := newWorld(t, nil)
	w.git("init", "--quiet")
	w.git("config", "core.autocrlf", "true")
	w.commitFiles("first commit", files{"crlf.txt": "a\r\nb\r\n", "lf.txt": "a\nb\n"})
	w.shellOutput("true")
	output := w.shellOutput(`echo c >> crlf.txt; git checkout -q crlf.txt lf.txt; git reset -q --hard
		git status --short 2>/dev/null`)
	equal(t, output, "")
}

func TestCheckoutKeepsTheContentOfFilteredFiles(t *testing.T) {
	withAndWithoutASecret(t, files{".gitattributes": "*.dat filter=rot\n"}, func(t *testing.T, w world) {
		w.git("config", "filter.rot.clean", "tr a-z n-za-m")
		w.git("config", "filter.rot.smudge", "tr a-z n-za-m")
		w.commitFiles("old data", files{"it's 100%.dat": "old\n", "twin.dat": "real\n"})
		w.commitFiles("new data", files{"it's 100%.dat": "real\n"})
		output := w.shellOutput(`f="it's 100%.dat"; git status --short
			rm "$f"; git checkout -q "$f"; cat "$f"
			echo edited > "$f"; git stash -q; cat "$f"; git stash pop -q; cat "$f"
			git reset -q --hard; cat "$f"
			git mv "$f" moved.dat; git stash -q; git stash pop -q; cat moved.dat; git reset -q --hard
			git status --short`)
		equal(t, output, "real\nreal\nedited\nreal\nreal\n")

		// Only the user's filter could make an earlier version.
		output = w.shellOutput(`git checkout -q HEAD~; cat it*; git status --short; git checkout -q main`)
		contains(t, output, "keeps its current content\nreal\n")
		equal(t, strings.Count(output, "\n"), 2)
	})
}

func TestAFilteredFileThatTheUserLacksIsNotCheckedOutUnfiltered(t *testing.T) {
	w := newRepository(t, files{".gitattributes": "*.dat filter=rot\n"})
	w.git("config", "filter.rot.clean", "tr a-z n-za-m")
	w.git("config", "filter.rot.smudge", "tr a-z n-za-m")
	w.git("checkout", "--quiet", "-b", "art")
	w.commitFiles("add a logo", files{"logo.dat": "real\n"})
	w.git("checkout", "--quiet", "main")
	contains(t, w.shellOutput("git checkout art -- logo.dat || test ! -e logo.dat"),
		"logo.dat needs a filter that cannot run here",
	)
}

func TestFilesLeftOutOfTheSnapshotDoNotShowAsDeleted(t *testing.T) {
	w := newRepository(t, files{"a.txt": "a\n", ".env": "walrus\n", "large.bin": ""})
	mustSucceed(os.Truncate(w.Path("large.bin"), shadow.MaxFileSize+1))
	output := w.shellOutput(`git status --short; echo b > a.txt; git stash -q
		git reset -q --hard; git checkout -q .; ls -1A`)
	equal(t, output, ".git\na.txt\n")
}

func TestWithheldFilesAreNotInTheModelsHistory(t *testing.T) {
	t.Parallel()
	secrets := files{"deploy/.env": "walrus\n"}
	for name, prepare := range map[string]func(w world){
		"committed once and now ignored": func(w world) {
			w.commitFiles("oops", secrets)
			w.git("rm", "--quiet", "--cached", "deploy/.env")
			w.commitFiles("ignore it", files{".gitignore": ".env\n"})
		},
		"on another branch": func(w world) {
			w.git("checkout", "--quiet", "-b", "other")
			w.commitFiles("oops", secrets)
			w.git("checkout", "--quiet", "main")
		},
		"only in a reflog": func(w world) {
			w.commitFiles("oops", secrets)
			w.git("reset", "--quiet", "--hard", "HEAD~")
		},
		"in a stash": func(w world) {
			w.Write(".env", "walrus\n")
			w.git("stash", "--quiet", "--include-untracked")
		},
		"only staged": func(w world) {
			w.Write(".env", "walrus\n")
			w.git("add", ".env")
		},
		"added by a merge": func(w world) {
			w.git("checkout", "--quiet", "-b", "other")
			w.commitFiles("other", files{"b.txt": "b\n"})
			w.git("checkout", "--quiet", "main")
			w.git("merge", "--quiet", "--no-ff", "--no-commit", "other")
			w.commitFiles("merge", secrets)
			w.git("rm", "--quiet", "deploy/.env")
			w.git("commit", "--quiet", "--message=remove it")
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newRepository(t, files{"a.txt": "ordinary\n"})
			w.shellOutput("git log") // what this run caches must not vouch for later commits
			prepare(w)
			for range 2 { // the second run finds the copy in the cache
				contains(t, w.shellOutput("git log --all -p; "+dumpObjects), "+ordinary\n")
			}
			w.expectNotSent("walrus")
		})
	}
}

func TestIncludedFileKeepsItsHistory(t *testing.T) {
	w := newRepository(t, files{".npmrc": "fund=false\n", ".env": "walrus\n"})
	contains(t, w.shellOutput("git show HEAD:.npmrc"), "withheld")
	w.Configure("shadow.include = ['.npmrc']")
	contains(t, w.shellOutput("git log -p"), "+fund=false\n")
	w.expectNotSent("walrus")
}

func TestFileWithTheContentOfAWithheldOneSurvivesGit(t *testing.T) {
	w := newRepository(t, files{".env": "A=\n", ".env.example": "A=\n", "a/.env": "B=\n", "b/.env": ""})
	w.Write("untracked.txt", "B=\n")
	output := w.shellOutput(`: > empty; rm .env.example; git add -A; git stash -q; cat .env.example; git stash pop -q
		cat untracked.txt empty; git reset -q; rm empty; git checkout -q .env.example`)
	equal(t, output, "A=\nB=\n")
}

func TestLongHistoryWithASecretKeepsItsRecentPart(t *testing.T) {
	w := newRepository(t, files{"a.txt": "0\n", ".npmrc": "walrus\n"})
	w.git("checkout", "--quiet", "-b", "topic")
	var stream strings.Builder
	for i := range 1100 {
		stream.WriteString("commit refs/heads/topic\n")
		stream.WriteString("committer t <t@example.invalid> " + strconv.Itoa(2e9+i) + " +0000\n")
		stream.WriteString("data <<END\nstep\nEND\n")
		if i == 0 {
			stream.WriteString("from refs/heads/main\n")
		}
		stream.WriteString("M 100644 inline a.txt\ndata <<END\n" + strconv.Itoa(i) + "\nEND\n")
	}
	w.Write(".git/stream", stream.String())
	sandboxtest.Run(t, w.Dir, "sh", "-c", "git fast-import --quiet < .git/stream && git reset --quiet --hard")
	w.expectSameGit(plainStatus, "log -p -3 --skip=450", "diff main", "blame -s a.txt")
	equal(t, w.shellOutput("git rev-parse --is-shallow-repository; git log -p >/dev/null"), "true\n")
}

func TestNothingOfTheUsersRepositoryRunsOrIsCopied(t *testing.T) {
	project := files{"a.txt": "a\n", ".gitattributes": "* filter=f diff=d\n"}
	withAndWithoutASecret(t, project, func(t *testing.T, w world) {
		ran := filepath.Join(sandboxtest.Dir(t, nil), "ran")
		program := w.Path(".git/hooks/post-index-change")
		w.Write(".git/hooks/post-index-change", "#!/bin/sh\ntouch '"+ran+"'\ncat\n")
		mustSucceed(os.Chmod(program, 0o755))
		for _, key := range []string{"core.fsmonitor", "filter.f.clean", "filter.f.smudge", "diff.d.textconv"} {
			w.git("config", key, program)
		}
		const url = "https://narwhal@example.invalid/r"
		w.git("remote", "add", "origin", url)
		keys := []string{"branch.main.remote", "submodule.s.url", "http.extraHeader", "remote." + url + ".fetch"}
		for _, key := range keys {
			w.git("config", key, url)
		}
		w.Write("a.txt", "b\n")
		w.shellOutput("git config --list; git remote -v; git status; git commit --allow-empty -qam mine")
		equal(t, sandboxtest.Read(ran), sandboxtest.Missing)
		w.expectNotSent("narwhal")
	})
}

func TestCommandsRunWhenTheRepositoryIsBroken(t *testing.T) {
	w := newRepository(t, files{"a.txt": "a\n"})
	w.Write(".git/index", "damaged")
	w.Model.Then(sh("cat a.txt"), done)
	contains(t, w.vouch(wantOK, "run", "look"), "without a git repository")
	equal(t, w.lastMessage(1), "a\n[exit status 0]")
}
