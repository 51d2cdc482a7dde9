// Package sandbox confines commands: no network, no secrets, no writes outside
// a shadow, bounded memory, and no process that outlives the command.
package sandbox

import (
	"io"
	"os"
)

// A Backend starts commands.
type Backend interface {
	// Start starts a command that sees only what the Spec gives it.
	Start(Spec, Command) (*Process, error)
	// Confines reports whether the Spec is enforced.
	Confines() bool
	// Root returns the path at which a command sees the shadow.
	Root(Spec) string
}

// A Spec is everything that a command can see, apart from the system's own
// programs and libraries.
type Spec struct {
	Shadow   string // the directory that stands in for the project
	Project  string // where it is mounted
	ReadOnly bool   // whether the shadow is mounted read-only
	Mounts   []Mount
	Env      []string
	Forwards []*PortForward // the ports that are forwarded out of the sandbox
	Memory   int64          // bytes, for all processes together; 0 is DefaultMemory
	FileSize int64          // bytes, for each file written; 0 is the limit on the whole shadow
}

// DefaultMemory is enough for a JVM and a compiler side by side.
const DefaultMemory = 4 << 30

// A Mount shows a path of the host to the command. One that does not exist is skipped.
type Mount struct {
	Path   string
	Access Access
	// Source, if set, is what appears at Path in place of the host's own Path.
	// A back end without mounts gives access to both, each at its own path.
	Source string
}

// Access is what a command may do with a Mount.
type Access int

// The kinds of access.
const (
	ReadOnly  Access = iota
	Writable         // writes reach the host
	Throwaway        // writes vanish; read-only where the back end has no overlays
	Hidden           // a file or folder that would be visible cannot be read
)

// A Command is a program to start.
type Command struct {
	Argv     []string
	Dir      string // relative to the project
	Stdin    io.Reader
	Stdout   io.Writer
	Stderr   io.Writer
	Files    []*os.File // descriptors 3 and up
	Terminal bool       // Stdin is a terminal, and becomes the controlling one
}
