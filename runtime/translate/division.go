package translate

// This file divides a package into parts. Modules that import one another are translated together, after those
// that they need. A group that is too large for one reply is cut between its definitions, again with each
// definition after those that it names.

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/plan"
	"vouch/runtime/workspace"
)

// A module is a source file of a package.
type module struct {
	file    string
	rel     string // to the package
	source  string
	outline *lang.Outline
}

// A piece is one definition of a module.
type piece struct {
	module *module
	index  int // among its units
}

// A division is the modules of a package, which is in dir.
type division struct {
	dir     string
	files   []string
	modules map[string]*module
	units   map[*module][]lang.Definition
	imports map[string][]string
}

func newDivision(files workspace.Files, dir string, modules []string) division {
	d := division{dir: dir, files: modules, modules: map[string]*module{}, units: map[*module][]lang.Definition{}}
	for _, file := range modules {
		m := &module{file: file, source: files.Text(file)}
		m.rel, _ = workspace.Within(dir, file)
		m.outline = lang.Of(file).Outline(file, m.source)
		d.modules[file] = m
		d.units[m] = m.outline.Units()
	}
	if syntax := lang.Of(modules[0]).Syntax; syntax != nil {
		d.imports = syntax.ImportGraph(files, modules)
	}
	return d
}

func (d division) definition(p piece) lang.Definition {
	return d.units[p.module][p.index]
}

func (d division) text(p piece) string {
	return d.definition(p).Text(p.module.source)
}

// piecesOf returns all the definitions of modules, in order.
func (d division) piecesOf(files []string) []piece {
	var pieces []piece
	for _, file := range files {
		m := d.modules[file]
		for i := range d.units[m] {
			pieces = append(pieces, piece{module: m, index: i})
		}
	}
	return pieces
}

// isTranslated reports whether a piece defines something of its own, unlike an import or a name such as __all__.
func (d division) isTranslated(p piece) bool {
	definition := d.definition(p)
	return definition.Name != "" && !strings.HasPrefix(definition.Name, "__") && definition.Kind != lang.Import
}

// without returns the division without some of its modules.
func (d division) without(modules []string) division {
	d.files = slices.DeleteFunc(slices.Clone(d.files), func(file string) bool { return slices.Contains(modules, file) })
	return d
}

// parts returns parts of about room bytes, each after those that it needs, and the tasks after which a module is there.
func (d division) parts(room int) (parts []part, provides map[string][]string) {
	provides = map[string][]string{}
	imports := func(file string) []string {
		isGone := func(other string) bool { return !slices.Contains(d.files, other) }
		return slices.DeleteFunc(slices.Clone(d.imports[file]), isGone)
	}
	for _, group := range plan.DependencyOrder(d.files, imports) {
		needs := d.needsOf(group, provides)
		// Each fragment adds to the file of the one before.
		for _, next := range d.partsOfGroup(group, room) {
			next.Needs = needs
			needs = []string{next.ID}
			parts = append(parts, next)
		}
		for _, file := range group {
			provides[file] = needs
		}
	}
	return parts, provides
}

// needsOf returns the tasks that provide what a group of modules imports.
func (d division) needsOf(group []string, provides map[string][]string) []string {
	var needs []string
	for _, file := range group {
		for _, other := range d.imports[file] {
			needs = append(needs, provides[other]...)
		}
	}
	slices.Sort(needs)
	return slices.Compact(needs)
}

func (d division) titleOf(group []string) string {
	var titles []string
	for _, file := range group {
		titles = append(titles, d.modules[file].rel)
	}
	return strings.Join(titles, ", ")
}

// partsOfGroup returns the parts of modules that import one another, or none if they define nothing.
func (d division) partsOfGroup(group []string, room int) []part {
	batches := d.batches(group, room)
	var parts []part
	for i, batch := range batches {
		next := part{kind: lang.WholeModule, modules: group}
		next.ID = moduleID(d.dir, group[0])
		next.Title = d.titleOf(group)
		for _, p := range batch {
			next.names = append(next.names, d.definition(p).Name)
		}
		next.source = d.source(group, nil)
		if len(batches) > 1 {
			next.kind = lang.Fragment
			next.ID += fmt.Sprintf(".%d", i+1)
			next.Title += fmt.Sprintf(", part %d of %d", i+1, len(batches))
			next.source = d.source(group, func(p piece) bool {
				isItsStatement := !d.isTranslated(p) && d.batchOfStatement(p, batches) == i
				return slices.Contains(batch, p) || d.definition(p).Kind == lang.Import || isItsStatement
			})
		}
		parts = append(parts, next)
	}
	return parts
}

// batchOfStatement returns the first batch by which all that a statement names is there.
// It may itself define what later ones use, as an import with a fallback does.
func (d division) batchOfStatement(statement piece, batches [][]piece) int {
	words := lang.Words(d.text(statement))
	isNamed := func(p piece) bool { return slices.Contains(words, d.definition(p).Owner()) }
	for i, batch := range slices.Backward(batches) {
		if slices.ContainsFunc(batch, isNamed) {
			return i
		}
	}
	return 0
}

// batches returns the definitions of a group of modules in batches of about room bytes.
func (d division) batches(group []string, room int) [][]piece {
	pieces := slices.DeleteFunc(d.piecesOf(group), func(p piece) bool { return !d.isTranslated(p) })
	size := 0
	for _, file := range group {
		size += len(d.modules[file].source)
	}
	// The members of a class make no sense without it.
	canSplit := size > room && !d.modules[group[0]].outline.HasNamespaces()

	var batches [][]piece
	used := 0
	for _, together := range d.inOrderOfUse(pieces) {
		more := 0
		for _, p := range together {
			more += len(d.text(p))
		}
		if len(batches) == 0 || canSplit && used+more > room {
			batches = append(batches, nil)
			used = 0
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], together...)
		used += more
	}
	return batches
}

// inOrderOfUse groups the pieces that name one another, and puts each group after those that it names.
func (d division) inOrderOfUse(pieces []piece) [][]piece {
	byOwner := map[string][]piece{}
	for _, p := range pieces {
		name := d.definition(p).Owner()
		byOwner[name] = append(byOwner[name], p)
	}
	return plan.DependencyOrder(pieces, func(p piece) []piece {
		var named []piece
		for _, word := range lang.Words(d.text(p)) {
			named = append(named, byOwner[word]...)
		}
		return named
	})
}

// source returns the text of the pieces of a group that takes accepts. If that is nil, the files are given whole.
func (d division) source(group []string, takes func(piece) bool) string {
	var text strings.Builder
	for _, file := range group {
		m := d.modules[file]
		if len(group) > 1 {
			text.WriteString(lang.Of(file).LineComment + " " + m.rel + "\n")
		}
		if takes == nil {
			text.WriteString(m.source + "\n")
			continue
		}
		for _, p := range d.piecesOf([]string{file}) {
			if takes(p) {
				text.WriteString(strings.Trim(d.text(p), "\n") + "\n\n")
			}
		}
	}
	return text.String()
}

// moduleID returns a module's path under dir, as one word.
func moduleID(dir, file string) string {
	rel, _ := workspace.Within(dir, strings.TrimSuffix(file, path.Ext(file)))
	return cmp.Or(lang.Snake(rel), "module")
}

// renames puts the module's name before each name that two modules of a package have, where the target could not keep
// them apart. In a flat target that is any name. In another it is those of classes, which begin with a capital.
func (d division) renames(modules []string, isFlat bool) map[string]match.Map {
	byName := map[string][]piece{}
	for _, p := range d.piecesOf(modules) {
		definition := d.definition(p)
		name := value.Fold(definition.Name)
		isGlobal := definition.IsCallable() && definition.Name != "" && !p.module.outline.HasNamespaces()
		isRepeat := slices.ContainsFunc(byName[name], func(other piece) bool { return other.module == p.module })
		if isGlobal && !isRepeat && (isFlat || definition.Name[0] <= 'Z') {
			byName[name] = append(byName[name], p)
		}
	}
	renames := map[string]match.Map{}
	for _, namesakes := range byName {
		for _, p := range namesakes {
			name, file := d.definition(p).Name, p.module.file
			if len(namesakes) > 1 && !strings.Contains(name, ".") {
				renames[file] = renames[file].With(match.Map{Functions: map[string]string{name: qualified(file, name)}})
			}
		}
	}
	return renames
}

// qualified returns a name with its module's before it. A private name stays in lower case.
func qualified(module, name string) string {
	full := lang.Camel(lang.Stem(module)) + lang.Camel(name)
	if name[0] == '_' {
		return value.LowerFirst(full)
	}
	return full
}
