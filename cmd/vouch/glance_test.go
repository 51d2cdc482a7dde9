package main

import (
	"os"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestWhatOnlyGitsExcludesIgnoreReachesNoPrompt(t *testing.T) {
	w := newWorld(t, files{"shown": "", "private": "for my eyes"}, modeltest.Say("Nothing."))
	sandboxtest.Run(t, w.Dir, "git", "init", "--quiet")
	must(0, os.MkdirAll(w.Dir+"/.git/info", 0o700))
	must(0, os.WriteFile(w.Dir+"/.git/info/exclude", []byte("private\n"), 0o600))
	w.text(0, "run", "--action", "explain", "what is @private")
	prompt := w.Model.Requests()[0].Last()
	contains(t, prompt, "shown")
	equal(t, []any{strings.Contains(prompt, "for my eyes"), strings.Count(prompt, "private")}, []any{false, 1})
}
