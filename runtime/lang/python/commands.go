package python

// This file finds the programs that a project's manifests declare.

import (
	"cmp"
	"path"
	"regexp"
	"strings"
	"sync"

	"vouch/runtime/workspace"
)

// scriptPattern matches the name and the module of a script, as in "tool = pkg.cli:main".
var scriptPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`([\w.-]+)\s*=\s*([\w.]+):\w`)
})

// commands returns the names of the scripts of the project in a folder, by their modules' files.
func commands(files workspace.Files, dir string) map[string]string {
	byFile := map[string]string{}
	for _, line := range scriptLines(files, dir) {
		found := scriptPattern().FindStringSubmatch(line)
		if found == nil {
			continue
		}
		module := strings.ReplaceAll(found[2], ".", "/")
		for _, root := range []string{dir, path.Join(dir, "src")} {
			for _, file := range []string{path.Join(root, module+".py"), path.Join(root, module, "__init__.py")} {
				if files.Has(file) {
					byFile[file] = cmp.Or(byFile[file], found[1])
				}
			}
		}
	}
	return byFile
}

// scriptLines returns the entries of the manifests' lists of scripts.
func scriptLines(files workspace.Files, dir string) []string {
	var lines []string
	document := readTOML(files.Text(path.Join(dir, "pyproject.toml")))
	for _, scripts := range []table{document.at("project", "scripts"), document.at("tool", "poetry", "scripts")} {
		for _, name := range scripts.keys() {
			target, _ := scripts[name].(string)
			lines = append(lines, name+"="+target)
		}
	}
	for _, o := range readINI(files.Text(path.Join(dir, "setup.cfg"))) {
		if o.key == "console_scripts" {
			lines = append(lines, o.lines...)
		}
	}
	_, rest, _ := strings.Cut(files.Text(path.Join(dir, "setup.py")), "console_scripts")
	list, _, _ := strings.Cut(rest, "]")
	return append(lines, strings.Split(list, ",")...)
}
