package workspace

// This file decides what a command's sandbox shows: the toolchains, their caches and the installed packages.

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// spec returns the sandbox for a command.
func (w *Workspace) spec(c Command) sandbox.Spec {
	h := w.Host
	found := h.survey()
	spec := sandbox.Spec{
		Shadow:   w.shadow.Dir,
		Project:  h.Project.Root,
		Mounts:   slices.Concat(found.mounts, h.hiddenMounts()),
		Env:      slices.Clone(found.env),
		Forwards: w.ports,
		Memory:   int64(h.Settings.Limits.MemoryMiB) << 20,
		FileSize: c.FileSize,
		ReadOnly: c.ReadOnly,
	}
	spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: w.shadow.Scratch, Access: sandbox.Writable})
	for _, toolchain := range h.Toolchains {
		h.addBuildCache(&spec, toolchain.BuildCache, c.Use)
		h.addProjectCache(&spec, toolchain.ProjectCache, c)
		h.addInstalled(&spec, toolchain.Packages, c.Use)
	}
	for _, dir := range h.builtHelpers() {
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: dir})
	}
	if c.ReadOnly {
		// Overlays are slow to mount, and such a command has no cache to write.
		for i, mount := range spec.Mounts {
			if mount.Access == sandbox.Throwaway {
				spec.Mounts[i].Access = sandbox.ReadOnly
			}
		}
	}
	if c.Without != "" {
		spec.Mounts = append(spec.Mounts, h.mountsHiding(c.Without, spec.Mounts)...)
	}
	spec.Env = append(spec.Env, c.Env...)
	return spec
}

func (h *Host) addBuildCache(spec *sandbox.Spec, cache BuildCache, use Use) {
	if cache.Folder == "" {
		return
	}
	mount := sandbox.Mount{Path: filepath.Join(sharedCacheDir(), cache.Folder), Access: sandbox.Writable}
	switch use {
	case Running:
		mount.Access = sandbox.Throwaway
	case session:
		mount.Path = filepath.Join(h.Project.Cache, "session-"+cache.Folder)
	}
	_ = os.MkdirAll(mount.Path, 0o700) // the compiler says so if it has no cache
	spec.Mounts = append(spec.Mounts, mount)
	spec.Env = append(spec.Env, cache.Variable+"="+mount.Path)
}

// ProjectCache returns the path at which commands see a project cache, and whether a command has filled it.
func (h *Host) ProjectCache(name string) (dir string, isFilled bool) {
	dir = filepath.Join(h.Project.Cache, name)
	return dir, Exists(dir)
}

func (h *Host) addProjectCache(spec *sandbox.Spec, name string, c Command) {
	if name == "" {
		return
	}
	dir, isFilled := h.ProjectCache(name)
	switch {
	case c.Fills == name:
		_ = os.MkdirAll(dir, 0o700) // the command says so if it cannot write there
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: dir, Access: sandbox.Writable})
	case c.Use == Running && isFilled:
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: dir, Access: sandbox.Throwaway})
	}
}

// mountsHiding returns the mounts that hide a program's executables, of those that visible shows.
func (h *Host) mountsHiding(name string, visible []sandbox.Mount) []sandbox.Mount {
	h.mu.Lock()
	defer h.mu.Unlock()
	if mounts, ok := h.hiding[name]; ok {
		return mounts
	}
	var mounts []sandbox.Mount
	pattern := cmp.Or(programNamed(h.Toolchains, name).Executables, name)
	for _, dir := range []string{filepath.Dir(shadow.Resolve(h.Program(name))), "/usr/local/bin", "/usr/bin"} {
		paths, _ := filepath.Glob(filepath.Join(dir, pattern)) // the patterns are ours, and well formed
		for _, path := range paths {
			mount := sandbox.Mount{Path: shadow.Resolve(path), Access: sandbox.Hidden}
			if !slices.Contains(mounts, mount) && isVisible(mount.Path, visible) {
				mounts = append(mounts, mount)
			}
		}
	}
	if h.hiding == nil {
		h.hiding = map[string][]sandbox.Mount{}
	}
	h.hiding[name] = mounts
	return mounts
}

func isVisible(path string, mounts []sandbox.Mount) bool {
	if strings.HasPrefix(path, "/usr/") {
		return true
	}
	return slices.ContainsFunc(mounts, func(m sandbox.Mount) bool { return strings.HasPrefix(path, m.Path+"/") })
}
