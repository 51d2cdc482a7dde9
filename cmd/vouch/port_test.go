package main

// These tests are of what makes a translation fit to merge and to keep: the model's tools, names, and updates.

import (
	"strings"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func TestSlowModelRunsTheOriginalAndHasItsDraftsCompared(t *testing.T) {
	right := lsptest.Example("gcd/gcd.go")
	wrong := strings.Replace(right, "return a, nil", "return a + 1, nil", 1)
	const cases = `{"function": "gcd", "args": [12, 18]}` + "\n" + `{"function": "gcd", "args": [0, 1]}`
	w := newWorld(t, gcdProject,
		modeltest.Use("read", "path", "gcd.py"),
		modeltest.Use("run_original", "cases", cases),
		modeltest.Use("compare", "code", wrong),
		modeltest.Use("compare", "code", right),
		modeltest.Say("That draft is my answer. It ends with:\n```go\nreturn a, nil\n```"),
	)
	w.Configure("limits.attempts = 1")
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "def gcd")
	contains(t, w.lastMessage(2), "gcd(12, 18): it gives 6", "gcd(0, 1): it fails (ValueError: both must be positive)")
	contains(t, w.lastMessage(3), "failed", "On gcd(")
	contains(t, w.lastMessage(4), "passed", "agreed on")
	contains(t, r.Diff, "for b != 0")
}

func TestModelThatCannotCallToolsTranslatesWithoutThem(t *testing.T) {
	refusal := modeltest.Fail(400, "it does not support tools")
	w := newWorld(t, gcdProject, refusal, modeltest.Code("rust", "fn gcd() {}"))
	w.vouchJSON(wantUnverified, "translate", "gcd.py", "--to", "rust")
	requests := w.Model.Requests()
	equal(t, requests[1].Messages, requests[0].Messages)
	contains(t, requests[0].Body, `"tools"`)
	notContains(t, requests[1].Body, `"tools"`)
}

// lockSource has a branch that only one input takes, which no search can find.
const lockSource = `import zlib


def open_lock(code: str) -> int:
    if zlib.crc32(code.encode()) == 636456118:
        return 7
    return len(code.encode()) % 5
`

const lockInGo = `func OpenLock(code string) int {
	if crc32.ChecksumIEEE([]byte(code)) == 636456118 {
		return 8
	}
	return len(code) % 5
}`

func TestSlowModelIsAskedOnceForInputsThatCloseAGap(t *testing.T) {
	w := newWorld(t, files{"lock.py": lockSource},
		modeltest.Code("go", lockInGo),
		modeltest.Say("```cases\n"+`{"function": "open_lock", "args": ["open sesame 42"]}`+"\n```"),
		modeltest.Code("go", strings.Replace(lockInGo, "return 8", "return 7", 1)),
	)
	w.vouchJSON(wantOK, "translate", "lock.py", "--to", "go", "--apply")
	w.vouchJSON(wantOK, "compare") // the record has the input
	contains(t, w.lastMessage(1), "branches not taken: lock.py:5")
	contains(t, w.lastMessage(2), `On open_lock("open sesame 42"): the original gives 7, the other gives 8`)
}

func TestSlowUserDecidesOnAWitnessThatTheModelDisputes(t *testing.T) {
	t.Parallel()
	const source = "def half(n: int) -> int:\n    return -1 if n == 0 else abs(n) // 2\n"
	const plain = "func Half(n int) int { return max(n, -n) / 2 }"
	const exact = "func Half(n int) int {\n\tif n == 0 {\n\t\treturn -1\n\t}\n\treturn max(n, -n) / 2\n}"
	dispute := func(t *testing.T) (world, string) {
		w := newWorld(t, files{"half.py": source},
			modeltest.Code("go", plain),
			modeltest.Say("```dispute\n1: half of nothing is nothing\nwhen: abs(n) < 1\n```"))
		w.Configure("limits.attempts = 2")
		r := w.vouchJSON(wantWaiting, "translate", "half.py", "--to", "go")
		contains(t, r.Approval.Subject, "half(0): the original gives -1", "half of nothing", "abs(n) < 1")
		return w, r.ID
	}
	t.Run("accept", func(t *testing.T) {
		w, id := dispute(t)
		w.vouchJSON(wantOK, "approve", id, "--apply")
		contains(t, w.Read(".vouch/differences.toml"), "half of nothing is nothing")
		notContains(t, w.Read("half.go"), "-1")
		w.vouchJSON(wantOK, "compare", "half.py", "half.go")
	})
	t.Run("fix", func(t *testing.T) {
		w, id := dispute(t)
		w.Model.Then(modeltest.Code("go", exact))
		r := w.vouchJSON(wantOK, "reply", id, "callers rely on it")
		contains(t, w.lastMessage(2), "The user wants this fixed (callers rely on it): half(0)")
		notContains(t, r.Diff, "differences.toml")
	})
}

func TestSlowOnlyWhatHasChangedIsTranslatedAgain(t *testing.T) {
	const fees = "def fee(n: int) -> int:\n    return 0 if n > 10 else 3\n\n\n" +
		"def is_big(n: int) -> bool:\n    return n > 99\n"
	const feesInGo = "func Fee(n int) int {\n\tif n > 10 {\n\t\treturn 0\n\t}\n\treturn 3\n}\n\n" +
		"func Large(n int) bool { return n > 99 }\n"
	const names = "```map\n" + `{"functions": {"is_big": "Large"}}` + "\n```"
	for original, port := range map[string]string{"p": "p-go/fees.go", "p/fees.py": "p/fees.go"} {
		t.Run(original, func(t *testing.T) {
			w := newWorld(t, files{"p/fees.py": fees, "p/tax.py": "def is_free(n: int) -> bool:\n    return n < 5\n"})
			sandboxtest.Commit(t, w.Dir)
			w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
				switch {
				case strings.Contains(r.Last(), "have changed since: fee."):
					return modeltest.Code("go", strings.Replace(feesInGo, "n > 10", "n > 20", 1))
				case strings.Contains(r.Last(), "def is_free"):
					return modeltest.Code("go", "func IsFree(n int) bool { return n < 5 }")
				}
				code := feesInGo
				if !strings.Contains(r.Last(), "not right yet") {
					code = strings.Replace(code, "n > 99", "n > 98", 1)
				}
				return modeltest.Say(modeltest.Code("go", code).Text + names)
			})
			translate := []string{"translate", original, "--to", "go", "--apply"}
			w.vouchJSON(wantOK, translate...)
			contains(t, w.Read(strings.Replace(port, ".go", "_test.go", 1)), "regression: n 99")
			asked := len(w.Model.Requests())
			contains(t, w.vouch(wantOK, translate...), "has nothing new since it was translated")

			w.Write(port, strings.Replace(w.Read(port), "n > 99", "n >= 100", 1))
			w.Write("p/fees.py", strings.Replace(fees, "n > 10", "n > 20", 1))
			contains(t, w.vouch(wantFailed, "compare"), "fee(11): the original gives 3, the other gives 0")

			r := w.vouchJSON(anyStatus, translate...)
			if r.State != record.Applied {
				t.Fatal(w.vouch(wantOK, "show", r.ID))
			}
			equal(t, len(w.Model.Requests()), asked+1)
			notContains(t, w.lastMessage(asked), "def is_big")
			contains(t, w.Read(port), "n > 20", "n >= 100")
			contains(t, w.vouch(wantOK, "compare", "--json"), `"runs"`, `"is_big"`)
			w.vouch(wantOK, "compare", "--function", "fee", "--report", "fee.html")
			contains(t, w.Read("fee.html"), "def fee")
		})
	}
}

func TestComparingWithoutArgumentsNeedsARecord(t *testing.T) {
	w := newWorld(t, gcdProject)
	contains(t, w.vouch(wantUsageError, "compare"), ".vouch/ports records no port")
	w.Write(".vouch/ports/a.toml", "original = '../gcd.py'\nport = 'gcd.go'\n")
	contains(t, w.vouch(wantUsageError, "compare"), "a.toml needs an original and a port, as paths within the project")
}

func TestSlowNamesComeFromTheManifestAndTheSettings(t *testing.T) {
	t.Parallel()
	const even = "public class Main {\n    public static boolean isEven(long n) { return n % 2 == 0; }\n}"
	for name, c := range map[string]struct {
		project files
		args    string
		reply   modeltest.Step
		want    files
	}{
		"a package's main module": {
			project: files{
				"pyproject.toml": "[project]\nname = 'parity'\n",
				"src/main.py":    "def is_even(n: int) -> bool:\n    return n % 2 == 0\n",
				"src/old.py":     "def gone(): pass\n",
				".vouch.toml":    "[translate]\nleave_out = ['old.py']\nlibraries = ['samber/lo for slices']\n",
			},
			args:  "src --to go",
			reply: modeltest.Code("go", "func IsEven(n int) bool { return n%2 == 0 }"),
			want:  files{"src-go/parity.go": "package parity", "src-go/go.mod": "module example/parity"},
		},
		"an index file": {
			project: files{
				"package.json": `{"name": "@acme/parity"}`,
				"index.js":     "/** @param {number} n */\nexports.isEven = (n) => n % 2 === 0;\n",
				".vouch.toml":  "translate.java_package = 'com.acme.parity'\n",
			},
			args:  "index.js --to java",
			reply: modeltest.Code("java", even),
			want: files{
				"java/src/main/java/com/acme/parity/Parity.java":     "package com.acme.parity;",
				"java/src/test/java/com/acme/parity/ParityTest.java": "org.junit.jupiter",
				"java/pom.xml": "<groupId>com.acme</groupId>",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, c.project, c.reply)
			r := w.vouchJSON(anyStatus, append([]string{"translate"}, strings.Fields(c.args)...)...)
			if r.State == record.Waiting {
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			if r.Verdict != record.Passed {
				t.Fatal(w.vouch(wantOK, "show", r.ID))
			}
			w.vouchJSON(wantOK, "apply", r.ID)
			for file, want := range c.want {
				contains(t, w.Read(file), want)
			}
			system := w.Model.Requests()[0].Messages[0].Content
			equal(t, strings.Contains(system, "samber/lo"), strings.Contains(c.project[".vouch.toml"], "samber/lo"))
		})
	}
}

func TestSlowModelClosesAGapWithAnAdapter(t *testing.T) {
	const port = "type Span struct{ low, high int }\n\n" +
		"func Between(low, high int) Span { return Span{low, high} }\n\n" +
		"func IsWide(s Span) bool { return s.high > s.low && s.low > 5 }"
	const adapter = "package project\n\n" +
		"func AdaptedIsWide(start, stop int) bool { return IsWide(Between(start, stop)) }"
	w := newWorld(t, files{"wide.py": "def is_wide(start: int, stop: int) -> bool:\n    return stop > start > 5\n"},
		modeltest.Code("go", port), modeltest.Code("adapter", adapter))
	w.Configure("limits.attempts = 1")
	r := w.vouchJSON(anyStatus, "translate", "wide.py", "--to", "go")
	contains(t, w.lastMessage(1), "is_wide is not compared", "tagged `adapter`")
	equal(t, rowStates(r), "is_wide agreed")
	equal(t, r.Verdict, record.Caveats)
	w.vouchJSON(wantOK, "apply", r.ID)
	contains(t, w.vouch(wantOK, "compare"), "through the kept adapter .vouch/adapters/wide_adapter.go.txt")
}
