package golang

// This is the only file that looks at the machine. The rest of the package learns of it through facts.

import (
	"cmp"
	"go/version"
	"os"
	"path/filepath"
	"strings"

	"vouch/runtime/workspace"
)

// The keys of the facts.
const (
	// versionFact is the language version of the installed Go, such as "1.26".
	versionFact = "go.version"
	// moduleCacheFact is the user's own module cache.
	moduleCacheFact = "go.moduleCache"
	// settingFact, followed by one of checksumSettings, is the user's value for that.
	settingFact = "go.env."
)

// checksumSettings say how downloaded modules are verified. An install keeps the user's.
var checksumSettings = []string{"GOSUMDB", "GONOSUMDB", "GOPRIVATE"}

// installedFlags leave the files of vouch's module cache writable, so that it can be emptied.
const installedFlags = "GOFLAGS=-buildvcs=false -modcacherw"

var machine = workspace.Toolchain{
	Programs: []workspace.Program{
		{
			Name:         "go",
			Package:      "golang-go",
			Parts:        []string{"bin", "pkg", "src", "lib", "go.env", "VERSION"},
			Locate:       []string{"env", "GOROOT"},
			BelowLocated: "bin/go",
		},
		{Name: "golangci-lint"},
		{Name: "gosec"},
	},
	Environment: environment,
	BuildCache:  workspace.BuildCache{Folder: "go-build", Variable: "GOCACHE"},
	Packages:    modules,
}

// modules installs into a module cache of the project's own. Go uses
// only one cache at a time, so builds fill that one from the user's.
var modules = &workspace.PackageManager{
	Name: "go",
	Env: func(dir string) []string {
		return []string{"GOMODCACHE=" + dir, "GOPROXY=" + cacheAsProxy(moduleCache()), "GOSUMDB=off", installedFlags}
	},
	FilledByBuilds: true,
	Registry:       moduleProxy,
}

func environment(programs map[string]string) workspace.Environment {
	cache := moduleCache()
	facts := map[string]string{versionFact: installedVersion(programs["go"]), moduleCacheFact: cache}
	for _, name := range checksumSettings {
		facts[settingFact+name] = userSetting(name)
	}
	return workspace.Environment{
		Env:      []string{"GOMODCACHE=" + cache, "GOPROXY=off", "GOFLAGS=-buildvcs=false"},
		ReadOnly: []string{cache},
		Facts:    facts,
	}
}

// installedVersion returns the language version of a go command, or "" if that is not known.
func installedVersion(program string) string {
	if program == "" {
		return ""
	}
	text, _ := os.ReadFile(filepath.Join(program, "../../VERSION")) // a build from source has none
	firstLine, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimPrefix(version.Lang(firstLine), "go")
}

// userSetting returns what `go env` would say that the user has set, without the cost of running it.
func userSetting(name string) string {
	if value := os.Getenv(name); value != "" {
		return value
	}
	configDir, _ := os.UserConfigDir() // without one there is no such file
	file := cmp.Or(os.Getenv("GOENV"), filepath.Join(configDir, "go", "env"))
	saved, _ := os.ReadFile(file) // only `go env -w` makes it
	for line := range strings.SplitSeq(string(saved), "\n") {
		if value, ok := strings.CutPrefix(line, name+"="); ok {
			return value
		}
	}
	return ""
}

func moduleCache() string {
	if cache := userSetting("GOMODCACHE"); cache != "" {
		return cache
	}
	firstPath, _, _ := strings.Cut(cmp.Or(userSetting("GOPATH"), workspace.InHome("go")), ":")
	return filepath.Join(firstPath, "pkg", "mod")
}

// moduleProxy returns the first of the user's proxies.
func moduleProxy() workspace.Registry {
	first, _, _ := strings.Cut(strings.ReplaceAll(userSetting("GOPROXY"), "|", ","), ",")
	return workspace.Registry{
		URL:  workspace.RegistryURL(first, "https://proxy.golang.org"),
		Also: []string{"sum.golang.org:443", "storage.googleapis.com:443"},
	}
}
