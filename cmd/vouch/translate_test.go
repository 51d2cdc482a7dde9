package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// readArchive returns the files of an archive in testdata/compare.
func readArchive(name string) files {
	all := files{}
	for _, f := range must(txtar.ParseFile(lsptest.Repo("testdata/compare/" + name + ".txtar"))).Files {
		all[f.Name] = string(f.Data)
	}
	return all
}

func TestSlowEachLanguageTranslatesToGoAndJava(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		archive string
		sources string
		replies map[string]string // by language, the file in the archive that the model answers with
	}{
		{
			archive: "programs",
			sources: "sum.py sum.js sum.ts sum.c sum.cpp sum.go Main.java",
			replies: map[string]string{"go": "sum.go", "java": "Main.java"},
		},
		{
			archive: "classes",
			sources: "cache.py cache.js cache.ts cache.go Cache.java",
			replies: map[string]string{"go": "cache.go", "java": "Cache.java"},
		},
		{
			archive: "values",
			sources: "shop.py",
			replies: map[string]string{"go": "shop.go", "java": "Shop.java"},
		},
	} {
		archive := readArchive(c.archive)
		for source := range strings.FieldsSeq(c.sources) {
			for to, reply := range c.replies {
				if source != reply {
					t.Run(source+" to "+to, func(t *testing.T) { checkTranslation(t, archive, source, to, reply) })
				}
			}
		}
	}
}

// checkTranslation translates one file of an archive, with another as the model's reply, and demands that it pass.
func checkTranslation(t *testing.T, archive files, source, to, reply string) {
	project := files{
		source:  strings.Replace(archive[source], "class Sum", "class Main", 1),
		"cases": archive["cases.jsonl"],
	}
	w := newWorld(t, project, modeltest.Code(to, archive[reply]))
	r := w.vouchJSON(wantOK, "translate", source, "--to", to, "--cases", "cases", "--apply")
	contains(t, describeChecks(r), "compare passed", "test passed")
	if to == "go" {
		sandboxtest.Run(t, filepath.Dir(w.Path(r.Files[0])), "go", "test", "./...")
	}
}

func TestSlowTestsThatGoWithATranslationCatchABug(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	w := newWorld(t, gcdProject, right)
	w.vouchJSON(wantOK, append(translateGcdToGo, "--apply")...)
	contains(t, w.Read("gcd_test.go"), "a: 12, b: 18, want: 6}", "wantErr: true")
	w.Model.Then(sh("sed -i 's/return a, nil/return a + 1, nil/' gcd.go"), done)
	w.Configure("limits.attempts = 1")
	contains(t, describeChecks(w.vouchJSON(wantFailed, "run", "break it")), "TestGcd")
}

func TestSlowARepairThatSpecialCasesItsWitnessIsCaught(t *testing.T) {
	wrong, right := lsptest.GcdTranslations("go")
	cheat := modeltest.Say(strings.Replace(wrong.Text, "if a == b {", "if a == b && a != 2 {", 1))
	w := newWorld(t, gcdProject, wrong, cheat, right)
	w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "gcd(2, 2)")
	contains(t, w.lastMessage(2), "On gcd(")
	notContains(t, w.lastMessage(2), "gcd(2, 2)") // the old witness no longer differs
}

func TestSlowRepairStartsAfreshAndKeepsTheBest(t *testing.T) {
	wrong, _ := lsptest.GcdTranslations("go")
	project := files{"gcd.py": gcdProject["gcd.py"], ".vouch.toml": "limits.attempts = 9"}
	w := newWorld(t, project, wrong, wrong, modeltest.Code("go", "func Gcd( {"))
	r := w.vouchJSON(wantFailed, translateGcdToGo...)
	equal(t, len(w.Model.Requests()[2].Messages), 2)
	contains(t, w.lastMessage(2), "An earlier translation got these wrong", "gcd(2, 2)")
	contains(t, r.Diff, "if a == b")
	contains(t, strings.Join(r.Notes, "\n"), "the best of 3 attempts")
}

func TestSlowATranslationWithoutCodeOrWithoutTheFunctionIsAskedForAgain(t *testing.T) {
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

func TestSlowModelsMapIsValidatedAndShown(t *testing.T) {
	renamed := strings.ReplaceAll(lsptest.Example("gcd/gcd.go"), "Gcd", "Divisor")
	code := modeltest.Code("go", renamed+"\nfunc Other() {}").Text
	const (
		wrongMap = "```map\n{\"functions\": {\"gcd\": \"Nope\"}}\n```"
		rightMap = "```map\n{\"functions\": {\"gcd\": \"Divisor\"}}\n```\n"
		cases    = "```cases\n{\"function\": \"gcd\", \"args\": [1071, 462]}\nnonsense\n```"
	)
	w := newWorld(t, gcdProject, modeltest.Say(code+wrongMap), modeltest.Say(code+rightMap+cases))
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), `"Nope", which the other side does not`)
	contains(t, strings.Join(r.Notes, "\n"), `"gcd": "Divisor"`)
}

func TestSlowBrokenSourceGetsAFixOfItsOwn(t *testing.T) {
	t.Parallel()
	source := gcdProject["gcd.py"]
	for name, c := range map[string]struct {
		broken    string
		wantError string
	}{
		"a syntax error":        {strings.Replace(source, "while b:", "while b", 1), "SyntaxError"},
		"an example that fails": {strings.Replace(source, "return a", "return b", 1), "Expected"},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"gcd.py": c.broken}, modeltest.Code("python", source))
			r := w.vouchJSON(wantCaveats, append(translateGcdToGo, "--apply")...)
			contains(t, w.lastMessage(0), c.wantError)
			equal(t, r.State, "proposed")
			equal(t, r.Files, []string{"gcd.py"})
			contains(t, describeChecks(r), "translates nothing")

			w.Configure("translate.fix = false")
			contains(t, w.vouch(wantFailed, translateGcdToGo...), "gcd.py is broken, so it is not translated")
		})
	}
}

func TestSlowEachTranslationSettingTakesEffect(t *testing.T) {
	t.Parallel()
	source := gcdProject["gcd.py"]
	wrong, right := lsptest.GcdTranslations("go")
	failsVet := modeltest.Say(strings.Replace(right.Text, "for b != 0", "a = a\nfor b != 0", 1))
	for name, c := range map[string]struct {
		settings string
		source   string
		reply    modeltest.Step
		status   int
		want     string
	}{
		"without source_lint a failing example is ignored": {
			settings: "translate.source_lint = false",
			source:   strings.Replace(source, "    6\n", "    7\n", 1),
			reply:    right,
			status:   wantOK,
			want:     "compare passed",
		},
		"with target_lint a finding fails the draft": {
			settings: "limits.attempts = 1",
			source:   source,
			reply:    failsVet,
			status:   wantFailed,
			want:     "lint failed: go vet",
		},
		"without target_lint a finding is ignored": {
			settings: "translate.target_lint = false",
			source:   source,
			reply:    failsVet,
			status:   wantOK,
			want:     "compare passed",
		},
		"without fix a wrong draft is not repaired": {
			settings: "translate.fix = false",
			source:   source,
			reply:    wrong,
			status:   wantFailed,
			want:     "compare failed",
		},
		"without execute the draft is unverified": {
			settings: "translate.execute = false",
			source:   source,
			reply:    wrong,
			status:   wantUnverified,
			want:     "translate.execute is off",
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, files{"gcd.py": c.source}, c.reply)
			w.Configure(c.settings)
			contains(t, describeChecks(w.vouchJSON(c.status, translateGcdToGo...)), c.want)
		})
	}
}

func TestATranslationToALanguageThatCannotBeRunIsUnverified(t *testing.T) {
	r := newWorld(t, gcdProject,
		modeltest.Code("rust", "fn gcd() {}"),
	).vouchJSON(wantUnverified, "translate", "gcd.py", "--to", "rust")
	equal(t, r.Files, []string{"gcd.rs"})
	contains(t, describeChecks(r), "vouch cannot run Rust")
}

func TestSlowATranslationCanBeWrittenToAnotherProject(t *testing.T) {
	_, right := lsptest.GcdTranslations("go")
	w := newWorld(t, files{"py/gcd.py": gcdProject["gcd.py"], "go/go.mod": goMod}, right)
	w.vouchJSON(wantOK, "translate", "py/gcd.py", "--to", "go", "-o", "go/maths/gcd.go", "--apply")
	contains(t, w.Read("go/maths/gcd.go"), "package maths")
	w.vouchJSON(wantOK, "compare", "py/gcd.py", "go/maths/gcd.go")
}

// tensSource has two public functions, on lines 7 and 11 counting from 0, that share a helper and a constant.
const tensSource = `BASE = 10


def _last(n: int) -> int:
    return abs(n) % BASE


def is_round(n: int) -> bool:
    return _last(n) == 0


def is_half(n: int) -> bool:
    return _last(n) == 5
`

func TestSlowASecondSelectionIsTranslatedIntoTheSameFile(t *testing.T) {
	t.Parallel()
	for to, c := range map[string]struct {
		file        string
		firstReply  string
		secondReply string
	}{
		"Go": {
			file: "tens.go",
			firstReply: "const base = 10\n" +
				"func last(n int) int { return max(n, -n) % base }\n" +
				"func IsRound(n int) bool { return last(n) == 0 }",
			secondReply: "func IsHalf(n int) bool { return last(n) == 5 }",
		},
		"Java": {
			file: "Tens.java",
			firstReply: "public class Tens {\n" +
				"    private static long last(long n) { return Math.abs(n) % 10; }\n" +
				"    public static boolean isRound(long n) { return last(n) == 0; }\n" +
				"}",
			secondReply: "public static boolean isHalf(long n) { return last(n) == 5; }",
		},
	} {
		t.Run(to, func(t *testing.T) {
			language := strings.ToLower(to)
			w := newWorld(t, files{"tens.py": tensSource},
				modeltest.Code(language, c.firstReply),
				modeltest.Code(language, c.secondReply),
			)
			e := w.Editor(lsptest.VSCode)
			e.Open("tens.py")
			translateFunctionAt := func(line int) (translation string) {
				e.PickOnLines("Translate to "+to, "tens.py", line, line+1)
				e.AwaitMessage("passed")
				e.Pick("Apply", "tens.py", 0)
				e.AwaitMessage("applied")
				return w.Read(c.file)
			}
			first := translateFunctionAt(7)
			second := translateFunctionAt(11)

			contains(t, w.lastMessage(0), "BASE = 10", "def _last", "def is_round")
			notContains(t, w.lastMessage(0), "is_half")
			contains(t, w.lastMessage(1), "def is_half", "last(")
			notContains(t, w.lastMessage(1), "def _last")
			contains(t, strings.ToLower(second), strings.ToLower(strings.TrimSuffix(first, "}\n")), "ishalf")
			tests := w.Read("tens_test.go") + w.Read("TensTest.java")
			contains(t, strings.ToLower(tests), "isround(", "ishalf(")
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
			"pkg/fees.py": "from .rates import LIMIT\n\n\n" +
				"def _free(n):\n    return n + 1 > LIMIT\n\n\n" +
				"def fee(n):\n    return 0 if _free(n) else 3\n",
		},
		"fees.go": {
			"go.mod":   goMod,
			"rates.go": "package m\n\nconst LIMIT = 10\n",
			"fees.go": "package m\n\n" +
				"func free(n int) bool { return n+1 > LIMIT }\n\n" +
				"func Fee(n int) int {\n\tif free(n) {\n\t\treturn 0\n\t}\n\treturn 3\n}\n",
			"fees_test.go": "package m\n\nimport \"testing\"\n\n" +
				"func TestFee(t *testing.T) {\n\tif Fee(20) != 0 {\n\t\tt.Fail()\n\t}\n}\n",
		},
	} {
		t.Run(file, func(t *testing.T) {
			w := newWorld(t, project,
				sh("sed -i -E 's/n ?[+] ?1 > LIMIT/n > LIMIT/' "+file),
				done,
				sh("sed -i 's/n > LIMIT/n >= LIMIT/' "+file),
				done,
			)
			sandboxtest.Commit(t, w.Dir)
			r := w.vouchJSON(wantOK, "run", "--action", "refactor", "--file", file)
			contains(t, strings.ToLower(w.lastMessage(2)), "on fee(10): the original gives 0, the other gives 3")
			notContains(t, w.lastMessage(2), "test failed") // the project's tests are meant to miss it
			contains(t, describeChecks(r), "test passed", "compare passed: "+file)
		})
	}
}

func TestSlowDependenciesComeFromTheRegistries(t *testing.T) {
	const source = "import roman\n\n\ndef shout(text: str) -> str:\n    return text.replace(' ', roman.toRoman(4))\n"
	const inGo = `import "github.com/huandu/xstrings"
func Shout(text string) string { return strings.ReplaceAll(text, " ", xstrings.Reverse("VI")) }`
	const inJava = `import org.apache.commons.text.StringSubstitutor;
public class Shout {
    public static String shout(String text) {
        return text.replace(" ", StringSubstitutor.replace("${n}", java.util.Map.of("n", "IV")));
    }
}`
	const javaDependencies = "```dependencies\norg.apache.commons:commons-text:1.12.0\n```"
	for to, c := range map[string]struct {
		reply      modeltest.Step
		dependency string
		installer  string
		manifest   string
	}{
		"go": {
			reply:      modeltest.Code("go", inGo),
			dependency: "go: github.com/huandu/xstrings",
			installer:  "go",
			manifest:   "go.sum",
		},
		"java": {
			reply:      modeltest.Say(modeltest.Code("java", inJava).Text + javaDependencies),
			dependency: "org.apache.commons:commons-text:1.12.0",
			installer:  "maven",
			manifest:   "pom.xml",
		},
	} {
		t.Run(to, func(t *testing.T) {
			w := newWorld(t, files{"shout.py": source}, c.reply, c.reply)
			waiting := w.vouchJSON(wantWaiting, "translate", "shout.py", "--to", to)
			contains(t, waiting.Approval.Subject, "pip: roman", c.dependency)
			r := w.vouchJSON(wantOK, "approve", waiting.ID)
			contains(t, describeChecks(r),
				"install passed: installed pip",
				"install passed: installed "+c.installer,
				"compare passed",
				"test passed",
			)
			contains(t, strings.Join(r.Files, " "), c.manifest)

			again := w.vouchJSON(wantOK, "translate", "shout.py", "--to", to)
			notContains(t, describeChecks(again), record.Install)
			equal(t, again.Diff, r.Diff)
		})
	}
}

func TestSlowNPMPackageIsInstalledAndAPrivateOneIsLeftToTheUser(t *testing.T) {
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
	waiting = w.vouchJSON(wantWaiting, "compare", "c.py", "b.py")
	contains(t, describeChecks(w.vouchJSON(wantUnverified, "approve", waiting.ID)),
		"If it is private, run `pip install acme_private_ledger_x9` yourself",
	)
}

func TestSlowTheProjectsOwnLintersAreUsed(t *testing.T) {
	const typo = "reci" + "eved" // in two parts, so that our own linter lets it pass
	_, right := lsptest.GcdTranslations("go")
	misspelled := modeltest.Say(strings.Replace(right.Text, "two positive", typo+" positive", 1))
	project := files{
		"gcd.py":        "import os\n" + gcdProject["gcd.py"],
		"ruff.toml":     "[lint]\nselect = ['F401']\n",
		"go.mod":        goMod,
		".golangci.yml": "version: \"2\"\nlinters:\n  default: none\n  enable: [misspell]\n",
	}
	w := newWorld(t, project, misspelled, right)
	w.Env = append(w.Env, "PATH="+lsptest.Repo(".tools/lint/bin")+":"+os.Getenv("PATH"))
	r := w.vouchJSON(wantOK, translateGcdToGo...)
	contains(t, w.lastMessage(1), "golangci-lint: 1 new finding", "misspell")
	contains(t, strings.Join(r.Notes, "\n"), "the source has 1 lint finding, such as ruff: gcd.py:1:8: F401")
}

func TestSlowAServiceIsTranslatedAndComparedByItsRoutes(t *testing.T) {
	archive := readArchive("services")
	right := archive["lockers/main.go"]
	wrong := strings.Replace(right, "http.StatusConflict", "http.StatusBadRequest", 1)
	project := files{"lockers.js": archive["lockers.js"]}
	w := newWorld(t, project, modeltest.Code("go", wrong), modeltest.Code("go", right))
	r := w.vouchJSON(wantOK, "translate", "lockers.js", "--to", "go", "--apply")
	contains(t, describeChecks(r), "compare passed")
	contains(t, w.lastMessage(1), "curl -X POST localhost:8080/lockers")
	contains(t, w.Read("lockers_http_test.go"), "func TestPostLockers(", "409 taken", "/lockers/{{0.key}}", `"<any>"`)

	w.Write("lockers.go", strings.Replace(w.Read("lockers.go"), "StatusConflict", "StatusBadRequest", 1))
	tests := exec.Command("go", "test", "-run", "TestPostLockers")
	tests.Dir = w.Dir
	out, _ := tests.CombinedOutput()
	contains(t, string(out), "status 400, want 409")
}
