package runs

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"vouch/approvals"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/secret"
	"vouch/shell/shadow"
)

var rounds = flag.Int("rounds", 40, "how many seeds the property test tries")

// A node is a file, a link or a folder, as the disk has it.
type node struct {
	mode    fs.FileMode
	content string
}

// A tree is all that is beneath a folder, read without any of the code under test.
type tree map[string]node

func readTree(t *testing.T, dir string) tree {
	all := tree{}
	err := filepath.Walk(dir, func(file string, info fs.FileInfo, err error) error {
		if err != nil || file == dir {
			return err
		}
		name := strings.TrimPrefix(file, dir+"/")
		if name == ".git" {
			return filepath.SkipDir
		}
		n := node{mode: info.Mode()}
		if info.Mode()&fs.ModeSymlink != 0 {
			n.content, err = os.Readlink(file)
		} else if info.Mode().IsRegular() {
			n.content = sandboxtest.Read(file)
		}
		all[name] = n
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return all
}

func (a tree) differences(b tree) (paths []string) {
	for _, name := range slices.Concat(slices.Collect(maps.Keys(a)), slices.Collect(maps.Keys(b))) {
		if a[name] != b[name] {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

var (
	someNames = []string{
		"a", "b", "c", "src", "out", "x.log", "cert.pem", "tests", "__pycache__",
		"with space", "-dash", "new\nline", "caf\xe9", "naïve", `q"uote`,
	}
	somePerms = []fs.FileMode{0o644, 0o600, 0o755, 0o700, 0o444, 0o664}
)

// An actor does random things to the files in a folder.
type actor struct {
	*rand.Rand
	t    *testing.T
	root *os.Root
	log  []string
}

func choose[T any](a *actor, from []T) T { return from[a.IntN(len(from))] }

func (a *actor) existing(wanted func(node) bool) string {
	var found []string
	for name, n := range readTree(a.t, a.root.Name()) {
		if wanted(n) && name != ".gitignore" {
			found = append(found, name)
		}
	}
	if found == nil {
		return "nothing"
	}
	slices.Sort(found)
	return choose(a, found)
}

// fresh returns a path whose folder exists.
func (a *actor) fresh() string {
	dir := "."
	for range a.IntN(3) {
		next := path.Join(dir, choose(a, someNames))
		_ = a.root.Mkdir(next, 0o777)
		if info, err := a.root.Lstat(next); err == nil && info.IsDir() {
			dir = next
		}
	}
	return path.Join(dir, choose(a, someNames))
}

func (a *actor) write(name string) error {
	if info, err := a.root.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil
	}
	return a.root.WriteFile(name, fmt.Appendf(nil, "content %d\n", a.Uint64()), 0o666)
}

// act does one thing. One that the file system refuses is as good as any other.
func (a *actor) act() {
	anything := func(node) bool { return true }
	regular := func(n node) bool { return n.mode.IsRegular() }
	did := func(what string, err error) { a.log = append(a.log, fmt.Sprintf("%q: %v", what, err)) }
	one := a.existing(anything)
	switch a.IntN(10) {
	case 0:
		name := a.fresh()
		did("write "+name, a.write(name))
	case 1:
		name := a.existing(regular)
		did("rewrite "+name, a.write(name))
	case 2:
		did("remove "+one, a.root.RemoveAll(one))
	case 3, 4:
		to := a.fresh()
		did("move "+one+" to "+to, a.root.Rename(one, to))
	case 5:
		other := a.existing(anything)
		if a.root.Rename(one, "swapping") == nil {
			err := a.root.Rename(other, one)
			if err != nil || a.root.Rename("swapping", other) != nil {
				_ = a.root.Rename("swapping", one)
			}
			did("swap "+one+" and "+other, err)
		}
	case 6:
		name := a.existing(regular)
		did("chmod "+name, a.root.Chmod(name, choose(a, somePerms)))
	case 7:
		name := a.fresh()
		did("link "+name, a.root.Symlink(choose(a, []string{"a", "src", "../b", "/etc/hostname", "nowhere"}), name))
	case 8:
		err := errors.Join(a.root.RemoveAll(one), a.root.Mkdir(one, 0o777))
		did("make a folder of "+one, errors.Join(err, a.write(path.Join(one, "a"))))
	case 9:
		_ = a.root.RemoveAll(one)
		if a.IntN(4) == 0 {
			did("make a pipe of "+one, syscall.Mkfifo(filepath.Join(a.root.Name(), one), 0o600))
		} else {
			did("make a file of "+one, a.write(one))
		}
	}
}

func newActor(t *testing.T, dir string, seed uint64) *actor {
	root, err := os.OpenRoot(dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { root.Close() })
	return &actor{Rand: rand.New(rand.NewPCG(seed, 13)), t: t, root: root}
}

// newProject returns a repository that tracks ignored files and fixtures too, with some private and empty folders.
func newProject(t *testing.T, seed uint64) string {
	dir := sandboxtest.Dir(t, map[string]string{".gitignore": "out/\n*.log\n", "tests/cert.pem": "a fixture\n"})
	a := newActor(t, dir, seed)
	for range 10 {
		name := a.fresh()
		_ = a.write(name)
		if info, err := a.root.Lstat(name); err == nil && info.Mode().IsRegular() {
			_ = a.root.Chmod(name, choose(a, somePerms))
		}
	}
	_ = a.root.Symlink("src", a.fresh())
	_ = a.root.Chmod(a.existing(func(n node) bool { return n.mode.IsDir() }), 0o700)
	// A withheld file is not in the shadow, so a change in its place is rightly a conflict.
	for name, n := range readTree(t, dir) {
		if !n.mode.IsDir() && secret.HasSecretName(name, true) {
			_ = a.root.Remove(name)
		}
	}
	sandboxtest.Git(t, dir, "init", "-q")
	sandboxtest.Git(t, dir, "add", "-Af")
	_ = a.write("untracked.log")
	return dir
}

// A trial is one run whose "model" has done random things.
type trial struct {
	run     record.Run
	base    shadow.Snapshot
	shadow  tree
	omitted []shadow.Omission
	log     []string
	err     error // of its apply
}

func propose(t *testing.T, project string, seed uint64) (*Engine, *trial) {
	tr := &trial{}
	recipe := Recipe{Check: func(_ context.Context, _ *Run, d Draft) (Draft, error) { return d, nil }}
	recipe.Make = func(ctx context.Context, r *Run) (draft Draft, err error) {
		sh, err := r.Project.Shadow(ctx, r.Base)
		if err != nil {
			return draft, err
		}
		defer sh.Release()
		a := newActor(t, sh.Dir, seed)
		var now shadow.Snapshot
		for range 1 + a.IntN(3) {
			for range 1 + a.IntN(4) {
				a.act()
			}
			a.log = append(a.log, "scan")
			if now, tr.omitted, err = sh.Scan(ctx); err != nil {
				return draft, err
			}
		}
		tr.base = r.Base
		tr.shadow = readTree(t, sh.Dir)
		tr.log = a.log
		draft.Changes = r.Base.Diff(now)
		return draft, nil
	}
	e := &Engine{Recipes: map[string]Recipe{"random": recipe}}
	var err error
	if tr.run, err = e.Start(t.Context(), record.Request{Action: "random", Path: project}); err != nil {
		t.Fatal(err)
	}
	return e, tr
}

// isNamed reports whether a path is named as left out, itself or by a folder around it.
func (tr *trial) isNamed(name string) bool {
	return slices.ContainsFunc(tr.omitted, func(o shadow.Omission) bool {
		coversFiles := o.Reason != shadow.FolderMode && strings.HasSuffix(o.Path, "/")
		return o.Path == name || coversFiles && strings.HasPrefix(name+"/", o.Path)
	})
}

// expectEqualToShadow demands that the project differ from the shadow only where that was said, and have lost nothing.
func (tr *trial) expectEqualToShadow(t *testing.T, before, after tree) {
	for _, name := range tr.shadow.differences(after) {
		inShadow, isInShadow := tr.shadow[name]
		inProject, isInProject := after[name]
		hasFile := isInShadow && !inShadow.mode.IsDir() || isInProject && !inProject.mode.IsDir()
		neverCopied := !isInShadow && !tr.base[name].Exists() && before[name] == inProject
		if hasFile && !neverCopied && !tr.isNamed(name) {
			t.Errorf("%q is %v in the shadow and %v in the project, and is not named", name, inShadow, inProject)
		}
	}
	contents := map[string]bool{}
	for _, n := range after {
		contents[n.content] = true
	}
	for name, old := range before {
		now, exists := after[name]
		isDeleted := old.mode.IsRegular() && (!exists || now.mode.IsDir())
		for _, n := range tr.shadow {
			if isDeleted && n.content == old.content && !contents[old.content] {
				t.Errorf("%q was only moved, and the project has lost it", name)
			}
		}
	}
}

func TestRandomFileOperationsAreAppliedAndUndoneExactly(t *testing.T) {
	useOwnFolders(t)
	appliedAtOnce := map[int]int{}
	for seed := range uint64(*rounds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) { appliedAtOnce[applyAndUndo(t, seed)]++ })
	}
	if appliedAtOnce[1] == 0 || appliedAtOnce[2] == 0 {
		t.Errorf("the races, by how many applies succeeded, were %v: one outcome is not tested", appliedAtOnce)
	}
}

// applyAndUndo makes two random proposals for a random project. It applies and undoes each alone, and then both at
// once, and returns how many of those two applies succeeded.
func applyAndUndo(t *testing.T, seed uint64) int {
	project := newProject(t, seed)
	before := readTree(t, project)
	engine, first := propose(t, project, 2*seed+1000)
	_, second := propose(t, project, 2*seed+1001)
	defer func() {
		if t.Failed() {
			t.Logf("first: %s\n%v", strings.Join(first.log, "\n"), first.omitted)
			t.Logf("second: %s\n%v", strings.Join(second.log, "\n"), second.omitted)
		}
	}()
	trials := slices.DeleteFunc([]*trial{first, second}, func(tr *trial) bool {
		return tr.run.State != record.Proposed
	})

	for _, tr := range trials {
		if _, err := engine.Apply(t.Context(), tr.run.ID, Terms{}); err != nil {
			t.Fatalf("applying it alone: %v", err)
		}
		tr.expectEqualToShadow(t, before, readTree(t, project))
		expectExactUndo(t, engine, project, before, tr)
	}

	applied := race(t, engine, trials)
	if len(applied) == 1 {
		applied[0].expectEqualToShadow(t, before, readTree(t, project))
	}
	expectExactUndo(t, engine, project, before, applied...)
	return len(applied)
}

// expectExactUndo undoes the applied trials, the last first, and demands that the project be as it was before.
func expectExactUndo(t *testing.T, engine *Engine, project string, before tree, applied ...*trial) {
	for _, tr := range slices.Backward(applied) {
		if run, err := engine.Undo(t.Context(), tr.run.ID); err != nil || run.State != record.Undone {
			t.Fatalf("the undo left it %s: %v", run.State, err)
		}
	}
	after := readTree(t, project)
	for _, name := range before.differences(after) {
		t.Fatalf("undoing %d leaves %q as %v, and it was %v", len(applied), name, after[name].mode, before[name].mode)
	}
}

// race applies the trials at once, and returns those that succeeded, in the order in which they wrote.
func race(t *testing.T, engine *Engine, trials []*trial) (applied []*trial) {
	var order []string
	var mu sync.Mutex
	watched := *engine
	watched.Observe = func(run record.Run, e record.Event) {
		mu.Lock()
		defer mu.Unlock()
		if e.State == record.Applied {
			order = append(order, run.ID)
		}
	}
	var applies sync.WaitGroup
	for _, tr := range trials {
		applies.Go(func() { _, tr.err = watched.Apply(t.Context(), tr.run.ID, Terms{}) })
	}
	applies.Wait()
	for _, tr := range trials {
		_, isConflict := errors.AsType[*approvals.Conflict](tr.err)
		if tr.err == nil {
			applied = append(applied, tr)
		} else if !isConflict {
			t.Errorf("an apply failed for something other than a conflict: %v", tr.err)
		}
	}
	slices.SortFunc(applied, func(a, b *trial) int {
		return slices.Index(order, a.run.ID) - slices.Index(order, b.run.ID)
	})
	return applied
}
