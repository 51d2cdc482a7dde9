package translate

// A translation can go into three kinds of language. One with a [lang.Target] is fitted into the project,
// compared and given tests. One with only a driver is put beside its original and compared. Any other is
// put there and left unverified.

import (
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// foreignExtensions are those of languages that a model can write and that vouch knows nothing else of.
var foreignExtensions = map[string]string{
	"csharp": ".cs",
	"dart":   ".dart",
	"kotlin": ".kt",
	"lua":    ".lua",
	"php":    ".php",
	"ruby":   ".rb",
	"scala":  ".scala",
	"swift":  ".swift",
	"zig":    ".zig",
}

// targetLanguage returns the language with a name, or nil.
func targetLanguage(name string) *lang.Language {
	if l := lang.Named(name); l != nil {
		return l
	}
	name = strings.ToLower(name)
	if extension, ok := foreignExtensions[name]; ok {
		return &lang.Language{Name: name, Title: lang.Camel(name), Extensions: []string{extension}}
	}
	return nil
}

func namesOf(languages []*lang.Language) []string {
	var names []string
	for _, l := range languages {
		names = append(names, l.Name)
	}
	return names
}

// listTargets says, for an error, which languages there are.
func listTargets() string {
	full := namesOf(lang.Where((*lang.Language).IsTarget))
	compared := namesOf(lang.Where(func(l *lang.Language) bool { return l.CanRun() && !l.IsTarget() }))
	unchecked := namesOf(lang.Where(func(l *lang.Language) bool { return !l.CanRun() }))
	unchecked = slices.AppendSeq(unchecked, maps.Keys(foreignExtensions))
	slices.Sort(unchecked)
	return "the languages are " + lang.JoinWords(full, "and") +
		"; without generated tests " + strings.Join(compared, ", ") +
		"; and without checks " + strings.Join(unchecked, ", ")
}

func targetOf(l *lang.Language) lang.FileTarget {
	if l.IsTarget() {
		return l.Target
	}
	return plainTarget{language: l}
}

// A plainTarget puts a single file's translation beside its original, as it comes.
type plainTarget struct {
	language *lang.Language
}

func (t plainTarget) Prompt() lang.Prompt {
	l := t.language
	return lang.Prompt{Tags: []string{l.Name, l.Extensions[0][1:], strings.ToLower(l.Title)}}
}

func (t plainTarget) Locate(_ workspace.Files, dir, stem string, at lang.Place) lang.Place {
	if at.File == "" {
		at.File = path.Join(dir, stem+t.language.Extensions[0])
	}
	return at
}

// Fit keeps what the file has, unless the code repeats it.
func (plainTarget) Fit(_ *workspace.Host, files workspace.Files, code lang.Code) (lang.Place, map[string]string) {
	text := code.Text
	if old := files.Text(code.Place.File); !strings.Contains(text, strings.TrimSpace(old)) {
		text = strings.TrimRight(old, "\n") + "\n\n" + text
	}
	return code.Place, map[string]string{code.Place.File: text}
}

func (plainTarget) Homes(workspace.Files, string) []string {
	return nil
}

func (plainTarget) Declared(workspace.Files, lang.Place) []string {
	return nil
}
