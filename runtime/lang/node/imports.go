package node

// This file finds what a module imports, and which files those are.

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// An importKind says when an import takes effect.
type importKind int

const (
	staticImport  importKind = iota // a declaration, or a call of require
	dynamicImport                   // a call of import
	typeImport                      // only for the compiler
)

// An importUse is one place that names another module.
type importUse struct {
	specifier string
	kind      importKind
}

func (u importUse) isRelative() bool {
	return strings.HasPrefix(u.specifier, ".")
}

// imports returns the modules that are named by a plain string anywhere in the source, in order.
func (m *module) imports() []importUse {
	var all []importUse
	declared := staticImport // the kind of the declaration that the loop is in
	for i, t := range m.tokens {
		if t.is("import", "export") {
			declared = m.declarationKind(i)
		}
		if t.kind != quoted {
			continue
		}
		isArgument := m.at(i-1).is("(") && m.at(i+1).is(")", ",")
		switch {
		case m.at(i-1).is("from", "import"):
			all = append(all, importUse{t.unquoted(), declared})
		case isArgument && m.at(i-2).is("require"):
			all = append(all, importUse{t.unquoted(), staticImport})
		case isArgument && m.at(i-2).is("import"):
			all = append(all, importUse{t.unquoted(), dynamicImport})
		}
	}
	return all
}

// declarationKind returns the kind of the declaration whose keyword, import or export, is at an index.
func (m *module) declarationKind(keyword int) importKind {
	// In `import type from "x"`, that word is a name.
	if m.at(keyword+1).is("type") && !m.at(keyword+2).is("from", ",") {
		return typeImport
	}
	return staticImport
}

func (m *module) isImportDeclaration(s statement) bool {
	return m.at(s.head).is("import") && !m.at(s.head+1).is("(", ".")
}

// isImport reports whether a statement is there to import, by either system of modules.
func (m *module) isImport(s statement) bool {
	if s.isVariable() {
		value := m.initializer(s)
		return value > 0 && m.spell(value, "require", "(")
	}
	return m.isImportDeclaration(s) || m.spell(s.first, "require", "(")
}

// hasModuleSyntax reports whether the source is an ES module, and so no CommonJS one.
func (m *module) hasModuleSyntax() bool {
	return slices.ContainsFunc(m.statements, func(s statement) bool { return s.isExported || m.isImportDeclaration(s) })
}

// moduleEndings are what an import may leave out of a module's path.
var moduleEndings = []string{"", ".js", ".ts", ".tsx", "/index.js", "/index.ts"}

// ImportGraph returns, for each of modules, the others that it imports by a relative path.
func (syntax) ImportGraph(files workspace.Files, modules []string) map[string][]string {
	return lang.Graph(modules, func(file string) []string {
		var needs []string
		for _, imported := range parse(file, files.Text(file)).imports() {
			if !imported.isRelative() {
				continue
			}
			// TypeScript names a file by what it is compiled to.
			name := strings.TrimSuffix(path.Join(files.Root, path.Dir(file), imported.specifier), ".js")
			if other, ok := lang.ModuleAt(files, modules, name, moduleEndings...); ok {
				needs = append(needs, other)
			}
		}
		return needs
	})
}

// resolve returns the file that a relative import names.
func resolve(files workspace.Files, importer, specifier string) (string, bool) {
	if !strings.HasPrefix(specifier, ".") {
		return "", false
	}
	target := path.Join(path.Dir(importer), specifier)
	stem := strings.TrimSuffix(target, path.Ext(target))
	candidates := []string{
		target, target + ".ts", target + ".tsx", target + ".js", target + ".json",
		stem + ".ts", stem + ".mts",
		path.Join(target, "index.ts"), path.Join(target, "index.js"),
	}
	if i := slices.IndexFunc(candidates, files.Has); i >= 0 {
		return candidates[i], true
	}
	return "", false
}
