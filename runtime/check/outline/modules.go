package outline

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/shell/shadow"
)

// Modules returns the source files under dir in the language that most of them
// have, without tests and what only builds or starts the rest.
func Modules(snapshot shadow.Snapshot, dir string, except *check.Language) (files []string) {
	byProgram := map[string][]string{}
	for _, file := range snapshot.Paths() {
		rel, inside := check.Within(dir, file)
		language := check.LanguageOf(file)
		if !inside || language == nil || language == except || check.IsNative(file) || check.IsTest(rel) || noModule.MatchString(rel) {
			continue
		}
		if byProgram[language.Program] = append(byProgram[language.Program], file); len(byProgram[language.Program]) > len(files) {
			files = byProgram[language.Program]
		}
	}
	return files
}

var noModule = regexp.MustCompile(`(^|/)(\.|(setup|conftest|noxfile|__main__)\.py$|(module|package)-info\.java$)|^(docs?|examples?|bin|scripts|bench(marks?)?)/|\.(d\.ts|config\.\w+)$`)

// IsPrivate reports whether a module under dir is, by convention, no part of the package's API.
func IsPrivate(dir, file string) bool {
	rel, _ := check.Within(dir, file)
	return slices.ContainsFunc(strings.Split(rel, "/"), func(name string) bool { return name == "internal" || name[0] == '_' && name != "__init__.py" })
}

// Stem returns the name by which a module is known.
func Stem(file string) string {
	stem := strings.TrimSuffix(path.Base(file), path.Ext(file))
	if stem == "__init__" || stem == "index" {
		return path.Base(path.Dir(file))
	}
	return stem
}

var (
	pythonImport = regexp.MustCompile(`(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+)?import[ \t]+(\([^)]*\)|(?:.*\\\n)*.*)`)
	importedName = regexp.MustCompile(`([\w.*]+)(?:\s+as\s+\w+)?`)
	comment      = regexp.MustCompile(`#.*`)
	scriptImport = regexp.MustCompile(`(?:require\(|import\(|\bimport|\bfrom)\s*["'](\.[^"']*)["']`)
	identifier   = regexp.MustCompile(`[\w$]+`)
)

// Imports returns those of modules that each one needs. Their paths are absolute
// when joined to root, and text returns their source.
func Imports(modules []string, root string, text func(string) string) map[string][]string {
	needs, owners := map[string][]string{}, map[string][]string{}
	for _, file := range modules {
		if language := check.LanguageOf(file); language == check.Java {
			owners[Stem(file)] = append(owners[Stem(file)], file)
		} else if language == check.Go {
			for _, d := range Go(text(file)) {
				owner, _, _ := strings.Cut(d.Name, ".")
				owners[owner] = append(owners[owner], file)
			}
		}
	}
	// A Python name is matched by the end of a path, since it is not known where its top package begins.
	find := func(name string, endings ...string) []string {
		for _, ending := range endings {
			if i := slices.IndexFunc(modules, func(file string) bool { return strings.HasSuffix(path.Join(root, file), path.Clean("/"+name+ending)) }); i >= 0 && name != "" {
				return modules[i : i+1]
			}
		}
		return nil
	}
	for _, file := range modules {
		var found []string
		switch here := path.Join(root, path.Dir(file)); check.LanguageOf(file) {
		case check.Python:
			for _, m := range pythonImport.FindAllStringSubmatch(text(file), -1) {
				from := strings.ReplaceAll(m[2], ".", "/")
				if m[1] != "" {
					from = path.Join(here, strings.Repeat("../", len(m[1])-1), from)
				}
				for _, name := range importedName.FindAllStringSubmatch(comment.ReplaceAllString(m[3], ""), -1) {
					own := find(path.Join(from, strings.ReplaceAll(name[1], ".", "/")), ".py", "/__init__.py")
					if own == nil {
						own = find(from, ".py", "/__init__.py")
					}
					found = append(found, own...)
				}
			}
		case check.JavaScript, check.TypeScript:
			for _, m := range scriptImport.FindAllStringSubmatch(text(file), -1) {
				target := path.Join(here, m[1])
				found = append(found, find(strings.TrimSuffix(target, ".js"), "", ".js", ".ts", ".tsx", "/index.js", "/index.ts")...)
			}
		default:
			for _, name := range identifier.FindAllString(Mask(text(file)), -1) {
				found = append(found, owners[name]...)
			}
		}
		slices.Sort(found)
		needs[file] = slices.DeleteFunc(slices.Compact(found), func(other string) bool { return other == file })
	}
	return needs
}
