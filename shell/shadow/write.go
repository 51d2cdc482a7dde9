package shadow

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"

	"vouch/shell/secret"
)

// temporaryPrefix begins the name of a file that is still being written. No snapshot takes one.
const temporaryPrefix = ".vouch-tmp-"

// TemporaryName returns the name under which file is written before it takes its
// place. It is the same every time, so what a killed process has left can be found.
func TemporaryName(file string) string {
	const digits = 12
	return temporaryPrefix + Hash([]byte(file))[:digits]
}

// Create makes a file or a link that does not exist yet, with exactly this mode.
func Create(root *os.Root, name string, content []byte, mode Mode) error {
	if mode == Link {
		return root.Symlink(string(content), name)
	}
	f, err := root.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode.Perm())
	if err != nil {
		return err
	}
	_, err = f.Write(content)
	if err == nil && mode.Perm()&umask != 0 {
		err = f.Chmod(mode.Perm()) // OpenFile has applied the umask
	}
	return errors.Join(err, f.Close())
}

// A Refusal is the error of writing a file that a scan would leave out.
type Refusal struct{ Omission }

func (r *Refusal) Error() string {
	return fmt.Sprintf("%s would not be proposed (%s)", r.Path, r.Reason)
}

// Write gives a file new content, whole or not at all, and keeps its mode.
func (s *Shadow) Write(ctx context.Context, file string, content []byte) error {
	if reason := s.reasonToRefuse(ctx, file, len(content)); reason != "" {
		return &Refusal{Omission{Path: file, Reason: reason}}
	}
	mode := NewFileMode()
	if info, err := s.Root.Lstat(file); err == nil && info.Mode().IsRegular() {
		mode = ModeOf(info.Mode())
	}
	hash, err := s.project.Store.Put(content)
	if err != nil {
		return err
	}
	return s.put(file, content, File{Hash: hash, Mode: mode})
}

// Restore gives the shadow a stored file again, unless something has taken its place.
func (s *Shadow) Restore(file string, f File) error {
	if s.last.Clashes(file) != nil {
		return nil
	}
	content, err := s.project.Store.Read(f)
	if err != nil {
		return err
	}
	return s.put(file, content, f)
}

// put writes a file whose content is in the store, and records it as a scan would have.
func (s *Shadow) put(file string, content []byte, written File) error {
	info, err := s.replace(file, content, written.Mode)
	if err != nil {
		return err
	}
	s.last = s.last.With(Change{Path: file, New: written})
	s.stamps[file] = stampOf(info)
	return nil
}

// reasonToRefuse returns why a scan would leave out a file of this name and size, or "".
func (s *Shadow) reasonToRefuse(ctx context.Context, file string, size int) Reason {
	wasMovedHere := s.known[file] && s.last[file].Exists()
	switch {
	case size > MaxFileSize:
		return TooLarge
	case s.base[file].Exists() || wasMovedHere:
		return ""
	case hasGitPart(file):
		return InGit
	case secret.HasSecretName(file, true):
		return SecretName
	case s.project.excludes(ctx).dropsPath(s.Root, file):
		return Ignored
	}
	return ""
}

// replace writes a file through a temporary one, making its folders if need be.
func (s *Shadow) replace(file string, content []byte, mode Mode) (fs.FileInfo, error) {
	if err := s.Root.MkdirAll(path.Dir(file), 0o777); err != nil {
		return nil, err
	}
	temporary := path.Join(path.Dir(file), TemporaryName(file))
	err := Create(s.Root, temporary, content, mode)
	if err == nil {
		err = s.Root.Rename(temporary, file)
	}
	if err != nil {
		_ = s.Root.Remove(temporary) // it may never have been made
		return nil, err
	}
	return s.Root.Lstat(file)
}

// Last returns what the shadow holds, if no command has run since it was filled or last scanned.
func (s *Shadow) Last() Snapshot { return s.last }
