package check

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/shadow"
)

// A Need is the packages that a file in a workspace cannot be run without.
type Need struct {
	lang.Need
	workspace    *workspace.Workspace
	dependencies *lang.Dependencies // nil if the file's language has no packages
}

// String names the package manager and the packages.
func (n Need) String() string {
	return n.dependencies.Manager.Name + ": " + strings.Join(n.Names, ", ")
}

// mayLackPackage reports whether a check's log gives reason to look for missing packages.
func mayLackPackage(log string) bool {
	return slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		return t.Dependencies != nil && t.Dependencies.Lacking.MatchString(log)
	})
}

func dependenciesOf(file string) *lang.Dependencies {
	if l := lang.Of(file); l != nil && l.Toolchain != nil {
		return l.Toolchain.Dependencies
	}
	for _, t := range toolchains() {
		if t.Dependencies != nil && slices.Contains(t.Dependencies.Manifests, path.Base(file)) {
			return t.Dependencies
		}
	}
	return nil
}

// Missing returns what a file imports and the sandbox does not have. It may change the workspace: see [Need.Updates].
func Missing(ctx context.Context, w *workspace.Workspace, file string) (Need, error) {
	n := Need{workspace: w, dependencies: dependenciesOf(file)}
	if n.dependencies == nil {
		return n, nil
	}
	var err error
	n.Need, err = n.dependencies.Missing(ctx, w, file)
	n.Names = slices.DeleteFunc(n.Names, func(name string) bool { return !lang.IsPackageName(name) })
	slices.Sort(n.Names)
	n.Names = slices.Compact(n.Names)
	slices.SortFunc(n.Own, func(a, b lang.OwnName) int { return strings.Compare(a.Name, b.Name) })
	n.Own = slices.Compact(n.Own)
	return n, err
}

// OwnChecks returns a check for each of the project's own names, which says where it is and what to do.
func (n Need) OwnChecks() []record.Check {
	var checks []record.Check
	for _, own := range n.Own {
		summary := fmt.Sprintf("%s is the project's own, defined by %s, but is not on the import path: %s",
			own.Name, own.Path, n.dependencies.OwnAdvice)
		checks = append(checks, record.Check{Name: record.Install, Verdict: record.Unverified, Summary: summary})
	}
	return checks
}

// Install fetches the packages from the user's registry.
func (n Need) Install(ctx context.Context) (record.Check, error) {
	w := n.workspace
	result, err := w.Install(ctx, n.dependencies.Manager, func(install workspace.Install) (workspace.Command, error) {
		return n.dependencies.InstallCommand(w, n.Need, install)
	})
	if err != nil || result.OK() {
		return record.Check{Name: record.Install, Verdict: record.Passed, Summary: "installed " + n.String()}, err
	}
	c := record.Check{Name: record.Install, Verdict: record.Unverified, Log: errorLines(result.Output)}
	if result.IsTooLarge {
		c.Summary = fmt.Sprintf("%s is larger than %d MiB (limits.install_mib)", n, w.Host.Settings.Limits.InstallMiB)
		return c, nil
	}
	c.Summary = fmt.Sprintf("cannot install %s. If it is private, run `%s %s` yourself, and then try again",
		n, n.dependencies.ManualCommand, strings.Join(n.Names, " "))
	if len(result.Refused) > 0 {
		c.Summary += "; these are not its registry, and were refused: " + listSome(result.Refused)
	}
	return c, nil
}

// Updates returns what Missing and Install have changed in the project's manifests and lock files.
func (n Need) Updates(ctx context.Context) ([]shadow.Change, error) {
	if n.dependencies == nil || len(n.dependencies.Updates) == 0 {
		return nil, nil
	}
	now, _, err := n.workspace.Changes().Scan(ctx)
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(n.workspace.Snapshot.Diff(now), func(c shadow.Change) bool {
		return !slices.Contains(n.dependencies.Updates, path.Base(c.Path))
	}), nil
}

var errorLine = regexp.MustCompile(
	`(?im)^.*(error|err!|fatal|not found|no matching|could not|cannot|forbidden|denied|unrecognized).*$`)

// errorLines cuts a package manager's output to the few lines that say what went wrong.
func errorLines(output string) string {
	const maxLine = 300
	lines := slices.Compact(errorLine.FindAllString(output, maxListed))
	if lines == nil {
		return shell.Truncate(output, 2*maxLine)
	}
	for i, line := range lines {
		lines[i] = record.OneLine(line, maxLine)
	}
	return strings.Join(lines, "\n")
}
