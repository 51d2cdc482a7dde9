package runs

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// detected caches the sandbox of this process.
var detected struct {
	sync.Mutex
	backend sandbox.Backend
}

// backend returns the sandbox. If there is none it returns an unconfined back end, for which the gate asks first,
// and the reason. A failure is not cached, because the user may fix it while the server runs.
func backend() (sandbox.Backend, error) {
	detected.Lock()
	defer detected.Unlock()
	var err error
	if detected.backend == nil {
		if detected.backend, err = sandbox.Detect(); err != nil {
			return sandbox.Unconfined{}, err
		}
	}
	return detected.backend, nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// prepare gives the run its settings, its base and its sandbox.
func (r *Run) prepare(ctx context.Context) (err error) {
	base := r.state.Base
	isNew := base.Snapshot == ""
	if isNew {
		if base.Scope, err = r.scope(); err != nil {
			return err
		}
	}
	if r.Settings, err = config.Load(base.Scope.Root); err != nil {
		return err
	}
	r.Project = r.projectOf(base.Scope)
	if err := r.keepTyped(); err != nil {
		return err
	}
	if r.state.Typed != nil {
		r.learnWithheld() // it reads r.Request, so it must be done before that is replaced
		r.Request = typedRequest(r.state, r.Project.Store)
	}
	if isNew {
		err = r.begin(ctx, base.Scope)
	} else {
		r.host, r.Base, err = r.hostOf(base)
	}
	if err != nil {
		return err
	}
	learnVariables(r.Settings)
	r.warnOfMentions(ctx)
	return nil
}

// begin takes the base of a run that has none yet.
func (r *Run) begin(ctx context.Context, scope shadow.Scope) error {
	if err := r.trust(scope.Root); err != nil {
		return err
	}
	for _, warning := range r.Settings.Warnings {
		r.Warn(warning)
	}
	return r.takeBase(ctx, scope)
}

func (r *Run) projectOf(scope shadow.Scope) *shadow.Project {
	project := Project(scope)
	project.Progress = r.Progress
	return project
}

// trust asks whether the project's settings may widen what commands and the model can reach.
// After a refusal the run goes on without those settings.
func (r *Run) trust(root string) error {
	if r.Settings.Untrusted == "" {
		return nil
	}
	reason := filepath.Join(root, config.ProjectFile) +
		" would let commands and the model reach more. A yes holds until that file changes"
	untrusted := strings.TrimSpace(r.Settings.Untrusted)
	approval := approvals.New(approvals.Trust, r.Settings.UntrustedHash, untrusted, reason)
	err := approvals.Gate{Answers: r.state.Answers}.Require(approval)
	if _, isDenied := errors.AsType[*approvals.Denied](err); isDenied {
		return nil
	}
	if err != nil {
		return err
	}
	if err := config.Trust(r.Settings.UntrustedHash); err != nil {
		return err
	}
	r.Settings, err = config.Load(root)
	return err
}

func (r *Run) newHost(base record.Base) *workspace.Host {
	confinement, _ := backend() // the gate asks if there is none
	return &workspace.Host{
		Toolchains:   lang.Toolchains(),
		Backend:      confinement,
		Project:      r.projectOf(base.Scope),
		Dependencies: base.Dependencies,
		Settings:     r.Settings,
	}
}

func (r *Run) hostOf(base record.Base) (*workspace.Host, shadow.Snapshot, error) {
	snapshot, err := Project(base.Scope).Store.Load(base.Snapshot)
	return r.newHost(base), snapshot, err
}
