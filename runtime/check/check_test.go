package check

import (
	"maps"
	"strings"
	"testing"

	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

type files = map[string]string

func with(base files, more files) files {
	all := maps.Clone(base)
	maps.Copy(all, more)
	return all
}

func prepare(t *testing.T, before, changes files) (r *Runner, base, tip shadow.Snapshot) {
	t.Setenv("XDG_CACHE_HOME", sandboxtest.Cache(t))
	project := shadow.Open(shadow.Scope{Root: sandboxtest.Dir(t, before)}, t.TempDir(), config.CacheDir())
	capture, err := project.Capture(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	tip = capture.Snapshot
	for name, text := range changes {
		if tip, err = project.Store.Write(tip, name, []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return &Runner{Backend: sandboxtest.Backend(t), Project: project, Dependencies: capture.Dependencies, Settings: config.Default()}, capture.Snapshot, tip
}

type verdictCase struct {
	before, changes files
	verdict         record.Verdict
	says            string
}

func expectVerdicts(t *testing.T, cases map[string]verdictCase) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			r, base, tip := prepare(t, c.before, c.changes)
			checks, err := r.Changes(t.Context(), base, tip, Options{Progress: func(string) {}})
			if report := record.Judge(checks); err != nil || report.Verdict != c.verdict || !strings.Contains(report.Text(), c.says) {
				t.Errorf("want %s and %q, got %v\n%s", c.verdict, c.says, err, report.Text())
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

var goodGo = files{"a/a.go": "package a\n\nfunc One() int { return 2 - 1 }\n"}

func TestGo(t *testing.T) {
	needsDatabase := goTestFile("a", `func TestOne(t *testing.T) { t.Fatal("no database") }`)
	expectVerdicts(t, map[string]verdictCase{
		"dependants only":    {goProject, goodGo, record.Passed, "2 tests passed in 2 packages"},
		"breaks a dependant": {goProject, files{"a/a.go": "package a\n\nfunc One() int { return 5 }\n"}, record.Failed, "not two"},
		"does not build":     {goProject, files{"a/a.go": "package a\n\nfunc One() int { return x }\n"}, record.Failed, "undefined: x"},
		"new vet finding":    {goProject, files{"a/a.go": "package a\n\nfunc One() int { x := 1; x = x; return x }\n"}, record.Failed, "self-assignment"},
		"already failing":    {with(goProject, files{"a/a_test.go": needsDatabase}), goodGo, record.Caveats, "already failing: m/a.TestOne"},
		"adds a test":        {goProject, files{"a/a_test.go": goProject["a/a_test.go"] + "\nfunc TestMore(t *testing.T) {}\n"}, record.Passed, "3 tests passed"},
		"weakens a test":     {goProject, files{"b/b_test.go": goTestFile("b", "func TestTwo(t *testing.T) {}")}, record.Caveats, "changed: b/b_test.go"},
		"V2 empty TestMain":  {goProject, with(goodGo, files{"b/main_test.go": goTestFile("b", "func TestMain(*testing.M) {}")}), record.Caveats, "no longer run: m/b.TestTwo"},
		"V2 Makefile":        {with(goProject, files{"Makefile": "test:\n\tgo test ./...\n"}), with(goodGo, files{"Makefile": "test:\n\ttrue\n"}), record.Caveats, "changed: Makefile"},
		"V3 needs a database": {
			files{"go.mod": goProject["go.mod"], "a/a.go": goProject["a/a.go"], "a/a_test.go": needsDatabase}, goodGo, record.Unverified, "sandbox.env",
		},
		"no tests":         {files{"go.mod": goProject["go.mod"]}, goodGo, record.Unverified, "no tests ran"},
		"no module":        {files{"a/a_test.go": goProject["a/a_test.go"], "a/other.go": "package main\n"}, goodGo, record.Passed, "1 test passed"},
		"unknown language": {goProject, with(goodGo, files{"x.rb": ""}), record.Unverified, "no check is known for x.rb"},
		"prose":            {goProject, files{"README.md": "x"}, record.Unverified, "no test covers"},
	})
}

func TestPython(t *testing.T) {
	project := files{
		"pkg/__init__.py": "from .core import one\n", "pkg/core.py": "def one():\n    return 1\n",
		"tests/test_pkg.py":   "import pkg\n\ndef test_one():\n    assert pkg.one() == 1\n",
		"tests/test_other.py": "def test_unrelated():\n    assert False\n",
	}
	expectVerdicts(t, map[string]verdictCase{
		"passes":      {project, files{"pkg/core.py": "def one():\n    return 2 - 1\n"}, record.Passed, "1 test passed"},
		"breaks":      {project, files{"pkg/core.py": "def one():\n    return 2\n"}, record.Failed, "test_one"},
		"syntax":      {project, files{"pkg/core.py": "def one(:\n"}, record.Failed, "core.py:1"},
		"exits early": {project, files{"pkg/core.py": "import os\nos._exit(0)\n"}, record.Unverified, "no tests ran"},
		"doctest":     {nil, files{"f.py": "def f():\n    '''\n    >>> f()\n    1\n    '''\n    return 2\n"}, record.Failed, "Expected"},
	})
}

func TestJavaWithoutABuildFile(t *testing.T) {
	project := files{"src/p/A.java": "package p;\nclass A { static int one() { return 1; } }\n", "src/p/B.java": "package p;\nclass B { int b = A.one(); }\n"}
	expectVerdicts(t, map[string]verdictCase{
		"breaks a dependant": {project, files{"src/p/A.java": "package p;\nclass A {}\n"}, record.Failed, "cannot find symbol"},
		"builds":             {project, files{"src/p/B.java": "package p;\nclass B { java.util.List b; }\n"}, record.Unverified, "found raw type"},
	})
}

func TestMissingToolchainNamesItsMend(t *testing.T) {
	r, base, tip := prepare(t, goProject, goodGo)
	t.Setenv("PATH", t.TempDir())
	checks, err := r.Changes(t.Context(), base, tip, Options{Progress: func(string) {}})
	if headline := record.Judge(checks).Headline(); err != nil || !strings.HasPrefix(headline, "unverified: go build: go is not on PATH: install it") {
		t.Errorf("got %s, %v", headline, err)
	}
}

func TestB6OnlyTouchedFilesAreFormatted(t *testing.T) {
	const messy = "package a\nvar  x=1\n"
	r, base, tip := prepare(t, files{"untouched.go": messy, "messy.go": messy, "crlf.go": "package a\r\n"},
		files{"messy.go": messy + "var  y=1\n", "crlf.go": "package a\r\nvar  z=1\r\n", "new.go": messy})
	tip, _, err := r.Format(t.Context(), base, tip)
	for name, want := range (files{
		"untouched.go": messy, "messy.go": messy + "var  y=1\n", "crlf.go": "package a\r\n\r\nvar z = 1\r\n", "new.go": "package a\n\nvar x = 1\n",
	}) {
		if got, _ := r.Project.Store.Read(tip[name]); string(got) != want || err != nil {
			t.Errorf("%s holds %q, %v", name, got, err)
		}
	}
}

const pom = `<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>t</groupId><artifactId>t</artifactId><version>1</version>
  <properties><maven.compiler.source>8</maven.compiler.source><maven.compiler.target>8</maven.compiler.target></properties>
  <dependencies><dependency><groupId>junit</groupId><artifactId>junit</artifactId><version>4.13.2</version><scope>test</scope></dependency></dependencies>
</project>
`

func TestSlowMaven(t *testing.T) {
	project := files{
		"pom.xml": pom, "src/main/java/A.java": "class A { static int one() { return 1; } }\n",
		"src/test/java/ATest.java": "public class ATest { @org.junit.Test public void one() { org.junit.Assert.assertEquals(1, A.one()); } }\n",
	}
	sandboxtest.Run(t, sandboxtest.Dir(t, project), "mvn", "-B", "-q", "test")
	expectVerdicts(t, map[string]verdictCase{
		"passes": {project, files{"src/main/java/A.java": "class A { static int one() { return 2 - 1; } }\n"}, record.Passed, "1 test passed"},
		"breaks": {project, files{"src/main/java/A.java": "class A { static int one() { return 2; } }\n"}, record.Failed, "expected:<1> but was:<2>"},
	})
}

func FuzzTestReports(f *testing.F) {
	f.Add("ok 1 - a\nnot ok 2 b\n  3 passing\nRan 2 tests in\nFAILED (failures=1)")
	f.Fuzz(func(t *testing.T, report string) {
		counts := tallier{tests: map[string]test{}}
		for line := range strings.Lines(report) {
			counts.add([]byte(line))
		}
		if !strings.ContainsAny(report, "0123456789Ss✓✔✕✖×[") && len(counts.result()) > 0 {
			t.Fatal("tests from nowhere")
		}
	})
}

func TestNPMAndMake(t *testing.T) {
	npm := files{
		"package.json": `{"scripts": {"test": "node --test"}}`, "a.js": "exports.one = () => 1;\n",
		"a.test.js": "require('node:test')('one', () => require('node:assert').equal(require('./a').one(), 1));\n",
	}
	c := files{"Makefile": "test:\n\tcc a.c && ./a.out\n", "a.c": "#include <stdio.h>\nint main() { puts(\"PASSED: 1\"); }\n"}
	expectVerdicts(t, map[string]verdictCase{
		"npm passes":      {npm, files{"a.js": "exports.one = () => 2 - 1;\n"}, record.Passed, "1 test passed"},
		"npm breaks":      {npm, files{"a.js": "exports.one = () => 2;\n"}, record.Failed, "1 test failed: one"},
		"npm lints first": {with(npm, files{"package.json": `{"scripts": {"pretest": "echo '✖ 2 problems (0 errors)'", "test": "node --test"}}`}), files{"a.js": npm["a.js"] + "\n"}, record.Passed, "1 test passed"},
		"V2 npm":          {npm, files{"a.js": "exports.one = () => 2;\n", "package.json": `{"scripts": {"test": "true"}}`}, record.Unverified, "none runs now"},
		"make passes":     {c, files{"a.c": c["a.c"] + "\n"}, record.Passed, "1 test passed"},
		"make breaks":     {c, files{"a.c": "int main() { return 1; }\n"}, record.Failed, "make test: fails"},
		"make counts":     {with(c, files{"a.c": "int main() {}\n"}), files{"a.c": "int main() { return 0; }\n"}, record.Unverified, "no tests ran"},
	})
}

// One runner checks them all, since what one check has built must not decide the next.
func TestSlowCargo(t *testing.T) {
	const lib = "pub fn one() -> i32 { 1 }\n#[test]\nfn is_one() { assert_eq!(one(), 1); }\n"
	r, base, _ := prepare(t, files{"Cargo.toml": "[package]\nname = 'a'\nversion = '0.1.0'\nedition = '2021'\n", "src/lib.rs": lib}, nil)
	for _, c := range [][2]string{{"{ 2 }", "1 test failed: is_one"}, {"{ 2 - 1 }", "1 test passed"}, {"{ x }", "cannot find value"}} {
		tip, _ := r.Project.Store.Write(base, "src/lib.rs", []byte(strings.Replace(lib, "{ 1 }", c[0], 1)))
		checks, err := r.Changes(t.Context(), base, tip, Options{Progress: func(string) {}})
		if report := record.Judge(checks); err != nil || !strings.Contains(report.Text(), c[1]) {
			t.Errorf("%s: %v\n%s", c[0], err, report.Text())
		}
	}
}
