package translate

// This file decides which of a package's folders stay packages of their own.
//
// A folder does if the original's language takes it for one, and it is public. Two that cannot be apart are joined
// into the folder above both: those that share a part, and in Go those that import one another.

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/plan"
	"vouch/runtime/workspace"
)

// topPackage is the home of a module that is in no subpackage.
const topPackage = "."

// topFolder returns the deepest folder that holds all of some files.
func topFolder(files []string) string {
	top := path.Dir(files[0])
	for _, file := range files {
		top = folderAbove(top, path.Dir(file))
	}
	return top
}

// folderAbove returns the deepest folder that is, or holds, each of two.
func folderAbove(a, b string) string {
	for a != "." && !strings.HasPrefix(b+"/", a+"/") {
		a = path.Dir(a)
	}
	return a
}

// isSubpackage reports whether a folder below the top is a package to its users.
func (d division) isSubpackage(top, folder string) bool {
	if slices.Contains(sourceFolders, path.Base(folder)) || lang.IsPrivate(top, folder) {
		return false
	}
	isItsIndex := func(file string) bool { return path.Dir(file) == folder && lang.IsIndex(file) }
	return lang.Of(d.files[0]).Conventions.Indexes == nil || slices.ContainsFunc(d.files, isItsIndex)
}

// subpackageOf returns the path of a module's subpackage within the top folder, or topPackage.
func (d division) subpackageOf(top, module string) string {
	home := topPackage
	rel, _ := workspace.Within(top, path.Dir(module))
	folder := top
	for name := range strings.SplitSeq(rel, "/") {
		folder = path.Join(folder, name)
		if folder != top && d.isSubpackage(top, folder) {
			home = path.Join(home, name)
		}
	}
	return home
}

// giveHomes sets the home of each of a library's parts. It returns the subpackages that have been joined into others.
func (d division) giveHomes(parts []part, allowsCycles bool) (joined []string) {
	if len(parts) == 0 {
		return nil
	}
	top := topFolder(d.files)
	var wanted []string
	for i, own := range parts {
		parts[i].home = d.subpackageOf(top, own.modules[0])
		for _, module := range own.modules {
			wanted = append(wanted, d.subpackageOf(top, module))
			parts[i].home = folderAbove(parts[i].home, d.subpackageOf(top, module))
		}
	}
	for !allowsCycles && joinCycle(parts) {
		continue // the joined package may be in another cycle
	}
	slices.Sort(wanted)
	return slices.DeleteFunc(slices.Compact(wanted), func(home string) bool {
		return home == topPackage || slices.ContainsFunc(parts, func(own part) bool { return own.home == home })
	})
}

// joinCycle gives one home to the parts of some packages that import one another. It reports whether there were any.
func joinCycle(parts []part) bool {
	var homes []string
	homeOf := map[string]string{}
	needs := map[string][]string{}
	for _, own := range parts {
		homeOf[own.ID] = own.home
		if !slices.Contains(homes, own.home) {
			homes = append(homes, own.home)
		}
		for _, id := range own.Needs {
			needs[own.home] = append(needs[own.home], homeOf[id])
		}
	}
	groups := plan.DependencyOrder(homes, func(home string) []string { return needs[home] })
	i := slices.IndexFunc(groups, func(group []string) bool { return len(group) > 1 })
	if i < 0 {
		return false
	}
	cycle := groups[i]
	above := cycle[0]
	for _, home := range cycle {
		above = folderAbove(above, home)
	}
	for i, own := range parts {
		if slices.Contains(cycle, own.home) {
			parts[i].home = above
		}
	}
	return true
}

// usedElsewhere returns the names of a part that seem private, and that parts of other packages use.
func (l *packageLayout) usedElsewhere(own part) []string {
	if own.command != nil {
		return nil
	}
	var words []string
	for _, other := range l.parts {
		if path.Dir(other.place.File) != path.Dir(own.place.File) {
			words = append(words, lang.Words(other.source)...)
		}
	}
	isHidden := slices.ContainsFunc(own.modules, func(module string) bool { return lang.IsPrivate(".", module) })
	return slices.DeleteFunc(slices.Clone(own.names), func(name string) bool {
		seemsPrivate := isHidden || strings.HasPrefix(name, "_")
		return !seemsPrivate || !slices.Contains(words, name)
	})
}
