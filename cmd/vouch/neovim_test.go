package main

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

type story struct {
	Review, Source, Current, Diagnostic string
	Servers                             int
}

// inNeovim has real Neovim, without the plugin, pick an action, type while the model's first answer is held back, review and apply.
func inNeovim(t *testing.T, project files, action, file, row string, steps ...modeltest.Step) (*lsptest.World, story) {
	bin, typed := t.TempDir(), make(chan struct{})
	steps[0].Hold = typed
	w := lsptest.NewWorld(t, project, steps...)
	if err := syscall.Mkfifo(bin+"/typed", 0o600); err != nil {
		t.Fatal(err)
	}
	go func() {
		_, _ = os.ReadFile(bin + "/typed")
		close(typed)
	}()
	sandboxtest.Write(t, bin+"/init.lua", world{w, t}.vouch(wantOK, "setup", "neovim"))
	nvim := exec.Command("nvim", "--clean", "--headless", "-n", "--cmd", "luafile "+bin+"/init.lua", "-l", lsptest.Repo("testdata/neovim.lua"), action, file, row)
	nvim.Dir, nvim.Env, nvim.Stderr = w.Dir, append(w.Env, "TYPED="+bin+"/typed"), t.Output()
	out, err := nvim.Output()
	var s story
	if err != nil || json.Unmarshal(out, &s) != nil || s.Servers != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	contains(t, s.Source, "# before\n# meanwhile\n")
	equal(t, w.Read(file), project[file])
	return w, s
}

func TestNeovimTranslatesWithoutThePlugin(t *testing.T) {
	t.Parallel()
	wrong, right := lsptest.GcdTranslations("java")
	w, s := inNeovim(t, gcdProject, "Translate to Java", "gcd.py", "1", wrong, right)
	contains(t, w.Model.Requests()[1].Last(), "On gcd(2, 2): the original gives 2, the other gives 1")
	contains(t, s.Diagnostic, "passed: agreed on")
	contains(t, "\n"+s.Review[:40], "\n# Verdict: passed")
	if equal(t, w.Read("Gcd.java"), lsptest.ApplyPatch(t, s.Review)("Gcd.java")); s.Current != w.Read("Gcd.java") || s.Current == sandboxtest.Missing {
		t.Errorf("the editor shows %q", s.Current)
	}
}

func TestNeovimEditsAnUnsavedBuffer(t *testing.T) {
	t.Parallel()
	w, s := inNeovim(t, files{"a.py": "s = '😀'  # vouch: add a smile\n\n\nx = 1\n"}, "Do this", "a.py", "1",
		modeltest.Use("edit", "path", "a.py", "old", "😀", "new", "😀🙂"), done)
	contains(t, w.Model.Requests()[0].Last(), "# before")
	equal(t, strings.ReplaceAll(s.Source, `"`, "'"), "s = '😀🙂'\n\n\nx = 1\n# before\n# meanwhile\n")
}
