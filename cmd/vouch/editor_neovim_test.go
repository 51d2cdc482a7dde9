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
	project["gcd.py"] = gcd["gcd.py"]
	w := newWorld(t, project)
	model := &editorModel{}
	w.Model.Otherwise(model.answer)
	w.onPath()
	s, _ := w.neovim("nvim", file)
	return s, model
}

// ex gives Neovim a command.
func (s screen) ex(command string) screen { return s.press(":"+command, "Enter") }

// reviewOf gives an instruction, and opens the review once its run has said this.
func (s screen) reviewOf(instruction, outcome string) screen {
	s.ex("Vouch do " + instruction).see(outcome)
	s.ex("Vouch review").see("accepted")
	return s
}

// startHeld starts a run whose answer the model holds back.
func (s screen) startHeld(name string) {
	s.ex("Vouch do wait for " + name)
	<-s.Model.Asked
}

func TestNeovimKeepsARejectedHunkOverARestart(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	s.reviewOf("spell notes.txt", "notes.txt: passed").press("x").see(`(?s)one +✗ rejected.*two +✓ accepted`)
	s.ex("qall!").awaitExit()

	again, _ := s.neovim("nvim", "notes.txt")
	again.ex("Vouch review").see(`(?s)one +✗ rejected.*two +✓ accepted`)
	again.press("q").ex("Vouch apply").see("applied notes.txt")
	equal(t, s.Read("notes.txt"), twoLines("1", "two"))
}

func TestNeovimKeepsARejectedHunkOutOfARevision(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	// Keys that are typed ahead each see the pick before them.
	s.reviewOf("spell notes.txt", "notes.txt: passed").press("xxGx").see(`(?s)one +✓ accepted.*two +✗ rejected`)
	s.ex("Vouch reply add a file too").see("2 files: passed")
	checkRejectionWasTold(t, s.Model)
	s.ex("Vouch review").see(`new: added.txt`)
	s.press("A").see("applied 2 files")
	equal(t, []string{s.Read("notes.txt"), s.Read("added.txt")}, []string{twoLines("one", "2"), ""})
}

func TestNeovimAppliesTheGoodPartOfAFailedDraft(t *testing.T) {
	s, _ := notesInNeovim(t, "draft.txt")
	s.reviewOf("break the draft", "draft.txt: failed").press("A").see("cannot be done")
	s.press("XA").see("every hunk is rejected")
	s.press("GxA").see("applied draft.txt")
	equal(t, s.Read("draft.txt"), twoLines("1", "two"))
}

func TestNeovimRefusesAReviewThatWasRevisedElsewhere(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	id := s.json(0, "run", "spell notes.txt").ID
	s.ex("Vouch review").see("accepted")
	s.json(0, "reply", id, "add a file too")
	s.press("A").see("revised or answered")
	equal(t, []string{s.Read("notes.txt"), s.Read("added.txt")}, []string{twoLines("1", "2"), sandboxtest.Missing})
}

func TestNeovimAsksWhichRunIsMeant(t *testing.T) {
	s, model := notesInNeovim(t, "notes.txt")
	s.startHeld("older")
	s.startHeld("newer")
	s.press(s.ex("Vouch cancel").see(`(\d): do: wait for older`)[1], "Enter").see("Vouch: cancelled")
	model.release("newer")
	s.see("nothing changed")
	s.ex("Vouch runs").see(`answered .*wait for newer\n.*cancelled .*wait for older`)
}

func TestNeovimListActsOnTheRunUnderTheCursorOrOnNone(t *testing.T) {
	s, model := notesInNeovim(t, "notes.txt")
	s.startHeld("older")
	s.ex("Vouch runs").see("running .*wait for older")
	// The new run takes the first line, where the cursor was.
	s.startHeld("newer")
	s.see(`running .*wait for newer\n.*running .*wait for older`)
	s.ex("Vouch cancel").see(`running .*wait for newer\n.*cancelled .*wait for older`)
	s.ex("Vouch cancel").see("cannot be done with this run")
	// A session that is restored has the plugin's buffers by name alone.
	s.ex("new vouch://log/restored").ex("Vouch cancel").see("no run under the cursor")
	model.release("newer")
	s.see(`answered .*wait for newer`)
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
			s.ex("Vouch do change three files").see("3 files: passed")
			s.ex("Vouch apply").see("applied 3 files")
			equal(t, disk(), []string{"after\n", "new\n", sandboxtest.Missing})
			s.ex("Vouch runs").see(`applied .*change three files`)
			s.ex("wincmd k | buffer edited.txt").press(c.keys).see(c.state + ` .*change three files`)
			s.ex("Vouch undo").see(`\w{8}  undone .*change three files`)
			equal(t, disk(), before)
			s.ex("echo 'modified:' len(getbufinfo({'bufmodified': 1, 'buflisted': 1}))").see("modified: 0")
			// The server knows of the save too: it lets a terminal write the file.
			s.text(0, "apply", s.see(`(\w{8})  undone`)[1])
		})
	}
}

func TestNeovimRemovesADamagedRun(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	journal := filepath.Join(s.State, "vouch/runs", s.json(0, "run", "say nothing").ID, "journal.jsonl")
	sandboxtest.Write(t, journal, sandboxtest.Read(journal)+"not JSON\nnor this\n")
	s.ex("Vouch runs").see("damaged .*say nothing")
	s.press("m").see("1: Remove")
	s.press("1", "Enter").see("There is no run here yet")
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
		s.ex(c.buffer).ex("Vouch " + c.command).see(c.question)
		s.press("Escape")
	}
	s.see("There is no run here yet")
	s.ex("Vouch translate go").press("gcd.py", "Enter").see(`running .*translate gcd.py to go`)
	s.ex("Vouch cancel").see("Vouch: cancelled")
}

func TestNeovimSavesAndTranslatesAnUnnamedBuffer(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	s.ex("enew").press("idef twice(n: int) -> int: return 2 * n", "Escape")
	s.ex("Vouch translate go").see("Save this buffer as")
	s.press("gcd.py", "Enter").see("not saved: E13")
	s.ex("Vouch translate go").press("twice.py", "Enter").see("twice was received")
	checkOnlyTwiceWasSent(t, s.Model)
	equal(t, s.Read("gcd.py"), gcd["gcd.py"])
}
