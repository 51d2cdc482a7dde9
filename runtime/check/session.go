package check

import (
	"context"
	"fmt"

	"vouch/shell"
	"vouch/shell/sandbox"
)

// NewSession returns a session for the model, which keeps its state in dir,
// and the commands to run in it first. They give the shadow a git directory of
// its own: the user's has remotes with tokens in them, and hooks.
func (s *Site) NewSession(ctx context.Context, dir string) (session *shell.Session, prelude string) {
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
	return &shell.Session{Backend: s.Backend, Spec: spec, Dir: dir}, prelude
}
