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

// A startScreen is a real editor in a terminal of its own.
type screen struct {
	world
	socket string
}

// putVouchOnPath gives the world a `vouch` that editors can start.
func (w world) putVouchOnPath() {
	bin := w.t.TempDir()
	mustSucceed(os.Symlink(w.Command().Path, filepath.Join(bin, "vouch")))
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"), "LANG=C.UTF-8", "XDG_DATA_HOME="+bin)
}

func (w world) startScreen(argv ...string) screen {
	dir := must(os.MkdirTemp("", "vouch-tmux-")) // a socket's path must be short
	s := screen{w, filepath.Join(dir, "socket")}
	options := []string{
		"-f",
		os.DevNull,
		"set",
		"-g",
		"escape-time",
		"0",
		";",
		"set",
		"-g",
		"remain-on-exit",
		"on",
		";",
	}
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

// waitFor waits until the screen matches a pattern, and returns the groups.
func (s screen) waitFor(pattern string) []string {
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
	wrong, right := lsptest.GcdTranslations("go")
	_, java := lsptest.GcdTranslations("java")
	release := make(chan struct{})
	wrong.Hold = release
	w := newWorld(t, gcdProject, wrong, right, java, heldForever(done))
	w.putVouchOnPath()
	sandboxtest.Commit(t, w.Dir)
	return w, func() { close(release) }
}

// playScenario goes through the story that every editor must: apply, reject and cancel.
func (s screen) playScenario(m manner, release func()) {
	m.pick("Translate to Go")
	<-s.Model.Asked
	s.waitFor(m.progress)
	m.meantime()
	s.waitFor("# meanwhile")
	release()
	s.waitFor(`gcd.go: passed`)
	m.pick("Review")
	s.waitFor(`Verdict: passed(?s:.*)import "errors"`)
	equal(s.t, s.Read("gcd.go"), sandboxtest.Missing)
	m.answer("Apply")
	s.waitFor(`applied gcd.go`)
	contains(s.t, s.Read("gcd.go"), "for b != 0")

	m.back()
	s.waitFor("# meanwhile")
	m.pick("Translate to Java")
	s.waitFor(`Gcd.java: passed`)
	m.pick("Reject")
	s.waitFor("Vouch: rejected")

	m.pick("Translate to Java")
	for range 3 {
		<-s.Model.Asked
	}
	m.pick("Cancel")
	s.waitFor("Vouch: cancelled")
	equal(s.t, s.Read("Gcd.java"), sandboxtest.Missing)
	equal(s.t, s.Read("gcd.py"), gcdProject["gcd.py"])
}

// startNeovim starts Neovim with the plugin.
func (w world) startNeovim(program, file string) (screen, func(title string)) {
	s := w.startScreen(program, "--clean", "-n", "--cmd", "set rtp+="+lsptest.Repo("editors/nvim"), file,
		"-c", "lua vim.wait(60000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end); print('attached')")
	s.waitFor("attached")
	return s, func(title string) {
		s.press(s.press("gra").waitFor(`(\d+): Vouch: ` + title)[1], "Enter")
	}
}

func neovimStory(t *testing.T, program string) {
	w, release := threeRuns(t)
	s, pick := w.startNeovim(program, "gcd.py")
	s.playScenario(manner{
		progress: "Vouch: translate gcd.py to go: translating",
		pick:     pick,
		meantime: func() { s.press("ggO# meanwhile", "Escape") },
		back:     func() { s.press(":buffer gcd.py", "Enter") },
		answer:   func(string) { s.press("A") },
	}, release)
}

func TestNeovim(t *testing.T) {
	neovimStory(t, "nvim")
}
func TestEditorNeovim011(t *testing.T) {
	neovimStory(t, "nvim-0.11")
}

func TestNeovimViews(t *testing.T) {
	gap, release := strings.Repeat("-\n", 9), make(chan struct{})
	change := sh("echo PRINTED; sed -i 's/1/one/; s/2/two/' notes; echo more >> closed; mkdir sub; echo new > sub/new; rm gone")
	finish := modeltest.Say("vim: set tabstop=3 :")
	finish.Hold = release
	project := files{
		".vouch.toml": passingCheck,
		"notes":       "1\n" + gap + "2\n",
		"closed":      "c\n",
		"gone":        "g\n",
		"a.py":        "def f(n: int): return n\n",
		"a.go":        "package a\n\nfunc F(n int) int { return 1 }\n",
	}
	w := newWorld(t, project, change, finish, done)
	w.putVouchOnPath()
	s, _ := w.startNeovim("nvim", "notes")
	s.press(":Vouch te", "Tab").waitFor(":Vouch test")
	s.press("C-u", "1,2Vouch do spell them", "Enter").waitFor("Vouch: do: spell them")
	s.press(":Vouch log", "Enter").waitFor(`shell echo PRINTED.*\n  │ PRINTED(?s:.*)exit status 0|│ \+new`)
	contains(t, w.lastMessage(0), "lines 1 to 2 of notes")

	s.press("q", "5Gotyping").waitFor("typing")
	close(release)
	s.waitFor("4 files: passed")
	s.press(" on", "Escape", ":Vouch runs", "Enter").waitFor(`proposed +passed .* do: spell them`)
	s.press("r").waitFor(`new: closed \(1 of 4\)`)
	s.press("]f").waitFor(`deleted file`)
	s.press("]f", "x").waitFor(`(?s)one +✗ rejected.*two +✓ accepted`)
	s.press("A").waitFor("applied")
	equal(t, w.Read("closed"), "c\nmore\n")
	equal(t, w.Read("sub/new"), "new\n")
	equal(t, w.Read("gone"), sandboxtest.Missing)
	equal(t, w.Read("notes"), "1\n"+gap+"2\n")
	s.press(":tabnew | buffer notes | write", "Enter").waitFor("written")
	equal(t, w.Read("notes"), "1\n-\n-\n-\n-\ntyping on\n-\n-\n-\n-\n-\ntwo\n")

	s.press(":lua vim.diagnostic.set(vim.api.nvim_create_namespace('other'), 0, {{lnum = 0, col = 0, message = 'no digits'}})", "Enter", ":1Vouch fix", "Enter").waitFor("nothing changed")
	contains(t, w.lastMessage(2), "line 1: no digits")
	s.press(":edit a.go", "Enter", ":Vouch compare", "Enter").waitFor("f differs")
	s.press(":Vouch witnesses", "Enter").waitFor(`a.go\|3 error\| f\(`)
	s.press(":checkhealth vouch", "Enter").waitFor("OK sandbox")
	s.press(":help vouch-review", "Enter").waitFor("THE REVIEW")
}

// The README's lines, with a clone of this repository for their address.
func TestEditorVimPack(t *testing.T) {
	w := newWorld(t, nil)
	w.putVouchOnPath()
	origin := sandboxtest.Dir(t, nil)
	mustSucceed(os.CopyFS(origin+"/editors/nvim", os.DirFS(lsptest.Repo("editors/nvim"))))
	sandboxtest.Commit(t, origin)
	lines := regexp.MustCompile("(?s)```lua\n(vim.pack.add.*?)```").FindStringSubmatch(sandboxtest.Read(lsptest.Repo("README.md")))[1]
	sandboxtest.Write(t, w.Config+"/nvim/init.lua", strings.Replace(lines, "URL", `"file://`+origin+`"`, 1))
	s := w.startScreen("nvim")
	s.waitFor(`Proceed\?`)
	s.press("y").waitFor(`(?i)100%|installing`)
	s.press("Enter", ":Vouch runs", "Enter").waitFor("There is no run here yet")
}

func TestEditorHelix(t *testing.T) {
	w, release := threeRuns(t)
	languages := w.Config + "/helix/languages.toml"
	own := "[language-server.mine]\ncommand = 'none'\n\n[[language]]\nname = 'python'\nlanguage-servers = ['mine']\n"
	sandboxtest.Write(t, languages, own)
	sandboxtest.Write(t, languages, own+w.vouch(wantOK, "setup", "helix"))
	sandboxtest.Write(t, w.Config+"/helix/config.toml", "[editor.lsp]\ndisplay-progress-messages = true\n")
	contains(t, w.vouch(wantOK, "setup", "helix"), `language-servers = ["mine","vouch"]`, `"gopls"`)
	s := w.startScreen("hx", "gcd.py")
	s.waitFor("def gcd")
	pick := func(title string) {
		// Until the server has started, Helix says that there is none.
		for !strings.Contains(s.press("Space", "a").waitFor("Vouch: (Review|Cancel|Refactor)|No configured")[0], "Vouch") {
			s.press("Escape")
		}
		before, _, _ := strings.Cut(s.waitFor(`(?s)^.*?Vouch: ` + title)[0], "Vouch: "+title)
		for range strings.Count(before, "Vouch: ") {
			s.press("Down")
		}
		s.press("Enter")
	}
	s.playScenario(manner{
		progress: "translating to Go",
		pick:     pick,
		answer:   pick,
		meantime: func() { s.press("ggO# meanwhile", "Escape").waitFor("NOR") },
		back:     func() { s.press(":open gcd.py", "Enter") },
	}, release)
}

func TestEditorEmacs(t *testing.T) {
	w, release := threeRuns(t)
	sandboxtest.Write(t, w.Config+"/init.el", "(setq native-comp-jit-compilation nil warning-minimum-level :error auto-save-default nil create-lockfiles nil)"+w.vouch(wantOK, "setup", "emacs"))
	s := w.startScreen("env", "EMACSNATIVELOADPATH="+w.Config, "emacs", "-nw", "-Q", "-l", w.Config+"/init.el", "gcd.py")
	s.waitFor("def gcd")
	s.press("M-x", "vouch", "Enter").waitFor("Connected")
	pick := func(title string) {
		s.press("M-x", "eglot-code-actions", "Enter").waitFor("Pick an action")
		s.press("Vouch:")
		for word := range strings.FieldsSeq(title) {
			s.press("C-q", "Space", word)
		}
		s.press("Enter")
	}
	back := func() { s.press("C-x", "b", "gcd.py", "Enter", "C-x", "1") }
	s.playScenario(manner{
		progress: `eglot:project/.%`,
		pick:     pick,
		back:     back,
		answer:   func(title string) { back(); pick(title) },
		meantime: func() { s.press("M-<", "# meanwhile", "C-q", "C-j") },
	}, release)
}
