package java

// This file finds the project of code that has no repository or build file, from its package line.

import (
	"path/filepath"
	"strings"
)

// declaredRoot returns the folder that holds the outermost package of a file.
// It is "" if the file declares no package, or does not lie where that says.
func declaredRoot(file, source string) string {
	pkg := parse(source).packageName()
	root, isInPlace := strings.CutSuffix(filepath.Dir(file), "/"+strings.ReplaceAll(pkg, ".", "/"))
	if pkg == "" || !isInPlace {
		return ""
	}
	return root
}
