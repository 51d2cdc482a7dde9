package java

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

func only(names ...string) func(string) bool {
	return func(name string) bool { return slices.Contains(names, name) }
}

var mavenLayout = texts{
	"pom.xml":                        "",
	"src/main/java/module-info.java": "",
	"src/main/java/com/x/a/A.java":   "",
	"src/main/java/com/x/B.java":     "",
}

func TestTranslationIsPlacedInTheProjectsPackage(t *testing.T) {
	for _, row := range []struct {
		project    texts
		stem, want string
	}{
		{nil, "2d_grid", "Port2dGrid.java "},
		{texts{"A.java": "package p;"}, "word-count", "WordCount.java p"},
		{mavenLayout, "gcd", "src/main/java/com/x/Gcd.java com.x"},
		{texts{"build.gradle": ""}, "gcd", "src/main/java/Gcd.java "},
	} {
		at := Language.Target.Locate(langtest.Files(row.project), ".", row.stem, lang.Place{})
		expectText(t, at.File+" "+at.Package, row.want)
	}
}

func TestHomeIsFoundBeforeTheSourcesAreRead(t *testing.T) {
	host, snapshot := langtest.Project(t, mavenLayout)
	maps.DeleteFunc(snapshot, func(file string, _ shadow.File) bool { return Language.Owns(file) })
	expectText(t, fmt.Sprint(Language.Target.Homes(host.Files(snapshot), "gcd.py")), "[src/main/java/com/x]")
}

func TestPackageGetsAValidNameAndAProject(t *testing.T) {
	for folder, want := range (texts{"My-Tools": "mytools", "2d": "port", "native": "port", "_": "port"}) {
		pkg := Language.Target.NewPackage(nil, langtest.Files(nil), "out", lang.Naming{Name: folder})
		expectText(t, Language.Target.LocateModule(pkg, "a_b").File, "out/src/main/java/"+want+"/AB.java")
		expectText(t, parsePOM(pkg.Scaffold[pkg.Manifest]).artifact().name, want)
	}
	naming := lang.Naming{Name: "tools", Path: "com.acme.billing"}
	pkg := Language.Target.NewPackage(nil, langtest.Files(nil), "out", naming)
	expectText(t, pkg.Sources, "out/src/main/java/com/acme/billing")
	expectText(t, parsePOM(pkg.Scaffold[pkg.Manifest]).artifact().id(), "com.acme:billing")

	pkg = Language.Target.NewPackage(nil, langtest.Files(texts{"out/build.gradle": ""}), "out", naming)
	if pkg.Scaffold != nil || pkg.Manifest != "" {
		t.Errorf("a Gradle project gets %+v", pkg)
	}
}

var toolsPlace = lang.Place{File: "p/Tools.java", Package: "p"}

func TestCodeIsFittedAndMerged(t *testing.T) {
	const mine = "package p;\n\npublic class Tools {\n    int mine() { return \"}\".length(); }\n\n"
	for _, row := range []struct{ name, existing, code, want string }{
		{
			name: "the package, the class's name and the imports are corrected",
			code: "package x;\npublic class Main {\n    List<Main> all; // Main\n}",
			want: "package p;\n\nimport java.util.List;\n\npublic class Tools {\n    List<Tools> all; // Main\n}\n",
		},
		{
			name: "members get a class",
			code: "import static java.lang.Math.*;\nstatic int f() {\n    return 1;\n}",
			want: "package p;\n\nimport static java.lang.Math.*;\n\n" +
				"public class Tools {\n    static int f() {\n        return 1;\n    }\n}\n",
		},
		{
			name: "only the file's class stays public, and a declared type is not imported",
			code: "public class Stack {}\npublic class Tools { Stack s; java.util.Map m; }",
			want: "package p;\n\nclass Stack {}\npublic class Tools { Stack s; java.util.Map m; }\n",
		},
		{
			name:     "what is translated is replaced, and the rest stays",
			existing: mine + "    int f() { return 1; }\n}\n",
			code: "import java.util.Map;\nclass Tools {\n    int mine() { return 0; }\n    int f() { return 2; }\n" +
				"    int f(Map m) { return 3; }\n}",
			want: strings.Replace(mine, "public", "import java.util.Map;\n\npublic", 1) +
				"    int f() { return 2; }\n\n    int f(Map m) { return 3; }\n}\n",
		},
		{
			name:     "overloads with as many parameters are kept apart",
			existing: mine + "    void f(int n) {}\n}\n",
			code:     "class Tools {\n    void f(long n) {}\n    void f(String s) {}\n}\nclass Extra {}",
			want:     mine + "    void f(long n) {}\n\n    void f(String s) {}\n}\n\nclass Extra {}\n",
		},
	} {
		t.Run(row.name, func(t *testing.T) {
			files := langtest.Files(texts{toolsPlace.File: row.existing})
			code := lang.Code{Place: toolsPlace, Text: row.code, Replaces: only("f")}
			_, written := Language.Target.Fit(nil, files, code)
			expectText(t, written[toolsPlace.File], row.want)
		})
	}
}

func TestClassOfTheOriginalNamesItsFile(t *testing.T) {
	code := lang.Code{Place: toolsPlace, Text: "public class Stack {}", Original: "class Stack: pass"}
	at, written := Language.Target.Fit(nil, langtest.Files(nil), code)
	expectText(t, at.File, "p/Stack.java")
	expectText(t, written[at.File], "package p;\n\npublic class Stack {}\n")

	code.Place.Fixed = true
	_, written = Language.Target.Fit(nil, langtest.Files(nil), code)
	expectText(t, written[toolsPlace.File], "package p;\n\nclass Stack {}\n")
}

func TestEachTypeOfAPartGetsAFile(t *testing.T) {
	files := langtest.Files(texts{
		"p/Tools.java":  "package p;\n\npublic class Tools {\n    int earlier;\n}\n",
		"p/Theirs.java": "package p;\n\npublic class Theirs {}\n",
	})
	code := lang.Code{
		Place:    toolsPlace,
		Text:     "import java.util.UUID;\npublic class Tools {\n    Stack stack;\n}\nclass Theirs { int n; }\n",
		Others:   []string{"public class Stack { UUID id; }\n", "System.out.println(new Tools());\n"},
		Replaces: only(),
		Part:     lang.WholeModule,
	}
	_, written := Language.Target.Fit(nil, files, code)
	expectText(t, fmt.Sprint(written), fmt.Sprint(texts{
		"p/Stack.java": "package p;\n\nimport java.util.UUID;\n\npublic class Stack { UUID id; }\n",
		"p/Tools.java": "package p;\n\npublic class Tools {\n    Stack stack;\n}\n",
	}))

	code.Part = lang.Fragment
	_, written = Language.Target.Fit(nil, files, code)
	expectText(t, written["p/Tools.java"],
		"package p;\n\npublic class Tools {\n    int earlier;\n\n    Stack stack;\n}\n")
}

func FuzzFit(f *testing.F) {
	f.Add("package p;\nclass Tools { int f() {} }", "import a.B; // c\npublic class Main { List<B> f(int n) {} }")
	f.Add("class Tools { void f(", "package q; enum Tools { A } int g() {}")
	f.Fuzz(func(t *testing.T, existing, reply string) {
		files := langtest.Files(texts{toolsPlace.File: existing})
		for _, part := range []lang.Part{lang.SingleFile, lang.Fragment} {
			code := lang.Code{Place: toolsPlace, Text: reply, Replaces: only("f"), Part: part}
			_, written := Language.Target.Fit(nil, files, code)
			for file := range written {
				expectText(t, filepath.Dir(file), "p")
			}
		}
	})
}

// Nothing is run, so javac needs no sandbox, and takes all the files at once.
func TestSlowFittedProgramsCompile(t *testing.T) {
	all := texts{}
	for i, p := range readPairs(t, "programs") {
		if p.To == languageName {
			pkg := fmt.Sprint("p", i)
			at := lang.Place{File: pkg + "/Port.java", Package: pkg, Program: true}
			_, written := Language.Target.Fit(nil, langtest.Files(nil), lang.Code{Place: at, Text: p.Target})
			maps.Copy(all, written)
		}
	}
	argv := append([]string{"javac", "-nowarn", "-d", "classes"}, slices.Sorted(maps.Keys(all))...)
	sandboxtest.Run(t, sandboxtest.Dir(t, all), argv...)
}
