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

// tmpfsSize is the limit on each temporary file system, in bytes: 1 GiB.
const tmpfsSize = "1073741824"

// A mountStep is the bwrap arguments that put one thing at target.
type mountStep struct {
	target string
	args   []string
}

// systemSteps returns the mounts that every sandbox has.
var systemSteps = sync.OnceValue(func() (steps []mountStep) {
	for _, pattern := range systemPaths {
		paths, _ := filepath.Glob(pattern) // the patterns are well formed
		for _, path := range paths {
			steps = append(steps, systemStep(path))
		}
	}
	return append(steps,
		mountStep{"/proc", []string{"--proc", "/proc"}},
		mountStep{"/dev", []string{"--dev", "/dev"}},
		tmpfsStep("/dev/shm"),
		tmpfsStep("/tmp"),
	)
})

// systemStep mounts a system path read-only. A top-level link, such as /bin to usr/bin, stays a link.
func systemStep(path string) mountStep {
	if link, err := os.Readlink(path); err == nil && filepath.Dir(path) == "/" {
		return mountStep{path, []string{"--symlink", link, path}}
	}
	return mountStep{path, []string{"--ro-bind-try", path, path}}
}

func tmpfsStep(path string) mountStep {
	return mountStep{path, []string{"--size", tmpfsSize, "--tmpfs", path}}
}

// mountArgs returns the bwrap arguments that build the sandbox's file system: the system's paths, an
// empty home folder, the shadow in the project's place, and the Spec's mounts.
func (b *bubblewrap) mountArgs(spec Spec) ([]string, error) {
	steps := slices.Clone(systemSteps())
	for _, variable := range spec.Env {
		if home, ok := strings.CutPrefix(variable, "HOME="); ok && filepath.IsAbs(home) && home != "/" {
			steps = append(steps, tmpfsStep(home))
		}
	}
	bind := "--bind"
	if spec.ReadOnly {
		bind = "--ro-bind"
	}
	steps = append(steps, mountStep{spec.Project, []string{bind, spec.Shadow, spec.Project}})

	for _, m := range spec.Mounts {
		argsFor := b.showArgs
		if m.Access == Hidden {
			argsFor = hideArgs
		}
		args, err := argsFor(spec, m)
		if err != nil {
			return nil, err
		}
		steps = append(steps, mountStep{m.Path, args})
	}

	// A mount covers what was beneath it, so parents go first.
	slices.SortStableFunc(steps, func(a, b mountStep) int {
		return cmp.Compare(strings.Count(a.target, "/"), strings.Count(b.target, "/"))
	})
	var args []string
	for _, step := range steps {
		args = append(args, step.args...)
	}
	// bwrap makes both as temporary file systems, which would be writable without a limit on size.
	return append(args, "--remount-ro", "/dev", "--remount-ro", "/"), nil
}

// showArgs returns the arguments that make a mount visible, or none if it is skipped.
func (b *bubblewrap) showArgs(spec Spec, m Mount) ([]string, error) {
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
		if err := makeMountPoint(spec.Shadow, rel); err != nil {
			return nil, err
		}
	}
	switch {
	case m.Access == Writable:
		return []string{"--bind", source, m.Path}, nil
	case m.Access == Throwaway && b.hasOverlays:
		return []string{"--overlay-src", source, "--tmp-overlay", m.Path}, nil
	}
	return []string{"--ro-bind", source, m.Path}, nil
}

// hideArgs returns the arguments that cover a file or folder, or none if there is nothing to cover.
func hideArgs(spec Spec, m Mount) ([]string, error) {
	rel, inProject := within(spec.Project, m.Path)
	inShadow := inProject && !isMountedOverShadow(spec, m.Path)
	source := m.Path
	if inShadow {
		source = filepath.Join(spec.Shadow, rel)
	}
	info, exists := stat(source)
	if !exists || rel == "." {
		return nil, nil
	}
	if inShadow {
		if err := checkMountPoint(spec.Shadow, rel); err != nil {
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
		inProject := strings.HasPrefix(m.Path, spec.Project+"/")
		holdsPath := strings.HasPrefix(path, m.Path+"/")
		return m.Access != Hidden && inProject && holdsPath
	})
}

// within returns path relative to dir, and whether it is dir or inside it.
func within(dir, path string) (rel string, ok bool) {
	rel, err := filepath.Rel(dir, path)
	return rel, err == nil && filepath.IsLocal(rel)
}

func stat(path string) (info fs.FileInfo, exists bool) {
	info, err := os.Stat(path)
	return info, err == nil
}

// makeMountPoint creates the folder rel in the shadow. bwrap could not, if the shadow is mounted read-only.
func makeMountPoint(shadow, rel string) error {
	root, err := os.OpenRoot(shadow)
	if err != nil {
		return err
	}
	defer root.Close()
	if err := refuseLinks(root, rel); err != nil {
		return err
	}
	return root.MkdirAll(rel, 0o755)
}

// checkMountPoint returns an error if it is not safe to mount over rel, which exists in the shadow.
func checkMountPoint(shadow, rel string) error {
	root, err := os.OpenRoot(shadow)
	if err != nil {
		return err
	}
	defer root.Close()
	return refuseLinks(root, rel)
}

// refuseLinks returns an error if the mount point rel, or a folder above it, is a symbolic link.
// An earlier command may have left one, and before 0.12 bwrap follows it.
func refuseLinks(shadow *os.Root, rel string) error {
	for part := rel; part != "."; part = filepath.Dir(part) {
		info, err := shadow.Lstat(part)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return fmt.Errorf("cannot mount %s in the sandbox: %s is a link", rel, part)
		}
	}
	return nil
}
