package workspace

import (
	"context"
	"fmt"
	"path/filepath"

	"vouch/shell"
	"vouch/shell/repository"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// Sessions makes the model's shells in one workspace.
type Sessions struct {
	// GitPrelude is a command to run once, before the first command that uses git. It may be empty.
	GitPrelude string

	backend sandbox.Backend
	spec    sandbox.Spec
	dir     string
	private []string
}

// Sessions returns a maker of the model's shells, which keep their state in dir.
// If the project is a git repository, the workspace gets a private one in dir/git,
// which starts from the user's files in base and lasts as long as that folder.
//
// The result can be used even if there is an error: commands then run without a repository.
func (w *Workspace) Sessions(ctx context.Context, dir string, base shadow.Snapshot) (*Sessions, error) {
	sessions := &Sessions{
		backend: w.Host.Backend,
		spec:    w.spec(Command{Use: session}),
		dir:     dir,
		private: w.Host.Settings.Sandbox.Env,
	}
	if !shadow.IsRepository(w.Host.Project.Root) {
		return sessions, nil
	}
	const keyLength = 16
	private, err := repository.Open(ctx, w.Host.Project, base, filepath.Join(dir, "git", base.ID()[:keyLength]))
	if err == nil {
		err = private.Attach(w.shadow.Root)
	}
	if err != nil {
		return sessions, fmt.Errorf("the model's commands run without a git repository: %w", err)
	}
	sessions.spec.Mounts = append(sessions.spec.Mounts, private.Mounts()...)
	sessions.spec.Env = append(sessions.spec.Env, private.Env()...)
	sessions.GitPrelude = private.RefreshCommand(w.Path("."))
	return sessions, nil
}

// New returns the session with a name.
func (s *Sessions) New(name string) *shell.Session {
	return &shell.Session{Backend: s.backend, Spec: s.spec, Dir: filepath.Join(s.dir, name), Private: s.private}
}
