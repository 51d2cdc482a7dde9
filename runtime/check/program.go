package check

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"vouch/runtime/config"
	"vouch/shell/shadow"
)

// A program is an executable of the user's that commands may use. It is often
// under the home folder, of which only its own parts may be mounted.
type program struct {
	name    string
	install string   // what to install if it is missing
	parts   []string // of the folder above its own, which it needs beside itself
	locate  []string // arguments that make it print its path, to see through a version manager's shim
}

var (
	pythonParts = []string{"bin", "lib", "lib64", "include", "pyvenv.cfg"}
	condaParts  = []string{"bin", "lib", "libexec", "share"}

	programs = []program{
		{"go", "golang-go", []string{"bin", "pkg", "src", "lib", "go.env", "VERSION"}, []string{"env", "GOROOT"}},
		{"python3", "python3", pythonParts, []string{"-I", "-c", "import sys; print(sys.executable)"}},
		{"javac", "default-jdk-headless", []string{"bin", "lib", "conf", "release"}, nil},
		{"node", "nodejs", []string{"bin", "lib", "include"}, []string{"-p", "process.execPath"}},
		{"mvn", "maven", []string{"bin", "boot", "lib", "conf/logging"}, nil},
		{"gradle", "gradle", []string{"bin", "lib"}, nil},
		{name: "gcc", install: "gcc"}, {name: "g++", install: "g++"}, {name: "make", install: "make"}, {name: "git", install: "git"},
		{name: "cargo", install: "cargo"}, {name: "ruff"}, {name: "golangci-lint"}, {name: "gosec"}, {name: "google-java-format"},
		{name: "pylint"}, {name: "bandit"}, {name: "checkstyle"},
	}
)

// Missing is the error of a program that is not installed.
func Missing(name string) error {
	for _, p := range programs {
		if p.name == name && p.install != "" {
			return config.Setupf("%s is not on PATH: install it, for example with `sudo apt install %s`", name, p.install)
		}
	}
	return config.Setupf("%s is not on PATH: install it", name)
}

// Installed returns the path of a program, or an error with the mend.
func Installed(name string) (string, error) {
	for _, p := range programs {
		if p.name != name {
			continue
		}
		if path, _ := p.find(); path != "" {
			return path, nil
		}
	}
	return "", Missing(name)
}

// find returns the path to run and the paths to mount, or nothing.
func (p program) find() (path string, mounts []string) {
	path, err := exec.LookPath(p.name)
	if err != nil {
		return "", nil
	}
	if filepath.Base(filepath.Dir(path)) == "shims" {
		if path = p.seeThrough(path); path == "" {
			return "", nil
		}
	}
	real := shadow.Resolve(path)
	mounts = append(partsOf(real, p.parts), real)
	if p.name == "python3" && exists(filepath.Join(path, "../../pyvenv.cfg")) {
		// A virtual environment is chosen by the path that it is run by.
		return path, append(append(mounts, partsOf(path, pythonParts)...), linksFrom(path)...)
	}
	// A tool that pipx has installed has a virtual environment to itself.
	if python := filepath.Join(real, "../python3"); exists(filepath.Join(real, "../../pyvenv.cfg")) {
		mounts = slices.Concat(mounts, partsOf(real, pythonParts), partsOf(shadow.Resolve(python), pythonParts), linksFrom(python))
	}
	if exists(filepath.Join(real, "../../conda-meta")) {
		mounts = append(mounts, partsOf(real, condaParts)...)
	}
	if p.parts == nil {
		return path, append(mounts, path)
	}
	return real, mounts
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func partsOf(executable string, parts []string) (paths []string) {
	for _, part := range parts {
		paths = append(paths, filepath.Join(executable, "../..", part))
	}
	return paths
}

// linksFrom returns the folders that a chain of links passes through.
func linksFrom(path string) (dirs []string) {
	for range 8 {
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

// seeThrough asks a shim what it stands for. pyenv takes a third of a second
// over that, so the answer is kept for some minutes.
func (p program) seeThrough(shim string) string {
	if p.locate == nil {
		return ""
	}
	key := shadow.Hash([]byte(shim + os.Getenv("PATH") + os.Getenv("PYENV_VERSION")))[:16]
	memo := filepath.Join(CacheDir(), "shims", key)
	if info, err := os.Stat(memo); err == nil && time.Since(info.ModTime()) < 10*time.Minute {
		if path, _ := os.ReadFile(memo); len(path) > 0 {
			return string(path)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), 10*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, shim, p.locate...)
	cmd.Dir = "/" // away from the project, whose files could choose what runs
	out, err := cmd.Output()
	if err != nil {
		return ""
	}
	path := string(bytes.TrimSpace(out))
	if p.name == "go" {
		path = filepath.Join(path, "bin", "go")
	}
	if os.MkdirAll(filepath.Dir(memo), 0o700) == nil {
		_ = os.WriteFile(memo, []byte(path), 0o600) // without it we ask again
	}
	return path
}

// CacheDir returns the folder of caches that no code of a project or a model can write.
func CacheDir() string { return shadow.Resolve(filepath.Join(config.CacheDir(), "toolchains")) }

// goEnv returns one of the user's settings for Go, without the cost of running go.
func goEnv(name string) string {
	dir, _ := os.UserConfigDir()
	saved, _ := os.ReadFile(cmp.Or(os.Getenv("GOENV"), filepath.Join(dir, "go", "env"))) // by `go env -w`, if ever
	_, rest, _ := strings.Cut("\n"+string(saved), "\n"+name+"=")
	value, _, _ := strings.Cut(rest, "\n")
	return cmp.Or(os.Getenv(name), value)
}

func goModCache() string {
	gopath, _, _ := strings.Cut(cmp.Or(goEnv("GOPATH"), inHome("go")), ":")
	return cmp.Or(goEnv("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod"))
}

func inHome(path string) string {
	home, _ := os.UserHomeDir() // without one the path does not exist, and is not mounted
	return filepath.Join("/", home, path)
}
