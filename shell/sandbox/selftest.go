package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// Detect returns a back end that has passed the self-test on this machine.
// Its error says how to get one.
func Detect() (Backend, error) {
	path, err := exec.LookPath("bwrap")
	if err != nil {
		return nil, errors.New("bubblewrap is not installed: install it, for example with `sudo apt install bubblewrap`")
	}
	// Newest first. Trying an option also covers a kernel that lacks it.
	for _, b := range []*bubblewrap{{path, true, true}, {path, false, true}, {path, false, false}} {
		if err = SelfTest(b); err == nil {
			return b, nil
		}
	}
	if restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns"); bytes.HasPrefix(restricted, []byte("1")) {
		return nil, fmt.Errorf("%w; AppArmor restricts user namespaces here: install apparmor-profiles and load its bwrap-userns-restrict profile", err)
	}
	return nil, fmt.Errorf("%w; bubblewrap needs user namespaces, which a container must be started with", err)
}

// selfTestScript prints the first promise that does not hold.
const selfTestScript = `
fail() { echo "$1"; exit 1; }
echo ok > written || fail "the shadow is not writable"
[ ! -e "$1" ] || fail "files outside the shadow are visible"
[ ! -w /usr ] || fail "the system is writable"
[ "$(readlink /proc/self/ns/net)" != "$2" ] || fail "the network is shared"
while read -r key value; do
  [ "$key" != CapEff: ] || [ "$value" = 0000000000000000 ] || fail "capabilities are kept"
done < /proc/self/status
`

// SelfTest runs a command under b and reports the first promise that it could break.
func SelfTest(b Backend) error {
	dir, err := os.MkdirTemp("", "vouch-selftest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	shadow, cache, outside := filepath.Join(dir, "shadow"), filepath.Join(dir, "cache"), filepath.Join(dir, "outside")
	network, err := os.Readlink("/proc/self/ns/net")
	if err := errors.Join(err, os.Mkdir(shadow, 0o700), os.Mkdir(cache, 0o700), os.Mkdir(outside, 0o700)); err != nil {
		return err
	}
	var out bytes.Buffer
	p, err := b.Start(
		Spec{Shadow: shadow, Project: "/project", Mounts: []Mount{{cache, Throwaway}}, Env: []string{"PATH=/usr/bin:/bin"}},
		Command{Argv: []string{"sh", "-c", selfTestScript, "sh", outside, network}, Stdout: &out, Stderr: &out})
	if err != nil {
		return err
	}
	defer time.AfterFunc(10*time.Second, p.Kill).Stop()
	status := p.Wait()
	if _, err := os.Stat(filepath.Join(shadow, "written")); status != 0 || err != nil {
		return fmt.Errorf("the sandbox failed its self-test: %s", strings.Join(strings.Fields(out.String()), " "))
	}
	return nil
}
