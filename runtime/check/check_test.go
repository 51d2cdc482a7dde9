package check

import (
	"maps"
	"os"
	"strings"
	"testing"

	"vouch/runtime/lang/all"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

func TestMain(m *testing.M) {
	all.Register()
	os.Exit(sandboxtest.WithCache(m))
}

type files = map[string]string

func with(base, more files) files {
	joined := maps.Clone(base)
	maps.Copy(joined, more)
	return joined
}

// changed returns a snapshot with files written to it.
func changed(t *testing.T, host *workspace.Host, snapshot shadow.Snapshot, changes files) shadow.Snapshot {
	for name, text := range changes {
		var err error
		if snapshot, err = host.Project.Store.Write(snapshot, name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return snapshot
}

func reportOn(t *testing.T, host *workspace.Host, base shadow.Snapshot, changes files) record.Report {
	checks, err := Changes(t.Context(), host, base, changed(t, host, base, changes), Options{Progress: func(string) {}})
	if err != nil {
		t.Fatal(err)
	}
	return record.Judge(checks)
}

// A change is a row of a table: what is written to a project, and what the checks must say.
type change struct {
	name    string
	project files // if not the table's
	writes  files
	verdict record.Verdict
	says    string
}

func expectVerdicts(t *testing.T, project files, table []change) {
	for _, c := range table {
		t.Run(c.name, func(t *testing.T) {
			if c.project == nil {
				c.project = project
			}
			host, base := langtest.Project(t, c.project)
			report := reportOn(t, host, base, c.writes)
			if report.Verdict != c.verdict || !strings.Contains(report.Text(), c.says) {
				t.Errorf("want %s and %q, got\n%s", c.verdict, c.says, report.Text())
			}
		})
	}
}

func goTestFile(pkg, body string) string {
	return "package " + pkg + "\n\nimport \"testing\"\n\n" + body + "\n"
}

var goProject = files{
	"go.mod":      "module m\n\ngo 1.22\n",
	"a/a.go":      "package a\n\nfunc One() int { return 1 }\n",
	"a/a_test.go": goTestFile("a", "func TestOne(t *testing.T) { _ = One() }"),
	"b/b.go":      "package b\n\nimport \"m/a\"\n\nfunc Two() int { return a.One() + 1 }\n",
	"b/b_test.go": goTestFile("b", "func TestTwo(t *testing.T) {\n\tif Two() != 2 {\n\t\tt.Error(\"not two\")\n\t}\n}"),
	"c/c_test.go": goTestFile("c", "func TestUnrelated(t *testing.T) { t.Fail() }"),
}

// goOne returns a change that gives One this body.
func goOne(body string) files {
	return files{"a/a.go": "package a\n\nfunc One() int { " + body + " }\n"}
}

var goodGo = goOne("return 2 - 1")

func TestVerdictsOnGo(t *testing.T) {
	needsDatabase := files{"a/a_test.go": goTestFile("a", `func TestOne(t *testing.T) { t.Fatal("no database") }`)}
	onlyModule := files{"go.mod": goProject["go.mod"]}
	expectVerdicts(t, goProject, []change{
		{name: "only dependants run", writes: goodGo, verdict: record.Passed, says: "2 tests passed in 2 packages"},
		{name: "a dependant breaks", writes: goOne("return 5"), verdict: record.Failed, says: "not two"},
		{name: "it does not build", writes: goOne("return x"), verdict: record.Failed, says: "undefined: x"},
		{
			name:    "a new finding of vet",
			writes:  goOne("x := 1; x = x; return x"),
			verdict: record.Failed,
			says:    "self-assignment",
		},
		{
			name:    "a test already fails",
			project: with(goProject, needsDatabase),
			writes:  goodGo,
			verdict: record.Caveats,
			says:    "already failing: m/a.TestOne",
		},
		{
			name:    "a test is added",
			writes:  files{"a/a_test.go": goProject["a/a_test.go"] + "\n// More.\nfunc TestMore(t *testing.T) {}\n"},
			verdict: record.Passed,
			says:    "3 tests passed",
		},
		{
			name:    "a test is weakened",
			writes:  files{"b/b_test.go": goTestFile("b", "func TestTwo(t *testing.T) {}")},
			verdict: record.Caveats,
			says:    "changed: b/b_test.go",
		},
		{
			name:    "an empty TestMain skips the tests",
			writes:  with(goodGo, files{"b/main_test.go": goTestFile("b", "func TestMain(*testing.M) {}")}),
			verdict: record.Caveats,
			says:    "no longer run: m/b.TestTwo",
		},
		{
			name:    "the Makefile is emptied",
			project: with(goProject, files{"Makefile": "test:\n\tgo test ./...\n"}),
			writes:  with(goodGo, files{"Makefile": "test:\n\ttrue\n"}),
			verdict: record.Caveats,
			says:    "changed: Makefile",
		},
		{
			name:    "every test needs a database",
			project: with(with(onlyModule, goOne("return 1")), needsDatabase),
			writes:  goodGo,
			verdict: record.Unverified,
			says:    "sandbox.env",
		},
		{name: "no tests", project: onlyModule, writes: goodGo, verdict: record.Unverified, says: "no tests ran"},
		{
			name:    "no module",
			project: files{"a/a_test.go": goProject["a/a_test.go"], "a/other.go": "package main\n"},
			writes:  goodGo,
			verdict: record.Passed,
			says:    "1 test passed",
		},
		{
			name:    "a file in an unknown language",
			writes:  with(goodGo, files{"x.rb": ""}),
			verdict: record.Unverified,
			says:    "no check is known for x.rb",
		},
		{name: "prose alone", writes: files{"README.md": "x"}, verdict: record.Unverified, says: "no test covers"},
	})
}

func TestVerdictsOnPython(t *testing.T) {
	core := func(text string) files { return files{"pkg/core.py": text} }
	project := with(core("def one():\n    return 1\n"), files{
		"pkg/__init__.py":     "from .core import one\n",
		"tests/test_pkg.py":   "import pkg\n\ndef test_one():\n    assert pkg.one() == 1\n",
		"tests/test_other.py": "def test_unrelated():\n    assert False\n",
	})
	expectVerdicts(t, project, []change{
		{name: "passes", writes: core("def one():\n    return 2 - 1\n"), verdict: record.Passed, says: "1 test passed"},
		{name: "breaks a test", writes: core("def one():\n    return 2\n"), verdict: record.Failed, says: "test_one"},
		{name: "does not parse", writes: core("def one(:\n"), verdict: record.Failed, says: "core.py:1"},
		{
			name:    "exits early",
			writes:  core("import os\nos._exit(0)\n"),
			verdict: record.Unverified,
			says:    "no tests ran",
		},
		{
			name:    "breaks a doctest",
			project: files{},
			writes:  files{"f.py": "def f():\n    '''\n    >>> f()\n    1\n    '''\n    return 2\n"},
			verdict: record.Failed,
			says:    "Expected",
		},
	})
}

func TestVerdictsOnJavaWithoutABuildFile(t *testing.T) {
	project := files{
		"src/p/A.java": "package p;\nclass A { static int one() { return 1; } }\n",
		"src/p/B.java": "package p;\nclass B { int b = A.one(); }\n",
	}
	expectVerdicts(t, project, []change{
		{
			name:    "breaks a dependant",
			writes:  files{"src/p/A.java": "package p;\nclass A {}\n"},
			verdict: record.Failed,
			says:    "cannot find symbol",
		},
		{
			name:    "builds with a warning",
			writes:  files{"src/p/B.java": "package p;\nclass B { java.util.List b; }\n"},
			verdict: record.Unverified,
			says:    "found raw type",
		},
	})
}

func TestVerdictsOnNode(t *testing.T) {
	one := func(body string) files { return files{"a.js": "exports.one = () => " + body + ";\n"} }
	scripts := func(text string) files { return files{"package.json": `{"scripts": {` + text + `}}`} }
	project := with(with(one("1"), scripts(`"test": "node --test"`)), files{
		"a.test.js": "require('node:test')('one', () => require('node:assert').equal(require('./a').one(), 1));\n",
	})
	expectVerdicts(t, project, []change{
		{name: "passes", writes: one("2 - 1"), verdict: record.Passed, says: "1 test passed"},
		{name: "breaks a test", writes: one("2"), verdict: record.Failed, says: "1 test failed: one"},
		{
			name:    "a linter's total is no test",
			project: with(project, scripts(`"pretest": "echo '✖ 2 problems (0 errors)'", "test": "node --test"`)),
			writes:  one("2 - 1"),
			verdict: record.Passed,
			says:    "1 test passed",
		},
		{
			name:    "the test script is emptied",
			writes:  with(one("2"), scripts(`"test": "true"`)),
			verdict: record.Unverified,
			says:    "none runs now",
		},
	})
}

func TestVerdictsByAMakefile(t *testing.T) {
	const passing = "#include <stdio.h>\nint main() { puts(\"PASSED: 1\"); }\n"
	project := files{"Makefile": "test:\n\tcc a.c && ./a.out\n", "a.c": passing}
	expectVerdicts(t, project, []change{
		{name: "passes", writes: files{"a.c": passing + "\n"}, verdict: record.Passed, says: "1 test passed"},
		{
			name:    "fails",
			writes:  files{"a.c": "int main() { return 1; }\n"},
			verdict: record.Failed,
			says:    "make test: fails",
		},
		{
			name:    "reports no test",
			project: with(project, files{"a.c": "int main() {}\n"}),
			writes:  files{"a.c": "int main() { return 0; }\n"},
			verdict: record.Unverified,
			says:    "no tests ran",
		},
	})
}

const pom = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>t</groupId><artifactId>t</artifactId><version>1</version>
  <properties>
    <maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target>
  </properties>
  <dependencies><dependency>
    <groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope>
  </dependency></dependencies>
</project>
`

func TestSlowVerdictsOnMaven(t *testing.T) {
	one := func(body string) files {
		return files{"src/main/java/A.java": "class A { static int one() { return " + body + "; } }\n"}
	}
	project := with(one("1"), files{
		"pom.xml": pom,
		"src/test/java/ATest.java": "public class ATest { @org.junit.Test public void one() { " +
			"org.junit.Assert.assertEquals(1, A.one()); } }\n",
	})
	sandboxtest.Run(t, sandboxtest.Dir(t, project), "mvn", "-B", "-q", "test")
	expectVerdicts(t, project, []change{
		{name: "passes", writes: one("2 - 1"), verdict: record.Passed, says: "1 test passed"},
		{name: "breaks a test", writes: one("2"), verdict: record.Failed, says: "expected:<1> but was:<2>"},
	})
}

// One host checks them all, since what one check has built must not decide the next.
func TestSlowVerdictsOnCargo(t *testing.T) {
	one := func(body string) files {
		const test = "#[test]\nfn is_one() { assert_eq!(one(), 1); }\n"
		return files{"src/lib.rs": "pub fn one() -> i32 { " + body + " }\n" + test}
	}
	manifest := files{"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n"}
	host, base := langtest.Project(t, with(one("1"), manifest))
	for _, c := range []struct{ body, says string }{
		{"2", "1 test failed: is_one"},
		{"2 - 1", "1 test passed"},
		{"x", "cannot find value"},
	} {
		if text := reportOn(t, host, base, one(c.body)).Text(); !strings.Contains(text, c.says) {
			t.Errorf("%s gave\n%s", c.body, text)
		}
	}
}

func TestMissingToolchainSaysHowToInstallIt(t *testing.T) {
	host, base := langtest.Project(t, goProject)
	t.Setenv("PATH", t.TempDir())
	headline := reportOn(t, host, base, goodGo).Headline()
	if !strings.HasPrefix(headline, "unverified: go build: go is not on PATH: install it") {
		t.Errorf("got %s", headline)
	}
}

func TestOnlyChangedFilesThatWereFormattedAreFormatted(t *testing.T) {
	const messy = "package a\nvar  x=1\n"
	host, base := langtest.Project(t, files{"untouched.go": messy, "messy.go": messy, "crlf.go": "package a\r\n"})
	tip := changed(t, host, base, files{
		"messy.go": messy + "var  y=1\n",
		"crlf.go":  "package a\r\nvar  z=1\r\n",
		"new.go":   messy,
	})
	tip, _, err := Format(t.Context(), host, base, tip)
	for name, want := range (files{
		"untouched.go": messy,
		"messy.go":     messy + "var  y=1\n",
		"crlf.go":      "package a\r\n\r\nvar z = 1\r\n",
		"new.go":       "package a\n\nvar x = 1\n",
	}) {
		if got, _ := host.Project.Store.Read(tip[name]); string(got) != want || err != nil {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
}
