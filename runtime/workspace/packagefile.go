package workspace

import (
	"bytes"
	"encoding/csv"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// installFolders are the names of the folders that package managers install into.
var installFolders = []string{"node_modules", "site-packages", "dist-packages"}

// A packageFile is a file inside an installed package.
type packageFile struct {
	installDir string // the nearest of installFolders
	name       string // of the package's folder in it
	file       string // relative to the package's folder
}

// installedPackageOf returns the package that an absolute path is in, if any.
func installedPackageOf(abs string) (packageFile, bool) {
	parts := strings.Split(abs, "/")
	for i, part := range slices.Backward(parts) {
		if !slices.Contains(installFolders, part) {
			continue
		}
		rest, nameLength := parts[i+1:], 1
		if len(rest) > 0 && strings.HasPrefix(rest[0], "@") {
			nameLength = 2 // a scope and a name
		}
		// A folder such as node_modules/.cache is a tool's, and no package.
		if len(rest) <= nameLength || strings.HasPrefix(rest[0], ".") {
			return packageFile{}, false
		}
		installDir := strings.Join(parts[:i+1], "/")
		return packageFile{installDir, path.Join(rest[:nameLength]...), path.Join(rest[nameLength:]...)}, true
	}
	return packageFile{}, false
}

// An origin is how a file came into a package's folder.
type origin int

const (
	unknownOrigin origin = iota // npm keeps no list of files
	installedByPip
	addedLater
)

// installRecords has, for each site-packages folder that has been asked about,
// the files that its RECORD files list, and the top folders of those.
type installRecords map[string]map[string]bool

func (r installRecords) originOf(pkg packageFile) origin {
	if r[pkg.installDir] == nil {
		r[pkg.installDir] = readRecords(pkg.installDir)
	}
	switch listed := r[pkg.installDir]; {
	case listed[path.Join(pkg.name, pkg.file)]:
		return installedByPip
	case listed[pkg.name]:
		return addedLater
	}
	return unknownOrigin
}

func readRecords(installDir string) map[string]bool {
	listed := map[string]bool{}
	entries, _ := os.ReadDir(installDir) // without records, origins are unknown
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), ".dist-info") {
			continue
		}
		record := readSmallFile(filepath.Join(installDir, entry.Name(), "RECORD"))
		rows, _ := csv.NewReader(bytes.NewReader(record)).ReadAll()
		for _, row := range rows {
			top, _, _ := strings.Cut(row[0], "/")
			listed[row[0]] = true
			listed[top] = true
		}
	}
	return listed
}
