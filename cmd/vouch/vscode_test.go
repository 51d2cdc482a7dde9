package main

import (
	"bufio"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

// widePlan has a first task, 38 in three layers, and a last.
func widePlan() string {
	plan, last := "# Wide\n\n## t0: Set up the module\n", "\n## end: Join the parts\nNeeds:"
	for i := 1; i < 39; i++ {
		if plan += fmt.Sprintf("\n## t%d: Port file %[1]d\nNeeds: t%d\n", i, max(0, i-13)); i > 25 {
			last += fmt.Sprint(" t", i)
		}
	}
	return plan + last + "\n"
}

// editors/vscode/test/story.mjs is the user. This is the model, and the machine.
func TestEditorVSCode(t *testing.T) {
	wrong, right := lsptest.Gcd("go")
	release := make(chan struct{})
	wrong.Hold = release
	w := newWorld(t, files{"gcd.py": gcd["gcd.py"]}, wrong, right)
	w.Configure("[approvals]\ncommands = 'ask'\nallow = ['sed', 'touch', 'sleep']")
	second := sandboxtest.Dir(t, files{".vouch.toml": anythingPasses, "notes.txt": "1\n" + strings.Repeat("-\n", 9) + "2\n"})
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		task := taskAsked.FindStringSubmatch(r.Last())
		for _, c := range []struct {
			when string
			step modeltest.Step
		}{
			{"spell them", sh("echo '<b>printed</b>'; sed -i 's/1/one/; s/2/two/' notes.txt; echo new > new.txt")}, {"drop this", sh("touch dropped")}, {"think for ever", held(done)},
			{"three tasks", modeltest.Say("# Small\n\n## types: Define the types\n\n## slow: Write the parser\nNeeds: types\n\n## docs: Document it\nNeeds: types\n")},
			{"forty tasks", modeltest.Say(widePlan())},
		} {
			if task == nil && strings.Contains(r.Last(), c.when) {
				return c.step
			}
		}
		switch {
		case task == nil:
			return modeltest.Say("<think>Both are spelled.</think>Done. <img src=x> [link](command:workbench.action.quit)")
		case task[1] == "slow" || task[1] == "t17":
			return sh("sleep 300")
		case task[1] == "t5":
			return modeltest.Fail(400, "no")
		}
		return sh("touch " + task[1])
	})
	user := exec.Command("node", lsptest.Repo("editors/vscode/test/story.mjs"), lsptest.Repo("bin/vouch.vsix"), must(filepath.EvalSymlinks(must(exec.LookPath("code-server")))),
		must(exec.LookPath("chromium")), t.TempDir(), w.Dir, second, w.Model.URL)
	user.Env, user.Stderr = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_API_KEY=", "VOUCH_MODEL="), t.Output()
	said := bufio.NewScanner(must(user.StdoutPipe()))
	must(0, user.Start())
	for said.Scan() {
		if t.Log(said.Text()); said.Text() == "typed" {
			close(release)
		}
	}
	if err := user.Wait(); err != nil {
		t.Fatal(err)
	}
	equal(t, w.Model.Requests()[0].Header.Get("Authorization"), "Bearer typed-key")
}
