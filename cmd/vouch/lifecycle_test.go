package main

import (
	"path/filepath"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestPauseAndResumeFromAnotherProcess(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"},
		sh("mkdir sub; cd sub; export N=1; echo b >> ../a.txt"),
		heldForever(done),
		sh("cat ../a.txt; echo $N $PWD"),
		done,
	)
	first, id := w.startUntil("using", "run", "change it")
	w.awaitRequests(2)
	contains(t, w.vouch(wantFailed, "resume", id), "being worked on")
	equal(t, w.vouchJSON(wantOK, "pause", id).State, "paused")
	_ = first.Wait()
	equal(t, w.vouchJSON(wantUnverified, "resume", id).Files, []string{"a.txt"})
	contains(t, w.lastMessage(3), "a\nb\n1 ")
}

func TestKilledRunResumesWithItsFilesAndHistory(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), sh("sleep 300"), sh("cat a.txt"), done)
	first, id := w.startUntil("shell sleep", "run", "change it")
	mustSucceed(first.Process.Kill())
	_ = first.Wait()
	equal(t, w.vouchJSON(wantOK, "show", id).State, "interrupted")
	equal(t, w.vouchJSON(wantUnverified, "resume", id).State, "proposed")
	contains(t, w.Model.Requests()[2].Body, "echo b", "this call was interrupted")
	contains(t, w.lastMessage(3), "a\nb\n[exit")
}

func TestARunCancelledDuringAToolCallTakesAFollowUp(t *testing.T) {
	both := oneStep(sh("sleep 300"), sh("touch never"))
	w := newWorld(t, files{"a.txt": "a\n"}, both, sh("echo b >> a.txt"), done)
	first, id := w.startUntil("shell sleep", "run", "change it")
	equal(t, w.vouchJSON(wantOK, "cancel", id).State, "cancelled")
	_ = first.Wait()
	// The scripted model refuses a history in which a call has no result.
	equal(t, w.vouchJSON(wantUnverified, "reply", id, "just add b").Files, []string{"a.txt"})
	equal(t, w.lastMessage(1), "just add b")
}

func TestRestartBeginsOnTheNewText(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), done, sh("echo c >> a.txt"), done)
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	w.Write("a.txt", "mine\n")
	contains(t, w.vouchJSON(wantUnverified, "restart", id).Diff, " mine\n+c\n")
	equal(t, w.vouchJSON(wantOK, "show", id).State, "rejected")
}

func TestReplyRevisesAndThenContinues(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"},
		sh("export N=7; echo b >> a.txt"),
		done,
		sh("echo $N >> a.txt"),
		done,
		sh("echo d >> a.txt"),
		done,
	)
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	contains(t, w.vouchJSON(wantUnverified, "reply", id, "and", "a number").Diff, " a\n+b\n+7\n")
	contains(t, w.Model.Requests()[2].Body, "change it", "and a number")
	w.vouchJSON(wantOK, "apply", id)
	w.Write("a.txt", "mine\n"+w.Read("a.txt"))
	contains(t, w.vouchJSON(wantUnverified, "reply", id, "and d").Diff, " a\n b\n 7\n+d\n")
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.Read("a.txt"), "mine\na\nb\n7\nd\n")
}

func TestEachLimitPausesAndResumeExtendsIt(t *testing.T) {
	t.Parallel()
	for reason, setting := range map[string]string{"steps": "steps = 2", "tokens": "tokens = 200"} {
		t.Run(reason, func(t *testing.T) {
			w := newWorld(t, files{"a.txt": ""}, sh("echo 1 >> a.txt"), sh("echo 2 >> a.txt"), done)
			w.Configure("model.price_input = 2\nmodel.price_output = 10\n[limits]\n" + setting)
			r := w.vouchJSON(wantFailed, "run", "count")
			equal(t, r.State, "paused")
			equal(t, r.Stop, reason)
			contains(t, w.vouch(wantUnverified, "resume", r.ID),
				"+1\n+2\n",
				"Used: 300 tokens in (0% cached), 30 out, costing 0.0009",
			)
		})
	}
}

func TestSlowTimeLimitPauses(t *testing.T) {
	w := newWorld(t, files{"a.txt": ""}, heldForever(done), done)
	w.Configure("limits.minutes = 1")
	r := w.vouchJSON(wantFailed, "run", "think")
	equal(t, r.Stop, "time")
	equal(t, w.vouchJSON(wantOK, "resume", r.ID).State, "answered")
}

func TestAttemptsAreAddedWhileChecksImprove(t *testing.T) {
	check := testCheck("for i in 1 2 3; do grep -q $i bad && echo not ok $i - t$i || echo ok $i - t$i; done")
	project := files{".vouch.toml": check, "bad": ""}
	w := newWorld(t, project, sh("echo 123 > bad"), done, sh("echo 12 > bad"), done, sh("echo none > bad"), done)
	w.Configure("limits.attempts = 2")
	equal(t, w.vouchJSON(wantOK, "run", "change it").Verdict, "passed")
}

func TestUndoRevertsOnlyItsOwnHunks(t *testing.T) {
	t.Parallel()
	for name, withGit := range map[string]bool{"in a plain folder": false, "in a repository": true} {
		t.Run(name, func(t *testing.T) {
			project := files{"a": "1\n\n\n\n2\n", "b": "b\n", "gone": "g\n"}
			w := newWorld(t, project, sh("sed -i s/1/one/ a; rm gone; echo n > new"), done)
			if withGit {
				sandboxtest.Commit(t, w.Dir)
			}
			id := w.vouchJSON(wantUnverified, "run", "change it").ID
			w.vouchJSON(wantOK, "apply", id)
			w.Write("a", "ONE\n\n\n\ntwo\n")
			contains(t, w.vouch(wantFailed, "undo", id), "conflict in a")
			equal(t, w.Read("new"), "n\n")
			w.Write("a", "one\n\n\n\ntwo\n")
			w.Write("b", "mine\n")
			w.vouchJSON(wantOK, "undo", id)
			equal(t, w.Read("a"), "1\n\n\n\ntwo\n")
			equal(t, w.Read("b"), "mine\n")
			equal(t, w.Read("gone"), "g\n")
			equal(t, w.Read("new"), sandboxtest.Missing)
		})
	}
}

func TestAPartIsCheckedBeforeItIsApplied(t *testing.T) {
	check := testCheck("if grep -q use a && ! grep -q def b; then echo not ok 1 - t; exit 1; fi; echo ok 1 - t")
	project := files{".vouch.toml": check, "a": twoHunkText("1", "2"), "b": ""}
	w := newWorld(t, project, sh("sed -i 's/1/one/; s/2/use/' a; echo def > b"), done)
	id := w.vouchJSON(wantOK, "run", "change it").ID
	contains(t, w.vouch(wantFailed, "apply", id, "--only", "a"), "that part by itself failed")
	contains(t, w.vouch(wantUsageError, "apply", id, "--only", "a:3"), "a has no hunk 3")
	equal(t, w.vouchJSON(wantOK, "show", id).Files, []string{"a", "b"})
	equal(t, w.vouchJSON(wantOK, "apply", id, "--only", "a:1").Verdict, "passed")
	equal(t, w.Read("a")+w.Read("b"), twoHunkText("one", "2"))
}

func TestADraftCanBeAppliedWhileItsChecksRun(t *testing.T) {
	project := files{".vouch.toml": testCheck("sleep 300"), "a": "a\n"}
	w := newWorld(t, project, sh("echo b >> a"), done)
	first, id := w.startUntil("checking", "run", "change it")
	contains(t, w.vouch(wantOK, "show", id), "+b\n", "the checks are still running", "without waiting")
	r := w.vouchJSON(wantOK, "apply", id)
	_ = first.Wait()
	equal(t, r.State, "applied")
	equal(t, r.Verdict, "unverified")
	equal(t, w.Read("a"), "a\nb\n")
}

func TestPruningRemovesFinishedRunsAndKeepsWaitingOnes(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		days    int
		setting string
	}{
		"by age":  {days: 31},
		"by size": {days: 1, setting: "history.mib = 1"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"a": "a\n"},
				sh("echo only-in-the-old-run > a"),
				done,
				sh("echo b > a"),
				done,
				sh("seq 400000 > a"),
				done,
				done,
			)
			old := w.vouchJSON(wantUnverified, "run", "old").ID
			waiting := w.vouchJSON(wantUnverified, "run", "waiting").ID
			w.vouchJSON(wantOK, "reject", old)
			w.backdate(old, c.days)
			w.backdate(waiting, 400)
			w.vouchJSON(wantUnverified, "run", "large")
			w.Configure(c.setting)
			w.makePruningDue()
			w.vouchJSON(wantOK, "run", "nothing")
			contains(t, w.vouch(wantUsageError, "show", old), "there is no run")
			equal(t, sandboxtest.Grep(w.State, "only-in-the-old-run"), []string(nil))
			w.vouchJSON(wantOK, "apply", waiting)
			equal(t, w.Read("a"), "b\n")
		})
	}
}

func TestARevisedProposalIsNotAppliedUnseen(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo seen >> a.txt"), done, sh("echo unseen >> a.txt"), done)
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	e := w.Editor(lsptest.VSCode)
	e.Open("a.txt")
	review, _ := e.Review("a.txt")
	w.vouchJSON(wantUnverified, "reply", id, "more")
	for _, file := range []string{"a.txt", review} {
		e.Pick("Apply", file, 0)
		e.AwaitMessage("review it again")
	}
	equal(t, e.Text("a.txt"), "a\n")
	e.Review("a.txt")
	e.Pick("Apply", "a.txt", 0)
	e.AwaitMessage("applied")
	equal(t, e.Text("a.txt"), "a\nseen\nunseen\n")
}

func TestPruningKeepsWhatRunsReferTo(t *testing.T) {
	project := files{"a.txt": "a\n", "b.txt": "b\n"}
	w := newWorld(t, project, sh("echo A > a.txt"), done, sh("echo B > b.txt"), done, done)
	applied := w.vouchJSON(wantUnverified, "run", "change a").ID
	w.vouchJSON(wantOK, "apply", applied)
	waiting := w.vouchJSON(wantUnverified, "run", "change b").ID

	objects := must(filepath.Glob(filepath.Join(w.State, "vouch/projects/*/objects")))[0]
	orphan := filepath.Join(objects, "00", "orphan")
	sandboxtest.Write(t, orphan, "nothing refers to this")
	w.makePruningDue()
	w.vouch(wantOK, "run", "change nothing")
	equal(t, sandboxtest.Read(orphan), sandboxtest.Missing)

	w.vouchJSON(wantOK, "apply", waiting)
	w.vouchJSON(wantOK, "undo", applied)
	equal(t, w.Read("a.txt"), "a\n")
	equal(t, w.Read("b.txt"), "B\n")
}
