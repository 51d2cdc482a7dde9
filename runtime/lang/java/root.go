package java

// This file finds the project of code that has no repository or build file, from its package line.

import (
	"os"
	"path/filepath"
	"strings"
)

// declaredRoot returns the folder that holds the outermost package of a file, or of the files in a folder.
// It is "" if they declare no package, or do not lie where that says.
func declaredRoot(path string) string {
	entries, err := os.ReadDir(path)
	if err != nil {
		return rootOfFile(path)
	}
	for _, entry := range entries {
		if root := rootOfFile(filepath.Join(path, entry.Name())); root != "" {
			return root
		}
	}
	return ""
}

func rootOfFile(file string) string {
	if filepath.Ext(file) != extension {
		return ""
	}
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	source, _ := os.ReadFile(file) // one that cannot be read declares no package
	pkg := parse(string(source)).packageName()
	root, isInPlace := strings.CutSuffix(filepath.Dir(file), "/"+strings.ReplaceAll(pkg, ".", "/"))
	if pkg == "" || !isInPlace {
		return ""
	}
	return root
}
