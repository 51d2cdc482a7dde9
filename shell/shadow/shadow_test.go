package shadow

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"vouch/shell/sandbox/sandboxtest"
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func open(t *testing.T, dir string) *Project {
	return Open(Scope{Root: dir}, t.TempDir(), t.TempDir())
}

func scanned(t *testing.T, s *Shadow) Snapshot {
	t.Helper()
	now, _, err := s.Scan(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return now
}

func expectPaths(t *testing.T, s Snapshot, want string) {
	t.Helper()
	if got := strings.Join(s.Paths(), " "); got != want {
		t.Errorf("paths\n got %s\nwant %s", got, want)
	}
}

func TestCaptureLeavesOutIgnoredAndSecretFiles(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{
		".gitignore":       "\uFEFF*.log\r\ngen/\r\n",
		"a.go":             "",
		"gen/tracked.go":   "",
		".env":             "",
		".env.example":     "",
		"testdata/tls.key": "",
	})
	sandboxtest.Commit(t, dir)
	untracked := []string{
		"new.go", "x.log", "gen/out.go", "gen/wanted.go", "testdata/real.key", "node_modules/d/i.js",
		"sub/a.tmp", "private",
	}
	for _, name := range untracked {
		sandboxtest.Write(t, filepath.Join(dir, name), "")
	}
	sandboxtest.Write(t, dir+"/sub/.gitignore", "*.tmp\n")
	sandboxtest.Write(t, dir+"/.git/info/exclude", "private\n")
	p := open(t, dir)
	p.Include = []string{"gen/w*.go"}
	c := must(p.Capture(t.Context(), nil))
	expectPaths(t, c.Snapshot,
		".env.example .gitignore a.go gen/tracked.go gen/wanted.go new.go sub/.gitignore testdata/tls.key")
	if !slices.Equal(c.Dependencies, []string{"node_modules"}) {
		t.Errorf("dependencies: %v", c.Dependencies)
	}
}

func TestCaptureRunsNothingOfTheProjects(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{"a": ""})
	sandboxtest.Commit(t, dir)
	sandboxtest.Git(t, dir, "config", "core.fsmonitor", "touch ran #")
	p := open(t, dir)
	must(p.Capture(t.Context(), nil))
	if sandboxtest.Read(dir, "ran") != sandboxtest.Missing {
		t.Error("the fsmonitor ran")
	}
}

func TestBuffersAreLaidOverTheDisk(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{"a.py": "x=1", ".env": "", ".gitignore": "*.log", "x.log": ""})
	p := open(t, dir)
	buffers := map[string][]byte{
		dir + "/a.py":   []byte("x=2"),
		dir + "/new.py": nil,
		dir + "/.env":   nil,
		dir + "/x.log":  nil,
		"/elsewhere":    nil,
	}
	snapshot := must(p.Capture(t.Context(), buffers)).Snapshot
	expectPaths(t, snapshot, ".gitignore a.py new.py")
	if got := must(p.Store.Read(snapshot["a.py"])); string(got) != "x=2" {
		t.Errorf("a.py holds %q", got)
	}
	_, err := p.Capture(t.Context(), buffers, ".env")
	if err == nil || !strings.Contains(err.Error(), "shadow.include") {
		t.Errorf("pinning a secret gave %v", err)
	}
	expectPaths(t, must(p.Capture(t.Context(), nil, "x.log")).Snapshot, ".gitignore a.py x.log")
}

func TestFindChoosesTheNearestProjectButNeverHome(t *testing.T) {
	home := sandboxtest.Dir(t, map[string]string{
		".git/HEAD":               "",
		"loose.py":                "",
		"other.py":                "",
		"taxes.pdf":               "",
		"repo/.git/HEAD":          "",
		"repo/mod/go.mod":         "",
		"mod/go.mod":              "",
		"mod/sub/a.go":            "",
		"lib/pkg/__init__.py":     "",
		"lib/pkg/sub/__init__.py": "",
	})
	t.Setenv("HOME", home)
	for file, root := range map[string]string{
		"repo/mod/a.go":    "repo",
		"mod/sub/a.go":     "mod",
		"lib/pkg/sub/a.py": "lib/pkg",
		"lib":              "lib",
	} {
		if got := must(Find(filepath.Join(home, file))); got.Root != filepath.Join(home, root) || got.Only != nil {
			t.Errorf("%s is in %+v", file, got)
		}
	}
	if _, err := Find(home); err == nil {
		t.Error("the home folder is a project")
	}
	loose := Open(must(Find(home+"/loose.py")), t.TempDir(), t.TempDir())
	expectPaths(t, must(loose.Capture(t.Context(), nil)).Snapshot, "loose.py other.py")
}

func TestScanFiltersNewPathsOnly(t *testing.T) {
	p := open(t, sandboxtest.Dir(t, map[string]string{"data/a.csv": "1", "same": "aaa", "gone": ""}))
	base := must(p.Capture(t.Context(), nil)).Snapshot
	s := must(p.Shadow(t.Context(), base))
	defer s.Release()
	scanned(t, s)
	for name, content := range map[string]string{
		".gitignore":        "data/\n",
		"data/new.csv":      "",
		"same":              "bbb",
		"__pycache__/a.pyc": "",
		".git/hooks/x":      "",
		"sub/.git/config":   "",
		".env":              "",
	} {
		sandboxtest.Write(t, filepath.Join(s.Dir, name), content)
	}
	must(0, os.Remove(s.Dir+"/gone"))
	must(0, os.Symlink("/etc/passwd", s.Dir+"/out"))
	must(0, os.Symlink("same", s.Dir+"/in"))
	must(0, syscall.Mkfifo(s.Dir+"/pipe", 0o600))
	must(0, os.WriteFile(s.Dir+"/program", []byte("\x7fELF"), 0o755))
	var changed []string
	for _, c := range base.Diff(scanned(t, s)) {
		changed = append(changed, c.Path)
	}
	if got := strings.Join(changed, " "); got != ".gitignore gone in same" {
		t.Errorf("changed: %s", got)
	}
	for file, isWritable := range map[string]bool{
		"data/a.csv":   true,
		"data/new.csv": false,
		".git/x":       false,
		".env":         false,
		"new.go":       true,
	} {
		if err := s.Write(t.Context(), file, nil); (err == nil) != isWritable {
			t.Errorf("Write(%s) = %v", file, err)
		}
	}
}

func TestReusedShadowIsClean(t *testing.T) {
	outside := sandboxtest.Dir(t, map[string]string{"b": "outside"})
	p := open(t, sandboxtest.Dir(t, map[string]string{"a": "aaa", "dir/b": "b", "c": "c", "odd \xff name": ""}))
	base := must(p.Capture(t.Context(), nil)).Snapshot
	first := must(p.Shadow(t.Context(), base))
	second := must(p.Shadow(t.Context(), base))
	second.Release()
	if second.Dir == first.Dir {
		t.Fatal("two holders share a shadow")
	}
	must(0, os.RemoveAll(first.Dir+"/dir"))
	must(0, os.Symlink(outside, first.Dir+"/dir"))
	must(0, os.Remove(first.Dir+"/c"))
	for _, name := range []string{"a", "c/now-a-folder", "__pycache__/stale.pyc", "locked/f"} {
		sandboxtest.Write(t, filepath.Join(first.Dir, name), "bbb")
	}
	must(0, os.Chmod(first.Dir+"/locked", 0))
	first.Release()

	reloaded := must(p.Store.Load(must(p.Store.Save(base))))
	again := must(p.Shadow(t.Context(), reloaded))
	defer again.Release()
	if changes := base.Diff(scanned(t, again)); again.Dir != first.Dir || len(changes) > 0 {
		t.Errorf("%s differs by %v", again.Dir, changes)
	}
	if sandboxtest.Read(again.Dir, "__pycache__/stale.pyc") != sandboxtest.Missing {
		t.Error("a build product stayed")
	}
	if sandboxtest.Read(outside, "b") != "outside" {
		t.Error("a link was followed")
	}
}

func TestFilesThatVanishAfterTheCommandsHaveEndedAreNotDeletions(t *testing.T) {
	p := open(t, sandboxtest.Dir(t, map[string]string{"by-the-model": "", "dir/by-a-cleaner": ""}))
	s := must(p.Shadow(t.Context(), must(p.Capture(t.Context(), nil)).Snapshot))
	defer s.Release()
	must(0, os.Remove(s.Dir+"/by-the-model"))
	s.RecordDeletions()
	expectPaths(t, scanned(t, s), "dir/by-a-cleaner")
	s.RecordDeletions()
	must(0, os.Remove(s.Dir+"/dir/by-a-cleaner"))
	if _, _, err := s.Scan(t.Context()); !errors.Is(err, ErrDamaged) {
		t.Errorf("the scan gave %v", err)
	}
}

func TestWithheldFilesAreFoundAsTheyComeAndChange(t *testing.T) {
	dir := sandboxtest.Dir(t, map[string]string{
		".gitignore":          "local/\n",
		"a/b/c/.env":          "1",
		"local/dev/.env":      "2",
		"node_modules/x/.env": "not the user's",
		"a/code.go":           "",
	})
	p := open(t, dir)
	found := func() (all []string) {
		must(0, p.EachWithheld(t.Context(), func(file string, content []byte) {
			all = append(all, file+"="+string(content))
		}))
		slices.Sort(all)
		return all
	}
	found() // fills the cache of listings
	sandboxtest.Write(t, dir+"/a/b/c/.env", "changed")
	sandboxtest.Write(t, dir+"/a/secret.yaml", "new")
	if got := strings.Join(found(), " "); got != "a/b/c/.env=changed a/secret.yaml=new local/dev/.env=2" {
		t.Errorf("found %s", got)
	}
}
