package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// systemPaths are what programs need of the host. Mounting all of it would
// expose its sockets, and all of /etc would give root the password hashes.
var systemPaths = []string{
	"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store",
	"/etc/alternatives", "/etc/ld.so.cache", "/etc/passwd", "/etc/group", "/etc/hosts", "/etc/nsswitch.conf",
	"/etc/protocols", "/etc/services", "/etc/mime.types", "/etc/os-release", "/etc/localtime",
	"/etc/ssl/certs", "/etc/ssl/openssl.cnf", "/etc/pki/ca-trust", "/etc/crypto-policies",
	"/etc/java*", "/etc/python3*", "/etc/maven/m2.conf", "/etc/maven/logging",
}

const tmpfsSize = "1073741824"

// A step is the arguments that put one thing at target.
type step struct {
	target string
	args   []string
}

var systemSteps = sync.OnceValue(func() (steps []step) {
	for _, pattern := range systemPaths {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			if link, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
				steps = append(steps, step{path, []string{"--symlink", link, path}})
			} else {
				steps = append(steps, step{path, []string{"--ro-bind-try", path, path}})
			}
		}
	}
	return append(steps,
		step{"/proc", []string{"--proc", "/proc"}},
		step{"/dev", []string{"--dev", "/dev"}},
		tmpfs("/dev/shm"), tmpfs("/tmp"))
})

func tmpfs(path string) step { return step{path, []string{"--size", tmpfsSize, "--tmpfs", path}} }

func (b *bubblewrap) mountArgs(spec Spec) ([]string, error) {
	steps := slices.Clone(systemSteps())
	for _, variable := range spec.Env {
		if home, ok := strings.CutPrefix(variable, "HOME="); ok && filepath.IsAbs(home) && home != "/" {
			steps = append(steps, tmpfs(home))
		}
	}
	bind := "--bind"
	if spec.ReadOnly {
		bind = "--ro-bind"
	}
	steps = append(steps, step{spec.Project, []string{bind, spec.Shadow, spec.Project}})

	for _, m := range spec.Mounts {
		mount := b.show
		if m.Access == Hidden {
			mount = hide
		}
		args, err := mount(spec, m)
		if err != nil {
			return nil, err
		}
		steps = append(steps, step{m.Path, args})
	}

	// A mount covers what was beneath it, so parents go first.
	slices.SortStableFunc(steps, func(a, b step) int {
		return cmp.Compare(strings.Count(a.target, "/"), strings.Count(b.target, "/"))
	})
	var args []string
	for _, s := range steps {
		args = append(args, s.args...)
	}
	// Both are writable and unbounded otherwise.
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/"), nil
}

// show returns the arguments that make a mount visible, or none if it is skipped.
func (b *bubblewrap) show(spec Spec, m Mount) ([]string, error) {
	source := cmp.Or(m.Source, m.Path)
	info, exists := stat(source)
	if !exists {
		return nil, nil
	}
	if rel, inProject := within(spec.Project, m.Path); inProject {
		// A mount point for a file would be a new file in the shadow, and
		// the project itself must stay behind its shadow.
		if rel == "." || !info.IsDir() {
			return nil, nil
		}
		if err := prepareMountPoint(spec.Shadow, rel, true); err != nil {
			return nil, err
		}
	}
	switch {
	case m.Access == Writable:
		return []string{"--bind", source, m.Path}, nil
	case m.Access == Throwaway && b.overlays:
		return []string{"--overlay-src", source, "--tmp-overlay", m.Path}, nil
	}
	return []string{"--ro-bind", source, m.Path}, nil
}

// hide returns the arguments that cover a file or folder, or none if there is nothing to cover.
func hide(spec Spec, m Mount) ([]string, error) {
	rel, inShadow := within(spec.Project, m.Path)
	inShadow = inShadow && !isMountedOverShadow(spec, m.Path)
	source := m.Path
	if inShadow {
		source = filepath.Join(spec.Shadow, rel)
	}
	info, exists := stat(source)
	if !exists || rel == "." {
		return nil, nil
	}
	if inShadow {
		if err := prepareMountPoint(spec.Shadow, rel, false); err != nil {
			return nil, err
		}
	}
	if info.IsDir() {
		return []string{"--tmpfs", m.Path, "--remount-ro", m.Path}, nil
	}
	return []string{"--ro-bind", os.DevNull, m.Path}, nil
}

// isMountedOverShadow reports whether a path in the project comes from a mounted folder, such as node_modules.
func isMountedOverShadow(spec Spec, path string) bool {
	return slices.ContainsFunc(spec.Mounts, func(m Mount) bool {
		return m.Access != Hidden && strings.HasPrefix(m.Path, spec.Project+"/") && strings.HasPrefix(path, m.Path+"/")
	})
}

func within(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

func stat(path string) (info fs.FileInfo, exists bool) {
	info, err := os.Stat(path)
	return info, err == nil
}

// prepareMountPoint makes rel in the shadow, which may be mounted read-only.
// Before 0.12, bwrap follows a link that an earlier command left on the way.
func prepareMountPoint(shadow, rel string, isDir bool) error {
	root, err := os.OpenRoot(shadow)
	if err != nil {
		return err
	}
	defer root.Close()
	for part := rel; part != "."; part = filepath.Dir(part) {
		info, err := root.Lstat(part)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("cannot mount %s in the sandbox: %s is a link", rel, part)
		}
	}
	if !isDir {
		return nil
	}
	return root.MkdirAll(rel, 0o755)
}
