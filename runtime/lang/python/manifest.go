package python

// This file reads the five kinds of file in which a Python project names itself and its dependencies.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"

	"vouch/runtime/workspace"
)

// A manifest is what one of those files declares.
type manifest struct {
	name         string
	requirements []string // such as "PyYAML>=6"
}

func readManifest(file, text string) manifest {
	switch path.Ext(file) {
	case ".txt":
		return manifest{requirements: strings.Split(text, "\n")}
	case ".py":
		return readSetupScript(text)
	case ".cfg":
		return readSetupConfig(text)
	case ".toml":
		return readPyproject(readTOML(text))
	}
	pipfile := readTOML(text)
	return manifest{
		requirements: slices.Concat(pipfile.at("packages").remoteKeys(), pipfile.at("dev-packages").remoteKeys()),
	}
}

func projectName(files workspace.Files, dir string) string {
	for _, name := range manifests {
		if file := path.Join(dir, name); files.Has(file) {
			if found := readManifest(file, files.Text(file)).name; found != "" {
				return found
			}
		}
	}
	return ""
}

// A requirement is a distribution's name with the versions that are wanted, such as ">=6,<7".
type requirement struct {
	name     string
	versions string
}

// requirementPattern matches a name, its extras and its versions, up to a marker, a comment or an option.
var requirementPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~][\w.*,<>=!~ ]*)?(?:$|[;#\\]|--)`)
})

// parseRequirement reads a line in pip's notation. It refuses an option, a path and "name @ URL".
func parseRequirement(line string) (requirement, bool) {
	m := requirementPattern().FindStringSubmatch(line)
	if m == nil {
		return requirement{}, false
	}
	return requirement{name: m[1], versions: strings.ReplaceAll(m[2], " ", "")}, true
}

// normalizeName spells a distribution's name as registries compare it.
func normalizeName(name string) string {
	isSeparator := func(r rune) bool { return r == '-' || r == '_' || r == '.' }
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), isSeparator), "-")
}

// A table is part of a TOML document.
type table map[string]any

// readTOML returns a document as far as it is valid. The tools that use a broken one report it.
func readTOML(text string) table {
	document := map[string]any{}
	_ = toml.Unmarshal([]byte(text), &document)
	return document
}

// at returns the table that keys lead to, or nil.
func (t table) at(keys ...string) table {
	for _, key := range keys {
		t, _ = t[key].(map[string]any)
	}
	return t
}

func (t table) keys() []string {
	return slices.Sorted(maps.Keys(t))
}

// remoteKeys returns the names in one of Poetry's or Pipenv's tables of dependencies, other than local folders.
// Their versions are left out, because they are not in pip's notation.
func (t table) remoteKeys() []string {
	return slices.DeleteFunc(t.keys(), func(name string) bool { return t.at(name)["path"] != nil })
}

func readPyproject(document table) manifest {
	var m manifest
	poetry := document.at("tool", "poetry")
	m.name, _ = document.at("project")["name"].(string)
	if m.name == "" {
		m.name, _ = poetry["name"].(string)
	}
	m.requirements = slices.Concat(
		stringsIn(document.at("project")["dependencies"]), // these win over any others
		listedDependencies(document),
		poetry.at("dependencies").remoteKeys(),
		poetry.at("dev-dependencies").remoteKeys(),
	)
	for _, group := range poetry.at("group").keys() {
		m.requirements = append(m.requirements, poetry.at("group", group, "dependencies").remoteKeys()...)
	}
	return m
}

// listedDependencies returns the items of the lists below each key that speaks of dependencies. Every
// tool has keys of its own, such as optional-dependencies, dependency-groups and tool.uv.dev-dependencies.
func listedDependencies(t table) []string {
	var found []string
	for _, key := range t.keys() {
		if !strings.Contains(key, "dependenc") {
			found = append(found, listedDependencies(t.at(key))...)
			continue
		}
		found = append(found, stringsIn(t[key])...)
		groups := t.at(key)
		for _, group := range groups.keys() {
			found = append(found, stringsIn(groups[group])...)
		}
	}
	return found
}

// stringsIn returns the strings in a TOML array, and none for any other value.
func stringsIn(value any) []string {
	items, _ := value.([]any)
	var found []string
	for _, item := range items {
		if text, ok := item.(string); ok {
			found = append(found, text)
		}
	}
	return found
}

func readSetupConfig(text string) manifest {
	var m manifest
	for _, o := range readINI(text) {
		switch {
		case o.section == "metadata" && o.key == "name":
			m.name = strings.Trim(strings.Join(o.lines, ""), `"'`)
		case o.key == "install_requires" || o.section == "options.extras_require":
			m.requirements = append(m.requirements, o.lines...)
		}
	}
	return m
}

// An option is a key of an INI file, with the lines of its value.
type option struct {
	section string
	key     string
	lines   []string
}

// readINI reads a file as Python's configparser does: a value goes on over the lines that are indented below its key.
func readINI(text string) []option {
	var options []option
	section := ""
	keyIndent := -1 // while no value is open
	for raw := range strings.Lines(text) {
		line := strings.TrimSpace(raw)
		indent := len(raw) - len(strings.TrimLeft(raw, " \t"))
		delimiter := strings.IndexAny(line, "=:")
		switch {
		case line == "" || line[0] == '#' || line[0] == ';':
		case keyIndent >= 0 && indent > keyIndent:
			open := &options[len(options)-1]
			open.lines = append(open.lines, line)
		case line[0] == '[':
			section, _, _ = strings.Cut(line[1:], "]")
			keyIndent = -1
		case delimiter >= 0:
			key := strings.TrimSpace(line[:delimiter])
			value := strings.TrimSpace(line[delimiter+1:])
			options = append(options, option{section: section, key: key, lines: []string{value}})
			keyIndent = indent
		}
	}
	return options
}

// readSetupScript reads the literals in a setup.py. What the script computes stays unknown.
func readSetupScript(text string) manifest {
	var m manifest
	for _, line := range tokenize(text).lines {
		for i := range line.tokens {
			rest := line.tokens[i:]
			switch {
			case rest.startsWith("setup", "(") && m.name == "":
				m.name = nameArgument(rest[1:].bracketed())
			case rest.startsWith("install_requires", "=", "["), rest.startsWith("tests_require", "=", "["):
				m.requirements = append(m.requirements, rest[2:].bracketed().stringValues()...)
			}
		}
	}
	return m
}

// nameArgument returns the value of name="..." among a call's arguments. The call's own wins over
// a nested one, which may be that of an extension, or the distribution's in setup(**dict(name="...")).
func nameArgument(arguments tokens) string {
	name := ""
	nameDepth := 0
	for i, t := range arguments {
		rest := arguments[i:]
		if rest.startsWith("name", "=") && rest.at(2).kind == stringToken && (name == "" || t.depth < nameDepth) {
			name = rest[2].stringValue()
			nameDepth = t.depth
		}
	}
	return name
}
