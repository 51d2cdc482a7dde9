package check

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

var pythonManifests = []string{"pyproject.toml", "setup.cfg", "setup.py"}

// A pythonManifest is what a pyproject.toml, setup.cfg, setup.py, Pipfile or requirements file declares.
type pythonManifest struct {
	name         string
	requirements []string // such as "PyYAML>=6"
}

var (
	sectionLine = regexp.MustCompile(`^\[+([\w.:"' -]+)\]+\s*(#.*)?$`)
	keyLine     = regexp.MustCompile(`^["']?([\w.-]+)["']?\s*=([^=].*|$)`)
	quoted      = regexp.MustCompile(`"([^"]*)"|'([^']*)'`)
	setupName   = regexp.MustCompile(`(?s)\bsetup\(.*?\bname\s*=\s*["']([^"']+)["']`)
	setupLists  = regexp.MustCompile(`(?s)\b(?:install_requires|tests_require)\s*=\s*\[(.*?(?:["'\s,]|^))\]`)
	// requirement captures a name and its versions, and refuses "name @ URL".
	requirement = regexp.MustCompile(`^\s*(\w[\w.-]*)\s*(?:\[[^\]]*\])?\s*([<>=!~][\w.*,<>=!~ ]*)?(?:$|[;#\\]|--)`)
	separators  = regexp.MustCompile(`[-_.]+`)
)

// normalizePythonName spells a distribution's name as registries compare it.
func normalizePythonName(name string) string {
	return separators.ReplaceAllString(strings.ToLower(name), "-")
}

func readPythonManifest(file, text string) (m pythonManifest) {
	switch {
	case path.Ext(file) == ".txt":
		m.requirements = strings.Split(text, "\n")
	case path.Ext(file) == ".py":
		if name := setupName.FindStringSubmatch(text); name != nil {
			m.name = name[1]
		}
		for _, list := range setupLists.FindAllStringSubmatch(text, -1) {
			m.requirements = append(m.requirements, quotedStrings(list[1])...)
		}
	default:
		for _, s := range readSettings(text) {
			m.add(s)
		}
	}
	return m
}

func (m *pythonManifest) add(s manifestSetting) {
	isPoetry := strings.HasPrefix(s.section, "tool.poetry.") && strings.HasSuffix(s.section, "dependencies")
	switch {
	case s.key == "name" && slices.Contains([]string{"project", "tool.poetry", "metadata"}, s.section):
		m.name = append(quotedStrings(s.value), strings.TrimSpace(s.value))[0]
	case isPoetry || s.section == "packages" || s.section == "dev-packages":
		if !strings.Contains(s.value, "path") {
			m.requirements = append(m.requirements, s.key) // its versions are not in pip's notation
		}
	case s.key == "install_requires" || s.section == "options.extras_require":
		m.requirements = append(m.requirements, strings.Split(s.value, "\n")...)
	case strings.HasSuffix(s.key, "dependencies") || strings.Contains(s.section, "dependenc"):
		m.requirements = append(m.requirements, quotedStrings(s.value)...)
	}
}

// A manifestSetting is a key of a TOML or INI file, with the unparsed text up to the next.
type manifestSetting struct{ section, key, value string }

// readSettings reads as much as the two formats have in common.
func readSettings(text string) (settings []manifestSetting) {
	section := ""
	for line := range strings.SplitSeq(text, "\n") {
		line = strings.TrimSpace(line)
		header, setting := sectionLine.FindStringSubmatch(line), keyLine.FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(line, "#"):
		case header != nil:
			section = strings.TrimSpace(header[1])
		case setting != nil:
			settings = append(settings, manifestSetting{section, setting[1], setting[2]})
		case len(settings) > 0:
			settings[len(settings)-1].value += "\n" + line
		}
	}
	return settings
}

func quotedStrings(text string) (all []string) {
	for _, m := range quoted.FindAllStringSubmatch(text, -1) {
		all = append(all, m[1]+m[2])
	}
	return all
}

// pythonRequirement returns the project's own spelling and versions of a
// distribution, from the nearest manifest around the importer that declares it.
func (s *Site) pythonRequirement(importer, distribution string) (string, bool) {
	name := normalizePythonName(distribution)
	spellings := []string{name, "python-" + name, "py" + name}
	manifests := s.filesNamed(append([]string{"*requirements*.txt", "Pipfile"}, pythonManifests...)...)
	for _, dir := range foldersAround(importer) {
		for _, file := range manifests {
			if path.Dir(file) != dir {
				continue
			}
			for _, text := range readPythonManifest(file, s.Text(file)).requirements {
				m := requirement.FindStringSubmatch(text)
				if m != nil && slices.Contains(spellings, normalizePythonName(m[1])) {
					return m[1] + strings.ReplaceAll(m[2], " ", ""), true
				}
			}
		}
	}
	return "", false
}
