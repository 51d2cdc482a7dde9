package translate

import (
	"embed"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/record"
)

//go:embed prompts
var promptFiles embed.FS

// A briefing is what the prompts are made of.
type briefing struct {
	place
	From, To   string
	Tag, ToTag string
	Traps      []string
	Source     string
	Names      []string // of a selection
	Imports    []namedText
	Existing   string
	Declared   []string
	Witnesses  []record.Witness
	Feedback   string
	// For a part of a package: its title, the class for its functions, and the declarations of the parts that are done.
	Part, Class, Known string
}

type namedText struct{ Name, Text string }

func (b briefing) prompt(name string) string {
	form, _ := promptFiles.ReadFile("prompts/" + name + ".md") // it is embedded
	values := map[string]string{
		"from": b.From, "to": b.To, b.To: "yes", "file": b.File, "place": b.File, "package": b.Package, "part": b.Part, "class": b.Class, "feedback": b.Feedback,
		"source": record.Fence(b.Tag, b.Source), "existing": record.Fence(b.ToTag, b.Existing), "known": record.Fence(b.ToTag, b.Known),
		"traps": record.List(b.Traps), "names": strings.Join(b.Names, " and "), "declared": strings.Join(b.Declared, ", "),
	}
	if b.Package != "" {
		values["place"] += " in package " + b.Package
	}
	if b.Program {
		values["program"] = "yes"
	}
	var imports, witnesses []string
	for _, file := range b.Imports {
		imports = append(imports, "For reference only, the original imports "+file.Name+":\n\n"+record.Fence(b.Tag, file.Text))
	}
	for _, w := range b.Witnesses {
		witnesses = append(witnesses, w.Text)
	}
	values["imports"], values["witnesses"] = strings.Join(imports, "\n\n"), record.List(witnesses)
	return record.Fill(string(form), values)
}

// traps returns what differs between two languages.
func traps(from, to string) (found []string) {
	table, _ := promptFiles.ReadFile("prompts/traps.txt") // it is embedded
	for line := range strings.Lines(string(table)) {
		pair, trap, _ := strings.Cut(line, ": ")
		sources, targets, _ := strings.Cut(pair, " > ")
		if (sources == "*" || slices.Contains(strings.Fields(sources), from)) && slices.Contains(strings.Fields(targets), to) {
			found = append(found, strings.TrimSpace(trap))
		}
	}
	return found
}

// maxImports bounds the bytes of imported files that are shown.
const maxImports = 24 << 10

// importsOf returns the files nearby that source imports.
func importsOf(p project, file, source string) (found []namedText) {
	named, room := importedNames(source), maxImports
	for _, other := range p.snapshot.Paths() {
		stem := strings.TrimSuffix(path.Base(other), path.Ext(other))
		_, nearby := check.Within(path.Dir(file), other)
		if (path.Ext(other) == path.Ext(file) || path.Ext(other) == ".h") && other != file && nearby && slices.Contains(named, stem) {
			if text := p.text(other); len(text) <= room {
				found, room = append(found, namedText{other, text}), room-len(text)
			}
		}
	}
	return found
}
