package translate

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

type files = map[string]string

func newProject(all files) project {
	p := project{shadow.Snapshot{}, "/work/my-tools", func(file string) string { return all[file] }}
	for name := range all {
		p.snapshot[name] = shadow.File{Hash: name}
	}
	return p
}

func equal(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestCodeIsTakenFromAnyReply(t *testing.T) {
	const code = "package p\n\nfunc F() {\n}\n"
	for _, text := range []string{
		code, "```go\n" + code + "```", "Sure!\r\n```Golang\r\n" + strings.ReplaceAll(code, "\n", "\r\n") + "```\r\nDone.", "```\n" + code + "```", "~~~go\n" + code + "~~~",
		"```go\n" + code, code + "```", "```go\n" + strings.TrimSpace(code) + "```", "The function is:\n" + code + "It has the type that you want.",
		"```python\ndef f():\n    pass\n```\nbecomes\n```go\n" + code + "```\nUse it:\n```go\nF()\n```", "```go\npackage p\n\nfunc G() {\n}\n```\nOops:\n```go\n" + code + "```",
	} {
		equal(t, parseReply(text, golang.tags...).code, code)
	}
	equal(t, parseReply("I cannot do that (sorry).", golang.tags...).code, "")
}

func TestPlaces(t *testing.T) {
	maven := files{"pom.xml": "", "src/main/java/com/x/a/A.java": "", "src/main/java/com/x/B.java": ""}
	for _, c := range []struct {
		to       *target
		all      files
		stem     string
		program  bool
		wantFile string
	}{
		{golang, nil, "My Sort", false, "my_sort.go mytools"},
		{golang, files{"a.go": "// package doc\npackage util"}, "os_linux", false, "oslinux.go util"},
		{golang, nil, "speed_test", true, "speedtest.go main"},
		{golang, files{"a.go": "package main"}, "tool", true, "tool/main.go main"},
		{golang, files{"tool.c": ""}, "tool", true, "tool/main.go main"},
		{java, nil, "2d_grid", false, "Port2dGrid.java "},
		{java, files{"A.java": "package p;"}, "word-count", false, "WordCount.java p"},
		{java, maven, "gcd", false, "src/main/java/com/x/Gcd.java com.x"},
		{java, files{"build.gradle": ""}, "gcd", false, "src/main/java/Gcd.java "},
	} {
		at := c.to.locate(newProject(c.all), ".", c.stem, place{Program: c.program})
		equal(t, at.File+" "+at.Package, c.wantFile)
	}
}

func only(name string) func(string) bool { return func(other string) bool { return other == name } }

func TestGoIsFittedAndMerged(t *testing.T) {
	at := place{File: "a.go", Package: "a"}
	equal(t, fitGo(newProject(nil), &at, "package main\nimport \"os\"\nfunc F(sort T) { sort.X(strings.Y) }\nfunc main() { fmt.Println() }", "", only("F")),
		"package a\n\nimport \"strings\"\n\nfunc F(sort T) { sort.X(strings.Y) }\n")

	p := newProject(files{"a.go": "package a\n\n// Mine is mine.\nfunc Mine() int { return 1 }\n\n// F is old.\nfunc F() {}\n", "b.go": "package a\nfunc shared() {}"})
	equal(t, fitGo(p, &at, "import \"fmt\"\nfunc Mine() int { return 2 }\nfunc shared() {}\n// F is new.\nfunc F() { fmt.Print() }\nfunc g() {}", "", only("F")),
		"package a\n\nimport \"fmt\"\n\n// Mine is mine.\nfunc Mine() int { return 1 }\n\n// F is new.\nfunc F() { fmt.Print() }\n\nfunc g() {}\n")
}

func TestJavaIsFittedAndMerged(t *testing.T) {
	at := place{File: "p/Tools.java", Package: "p"}
	equal(t, fitJava(newProject(nil), &at, "package x;\npublic class Main {\n    List<Main> all; // Main\n}", "", only("")),
		"package p;\n\nimport java.util.List;\n\npublic class Tools {\n    List<Tools> all; // Main\n}\n")

	p := newProject(files{"p/Tools.java": "package p;\n\npublic class Tools {\n    int mine() { return \"}\".length(); }\n\n    int f() { return 1; }\n}\n"})
	equal(t, fitJava(p, &at, "import java.util.Map;\nclass Tools {\n    int mine() { return 0; }\n    int f() { return 2; }\n    int f(Map m) { return 3; }\n}", "", only("f")),
		"package p;\n\nimport java.util.Map;\n\npublic class Tools {\n    int mine() { return \"}\".length(); }\n\n    int f() { return 2; }\n\n    int f(Map m) { return 3; }\n}\n")

	fitJava(newProject(nil), &at, "public class Stack {}", "class Stack: pass", only(""))
	equal(t, at.File, "p/Stack.java")
}

func TestSelectionBringsWhatItNeeds(t *testing.T) {
	const source = "import re\n\nLIMIT = 3\nOTHER = 4\n\n# Cuts.\n@cache\ndef cut(s):\n    '''\nnot code\n    '''\n    return s[:LIMIT]\n\ndef done(): pass\n\ndef unused(): pass\n\ndef top(s):\n    return cut(done())\n"
	s := choose(check.Python, source, func(d outline.Definition) bool { return d.Name == "top" }, []string{"Done"})
	equal(t, s.text, "import re\n\nLIMIT = 3\n\n# Cuts.\n@cache\ndef cut(s):\n    '''\nnot code\n    '''\n    return s[:LIMIT]\n\ndef top(s):\n    return cut(done())\n\n")
	equal(t, strings.Join(append(s.names, s.reused...), " "), "top done")
}

type pair struct {
	ID, Target, Reply, Source string
	To                        string `json:"target_language"`
}

func pairs(t *testing.T, name string) (all []pair) {
	for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
		var p pair
		if err := json.Unmarshal([]byte(line), &p); err != nil {
			t.Fatal(err)
		}
		all = append(all, p)
	}
	return all
}

// fitted returns the file that a reply gives, in a folder of its own.
func fitted(p pair, dir, text string) (file, code string) {
	to := map[string]*target{"go": golang, "java": java}[p.To]
	at := to.locate(newProject(nil), dir, dir, place{Program: strings.Contains(text, "main(")})
	if p.To == "java" {
		at.Package = dir
	}
	code = to.fit(newProject(nil), &at, parseReply(text, to.tags...).code, p.Source, only(""))
	return at.File, code
}

func run(dir string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func folder(id string) string { return "p" + shadow.Hash([]byte(id))[:8] }

// Nothing is run, so the compilers need no sandbox, and take all the files at once.
func TestSlowRecordedRepliesBuild(t *testing.T) {
	replies, all := map[string]string{}, files{"go.mod": "module m\n\ngo 1.26\n"}
	for _, r := range pairs(t, "replies") {
		replies[r.ID] = r.Reply
	}
	for _, p := range pairs(t, "programs") {
		if reply, ok := replies[p.ID]; ok {
			file, code := fitted(p, folder(p.ID), reply)
			all[file] = code
		}
	}
	dir := sandboxtest.Dir(t, all)
	sources, _ := filepath.Glob(dir + "/*/*.java")
	if out := run(dir, "go", "build", "./...") + run(dir, append([]string{"javac", "-nowarn", "-Xlint:none", "-d", "classes"}, sources...)...); strings.Contains(out, ".go:") || strings.Contains(out, "error") || len(sources) == 0 {
		t.Error(out)
	}
	t.Logf("%d replies build", len(all)-1)
}

func TestSlowImportsAreMendedWithoutAModel(t *testing.T) {
	dir := sandboxtest.Dir(t, files{"go.mod": "module m\n\ngo 1.26\n"})
	mended, standardPackages := 0, "/"+strings.ReplaceAll(run(".", "go", "list", "std"), "\n", "\n/")
	for _, p := range pairs(t, "noncompiling") {
		if p.To != "go" {
			continue
		}
		name := folder(p.ID)
		sandboxtest.Write(t, filepath.Join(dir, name, "a.go"), p.Target)
		importsAlone := true
		for line := range strings.Lines(run(dir, "go", "build", "-gcflags=-e", "-o", os.DevNull, "./"+name)) {
			_, missing, _ := strings.Cut(strings.TrimSpace(line), "undefined: ")
			isPackage := missing != "" && strings.Contains(p.Target, missing+".") && !strings.Contains(missing, ".") && strings.Contains("\n"+standardPackages, "/"+missing+"\n")
			importsAlone = importsAlone && (line[0] == '#' || isPackage || strings.Contains(line, "imported and not used"))
		}
		if !importsAlone {
			continue
		}
		_, code := fitted(p, name, p.Target)
		sandboxtest.Write(t, filepath.Join(dir, name, "a.go"), code)
		// An import that was missing can hide other errors, which are not ours to mend.
		if out := run(dir, "go", "build", "-o", os.DevNull, "./"+name); strings.Contains(out, "import") || strings.Contains(out, "undefined") {
			t.Errorf("%s:\n%s", p.ID, out)
		} else if out != "" {
			t.Logf("%s has another error beneath:\n%s", p.ID, out)
		} else {
			mended++
		}
	}
	if t.Logf("%d mended", mended); mended == 0 {
		t.Error("none fails on its imports alone")
	}
}

func FuzzReply(f *testing.F) {
	f.Add("text\n````go\n```\nfunc F() {}\n````\n~~~json\n{}")
	f.Fuzz(func(t *testing.T, text string) {
		parseReply(text, "go")
		if blocks, _ := blocksIn(text); len(blocks) > 0 && !strings.ContainsAny(text, "`~") {
			t.Fatal("a block without a fence")
		}
	})
}
