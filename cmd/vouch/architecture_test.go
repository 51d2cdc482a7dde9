package main

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"vouch/lsp/lsptest"
)

// layers lists the packages from the top down. One may import only those below it, and its own folders.
var layers = strings.Fields(`cmd/vouch lsp runtime/github runtime/actions runtime/translate runtime/plan runtime/repair runtime/runs runtime/compare
	runtime/check runtime/tools runtime/turn runtime/model runtime/record runtime/config approvals shell shell/sandbox shell/shadow shell/secret shell/bug`)

// owners names the one package that may import a library. The rules for secrets come as TOML, which so has two.
var owners = map[string]string{
	"github.com/spf13/cobra": "cmd/vouch", "go.lsp.dev": "lsp", "github.com/google/go-github": "runtime/github", "github.com/evanw/esbuild": "runtime/compare",
	"github.com/modelcontextprotocol": "runtime/tools", "github.com/sashabaranov/go-openai": "runtime/model", "github.com/pelletier/go-toml": "runtime/config shell/secret",
	"github.com/zricethezav/gitleaks": "shell/secret", "github.com/sergi/go-diff": "approvals",
	"github.com/sourcegraph/go-diff": "approvals", "github.com/aymanbagabas/go-udiff": "approvals", "mvdan.cc/sh": "approvals", "github.com/creack/pty": "shell",
}

// layerOf returns the index of the layer that holds pkg, or -1.
func layerOf(pkg string) int {
	for i, layer := range slices.Backward(layers) {
		if strings.HasPrefix(pkg+"/", "vouch/"+layer+"/") {
			return i
		}
	}
	return -1
}

func TestImportsRunOneWay(t *testing.T) {
	out := must(exec.Command("go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "vouch/...").Output())
	for line := range strings.Lines(string(out)) {
		pkg, imports := strings.Fields(line)[0], strings.Fields(line)[1:]
		if layerOf(pkg) < 0 {
			t.Fatalf("%s is in no layer: add it here and to docs/architecture.md", pkg)
		}
		for _, imported := range imports {
			if layer := layerOf(imported); layer >= 0 && layer < layerOf(pkg) {
				t.Errorf("%s imports %s, which is above it: pass in an interface or a function instead", pkg, imported)
			}
			if layerOf(imported) >= 0 && strings.HasSuffix(imported, "test") && !strings.HasSuffix(pkg, "test") {
				t.Errorf("%s imports %s, which is for tests", pkg, imported)
			}
			for library, owner := range owners {
				if strings.HasPrefix(imported, library) && !slices.Contains(strings.Fields(owner), layers[layerOf(pkg)]) {
					t.Errorf("%s imports %s: go through %s instead", pkg, imported, owner)
				}
			}
		}
	}
}

func TestTopLevelIsFixed(t *testing.T) {
	allowed := strings.Fields("cmd lsp runtime shell approvals editors testdata docs go.mod go.sum Makefile README.md CHANGELOG.md bin dist")
	for _, entry := range must(os.ReadDir(lsptest.Repo("."))) {
		if !slices.Contains(allowed, entry.Name()) && entry.Name()[0] != '.' {
			t.Errorf("%s does not belong at the top: put it in one of %v", entry.Name(), allowed)
		}
	}
}
