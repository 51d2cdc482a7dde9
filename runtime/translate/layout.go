package translate

// This file decides where each part of a package goes.

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/model"
	"vouch/runtime/workspace"
)

const (
	// maxPart bounds the bytes of source in one task, since the reply must hold their translation.
	maxPart = 24 << 10
	// partsPerWindow is how many times a part must fit in the model's window, to leave room for replies and repairs.
	partsPerWindow = 6
)

// A packageLayout is how a package is translated.
type packageLayout struct {
	lang.Package
	target lang.Target
	dir    string // of the translation's project
	parts  []part // each after those that it needs
	// modules are the original's files that are translated, and leftOut those that the settings exclude.
	modules, leftOut []string
	// joined holds the subpackages that cannot stay packages.
	joined []string
	// declared holds the names that the manifest gives to commands, by their files.
	declared map[string]string
	// renames holds, by module, the names that cannot stay as they are.
	renames map[string]match.Map
}

// renamed returns what one of a part's definitions is called in the translation. The layout may be nil.
func (l *packageLayout) renamed(own part, name string) string {
	if l == nil {
		return name
	}
	for _, module := range own.modules {
		name = cmp.Or(l.renames[module].Functions[name], name)
	}
	return name
}

// layOutPackage divides the original into parts, and decides where each goes.
func (j *job) layOutPackage() error {
	r := j.Request
	l := &packageLayout{target: j.to.Target, dir: j.File(cmp.Or(r.Other, r.Path+"-"+j.to.Name))}
	if r.Other == "" && j.original.File == "." {
		l.dir = j.to.Name
	}
	for _, module := range lang.Modules(j.originalFiles(), j.original.File, j.to) {
		if j.isLeftOut(module) {
			l.leftOut = append(l.leftOut, module)
		} else {
			l.modules = append(l.modules, module)
		}
	}
	if len(l.modules) > 0 {
		j.from = lang.Of(l.modules[0])
		j.pkg = l
		if earlier := j.earlierPort(); earlier != nil {
			l.dir = earlier.Port
		}
		l.Package = j.to.Target.NewPackage(j.original.Host, j.files(j.Base), l.dir, j.naming(j.original.File))
		l.declared = j.declaredCommands()
		launchers := j.launchers(l.modules, l.declared)
		whole := newDivision(j.originalFiles(), j.original.File, slices.Concat(l.modules, launchers))
		l.arrange(whole, launchers, min(maxPart, j.Settings.Model.Window*model.BytesPerToken/partsPerWindow))
	}
	if len(l.parts) == 0 {
		languages := lang.Titles(lang.Where((*lang.Language).HasModules), "or")
		return config.Setupf("%s holds no %s to translate", filepath.Base(r.Path), languages)
	}
	return nil
}

// arrange makes the parts of the library, of about room bytes, and then one for each command. It gives each its place.
func (l *packageLayout) arrange(whole division, launchers []string, room int) {
	commands := whole.commands(l.declared, lastName(l.Name))

	// A launcher that starts nothing is no part of the library either.
	library := whole.without(launchers)
	for _, c := range commands {
		library = library.without(c.modules)
	}
	parts, provides := library.parts(room)
	l.joined = library.giveHomes(parts, !l.IsFlat)
	l.renames = map[string]match.Map{}
	byHome := map[string][]string{}
	for _, own := range parts {
		byHome[own.home] = append(byHome[own.home], own.modules...)
	}
	for _, modules := range byHome {
		slices.Sort(modules)
		maps.Copy(l.renames, library.renames(slices.Compact(modules), l.IsFlat))
	}
	l.parts = parts
	l.modules = library.files
	for _, c := range commands {
		l.parts = append(l.parts, whole.partOf(c, provides))
		l.modules = append(l.modules, c.modules...)
	}
	for i, own := range l.parts {
		l.parts[i].place = l.placeOf(own)
	}
}

// lastName returns the last of a package's names, which some languages join with dots.
func lastName(pkg string) string {
	return pkg[strings.LastIndexByte(pkg, '.')+1:]
}

// packageOf returns the package that a part of the library goes into.
func (l *packageLayout) packageOf(own part) lang.Package {
	pkg := l.Package
	for name := range strings.SplitSeq(own.home, "/") {
		if name != topPackage && name != "" {
			pkg = l.target.Subpackage(pkg, name)
		}
	}
	return pkg
}

func (l *packageLayout) placeOf(own part) lang.Place {
	if own.command != nil {
		return l.target.LocateCommand(l.Package, own.command.name)
	}
	pkg := l.packageOf(own)
	return l.target.LocateModule(pkg, l.idOf(own, lastName(pkg.Name)))
}

// idOf returns the name of a part's translation within its package. That is its module's, with its folders before it
// if they are no packages. The first module that has no name of its own gets the package's.
func (l *packageLayout) idOf(own part, packageName string) string {
	var modules []string
	for _, other := range l.parts {
		if other.home == own.home && other.command == nil {
			modules = append(modules, other.modules[0])
		}
	}
	dir := topFolder(modules)
	wantsName := func(module string) bool { return isNameless(module) && path.Dir(module) == dir }
	hasName := func(module string) bool { return moduleID(dir, module) == packageName }
	first := slices.IndexFunc(modules, wantsName)
	module := own.modules[0]
	isFree := !slices.ContainsFunc(modules, hasName)
	if first >= 0 && modules[first] == module && isFree {
		return packageName
	}
	return moduleID(dir, module)
}

// filesOf returns the files that hold the translation of a package's part.
func (j *job) filesOf(own part, files workspace.Files) []string {
	return slices.DeleteFunc(files.In(path.Dir(own.place.File), j.to.Extensions[0]), func(file string) bool {
		isItsType := !j.pkg.IsFlat && j.defines(own, lang.BaseStem(file))
		return file != own.place.File && !isItsType
	})
}
