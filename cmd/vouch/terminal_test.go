package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

// A screen is a real editor in a terminal of its own.
type screen struct {
	world
	socket string
}

// onPath gives the world a `vouch` that editors can start.
func (w world) onPath() {
	bin := w.t.TempDir()
	must(0, os.Symlink(w.Command().Path, filepath.Join(bin, "vouch")))
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"), "LANG=C.UTF-8", "XDG_DATA_HOME="+bin)
}

func (w world) screen(argv ...string) screen {
	dir := must(os.MkdirTemp("", "vouch-tmux-")) // a socket's path must be short
	s := screen{w, filepath.Join(dir, "socket")}
	options := []string{"-f", os.DevNull, "set", "-g", "escape-time", "0", ";", "set", "-g", "remain-on-exit", "on", ";"}
	s.tmux(slices.Concat(options, []string{"new-session", "-d", "-x", "130", "-y", "40"}, argv)...)
	w.t.Cleanup(func() {
		s.tmux("kill-server")
		os.RemoveAll(dir)
	})
	return s
}

func (s screen) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", s.socket}, args...)...)
	cmd.Dir, cmd.Env = s.Dir, s.Env
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %v: %v\n%s", args, err, out)
	}
	return string(out)
}

// press sends keys, each by itself: with the next one, Escape would be taken for Alt.
func (s screen) press(keys ...string) screen {
	for _, key := range keys {
		s.tmux("send-keys", key)
	}
	return s
}

// poll calls done until it returns true, for at most two minutes. A terminal has no event to wait on.
func poll(done func() bool) bool {
	deadline := time.Now().Add(2 * time.Minute)
	tick := time.Tick(50 * time.Millisecond)
	for time.Now().Before(deadline) {
		if done() {
			return true
		}
		<-tick
	}
	return false
}

// see waits until the screen matches a pattern, and returns the groups.
func (s screen) see(pattern string) []string {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	var shown string
	matched := poll(func() bool {
		shown = s.tmux("capture-pane", "-p")
		return re.MatchString(shown)
	})
	if !matched {
		s.t.Fatalf("the screen never showed %s:\n%s", pattern, shown)
	}
	emptyLines := regexp.MustCompile(`(?m)^[ ~]*\n`)
	s.t.Logf("%s:\n%s\n", pattern, strings.TrimRight(emptyLines.ReplaceAllString(shown, ""), "\n"))
	return re.FindStringSubmatch(shown)
}

// awaitExit waits until the editor has closed its terminal. It does not look for tmux's
// "Pane is dead" line: a tmux built with utempter can miss the signal that makes it print one.
func (s screen) awaitExit() {
	s.t.Helper()
	exited := poll(func() bool {
		return s.tmux("display-message", "-p", "#{pane_dead}") == "1\n"
	})
	if !exited {
		s.t.Fatalf("the editor never exited:\n%s", s.tmux("capture-pane", "-p"))
	}
}

// A manner is how the user of one editor does each thing.
type manner struct {
	progress string             // what shows that a run is at work
	pick     func(title string) // a code action
	meantime func()             // types "# meanwhile" as a line of its own
	back     func()             // returns to the source
	answer   func(title string) // in the review
}

// threeRuns returns a world for three translations, and what lets the first go on.
func threeRuns(t *testing.T) (world, func()) {
	wrong, right := lsptest.Gcd("go")
	_, java := lsptest.Gcd("java")
	release := make(chan struct{})
	wrong.Hold = release
	w := newWorld(t, gcd, wrong, right, java, held(done))
	w.onPath()
	sandboxtest.Commit(t, w.Dir)
	return w, func() { close(release) }
}

// tell goes through the story that every editor must: apply, reject and cancel.
func (s screen) tell(m manner, release func()) {
	m.pick("Translate to Go")
	<-s.Model.Asked
	s.see(m.progress)
	m.meantime()
	s.see("# meanwhile")
	release()
	s.see(`gcd.go: passed`)
	m.pick("Review")
	s.see(`Verdict: passed(?s:.*)import "errors"`)
	equal(s.t, s.Read("gcd.go"), sandboxtest.Missing)
	m.answer("Apply")
	s.see(`applied gcd.go`)
	contains(s.t, s.Read("gcd.go"), "for b != 0")

	m.back()
	s.see("# meanwhile")
	m.pick("Translate to Java")
	s.see(`Gcd.java: passed`)
	m.pick("Reject")
	s.see("Vouch: rejected")

	m.pick("Translate to Java")
	for range 3 {
		<-s.Model.Asked
	}
	m.pick("Cancel")
	s.see("Vouch: cancelled")
	equal(s.t, []string{s.Read("Gcd.java"), s.Read("gcd.py")}, []string{sandboxtest.Missing, gcd["gcd.py"]})
}

// neovim starts Neovim with the plugin.
func (w world) neovim(program, file string) (screen, func(title string)) {
	s := w.screen(program, "--clean", "-n", "--cmd", "set rtp+="+lsptest.Repo("editors/nvim"), file,
		"-c", "lua vim.wait(60000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end); print('attached')")
	s.see("attached")
	return s, func(title string) {
		s.press(s.press("gra").see(`(\d+): Vouch: ` + title)[1], "Enter")
	}
}

func neovimStory(t *testing.T, program string) {
	w, release := threeRuns(t)
	s, pick := w.neovim(program, "gcd.py")
	s.tell(manner{
		progress: "Vouch: translate gcd.py to go: translating", pick: pick,
		meantime: func() { s.press("ggO# meanwhile", "Escape") }, back: func() { s.press(":buffer gcd.py", "Enter") }, answer: func(string) { s.press("A") },
	}, release)
}

func TestNeovim(t *testing.T)          { neovimStory(t, "nvim") }
func TestEditorNeovim011(t *testing.T) { neovimStory(t, "nvim-0.11") }

func TestNeovimViews(t *testing.T) {
	gap, release := strings.Repeat("-\n", 9), make(chan struct{})
	change := sh("echo PRINTED; sed -i 's/1/one/; s/2/two/' notes; echo more >> closed; mkdir sub; echo new > sub/new; rm gone")
	finish := modeltest.Say("vim: set tabstop=3 :")
	finish.Hold = release
	w := newWorld(t, files{".vouch.toml": anythingPasses, "notes": "1\n" + gap + "2\n", "closed": "c\n", "gone": "g\n", "a.py": "def f(n: int): return n\n", "a.go": "package a\n\nfunc F(n int) int { return 1 }\n"},
		change, finish, done)
	w.onPath()
	s, _ := w.neovim("nvim", "notes")
	s.press(":Vouch te", "Tab").see(":Vouch test")
	s.press("C-u", "1,2Vouch do spell them", "Enter").see("Vouch: do: spell them")
	s.press(":Vouch log", "Enter").see(`shell echo PRINTED.*\n  │ PRINTED(?s:.*)exit status 0|│ \+new`)
	contains(t, w.told(0), "lines 1 to 2 of notes")

	s.press("q", "5Gotyping").see("typing")
	close(release)
	s.see("4 files: passed")
	s.press(" on", "Escape", ":Vouch runs", "Enter").see(`proposed +passed .* do: spell them`)
	s.press("r").see(`new: closed \(1 of 4\)`)
	s.press("]f").see(`deleted file`)
	s.press("]f", "x").see(`(?s)one +✗ rejected.*two +✓ accepted`)
	s.press("A").see("applied")
	equal(t, []string{w.Read("closed"), w.Read("sub/new"), w.Read("gone"), w.Read("notes")}, []string{"c\nmore\n", "new\n", sandboxtest.Missing, "1\n" + gap + "2\n"})
	s.press(":tabnew | buffer notes | write", "Enter").see("written")
	equal(t, w.Read("notes"), "1\n-\n-\n-\n-\ntyping on\n-\n-\n-\n-\n-\ntwo\n")

	s.press(":lua vim.diagnostic.set(vim.api.nvim_create_namespace('other'), 0, {{lnum = 0, col = 0, message = 'no digits'}})", "Enter", ":1Vouch fix", "Enter").see("nothing changed")
	contains(t, w.told(2), "line 1: no digits")
	s.press(":edit a.go", "Enter", ":Vouch compare", "Enter").see("f differs")
	s.press(":Vouch witnesses", "Enter").see(`a.go\|3 error\| f\(`)
	s.press(":checkhealth vouch", "Enter").see("OK sandbox")
	s.press(":help vouch-review", "Enter").see("THE REVIEW")
}

// The README's lines, with a clone of this repository for their address.
func TestEditorVimPack(t *testing.T) {
	w := newWorld(t, nil)
	w.onPath()
	origin := sandboxtest.Dir(t, nil)
	must(0, os.CopyFS(origin+"/editors/nvim", os.DirFS(lsptest.Repo("editors/nvim"))))
	sandboxtest.Commit(t, origin)
	lines := regexp.MustCompile("(?s)```lua\n(vim.pack.add.*?)```").FindStringSubmatch(sandboxtest.Read(lsptest.Repo("README.md")))[1]
	sandboxtest.Write(t, w.Config+"/nvim/init.lua", strings.Replace(lines, "URL", `"file://`+origin+`"`, 1))
	s := w.screen("nvim")
	s.see(`Proceed\?`)
	s.press("y").see(`(?i)100%|installing`)
	s.press("Enter", ":Vouch runs", "Enter").see("There is no run here yet")
}

func TestEditorHelix(t *testing.T) {
	w, release := threeRuns(t)
	languages := w.Config + "/helix/languages.toml"
	own := "[language-server.mine]\ncommand = 'none'\n\n[[language]]\nname = 'python'\nlanguage-servers = ['mine']\n"
	sandboxtest.Write(t, languages, own)
	sandboxtest.Write(t, languages, own+w.text(0, "setup", "helix"))
	sandboxtest.Write(t, w.Config+"/helix/config.toml", "[editor.lsp]\ndisplay-progress-messages = true\n")
	contains(t, w.text(0, "setup", "helix"), `language-servers = ["mine","vouch"]`, `"gopls"`)
	s := w.screen("hx", "gcd.py")
	s.see("def gcd")
	pick := func(title string) {
		// Until the server has started, Helix says that there is none.
		for !strings.Contains(s.press("Space", "a").see("Vouch: (Review|Cancel|Refactor)|No configured")[0], "Vouch") {
			s.press("Escape")
		}
		before, _, _ := strings.Cut(s.see(`(?s)^.*?Vouch: ` + title)[0], "Vouch: "+title)
		for range strings.Count(before, "Vouch: ") {
			s.press("Down")
		}
		s.press("Enter")
	}
	s.tell(manner{
		progress: "translating to Go", pick: pick, answer: pick,
		meantime: func() { s.press("ggO# meanwhile", "Escape").see("NOR") }, back: func() { s.press(":open gcd.py", "Enter") },
	}, release)
}

func TestEditorEmacs(t *testing.T) {
	w, release := threeRuns(t)
	sandboxtest.Write(t, w.Config+"/init.el", "(setq native-comp-jit-compilation nil warning-minimum-level :error auto-save-default nil create-lockfiles nil)"+w.text(0, "setup", "emacs"))
	s := w.screen("env", "EMACSNATIVELOADPATH="+w.Config, "emacs", "-nw", "-Q", "-l", w.Config+"/init.el", "gcd.py")
	s.see("def gcd")
	s.press("M-x", "vouch", "Enter").see("Connected")
	pick := func(title string) {
		s.press("M-x", "eglot-code-actions", "Enter").see("Pick an action")
		s.press("Vouch:")
		for word := range strings.FieldsSeq(title) {
			s.press("C-q", "Space", word)
		}
		s.press("Enter")
	}
	back := func() { s.press("C-x", "b", "gcd.py", "Enter", "C-x", "1") }
	s.tell(manner{
		progress: `eglot:project/.%`, pick: pick, back: back, answer: func(title string) { back(); pick(title) },
		meantime: func() { s.press("M-<", "# meanwhile", "C-q", "C-j") },
	}, release)
}
