package check

import (
	"context"
	"fmt"
	"path/filepath"

	"vouch/shell"
	"vouch/shell/repository"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// Sessions makes the model's shells at one site.
type Sessions struct {
	// GitPrelude is a command to run once, before the first command that uses git. It may be empty.
	GitPrelude string

	backend sandbox.Backend
	spec    sandbox.Spec
	dir     string
	private []string
}

// Sessions returns a maker of the model's shells, which keep their state in dir.
// If the project is a git repository, the shadow gets a private one in dir/git,
// which starts from the user's files in base and lasts as long as that folder.
//
// The result can be used even if there is an error: commands then run without a repository.
func (s *Site) Sessions(ctx context.Context, dir string, base shadow.Snapshot) (*Sessions, error) {
	sessions := &Sessions{backend: s.Backend, spec: s.Spec(Session), dir: dir, private: s.Settings.Sandbox.Env}
	if !shadow.IsRepository(s.Project.Root) {
		return sessions, nil
	}
	const keyLength = 16
	private, err := repository.Open(ctx, s.Project, base, filepath.Join(dir, "git", base.ID()[:keyLength]))
	if err == nil {
		err = private.Attach(s.Root)
	}
	if err != nil {
		return sessions, fmt.Errorf("the model's commands run without a git repository: %w", err)
	}
	sessions.spec.Mounts = append(sessions.spec.Mounts, private.Mounts()...)
	sessions.spec.Env = append(sessions.spec.Env, private.Env()...)
	sessions.GitPrelude = private.RefreshCommand(s.Path("."))
	return sessions, nil
}

// New returns the session with a name.
func (s *Sessions) New(name string) *shell.Session {
	return &shell.Session{Backend: s.backend, Spec: s.spec, Dir: filepath.Join(s.dir, name), Private: s.private}
}
