package shadow

import (
	"fmt"
	"io/fs"
	"strconv"
	"syscall"
)

// A Mode is the kind of a file and its permissions, in octal as git spells
// them. Unlike git's, it has all nine permission bits: 100600 is a private file.
// The empty Mode stands for a file that does not exist.
type Mode string

// The modes that git knows.
const (
	Regular    Mode = "100644"
	Executable Mode = "100755"
	Link       Mode = "120000" // the content is the link's target
)

// The permission bits of a file's owner.
const (
	ownerRead    = 0o400
	ownerExecute = 0o100
)

// umask is the process's umask. It can be read only by setting it, so that is done once, before any
// goroutine could create a file meanwhile.
var umask = func() fs.FileMode {
	mask := syscall.Umask(0)
	syscall.Umask(mask)
	return fs.FileMode(mask)
}()

// NewFileMode returns the mode that a new file gets from the user's umask.
func NewFileMode() Mode { return ModeOf(0o666 &^ umask) }

// NewFolderPerm returns the permissions that a new folder gets from the user's umask.
func NewFolderPerm() fs.FileMode { return 0o777 &^ umask }

// ModeOf returns the Mode of a file or a link.
func ModeOf(mode fs.FileMode) Mode {
	// The usual ones are not formatted: this runs for every file of a scan.
	switch {
	case mode&fs.ModeSymlink != 0:
		return Link
	case mode.Perm() == 0o644:
		return Regular
	case mode.Perm() == 0o755:
		return Executable
	}
	return Mode(fmt.Sprintf("100%03o", uint32(mode.Perm())))
}

// Perm returns the permission bits.
func (m Mode) Perm() fs.FileMode {
	bits, _ := strconv.ParseUint(string(m), 8, 32) // the empty Mode gives 0
	return fs.FileMode(bits).Perm()
}

// IsRegular reports whether m is the mode of a file, and not of a link.
func (m Mode) IsRegular() bool { return m != "" && m != Link }

// Git returns the mode that git records for such a file.
func (m Mode) Git() Mode {
	switch {
	case !m.IsRegular():
		return m
	case m.Perm()&ownerExecute != 0:
		return Executable
	}
	return Regular
}
