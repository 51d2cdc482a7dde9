package golang

import (
	"maps"
	"slices"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

func (t target) Fit(host *workspace.Host, files workspace.Files, code lang.Code) (lang.Place, map[string]string) {
	fitted := map[string]string{code.Place.File: t.fitText(files, code)}
	if code.Part == lang.SingleFile {
		maps.Copy(fitted, scaffold(host, files, code.Place.File, code.Naming))
	}
	return code.Place, fitted
}

// fitText returns the text of the code's file, once the code is in it.
func (t target) fitText(files workspace.Files, code lang.Code) string {
	at := code.Place
	reply, err := parse("", inPackage(code.Text, at.Package))
	if err != nil && !files.Has(at.File) {
		return reply.source // the compiler says what is wrong
	}
	old := sourceOf(files.Text(at.File))
	declared := t.Declared(files, at)
	text := reply.source
	for _, d := range slices.Backward(reply.definitions()) {
		if isDemonstration(d, at, declared) || isInOtherFile(d, old, declared) && !code.Replaces(d.Name) {
			text = text[:d.Start] + text[d.End:]
		}
	}
	if old.Text == "" {
		return fixImports(text, declared, nil)
	}
	merged := lang.Splice{Old: old, New: sourceOf(text), At: len(old.Text), Replaces: code.Replaces}
	return fixImports(merged.String(), declared, reply.Imports)
}

func sourceOf(text string) lang.Source {
	file, _ := parse("", text) // what does parse is enough
	return lang.Source{Text: text, Definitions: file.definitions()}
}

// inPackage returns code with a package clause of the given name, in place of any that it has.
func inPackage(code, name string) string {
	clause, ok := findPackageClause(code)
	if !ok {
		return "package " + name + "\n\n" + code
	}
	return code[:clause.start] + "package " + name + code[clause.end:]
}

// isDemonstration reports whether d is a main that a model has added to show a
// library off. That stays only in a package main that would not build without it.
func isDemonstration(d lang.Definition, at lang.Place, declared []string) bool {
	isNeeded := at.Program || at.Package == "main" && !slices.Contains(declared, "main")
	return d.Name == "main" && !isNeeded
}

// isInOtherFile reports whether the package declares d's name, and not in the file
// that the code goes into. Models often repeat what they are told is there already.
func isInOtherFile(d lang.Definition, file lang.Source, declared []string) bool {
	hasName := func(other lang.Definition) bool { return other.Name == d.Name }
	return slices.Contains(declared, d.Name) && !slices.ContainsFunc(file.Definitions, hasName)
}
