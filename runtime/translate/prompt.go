package translate

import (
	"cmp"
	"embed"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
	"vouch/runtime/workspace"
	"vouch/shell"
)

//go:embed prompts
var promptFiles embed.FS

// Bounds, in bytes, on what a prompt shows besides the source.
const (
	maxImports     = 24 << 10 // of the files that the source imports
	maxKnown       = 16 << 10 // of the declarations of the parts that are done
	maxDeclaration = 2000
)

// A briefing holds the values that the prompts are filled with.
type briefing map[string]string

func (b briefing) prompt(name string) string {
	template, _ := promptFiles.ReadFile("prompts/" + name + ".md") // it is embedded
	return record.Fill(string(template), b)
}

// question returns what the model is asked in an attempt.
func (j *job) question(a attempt) runs.Question {
	b := j.brief(a)
	q := runs.Question{Stage: a.Stage, Turn: a.Turn, System: b.prompt("system")}
	switch {
	case a.Reply && a.fault == "":
		q.Prompt = a.Feedback + "\n\nAnswer with the complete " + j.to.Title + " code again, in one fenced block."
	case a.Feedback != "":
		q.Prompt = b.prompt("repair")
	case a.part.isUpdate && j.isFix():
		j.briefOnUpdate(b, a)
		b["witness"] = j.Request.Text
		q.Prompt = b.prompt("fix")
	case a.part.isUpdate:
		j.briefOnUpdate(b, a)
		q.Prompt = b.prompt("update")
	case j.pkg != nil:
		j.briefOnPackage(b, a)
		q.Prompt = b.prompt("part")
	default:
		j.Progress("translating to " + j.to.Title)
		j.briefOnFile(b, a)
		q.Prompt = b.prompt("request")
	}
	return q
}

// brief returns what every prompt of an attempt can use.
func (j *job) brief(a attempt) briefing {
	at := a.part.place
	var witnesses []string
	for _, w := range a.Witnesses {
		if text := w.WithCommands(); !slices.Contains(witnesses, text) {
			witnesses = append(witnesses, text)
		}
	}
	b := briefing{
		"from":      j.from.Title,
		"to":        j.to.Title,
		"rules":     j.target.Prompt().Rules,
		"libraries": strings.Join(j.Settings.Translate.Libraries, "; "),
		"traps":     record.List(j.traps()),
		"source":    record.Fence(j.from.Name, a.part.source),
		"file":      at.File,
		"package":   at.Package,
		"feedback":  cmp.Or(a.Feedback, a.fault),
		"witnesses": record.List(witnesses),
	}
	if a.Last.Report.Witnesses != nil {
		b["dispute"] = b.prompt("dispute")
	}
	if at.Program {
		b["program"] = "yes"
	}
	if at.Program && j.from.SeemsToServe(j.from.Outline(j.original.File, a.part.source)) {
		b["service"] = "yes"
	}
	return b
}

// traps returns what differs between the two languages.
func (j *job) traps() []string {
	var traps []string
	for _, trap := range j.from.Traps {
		if slices.Contains(trap.To, j.to.Name) {
			traps = append(traps, trap.Text)
		}
	}
	return append(traps, j.target.Prompt().Traps...)
}

func (j *job) fenceTarget(code string) string {
	return record.Fence(j.target.Prompt().Tags[0], code)
}

// briefOnFile adds what is around a single file and its translation.
func (j *job) briefOnFile(b briefing, a attempt) {
	own, around := a.part, j.files(a.onto)
	b["place"] = own.place.File
	if own.place.Package != "" {
		b["place"] += " in package " + own.place.Package
	}
	b["names"] = strings.Join(own.selected(), " and ")
	b["existing"] = j.fenceTarget(around.Text(own.place.File))
	b["imports"] = j.importedFiles(own.source)
	b["typings"] = j.typingsOf(own)

	// Of what the target's package has, the model needs to know what the source names.
	named := foldedWords(own.source)
	declared := slices.DeleteFunc(j.target.Declared(around, own.place), func(name string) bool {
		return !named[value.Fold(name)] || j.defines(own, name)
	})
	b["declared"] = strings.Join(declared, ", ")
}

// briefOnUpdate adds the translation as it stands, and what has changed in the original.
func (j *job) briefOnUpdate(b briefing, a attempt) {
	own, around := a.part, j.files(a.onto)
	b["original"] = strings.Join(own.modules, " and ")
	b["changed"] = strings.Join(own.changed, ", ")
	b["existing"] = j.fenceTarget(around.Text(own.place.File))
	if j.to.Outline(own.place.File, around.Text(own.place.File)).HasNamespaces() {
		b["within"] = ", within its class"
	}
	if j.pkg != nil {
		b["existing"] = j.fenceTarget(j.translationOf(own, around))
		b["known"] = j.fenceTarget(j.knownDeclarations(own, around))
	}
}

// translationOf returns the text of all the files that hold a part of a package.
func (j *job) translationOf(own part, around workspace.Files) string {
	text := ""
	for _, file := range j.filesOf(own, around) {
		text += around.Text(file) + "\n"
	}
	return text
}

// importedFiles returns, for a prompt, the files beside or below the original that source imports.
func (j *job) importedFiles(source string) string {
	files, file := j.originalFiles(), j.original.File
	named := importedNames(j.from.Outline(file, source))
	extensions := append([]string{path.Ext(file)}, j.from.Conventions.Includes...)
	imported := files.Where(func(other string) bool {
		_, isNearby := workspace.Within(path.Dir(file), other)
		return isNearby && other != file && slices.Contains(extensions, path.Ext(other)) &&
			slices.Contains(named, lang.BaseStem(other))
	})
	var shown []string
	room := maxImports
	for _, other := range imported {
		if text := files.Text(other); len(text) <= room {
			room -= len(text)
			heading := "For reference only, the original imports " + other + ":\n\n"
			shown = append(shown, heading+record.Fence(j.from.Name, text))
		}
	}
	return strings.Join(shown, "\n\n")
}

// typingsOf returns, for a prompt, the files beside a part's modules that declare their types.
func (j *job) typingsOf(own part) string {
	text := ""
	for _, module := range own.modules {
		if ending := lang.Of(module).Conventions.Typings; ending != "" {
			text += j.originalFiles().Text(strings.TrimSuffix(module, path.Ext(module)) + ending)
		}
	}
	return record.Fence(j.from.Name, shell.Truncate(text, maxImports))
}

// briefOnPackage adds what a part of a package must fit in with.
func (j *job) briefOnPackage(b briefing, a attempt) {
	own, around := a.part, j.files(a.onto)
	prompt := j.target.Prompt()
	b["part"] = own.Title
	b["typings"] = j.typingsOf(own)
	b["class"] = lang.BaseStem(own.place.File)
	b["types"] = prompt.Types
	b["task"] = record.Fill(prompt.Task, b)
	if own.command != nil {
		b["task"] = record.Fill(prompt.CommandTask, b)
	}
	if own.command != nil && own.command.serves {
		b["service"] = "yes"
	}
	b["whole"] = path.Base(path.Join(j.originalFiles().Root, j.original.File))
	b["exported"] = strings.Join(j.pkg.usedElsewhere(own), ", ")
	b["known"] = j.fenceTarget(j.knownDeclarations(own, around))

	var renamed []string
	for _, module := range slices.Sorted(maps.Keys(j.pkg.renames)) {
		functions := j.pkg.renames[module].Functions
		for _, name := range slices.Sorted(maps.Keys(functions)) {
			renamed = append(renamed, fmt.Sprintf("%s of %s is %s", name, path.Base(module), functions[name]))
		}
	}
	b["names"] = strings.Join(renamed, " and ")

	if a.fault != "" {
		b["existing"] = j.fenceTarget(j.translationOf(own, around))
	}
}

// knownDeclarations returns the declarations of what has been translated, first those of the files that a part names.
func (j *job) knownDeclarations(own part, around workspace.Files) string {
	named := foldedWords(own.source)
	isNamed := func(d lang.Definition) bool { return named[value.Fold(d.Name)] }
	var relevant, rest string
	for _, file := range j.libraryFiles(around) {
		source := around.Text(file)
		outline := j.to.Outline(file, source)
		text := j.to.LineComment + " " + path.Base(file) + j.importHint(own, file) + "\n"
		text += declarations(outline.Definitions, source)
		if named[value.Fold(lang.Stem(file))] || slices.ContainsFunc(outline.Units(), isNamed) {
			relevant += text
		} else {
			rest += text
		}
	}
	all := relevant + rest
	return all[:strings.LastIndexByte(all[:min(len(all), maxKnown)], '\n')+1]
}

// libraryFiles returns the sources in the packages that the translation has, without its commands.
func (j *job) libraryFiles(around workspace.Files) []string {
	var folders, files []string
	for _, own := range j.pkg.parts {
		if folder := j.pkg.packageOf(own).Sources; !slices.Contains(folders, folder) {
			folders = append(folders, folder)
			files = append(files, around.In(folder, j.to.Extensions[0])...)
		}
	}
	return slices.DeleteFunc(files, lang.IsTest)
}

// importHint says how a part reaches a file that is in another package.
func (j *job) importHint(own part, file string) string {
	for _, other := range j.pkg.parts {
		if pkg := j.pkg.packageOf(other); pkg.Sources == path.Dir(file) && pkg.Sources != path.Dir(own.place.File) {
			return ", in the package " + pkg.Path + ", which you import"
		}
	}
	return ""
}

// declarations returns the named definitions that other files can use, without their bodies.
func declarations(definitions []lang.Definition, source string) string {
	var text strings.Builder
	for _, d := range definitions {
		if d.Name == "" || d.IsPrivate {
			continue
		}
		head := strings.Trim(source[d.Start:cmp.Or(d.Body, d.End)], "\n")
		text.WriteString(shell.Truncate(head, maxDeclaration) + "\n")
		text.WriteString(declarations(d.Members, source))
	}
	return text.String()
}
