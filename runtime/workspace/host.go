package workspace

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"vouch/runtime/config"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A Host is where the workspaces of one project are opened.
type Host struct {
	Backend      sandbox.Backend
	Project      *shadow.Project
	Dependencies []string // the project's folders of installed packages, which are mounted and not copied
	Settings     config.Settings
	Toolchains   []Toolchain

	surveyOnce sync.Once
	surveyed   survey

	hideOnce sync.Once
	hidden   []sandbox.Mount // over the secrets in mounted folders

	mu      sync.Mutex
	hiding  map[string][]sandbox.Mount // over each program that a command has been kept from
	helpers []string                   // the folders that BuildHelper has returned
}

// A survey is what has been found of the toolchains.
type survey struct {
	programs    map[string]string
	mounts      []sandbox.Mount
	env         []string
	toolFolders []string
	facts       map[string]string
}

// systemPath ends every command's PATH.
var systemPath = []string{"/usr/local/bin", "/usr/bin", "/bin"}

// Files returns the files of one of the project's snapshots.
func (h *Host) Files(snapshot shadow.Snapshot) Files {
	return FilesOf(h.Project, snapshot)
}

// Timeout returns how long one check may run.
func (h *Host) Timeout() time.Duration {
	return config.Seconds(h.Settings.Limits.CheckSeconds)
}

// Program returns the path at which commands see a program, or "" if it is not installed.
func (h *Host) Program(name string) string {
	return h.survey().programs[name]
}

// Require returns an error that says how to install a program, if it is missing.
func (h *Host) Require(name string) error {
	if h.Program(name) != "" {
		return nil
	}
	return programNamed(h.Toolchains, name).missing()
}

// Fact returns one of the [Environment.Facts], or "".
func (h *Host) Fact(key string) string {
	return h.survey().facts[key]
}

// Tool returns the path of a linter or formatter for file, or "". The project's own is preferred.
func (h *Host) Tool(name, file string) string {
	for _, dir := range slices.Backward(h.Dependencies) {
		own := h.Project.Abs(path.Join(dir, ".bin", name))
		if _, isAround := Within(path.Dir(dir), file); isAround && Exists(own) {
			return own
		}
	}
	for _, dir := range h.survey().toolFolders {
		if tool := filepath.Join(dir, name); Exists(tool) {
			return tool
		}
	}
	return h.Program(name)
}

// survey looks for the toolchains, once.
func (h *Host) survey() *survey {
	h.surveyOnce.Do(func() {
		s := &h.surveyed
		s.programs = map[string]string{}
		s.facts = map[string]string{}
		var readOnly, throwaway, dirs, env []string
		for _, found := range h.findPrograms() {
			s.programs[found.Name] = found.Path
			readOnly = append(readOnly, found.Mounts...)
			if dir := filepath.Dir(found.Path); !slices.Contains(systemPath, dir) {
				dirs = append(dirs, dir)
			}
		}
		for _, toolchain := range h.Toolchains {
			if toolchain.Environment == nil {
				continue
			}
			e := toolchain.Environment(s.programs)
			readOnly = append(readOnly, e.ReadOnly...)
			throwaway = append(throwaway, e.Throwaway...)
			env = append(env, e.Env...)
			s.toolFolders = append(s.toolFolders, e.ToolFolders...)
			maps.Copy(s.facts, e.Facts)
		}
		s.mounts = h.mounts(readOnly, throwaway)
		searchPath := "PATH=" + strings.Join(slices.Concat(slices.Compact(dirs), systemPath), ":")
		letIn := shell.UserVariables(h.Settings.Sandbox.Env)
		s.env = slices.Concat(shell.Environment(), []string{searchPath}, env, letIn)
	})
	return &h.surveyed
}

// findPrograms returns the programs that are installed, in the order of their folders on PATH.
func (h *Host) findPrograms() []Found {
	var topDependencies []string
	for _, dir := range h.Dependencies {
		if path.Dir(dir) == "." {
			topDependencies = append(topDependencies, h.Project.Abs(dir))
		}
	}
	var all []Found
	for _, toolchain := range h.Toolchains {
		if toolchain.Prefer == nil {
			continue
		}
		if found, ok := toolchain.Prefer(topDependencies); ok {
			all = append(all, found)
		}
	}
	for _, program := range programsOf(h.Toolchains) {
		if slices.ContainsFunc(all, func(f Found) bool { return f.Name == program.Name }) {
			continue
		}
		if found, ok := program.find(); ok {
			all = append(all, found)
		}
	}
	return all
}

// mounts returns what every sandbox shows of the host.
func (h *Host) mounts(readOnly, throwaway []string) []sandbox.Mount {
	var mounts []sandbox.Mount
	for _, path := range outermost(readOnly) {
		if !isSystem(path) {
			mounts = append(mounts, sandbox.Mount{Path: path})
		}
	}
	for _, path := range h.Settings.Sandbox.Read {
		mounts = append(mounts, sandbox.Mount{Path: filepath.Clean(path)})
	}
	for _, dir := range h.Dependencies {
		throwaway = append(throwaway, h.Project.Abs(dir))
	}
	for _, path := range throwaway {
		mounts = append(mounts, sandbox.Mount{Path: path, Access: sandbox.Throwaway})
	}
	return mounts
}

// isSystem reports whether a path is in a folder that every sandbox has anyway.
func isSystem(path string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return slices.Contains([]string{"usr", "bin", "sbin", "lib", "lib64"}, first)
}

// sharedCacheDir returns the folder of the caches that no code of a project or a model can write.
func sharedCacheDir() string {
	return shadow.Resolve(filepath.Join(config.CacheDir(), "toolchains"))
}
