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

const selfTestTimeout = 10 * time.Second

// selfTestScript prints the first guarantee of the sandbox that does not hold. Its arguments are a folder
// and a loopback port of the host, both of which should be out of its reach.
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

// SelfTest runs a command under b, and returns an error that names the first guarantee that b does not keep.
func SelfTest(b Backend) error {
	dir, err := os.MkdirTemp("", "vouch-selftest-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	port := strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)

	shadow := filepath.Join(dir, "shadow")
	cache := filepath.Join(dir, "cache")
	outside := filepath.Join(dir, "outside")
	err = errors.Join(
		os.Mkdir(shadow, 0o700),
		os.Mkdir(cache, 0o700),
		os.Mkdir(outside, 0o700),
		os.WriteFile(filepath.Join(outside, "secret"), []byte("\n"), 0o600),
	)
	if err != nil {
		return err
	}
	spec := Spec{
		Shadow:  shadow,
		Project: "/project",
		Mounts:  []Mount{{Path: cache, Access: Throwaway}}, // fails if b claims overlays that do not work
		Env:     []string{"PATH=/usr/bin:/bin"},
	}
	var output bytes.Buffer
	process, err := b.Start(spec, Command{
		Argv:   []string{"bash", "-c", selfTestScript, "bash", outside, port},
		Stdout: &output,
		Stderr: &output,
	})
	if err != nil {
		return err
	}
	timeout := time.AfterFunc(selfTestTimeout, process.Kill)
	defer timeout.Stop()
	status := process.Wait()
	_, err = os.Stat(filepath.Join(shadow, "written"))
	if status != 0 || err != nil {
		oneLine := strings.Join(strings.Fields(output.String()), " ")
		return fmt.Errorf("the sandbox failed its self-test: %s", oneLine)
	}
	return nil
}
