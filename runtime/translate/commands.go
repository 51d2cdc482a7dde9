package translate

// This file finds a package's commands. A command is a part of its own, which goes where the target
// keeps programs. It is judged as a program or a service, and its functions are its own affair.

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/plan"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// commandStems are the names that programs usually have. A module of another name that
// can be run is taken for a library with a demonstration, unless a manifest names it.
var commandStems = []string{"main", "cli", "cmd", "command", "console", "app", "application", "server", "wsgi", "asgi"}

// A command is a program within a package.
type command struct {
	name string
	// entry is the file that starts it, and modules holds that and the files that are of no use without it.
	entry   string
	modules []string
	serves  bool
}

// declaredCommands returns the names that the original's manifest gives to commands, by their files.
func (j *job) declaredCommands() map[string]string {
	top, _ := j.projectAround(j.original.File)
	if top == "" || j.from.Commands == nil {
		return nil
	}
	declared := j.from.Commands(j.originalFiles(), top)
	maps.DeleteFunc(declared, func(file, _ string) bool {
		_, isWithin := workspace.Within(j.original.File, file)
		return !isWithin
	})
	return declared
}

// launchers returns the files that only start a package, and so are not among its modules.
func (j *job) launchers(modules []string, declared map[string]string) []string {
	return j.originalFiles().Where(func(file string) bool {
		rel, isWithin := workspace.Within(j.original.File, file)
		isLauncher := slices.Contains(j.from.Conventions.Programs, path.Base(file)) || declared[file] != ""
		return isWithin && isLauncher && j.from.IsKin(lang.Of(file)) && !lang.IsSample(rel) &&
			!slices.Contains(modules, file) && !j.isLeftOut(file)
	})
}

func (m *module) serves() bool {
	return lang.Of(m.file).SeemsToServe(m.outline)
}

// mayStart reports whether a module is meant to be run, if no other imports it.
func (m *module) mayStart(isDeclared bool) bool {
	if isDeclared || slices.Contains(lang.Of(m.file).Conventions.Programs, path.Base(m.file)) {
		return m.outline.HasEntry || m.serves()
	}
	hasUsualName := slices.Contains(commandStems, strings.ToLower(lang.BaseStem(m.file)))
	if hasUsualName {
		return m.outline.IsProgram || m.serves()
	}
	return lang.IsIndex(m.file) && m.serves()
}

// isUsedOnlyBy reports whether all the modules that import a file are among some.
func (d division) isUsedOnlyBy(file string, users []string) bool {
	return !slices.ContainsFunc(d.files, func(other string) bool {
		return slices.Contains(d.imports[other], file) && !slices.Contains(users, other)
	})
}

// commands returns those of the package. One that has no name of its own gets the package's.
func (d division) commands(declared map[string]string, packageName string) []command {
	var all []command
	groups := plan.DependencyOrder(d.files, func(file string) []string { return d.imports[file] })
	for _, group := range groups {
		mayStart := func(file string) bool { return d.modules[file].mayStart(declared[file] != "") }
		entry := slices.IndexFunc(group, mayStart)
		isImported := func(file string) bool { return !d.isUsedOnlyBy(file, group) }
		if entry < 0 || slices.ContainsFunc(group, isImported) {
			continue
		}
		c := command{entry: group[entry], modules: d.withFrontEnds(group, declared)}
		for _, file := range c.modules {
			c.name = cmp.Or(c.name, declared[file])
			c.serves = c.serves || d.modules[file].serves()
		}
		isTaken := slices.ContainsFunc(all, func(other command) bool { return other.name == packageName })
		if c.name == "" && !isTaken && path.Dir(c.entry) == topFolder(d.files) {
			c.name = packageName
		}
		c.name = cmp.Or(c.name, moduleID(d.dir, c.entry))
		all = append(all, c)
	}
	return all
}

// withFrontEnds returns a command's modules, after those that only it uses and that read its arguments or serve.
func (d division) withFrontEnds(modules []string, declared map[string]string) []string {
	for i := 0; i < len(modules); i++ {
		for _, file := range d.imports[modules[i]] {
			m := d.modules[file]
			isFrontEnd := m.outline.ReadsArguments || m.serves() || declared[file] != ""
			if isFrontEnd && !slices.Contains(modules, file) && d.isUsedOnlyBy(file, modules) {
				modules = append(modules, file)
			}
		}
	}
	slices.Reverse(modules)
	return modules
}

// partOf returns the part for a command, which comes after those of the library that it imports.
func (d division) partOf(c command, provides map[string][]string) part {
	own := part{kind: lang.WholeModule, modules: c.modules, source: d.source(c.modules, nil), command: &c}
	own.ID = "command." + lang.Snake(c.name)
	own.Title = d.titleOf(c.modules)
	own.Needs = d.needsOf(c.modules, provides)
	for _, p := range d.piecesOf(c.modules) {
		if d.isTranslated(p) {
			own.names = append(own.names, d.definition(p).Name)
		}
	}
	return own
}

// serves reports whether the package is a service. All of it is then judged by its routes.
func (l *packageLayout) serves() bool {
	return slices.ContainsFunc(l.parts, func(own part) bool { return own.command != nil && own.command.serves })
}

// tools returns the parts that are commands, and no services.
func (l *packageLayout) tools() []part {
	return slices.DeleteFunc(slices.Clone(l.parts), func(own part) bool {
		return own.command == nil || own.command.serves
	})
}

// excepted returns the original's modules whose functions are not compared.
func (l *packageLayout) excepted() []string {
	modules := slices.Clone(l.leftOut)
	for _, own := range l.tools() {
		modules = append(modules, own.modules...)
	}
	return modules
}

// untranslatedCommands returns a note for each command of the manifest's that is not one of the port's.
func (l *packageLayout) untranslatedCommands() []string {
	var notes []string
	for _, file := range slices.Sorted(maps.Keys(l.declared)) {
		hasIt := func(own part) bool { return own.command != nil && slices.Contains(own.modules, file) }
		if !slices.ContainsFunc(l.parts, hasIt) && !slices.Contains(l.leftOut, file) {
			name := record.OneLine(l.declared[file], maxNameShown)
			notes = append(notes, "the port has no command "+name+", since no file of the original only starts that")
		}
	}
	return notes
}
