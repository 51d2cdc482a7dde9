package translate

// These tests take the recorded replies of real models, from outside data. Nothing is
// run, so the compilers need no sandbox, and can take all the files at once.

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/lang/langtest"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

const goMod = "module m\n\ngo 1.26\n"

type pair struct {
	ID, Target, Reply, Source string
	To                        string `json:"target_language"`
}

func (p pair) folder() string {
	return "p" + shadow.Hash([]byte(p.ID))[:8]
}

func loadPairs(t *testing.T, name string) []pair {
	var pairs []pair
	for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
		var p pair
		if err := json.Unmarshal([]byte(line), &p); err != nil {
			t.Fatal(err)
		}
		pairs = append(pairs, p)
	}
	return pairs
}

// fitted returns the file that a reply gives, in a folder of its own.
func fitted(host *workspace.Host, p pair, text string) (file, code string) {
	target, project := lang.Named(p.To).Target, langtest.Files(nil)
	at := target.Locate(project, p.folder(), p.folder(), lang.Place{Program: strings.Contains(text, "main(")})
	if p.To == "java" {
		at.Package = p.folder()
	}
	at, texts := target.Fit(host, project, lang.Code{
		Place:    at,
		Text:     parseReply(text, target.Prompt()).code,
		Original: p.Source,
		Replaces: func(string) bool { return false },
	})
	return at.File, texts[at.File]
}

func run(dir string, argv ...string) string {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	out, _ := cmd.CombinedOutput()
	return string(out)
}

func TestSlowRecordedRepliesBuild(t *testing.T) {
	host, _ := langtest.Project(t, nil)
	replies := map[string]string{}
	for _, r := range loadPairs(t, "replies") {
		replies[r.ID] = r.Reply
	}
	project := files{"go.mod": goMod}
	for _, p := range loadPairs(t, "programs") {
		if reply, ok := replies[p.ID]; ok {
			file, code := fitted(host, p, reply)
			project[file] = code
		}
	}
	dir := sandboxtest.Dir(t, project)
	sources, _ := filepath.Glob(dir + "/*/*.java")
	out := run(dir, "go", "build", "./...")
	out += run(dir, append([]string{"javac", "-nowarn", "-Xlint:none", "-d", "classes"}, sources...)...)
	if strings.Contains(out, ".go:") || strings.Contains(out, "error") || len(sources) == 0 {
		t.Error(out)
	}
	t.Logf("%d replies build", len(project)-1)
}

// failsOnImportsAlone reports whether every error in a compiler's log is a standard import that is missing or unused.
func failsOnImportsAlone(log, code, standardPackages string) bool {
	for line := range strings.Lines(log) {
		_, missing, _ := strings.Cut(strings.TrimSpace(line), "undefined: ")
		isSelected := missing != "" && !strings.Contains(missing, ".") && strings.Contains(code, missing+".")
		isPackage := isSelected && strings.Contains(standardPackages, "/"+missing+"\n")
		if line[0] != '#' && !isPackage && !strings.Contains(line, "imported and not used") {
			return false
		}
	}
	return true
}

func TestSlowImportsAreFixedWithoutAModel(t *testing.T) {
	host, _ := langtest.Project(t, nil)
	dir := sandboxtest.Dir(t, files{"go.mod": goMod})
	standardPackages := "/" + strings.ReplaceAll(run(".", "go", "list", "std"), "\n", "\n/")
	build := func(p pair, code string) string {
		sandboxtest.Write(t, filepath.Join(dir, p.folder(), "a.go"), code)
		return run(dir, "go", "build", "-gcflags=-e", "-o", os.DevNull, "./"+p.folder())
	}
	fixed := 0
	for _, p := range loadPairs(t, "noncompiling") {
		if p.To != "go" || !failsOnImportsAlone(build(p, p.Target), p.Target, standardPackages) {
			continue
		}
		_, code := fitted(host, p, p.Target)
		switch out := build(p, code); {
		case strings.Contains(out, "import") || strings.Contains(out, "undefined"):
			t.Errorf("%s:\n%s", p.ID, out)
		case out != "": // an import that was missing can hide other errors, which are not ours to fix
			t.Logf("%s has another error beneath:\n%s", p.ID, out)
		default:
			fixed++
		}
	}
	t.Logf("%d fixed", fixed)
	if fixed == 0 {
		t.Error("none fails on its imports alone")
	}
}
