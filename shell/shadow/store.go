package shadow

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
)

// A Store holds contents by their hash.
type Store struct{ Dir string }

// Path returns where content is kept.
func (s Store) Path(hash string) string {
	folder := min(2, len(hash)) // a damaged journal may name a shorter one
	return filepath.Join(s.Dir, hash[:folder], hash[folder:])
}

// Put stores content and returns its hash.
func (s Store) Put(content []byte) (string, error) {
	hash := Hash(content)
	// New content is written in place, which is faster than through a temporary file. Read checks the hash.
	const createNew = os.O_WRONLY | os.O_CREATE | os.O_EXCL | syscall.O_NONBLOCK
	if f, err := os.OpenFile(s.Path(hash), createNew, 0o600); err == nil {
		_, err = f.Write(content)
		return hash, errors.Join(err, f.Close())
	}
	// The file exists, or its folder does not. A short file is still being written, or its writer was killed.
	if info, err := os.Stat(s.Path(hash)); err == nil && info.Size() == int64(len(content)) {
		return hash, nil
	}
	return hash, ReplaceFile(s.Path(hash), content)
}

// Read returns the content of f, or nil if f is no file.
func (s Store) Read(f File) ([]byte, error) {
	if !f.Exists() {
		return nil, nil
	}
	content, err := os.ReadFile(s.Path(f.Hash))
	if err == nil && Hash(content) != f.Hash {
		return nil, fmt.Errorf("stored content is damaged: remove %s and start the run again", s.Path(f.Hash))
	}
	return content, err
}

// Size returns the bytes that content takes, or 0 if it is not there.
func (s Store) Size(hash string) int64 {
	if info, err := os.Stat(s.Path(hash)); err == nil {
		return info.Size()
	}
	return 0
}

// Write returns a copy of snapshot in which path holds content.
func (s Store) Write(snapshot Snapshot, path string, content []byte) (Snapshot, error) {
	hash, err := s.Put(content)
	file := File{Hash: hash, Mode: NewFileMode()}
	if snapshot[path].Mode.IsRegular() {
		file.Mode = snapshot[path].Mode
	}
	return snapshot.With(Change{Path: path, New: file}), err
}

// Save stores a snapshot's list of files and returns its ID.
func (s Store) Save(snapshot Snapshot) (string, error) {
	return s.Put(snapshot.manifest())
}

// Load returns a saved snapshot.
func (s Store) Load(id string) (Snapshot, error) {
	manifest, err := s.Read(File{Hash: id})
	return parseManifest(manifest), err
}

// ReplaceFile writes a private file so that a reader sees all of it or none.
func ReplaceFile(path string, content []byte) error {
	f, err := createTemporary(filepath.Dir(path))
	if err != nil {
		return err
	}
	_, writeErr := f.Write(content)
	err = errors.Join(writeErr, f.Close())
	if err == nil {
		err = syscall.Rename(f.Name(), path) // os.Rename would stat the target first
	}
	if err != nil {
		os.Remove(f.Name())
	}
	return err
}

// createTemporary creates a temporary file in dir, and dir itself if that is missing.
func createTemporary(dir string) (*os.File, error) {
	f, err := os.CreateTemp(dir, "tmp-")
	if !errors.Is(err, fs.ErrNotExist) {
		return f, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(dir, "tmp-")
}
