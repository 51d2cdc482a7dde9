package main

import (
	"path/filepath"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/shell/sandbox/sandboxtest"
)

const (
	shortPassword = "Zq8v" + "Lm2X"
	longPassword  = "w9RtQq71Hh4k" + "Pp0zYc5uNe3B"
	tokenBody     = "Ab3dEf6hIj9kLm2nOp" + "5qRs8tUv1wXy4zQw7e"
)

// failingSecretsProject is a project whose tests fail on values that the model is never shown whole.
var failingSecretsProject = files{
	".vouch.toml": "",
	".gitignore":  "__pycache__\n",
	"settings.py": "DB = 'postgres://app_user:" + shortPassword + "@db/x'\n" +
		"CACHE = 'redis://:" + longPassword + "@cache/0'\nTOKEN = 'gh" + "p_" + tokenBody + "'\n",
	"test_settings.py": `import unittest
from settings import *

class Settings(unittest.TestCase):
    def test_all(self):
        for value in DB, CACHE, TOKEN:
            with self.subTest():
                self.assertEqual("x" * 90 + value, "x" * 90 + value[:-12] + "y" * 90)

def test_db(): assert DB == "sqlite://"
def test_token(): assert TOKEN == "x"
def test_diff(): assert "x" * 20 + TOKEN + "a" == "x" * 20 + TOKEN + "b"
`,
}

// expectNoPieces demands that no six characters of those values are in a request, a journal or texts.
func (w world) expectNoPieces(texts ...string) {
	w.t.Helper()
	const length = 6
	for _, request := range w.Model.Requests() {
		texts = append(texts, request.Body)
	}
	for _, journal := range must(filepath.Glob(filepath.Join(w.State, "vouch", "runs", "*", "*.jsonl"))) {
		texts = append(texts, sandboxtest.Read(journal))
	}
	for line := range strings.SplitSeq(strings.Join(texts, `\n`), `\n`) {
		for _, value := range []string{shortPassword, longPassword, tokenBody} {
			for at := 0; at+length <= len(value); at++ {
				if strings.Contains(line, value[at:at+length]) {
					w.t.Fatalf("a piece of %s is in: %.500s", value, line)
				}
			}
		}
	}
}

func TestPiecesOfSecretsInUnittestOutputAreMasked(t *testing.T) {
	// Only the lines with shortened strings are shown, so the masker cannot learn the values from the others.
	w := newWorld(t, failingSecretsProject, sh("python3 -m unittest 2>&1 | grep AssertionError"), done)
	id := w.vouchJSON(wantOK, "run", "run the tests").ID
	contains(t, w.lastMessage(1), " chars]", "VOUCH_SECRET_", "@cache/0")
	w.expectNoPieces(w.vouch(wantOK, "log", id))
}

func TestPiecesOfSecretsInPytestOutputAreMasked(t *testing.T) {
	const withoutWholeValues = " 2>&1 | grep -v '^E  *+'"
	const pytest = "python3 -m pytest -p no:cacheprovider -k 'not test_all'"
	w := newWorld(t, failingSecretsProject, sh(pytest+withoutWholeValues), done)
	id := w.vouchJSON(wantOK, "run", "run the tests").ID
	contains(t, w.lastMessage(1), "'postgres://a...VOUCH_SECRET_", "identical leading characters")
	w.expectNoPieces(w.vouch(wantOK, "log", id))
}

func TestPiecesOfSecretsInATasksCheckAreMasked(t *testing.T) {
	const entry = "Entry: `test ! -e bad || ! python3 -m unittest 2>&1 | grep AssertionError`"
	w := newWorld(t, failingSecretsProject, modeltest.Say(entry+"\n\n## one: Break it"), sh("touch bad"), done, noNotes)
	w.Write(".vouch.toml", passingCheck)
	w.Configure("limits.attempts = 1\napprovals.plans = 'auto'")
	out := w.vouch(wantFailed, "run", "break it", "--plan")
	contains(t, out, " chars]", "VOUCH_SECRET_")
	w.expectNoPieces(out)
}

func TestAMistypedPlaceholderDoesNotReplaceTheValue(t *testing.T) {
	w := newWorld(t, failingSecretsProject, modeltest.Use("read", "path", "settings.py"))
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if strings.HasPrefix(r.Last(), "Error: ") {
			return done
		}
		shown := placeholderPattern.FindString(r.Last())
		return writeStep("settings.py", "DB = '"+shown[:len(shown)-1]+"'\n")
	})
	equal(t, w.vouchJSON(wantOK, "run", "rewrite it").State, "answered")
	contains(t, w.lastMessage(2), "mistyped placeholder")
}

func TestASecretInUTF16OutputIsMasked(t *testing.T) {
	wide := strings.Join(strings.Split("$t = 'gh"+"p_"+tokenBody+"'\n", ""), "\x00") + "\x00"
	w := newWorld(t, files{"a.ps1": "\xff\xfe" + wide}, sh("cat a.ps1"), done)
	id := w.vouchJSON(wantOK, "run", "print it").ID
	contains(t, w.lastMessage(1), "VOUCH_SECRET_")
	w.expectNoPieces(strings.ReplaceAll(w.vouch(wantOK, "log", id, "--json")+w.Model.Requests()[1].Body, `\u0000`, ""))
}
