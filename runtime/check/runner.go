package check

import (
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"vouch/runtime/config"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// A Runner runs the toolchains on snapshots of one project.
type Runner struct {
	Backend      sandbox.Backend
	Project      *shadow.Project
	Dependencies []string // the project's folders of them
	Settings     config.Settings

	once     sync.Once
	programs map[string]string
	mounts   []sandbox.Mount
	env      []string

	hideOnce sync.Once
	hidden   []sandbox.Mount
}

// Program returns the path of a program inside the sandbox, or "" if it is not installed.
func (r *Runner) Program(name string) string {
	r.once.Do(r.survey)
	return r.programs[name]
}

// survey finds the toolchains. Caches are mounted, never the folders above
// them, which hold credentials.
func (r *Runner) survey() {
	r.programs = map[string]string{}
	var dirs, paths []string
	if venv := r.virtualEnv(); venv != "" {
		python := filepath.Join(venv, "bin", "python3")
		r.programs["python3"], dirs = python, append(dirs, filepath.Dir(python))
		paths = append(paths, partsOf(shadow.Resolve(python), pythonParts)...)
	}
	for _, p := range programs {
		if r.programs[p.name] != "" {
			continue
		}
		if path, mounts := p.find(); path != "" {
			r.programs[p.name], paths = path, append(paths, mounts...)
			dirs = append(dirs, filepath.Dir(path))
		}
	}
	userSites, _ := filepath.Glob(inHome(".local/lib/python3*"))
	paths = slices.Concat(paths, userSites, []string{goModCache(), inHome(".rustup/toolchains"), inHome(".rustup/settings.toml"), inHome(".cargo/bin")})
	slices.Sort(paths)
	paths = slices.Compact(paths)
	for _, path := range paths {
		if !isSystem(path) && !slices.ContainsFunc(paths, func(dir string) bool { return strings.HasPrefix(path, dir+"/") }) {
			r.mounts = append(r.mounts, sandbox.Mount{Path: path})
		}
	}
	for _, path := range r.Settings.Sandbox.Read {
		r.mounts = append(r.mounts, sandbox.Mount{Path: filepath.Clean(path)})
	}
	caches := []string{inHome(".m2/repository"), inHome(".cargo/registry"), inHome(".cargo/git"), inHome(".gradle/caches"), inHome(".gradle/wrapper")}
	for _, dir := range r.Dependencies {
		caches = append(caches, r.Project.Abs(dir))
	}
	for _, path := range caches {
		r.mounts = append(r.mounts, sandbox.Mount{Path: path, Access: sandbox.Throwaway})
	}

	dirs = slices.DeleteFunc(dirs, func(dir string) bool { return dir == "/usr/bin" || dir == "/bin" || dir == "/usr/local/bin" })
	r.env = append(shell.Environment(), "PATH="+strings.Join(append(slices.Compact(dirs), "/usr/local/bin", "/usr/bin", "/bin"), ":"),
		"GOMODCACHE="+goModCache(), "GOPROXY=off", "GOFLAGS=-buildvcs=false", "CARGO_NET_OFFLINE=true", "npm_config_update_notifier=false", mavenOptions())
	if javac := r.programs["javac"]; javac != "" {
		r.env = append(r.env, "JAVA_HOME="+filepath.Join(javac, "../.."))
	}
	r.env = append(r.env, shell.Allowed(r.Settings.Sandbox.Env)...)
}

// The JVM takes its home from /etc/passwd, and sizes its heap by the whole machine.
func mavenOptions() string {
	return "MAVEN_OPTS=-Xmx1g -XX:TieredStopAtLevel=1 -Duser.home=" + inHome("")
}

// tool returns the path of a linter or formatter for file, which is best the project's own, or "".
func (r *Runner) tool(name, file string) string {
	for _, dir := range slices.Backward(r.Dependencies) {
		if _, around := Within(path.Dir(dir), file); around && exists(r.Project.Abs(path.Join(dir, ".bin", name))) {
			return r.Project.Abs(path.Join(dir, ".bin", name))
		}
	}
	if beside := filepath.Join(r.Program("python3"), "..", name); filepath.IsAbs(beside) && exists(beside) {
		return beside
	}
	return r.Program(name)
}

func isSystem(path string) bool {
	first, _, _ := strings.Cut(strings.TrimPrefix(path, "/"), "/")
	return slices.Contains([]string{"usr", "bin", "sbin", "lib", "lib64"}, first)
}

// virtualEnv returns the project's own Python environment, if it has one. The
// project chooses where its links lead, so they must lead to a Python.
func (r *Runner) virtualEnv() string {
	for _, dir := range r.Dependencies {
		python := shadow.Resolve(filepath.Join(r.Project.Abs(dir), "bin", "python3"))
		if library, _ := filepath.Glob(filepath.Join(python, "../../lib*/python3*/os.py")); path.Dir(dir) == "." && library != nil {
			return r.Project.Abs(dir)
		}
	}
	return ""
}
