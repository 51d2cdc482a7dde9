package workspace

import (
	"os"
	"path/filepath"
)

// A Toolchain says how one language's tools are found and confined. This package calls its functions
// on the machine where commands run, so unlike other code they may read that machine's files and variables.
type Toolchain struct {
	Programs []Program
	// Prefer, if set, returns a program that the project brings along, to be used in place of the one on PATH.
	// It is given the absolute paths of the dependency folders at the top of the project.
	Prefer func(dependencies []string) (Found, bool)
	// Environment, if set, returns what else commands need. It is given the path of each program that was found.
	Environment func(programs map[string]string) Environment

	BuildCache BuildCache
	// ProjectCache, if set, names a folder of build products that is kept for each project. Only a command
	// whose Fills names it can write there. Other commands that run project code see a throwaway copy.
	ProjectCache string
	Packages     *PackageManager
}

// An Environment is what a toolchain adds to every sandbox. Its paths are absolute, and need not exist.
// They name caches and never the folders above those, which hold credentials.
type Environment struct {
	Env      []string
	ReadOnly []string
	// Throwaway folders can be written, and the writes vanish.
	Throwaway []string
	// ToolFolders are searched for linters and formatters before PATH.
	ToolFolders []string
	// Facts are what the rest of the language's code needs to know of the machine, such as a compiler's
	// version. Their keys begin with the language's name. See [Host.Fact].
	Facts map[string]string
}

// A BuildCache is a compiler's cache that all projects share. See [Use] for who can write it.
type BuildCache struct {
	Folder   string // its name in vouch's cache
	Variable string // that tells the compiler where it is
}

// InHome returns the absolute path of something in the user's home folder. It is for a Toolchain's functions.
func InHome(path string) string {
	home, _ := os.UserHomeDir() // without one the path does not exist, and is not mounted
	return filepath.Join("/", home, path)
}

// Exists reports whether an absolute path leads to anything. It is for a Toolchain's functions.
func Exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
