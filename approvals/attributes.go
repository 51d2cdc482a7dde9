package approvals

// A file has more to it than a snapshot holds: an owner, the setuid, setgid and
// sticky bits, and extended attributes, among which is its access control list.

import (
	"io/fs"
	"os"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"vouch/shell/shadow"
)

const (
	specialBits = fs.ModeSetuid | fs.ModeSetgid | fs.ModeSticky
	// maxAttribute is Linux's limit on an attribute's value, and on the list of their names.
	maxAttribute = 64 << 10
)

// inherit gives a new file all that of the file which it replaces, as far as we may set it.
func inherit(root *os.Root, file string, replacement *os.File, mode shadow.Mode) error {
	old, err := root.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil //nolint:nilerr // replacing the file reports that it has changed
	}
	defer old.Close()
	info, err := old.Stat()
	if err != nil {
		return err
	}
	owner := info.Sys().(*syscall.Stat_t)
	_ = replacement.Chown(int(owner.Uid), int(owner.Gid)) // only root may change the user, and only root needs to
	for _, name := range attributeNames(old) {
		value := make([]byte, maxAttribute)
		if n, err := unix.Fgetxattr(int(old.Fd()), name, value); err == nil {
			_ = unix.Fsetxattr(int(replacement.Fd()), name, value[:n], 0) // some are the system's to set
		}
	}
	// This comes last: a new owner clears the special bits, and an access control list sets the others.
	return replacement.Chmod(mode.Perm() | info.Mode()&specialBits)
}

func attributeNames(f *os.File) []string {
	size, err := unix.Flistxattr(int(f.Fd()), nil)
	if err != nil || size == 0 {
		return nil // not every file system has them
	}
	list := make([]byte, maxAttribute)
	if size, err = unix.Flistxattr(int(f.Fd()), list); err != nil {
		return nil
	}
	return strings.FieldsFunc(string(list[:size]), func(r rune) bool { return r == 0 })
}

// HasSpecialAccess reports whether a file has an access control list or special
// bits, which it loses if it is moved, or deleted and brought back.
func HasSpecialAccess(root *os.Root, file string) bool {
	f, err := root.OpenFile(file, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return false
	}
	defer f.Close()
	if _, err := unix.Fgetxattr(int(f.Fd()), "system.posix_acl_access", nil); err == nil {
		return true
	}
	info, err := f.Stat()
	return err == nil && info.Mode()&specialBits != 0
}
