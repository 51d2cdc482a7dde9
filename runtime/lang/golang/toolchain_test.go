package golang

import (
	"fmt"
	"go/version"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
)

func testFile(pkg, body string) string {
	return "package " + pkg + "\n\nimport \"testing\"\n\n" + body + "\n"
}

func TestProbesCoverChangedPackagesAndTheirDependants(t *testing.T) {
	t.Parallel()
	const failingSubtest = `func TestTwo(t *testing.T) { t.Run("sub", func(t *testing.T) { t.Error("no") }) }`
	w := langtest.Workspace(t, texts{
		"go.mod":      "module m\n\ngo 1.22\n",
		"a/a.go":      "package a\n\nfunc One() int { x := 1; x = x; return x }\n",
		"a/a_test.go": testFile("a", "func TestOne(t *testing.T) {}"),
		"b/b.go":      "package b\n\nimport _ \"m/a\"\n",
		"b/b_test.go": testFile("b", failingSubtest),
		"c/c_test.go": testFile("c", "func TestUnrelated(t *testing.T) {}"),
	})
	outcomes := map[string]lang.Outcome{}
	for _, probe := range Language.Toolchain.Probes(w, lang.Unit{Dir: ".", Files: []string{"a/a.go"}}) {
		outcome, err := probe.Run(t.Context(), w)
		if err != nil {
			t.Fatal(err)
		}
		outcomes[probe.Label] = outcome
	}
	if !outcomes["go build"].OK() || !strings.Contains(outcomes["go vet"].Output, "self-assignment") {
		t.Errorf("got %+v", outcomes)
	}
	tests := outcomes["go test"]
	equal(t, fmt.Sprint(tests.Passed(), tests.Failed()), "[m/a.TestOne] [m/b.TestTwo]")
	equal(t, tests.Scope, lang.DependantsScope("2 packages"))
	if log := tests.Tests["m/b.TestTwo"].Log; !strings.Contains(log, ": no") {
		t.Errorf("the log is %q", log)
	}
	if got := w.Host.Fact(versionFact); !version.IsValid("go" + got) {
		t.Errorf("the version is %q", got)
	}
}

func TestDataBelongsToThePackageAboveIt(t *testing.T) {
	for file, want := range map[string]string{
		"a/a.go":            "m/a",
		"a/removed/r.go":    "m/a/removed",
		"a/assets/x.json":   "m/a",
		"a/testdata/b/x.go": "m/a",
		"docs/x.json":       "m",
	} {
		equal(t, packageHolding("m", file, set{"m/a": true}), want)
	}
}

func TestPackageWhoseTestsImportADependantIsAffected(t *testing.T) {
	all := []listedPackage{
		{ImportPath: "a"},
		{ImportPath: "b", Deps: []string{"a"}},
		{ImportPath: "c", XTestImports: []string{"b"}},
		{ImportPath: "d", Deps: []string{"c"}},
	}
	equal(t, commaList(withDependants(all, set{"a": true})), "a, b, c")
}

func TestOutsideAModuleOnlyNeededFilesAreBuiltTogether(t *testing.T) {
	files := langtest.Files(texts{
		"d/one.go":       "package main\nfunc main() { first() }",
		"d/two.go":       "package main\nfunc main() {}\nfunc first() {}",
		"d/first.go":     "package main\nfunc first() { T{}.m() }",
		"d/type.go":      "package main\ntype T struct{}",
		"d/type_test.go": "package main",
		"d/method.go":    "package main\nfunc (T) m() {}",
		"d/unused.go":    "package main\nfunc unused() {}",
		"d/other.go":     "package other\nfunc first() {}",
	})
	equal(t, commaList(loosePackage(files, []string{"d/one.go"})),
		"./first.go, ./method.go, ./one.go, ./type.go, ./type_test.go")
}

func TestProgramIsStartedOnlyInAModule(t *testing.T) {
	inModule := langtest.Files(texts{"go.mod": ""})
	if got := startCommand(inModule, "cmd/x/main.go"); !strings.Contains(got, "./cmd/x") {
		t.Errorf("got %q", got)
	}
	equal(t, startCommand(inModule, "other.go")+startCommand(langtest.Files(nil), "main.go"), "")
}

func TestOwnModulesAreNotOffered(t *testing.T) {
	t.Parallel()
	const own = "[] [{example.com/acme/common/text common/go.mod}]"
	project := texts{
		"api/go.mod":          "module example.com/acme/api\n\ngo 1.22\n",
		"api/m.go":            "package m\nimport _ \"example.com/acme/common/text\"\nimport _ \"example.com/b\"\n",
		"api/outside/m.go":    "package m\n\nimport _ \"example.com/acme/commons\"\n",
		"common/go.mod":       "module example.com/acme/common\n\ngo 1.22\n",
		"common/text/text.go": "package text\n",
	}
	expectMissing := func(file, want string) {
		t.Helper()
		need, err := missing(t.Context(), langtest.Workspace(t, project), file)
		if err != nil {
			t.Fatal(err)
		}
		equal(t, fmt.Sprint(need.Names, need.Own), want)
	}
	expectMissing("api/m.go", own)
	expectMissing("api/outside/m.go", "[example.com/acme/commons] []")
	project["api/go.mod"] += "require example.com/acme/common v1.0.0\n"
	expectMissing("api/m.go", own)
}
