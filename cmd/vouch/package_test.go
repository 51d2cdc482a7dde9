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

var partPattern = regexp.MustCompile(`Translate this part, (.*?), (?:as|to)`)

// The first translation of the private module rounds toward zero when only the divisor is negative, which no test of the package's shows.
func TestSlowPackageToGoAndJava(t *testing.T) {
	for language, check := range map[string][]string{
		"go":   {"go", "test", "./..."},
		"java": {"mvn", "-B", "-q", "test"},
	} {
		t.Run(language, func(t *testing.T) {
			project, replies := files{}, files{}
			for _, f := range txtar.Parse([]byte(lsptest.Example("calc.txtar"))).Files {
				if name, isReply := strings.CutPrefix(f.Name, language+"/"); isReply {
					replies[name] = string(f.Data)
				} else if !strings.HasPrefix(name, "go/") && !strings.HasPrefix(name, "java/") {
					project[name] = string(f.Data)
				}
			}
			w := newWorld(t, project)
			w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
				code := replies[partPattern.FindStringSubmatch(r.Messages[1].Content)[1]]
				if !strings.Contains(r.Last(), "Its translation so far") {
					code = strings.Replace(code, "(a < 0) != (b < 0)", "a < 0 && b > 0", 1)
				}
				return modeltest.Code(language, code)
			})
			r := w.vouchJSON(anyStatus, "translate", "calc", "--to", language)
			if r.State == record.Waiting {
				contains(t, r.Approval.Subject, "maven: ")
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			contains(t, w.vouch(wantOK, "log", r.ID),
				"Witness: evaluate(",
				"the deepest call that differs is floor_div(",
				"mending _numbers.py",
			)
			equal(t, len(w.Model.Requests()), len(replies)+1)
			var states []string
			for _, f := range r.Functions {
				states = append(states, f.Name+" "+f.State)
			}
			if equal(t, states, []string{
				"evaluate agreed",
				"tokenize agreed",
				"Session agreed",
				"Stack agreed",
			}); r.Verdict != record.Passed {
				t.Fatal(w.vouch(wantOK, "show", r.ID))
			}
			w.vouchJSON(wantOK, "apply", r.ID)
			contains(t, strings.ToLower(strings.Join(r.Files, " ")),
				map[string]string{
					"go":   "calc-go/session_test.go",
					"java": "calc-java/src/test/java/calc/sessiontest.java",
				}[language],
			)
			sandboxtest.Run(t, w.Path("calc-"+language), check...)
			contains(t, w.vouch(wantOK, "compare", "calc", "calc-"+language, "--function", "tokenize"),
				"agreed       calc/lexer.py: tokenize",
			)
		})
	}
}

func TestSlowLargeModuleGoesInFragments(t *testing.T) {
	padding := "    \"\"\"" + strings.Repeat("Words. ", 250) + "\"\"\"\n"
	source := "def four(n: int):\n" + padding + "    return two(two(n))\n\n\ndef two(n: int):\n" + padding + "    return 2 * n\n"
	for language, replies := range map[string][2]string{
		"go": {"func Two(n int) int { return 2 * n }", "func Four(n int) int { return Two(Two(n)) }"},
		"java": {
			"public class Big {\n    public static long two(long n) { return 2 * n; }\n}",
			"public class Big {\n    public static long four(long n) { return two(two(n)); }\n}",
		},
	} {
		t.Run(language, func(t *testing.T) {
			w := newWorld(t, files{"p/big.py": source},
				modeltest.Code(language, replies[0]),
				modeltest.Code(language, replies[1]),
			)
			w.Configure("model.window = 4000")
			r := w.vouchJSON(anyStatus, "translate", "p", "--to", language)
			if r.State == record.Waiting {
				r = w.vouchJSON(anyStatus, "approve", r.ID)
			}
			contains(t, w.lastMessage(0), "part 1 of 2", "def two")
			contains(t, strings.ToLower(w.lastMessage(1)),
				"def four",
				map[string]string{"go": "func two(n int) int", "java": "long two(long n)"}[language],
			)
			equal(t, r.Verdict, record.Passed)
			equal(t, len(r.Functions), 2)
			equal(t, strings.Contains(w.lastMessage(1), "def two"), false)
		})
	}
}

func TestSlowHelpersOfOneNameAndAPartThatFails(t *testing.T) {
	const helper = "func twice(n int) int { return 2 * n }\n"
	w := newWorld(t, files{
		"p/a.py": "def run(n: int): return 2 * (n % 9 + 9) % 9\n",
		"p/b.py": "def run(n: int): return 2 * (n % 5 + 5) % 5\n",
		"p/c.py": "def other(): return 1\n",
		"p/d.py": "from .c import other\n\ndef more(): return other()\n",
	})
	w.Configure("limits.attempts = 1")
	w.Model.Otherwise(func(r modeltest.Request) modeltest.Step {
		contains(t, r.Last(), "run of a.py is ARun and run of b.py is BRun")
		return modeltest.Code("go", files{
			"a.py": helper + "func ARun(n int) int { return twice(n%9+9) % 9 }",
			"b.py": helper + "func BRun(n int) int { return twice(n%5+5) % 5 }",
			"c.py": "func Other() int { return x }",
		}[partPattern.FindStringSubmatch(r.Last())[1]])
	})
	out := w.vouch(wantFailed, "translate", "p", "--to", "go")
	contains(t, out,
		"is done again on the merged work",
		"2 of 4 tasks are not done (c, d)",
		"agreed       a.py: run",
		"agreed       b.py: run",
		"not compared d.py: more",
	)
}
