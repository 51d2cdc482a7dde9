package java

// These tests hold the parser to javac's own.

import (
	"archive/zip"
	"encoding/json"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"vouch/approvals"
	"vouch/runtime/lang"
	"vouch/shell/sandbox/sandboxtest"
)

// outlineFacts returns what testdata/Outliner.java prints, but from our own outline.
func outlineFacts(source string) []string {
	outline := Language.Outline("", source)
	facts := []string{"package " + outline.Package}
	for _, name := range outline.Imports {
		facts = append(facts, "import "+name)
	}
	for _, block := range outline.Blocks {
		facts = append(facts, fmt.Sprintf("block %s %d %d", block.Name, block.First, block.Last))
	}
	for _, class := range outline.Definitions {
		if class.Kind == lang.Namespace {
			facts = append(facts, fmt.Sprintf("type %s %d", class.Name, lang.LineAt(source, class.End)))
		}
		for _, m := range class.Members {
			if m.Kind == lang.Callable {
				lastLine := lang.LineAt(source, m.End)
				facts = append(facts, fmt.Sprintf("callable %s.%s %d %t", class.Name, m.Name, lastLine, m.IsPrivate))
			}
		}
	}
	return facts
}

func without(all, others []string) []string {
	isOther := map[string]bool{}
	for _, item := range others {
		isOther[item] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(item string) bool { return isOther[item] })
}

// expectAgreementWithJavac compares the outlines of the sources that javac can parse, and returns their number.
func expectAgreementWithJavac(t *testing.T, sources texts) int {
	names := slices.Sorted(maps.Keys(sources))
	dir := sandboxtest.Dir(t, texts{"Outliner.java": sandboxtest.Read("testdata/Outliner.java")})
	for i, name := range names {
		sandboxtest.Write(t, filepath.Join(dir, strconv.Itoa(i)+".java"), sources[name])
	}
	outliner := slices.Concat([]string{"java"}, jvmFlags, []string{"Outliner.java", strconv.Itoa(len(names))})
	sandboxtest.Run(t, dir, outliner...)
	compared := 0
	for i, name := range names {
		got := outlineFacts(sources[name])
		report, err := os.ReadFile(filepath.Join(dir, strconv.Itoa(i)+".txt"))
		if err != nil {
			continue // javac has found a syntax error
		}
		compared++
		want := strings.Split(strings.TrimSuffix(string(report), "\n"), "\n")
		if missing, extra := without(want, got), without(got, want); len(missing)+len(extra) > 0 {
			t.Errorf("%s: only javac finds %q, and only we find %q", name, missing, extra)
		}
	}
	t.Logf("compared %d of %d files", compared, len(names))
	return compared
}

// addSources adds the Java files of a file system, as Syntax would be given them.
func addSources(t *testing.T, sources texts, files fs.FS) {
	err := fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !Language.Owns(name) {
			return err
		}
		content, err := fs.ReadFile(files, name)
		sources[name] = approvals.PlainText(content)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func TestOutlineAgreesWithJavac(t *testing.T) {
	t.Parallel()
	sources := texts{}
	addSources(t, sources, os.DirFS("."))
	if expectAgreementWithJavac(t, sources) != len(sources) {
		t.Error("javac cannot parse them all")
	}
}

// A pair is a line of a file in the data's folder of pairs.
type pair struct {
	ID, Source, Target, Reply string
	From                      string `json:"source_language"`
	To                        string `json:"target_language"`
}

func readPairs(t *testing.T, name string) []pair {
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

func TestSlowOutlineAgreesWithJavacOnTheData(t *testing.T) {
	sources := texts{}
	addSources(t, sources, os.DirFS(sandboxtest.Data(t, ".")))
	for _, name := range []string{"functions", "programs", "noncompiling"} {
		for _, p := range readPairs(t, name) {
			if p.From == languageName {
				sources[p.ID+" (source)"] = approvals.Plain(p.Source)
			}
			if p.To == languageName {
				sources[p.ID+" (target)"] = approvals.Plain(p.Target)
			}
		}
	}
	if expectAgreementWithJavac(t, sources) == 0 {
		t.Error("there is no Java in the data")
	}
}

// jdkSources opens the src.zip of the JDK on PATH, or of one that is installed beside it.
func jdkSources(t *testing.T) *zip.ReadCloser {
	javac, err := exec.LookPath("javac")
	if err == nil {
		javac, err = filepath.EvalSymlinks(javac)
	}
	if err != nil {
		t.Fatal(err)
	}
	beside, _ := filepath.Glob(filepath.Join(javac, "../../../*/lib/src.zip"))
	for _, name := range append([]string{filepath.Join(javac, "../../lib/src.zip")}, beside...) {
		if archive, err := zip.OpenReader(name); err == nil {
			return archive
		}
	}
	t.Fatal("no JDK here comes with its sources: run `.scripts/need jdk-sources`")
	return nil
}

func TestSlowOutlineAgreesWithJavacOnTheJDK(t *testing.T) {
	archive := jdkSources(t)
	defer archive.Close()
	base, err := fs.Sub(archive, "java.base/java")
	if err != nil {
		t.Fatal(err)
	}
	sources := texts{}
	addSources(t, sources, base)
	// A newer JDK's sources use some syntax that the javac on PATH does not know.
	if expectAgreementWithJavac(t, sources) < len(sources)/2 {
		t.Error("javac can parse too few of them")
	}
}
