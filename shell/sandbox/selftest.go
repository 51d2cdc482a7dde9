package sandbox

import (
	"bytes"
	"errors"
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// selfTestScript prints the first promise that does not hold.
const selfTestScript = `
exec 2>/dev/null
fail() { echo "$1"; exit 1; }
echo ok > written || fail "the shadow is not writable"
! read -r _ < "$1/secret" || fail "files outside the shadow are visible"
! echo x > "$1/written" || fail "files outside the shadow are writable"
[ ! -w /usr ] || fail "the system is writable"
! echo x > "/dev/tcp/127.0.0.1/$2" || fail "the network is shared"
[ ! -e /proc/self/status ] || while read -r key value; do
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
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	if err := errors.Join(os.Mkdir(shadow, 0o700), os.Mkdir(cache, 0o700), os.Mkdir(outside, 0o700), os.WriteFile(filepath.Join(outside, "secret"), []byte("\n"), 0o600)); err != nil {
		return err
	}
	var out bytes.Buffer
	mounts := []Mount{{Path: cache, Access: Throwaway}}
	p, err := b.Start(
		Spec{Shadow: shadow, Project: "/project", Mounts: mounts, Env: []string{"PATH=/usr/bin:/bin"}},
		Command{Argv: []string{"bash", "-c", selfTestScript, "bash", outside, port}, Stdout: &out, Stderr: &out})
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
