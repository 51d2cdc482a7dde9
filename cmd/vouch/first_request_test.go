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
	mustSucceed(os.MkdirAll(w.Dir+"/.git/info", 0o700))
	mustSucceed(os.WriteFile(w.Dir+"/.git/info/exclude", []byte("private\n"), 0o600))
	contains(t, w.vouch(wantOK, "run", "--action", "explain", "what is @private"),
		"@private is not sent to the model: it is ignored",
	)
	prompt := w.Model.Requests()[0].Last()
	contains(t, prompt, "shown")
	notContains(t, prompt, "for my eyes")
	equal(t, strings.Count(prompt, "private"), 1)
}

// askedBeforeSnapshot reports whether a run sent its first request before it had a snapshot of the whole project.
func (w world) askedBeforeSnapshot(id string) bool {
	journal := sandboxtest.Read(w.journalPath(id))
	return strings.Index(journal, `"kind":"said"`) < strings.Index(journal, `"kind":"captured"`)
}

func TestSlowTranslationBeginsWithWhatItsSourceImports(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	project := files{
		"go.mod":                    goMod,
		"src/app/__init__.py":       "",
		"src/app/maths/__init__.py": "",
		"src/app/maths/lcm.go":      "package numbers\n",
		"src/app/maths/gcd.py":      "from app.util.near import ONE\n" + gcdProject["gcd.py"],
		"src/app/util/near.py":      "from ..deep.far import ONE\n",
		"src/app/deep/far.py":       "ONE = 1\n",
	}
	w := newWorld(t, project, right)
	r := w.vouchJSON(wantOK, "translate", "src/app/maths/gcd.py", "--to", "go")
	contains(t, w.Model.Requests()[0].Body, "package numbers")
	equal(t, w.askedBeforeSnapshot(r.ID), true)
	equal(t, r.Files[:2], []string{"src/app/maths/gcd.go", "src/app/maths/gcd_test.go"})
}

func TestSlowSourceThatNeedsMoreThanItsImportsIsNotTakenForBroken(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	source := strings.Replace(gcdProject["gcd.py"], "    >>> ", "    >>> open('data/six').read()\n    '6'\n    >>> ", 1)
	w := newWorld(t, files{"pyproject.toml": "", "gcd.py": source, "data/six": "6"}, right)
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	equal(t, w.askedBeforeSnapshot(r.ID), false)
	equal(t, slices.Contains(r.Files, "gcd.go"), true)
}

func TestSlowTranslationToJavaIsBriefedOnItsPackage(t *testing.T) {
	_, right := lsptest.GcdTranslations("java")
	project := files{
		"build.gradle":                    "",
		"tools/gcd.py":                    gcdProject["gcd.py"],
		"src/main/java/org/acme/App.java": "package org.acme;\nclass App {}\n",
	}
	w := newWorld(t, project, right)
	w.Configure("translate.execute = false")
	r := w.vouchJSON(wantUnverified, "translate", "tools/gcd.py", "--to", "java")
	contains(t, w.Model.Requests()[0].Body, "src/main/java/org/acme/Gcd.java in package org.acme")
	equal(t, w.askedBeforeSnapshot(r.ID), true)
}
