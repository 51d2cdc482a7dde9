// Package config reads vouch's settings, and knows which source may set what.
package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// Settings are what the user can set. A field's tags are its name, its
// documentation and its allowed values. One tagged project:"lower" may be
// lowered by a project's file, and one tagged project:"set" may be set by it.
type Settings struct {
	Model struct {
		BaseURL     string   `toml:"base_url" is:"url" doc:"An OpenAI-compatible endpoint. VOUCH_BASE_URL overrides it."`
		Name        string   `toml:"name" doc:"The model to use there. VOUCH_MODEL overrides it."`
		Temperature *float64 `toml:"temperature" is:"0..2" doc:"Sent only if set."`
		MaxTokens   int      `toml:"max_tokens" is:"0..1000000" doc:"The longest reply; 0 leaves it to the provider."`
	} `toml:"model"`
	Limits struct {
		Steps          int `toml:"steps" is:"1..10000" project:"lower" doc:"Model calls in one turn."`
		Attempts       int `toml:"attempts" is:"1..20" project:"lower" doc:"Tries at a change that fails its checks, the first included."`
		CommandSeconds int `toml:"command_seconds" is:"1..86400" project:"lower" doc:"How long one of the model's commands may run."`
		CheckSeconds   int `toml:"check_seconds" is:"1..86400" project:"lower" doc:"How long one check may run."`
		InstallMiB     int `toml:"install_mib" is:"1..1048576" project:"lower" doc:"How much one install of dependencies may download."`
		MemoryMiB      int `toml:"memory_mib" is:"256..1048576" project:"lower" doc:"Memory for all the processes of one sandbox."`
	} `toml:"limits"`
	Translate struct {
		SourceLint bool `toml:"source_lint" project:"set" doc:"Check the source before translating it."`
		TargetLint bool `toml:"target_lint" project:"set" doc:"Lint the translation."`
		Fix        bool `toml:"fix" project:"lower" doc:"Have the model repair a translation that fails, and offer a fix for a broken source."`
		Execute    bool `toml:"execute" project:"lower" doc:"Build and run both sides. Without it the verdict is unverified."`
	} `toml:"translate"`
	Approvals struct {
		Commands string `toml:"commands" is:"auto|ask" doc:"Whether commands inside the sandbox ask first. Without a sandbox they always do."`
	} `toml:"approvals"`
	Sandbox struct {
		Env  []string `toml:"env" doc:"Names of variables of yours that commands may see."`
		Read []string `toml:"read" is:"absolute" doc:"More folders that commands may read, such as a toolchain's."`
	} `toml:"sandbox"`
	Shadow struct {
		Include []string `toml:"include" doc:"Patterns for ignored or secret files that snapshots hold anyway."`
	} `toml:"shadow"`

	// Warnings are about settings that were read and not used.
	Warnings []string `toml:"-"`
}

// Default returns the settings of a user who has set nothing.
func Default() (s Settings) {
	s.Limits.Steps, s.Limits.Attempts = 50, 3
	s.Limits.CommandSeconds, s.Limits.CheckSeconds, s.Limits.MemoryMiB = 600, 600, 4096
	s.Limits.InstallMiB = 500
	s.Approvals.Commands = "auto"
	s.Translate.SourceLint, s.Translate.TargetLint, s.Translate.Fix, s.Translate.Execute = true, true, true, true
	return s
}

// Seconds returns a setting as a duration.
func Seconds(n int) time.Duration { return time.Duration(n) * time.Second }

// ProjectFile is the name of a project's settings.
const ProjectFile = ".vouch.toml"

// A SetupError is a fault in how vouch was called or set up. Its text is one
// line, and includes the mend.
type SetupError struct{ Text string }

func (e *SetupError) Error() string { return e.Text }

// Setupf returns a *SetupError.
func Setupf(format string, args ...any) error { return &SetupError{fmt.Sprintf(format, args...)} }

// Load returns the user's settings, with those of the project at root, if that
// is not empty, as far as a project may change them.
func Load(root string) (Settings, error) {
	s := Default()
	if _, err := read(UserFile(), &s); err != nil || root == "" {
		return s, err
	}
	path := filepath.Join(root, ProjectFile)
	var project Settings
	lines, err := read(path, &project)
	if err != nil {
		return s, err
	}
	theirs := fields(&project)
	for i, ours := range fields(&s) {
		line, isSet := lines[ours.key]
		switch rule := ours.tag.Get("project"); {
		case !isSet:
		case rule == "set", rule == "lower" && (theirs[i].value.IsZero() || ours.value.Equal(theirs[i].value) || ours.value.CanInt() && theirs[i].value.Int() < ours.value.Int()):
			ours.value.Set(theirs[i].value)
		case rule == "lower":
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s is not used: a project can lower a limit, not raise it", path, line, ours.key))
		default:
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s is not used: it can be set only in %s", path, line, ours.key, UserFile()))
		}
	}
	return s, nil
}

const maxFileSize = 1 << 20

// read decodes the file at path, if there is one, and returns the line of each key.
func read(path string, into *Settings) (map[string]int, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, Setupf("%s: settings must be a file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, Setupf("%v", err)
	}
	return decode(path, data, into)
}
