package shadow

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"vouch/shell/secret"
)

// projectKeyLength is how many hex digits of the hash of a project's path name its folders.
const projectKeyLength = 16

// A Project is a Scope with a place to keep its snapshots and shadows.
type Project struct {
	Scope
	Store   Store
	Cache   string   // a folder for its shadows and caches
	Include []string // patterns for ignored or secret files that snapshots hold anyway
	// Progress, if set, is told how work on many files is going.
	Progress func(string)
	// Partial says that its snapshots are partial ones, from CapturePartial. They get shadows of their own,
	// since reusing the shadow of a whole snapshot would delete most of its files.
	Partial bool

	stateDir     string
	ownDirs      []string // vouch's own folders, which a project may happen to contain
	excludesOnce sync.Once
	excludeRules ignoreRules // see excludes
}

// Open returns the project of scope, which keeps contents under stateDir and
// shadows under cacheDir.
func Open(scope Scope, stateDir, cacheDir string) *Project {
	key := Hash([]byte(scope.Root))[:projectKeyLength]
	projectStateDir := filepath.Join(stateDir, "projects", key)
	return &Project{
		Scope:    scope,
		Store:    Store{Dir: filepath.Join(projectStateDir, "objects")},
		Cache:    filepath.Join(cacheDir, "projects", key),
		stateDir: projectStateDir,
		ownDirs:  []string{stateDir, cacheDir},
	}
}

// WhyLeftOut says why a file of the user's is not in a snapshot, and what they can do about it.
func (p *Project) WhyLeftOut(ctx context.Context, file string) string {
	root, err := os.OpenRoot(p.Root)
	if err != nil {
		return err.Error()
	}
	defer root.Close()
	if secret.HasSecretName(file, false) {
		return "it has the name of a secret. shadow.include lets it in"
	}
	if p.excludes(ctx).dropsPath(root, file) {
		return "it is ignored. shadow.include lets it in"
	}
	if _, _, err := ReadFile(root, file); err != nil {
		return Cause(err).Error()
	}
	return "the run's copy of the project was taken without it. A new run takes a new copy"
}

// Cause returns a file operation's error without its paths, which may be ours and not the user's.
func Cause(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return pathErr.Err
	}
	if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		return linkErr.Err
	}
	return err
}
