package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
)

// Seatbelt is the macOS back end. It has no mounts, so a command sees the shadow
// at its own path, and no network of its own, so it has no loopback either.
type Seatbelt struct {
	Path string // of sandbox-exec
}

// Confines implements Backend.
func (Seatbelt) Confines() bool { return true }

// Root implements Backend.
func (Seatbelt) Root(spec Spec) string { return spec.Shadow }

// seatbeltProfile is the part of the profile that every command has: it may run programs and read the system.
const seatbeltProfile = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata pseudo-tty ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin")
  (subpath "/System/Library") (subpath "/System/Cryptexes") (subpath "/System/Volumes/Preboot/Cryptexes")
  (subpath "/Library/Developer") (subpath "/Library/Java") (subpath "/Applications/Xcode.app")
  (subpath "/opt/homebrew/bin") (subpath "/opt/homebrew/lib")
  (subpath "/opt/homebrew/opt") (subpath "/opt/homebrew/Cellar")
  (subpath "/private/var/db/timezone") (subpath "/private/var/select") (literal "/private/etc/localtime")
  (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl
  (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))
`

// Start implements Backend.
func (s Seatbelt) Start(spec Spec, c Command) (*Process, error) {
	if len(spec.Forwards) > 0 {
		return nil, errors.New(
			"on macOS a command can reach no port, so sandbox.forward and installs do not work there")
	}
	home, err := os.MkdirTemp("", "vouch-home-")
	if err != nil {
		return nil, err
	}
	args := seatbeltArgs(seatbeltPaths(spec, c, home), spec.Project)
	args = append(args, "/usr/bin/env")
	args = append(args, c.Argv...)
	spec.Env = append(slices.Clone(spec.Env), "HOME="+home, "TMPDIR="+home)
	return startGroup(exec.Command(s.Path, args...), spec, c, func() { os.RemoveAll(home) })
}

// seatbeltPaths returns every path that the profile needs a rule for, with its access.
func seatbeltPaths(spec Spec, c Command, home string) []Mount {
	shadow := Mount{Path: spec.Shadow, Access: Writable}
	if spec.ReadOnly {
		shadow.Access = ReadOnly
	}
	paths := []Mount{{Path: home, Access: Writable}, shadow}
	if terminal, ok := c.Stdin.(*os.File); ok && c.Terminal {
		paths = append(paths, Mount{Path: terminal.Name(), Access: Writable})
	}
	for _, m := range spec.Mounts {
		if m.Source != "" {
			paths = append(paths, Mount{Path: m.Source, Access: m.Access})
		}
	}
	return append(paths, spec.Mounts...)
}

// seatbeltArgs returns the options of sandbox-exec that give access to paths, but never to the project itself.
// Each path is passed as a parameter, so that none can be read as part of the profile.
func seatbeltArgs(paths []Mount, project string) []string {
	var args []string
	var allowRules, denyRules string
	for i, m := range paths {
		path, err := filepath.EvalSymlinks(m.Path)
		if err != nil || m.Path == project {
			continue
		}
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, path))
		filter := fmt.Sprintf(`(subpath (param "P%d"))`, i)
		switch m.Access {
		case Writable:
			allowRules += "(allow file-read* file-write* file-ioctl " + filter + ")\n"
		case Hidden:
			denyRules += "(deny file-read* process-exec " + filter + ")\n"
		default:
			allowRules += "(allow file-read* " + filter + ")\n"
		}
	}
	// The last rule that matches counts, so the denials go last.
	return append(args, "-p", seatbeltProfile+allowRules+denyRules)
}
