package golang

// Before Go 1.17, a go.mod does not list all that its packages need, so go reads the go.mod of every module that
// it requires. This file lets such a module build without those that only its tests import.

import (
	"context"
	"go/version"
	"path"
	"regexp"
	"slices"

	"golang.org/x/mod/modfile"

	"vouch/runtime/workspace"
)

// lazyVersion is the first in which go loads only the modules that a package imports.
const lazyVersion = "go1.17"

// faultyRequirement matches the start of what go says when it cannot load a required module or one behind that.
var faultyRequirement = regexp.MustCompile(`(?m)^go: (\S+)@`)

// dropUnusedRequirements removes from the workspace's go.mod the modules that go lacks and the side does not import.
func (b *sideBuilder) dropUnusedRequirements(ctx context.Context) error {
	file := path.Join(b.moduleDir, manifest)
	if !b.hasModule || version.Compare(b.languageVersion(), lazyVersion) >= 0 {
		return nil
	}
	module, _ := modfile.Parse(manifest, []byte(b.workspace.Text(file)), nil) // go reports what does not parse
	unused := b.packages.unusedRequirements(module)
	for len(unused) > 0 {
		list := workspace.Command{Dir: b.dir, Argv: []string{"go", "list", "-e", "."}, Use: workspace.Building}
		result, err := b.workspace.Run(ctx, list)
		faulty := faultyRequirement.FindStringSubmatch(result.Output)
		if err != nil || result.OK() || faulty == nil || !slices.Contains(unused, faulty[1]) {
			return err
		}
		unused = slices.DeleteFunc(unused, func(name string) bool { return name == faulty[1] })
		if err := module.DropRequire(faulty[1]); err != nil {
			return err
		}
		module.Cleanup()
		if err := b.workspace.WriteFile(file, modfile.Format(module.Syntax)); err != nil {
			return err
		}
	}
	return nil
}

// unusedRequirements returns the paths of the required modules from which the packages import nothing.
func (s *packageSet) unusedRequirements(module *modfile.File) []string {
	if module == nil {
		return nil
	}
	var unused []string
	for _, required := range module.Require {
		isUsed := false
		for importPath := range s.foreign {
			isUsed = isUsed || isInModule(required.Mod.Path, importPath)
		}
		if !isUsed {
			unused = append(unused, required.Mod.Path)
		}
	}
	return unused
}
