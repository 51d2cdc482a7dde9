package main

import (
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/shell/sandbox/sandboxtest"
)

// An editorDriver is how the user of one editor does each thing.
type editorDriver struct {
	progress       string             // a pattern for what shows that a run is at work
	pickAction     func(title string) // picks a code action
	typeComment    func()             // types "# meanwhile" as a line of its own
	applyInReview  func()
	returnToSource func()
}

// newScenarioWorld returns the world for playScenario, and the function that lets the model's first answer go.
func newScenarioWorld(t *testing.T) (w world, release func()) {
	wrong, right := lsptest.GcdTranslations("go")
	_, java := lsptest.GcdTranslations("java")
	wrong, release = heldUntilReleased(wrong)
	w = newWorld(t, gcdProject, wrong, right, java, heldForever(done))
	w.putVouchOnPath()
	sandboxtest.Commit(t, w.Dir)
	return w, release
}

// playScenario does what must work in every editor: it applies one translation, rejects one and cancels one.
func (s screen) playScenario(editor editorDriver, release func()) {
	editor.pickAction("Translate to Go")
	s.awaitRequests(1)
	s.waitFor(editor.progress)
	editor.typeComment()
	s.waitFor("# meanwhile")
	release()
	s.waitFor(`gcd.go: passed`)
	editor.pickAction("Review")
	s.waitFor(`Verdict: passed(?s:.*)package project`)
	equal(s.t, s.Read("gcd.go"), sandboxtest.Missing)
	editor.applyInReview()
	s.waitFor(`applied gcd.go`)
	contains(s.t, s.Read("gcd.go"), "for b != 0")

	editor.returnToSource()
	s.waitFor("# meanwhile")
	editor.pickAction("Translate to Java")
	s.waitFor(`Gcd.java: passed`)
	editor.pickAction("Reject")
	s.waitFor("Vouch: rejected")

	editor.pickAction("Translate to Java")
	s.awaitRequests(3) // the first run's repair, the second run, and this one
	editor.pickAction("Cancel")
	s.waitFor("Vouch: cancelled")
	equal(s.t, s.Read("Gcd.java"), sandboxtest.Missing)
	equal(s.t, s.Read("gcd.py"), gcdProject["gcd.py"])
}

func playScenarioInNeovim(t *testing.T, program string) {
	w, release := newScenarioWorld(t)
	s := w.startNeovim(program, "gcd.py")
	s.playScenario(editorDriver{
		progress: "Vouch: translate gcd.py to go: translating",
		pickAction: func(title string) {
			choice := s.press("gra").waitFor(`(\d+): Vouch: ` + title)[1]
			s.press(choice, "Enter")
		},
		typeComment:    func() { s.press("ggO# meanwhile", "Escape") },
		applyInReview:  func() { s.press("A") },
		returnToSource: func() { s.exCommand("buffer gcd.py") },
	}, release)
}

func TestNeovimAppliesRejectsAndCancels(t *testing.T) {
	playScenarioInNeovim(t, "nvim")
}

func TestEditorNeovim011AppliesRejectsAndCancels(t *testing.T) {
	playScenarioInNeovim(t, "nvim-0.11")
}

// pickInHelix picks a code action from Helix's menu.
func (s screen) pickInHelix(title string) {
	// Until the server has started, Helix says that there is none. It may then ask before it has sent the file.
	const maxTries = 500
	for range maxTries {
		shown := s.press("Space", "a").waitFor("Vouch: (Review|Cancel|Refactor)|No configured|No code actions")[0]
		if strings.Contains(shown, "Vouch") {
			break
		}
		// Helix would take an Escape that it reads together with the next key for Alt.
		s.press("Escape").waitUntil("the message to go", func() bool { return !strings.Contains(s.capture(), shown) })
	}
	menu := s.waitFor(`(?s)^.*?Vouch: ` + title)[0]
	above, _, _ := strings.Cut(menu, "Vouch: "+title)
	for range strings.Count(above, "Vouch: ") {
		s.press("Down")
	}
	s.press("Enter")
}

func TestEditorHelixAppliesRejectsAndCancels(t *testing.T) {
	w, release := newScenarioWorld(t)
	languages := w.Config + "/helix/languages.toml"
	own := "[language-server.mine]\ncommand = 'none'\n\n[[language]]\nname = 'python'\nlanguage-servers = ['mine']\n"
	sandboxtest.Write(t, languages, own)
	sandboxtest.Write(t, languages, own+w.vouch(wantOK, "setup", "helix"))
	sandboxtest.Write(t, w.Config+"/helix/config.toml", "[editor.lsp]\ndisplay-progress-messages = true\n")
	contains(t, w.vouch(wantOK, "setup", "helix"), `language-servers = ["mine","vouch"]`, `"gopls"`)

	s := w.startScreen("hx", "gcd.py")
	s.waitFor("def gcd")
	s.playScenario(editorDriver{
		progress:       "translating to Go",
		pickAction:     s.pickInHelix,
		typeComment:    func() { s.press("ggO# meanwhile", "Escape").waitFor("NOR") },
		applyInReview:  func() { s.pickInHelix("Apply") },
		returnToSource: func() { s.press(":open gcd.py", "Enter") },
	}, release)
}

// pickInEmacs picks a code action through Eglot.
func (s screen) pickInEmacs(title string) {
	s.press("M-x", "eglot-code-actions", "Enter").waitFor("Pick an action")
	s.press("Vouch:")
	for word := range strings.FieldsSeq(title) {
		s.press("C-q", "Space", word) // a plain space would complete
	}
	s.press("Enter")
}

func TestEditorEmacsAppliesRejectsAndCancels(t *testing.T) {
	const quiet = "(setq native-comp-jit-compilation nil warning-minimum-level :error " +
		"auto-save-default nil create-lockfiles nil)"
	w, release := newScenarioWorld(t)
	initFile := w.Config + "/init.el"
	sandboxtest.Write(t, initFile, quiet+w.vouch(wantOK, "setup", "emacs"))

	s := w.startScreen("env", "EMACSNATIVELOADPATH="+w.Config, "emacs", "-nw", "-Q", "-l", initFile, "gcd.py")
	s.waitFor("def gcd")
	s.press("M-x", "vouch", "Enter").waitFor("Connected")
	returnToSource := func() { s.press("C-x", "b", "gcd.py", "Enter", "C-x", "1") }
	s.playScenario(editorDriver{
		progress:    `eglot:project/.%`,
		pickAction:  s.pickInEmacs,
		typeComment: func() { s.press("M-<", "# meanwhile", "C-q", "C-j") },
		applyInReview: func() {
			returnToSource()
			s.pickInEmacs("Apply")
		},
		returnToSource: returnToSource,
	}, release)
}
