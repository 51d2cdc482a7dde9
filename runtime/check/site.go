package check

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"vouch/approvals"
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

// A Site is a shadow of one snapshot, ready for commands.
type Site struct {
	*Runner
	*shadow.Shadow
	Snapshot shadow.Snapshot
	doors    []*sandbox.Door
}

// Open returns a clean site. The caller must Release it.
func (r *Runner) Open(ctx context.Context, snapshot shadow.Snapshot) (*Site, error) {
	sh, err := r.Project.Shadow(ctx, snapshot)
	if err != nil {
		return nil, err
	}
	s := &Site{Runner: r, Shadow: sh, Snapshot: snapshot}
	for _, port := range r.Settings.Sandbox.Forward {
		door, err := sandbox.Forward(port)
		if err != nil {
			s.Release()
			return nil, err
		}
		s.doors = append(s.doors, door)
	}
	return s, nil
}

// Release gives the site up. No process may be left in it.
func (s *Site) Release() {
	for _, door := range s.doors {
		door.Close()
	}
	s.Shadow.Release()
}

// A Use is what a sandbox is for, which decides what it may do to the build cache.
type Use int

// The uses.
const (
	Running  Use = iota // code of the project or the model, whose writes to the cache vanish
	Building            // compilers alone, which fill the cache that checks trust
	Session             // the model's shell, which has a cache of its own
)

// Spec returns the sandbox for one use of the site.
func (s *Site) Spec(use Use) sandbox.Spec {
	s.once.Do(s.survey)
	cache := sandbox.Mount{Path: filepath.Join(CacheDir(), "go-build"), Access: sandbox.Writable}
	switch use {
	case Running:
		cache.Access = sandbox.Throwaway
	case Session:
		cache.Path = filepath.Join(s.Project.Cache, "session-go-build")
	}
	_ = os.MkdirAll(cache.Path, 0o700) // go says so if it has no cache
	mounts := append(slices.Clone(s.mounts), cache, sandbox.Mount{Path: s.Scratch, Access: sandbox.Writable})
	if target := filepath.Join(s.Project.Cache, cargoTarget); use == Running && exists(target) {
		mounts = append(mounts, sandbox.Mount{Path: target, Access: sandbox.Throwaway})
	}
	return s.withInstalled(sandbox.Spec{
		Doors: s.doors, Shadow: s.Dir, Project: s.Project.Root, Memory: int64(s.Settings.Limits.MemoryMiB) << 20,
		Mounts: mounts,
		Env:    append(slices.Clone(s.env), "GOCACHE="+cache.Path),
	}, use)
}

// Path returns the absolute path at which commands see one of the project's files.
func (s *Site) Path(file string) string {
	return filepath.Join(s.Backend.Root(sandbox.Spec{Shadow: s.Dir, Project: s.Project.Root}), file)
}

// Run runs a command in dir, within the time limit of a check.
func (s *Site) Run(ctx context.Context, use Use, dir string, argv ...string) (shell.Result, error) {
	return s.Pipe(ctx, use, sandbox.Command{Dir: dir, Argv: argv})
}

// Pipe is Run for a command with input or output of its own.
func (s *Site) Pipe(ctx context.Context, use Use, c sandbox.Command) (shell.Result, error) {
	return shell.Run(ctx, s.Backend, s.Spec(use), c, s.Timeout())
}

// Timeout returns how long one check may run.
func (r *Runner) Timeout() time.Duration { return config.Seconds(r.Settings.Limits.CheckSeconds) }

// Output is Run for a command whose standard output is data.
func (s *Site) Output(ctx context.Context, use Use, dir string, argv ...string) (string, shell.Result, error) {
	out := shell.Output{Cap: shadow.MaxFileSize}
	result, err := s.Pipe(ctx, use, sandbox.Command{Dir: dir, Argv: argv, Stdout: &out})
	return out.String(), result, err
}

// TextOf returns a file with no byte order mark and LF endings, or "" if there is none.
func TextOf(project *shadow.Project, file shadow.File) string {
	content, _ := project.Store.Read(file) // laying out a shadow reports what is damaged
	return approvals.Plain(string(content))
}

// Text is TextOf for a file of the site's snapshot.
func (s *Site) Text(file string) string { return TextOf(s.Project, s.Snapshot[file]) }

// Put writes a file in the scratch folder, and returns its path.
func (s *Site) Put(name string, content []byte) (string, error) {
	root, err := os.OpenRoot(s.Scratch)
	if err != nil {
		return "", err
	}
	defer root.Close()
	if err := root.MkdirAll(path.Dir(name), 0o700); err != nil {
		return "", err
	}
	_ = root.Remove(name) // whatever a command left there
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return "", err
	}
	defer f.Close()
	_, err = f.Write(content)
	return filepath.Join(s.Scratch, name), err
}

// Take returns a file that a command wrote in the scratch folder, or nil.
func (s *Site) Take(name string) []byte {
	root, err := os.OpenRoot(s.Scratch)
	if err != nil {
		return nil
	}
	defer root.Close()
	content, _, _ := shadow.ReadFile(root, name) // a command that failed wrote none
	_ = root.Remove(name)
	return content
}

// Nearest returns the closest folder around file that holds one of names.
func Nearest(snapshot shadow.Snapshot, file string, names ...string) (string, bool) {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		if slices.ContainsFunc(names, func(name string) bool { return snapshot[path.Join(dir, name)].Exists() }) {
			return dir, true
		}
		if dir == "." {
			return "", false
		}
	}
}

// Within returns file relative to dir, and whether it is in it.
func Within(dir, file string) (string, bool) {
	switch dir {
	case ".":
		return file, true
	case file:
		return ".", true
	}
	return strings.CutPrefix(file, dir+"/")
}
