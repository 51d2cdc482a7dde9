package check

// A change can pass its checks by loosening them. This file finds the changes that may have.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

// isCheckSetting reports whether a file decides what the checks do.
func isCheckSetting(file string) bool {
	if workspace.Matches(file, "Makefile", "makefile", "GNUmakefile", "*.mk", ".vouch.toml") {
		return true
	}
	return slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		return workspace.Matches(file, t.Settings...)
	})
}

func isSafeWhenNew(file string) bool {
	return slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		return workspace.Matches(file, t.SafeWhenNew...)
	})
}

// mayWeakenChecks returns the changed files on which the strictness of existing checks depends.
func mayWeakenChecks(host *workspace.Host, changes []shadow.Change) []string {
	var files []string
	for _, c := range changes {
		changesSetting := isCheckSetting(c.Path) && (c.Old.Exists() || !isSafeWhenNew(c.Path))
		if changesSetting || altersTests(host, c) {
			files = append(files, c.Path)
		}
	}
	return files
}

// altersTests reports whether a change does more to an existing file of tests than add to it.
func altersTests(host *workspace.Host, c shadow.Change) bool {
	if !lang.IsTest(c.Path) || !c.Old.Exists() {
		return false
	}
	// What cannot be read counts as changed.
	old, _ := host.Project.Store.Read(c.Old)
	now, _ := host.Project.Store.Read(c.New)
	return slices.ContainsFunc(approvals.Edits(string(old), string(now)), func(e approvals.Edit) bool {
		return e.End > e.Start || !onlyAdds(c.Path, e.New)
	})
}

// commentLines matches blank space and whole lines of comment. An attribute, such as #[test], is no comment.
var commentLines = regexp.MustCompile(`^\s*(?:(?://.*|#|#[^\[\n].*)\n\s*)*`)

// onlyAdds reports whether text, inserted in a file, begins a test or an import and so leaves other tests alone.
func onlyAdds(file, text string) bool {
	code := strings.TrimPrefix(text, commentLines.FindString(text))
	return code == "" || slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		checksFile := slices.Contains(t.Extensions, path.Ext(file))
		return checksFile && t.TestAddition != nil && t.TestAddition.MatchString(code)
	})
}
