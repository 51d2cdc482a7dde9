package sandbox

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Seatbelt is the macOS back end. It has no mounts, so a command sees the shadow
// at its own path, and no network of its own, so it has no loopback either.
type Seatbelt struct{ Path string } // of sandbox-exec

// Confines implements Backend.
func (Seatbelt) Confines() bool { return true }

// Root implements Backend.
func (Seatbelt) Root(spec Spec) string { return spec.Shadow }

const seatbeltProfile = `(version 1)
(deny default)
(allow process-fork process-exec sysctl-read file-read-metadata pseudo-tty ipc-posix-sem)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo"))
(allow file-read* (literal "/") (subpath "/usr") (subpath "/bin") (subpath "/sbin") (subpath "/System/Library") (subpath "/System/Cryptexes")
  (subpath "/System/Volumes/Preboot/Cryptexes") (subpath "/Library/Developer") (subpath "/Library/Java") (subpath "/Applications/Xcode.app")
  (subpath "/opt/homebrew/bin") (subpath "/opt/homebrew/lib") (subpath "/opt/homebrew/opt") (subpath "/opt/homebrew/Cellar")
  (subpath "/private/var/db/timezone") (subpath "/private/var/select") (literal "/private/etc/localtime") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write* file-ioctl (literal "/dev/null") (literal "/dev/zero") (literal "/dev/tty") (subpath "/dev/fd"))
`

// Start implements Backend.
func (s Seatbelt) Start(spec Spec, c Command) (*Process, error) {
	if len(spec.Doors) > 0 {
		return nil, errors.New("on macOS a command can reach no port, so sandbox.forward and installs do not work there")
	}
	home, err := os.MkdirTemp("", "vouch-home-")
	if err != nil {
		return nil, err
	}
	shadow := Mount{Path: spec.Shadow, Access: Writable}
	if spec.ReadOnly {
		shadow.Access = ReadOnly
	}
	own := []Mount{{Path: home, Access: Writable}, shadow}
	if terminal, ok := c.Stdin.(*os.File); ok && c.Terminal {
		own = append(own, Mount{Path: terminal.Name(), Access: Writable})
	}
	for _, m := range spec.Mounts {
		if m.Source != "" {
			own = append(own, Mount{Path: m.Source, Access: m.Access})
		}
	}
	// Paths are parameters, so that none can be read as part of the profile. The last rule that matches counts.
	profile, denials, args := seatbeltProfile, "", []string(nil)
	for i, m := range append(own, spec.Mounts...) {
		path, err := filepath.EvalSymlinks(m.Path)
		if err != nil || m.Path == spec.Project {
			continue
		}
		args = append(args, "-D", fmt.Sprintf("P%d=%s", i, path))
		switch place := fmt.Sprintf(" (subpath (param \"P%d\")))\n", i); m.Access {
		case Writable:
			profile += "(allow file-read* file-write* file-ioctl" + place
		case Hidden:
			denials += "(deny file-read* process-exec" + place
		default:
			profile += "(allow file-read*" + place
		}
	}
	cmd := exec.Command(s.Path, append(append(args, "-p", profile+denials, "/usr/bin/env"), c.Argv...)...)
	spec.Env = append(append([]string{}, spec.Env...), "HOME="+home, "TMPDIR="+home)
	return startGroup(cmd, spec, c, func() { os.RemoveAll(home) })
}
