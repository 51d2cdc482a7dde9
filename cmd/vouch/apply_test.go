package main

// These tests hold that apply and undo are transactions, which keep modes and names.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

func TestOfTwoAppliesAtOnceTheOneThatSucceedsIsWritten(t *testing.T) {
	w := newWorld(t, files{"a.txt": "old\n"}, sh("echo first > a.txt"), done, sh("echo second > a.txt"), done)
	ids := map[string]string{
		"first\n":  w.vouchJSON(wantUnverified, "run", "one").ID,
		"second\n": w.vouchJSON(wantUnverified, "run", "two").ID,
	}
	for range 8 {
		applies := map[string]*exec.Cmd{}
		for text, id := range ids {
			applies[text] = w.Command("apply", id)
			mustSucceed(applies[text].Start())
		}
		var succeeded []string
		for text, cmd := range applies {
			if cmd.Wait() == nil {
				succeeded = append(succeeded, text)
			}
		}
		equal(t, succeeded, []string{w.Read("a.txt")})
		w.vouchJSON(wantOK, "undo", ids[w.Read("a.txt")])
	}
}

func TestFilesFoldersAndLinksTakeOneAnothersPlaces(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"file to folder": "rm file; mkdir file; echo new > file/new",
		"folder to file": "rm -r folder; echo new > folder",
		"link to folder": "rm link; mkdir link; echo new > link/a",
		"folder to link": "mv folder moved; ln -s moved folder",
		"file to link":   "rm file; ln -s folder file",
	} {
		t.Run(name, func(t *testing.T) {
			project := files{"file": "file\n", "folder/a": "a\n", "folder/deep/b": "b\n"}
			w := newWorld(t, project, sh(command), done)
			byHand := newExtraWorld(t, project)
			for _, each := range []world{w, byHand} {
				mustSucceed(os.Symlink("folder", each.Path("link")))
			}
			before := w.tree()
			sandboxtest.Run(t, byHand.Dir, "sh", "-c", command)
			id := w.vouchJSON(wantUnverified, "run", "swap them").ID
			w.vouchJSON(wantOK, "apply", id)
			equal(t, w.tree(), byHand.tree())
			w.vouchJSON(wantOK, "undo", id)
			equal(t, w.tree(), before)
		})
	}
}

func TestAFolderThatHoldsIgnoredFilesIsNotReplaced(t *testing.T) {
	w := newWorld(t, files{"dir/a": "a\n", "dir/.env": "A=1\n"}, sh("rm -r dir; echo new > dir"), done)
	before := w.tree()
	contains(t, w.vouch(wantFailed, "apply", w.vouchJSON(wantUnverified, "run", "flatten it").ID), "dir/.env is in it")
	equal(t, w.tree(), before)
}

func TestModesSurviveAMoveAnEditAndAnUndo(t *testing.T) {
	project := files{"private": "1\n", "deleted": "2\n", "locked": "3\n", "vault/key.txt": "4\n"}
	w := newWorld(t, project,
		sh("mv private renamed; rm deleted; mv vault safe"),
		editStep("locked", "3", "three"),
		done,
	)
	w.chmod("private", 0o600)
	w.chmod("deleted", 0o640)
	w.chmod("locked", 0o444)
	w.chmod("vault", 0o700)
	before := w.tree()
	id := w.vouchJSON(wantUnverified, "run", "tidy up").ID
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.perm("renamed"), "600")
	equal(t, w.perm("locked"), "444")
	equal(t, w.perm("safe"), "700")
	equal(t, w.Read("locked"), "three\n")
	w.vouchJSON(wantOK, "undo", id)
	equal(t, w.tree(), before)
}

func TestAnEditKeepsSpecialBitsAndExtendedAttributes(t *testing.T) {
	w := newWorld(t, files{"tool": "a\n"}, sh("echo b >> tool"), done)
	w.chmod("tool", 0o755|os.ModeSetgid)
	// Not every file system has attributes, and on the others the bits are still tested.
	hasAttributes := unix.Setxattr(w.Path("tool"), "user.origin", []byte("kept"), 0) == nil
	w.vouchJSON(wantOK, "apply", w.vouchJSON(wantUnverified, "run", "change it").ID)
	equal(t, must(os.Stat(w.Path("tool"))).Mode().String(), "grwxr-xr-x")
	if hasAttributes {
		value := make([]byte, 10)
		size := must(unix.Getxattr(w.Path("tool"), "user.origin", value))
		equal(t, string(value[:size]), "kept")
	}
}

func TestTheUserIsToldWhenAHardLinkIsBroken(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), done)
	mustSucceed(os.Link(w.Path("a.txt"), w.Path("twin.txt")))
	contains(t, w.vouch(wantOK, "apply", w.vouchJSON(wantUnverified, "run", "change it").ID), "a.txt was a hard link")
	equal(t, w.Read("a.txt")+w.Read("twin.txt"), "a\nb\n"+"a\n")
}

func TestNamesThatAreNotUTF8AreAppliedAndUndone(t *testing.T) {
	w := newWorld(t, nil, sh(`echo b >> $'caf\xe9'; mkdir $'d\xff'; echo new > $'d\xff/n\xfe'`), done)
	w.Dir += "-\xe9"
	w.Write("caf\xe9", "a\n")
	before := w.tree()
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.Read("caf\xe9")+w.Read("d\xff/n\xfe"), "a\nb\nnew\n")
	w.vouchJSON(wantOK, "undo", id)
	equal(t, w.tree(), before)
}

func TestAnApplyCanBeUndoneAfterAQuestion(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), done, modeltest.Say("Because."))
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.vouchJSON(wantOK, "reply", id, "why?").State, "answered")
	contains(t, w.vouch(wantOK, "undo", id), "is undone in a.txt")
	equal(t, w.Read("a.txt"), "a\n")
	equal(t, w.vouchJSON(wantOK, "show", id).State, "undone")
}

func TestEachApplyOfARunIsUndoneNewestFirst(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), done, sh("echo c >> a.txt; touch new"), done)
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	w.vouchJSON(wantOK, "apply", id)
	w.vouchJSON(wantUnverified, "reply", id, "more")
	w.vouchJSON(wantOK, "apply", id)
	r := w.vouchJSON(wantOK, "undo", id)
	equal(t, r.State, "applied")
	equal(t, r.Files, []string{"a.txt"})
	equal(t, w.Read("a.txt"), "a\nb\n")
	equal(t, w.Read("new"), sandboxtest.Missing)
	equal(t, w.vouchJSON(wantOK, "undo", id).State, "undone")
	equal(t, w.Read("a.txt"), "a\n")
	contains(t, w.vouch(wantFailed, "undo", id), "has no apply to undo")
	equal(t, w.vouchJSON(wantOK, "apply", id).State, "applied")
	equal(t, w.Read("a.txt"), "a\nb\n")
}

func TestUndoingAnEarlierApplyKeepsAWaitingProposalAndMakesItsVerdictStale(t *testing.T) {
	project := files{".vouch.toml": passingCheck, "a.txt": "a\n"}
	w := newWorld(t, project, sh("echo b >> a.txt"), done, sh("touch new"), done)
	id := w.vouchJSON(wantOK, "run", "change it", "--apply").ID
	w.vouchJSON(wantOK, "reply", id, "more")
	r := w.vouchJSON(wantOK, "undo", id)
	equal(t, r.State, "proposed")
	equal(t, r.Verdict, "unverified")
	equal(t, r.Files, []string{"new"})
	equal(t, w.Read("a.txt"), "a\n")
}

func TestTheStateShownIsTheStateOfTheFiles(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n", "gone": "g\n"}, sh("echo b >> a.txt; rm gone; touch new"), done)
	before := w.tree()
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	w.vouchJSON(wantOK, "apply", id)
	mustSucceed(os.Remove(w.Path("new")))
	contains(t, w.vouch(wantOK, "show", id), "is partly undone")
	equal(t, w.vouchJSON(wantOK, "undo", id).State, "undone")
	equal(t, w.tree(), before)
}

func TestARestartThatCannotBeginKeepsTheOldProposal(t *testing.T) {
	w := newWorld(t, files{"a.txt": "a\n"}, sh("echo b >> a.txt"), done, modeltest.Fail(401, "no"))
	id := w.vouchJSON(wantUnverified, "run", "change it").ID
	moved := w
	moved.World = new(*w.World)
	moved.Dir += "-moved"
	mustSucceed(os.Rename(w.Dir, moved.Dir))
	contains(t, moved.vouch(wantFailed, "restart", id), "the project is no longer at "+w.Dir)
	mustSucceed(os.Rename(moved.Dir, w.Dir))
	contains(t, w.vouch(wantUsageError, "restart", id), "VOUCH_API_KEY")
	equal(t, w.vouchJSON(wantOK, "apply", id).State, "applied")
	equal(t, w.Read("a.txt"), "a\nb\n")
}

// newKilledApply leaves a run as a kill between two renames does. The slow tests kill real ones.
func newKilledApply(t *testing.T) (w world, id string, before []string) {
	project := files{"a.txt": "a\n", "dir/b.txt": "b\n"}
	w = newWorld(t, project, sh("echo 1 >> a.txt; echo 2 >> dir/b.txt; mkdir new; echo 3 > new/c.txt"), done)
	before = w.tree()
	id = w.vouchJSON(wantUnverified, "run", "change it").ID
	w.vouchJSON(wantOK, "apply", id)

	// Drop the journal's last event, and put two of the files back to before their rename.
	events := must(record.ReadJournal(w.journalPath(id)))
	mustSucceed(os.Truncate(w.journalPath(id), events[len(events)-2].End))
	w.Write("dir/b.txt", "b\n")
	w.Write("dir/"+shadow.TemporaryName("dir/b.txt"), "b\n2\n")
	mustSucceed(os.Rename(w.Path("new/c.txt"), w.Path(shadow.TemporaryName("new/c.txt"))))
	equal(t, w.vouchJSON(wantOK, "show", id).State, "applying")
	return w, id, before
}

func TestNothingStaysOfAKilledApplyThatIsUndoneOrRejected(t *testing.T) {
	t.Parallel()
	for _, command := range []string{"undo", "reject"} {
		t.Run(command, func(t *testing.T) {
			w, id, before := newKilledApply(t)
			equal(t, w.vouchJSON(wantOK, command, id).State, "undone")
			equal(t, w.tree(), before)
		})
	}
}

func TestAKilledApplyIsFinishedAndCanThenBeUndone(t *testing.T) {
	w, id, before := newKilledApply(t)
	w.vouchJSON(wantOK, "apply", id)
	equal(t, len(w.tree()), 5)
	equal(t, w.Read("dir/b.txt")+w.Read("new/c.txt"), "b\n2\n3\n")
	w.vouchJSON(wantOK, "undo", id)
	equal(t, w.tree(), before)
}

func TestARunWithAnEmptyJournalCanBeRemoved(t *testing.T) {
	w := newWorld(t, nil, done)
	id := w.vouchJSON(wantOK, "run", "look").ID
	mustSucceed(os.Truncate(w.journalPath(id), 0))
	w.vouch(wantOK, "reject", id)
	contains(t, w.vouch(wantUsageError, "show", id), "there is no run")
}

func TestADamagedJournalIsListedAndDoesNotBlockPruning(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(journal string) string{
		"a broken line": func(journal string) string {
			return strings.Replace(journal, `"kind":"said"`, "\x00\x00", 1)
		},
		"a broken first line":         func(journal string) string { return "?" + journal },
		"an event without its fields": func(journal string) string { return journal + `{"kind":"said"}` + "\n" },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"a": "a\n"}, sh("echo only-in-the-damaged-run > a"), done, done, done)
			started := time.Now()
			damaged := w.vouchJSON(wantUnverified, "run", "change it").ID
			old := w.vouchJSON(wantOK, "run", "old").ID
			w.backdate(old, 400)
			sandboxtest.Write(t, w.journalPath(damaged), damage(sandboxtest.Read(w.journalPath(damaged))))
			w.makePruningDue()
			w.vouchJSON(wantOK, "run", "prune")
			contains(t, w.vouch(wantUsageError, "show", old), "there is no run")
			list := w.vouch(wantOK, "list")
			contains(t, list, "damaged")
			// The month may change while the test runs.
			dated := fmt.Sprintf("%s  (%s|%s)", damaged, started.Format("Jan"), time.Now().Format("Jan"))
			if !regexp.MustCompile(dated).MatchString(list) {
				t.Errorf("no %q in:\n%s", dated, list)
			}
			contains(t, w.vouch(wantFailed, "apply", damaged), "is damaged: `vouch reject "+damaged+"` removes the run")
			// Its content is kept, for whoever repairs the journal by hand.
			equal(t, len(sandboxtest.Grep(filepath.Join(w.State, "vouch/projects"), "only-in-the-damaged-run")), 1)
			w.vouch(wantOK, "reject", damaged)
			contains(t, w.vouch(wantUsageError, "show", damaged), "there is no run")
		})
	}
}

// newHalfRejectedProposal returns a world whose run has proposed two hunks, of which the user has rejected the first.
func newHalfRejectedProposal(t *testing.T, later ...modeltest.Step) (w world, id string) {
	project := files{".vouch.toml": passingCheck, "a.txt": twoHunkText("1", "2")}
	w = newWorld(t, project, sh("sed -i 's/1/one/; s/2/two/' a.txt"), done)
	w.Model.Then(later...)
	r := w.vouchJSON(wantOK, "run", "spell them")
	e := w.Editor(lsptest.VSCode)
	e.Call("vouch/pick", object{
		"run":      r.ID,
		"approval": r.Approval.ID,
		"path":     "a.txt",
		"hunk":     1,
		"accepted": false,
	}, nil)
	e.Quit()
	return w, r.ID
}

func TestARejectedHunkStaysRejectedInAnotherProcess(t *testing.T) {
	w, id := newHalfRejectedProposal(t)
	var review struct{ Files []struct{ Rejected []int } }
	w.Editor(lsptest.VSCode).Call("vouch/review", object{"run": id}, &review)
	equal(t, review.Files[0].Rejected, []int{1})
	contains(t, w.vouch(wantOK, "show", id), "rejected in a review, and so not applied: a.txt:1")
	w.vouchJSON(wantOK, "apply", id)
	equal(t, w.Read("a.txt"), twoHunkText("1", "two"))
}

func TestARevisionLeavesOutTheRejectedHunkAndTheModelIsTold(t *testing.T) {
	t.Parallel()
	for name, command := range map[string]string{
		"the model leaves it out":  "echo 3 >> a.txt",
		"the model writes it anew": "echo 3 >> a.txt; sed -i s/1/one/ a.txt",
	} {
		t.Run(name, func(t *testing.T) {
			w, id := newHalfRejectedProposal(t, sh(command), done)
			w.vouchJSON(wantOK, "reply", id, "add a third")
			contains(t, w.lastMessage(2), "add a third", "The user has rejected", "-1\n+one\n")
			w.vouchJSON(wantOK, "apply", id)
			equal(t, w.Read("a.txt"), twoHunkText("1", "two")+"3\n")
		})
	}
}
