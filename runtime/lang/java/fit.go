package java

// This file makes a model's code belong in a file. The code loses its own package and imports, gets a class
// if it has none, and has its main class named as the file is. It is then merged into what the file holds,
// and gets its imports back, with those that the model forgot.

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// Fit returns the files that hold the code, and the build file if that lacks one of its libraries.
func (target) Fit(_ *workspace.Host, files workspace.Files, code lang.Code) (lang.Place, map[string]string) {
	at := code.Place
	written := map[string]string{}
	if code.Part == lang.SingleFile {
		var text string
		at, text = fitFile(files, code)
		written[at.File] = text
	} else {
		written = fitTypes(files, code)
	}
	maps.Copy(written, scaffold(files, at.File, code.Libraries))
	return at, written
}

// fitTypes gives each type in a reply a file of its own. One that another part has written stays as it is.
func fitTypes(files workspace.Files, code lang.Code) map[string]string {
	// Of two types with one name the later counts, so the main block comes last.
	reply := code.Text
	for _, other := range code.Others {
		reply = other + "\n" + reply
	}
	imports, body := splitHeader(reply)
	texts := map[string]string{}
	around := files
	for name, text := range typesIn(body, lang.BaseStem(code.Place.File)) {
		file := path.Join(path.Dir(code.Place.File), name+extension)
		isMain := file == code.Place.File
		if files.Has(file) && !isMain && !code.Replaces(name) {
			continue
		}
		texts[file] = importLines(importsUsedBy(text, imports)) + text
		// Members are merged only where an earlier fragment's are there too.
		if !isMain || code.Part == lang.WholeModule {
			around = around.With(file, "")
		}
	}
	for file, text := range texts {
		at := lang.Place{File: file, Package: code.Place.Package, Fixed: true}
		_, texts[file] = fitFile(around, lang.Code{Place: at, Text: text, Replaces: code.Replaces})
	}
	return texts
}

// typesIn returns the text of each top-level type by its name. If there is none, all the code is the main class's.
func typesIn(code, mainClass string) map[string]string {
	f := parse(code)
	texts := map[string]string{}
	for _, d := range f.ofKind(typeDeclaration) {
		texts[d.name] = f.textOf(d)
	}
	if len(texts) == 0 {
		texts[mainClass] = code
	}
	return texts
}

// fitFile returns the place of the code, whose file may have been renamed, and the text of that file.
func fitFile(files workspace.Files, code lang.Code) (lang.Place, string) {
	at := code.Place
	imports, text := splitHeader(code.Text)
	text = strings.TrimSpace(text) + "\n"
	if f := parse(text); f.ofKind(typeDeclaration) == nil {
		text = wrapInClass(text, lang.BaseStem(at.File))
	} else {
		at.File, text = nameClass(files, code, f)
	}
	if existing := files.Text(at.File); existing != "" {
		text = merge(existing, text, lang.BaseStem(at.File), code.Replaces)
	} else {
		text = packageLine(at.Package) + text
	}
	return at, addImports(text, imports, declaredNames(files, at.File))
}

// packageLine returns what a file of a package begins with.
func packageLine(name string) string {
	if name == "" {
		return ""
	}
	return "package " + name + ";\n\n"
}

func wrapInClass(members, class string) string {
	indented := strings.ReplaceAll(strings.TrimSpace(members), "\n", "\n    ")
	return fmt.Sprintf("public class %s {\n    %s\n}\n", class, indented)
}

// nameClass makes the file's name and its public class's agree, as javac demands. It returns the file and the code.
func nameClass(files workspace.Files, code lang.Code, f *sourceFile) (file, text string) {
	file = code.Place.File
	wanted := lang.BaseStem(file)
	if _, ok := f.typeNamed(wanted); ok {
		return file, f.withOnePublicType(wanted)
	}
	main := f.mainType().name
	if code.Place.Program || !isClassOf(code.Original, main) {
		return file, f.withWordReplaced(main, wanted)
	}
	// A class of the original's keeps its name, and gives it to the file if it can.
	renamed := path.Join(path.Dir(file), main+extension)
	if !code.Place.Fixed && !files.Has(file) && !files.Has(renamed) {
		file = renamed
	}
	return file, f.withOnePublicType(lang.BaseStem(file))
}

// isClassOf reports whether a class seems to be named after one of the original's, and not by the model's habit.
func isClassOf(original, class string) bool {
	if class == "Main" || class == "Solution" {
		return false
	}
	folded := value.Fold(class)
	return slices.ContainsFunc(lang.Words(original), func(word string) bool {
		return word[0] <= 'Z' && value.Fold(word) == folded
	})
}

// mainType returns the first public type or the first with a main method, whichever is later, or else the first.
func (f *sourceFile) mainType() declaration {
	types := f.ofKind(typeDeclaration)
	withMain := slices.IndexFunc(types, func(d declaration) bool { return f.contains(d.first, d.last, mainMethod...) })
	public := slices.IndexFunc(types, func(d declaration) bool { return f.modifier(d, "public") != noToken })
	return types[max(0, withMain, public)]
}

// withWordReplaced returns the text with an identifier changed. Comments and strings stay as they are.
func (f *sourceFile) withWordReplaced(old, word string) string {
	var text strings.Builder
	copied := 0
	for _, t := range f.tokens {
		if t.text == old {
			text.WriteString(f.text[copied:t.start] + word)
			copied = t.end()
		}
	}
	return text.String() + f.text[copied:]
}

// withOnePublicType returns the text with no top-level type public but the named one.
func (f *sourceFile) withOnePublicType(name string) string {
	text := f.text
	for _, d := range slices.Backward(f.ofKind(typeDeclaration)) {
		if at := f.modifier(d, "public"); at != noToken && d.name != name {
			keyword := f.tokens[at]
			text = text[:keyword.start] + strings.TrimLeft(text[keyword.end():], blanks+"\n")
		}
	}
	return text
}

// merge adds to a file the members of code's main class, and its other types.
func merge(existing, code, mainClass string, replaces func(name string) bool) string {
	addition := parse(code)
	merged := parse(mergeMembers(parse(existing), addition, mainClass, replaces))
	return lang.Splice{
		Old:      lang.Source{Text: merged.text, Definitions: merged.definitions(merged.ofKind(typeDeclaration))},
		New:      lang.Source{Text: code, Definitions: addition.definitions(addition.ofKind(typeDeclaration))},
		At:       len(merged.text),
		Replaces: func(class string) bool { return class != mainClass && replaces(class) },
	}.String()
}

func mergeMembers(existing, addition *sourceFile, class string, replaces func(name string) bool) string {
	into, ok := existing.typeNamed(class)
	if !ok || into.body == noToken {
		return existing.text
	}
	from, _ := addition.typeNamed(class)
	_, closingBrace := existing.inside(into.body)
	existingKeys := existing.memberKeys(into)
	addedKeys := addition.memberKeys(from)
	return lang.Splice{
		Old: lang.Source{Text: existing.text, Definitions: existing.definitions(into.members)},
		New: lang.Source{Text: addition.text, Definitions: addition.definitions(from.members)},
		At:  existing.token(closingBrace).start,
		Key: func(text string, d lang.Definition) string {
			if text == existing.text {
				return existingKeys[d.Start]
			}
			return addedKeys[d.Start]
		},
		Replaces: replaces,
	}.String()
}

// memberKeys returns a key for each member of a class, by its offset. Overloads are told apart by their number
// of parameters and then by their order. Types do not count, as a new translation may well change them.
func (f *sourceFile) memberKeys(class declaration) map[int]string {
	keys := map[int]string{}
	seen := map[string]int{}
	for _, member := range class.members {
		key := member.name
		if member.kind == methodDeclaration {
			key = fmt.Sprintf("%s/%d", member.name, len(member.variables))
		}
		seen[key]++
		start, _ := f.span(member)
		keys[start] = fmt.Sprintf("%s#%d", key, seen[key])
	}
	return keys
}
