package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/shell/sandbox/sandboxtest"
)

// A vscodeUser is editors/vscode/test/story.mjs, which plays the parts of its story in one real VS Code.
type vscodeUser struct {
	stdin  io.Writer
	stdout *bufio.Scanner
	model  *editorModel
}

// startVSCode starts the story, and sets the world's model to answer it.
func startVSCode(w world) vscodeUser {
	model := &editorModel{}
	w.Model.Otherwise(model.answer)
	given := must(json.Marshal(map[string]string{
		"vsix":       lsptest.Repo("bin/vouch.vsix"),
		"vouch":      lsptest.Repo("bin/vouch"),
		"codeServer": must(filepath.EvalSymlinks(must(exec.LookPath("code-server")))),
		"chromium":   must(exec.LookPath("chromium")),
		"home":       w.t.TempDir(),
		"project":    w.Dir,
		"second":     sandboxtest.Dir(w.t, notesProject()),
		"endpoint":   w.Model.URL,
	}))
	story := exec.Command("node", lsptest.Repo("editors/vscode/test/story.mjs"), string(given))
	story.Env = append(w.Env, "VOUCH_BASE_URL=", "VOUCH_API_KEY=", "VOUCH_MODEL=")
	story.Stderr = w.t.Output()
	stdin := must(story.StdinPipe())
	stdout := bufio.NewScanner(must(story.StdoutPipe()))
	mustSucceed(story.Start())
	w.t.Cleanup(func() {
		stdin.Close()
		if err := story.Wait(); err != nil {
			w.t.Error(err)
		}
	})
	return vscodeUser{stdin, stdout, model}
}

// play has the story play one part, and relays its output until it reports the outcome.
func (u vscodeUser) play(t *testing.T, part string) {
	fmt.Fprintln(u.stdin, part)
	for u.stdout.Scan() {
		line := u.stdout.Text()
		name, isRelease := strings.CutPrefix(line, "release ")
		switch {
		case line == "passed":
			return
		case line == "failed":
			t.FailNow()
		case isRelease:
			u.model.release(name)
		default:
			fmt.Fprintln(t.Output(), line)
		}
	}
	t.Fatal("the story ended early")
}

// The story checks the screen and the disk. What the model was sent is checked here.
func TestEditorVSCode(t *testing.T) {
	w := newWorld(t, gcdProject)
	w.Configure("[approvals]\ncommands = 'ask'\nallow = ['sed', 'touch', 'sleep', 'rm']")
	user := startVSCode(w)
	wasSentTo := func(words, model, key string) func(*testing.T) {
		return func(t *testing.T) {
			request := requestWith(t, w.Model, words)
			equal(t, modelAndKey(request), []string{model, key})
		}
	}
	for _, part := range []struct {
		name  string
		check func(*testing.T)
	}{
		{"FirstUseAsksForAModelAndKeepsWhatIsTyped", wasSentTo("def gcd", "scripted", "typed-key")},
		{"ACommandIsApprovedAndSomeHunksAreApplied", nil},
		{"ALogShowsMarkupAsTextAndSurvivesAReload", nil},
		{"ARejectedHunkSurvivesAReload", nil},
		{"ARejectedHunkStaysOutOfARevision", func(t *testing.T) { checkRejectionWasSent(t, w.Model) }},
		{"TheGoodPartOfAFailedDraftCanBeApplied", nil},
		{"ARowsButtonActsOnItsOwnRunOrOnNone", nil},
		{"ThePaletteAsksWhichRunIsMeant", nil},
		{"UndoFinishesWhatTheEditorsUndoHasBegun", nil},
		{"ARowFollowsChangesOnDisk", nil},
		{"ADamagedRunCanBeRemoved", nil},
		{"SettingUpAModelInterruptsNoRun", wasSentTo("use the new model", "second-model", "second-key")},
		{"ANewPathWaitsForRunsAndACrashKeepsTheModel", wasSentTo("work after a crash", "third-model", "third-key")},
		{"ActionsOnCodeAskWhenNoFileIsActive", nil},
		{"AnUntitledBufferIsSavedAndTranslated", func(t *testing.T) { checkOnlyTwiceWasSent(t, w.Model) }},
		{"ABoardShowsThreeTasks", nil},
		{"ABoardShowsFortyTasks", nil},
	} {
		t.Run(part.name, func(t *testing.T) {
			user.play(t, part.name)
			if part.check != nil {
				part.check(t)
			}
		})
	}
}
