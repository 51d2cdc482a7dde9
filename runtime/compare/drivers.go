package compare

import (
	"embed"
	"io/fs"
	"path"
	"strings"
)

//go:embed drivers/python/*.py drivers/node/*.ts drivers/java/*.java drivers/golang/*.go
var drivers embed.FS

// driverFiles returns the sources of one language's driver, by name.
func driverFiles(dir string) map[string][]byte {
	files := map[string][]byte{}
	entries, _ := fs.ReadDir(drivers, path.Join("drivers", dir)) // they are embedded
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), "_test.go") {
			files[entry.Name()], _ = drivers.ReadFile(path.Join("drivers", dir, entry.Name()))
		}
	}
	return files
}
