package python

import (
	"cmp"
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

var dependencies = &lang.Dependencies{
	Manager:        pip,
	Lacking:        regexp.MustCompile(`No module named`),
	Missing:        missing,
	InstallCommand: installCommand,
	ManualCommand:  "pip install",
	OwnAdvice:      "install it into the project's environment, or add its folder to the tests' path",
}

// distributions are the well-known packages whose module has another name, by that name.
var distributions = map[string]string{
	"attr":     "attrs",
	"bs4":      "beautifulsoup4",
	"Crypto":   "pycryptodome",
	"cv2":      "opencv-python",
	"dateutil": "python-dateutil",
	"dotenv":   "python-dotenv",
	"jwt":      "PyJWT",
	"PIL":      "Pillow",
	"serial":   "pyserial",
	"sklearn":  "scikit-learn",
	"slugify":  "python-slugify",
	"yaml":     "PyYAML",
}

// missing asks the interpreter which of a file's imports it cannot find, and names the distributions that have them.
func missing(ctx context.Context, w *workspace.Workspace, file string) (lang.Need, error) {
	var need lang.Need
	script, err := scriptPath(w, "vouch_missing.py")
	if err != nil {
		return need, err
	}
	out, _, err := w.Output(ctx, workspace.Command{Dir: ".", Argv: []string{interpreter, script, "./" + file}})
	modules := slices.Compact(slices.Sorted(strings.FieldsSeq(out)))
	for _, module := range modules {
		distribution := cmp.Or(distributions[module], module)
		declared, isDeclared := declaredRequirement(w.Files, file, distribution)
		origins := originsOf(w.Files, module, distribution, file)
		if place, isOwn := lang.OwnPath(origins, isDeclared); isOwn {
			need.Own = append(need.Own, lang.OwnName{Name: module, Path: place})
		} else {
			need.Names = append(need.Names, cmp.Or(declared, distribution))
		}
	}
	return need, err
}

// declaredRequirement returns the project's own spelling and versions of a
// distribution, from the nearest manifest around the importer that declares it.
func declaredRequirement(files workspace.Files, importer, distribution string) (string, bool) {
	name := normalizeName(distribution)
	spellings := []string{name, "python-" + name, "py" + name}
	all := files.Named(append([]string{"*requirements*.txt", "Pipfile"}, manifests...)...)
	for _, dir := range workspace.FoldersAround(importer) {
		for _, file := range all {
			if path.Dir(file) != dir {
				continue
			}
			for _, line := range readManifest(file, files.Text(file)).requirements {
				if r, ok := parseRequirement(line); ok && slices.Contains(spellings, normalizeName(r.name)) {
					return r.name + r.versions, true
				}
			}
		}
	}
	return "", false
}

func installCommand(_ *workspace.Workspace, need lang.Need, install workspace.Install) (workspace.Command, error) {
	argv := []string{
		interpreter, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-cache-dir",
		"--index-url", install.Registry, "--upgrade", "--target", install.Dir,
	}
	return workspace.Command{Dir: need.Dir, Argv: append(argv, need.Names...)}, nil
}
