package check

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
)

func cargoProbes(tip *Site, dir string, _ []string) []probe {
	if dir == "" {
		return nil
	}
	target := filepath.Join(tip.Project.Cache, cargoTarget)
	// Cargo goes by times, and another shadow's build may be newer than this one's files. A crate's dependants are in its workspace.
	argv := []string{"sh", "-c", `find "$0" -name '*.rs' -exec touch {} + && exec "$@"`, tip.Path("."),
		"cargo", "test", "--offline", "--no-fail-fast", "--workspace", "--message-format=short", "--target-dir", target}
	warm := func(ctx context.Context, base *Site) error {
		spec := base.Spec(Running)
		spec.Mounts = append(slices.DeleteFunc(spec.Mounts, func(m sandbox.Mount) bool { return m.Path == target }), sandbox.Mount{Path: target, Access: sandbox.Writable})
		err := os.MkdirAll(target, 0o700)
		if _, missing := base.Root.Stat(dir); err == nil && missing == nil {
			_, err = shell.Run(ctx, base.Backend, spec, sandbox.Command{Dir: dir, Argv: append(slices.Clone(argv), "--no-run")}, base.Timeout())
		}
		return err
	}
	if exists(target) {
		warm = nil
	}
	return []probe{{name: record.Test, label: "cargo test", needs: "cargo", warm: warm, run: counted(dir, "", argv...)}}
}

// cargoTarget is the folder in a project's cache where its checks build. Only
// the base fills it: a change's build script could leave anything there.
const cargoTarget = "cargo-target"
