package main

import (
	"os"
	"path/filepath"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

// notesInNeovim starts Neovim with the plugin, on a file of notesProject.
func notesInNeovim(t *testing.T, file string) (screen, *editorModel) {
	project := notesProject()
	project["gcd.py"] = gcdProject["gcd.py"]
	w := newWorld(t, project)
	model := &editorModel{}
	w.Model.Otherwise(model.answer)
	w.putVouchOnPath()
	s, _ := w.startNeovim("nvim", file)
	return s, model
}

// exCommand gives Neovim a command.
func (s screen) exCommand(command string) screen {
	return s.press(":"+command, "Enter")
}

// openReview gives an instruction, and opens the review once its run has said this.
func (s screen) openReview(instruction, outcome string) screen {
	s.exCommand("Vouch do " + instruction).waitFor(outcome)
	s.exCommand("Vouch review").waitFor("accepted")
	return s
}

// startHeldRun starts a run whose answer the model holds back.
func (s screen) startHeldRun(name string) {
	s.exCommand("Vouch do wait for " + name)
	<-s.Model.Asked
}

func TestNeovimKeepsARejectedHunkOverARestart(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	s.openReview("spell notes.txt", "notes.txt: passed").press("x").waitFor(`(?s)one +✗ rejected.*two +✓ accepted`)
	s.exCommand("qall!").awaitExit()

	again, _ := s.startNeovim("nvim", "notes.txt")
	again.exCommand("Vouch review").waitFor(`(?s)one +✗ rejected.*two +✓ accepted`)
	again.press("q").exCommand("Vouch apply").waitFor("applied notes.txt")
	equal(t, s.Read("notes.txt"), twoLines("1", "two"))
}

func TestNeovimKeepsARejectedHunkOutOfARevision(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	// Keys that are typed ahead each see the pick before them.
	s.openReview("spell notes.txt", "notes.txt: passed").press("xxGx").waitFor(`(?s)one +✓ accepted.*two +✗ rejected`)
	s.exCommand("Vouch reply add a file too").waitFor("2 files: passed")
	checkRejectionWasSent(t, s.Model)
	s.exCommand("Vouch review").waitFor(`new: added.txt`)
	s.press("A").waitFor("applied 2 files")
	equal(t, s.Read("notes.txt"), twoLines("one", "2"))
	equal(t, s.Read("added.txt"), "")
}

func TestNeovimAppliesTheGoodPartOfAFailedDraft(t *testing.T) {
	s, _ := notesInNeovim(t, "draft.txt")
	s.openReview("break the draft", "draft.txt: failed").press("A").waitFor("cannot be done")
	s.press("XA").waitFor("every hunk is rejected")
	s.press("GxA").waitFor("applied draft.txt")
	equal(t, s.Read("draft.txt"), twoLines("1", "two"))
}

func TestNeovimRefusesAReviewThatWasRevisedElsewhere(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	id := s.vouchJSON(wantOK, "run", "spell notes.txt").ID
	s.exCommand("Vouch review").waitFor("accepted")
	s.vouchJSON(wantOK, "reply", id, "add a file too")
	s.press("A").waitFor("revised or answered")
	equal(t, s.Read("notes.txt"), twoLines("1", "2"))
	equal(t, s.Read("added.txt"), sandboxtest.Missing)
}

func TestNeovimAsksWhichRunIsMeant(t *testing.T) {
	s, model := notesInNeovim(t, "notes.txt")
	s.startHeldRun("older")
	s.startHeldRun("newer")
	s.press(s.exCommand("Vouch cancel").waitFor(`(\d): do: wait for older`)[1], "Enter").waitFor("Vouch: cancelled")
	model.release("newer")
	s.waitFor("nothing changed")
	s.exCommand("Vouch runs").waitFor(`answered .*wait for newer\n.*cancelled .*wait for older`)
}

func TestNeovimListActsOnTheRunUnderTheCursorOrOnNone(t *testing.T) {
	s, model := notesInNeovim(t, "notes.txt")
	s.startHeldRun("older")
	s.exCommand("Vouch runs").waitFor("running .*wait for older")
	// The new run takes the first line, where the cursor was.
	s.startHeldRun("newer")
	s.waitFor(`running .*wait for newer\n.*running .*wait for older`)
	s.exCommand("Vouch cancel").waitFor(`running .*wait for newer\n.*cancelled .*wait for older`)
	s.exCommand("Vouch cancel").waitFor("cannot be done with this run")
	// A session that is restored has the plugin's buffers by name alone.
	s.exCommand("new vouch://log/restored").exCommand("Vouch cancel").waitFor("no run under the cursor")
	model.release("newer")
	s.waitFor(`answered .*wait for newer`)
}

func TestNeovimUndoFinishesWhatTheEditorsUndoHasBegun(t *testing.T) {
	for name, c := range map[string]struct{ keys, state string }{
		"unsaved":       {"u:call delete('created.txt')\r", "partly undone"},
		"saved":         {"u:write\r", "partly undone"},
		"in a new file": {":edit created.txt\ru", "applied"},
	} {
		t.Run(name, func(t *testing.T) {
			s, _ := notesInNeovim(t, "edited.txt")
			disk := func() []string {
				return []string{s.Read("edited.txt"), s.Read("created.txt"), s.Read("deleted.txt")}
			}
			before := disk()
			s.exCommand("Vouch do change three files").waitFor("3 files: passed")
			s.exCommand("Vouch apply").waitFor("applied 3 files")
			equal(t, disk(), []string{"after\n", "new\n", sandboxtest.Missing})
			s.exCommand("Vouch runs").waitFor(`applied .*change three files`)
			s.exCommand("wincmd k | buffer edited.txt").press(c.keys).waitFor(c.state + ` .*change three files`)
			s.exCommand("Vouch undo").waitFor(`\w{8}  undone .*change three files`)
			equal(t, disk(), before)
			s.exCommand("echo 'modified:' len(getbufinfo({'bufmodified': 1, 'buflisted': 1}))").waitFor("modified: 0")
			// The server knows of the save too: it lets a terminal write the file.
			s.vouch(wantOK, "apply", s.waitFor(`(\w{8})  undone`)[1])
		})
	}
}

func TestNeovimRemovesADamagedRun(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	journal := filepath.Join(s.State, "vouch/runs", s.vouchJSON(wantOK, "run", "say nothing").ID, "journal.jsonl")
	sandboxtest.Write(t, journal, sandboxtest.Read(journal)+"not JSON\nnor this\n")
	s.exCommand("Vouch runs").waitFor("damaged .*say nothing")
	s.press("m").waitFor("1: Remove")
	s.press("1", "Enter").waitFor("There is no run here yet")
	_, err := os.Stat(journal)
	equal(t, os.IsNotExist(err), true)
}

func TestNeovimAsksForCodeInABufferThatIsNoFile(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	for _, c := range []struct{ buffer, command, question string }{
		{"enew", "translate go", "Translate which file"},
		{"enew | setlocal buftype=nofile", "refactor", "Refactor which file"},
		{"terminal cat", "test", "Write tests for which file"},
		{"edit .", "explain", "Explain which file"},
		{"Vouch runs", "translate java", "Translate which file"},
	} {
		s.exCommand(c.buffer).exCommand("Vouch " + c.command).waitFor(c.question)
		s.press("Escape")
	}
	s.waitFor("There is no run here yet")
	s.exCommand("Vouch translate go").press("gcd.py", "Enter").waitFor(`running .*translate gcd.py to go`)
	s.exCommand("Vouch cancel").waitFor("Vouch: cancelled")
}

func TestNeovimSavesAndTranslatesAnUnnamedBuffer(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	s.exCommand("enew").press("idef twice(n: int) -> int: return 2 * n", "Escape")
	s.exCommand("Vouch translate go").waitFor("Save this buffer as")
	s.press("gcd.py", "Enter").waitFor("not saved: E13")
	s.exCommand("Vouch translate go").press("twice.py", "Enter").waitFor("twice was received")
	checkOnlyTwiceWasSent(t, s.Model)
	equal(t, s.Read("gcd.py"), gcdProject["gcd.py"])
}
