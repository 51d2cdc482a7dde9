package workspace

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"vouch/runtime/config"
	"vouch/shell/shadow"
)

// A Program is an executable of the user's that commands may use. It is often
// under the home folder, of which only its own parts may be mounted.
type Program struct {
	Name string
	// Package is what to install if it is missing. Optional tools, such as linters, have none.
	Package string
	// Parts are the entries of the folder above its own that it needs, such as "bin" and "lib".
	Parts []string
	// Executables is a pattern for the names of all that can do its work. See [Command.Without].
	Executables string
	// Locate holds the arguments that make it print its own path, by which a version manager's shim is seen through.
	Locate []string
	// BelowLocated is the program's path within what Locate prints, if that is a folder.
	BelowLocated string
	// ChoosesEnvironment says that the path by which it is run selects a virtual environment, so links are kept.
	ChoosesEnvironment bool
}

// A Found is a program that is installed.
type Found struct {
	Name   string
	Path   string   // to run it by
	Mounts []string // what it needs to see
}

// commonPrograms belong to no language.
var commonPrograms = []Program{
	{Name: "make", Package: "make"},
	{Name: "git", Package: "git"},
}

// Tools of any language are often installed in one of these two kinds of environment.
var (
	// VirtualEnvParts are the Parts of a virtual environment, and of the interpreter that it was made from.
	VirtualEnvParts = []string{"bin", "lib", "lib64", "include", "pyvenv.cfg"}
	condaParts      = []string{"bin", "lib", "libexec", "share"}
)

// programsOf returns all the programs to look for. Optional tools come last,
// so that on PATH the folder of one cannot hide a compiler.
func programsOf(toolchains []Toolchain) []Program {
	var required, optional []Program
	for _, toolchain := range toolchains {
		for _, program := range toolchain.Programs {
			if program.Package != "" {
				required = append(required, program)
			} else {
				optional = append(optional, program)
			}
		}
	}
	return slices.Concat(required, commonPrograms, optional)
}

func programNamed(toolchains []Toolchain, name string) Program {
	for _, program := range programsOf(toolchains) {
		if program.Name == name {
			return program
		}
	}
	return Program{Name: name}
}

// Installed returns the path of one of the toolchains' programs, or an error that says how to install it.
func Installed(toolchains []Toolchain, name string) (string, error) {
	program := programNamed(toolchains, name)
	if found, ok := program.find(); ok {
		return found.Path, nil
	}
	return "", program.missing()
}

func (p Program) missing() error {
	if p.Package == "" {
		return config.Setupf("%s is not on PATH: install it", p.Name)
	}
	return config.Setupf("%s is not on PATH: install it, for example with `sudo apt install %s`", p.Name, p.Package)
}

// find looks for the program on PATH.
func (p Program) find() (Found, bool) {
	path, err := exec.LookPath(p.Name)
	if err == nil && filepath.Base(filepath.Dir(path)) == "shims" {
		path = p.seeThrough(path)
	}
	if err != nil || path == "" {
		return Found{}, false
	}
	resolved := shadow.Resolve(path)
	found := Found{Name: p.Name, Path: resolved, Mounts: append(PartsOf(resolved, p.Parts), resolved)}
	if p.ChoosesEnvironment && isInVirtualEnv(path) {
		found.Path = path
		found.Mounts = slices.Concat(found.Mounts, PartsOf(path, VirtualEnvParts), linksFrom(path))
		return found, true
	}
	found.Mounts = append(found.Mounts, environmentAround(resolved)...)
	if p.Parts == nil {
		found.Path = path
		found.Mounts = append(found.Mounts, path)
	}
	return found, true
}

func isInVirtualEnv(executable string) bool {
	return Exists(filepath.Join(executable, "../../pyvenv.cfg"))
}

// environmentAround returns what a tool needs of the environment that pipx or conda has installed it in.
func environmentAround(executable string) []string {
	var mounts []string
	if isInVirtualEnv(executable) {
		interpreter := filepath.Join(executable, "../python3")
		mounts = slices.Concat(
			PartsOf(executable, VirtualEnvParts),
			PartsOf(shadow.Resolve(interpreter), VirtualEnvParts),
			linksFrom(interpreter),
		)
	}
	if Exists(filepath.Join(executable, "../../conda-meta")) {
		mounts = append(mounts, PartsOf(executable, condaParts)...)
	}
	return mounts
}

// PartsOf returns the absolute paths of an executable's [Program.Parts].
func PartsOf(executable string, parts []string) []string {
	var paths []string
	for _, part := range parts {
		paths = append(paths, filepath.Join(executable, "../..", part))
	}
	return paths
}

// linksFrom returns the folders that a chain of links passes through.
func linksFrom(path string) []string {
	const maxLinks = 8
	var dirs []string
	for range maxLinks {
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if !filepath.IsAbs(target) {
			target = filepath.Join(filepath.Dir(path), target)
		}
		path = target
		dirs = append(dirs, filepath.Dir(path))
	}
	return dirs
}

const (
	shimTimeout    = 10 * time.Second
	shimAnswerLife = 10 * time.Minute
)

// seeThrough asks a shim which program it stands for, and returns "" if it cannot tell.
// pyenv takes a third of a second over that, so the answer is kept for some minutes.
func (p Program) seeThrough(shim string) string {
	if p.Locate == nil {
		return ""
	}
	key := shortHash(shim + os.Getenv("PATH") + os.Getenv("PYENV_VERSION"))
	memo := filepath.Join(sharedCacheDir(), "shims", key)
	if info, err := os.Stat(memo); err == nil && time.Since(info.ModTime()) < shimAnswerLife {
		if path, _ := os.ReadFile(memo); len(path) > 0 {
			return string(path)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), shimTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, shim, p.Locate...)
	cmd.Dir = "/" // away from the project, whose files could choose what runs
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	path := filepath.Join(string(bytes.TrimSpace(out)), p.BelowLocated)
	if os.MkdirAll(filepath.Dir(memo), 0o700) == nil {
		_ = os.WriteFile(memo, []byte(path), 0o600) // without it we ask again
	}
	return path
}

// shortHash returns a name for a cache entry.
func shortHash(key string) string {
	const length = 16
	return shadow.Hash([]byte(key))[:length]
}
