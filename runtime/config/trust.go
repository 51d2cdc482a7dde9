package config

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// Trust records that the user trusts the project file with this hash, so that its "ask" settings take effect. The
// trust ends when the file is changed or moved.
func Trust(hash string) error {
	marker := trustMarker(hash)
	dirErr := os.MkdirAll(filepath.Dir(marker), 0o700)
	return errors.Join(dirErr, os.WriteFile(marker, nil, 0o600))
}

func isTrusted(hash string) bool {
	_, err := os.Stat(trustMarker(hash))
	return err == nil
}

// trustMarker returns the path of the empty file whose existence means that hash is trusted.
func trustMarker(hash string) string {
	return filepath.Join(StateDir(), "trusted", hash)
}

// fileHash identifies a settings file by both its path and its content.
func fileHash(path string, content []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(append([]byte(path+"\x00"), content...)))
}
