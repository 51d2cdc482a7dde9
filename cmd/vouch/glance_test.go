package main

import (
	"os"
	"slices"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

func TestWhatOnlyGitsExcludesIgnoreReachesNoPrompt(t *testing.T) {
	w := newWorld(t, files{"shown": "", "private": "for my eyes"}, modeltest.Say("Nothing."))
	sandboxtest.Run(t, w.Dir, "git", "init", "--quiet")
	must(0, os.MkdirAll(w.Dir+"/.git/info", 0o700))
	must(0, os.WriteFile(w.Dir+"/.git/info/exclude", []byte("private\n"), 0o600))
	contains(t, w.text(0, "run", "--action", "explain", "what is @private"), "@private is not sent to the model: it is ignored")
	prompt := w.Model.Requests()[0].Last()
	contains(t, prompt, "shown")
	equal(t, []any{strings.Contains(prompt, "for my eyes"), strings.Count(prompt, "private")}, []any{false, 1})
}

// asksFirst reports whether a run put its first question before it had the whole project.
func (w world) asksFirst(id string) bool {
	journal := sandboxtest.Read(w.State, "vouch/runs", id, "journal.jsonl")
	return strings.Index(journal, `"kind":"said"`) < strings.Index(journal, `"kind":"captured"`)
}

func TestTranslationBeginsWithWhatItsSourceImports(t *testing.T) {
	_, right := lsptest.Gcd("go")
	w := newWorld(t, files{
		"go.mod": "module m\n\ngo 1.22\n", "src/app/__init__.py": "", "src/app/maths/__init__.py": "", "src/app/maths/lcm.go": "package numbers\n",
		"src/app/maths/gcd.py": "from app.util.near import ONE\n" + gcd["gcd.py"], "src/app/util/near.py": "from ..deep.far import ONE\n", "src/app/deep/far.py": "ONE = 1\n",
	}, right)
	r := w.json(0, "translate", "src/app/maths/gcd.py", "--to", "go")
	contains(t, w.Model.Requests()[0].Body, "package numbers")
	equal(t, []any{w.asksFirst(r.ID), r.Files}, []any{true, []string{"src/app/maths/gcd.go", "src/app/maths/gcd_test.go"}})
}

func TestSourceThatNeedsMoreThanItsImportsIsNotTakenForBroken(t *testing.T) {
	_, right := lsptest.Gcd("go")
	source := strings.Replace(gcd["gcd.py"], "    >>> ", "    >>> open('data/six').read()\n    '6'\n    >>> ", 1)
	w := newWorld(t, files{"pyproject.toml": "", "gcd.py": source, "data/six": "6"}, right)
	r := w.json(0, toGo...)
	equal(t, []any{w.asksFirst(r.ID), slices.Contains(r.Files, "gcd.go")}, []any{false, true})
}

func TestTranslationToJavaIsBriefedOnItsPackage(t *testing.T) {
	_, right := lsptest.Gcd("java")
	w := newWorld(t, files{"build.gradle": "", "tools/gcd.py": gcd["gcd.py"], "src/main/java/org/acme/App.java": "package org.acme;\nclass App {}\n"}, right)
	w.Configure("translate.execute = false")
	r := w.json(3, "translate", "tools/gcd.py", "--to", "java")
	contains(t, w.Model.Requests()[0].Body, "src/main/java/org/acme/Gcd.java in package org.acme")
	equal(t, w.asksFirst(r.ID), true)
}
