package python

import (
	"path"

	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

var linters = []lang.Linter{
	{
		Program:     "ruff",
		Configs:     []string{"ruff.toml", ".ruff.toml"},
		FindConfig:  inPyproject("ruff"),
		Args:        []string{"check", "--no-cache", "--no-fix", "--output-format=concise"},
		DefaultArgs: []string{"--select=E9,F63,F7,F82"},
	},
	{
		Program:    "pylint",
		Configs:    []string{".pylintrc", "pylintrc"},
		FindConfig: inPyproject("pylint"),
		Args:       []string{"--score=n", "--persistent=n", "--msg-template={path}:{line}: {msg} ({symbol})"},
	},
	{
		Program:  "bandit",
		Args:     []string{"-q", "--skip=B101", "-f", "custom", "--msg-template={relpath}:{line}: {msg} ({test_id})"},
		IsAdvice: true,
	},
}

// inPyproject returns a FindConfig that looks for a tool's table in the nearest pyproject.toml.
func inPyproject(tool string) func(files workspace.Files, file string) (config, dir string) {
	const name = "pyproject.toml"
	return func(files workspace.Files, file string) (config, dir string) {
		dir, ok := files.Nearest(file, name)
		if !ok || readTOML(files.Text(path.Join(dir, name))).at("tool", tool) == nil {
			return "", ""
		}
		return name, dir
	}
}
