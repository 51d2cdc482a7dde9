package instrument

import (
	"bytes"
	"go/token"
	"go/types"
	"strconv"

	"golang.org/x/tools/go/gcexportdata"
)

// An importer gives the packages that have been checked, and reads others from their export data.
type importer struct {
	positions *token.FileSet
	exports   map[string][]byte
	loaded    map[string]*types.Package
}

func (i *importer) Import(path string) (*types.Package, error) {
	if path == "unsafe" {
		return types.Unsafe, nil
	}
	if pkg := i.loaded[path]; pkg != nil && pkg.Complete() {
		return pkg, nil
	}
	return gcexportdata.Read(bytes.NewReader(exportData(i.exports[path])), i.positions, i.loaded, path)
}

// exportData returns the export data in a file from `go list -export`, or nil if it is malformed.
// Before Go 1.28 that file is an archive, whose first member has the data between two markers.
func exportData(file []byte) []byte {
	// These are offsets in the header of an archive's member.
	const sizeStart, sizeEnd, headerEnd = 48, 58, 60
	members, isArchive := bytes.CutPrefix(file, []byte("!<arch>\n"))
	if !isArchive {
		return file
	}
	if len(members) < headerEnd {
		return nil
	}
	size, err := strconv.Atoi(string(bytes.TrimSpace(members[sizeStart:sizeEnd])))
	if err != nil || size < 0 || size > len(members)-headerEnd {
		return nil
	}
	_, data, _ := bytes.Cut(members[headerEnd:headerEnd+size], []byte("\n$$B\n"))
	return bytes.TrimSuffix(data, []byte("\n$$\n"))
}
