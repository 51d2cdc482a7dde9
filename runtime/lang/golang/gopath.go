package golang

// Code that is older than modules has no go.mod, and imports its own packages by the address of its repository.

import (
	"path"
	"strings"

	"vouch/runtime/workspace"
)

// impliedModule returns the folder and the path of the module that the imports of some sources imply.
// The folder is dir or one around it. If they import nothing of the project, it returns dir and no path.
func impliedModule(files workspace.Files, dir string, sources []parsedFile) (moduleDir, module string) {
	for _, source := range sources {
		for _, importPath := range source.importPaths() {
			repository, folder, ok := cutRepository(importPath)
			if !ok {
				continue
			}
			for _, root := range workspace.FoldersAround(path.Join(dir, manifest)) {
				if packageIn(files, path.Join(root, folder)) != "" {
					return root, repository
				}
			}
		}
	}
	return dir, ""
}

// cutRepository splits an import path of the form host/owner/name/folder before its folder.
func cutRepository(importPath string) (repository, folder string, ok bool) {
	const repositoryParts = 3
	parts := strings.SplitN(importPath, "/", repositoryParts+1)
	if len(parts) <= repositoryParts || !strings.Contains(parts[0], ".") {
		return "", "", false
	}
	return path.Join(parts[:repositoryParts]...), parts[repositoryParts], true
}
