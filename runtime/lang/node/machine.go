package node

// This file is the only one of the package that looks at the machine on which commands run.

import (
	"cmp"
	"os"
	"path/filepath"

	"vouch/runtime/workspace"
)

var machine = workspace.Toolchain{
	Programs: []workspace.Program{{
		Name:        program,
		Package:     "nodejs",
		Parts:       []string{"bin", "lib", "include"},
		Executables: "node*",
		Locate:      []string{"-p", "process.execPath"},
	}},
	Environment: func(map[string]string) workspace.Environment {
		return workspace.Environment{Env: []string{"npm_config_update_notifier=false"}}
	},
	Packages: npm,
}

var npm = &workspace.PackageManager{
	Name: "npm",
	Env: func(dir string) []string {
		return []string{"NODE_PATH=" + filepath.Join(dir, "node_modules")}
	},
	Registry: userRegistry,
}

// userRegistry returns the registry that the user's own npm asks.
func userRegistry() workspace.Registry {
	configured := cmp.Or(
		os.Getenv("npm_config_registry"),
		os.Getenv("NPM_CONFIG_REGISTRY"),
		workspace.UserSetting("registry", workspace.InHome(".npmrc")),
	)
	return workspace.Registry{URL: workspace.RegistryURL(configured, "https://registry.npmjs.org")}
}
