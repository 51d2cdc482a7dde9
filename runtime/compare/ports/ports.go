// Package ports reads and writes a project's records of what has been translated into what.
// Each port has a file of its own, so that two translations never conflict.
package ports

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"vouch/approvals"
)

// Dir is where a project keeps the records.
const Dir = ".vouch/ports"

const (
	extension = ".toml"
	heading   = "# An original and its port. `vouch compare` checks them, and `vouch translate` updates the port.\n"
)

// A Port is one translation. Its paths are files or folders, relative to the project.
type Port struct {
	Original string `toml:"original"`
	Port     string `toml:"port"`
	Language string `toml:"language"`
	// Except holds the modules of a package whose functions are not compared: commands, and what was left out.
	Except []string `toml:"except,omitempty"`
	// Commands holds the port's file for each program of a package, by the original's.
	Commands map[string]string `toml:"commands,omitempty"`
	// Cases holds lines for --cases that the model has given, without which some code may not be reached.
	Cases []string `toml:"cases,omitempty,multiline"`
	// Maps holds, by the original's file, a map of names in JSON.
	Maps map[string]string `toml:"maps,omitempty"`
	// Sources holds, by the original's file and then by name, a Digest of each definition as it was translated.
	Sources map[string]map[string]string `toml:"sources,omitempty"`
}

// File returns the path of the port's record. Several originals may have been translated into one file.
func (p Port) File() string {
	flat := strings.NewReplacer("/", "-", ".", "-").Replace
	name := strings.Trim(flat(path.Base(p.Port)), "-") + "-" + Digest(p.Original + "\x00" + p.Port)[:6]
	return path.Join(Dir, strings.TrimPrefix(name, "-")+extension)
}

// String returns the text of the port's record.
func (p Port) String() string {
	text, _ := toml.Marshal(p) // it holds only strings
	return heading + string(text)
}

// IsRecord reports whether a file of a project is a record.
func IsRecord(file string) bool {
	return path.Dir(file) == Dir && path.Ext(file) == extension
}

// Parse reads the text of a record. Its errors name the file.
func Parse(file, text string) (Port, error) {
	var p Port
	if err := toml.Unmarshal([]byte(approvals.Plain(text)), &p); err != nil {
		return p, fmt.Errorf("%s: %s", file, strings.TrimPrefix(err.Error(), "toml: "))
	}
	paths := []string{p.Original, p.Port}
	for original, port := range p.Commands {
		paths = append(paths, original, port)
	}
	if slices.ContainsFunc(paths, func(name string) bool { return !fs.ValidPath(name) }) {
		return p, fmt.Errorf("%s needs an original and a port, as paths within the project", file)
	}
	return p, nil
}

// FilesIn returns the records in a project's folder, in order.
func FilesIn(project fs.FS) []string {
	files, _ := fs.Glob(project, Dir+"/*"+extension) // the pattern is valid
	return files
}

// A List is the ports of one project.
type List []Port

// Find returns the entry for two paths, or nil.
func (l List) Find(original, port string) *Port {
	if i := slices.IndexFunc(l, func(p Port) bool { return p.Original == original && p.Port == port }); i >= 0 {
		return &l[i]
	}
	return nil
}

// FindCommand returns the entry for the package of which two files are a program and its port, or nil.
func (l List) FindCommand(original, port string) *Port {
	if i := slices.IndexFunc(l, func(p Port) bool { return p.Commands[original] == port }); i >= 0 {
		return &l[i]
	}
	return nil
}

// Pairs returns the paths that are compared to check the port: its own, and those of its commands.
func (p Port) Pairs() [][2]string {
	var pairs [][2]string
	isOfLibrary := func(module string) bool { return !slices.Contains(p.Except, module) }
	if len(p.Commands) == 0 || slices.ContainsFunc(slices.Collect(maps.Keys(p.Sources)), isOfLibrary) {
		pairs = append(pairs, [2]string{p.Original, p.Port})
	}
	for _, original := range slices.Sorted(maps.Keys(p.Commands)) {
		pairs = append(pairs, [2]string{original, p.Commands[original]})
	}
	return pairs
}

// Digest returns a short text that changes whenever a definition does.
func Digest(source string) string {
	const bytes = 6
	sum := sha256.Sum256([]byte(strings.TrimSpace(source)))
	return fmt.Sprintf("%x", sum[:bytes])
}
