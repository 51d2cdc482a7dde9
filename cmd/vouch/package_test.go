package main

import (
	"regexp"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"

	"vouch/lsp/lsptest"
	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// partPattern finds the part of a package that a prompt asks for.
var partPattern = regexp.MustCompile(`Translate this part, (.*?), (?:as|to) `)

// readPackage returns the Python package in an archive, and the translation of each of its parts to a language.
func readPackage(archive, language string) (project, replies files) {
	project = files{}
	replies = files{}
	for _, f := range txtar.Parse([]byte(lsptest.Example(archive))).Files {
		folder, part, _ := strings.Cut(f.Name, "/")
		if folder == language {
			replies[part] = string(f.Data)
		} else if folder != "go" && folder != "java" {
			project[f.Name] = string(f.Data)
		}
	}
	return project, replies
}

// answerWithRoundingBug answers each part with its reply. The first translation of the private module
// rounds toward zero when only the divisor is negative, which none of the package's tests shows.
func answerWithRoundingBug(language string, replies files) func(modeltest.Request) modeltest.Step {
	return func(r modeltest.Request) modeltest.Step {
		part := partPattern.FindStringSubmatch(r.Messages[1].Content)[1]
		code := replies[part]
		isRepair := strings.Contains(r.Last(), "Its translation so far")
		if !isRepair {
			code = strings.Replace(code, "(a < 0) != (b < 0)", "a < 0 && b > 0", 1)
		}
		return modeltest.Code(language, code)
	}
}

func TestSlowPackageIsTranslatedAndItsFaultyPartRepaired(t *testing.T) {
	for language, c := range map[string]struct {
		testCommand []string
		testFile    string // in lower case
	}{
		"go":   {[]string{"go", "test", "./..."}, "calc-go/session_test.go"},
		"java": {[]string{"mvn", "-B", "-q", "test"}, "calc-java/src/test/java/calc/sessiontest.java"},
	} {
		t.Run(language, func(t *testing.T) {
			project, replies := readPackage("calc.txtar", language)
			w := newWorld(t, project)
			w.Model.Otherwise(answerWithRoundingBug(language, replies))
			r := w.vouchJSON(anyStatus, "translate", "calc", "--to", language)
			if r.State == record.Waiting {
				contains(t, r.Approval.Subject, "maven: ")
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			contains(t, w.vouch(wantOK, "log", r.ID),
				": evaluate(",
				"the deepest call that differs is floor_div(",
				"repairing _numbers.py",
			)
			equal(t, len(w.Model.Requests()), len(replies)+1)
			var states []string
			for _, f := range r.Functions {
				states = append(states, f.Name+" "+f.State)
			}
			// The package exports only these.
			want := []string{"evaluate agreed", "Session agreed", "Session.assign agreed", "Session.names agreed"}
			equal(t, states, want)
			if r.Verdict != record.Passed {
				t.Fatal(w.vouch(wantOK, "show", r.ID))
			}

			w.vouchJSON(wantOK, "apply", r.ID)
			contains(t, strings.ToLower(strings.Join(r.Files, " ")), c.testFile)
			sandboxtest.Run(t, w.Path("calc-"+language), c.testCommand...)
			out := w.vouch(wantOK, "compare", "calc", "calc-"+language, "--function", "tokenize")
			contains(t, out, "of 1 public functions, classes and methods, 1 agreed")
		})
	}
}

func TestSlowLargeModuleIsTranslatedInFragments(t *testing.T) {
	padding := `    """` + strings.Repeat("Words. ", 250) + `"""` + "\n"
	source := "def four(n: int):\n" + padding + "    return two(two(n))\n\n\n" +
		"def two(n: int):\n" + padding + "    return 2 * n\n"
	for language, c := range map[string]struct {
		two          string
		four         string
		twoSignature string // in lower case
	}{
		"go": {
			two:          "func Two(n int) int { return 2 * n }",
			four:         "func Four(n int) int { return Two(Two(n)) }",
			twoSignature: "func two(n int) int",
		},
		"java": {
			two:          "public class Big {\n    public static long two(long n) { return 2 * n; }\n}",
			four:         "public class Big {\n    public static long four(long n) { return two(two(n)); }\n}",
			twoSignature: "long two(long n)",
		},
	} {
		t.Run(language, func(t *testing.T) {
			project := files{"p/big.py": source}
			w := newWorld(t, project, modeltest.Code(language, c.two), modeltest.Code(language, c.four))
			w.Configure("model.window = 4000")
			r := w.vouchJSON(anyStatus, "translate", "p", "--to", language)
			if r.State == record.Waiting {
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			contains(t, w.lastMessage(0), "part 1 of 2", "def two")
			contains(t, strings.ToLower(w.lastMessage(1)), "def four", c.twoSignature)
			notContains(t, w.lastMessage(1), "def two")
			equal(t, r.Verdict, record.Passed)
			equal(t, len(r.Functions), 2)
		})
	}
}

func TestSlowClashingNamesAreResolvedAndAFailedPartBlocksOnlyItsDependants(t *testing.T) {
	const helper = "func twice(n int) int { return 2 * n }\n"
	w := newWorld(t, files{
		"p/a.py": "def run(n: int): return 2 * (n % 9 + 9) % 9\n",
		"p/b.py": "def run(n: int): return 2 * (n % 5 + 5) % 5\n",
		"p/c.py": "def other(): return 1\n",
		"p/d.py": "from .c import other\n\ndef more(): return other()\n",
	})
	replies := files{
		"a.py": helper + "func ARun(n int) int { return twice(n%9+9) % 9 }",
		"b.py": helper + "func BRun(n int) int { return twice(n%5+5) % 5 }",
		"c.py": "func Other() int { return x }",
	}
	w.Configure("limits.attempts = 1")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		contains(t, r.Last(), "run of a.py is ARun and run of b.py is BRun")
		part := partPattern.FindStringSubmatch(r.Last())[1]
		return modeltest.Code("go", replies[part])
	})
	contains(t, w.vouch(wantFailed, "translate", "p", "--to", "go"),
		"is done again on the merged work",
		"2 of 4 tasks are not done (c, d)",
		"agreed       a.py: run",
		"agreed       b.py: run",
		"not ported   d.py: more",
	)
}

func TestSlowSubpackagesStayPackagesAndACommandIsComparedAsOne(t *testing.T) {
	t.Parallel()
	for language, c := range map[string]struct {
		slip, known string
		files       []string
	}{
		"go": {
			slip:  "len(os.Args) - 1",
			known: "in the package example/depot/road, which you import",
			files: []string{"depot-go/air/rates_test.go", "depot-go/road/rates_test.go", "depot-fee/main_test.go"},
		},
		"java": {
			slip:  "args.length",
			known: "in the package depot.road, which you import",
			files: []string{"depot/air/RatesTest.java", "depot/road/RatesTest.java", "depot/DepotFeeCommandTest.java"},
		},
	} {
		t.Run(language, func(t *testing.T) {
			project, replies := readPackage("depot.txtar", language)
			w := newWorld(t, project)
			w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
				part := partPattern.FindStringSubmatch(r.Messages[1].Content)
				switch {
				case part == nil:
					return modeltest.Say("No input gets there.")
				case part[1] == "parcel.py":
					contains(t, r.Last(), "must be public: _is_heavy")
				case strings.HasPrefix(part[1], "cli.py") && !strings.Contains(r.Last(), "Its translation so far"):
					contains(t, r.Last(), c.known)
					return modeltest.Code(language, strings.Replace(replies[part[1]], c.slip, c.slip+" + 1", 1))
				}
				return modeltest.Code(language, replies[part[1]])
			})
			r := w.vouchJSON(anyStatus, "translate", "depot", "--to", language)
			if r.State == record.Waiting {
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			if r.Verdict != record.Passed {
				t.Fatal(w.vouch(wantOK, "show", r.ID), w.vouch(wantOK, "log", r.ID))
			}
			contains(t, w.vouch(wantOK, "log", r.ID), "repairing cli.py, __main__.py")
			contains(t, strings.Join(r.Files, " "), c.files...)
			notContains(t, w.vouch(wantOK, "show", r.ID), "the tests catch only")
			w.vouchJSON(wantOK, "apply", r.ID)

			w.Write("depot/cli.py", strings.Replace(project["depot/cli.py"], " - 1", "", 1))
			contains(t, w.vouch(wantFailed, "compare"), "Verdict: passed", "depot/__main__.py and ", "Verdict: failed")
		})
	}
}

func TestSlowATranslatedModuleThatNothingRunsIsACaveat(t *testing.T) {
	w := newWorld(t, files{
		"pyproject.toml": "",
		"p/__init__.py":  "from .core import is_small\n\n__all__ = ['is_small']\n",
		"p/core.py":      "def is_small(n: int) -> bool:\n    return n < 5\n",
		"p/core.pyi":     "def is_small(n: int) -> bool: ...\n",
		"p/fields.py":    "import django\n\ndef width() -> int:\n    return 22\n",
	})
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		if strings.Contains(r.Last(), "import django") {
			return modeltest.Code("go", "func Width() int { return 21 }")
		}
		contains(t, r.Last(), "-> bool: ...")
		return modeltest.Code("go", "func IsSmall(n int) bool { return n < 5 }")
	})
	r := w.vouchJSON(anyStatus, "translate", "p", "--to", "go")
	equal(t, r.Verdict, record.Caveats)
	contains(t, w.vouch(wantOK, "show", r.ID), "nothing has run the translation of p/fields.py")
}
