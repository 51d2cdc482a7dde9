package config

import (
	"os"
	"path/filepath"

	"vouch/shell/shadow"
)

// UserFile returns the path of the user's settings.
func UserFile() string {
	return filepath.Join(xdgDir("XDG_CONFIG_HOME", ".config"), "config.toml")
}

// StateDir returns the folder of journals and stored contents.
func StateDir() string { return xdgDir("XDG_STATE_HOME", ".local/state") }

// CacheDir returns the folder of everything that can be made again.
func CacheDir() string { return xdgDir("XDG_CACHE_HOME", ".cache") }

// xdgDir returns vouch's folder under an XDG base directory. That is the value of variable or, unless that is an
// absolute path, inHome under the home folder.
func xdgDir(variable, inHome string) string {
	dir := os.Getenv(variable)
	if !filepath.IsAbs(dir) {
		home, _ := os.UserHomeDir() // without a home, the error comes when the folder is used
		dir = filepath.Join("/", home, inHome)
	}
	return shadow.Resolve(filepath.Join(dir, "vouch"))
}
