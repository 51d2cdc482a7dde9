package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
)

// ProjectFile is the name of a project's settings.
const ProjectFile = ".vouch.toml"

const maxFileSize = 1 << 20

// The values of the project tag, which say what a project's file may do with a setting.
const (
	projectMayLower        = "lower"
	projectMaySet          = "set"
	projectMayAdd          = "add"
	projectMayAddIfTrusted = "ask"
)

// Load returns the user's settings, changed by those of the project at root as far as a project may change them.
// If root is empty, no project's file is read.
func Load(root string) (Settings, error) {
	settings := Default()
	if _, err := readFile(UserFile(), &settings); err != nil {
		return settings, err
	}
	if root == "" {
		return settings, nil
	}
	err := settings.applyProjectFile(filepath.Join(root, ProjectFile))
	return settings, err
}

// applyProjectFile takes over what the file at path may set. The rest of it goes into Warnings or Untrusted.
func (s *Settings) applyProjectFile(path string) error {
	var project Settings
	lines, err := readFile(path, &project)
	if err != nil {
		return err
	}
	projectFields := fields(&project)
	for i, current := range fields(s) {
		line, isSet := lines[current.key]
		if !isSet {
			continue
		}
		wanted := projectFields[i].value
		if current.projectMay == projectMayAddIfTrusted && !isTrusted(project.UntrustedHash) {
			s.Untrusted += fmt.Sprintf("%s = %+v\n", current.key, wanted)
			s.UntrustedHash = project.UntrustedHash
			continue
		}
		if err := current.setFromProject(wanted); err != nil {
			s.Warnings = append(s.Warnings, fmt.Sprintf("%s:%d: %s is not used: %v", path, line, current.key, err))
		}
	}
	return nil
}

// setFromProject applies a project's value to the setting, or says why a project may not. The caller checks for trust.
func (f field) setFromProject(wanted reflect.Value) error {
	switch f.projectMay {
	case projectMayAdd, projectMayAddIfTrusted:
		f.value.Set(reflect.AppendSlice(f.value, wanted))
	case projectMaySet:
		f.value.Set(wanted)
	case projectMayLower:
		if !isAtMost(wanted, f.value) {
			return errors.New("a project can lower a limit, not raise it")
		}
		f.value.Set(wanted)
	default:
		return fmt.Errorf("it can be set only in %s", UserFile())
	}
	return nil
}

// isAtMost reports whether a <= b, for two integers or two booleans. False is lower than true.
func isAtMost(a, b reflect.Value) bool {
	if a.CanInt() {
		return a.Int() <= b.Int()
	}
	return a.IsZero() || a.Equal(b)
}

// readFile decodes the file at path into settings, and returns the line of each key. A missing file sets nothing.
func readFile(path string, settings *Settings) (keyLines, error) {
	info, err := os.Stat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil && (!info.Mode().IsRegular() || info.Size() > maxFileSize) {
		return nil, Setupf("%s: settings must be a file of at most 1 MiB", path)
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, Setupf("%v", err)
	}
	settings.UntrustedHash = fileHash(path, data)
	return decode(path, data, settings)
}
