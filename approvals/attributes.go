package approvals

// This file preserves the metadata that a snapshot does not hold: a file's owner, its setuid, setgid and
// sticky bits, and its extended attributes, which include its access control list.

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
	// maxAttributeSize is Linux's limit on an attribute's value, and on the list of their names.
	maxAttributeSize = 64 << 10
)

// copyMetadata gives replacement the metadata of the file that it will replace, as far as we are
// permitted to, and the permissions of mode.
func copyMetadata(root *os.Root, file string, replacement *os.File, mode shadow.Mode) error {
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
		value := make([]byte, maxAttributeSize)
		if n, err := unix.Fgetxattr(int(old.Fd()), name, value); err == nil {
			_ = unix.Fsetxattr(int(replacement.Fd()), name, value[:n], 0) // only the system may set some
		}
	}
	// This comes last: a new owner clears the special bits, and an access control list sets the others.
	return replacement.Chmod(mode.Perm() | info.Mode()&specialBits)
}

// attributeNames returns the names of a file's extended attributes.
func attributeNames(f *os.File) []string {
	size, err := unix.Flistxattr(int(f.Fd()), nil)
	if err != nil || size == 0 {
		return nil // not every file system has them
	}
	list := make([]byte, maxAttributeSize)
	size, err = unix.Flistxattr(int(f.Fd()), list)
	if err != nil {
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
