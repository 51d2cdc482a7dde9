package main

// These tests hold the rules of docs/architecture.md. Each failure says what to do instead.

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"vouch/lsp/lsptest"
	"vouch/runtime/lang"
)

// layers lists the packages from the top down. One may import only those below it, and its own folders.
// A package belongs to the longest entry that holds it.
var layers = []string{
	"cmd/vouch",
	"lsp",
	"runtime/github",
	"runtime/report",
	"runtime/actions",
	"runtime/translate",
	"runtime/plan",
	"runtime/repair",
	"runtime/runs",
	"runtime/lang/all",
	languageLayer,
	"runtime/check",
	"runtime/compare",
	"runtime/compare/service",
	"runtime/compare/search",
	"runtime/compare/match",
	"runtime/compare/gen",
	"runtime/lang",
	"runtime/compare/protocol",
	"runtime/compare/accept",
	"runtime/compare/value",
	"runtime/tools",
	"runtime/workspace",
	"runtime/turn",
	"runtime/model",
	"runtime/record",
	"runtime/config",
	"approvals",
	"shell/repository",
	"shell",
	"shell/sandbox",
	"shell/shadow",
	"shell/secret",
	"shell/bug",
}

// languageLayer stands for the folder of any one language.
const languageLayer = "runtime/lang/*"

// owners names the packages that may import each large library.
var owners = map[string][]string{
	"github.com/aymanbagabas/go-udiff":  {"approvals"},
	"github.com/creack/pty":             {"shell"},
	"github.com/dop251/goja":            {"runtime/lang/node"},
	"github.com/evanw/esbuild":          {"runtime/lang/node"},
	"github.com/go-sourcemap/sourcemap": {"runtime/lang/node"},
	"github.com/google/go-github":       {"runtime/github"},
	"github.com/modelcontextprotocol":   {"runtime/tools"},
	"github.com/sashabaranov/go-openai": {"runtime/model"},
	"github.com/sergi/go-diff":          {"approvals"},
	"github.com/sourcegraph/go-diff":    {"approvals"},
	"github.com/spf13/cobra":            {"cmd/vouch"},
	"github.com/zricethezav/gitleaks":   {"shell/secret"},
	"go.lsp.dev":                        {"lsp"},
	"mvdan.cc/sh":                       {"approvals"},

	"github.com/pelletier/go-toml": {
		"runtime/compare/accept", "runtime/compare/ports", "runtime/config", "runtime/lang/python", "shell/secret",
	},
}

// A sourceFile is one of the repository's Go files.
type sourceFile struct {
	name   string // relative to the repository
	syntax *ast.File
	fset   *token.FileSet
}

func (f sourceFile) dir() string {
	return path.Dir(f.name)
}

// isForTests reports whether the file is a test, or in a package that only tests may import.
func (f sourceFile) isForTests() bool {
	return strings.HasSuffix(f.name, "_test.go") || strings.HasSuffix(f.dir(), "test")
}

func (f sourceFile) imports() []string {
	var paths []string
	for _, spec := range f.syntax.Imports {
		paths = append(paths, must(strconv.Unquote(spec.Path.Value)))
	}
	return paths
}

func (f sourceFile) position(n ast.Node) token.Position {
	return f.fset.Position(n.Pos())
}

var sourceFiles = sync.OnceValue(func() []sourceFile {
	var all []sourceFile
	repository, fset := os.DirFS(lsptest.Repo(".")), token.NewFileSet()
	for _, top := range []string{"cmd", "lsp", "runtime", "approvals", "shell"} {
		mustSucceed(fs.WalkDir(repository, top, func(name string, entry fs.DirEntry, err error) error {
			if entry.Name() == "testdata" || entry.Name() == "node_modules" {
				return fs.SkipDir
			}
			if path.Ext(name) == ".go" {
				syntax := must(parser.ParseFile(fset, name, must(fs.ReadFile(repository, name)), 0))
				all = append(all, sourceFile{name: name, syntax: syntax, fset: fset})
			}
			return err
		}))
	}
	return all
})

// productFiles returns the Go files that are built into vouch.
func productFiles() []sourceFile {
	return slices.DeleteFunc(slices.Clone(sourceFiles()), sourceFile.isForTests)
}

func isIn(dir string, folders ...string) bool {
	return slices.ContainsFunc(folders, func(folder string) bool { return strings.HasPrefix(dir+"/", folder+"/") })
}

// languageFolder returns the folder of the language that dir belongs to, or "".
func languageFolder(dir string) string {
	rest, isBelow := strings.CutPrefix(dir, "runtime/lang/")
	name, _, _ := strings.Cut(rest, "/")
	if !isBelow || name == "all" || name == "langtest" {
		return ""
	}
	return "runtime/lang/" + name
}

// layerOf returns the index of the layer that holds a folder, or -1.
func layerOf(dir string) int {
	if languageFolder(dir) != "" {
		return slices.Index(layers, languageLayer)
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if i := slices.Index(layers, dir); i >= 0 {
			return i
		}
	}
	return -1
}

func TestImportsRunOneWay(t *testing.T) {
	for _, f := range productFiles() {
		if layerOf(f.dir()) < 0 {
			t.Fatalf("%s is in no layer: add it here and to docs/architecture.md", f.dir())
		}
		for _, imported := range f.imports() {
			dir, isOurs := strings.CutPrefix(imported, "vouch/")
			if isOurs && layerOf(dir) < layerOf(f.dir()) {
				t.Errorf("%s imports %s, which is above it: pass in an interface or a function instead", f.name, dir)
			}
			if isOurs && strings.HasSuffix(dir, "test") {
				t.Errorf("%s imports %s, which is for tests", f.name, dir)
			}
		}
	}
}

func TestEachLargeLibraryHasItsOwners(t *testing.T) {
	for _, f := range productFiles() {
		for _, imported := range f.imports() {
			for library, allowed := range owners {
				if strings.HasPrefix(imported, library) && !slices.Contains(allowed, f.dir()) {
					t.Errorf("%s imports %s: go through %v instead", f.name, imported, allowed)
				}
			}
		}
	}
}

func TestOnlyTheListOfLanguagesNamesTheirPackages(t *testing.T) {
	for _, f := range productFiles() {
		for _, imported := range f.imports() {
			dir := strings.TrimPrefix(imported, "vouch/")
			folder := languageFolder(dir)
			if folder != "" && folder != languageFolder(f.dir()) && f.dir() != "runtime/lang/all" {
				t.Errorf("%s imports %s: ask a lang.Language instead, and add a field to it if need be", f.name, dir)
			}
			if dir == "runtime/lang/all" && f.dir() != "cmd/vouch" {
				t.Errorf("%s imports %s, which only the command does: use lang.All", f.name, dir)
			}
		}
	}
}

func TestNoCodeOutsideALanguageSpellsItsName(t *testing.T) {
	var words []string
	for _, l := range lang.All() {
		words = slices.Concat(words, []string{l.Name, l.Title, l.Program}, l.Extensions)
	}
	for _, f := range productFiles() {
		// What is a secret, or is a build product, must be known whichever languages are registered.
		isAboutAnyFile := isIn(f.dir(), "shell") || f.name == "runtime/workspace/withhold.go"
		if isAboutAnyFile || languageFolder(f.dir()) != "" {
			continue
		}
		for node := range ast.Preorder(f.syntax) {
			literal, ok := node.(*ast.BasicLit)
			if !ok || literal.Kind != token.STRING {
				continue
			}
			// A single letter, such as C's name, is more likely a flag.
			if text := must(strconv.Unquote(literal.Value)); len(text) > 1 && slices.Contains(words, text) {
				t.Errorf("%s spells %q: put what depends on that language in its folder", f.position(literal), text)
			}
		}
	}
}

func TestChecksDriversAndToolsReachTheMachineOnlyThroughTheWorkspace(t *testing.T) {
	forbidden := []string{"os", "os/exec", "vouch/shell/sandbox"}
	for _, f := range productFiles() {
		// These run on the machine where commands do. An MCP server is the user's own, and in no workspace.
		runsThere := path.Base(f.name) == "machine.go" || path.Base(f.dir()) == "driver"
		isAbove := isIn(f.dir(), "runtime/check", "runtime/compare", "runtime/lang", "runtime/tools")
		if !isAbove || runsThere || f.name == "runtime/tools/mcp.go" {
			continue
		}
		for _, imported := range f.imports() {
			if slices.Contains(forbidden, imported) {
				t.Errorf("%s imports %s: use runtime/workspace instead", f.name, imported)
			}
		}
	}
}

func TestTopLevelIsFixed(t *testing.T) {
	allowed := []string{
		"cmd", "lsp", "runtime", "shell", "approvals", "editors", "testdata", "docs", "bin", "dist",
		"go.mod", "go.sum", "Makefile", "README.md", "CHANGELOG.md",
	}
	for _, entry := range must(os.ReadDir(lsptest.Repo("."))) {
		if !slices.Contains(allowed, entry.Name()) && entry.Name()[0] != '.' {
			t.Errorf("%s does not belong at the top: put it in one of %v", entry.Name(), allowed)
		}
	}
}
