package check

import (
	"context"
	"fmt"
	"path/filepath"

	"vouch/shell"
	"vouch/shell/sandbox"
)

// Sessions returns a maker of sessions for the model, which keep their state in
// dir, and the commands to run first. They give the shadow a git directory of
// its own: the user's has remotes with tokens in them, and hooks.
func (s *Site) Sessions(ctx context.Context, dir string) (newSession func(name string) *shell.Session, prelude string) {
	spec := s.Spec(Session)
	history, isRepository := s.Project.History(ctx, s.Snapshot)
	switch {
	case history.Objects != "":
		spec.Mounts = append(spec.Mounts, sandbox.Mount{Path: history.Objects})
		prelude = fmt.Sprintf(`echo %s > .git/objects/info/alternates; shallow=%s; [ -z "$shallow" ] || printf %%s "$shallow" > .git/shallow; `+
			`git update-ref HEAD %s; git read-tree HEAD`, shell.Quote(history.Objects), shell.Quote(history.Shallow), shell.Quote(history.Head))
	case isRepository:
		prelude = `git add -A; git commit -qm snapshot`
	}
	if isRepository {
		prelude = fmt.Sprintf(`(cd %s && git init -q --template= -b main && { git config user.name vouch; git config user.email vouch@localhost; %s; }) >/dev/null 2>&1`,
			shell.Quote(s.Path(".")), prelude)
	}
	return func(name string) *shell.Session {
		return &shell.Session{Backend: s.Backend, Spec: spec, Dir: filepath.Join(dir, name)}
	}, prelude
}
