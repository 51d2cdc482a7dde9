// Package rust is all that vouch knows of Rust: how to check a change with Cargo.
package rust

import (
	"context"
	"path"
	"regexp"
	"slices"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// Language is Rust.
var Language = &lang.Language{
	Name:        "rust",
	Title:       "Rust",
	Extensions:  []string{".rs"},
	Program:     "cargo",
	LineComment: "//",
	Machine: workspace.Toolchain{
		Programs:     []workspace.Program{{Name: "cargo", Package: "cargo"}},
		Environment:  environment,
		ProjectCache: targetCache,
	},
	Toolchain: &lang.Toolchain{
		Extensions:   []string{".rs"},
		UnitFiles:    []string{"Cargo.toml"},
		Settings:     []string{"Cargo.toml"},
		TestAddition: regexp.MustCompile(`^#\[test\]`),
		Probes:       probes,
		StartCommand: startCommand,
		Crash:        regexp.MustCompile(`(?m)^thread '.*' .*panicked`),
	},
}

// targetCache is where a project's checks build. Only the base fills it: a change's build script could leave anything.
const targetCache = "cargo-target"

// afterTouching runs a command once the sources under $0 are new. Cargo goes
// by times, and another workspace's build may be newer than this one's files.
const afterTouching = `find "$0" -name '*.rs' -exec touch {} + && exec "$@"`

func environment(map[string]string) workspace.Environment {
	return workspace.Environment{
		Env: []string{"CARGO_NET_OFFLINE=true"},
		ReadOnly: []string{
			workspace.InHome(".rustup/toolchains"),
			workspace.InHome(".rustup/settings.toml"),
			workspace.InHome(".cargo/bin"),
		},
		Throwaway: []string{workspace.InHome(".cargo/registry"), workspace.InHome(".cargo/git")},
	}
}

func probes(tip *workspace.Workspace, unit lang.Unit) []lang.Probe {
	if unit.Dir == "" {
		return nil
	}
	target, isFilled := tip.Host.ProjectCache(targetCache)
	// A crate's dependants are in its Cargo workspace.
	argv := []string{
		"sh", "-c", afterTouching, tip.Path("."),
		"cargo", "test", "--offline", "--no-fail-fast", "--workspace", "--message-format=short", "--target-dir", target,
	}
	probe := lang.Probe{
		Name:  record.Test,
		Label: "cargo test",
		Needs: "cargo",
		Run:   lang.RunTests(workspace.Command{Dir: unit.Dir, Argv: argv}, ""),
	}
	if !isFilled {
		probe.Warm = func(ctx context.Context, base *workspace.Workspace) error {
			build := workspace.Command{Dir: unit.Dir, Argv: append(slices.Clone(argv), "--no-run"), Fills: targetCache}
			if !base.Has(path.Join(unit.Dir, "Cargo.toml")) {
				build = workspace.Command{Argv: []string{"true"}, Fills: targetCache} // the crate is new
			}
			_, err := base.Run(ctx, build)
			return err
		}
	}
	return []lang.Probe{probe}
}

func startCommand(_ workspace.Files, file string) string {
	if file == "src/main.rs" {
		return "cargo run --offline --quiet"
	}
	return ""
}
