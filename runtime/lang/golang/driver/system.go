//go:build go1.21

package driver

// This file holds the replacements for the functions of package os that need more than a report of an argument.

import (
	"os"
	"path/filepath"
	"reflect"
	"strings"
)

// undo holds what puts the environment and the working directory back, in the order of the changes.
var undo []func()

func undoLater(step func()) {
	worldLock.Lock()
	defer worldLock.Unlock()
	undo = append(undo, step)
}

// rememberVariable has a variable put back as it is now when the input ends.
func rememberVariable(name string) {
	old, isSet := os.LookupEnv(name)
	undoLater(func() {
		// These fail only for a name that the change has failed for too.
		if isSet {
			_ = os.Setenv(name, old)
		} else {
			_ = os.Unsetenv(name)
		}
	})
}

// Setenv stands for os.Setenv.
func Setenv(name, value string) error {
	noteUse(usesVariable, name)
	rememberVariable(name)
	return os.Setenv(name, value)
}

// Unsetenv stands for os.Unsetenv.
func Unsetenv(name string) error {
	noteUse(usesVariable, name)
	rememberVariable(name)
	return os.Unsetenv(name)
}

// Clearenv stands for os.Clearenv.
func Clearenv() {
	noteUse(usesVariable, "")
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		rememberVariable(name)
	}
	os.Clearenv()
}

// ExpandEnv stands for os.ExpandEnv.
func ExpandEnv(text string) string {
	return os.Expand(text, func(name string) string {
		noteUse(usesVariable, name)
		return os.Getenv(name)
	})
}

// AtHome wraps user.Current, so that the user's home is the input's. Importing os/user would slow every build.
func AtHome[User any](current func() (*User, error)) func() (*User, error) {
	return func() (*User, error) {
		noteUse(usesVariable, "HOME")
		user, err := current()
		if home := os.Getenv("HOME"); err == nil && home != "" {
			reflect.ValueOf(user).Elem().FieldByName("HomeDir").SetString(home)
		}
		return user, err
	}
}

// Chdir stands for os.Chdir.
func Chdir(dir string) error {
	noteUse(readsFile, dir)
	if old, err := os.Getwd(); err == nil {
		undoLater(func() { _ = os.Chdir(old) }) // the host ends a process whose folder is gone
	}
	return os.Chdir(dir)
}

// WatchOpen wraps a function such as os.OpenFile, whose flags say whether it reads or writes.
func WatchOpen[Mode, File any](open func(string, int, Mode) (File, error)) func(string, int, Mode) (File, error) {
	return func(name string, flags int, mode Mode) (File, error) {
		// What is in the file matters unless it is replaced.
		if flags&os.O_TRUNC == 0 {
			noteUse(readsFile, name)
		}
		if flags&(os.O_WRONLY|os.O_RDWR|os.O_CREATE|os.O_TRUNC) != 0 {
			noteUse(writesFile, name)
		}
		return open(name, flags, mode)
	}
}

// WatchTemporary wraps a function such as os.CreateTemp, which writes in the temporary folder unless it is given one.
func WatchTemporary[T any](create func(dir, pattern string) (T, error)) func(dir, pattern string) (T, error) {
	return func(dir, pattern string) (T, error) {
		if dir != "" {
			noteUse(writesFile, filepath.Join(dir, pattern))
		}
		return create(dir, pattern)
	}
}
