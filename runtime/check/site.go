package check

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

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
	mounts := slices.Concat(s.mounts, s.hiddenMounts())
	mounts = append(mounts, cache, sandbox.Mount{Path: s.Scratch, Access: sandbox.Writable})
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
	return approvals.PlainText(content)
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
