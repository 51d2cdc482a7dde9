package main

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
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
	return w.startNeovim("nvim", file), model
}

// openReview gives an instruction, waits for the outcome to be shown, and opens the review.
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

	again := s.startNeovim("nvim", "notes.txt")
	again.exCommand("Vouch review").waitFor(`(?s)one +✗ rejected.*two +✓ accepted`)
	again.press("q").exCommand("Vouch apply").waitFor("applied notes.txt")
	equal(t, s.Read("notes.txt"), twoHunkText("1", "two"))
}

func TestNeovimKeepsARejectedHunkOutOfARevision(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	// Keys that are typed ahead each see the pick before them.
	s.openReview("spell notes.txt", "notes.txt: passed")
	s.press("xxGx").waitFor(`(?s)one +✓ accepted.*two +✗ rejected`)
	s.exCommand("Vouch reply add a file too").waitFor("2 files: passed")
	checkRejectionWasSent(t, s.Model)
	s.exCommand("Vouch review").waitFor(`new: added.txt`)
	s.press("A").waitFor("applied 2 files")
	equal(t, s.Read("notes.txt"), twoHunkText("one", "2"))
	equal(t, s.Read("added.txt"), "")
}

func TestNeovimAppliesTheGoodPartOfAFailedDraft(t *testing.T) {
	s, _ := notesInNeovim(t, "draft.txt")
	s.openReview("break the draft", "draft.txt: failed").press("A").waitFor("cannot be done")
	s.press("XA").waitFor("every hunk is rejected")
	s.press("GxA").waitFor("applied draft.txt")
	equal(t, s.Read("draft.txt"), twoHunkText("1", "two"))
}

func TestNeovimRefusesAReviewThatWasRevisedElsewhere(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	id := s.vouchJSON(wantOK, "run", "spell notes.txt").ID
	s.exCommand("Vouch review").waitFor("accepted")
	s.vouchJSON(wantOK, "reply", id, "add a file too")
	s.press("A").waitFor("revised or answered")
	equal(t, s.Read("notes.txt"), twoHunkText("1", "2"))
	equal(t, s.Read("added.txt"), sandboxtest.Missing)
}

func TestNeovimAsksWhichRunIsMeant(t *testing.T) {
	s, model := notesInNeovim(t, "notes.txt")
	s.startHeldRun("older")
	s.startHeldRun("newer")
	choice := s.exCommand("Vouch cancel").waitFor(`(\d): do: wait for older`)[1]
	s.press(choice, "Enter").waitFor("Vouch: cancelled")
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
	t.Parallel()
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
			equal(t, s.evaluate("len(getbufinfo({'bufmodified': 1, 'buflisted': 1}))"), "0")
			// The server knows of the save too: it lets a terminal write the file.
			id := s.waitFor(`(\w{8})  undone`)[1]
			s.vouch(wantOK, "apply", id)
		})
	}
}

func TestNeovimRemovesADamagedRun(t *testing.T) {
	s, _ := notesInNeovim(t, "notes.txt")
	journal := s.journalPath(s.vouchJSON(wantOK, "run", "say nothing").ID)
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

func TestNeovimPluginShowsLogsRunsReviewsAndWitnesses(t *testing.T) {
	project := files{
		".vouch.toml": passingCheck,
		"notes":       twoHunkText("1", "2"),
		"closed":      "c\n",
		"gone":        "g\n",
		"a.py":        "def f(n: int): return n\n",
		"a.go":        "package a\n\nfunc F(n int) int { return 1 }\n",
	}
	change := sh("echo PRINTED; sed -i 's/1/one/; s/2/two/' notes; " +
		"echo more >> closed; mkdir sub; echo new > sub/new; rm gone")
	finish, release := heldUntilReleased(modeltest.Say("vim: set tabstop=3 :"))
	w := newWorld(t, project, change, finish, done)
	w.putVouchOnPath()
	s := w.startNeovim("nvim", "notes")

	// Completion, an instruction on a range, and the log of a run in progress.
	s.press(":Vouch te", "Tab").waitFor(":Vouch test")
	s.press("C-u", "1,2Vouch do spell them", "Enter").waitFor("Vouch: do: spell them")
	s.exCommand("Vouch log").waitFor(`shell echo PRINTED.*\n  │ PRINTED(?s:.*)exit status 0|│ \+new`)
	contains(t, w.lastMessage(0), "lines 1 to 2 of notes")

	// The run ends while the user types. They then review it from the list, and apply all but one hunk.
	s.press("q", "5Gotyping").waitFor("typing")
	release()
	s.waitFor("4 files: passed")
	s.press(" on", "Escape").exCommand("Vouch runs").waitFor(`proposed +passed .* do: spell them`)
	s.press("r").waitFor(`new: closed \(1 of 4\)`)
	s.press("]f").waitFor(`deleted file`)
	s.press("]f", "x").waitFor(`(?s)one +✗ rejected.*two +✓ accepted`)
	s.press("A").waitFor("applied")
	equal(t, w.Read("closed"), "c\nmore\n")
	equal(t, w.Read("sub/new"), "new\n")
	equal(t, w.Read("gone"), sandboxtest.Missing)
	equal(t, w.Read("notes"), twoHunkText("1", "2")) // its buffer was unsaved, and stays so
	s.exCommand("tabnew | buffer notes | write")
	equal(t, s.evaluate("&modified"), "0")
	equal(t, w.Read("notes"), "1\n-\n-\n-\n-\ntyping on\n-\n-\n-\n-\n-\ntwo\n")

	// The other subcommands.
	s.exCommand("lua vim.diagnostic.set(vim.api.nvim_create_namespace('other'), 0, " +
		"{{lnum = 0, col = 0, message = 'no digits'}})")
	s.exCommand("1Vouch fix").waitFor("nothing changed")
	contains(t, w.lastMessage(2), "line 1: no digits")
	s.exCommand("edit a.go").exCommand("Vouch compare").waitFor("f differs")
	s.exCommand("Vouch witnesses").waitFor(`a.go\|3 error\| f\(`)
	s.exCommand("checkhealth vouch").waitFor("OK sandbox")
	s.exCommand("help vouch-review").waitFor("THE REVIEW")
}

// The README's lines are run with a local repository for their address.
func TestEditorNeovimInstallsThePluginAsTheReadmeSays(t *testing.T) {
	w := newWorld(t, nil)
	w.putVouchOnPath()
	origin := sandboxtest.Dir(t, nil)
	mustSucceed(os.CopyFS(origin+"/editors/nvim", os.DirFS(lsptest.Repo("editors/nvim"))))
	sandboxtest.Commit(t, origin)
	readme := sandboxtest.Read(lsptest.Repo("README.md"))
	lines := regexp.MustCompile("(?s)```lua\n(vim.pack.add.*?)```").FindStringSubmatch(readme)[1]
	sandboxtest.Write(t, w.Config+"/nvim/init.lua", strings.Replace(lines, "URL", `"file://`+origin+`"`, 1))

	s := w.startScreen("nvim")
	s.waitFor(`Proceed\?`)
	s.press("y").waitFor(`(?i)100%|installing`)
	s.press("Enter").exCommand("Vouch runs").waitFor("There is no run here yet")
}
