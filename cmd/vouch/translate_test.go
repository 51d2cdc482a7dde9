package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

func readArchive(name string) files {
	all := files{}
	for _, f := range must(txtar.ParseFile(lsptest.Repo("testdata/compare/" + name + ".txtar"))).Files {
		all[f.Name] = string(f.Data)
	}
	return all
}

// describeChecks returns a result's checks as "name verdict: summary" lines.
func describeChecks(r result) (text string) {
	for _, c := range r.Checks {
		text += c.Name + " " + string(c.Verdict) + ": " + c.Summary + "\n"
	}
	return text
}

var translateGcdToGo = []string{"translate", "gcd.py", "--to", "go"}

func TestSlowEachLanguageToGoAndJava(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		sources      string
		goFile, java string
	}{
		"programs": {"sum.py sum.js sum.ts sum.c sum.cpp sum.go Main.java", "sum.go", "Main.java"},
		"classes":  {"cache.py cache.js cache.ts cache.go Cache.java", "cache.go", "Cache.java"},
		"values":   {"shop.py", "shop.go", "Shop.java"},
	} {
		all := readArchive(name)
		for source := range strings.FieldsSeq(c.sources) {
			for to, reply := range map[string]string{"go": c.goFile, "java": c.java} {
				if source == reply {
					continue
				}
				t.Run(source+" to "+to, func(t *testing.T) {
					project := files{
						source:  strings.Replace(all[source], "class Sum", "class Main", 1),
						"cases": all["cases.jsonl"],
					}
					w := newWorld(t, project, modeltest.Code(to, all[reply]))
					r := w.vouchJSON(wantOK, "translate", source, "--to", to, "--cases", "cases", "--apply")
					contains(t, describeChecks(r), "compare passed", "test passed")
					if to == "go" {
						sandboxtest.Run(t, filepath.Dir(w.Path(r.Files[0])), "go", "test", "./...")
					}
				})
			}
		}
	}
}

func TestTestsThatGoWithATranslationCatchABug(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	w := newWorld(t, gcdProject, right)
	w.vouchJSON(wantOK, append(translateGcdToGo, "--apply")...)
	contains(t, w.Read("gcd_test.go"), "if got, err := Gcd(12, 18); got != 6 || err != nil {", "err == nil")
	w.Model.Then(sh("sed -i 's/return a, nil/return a + 1, nil/' gcd.go"), done)
	w.Configure("limits.attempts = 1")
	contains(t, describeChecks(w.vouchJSON(wantFailed, "run", "break it")), "TestGcdMatchesOriginal")
}

func TestRepairThatKnowsItsWitnessIsCaught(t *testing.T) {
	wrong, right := lsptest.GcdTranslations("go")
	cheat := modeltest.Say(strings.Replace(wrong.Text, "if a == b {", "if a == b && a != 2 {", 1))
	w := newWorld(t, gcdProject, wrong, cheat, right)
	w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "gcd(2, 2)")
	contains(t, w.lastMessage(2), "On gcd(")
	if strings.Contains(w.lastMessage(2), "gcd(2, 2)") {
		t.Error("the old witness still differs")
	}
}

func TestRepairStartsAfreshAndKeepsTheBest(t *testing.T) {
	wrong, _ := lsptest.GcdTranslations("go")
	project := files{"gcd.py": gcdProject["gcd.py"], ".vouch.toml": "limits.attempts = 9"}
	w := newWorld(t, project, wrong, wrong, modeltest.Code("go", "func Gcd( {"))
	r := w.vouchJSON(wantFailed, translateGcdToGo...)
	equal(t, len(w.Model.Requests()[2].Messages), 2)
	contains(t, w.lastMessage(2), "An earlier translation got these wrong", "gcd(2, 2)")
	contains(t, r.Diff, "if a == b")
	contains(t, strings.Join(r.Notes, "\n"), "the best of 3 attempts")
}

func TestReplyWithoutCodeOrWithoutTheFunction(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	w := newWorld(t, gcdProject,
		modeltest.Say("I would rather not."),
		modeltest.Code("go", "func A() {}\nfunc B() {}"),
		right,
	)
	w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "held no Go code")
	contains(t, w.lastMessage(2), "gcd: the other has nothing of that name")
}

func TestModelsMapIsValidatedAndShown(t *testing.T) {
	code := modeltest.Code("go", strings.ReplaceAll(lsptest.Example("gcd/gcd.go"), "Gcd", "Divisor")+"\nfunc Other() {}").Text
	w := newWorld(t, gcdProject,
		modeltest.Say(code+"```map\n{\"functions\": {\"gcd\": \"Nope\"}}\n```"),
		modeltest.Say(code+"```map\n{\"functions\": {\"gcd\": \"Divisor\"}}\n```\n```cases\n{\"function\": \"gcd\", \"args\": [1071, 462]}\nnonsense\n```"),
	)
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), `"Nope", which the other side does not`)
	contains(t, strings.Join(r.Notes, "\n"), `"gcd": "Divisor"`)
}

func TestBrokenSourceGetsAFixOfItsOwn(t *testing.T) {
	t.Parallel()
	for name, c := range map[string][3]string{
		"syntax":  {"while b:", "while b", "SyntaxError"},
		"example": {"return a", "return b", "Expected"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"gcd.py": strings.Replace(gcdProject["gcd.py"], c[0], c[1], 1)},
				modeltest.Code("python", gcdProject["gcd.py"]),
			)
			r := w.vouchJSON(wantCaveats, append(translateGcdToGo, "--apply")...)
			contains(t, w.lastMessage(0), c[2])
			equal(t, r.State, "proposed")
			equal(t, r.Files, []string{"gcd.py"})
			contains(t, describeChecks(r), "translates nothing")

			w.Configure("translate.fix = false")
			contains(t, w.vouch(wantFailed, translateGcdToGo...), "gcd.py is broken, so it is not translated")
		})
	}
}

func TestSlowSwitches(t *testing.T) {
	t.Parallel()
	wrong, right := lsptest.GcdTranslations("go")
	unvetted := modeltest.Say(strings.Replace(right.Text, "for b != 0", "a = a\nfor b != 0", 1))
	for name, c := range map[string]struct {
		settings, source string
		reply            modeltest.Step
		status           int
		says             string
	}{
		"source_lint off": {
			"translate.source_lint = false",
			strings.Replace(gcdProject["gcd.py"], "    6\n", "    7\n", 1),
			right,
			0,
			"compare passed",
		},
		"target_lint on":  {"limits.attempts = 1", gcdProject["gcd.py"], unvetted, 1, "lint failed: go vet"},
		"target_lint off": {"translate.target_lint = false", gcdProject["gcd.py"], unvetted, 0, "compare passed"},
		"fix off":         {"translate.fix = false", gcdProject["gcd.py"], wrong, 1, "compare failed"},
		"execute off":     {"translate.execute = false", gcdProject["gcd.py"], wrong, 3, "translate.execute is off"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"gcd.py": c.source}, c.reply)
			w.Configure(c.settings)
			contains(t, describeChecks(w.vouchJSON(c.status, translateGcdToGo...)), c.says)
		})
	}
}

func TestLanguageThatCannotBeRun(t *testing.T) {
	r := newWorld(t, gcdProject,
		modeltest.Code("rust", "fn gcd() {}"),
	).vouchJSON(wantUnverified, "translate", "gcd.py", "--to", "rust")
	equal(t, r.Files, []string{"gcd.rs"})
	contains(t, describeChecks(r), "vouch cannot run Rust")
}

func TestOutputInAnotherProject(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	w := newWorld(t, files{"py/gcd.py": gcdProject["gcd.py"], "go/go.mod": "module m\n\ngo 1.22\n"}, right)
	w.vouchJSON(wantOK, "translate", "py/gcd.py", "--to", "go", "-o", "go/maths/gcd.go", "--apply")
	contains(t, w.Read("go/maths/gcd.go"), "package maths")
	w.vouchJSON(wantOK, "compare", "py/gcd.py", "go/maths/gcd.go")
}

const tens = "BASE = 10\n\n\ndef _last(n: int) -> int:\n    return abs(n) % BASE\n\n\ndef is_round(n: int) -> bool:\n    return _last(n) == 0\n\n\ndef is_half(n: int) -> bool:\n    return _last(n) == 5\n"

func TestSlowTwoSelectionsInARow(t *testing.T) {
	t.Parallel()
	for to, c := range map[string][3]string{
		"Go": {
			"tens.go",
			"const base = 10\nfunc last(n int) int { return max(n, -n) % base }\nfunc IsRound(n int) bool { return last(n) == 0 }",
			"func IsHalf(n int) bool { return last(n) == 5 }",
		},
		"Java": {"Tens.java", "public class Tens {\n    private static long last(long n) { return Math.abs(n) % 10; }\n    public static boolean isRound(long n) { return last(n) == 0; }\n}",
			"public static boolean isHalf(long n) { return last(n) == 5; }"},
	} {
		t.Run(to, func(t *testing.T) {
			w := newWorld(t, files{"tens.py": tens},
				modeltest.Code(strings.ToLower(to), c[1]),
				modeltest.Code(strings.ToLower(to), c[2]),
			)
			e := w.Editor(lsptest.VSCode)
			e.Open("tens.py")
			first := ""
			for _, line := range []int{7, 11} {
				first = w.Read(c[0])
				e.PickOnLines("Translate to "+to, "tens.py", line, line+1)
				e.AwaitMessage("passed")
				e.Pick("Apply", "tens.py", 0)
				e.AwaitMessage("applied")
			}
			contains(t, w.lastMessage(0), "BASE = 10", "def _last", "def is_round")
			contains(t, w.lastMessage(1), "def is_half", "last(")
			if strings.Contains(w.lastMessage(0), "is_half") || strings.Contains(w.lastMessage(1), "def _last") {
				t.Errorf("too much was sent:\n%s\n%s", w.lastMessage(0), w.lastMessage(1))
			}
			contains(t, strings.ToLower(w.Read(c[0])), strings.ToLower(strings.TrimSuffix(first, "}\n")), "ishalf")
			contains(t, strings.ToLower(w.Read("tens_test.go")+w.Read("TensTest.java")),
				"isroundmatchesoriginal",
				"ishalfmatchesoriginal",
			)
		})
	}
}

func TestSlowRefactoringThatChangesBehaviourIsCaught(t *testing.T) {
	t.Parallel()
	for file, project := range map[string]files{
		"pkg/fees.py": {
			"pkg/__init__.py": "",
			"pkg/rates.py":    "LIMIT = 10\n",
			"test_fees.py":    "from pkg.fees import fee\n\ndef test_fee():\n    assert fee(20) == 0\n",
			"pkg/fees.py":     "from .rates import LIMIT\n\n\ndef _free(n):\n    return n >= 10 and n >= LIMIT\n\n\ndef fee(n):\n    return 0 if _free(n) else 3\n",
		},
		"fees.go": {
			"go.mod":       "module m\n\ngo 1.22\n",
			"rates.go":     "package m\n\nconst LIMIT = 10\n",
			"fees.go":      "package m\n\nfunc free(n int) bool { return n >= 10 && n >= LIMIT }\n\nfunc Fee(n int) int {\n\tif free(n) {\n\t\treturn 0\n\t}\n\treturn 3\n}\n",
			"fees_test.go": "package m\n\nimport \"testing\"\n\nfunc TestFee(t *testing.T) {\n\tif Fee(20) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
		},
	} {
		t.Run(file, func(t *testing.T) {
			w := newWorld(t, project,
				sh("sed -i -E 's/n >= 10 (and|&&) n >= LIMIT/n > LIMIT/' "+file),
				done,
				sh("sed -i 's/n > LIMIT/n >= LIMIT/' "+file),
				done,
			)
			sandboxtest.Commit(t, w.Dir)
			r := w.vouchJSON(wantOK, "run", "--action", "refactor", "--file", file)
			contains(t, strings.ToLower(w.lastMessage(2)), "on fee(10): the original gives 0, the other gives 3")
			if strings.Contains(w.lastMessage(2), "test failed") {
				t.Error("the tests were meant to miss it")
			}
			contains(t, describeChecks(r), "test passed", "compare passed: "+file)
		})
	}
}

func TestSlowDependenciesComeFromTheRegistries(t *testing.T) {
	const source = "import roman\n\n\ndef shout(text: str) -> str:\n    return text.replace(' ', roman.toRoman(4))\n"
	const wrapped = "import org.apache.commons.text.StringSubstitutor;\npublic class Shout {\n    public static String shout(String text) {\n" +
		"        return text.replace(\" \", StringSubstitutor.replace(\"${n}\", java.util.Map.of(\"n\", \"IV\")));\n    }\n}"
	for to, c := range map[string]struct {
		reply       modeltest.Step
		needs, file string
	}{
		"go": {
			modeltest.Code("go", "import \"github.com/huandu/xstrings\"\nfunc Shout(text string) string { return strings.ReplaceAll(text, \" \", xstrings.Reverse(\"VI\")) }"),
			"go: github.com/huandu/xstrings",
			"go.sum",
		},
		"java": {
			modeltest.Say(modeltest.Code("java", wrapped).Text + "```dependencies\norg.apache.commons:commons-text:1.12.0\n```"),
			"org.apache.commons:commons-text:1.12.0",
			"pom.xml",
		},
	} {
		t.Run(to, func(t *testing.T) {
			w := newWorld(t, files{"shout.py": source}, c.reply, c.reply)
			waiting := w.vouchJSON(wantWaiting, "translate", "shout.py", "--to", to)
			contains(t, waiting.Approval.Subject, "pip: roman", c.needs)
			r := w.vouchJSON(wantOK, "approve", waiting.ID)
			contains(t, describeChecks(r),
				"install passed: installed pip",
				"install passed: installed "+strings.Replace(to, "java", "maven", 1),
				"compare passed",
				"test passed",
			)
			contains(t, strings.Join(r.Files, " "), c.file)
			if again := w.vouchJSON(wantOK, "translate", "shout.py", "--to", to); strings.Contains(describeChecks(again), record.Install) || again.Diff != r.Diff {
				t.Errorf("a second run gave:\n%s%s", describeChecks(again), again.Diff)
			}
		})
	}
}

func TestSlowNPMAndPrivatePackages(t *testing.T) {
	w := newWorld(t, files{
		"a.js":         "const isOdd = require('is-odd');\nexports.f = (n) => isOdd(n);\n",
		"b.py":         "def f(n: int):\n    return n % 2 == 1\n",
		"c.py":         "import acme_private_ledger_x9\ndef f(n: int):\n    return 1\n",
		"package.json": `{"dependencies": {"is-odd": "^3.0.1"}}`,
	})
	waiting := w.vouchJSON(wantWaiting, "compare", "a.js", "b.py")
	equal(t, waiting.Approval.Subject, "npm: is-odd@^3.0.1")
	w.vouchJSON(wantOK, "approve", waiting.ID)

	// A registry of the test's own that has nothing, as the public one has no private package.
	w.Env = append(w.Env, "PIP_INDEX_URL="+w.Model.URL)
	contains(t, describeChecks(w.vouchJSON(wantUnverified, "approve", w.vouchJSON(wantWaiting, "compare", "c.py", "b.py").ID)),
		"If it is private, run `pip install acme_private_ledger_x9` yourself",
	)
}

func TestSlowProjectsOwnLinters(t *testing.T) {
	t.Parallel()
	bin := lsptest.Repo(".tools/lint/bin")
	_, right := lsptest.GcdTranslations("go")
	w := world{lsptest.NewWorld(t, files{
		"gcd.py":        "import os\n" + gcdProject["gcd.py"],
		"ruff.toml":     "[lint]\nselect = ['F401']\n",
		"go.mod":        "module m\n\ngo 1.22\n",
		".golangci.yml": "version: \"2\"\nlinters:\n  default: none\n  enable: [misspell]\n",
	}, modeltest.Say(strings.Replace(right.Text, "two positive", "recieved positive", 1)), right), t} //nolint:misspell
	w.Env = append(w.Env, "PATH="+bin+":"+os.Getenv("PATH"))
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "golangci-lint: 1 new finding", "misspell")
	contains(t, strings.Join(r.Notes, "\n"), "the source has 1 lint finding, such as ruff: gcd.py:1:8: F401")
}
