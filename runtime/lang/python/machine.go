package python

// This file finds the user's interpreter, packages and registry. It is the only one that touches the machine.

import (
	"os"
	"path/filepath"
	"strings"

	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

var machine = workspace.Toolchain{
	Programs: []workspace.Program{
		{
			Name:               interpreter,
			Package:            "python3",
			Parts:              workspace.VirtualEnvParts,
			Executables:        "python*",
			Locate:             []string{"-I", "-c", "import sys; print(sys.executable)"},
			ChoosesEnvironment: true,
		},
		{Name: "ruff"},
		{Name: "pylint"},
		{Name: "bandit"},
	},
	Prefer:      projectInterpreter,
	Environment: environment,
	Packages:    pip,
}

var pip = &workspace.PackageManager{
	Name:     "pip",
	Env:      func(dir string) []string { return []string{"PYTHONPATH=" + dir} },
	Registry: pipRegistry,
}

// projectInterpreter returns the interpreter of the project's own virtual environment, if it has one.
// The project chooses where that link leads, so it is followed only to a real Python with its library.
func projectInterpreter(dependencies []string) (workspace.Found, bool) {
	for _, dir := range dependencies {
		link := filepath.Join(dir, "bin", interpreter)
		target := shadow.Resolve(link)
		if library, _ := filepath.Glob(filepath.Join(target, "../../lib*/python3*/os.py")); library != nil {
			mounts := workspace.PartsOf(target, workspace.VirtualEnvParts)
			return workspace.Found{Name: interpreter, Path: link, Mounts: mounts}, true
		}
	}
	return workspace.Found{}, false
}

// environment offers what `pip install --user` has installed, and the tools beside the interpreter.
func environment(programs map[string]string) workspace.Environment {
	userSites, _ := filepath.Glob(workspace.InHome(".local/lib/python3*")) // a bad pattern matches none
	e := workspace.Environment{ReadOnly: userSites}
	if python := programs[interpreter]; filepath.IsAbs(python) {
		e.ToolFolders = []string{filepath.Dir(python)}
	}
	return e
}

const (
	publicIndex = "https://pypi.org/simple"
	// publicFiles is where the public index keeps the packages themselves.
	publicFiles = "files.pythonhosted.org:443"
)

// pipRegistry returns the index that the user's own pip would use.
func pipRegistry() workspace.Registry {
	configured := os.Getenv("PIP_INDEX_URL")
	if configured == "" {
		configDir, _ := os.UserConfigDir() // without one, the file is not found
		configured = workspace.UserSetting("index[-_]url",
			filepath.Join(configDir, "pip/pip.conf"), workspace.InHome(".pip/pip.conf"), "/etc/pip.conf")
	}
	registry := workspace.Registry{URL: workspace.RegistryURL(configured, publicIndex)}
	if strings.TrimRight(registry.URL, "/") == publicIndex {
		registry.Also = []string{publicFiles}
	}
	return registry
}
