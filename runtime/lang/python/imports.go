package python

import (
	"path"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// An imported is one name in an import statement.
type imported struct {
	// from is what follows that keyword, with any leading dots. It is empty for a plain import.
	from string
	// name is empty for a star.
	name string
}

// String returns the dotted name in full, such as "..shapes.area".
func (i imported) String() string {
	if i.from == "" || i.name == "" || strings.HasSuffix(i.from, ".") {
		return i.from + i.name
	}
	return i.from + "." + i.name
}

// imports returns all that the file imports, at any depth.
func (m *module) imports() []imported {
	var all []imported
	for _, c := range m.clauses {
		if !c.at(0).is("import", "from") {
			continue
		}
		keyword := c.index("import")
		if keyword < 0 {
			continue
		}
		from := dottedName(c.tokens[min(1, keyword):keyword])
		names := c.tokens[keyword+1:]
		for i := range names {
			beginsItem := i == 0 || names[i-1].is("(", ",")
			if beginsItem && (names[i].isName() || names[i].is("*")) {
				all = append(all, imported{from: from, name: dottedName(names[i:])})
			}
		}
	}
	return all
}

// dottedName joins the names and dots with which a run begins.
func dottedName(ts tokens) string {
	var name strings.Builder
	for _, t := range ts {
		if !t.isName() && !t.is(".") {
			break
		}
		name.WriteString(t.text)
	}
	return name.String()
}

// ImportGraph returns, for each of modules, the others among them that it imports.
func (syntax) ImportGraph(files workspace.Files, modules []string) map[string][]string {
	return lang.Graph(modules, func(importer string) []string {
		var needs []string
		for _, i := range parse(files.Text(importer)).imports() {
			if needed, ok := i.resolve(files, modules, importer); ok {
				needs = append(needs, needed)
			}
		}
		return needs
	})
}

// resolve returns the module that is imported. In `from a import b` that is a.b if it is a module, and else a.
func (i imported) resolve(files workspace.Files, modules []string, importer string) (string, bool) {
	dotted := strings.TrimLeft(i.from, ".")
	from := strings.ReplaceAll(dotted, ".", "/")
	if dots := len(i.from) - len(dotted); dots > 0 {
		from = path.Join(files.Root, path.Dir(importer), strings.Repeat("../", dots-1), from)
	}
	whole := path.Join(from, strings.ReplaceAll(i.name, ".", "/"))
	for _, name := range []string{whole, from} {
		if found, ok := lang.ModuleAt(files, modules, name, ".py", "/__init__.py"); ok {
			return found, true
		}
	}
	return "", false
}
