package main

// This file drives real editors through tmux.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/lsp/lsptest"
	"vouch/shell/sandbox/sandboxtest"
)

// A terminal has no event to wait on, so it is polled.
const (
	screenPollInterval = 50 * time.Millisecond
	screenTimeout      = 2 * time.Minute
)

// A screen is a real editor in a terminal of its own.
type screen struct {
	world
	dir string // a scratch folder, which holds the socket of tmux
}

// putVouchOnPath gives the world a `vouch` that editors can start.
func (w world) putVouchOnPath() {
	bin := w.t.TempDir()
	mustSucceed(os.Symlink(w.Command().Path, filepath.Join(bin, "vouch")))
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"), "LANG=C.UTF-8", "XDG_DATA_HOME="+bin)
}

// startScreen runs a command in the project, under a tmux server of its own.
func (w world) startScreen(argv ...string) screen {
	s := screen{w, must(os.MkdirTemp("", "vouch-tmux-"))} // a socket's path must be short
	options := []string{
		"-f", os.DevNull,
		"set", "-g", "escape-time", "0", ";",
		"set", "-g", "remain-on-exit", "on", ";",
		"new-session", "-d", "-x", "130", "-y", "40",
	}
	s.tmux(slices.Concat(options, argv)...)
	w.t.Cleanup(func() {
		s.tmux("kill-server")
		// An editor saves its history as it exits, in a folder that the test is about to remove.
		s.waitUntil("the editor and its servers to exit", func() bool { return !s.hasProcesses() })
		os.RemoveAll(s.dir)
	})
	return s
}

// marker is a variable that all the processes on the screen inherit.
func (s screen) marker() string {
	return "TEST_SCREEN=" + s.dir
}

// hasProcesses reports whether anything that was started on the screen still runs.
func (s screen) hasProcesses() bool {
	return slices.ContainsFunc(must(filepath.Glob("/proc/[0-9]*/environ")), func(path string) bool {
		variables, _ := os.ReadFile(path) // it may have ended, or be another user's
		return slices.Contains(strings.Split(string(variables), "\x00"), s.marker())
	})
}

// startNeovim starts Neovim with the plugin, and waits until the server is attached to the file.
func (w world) startNeovim(program, file string) screen {
	// A file signals that, because one of the server's messages could overwrite a printed line.
	attached := filepath.Join(w.t.TempDir(), "attached")
	const signalAttached = "lua if vim.wait(60000, function() return #vim.lsp.get_clients({bufnr = 0}) > 0 end) " +
		"then vim.fn.writefile({}, %q) end"
	s := w.startScreen(program, "--clean", "-n",
		"--cmd", "set rtp+="+lsptest.Repo("editors/nvim"),
		file,
		"-c", fmt.Sprintf(signalAttached, attached),
	)
	s.waitUntil("the server to attach", func() bool { return sandboxtest.Read(attached) != sandboxtest.Missing })
	s.waitFor(regexp.QuoteMeta(file)) // in the status line, once Neovim has drawn its screen
	return s
}

func (s screen) tmux(args ...string) string {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", filepath.Join(s.dir, "socket")}, args...)...)
	cmd.Dir = s.Dir
	cmd.Env = append(slices.Clip(s.Env), s.marker())
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.t.Fatalf("tmux %v: %v\n%s", args, err, out)
	}
	return string(out)
}

func (s screen) capture() string {
	return s.tmux("capture-pane", "-p")
}

// press sends keys, each by itself: with the next one, Escape would be taken for Alt.
func (s screen) press(keys ...string) screen {
	for _, key := range keys {
		s.tmux("send-keys", key)
	}
	return s
}

// waitUntil polls a condition. If that never holds, it fails the test and shows the screen.
func (s screen) waitUntil(what string, condition func() bool) {
	s.t.Helper()
	deadline := time.Now().Add(screenTimeout)
	tick := time.Tick(screenPollInterval)
	for !condition() {
		if time.Now().After(deadline) {
			s.t.Fatalf("still waiting for %s, with this on the screen:\n%s", what, s.capture())
		}
		<-tick
	}
}

var emptyScreenLines = regexp.MustCompile(`(?m)^[ ~]*\n`)

// waitFor waits until the screen matches a pattern, and returns the match and its groups.
func (s screen) waitFor(pattern string) []string {
	s.t.Helper()
	re := regexp.MustCompile(pattern)
	var shown string
	s.waitUntil(pattern, func() bool {
		shown = s.capture()
		return re.MatchString(shown)
	})
	s.t.Logf("%s:\n%s\n", pattern, strings.TrimRight(emptyScreenLines.ReplaceAllString(shown, ""), "\n"))
	return re.FindStringSubmatch(shown)
}

// awaitExit waits until the editor has closed its terminal. It does not look for tmux's
// "Pane is dead" line: a tmux built with utempter can miss the signal that makes it print one.
func (s screen) awaitExit() {
	s.t.Helper()
	s.waitUntil("the editor to exit", func() bool {
		return s.tmux("display-message", "-p", "#{pane_dead}") == "1\n"
	})
}

// exCommand gives Neovim a command.
func (s screen) exCommand(command string) screen {
	return s.press(":"+command, "Enter")
}

// evaluate returns the value of a Vim expression. It goes through a file, since a message could overwrite an :echo.
func (s screen) evaluate(expression string) string {
	s.t.Helper()
	path := filepath.Join(s.dir, "value")
	_ = os.Remove(path)
	s.exCommand(fmt.Sprintf("call writefile([%s], '%s')", expression, path))
	s.waitUntil("the value of "+expression, func() bool { return strings.HasSuffix(sandboxtest.Read(path), "\n") })
	return strings.TrimSuffix(sandboxtest.Read(path), "\n")
}
