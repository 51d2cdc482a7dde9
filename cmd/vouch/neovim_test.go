package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

// A neovimReport is what testdata/neovim.lua has seen.
type neovimReport struct {
	Review     string // the text of the review
	Source     string // the buffer in which the action was picked
	Current    string // the buffer that is shown at the end
	Diagnostic string
	Servers    int
}

// runPlainNeovim has real Neovim, without the plugin, pick an action on the first line of a file,
// type while the model's first answer is held back, review and apply.
func runPlainNeovim(t *testing.T, project files, action, file string, steps ...modeltest.Step) (world, neovimReport) {
	var release func()
	steps[0], release = heldUntilReleased(steps[0])
	w := newWorld(t, project, steps...)

	// The script writes to this pipe once it has typed.
	dir := t.TempDir()
	typed := filepath.Join(dir, "typed")
	mustSucceed(syscall.Mkfifo(typed, 0o600))
	go func() {
		_, _ = os.ReadFile(typed)
		release()
	}()

	initFile := filepath.Join(dir, "init.lua")
	sandboxtest.Write(t, initFile, w.vouch(wantOK, "setup", "neovim"))
	nvim := exec.Command("nvim", "--clean", "--headless", "-n",
		"--cmd", "luafile "+initFile,
		"-l", lsptest.Repo("testdata/neovim.lua"), action, file, "1",
	)
	nvim.Dir = w.Dir
	nvim.Env = append(w.Env, "TYPED="+typed)
	nvim.Stderr = t.Output()
	out, err := nvim.Output()
	if err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	var report neovimReport
	if err := json.Unmarshal(out, &report); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	equal(t, report.Servers, 1)
	contains(t, report.Source, "# before\n# meanwhile\n")
	equal(t, w.Read(file), project[file])
	return w, report
}

func TestNeovimTranslatesWithoutThePlugin(t *testing.T) {
	wrong, right := lsptest.GcdTranslations("java")
	w, report := runPlainNeovim(t, gcdProject, "Translate to Java", "gcd.py", wrong, right)
	contains(t, w.lastMessage(1), "On gcd(2, 2): the original gives 2, the other gives 1")
	contains(t, report.Diagnostic, "passed: agreed on")
	contains(t, "\n"+report.Review[:40], "\n# Verdict: passed")
	written := w.Read("Gcd.java")
	notContains(t, written, sandboxtest.Missing)
	equal(t, written, lsptest.ApplyPatch(t, report.Review)("Gcd.java"))
	equal(t, report.Current, written)
}

func TestNeovimEditsAnUnsavedBuffer(t *testing.T) {
	project := files{"a.py": "s = '😀'  # vouch: add a smile\n\n\nx = 1\n"}
	w, report := runPlainNeovim(t, project, "Do this", "a.py", editStep("a.py", "😀", "😀🙂"), done)
	contains(t, w.lastMessage(0), "# before")
	equal(t, strings.ReplaceAll(report.Source, `"`, "'"), "s = '😀🙂'\n\n\nx = 1\n# before\n# meanwhile\n")
}
