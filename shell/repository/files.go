package repository

import (
	"bytes"
	"encoding/gob"
	"io"
	"os"
	"path/filepath"

	"vouch/shell/shadow"
)

// writeFile writes a private file, and makes the folders on the way to it.
func writeFile(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	return os.WriteFile(file, []byte(content), 0o600)
}

// copyFile copies a file to a new one, and makes the folders on the way to it.
func copyFile(from, to string) error {
	source, err := os.Open(from)
	if err != nil {
		return err
	}
	defer source.Close()
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	// The name may be a hard link, whose other names must keep their content.
	target, err := os.OpenFile(to, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err := io.Copy(target, source); err != nil {
		target.Close()
		return err
	}
	return target.Close()
}

// linkFile is copyFile for a file of our own that never changes, which can share its storage.
func linkFile(from, to string) error {
	_ = os.MkdirAll(filepath.Dir(to), 0o700) // copyFile reports a failure
	if err := os.Link(from, to); err == nil {
		return nil
	}
	return copyFile(from, to)
}

func isRegularFile(file string) bool {
	info, err := os.Stat(file)
	return err == nil && info.Mode().IsRegular()
}

// saveGob writes a value as gob, which unlike JSON keeps file names that are not UTF-8.
func saveGob(file string, value any) error {
	var encoded bytes.Buffer
	if err := gob.NewEncoder(&encoded).Encode(value); err != nil {
		return err
	}
	return shadow.ReplaceFile(file, encoded.Bytes())
}

// loadGob reads what saveGob wrote, and reports whether it could.
func loadGob(file string, value any) bool {
	encoded, err := os.ReadFile(file)
	return err == nil && gob.NewDecoder(bytes.NewReader(encoded)).Decode(value) == nil
}
