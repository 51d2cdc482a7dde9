package config

import (
	"os"
	"path/filepath"

	"vouch/shell/shadow"
)

// UserFile returns the path of the user's settings.
func UserFile() string { return filepath.Join(xdg("XDG_CONFIG_HOME", ".config"), "config.toml") }

// StateDir returns the folder of journals and stored contents.
func StateDir() string { return xdg("XDG_STATE_HOME", ".local/state") }

// CacheDir returns the folder of everything that can be made again.
func CacheDir() string { return xdg("XDG_CACHE_HOME", ".cache") }

func xdg(variable, inHome string) string {
	dir := os.Getenv(variable)
	if !filepath.IsAbs(dir) {
		home, _ := os.UserHomeDir() // without one, using the folder reports the error
		dir = filepath.Join("/", home, inHome)
	}
	return shadow.Resolve(filepath.Join(dir, "vouch"))
}
