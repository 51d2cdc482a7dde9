package lang

import (
	"context"
	"regexp"
	"strings"

	"vouch/runtime/workspace"
)

// Dependencies says how to find and install the packages that a language's files lack.
type Dependencies struct {
	// Manager is the one in the language's Machine.
	Manager *workspace.PackageManager
	// Manifests are files in no language that Missing takes too, such as pom.xml.
	Manifests []string
	// Lacking matches the output of a check that may have failed for want of a package. It only
	// decides whether Missing is asked, which costs more than most checks.
	Lacking *regexp.Regexp
	// Missing returns what file imports and the sandbox does not have.
	Missing func(ctx context.Context, w *workspace.Workspace, file string) (Need, error)
	// InstallCommand returns the command that installs what is needed.
	InstallCommand func(w *workspace.Workspace, need Need, install workspace.Install) (workspace.Command, error)
	// Updates are the names of the files that Missing and an install may change, and that belong in the proposal.
	Updates []string

	// ManualCommand is what a user types, before the names, to install a private package.
	ManualCommand string
	// OwnAdvice says what to do about one of the project's own names that is not on the import path.
	OwnAdvice string
}

// A Need is the packages that a file cannot be run without.
type Need struct {
	// Dir is the folder to install them from, if that matters.
	Dir   string
	Names []string
	// Own are the missing names that the project defines itself. They are never among Names.
	Own []OwnName
}

// An OwnName is an import that cannot be resolved, and that the project defines itself.
//
// An import can fail because a package is missing, or because it names a part of the project
// that is not on the import path. Whoever has that name in a registry is a stranger, so a name
// that the project defines is never offered from one.
type OwnName struct {
	Name string
	Path string // the file or folder that defines it
}

// An Origin is a place in the project that has the name of a missing import.
type Origin struct {
	Path string
	// IsWeak says that the name may be chance, or belong to a sample or a stub, as with tests/yaml.py.
	IsWeak bool
}

// OwnPath returns the place to name for an import, if it is the project's own. A manifest that gives a package
// its name always settles that. Weak origins give way to a dependency that the project declares.
func OwnPath(origins []Origin, isDeclared bool) (string, bool) {
	for _, origin := range origins {
		if !origin.IsWeak {
			return origin.Path, true
		}
	}
	if isDeclared || len(origins) == 0 {
		return "", false
	}
	return origins[0].Path, true
}

var packageName = regexp.MustCompile(`^@?\w[\w.~/:@<>=!^+,*-]*$`)

// IsPackageName reports whether a name may be handed to a package manager: it is no option, path or URL.
func IsPackageName(name string) bool {
	return packageName.MatchString(name) && !strings.Contains(name, "://")
}
