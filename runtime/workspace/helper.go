package workspace

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gofrs/flock"

	"vouch/shell"
	"vouch/shell/sandbox"
)

// A Helper is a program of vouch's own that has to be compiled where it runs, such as a driver.
type Helper struct {
	Name string
	// Compiler identifies the compiler. The helper is built again when that or a source changes.
	Compiler string
	Sources  map[string][]byte // by file name
	// Build returns the command that builds it in dir, where the sources are.
	Build func(dir string) []string
}

// BuildHelper returns the folder of a helper, which all later commands of this host can read. It is
// built once for all projects. If the result is not OK, the build has failed and there is no folder.
func (w *Workspace) BuildHelper(ctx context.Context, helper Helper) (string, shell.Result, error) {
	key := shortHash(fmt.Sprintf("%s%s", helper.Compiler, helper.Sources))
	dir := filepath.Join(sharedCacheDir(), helper.Name+"-"+key)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", shell.Result{}, err
	}
	lock := flock.New(dir + ".lock")
	if err := lock.Lock(); err != nil {
		return "", shell.Result{}, err
	}
	defer lock.Close()

	if done := filepath.Join(dir, "done"); !Exists(done) {
		if result, err := w.compileHelper(ctx, helper, dir); err != nil || !result.OK() {
			return "", result, err
		}
		if err := os.WriteFile(done, nil, 0o600); err != nil {
			return "", shell.Result{}, err
		}
	}
	w.Host.addHelper(dir)
	return dir, shell.Result{}, nil
}

func (w *Workspace) compileHelper(ctx context.Context, helper Helper, dir string) (shell.Result, error) {
	for name, source := range helper.Sources {
		if err := os.WriteFile(filepath.Join(dir, name), source, 0o600); err != nil {
			return shell.Result{}, err
		}
	}
	c := Command{Argv: helper.Build(dir), Use: Building}
	return w.runIn(ctx, withWritable(w.spec(c), dir), c)
}

// withWritable returns spec with a folder that the command can write, however that was mounted before.
func withWritable(spec sandbox.Spec, dir string) sandbox.Spec {
	spec.Mounts = slices.DeleteFunc(spec.Mounts, func(m sandbox.Mount) bool { return m.Path == dir })
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: dir, Access: sandbox.Writable})
	return spec
}

func (h *Host) addHelper(dir string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if !slices.Contains(h.helpers, dir) {
		h.helpers = append(h.helpers, dir)
	}
}

func (h *Host) builtHelpers() []string {
	h.mu.Lock()
	defer h.mu.Unlock()
	return slices.Clone(h.helpers)
}
