package sandbox

// The bridge is the half of a port forward that runs inside the sandbox.
//
// A sandbox has a loopback interface of its own, and only a Unix socket can cross into it. So a command
// with forwarded ports is started through this very program, which is mounted in the sandbox:
//
//	vouch --vouch-bridge FORWARDS COMMAND...   starts the next line, waits until it listens, and execs COMMAND
//	vouch --vouch-bridge FORWARDS              listens on each port, and passes connections to its socket
//
// FORWARDS has a line of the form PORT=SOCKET for each port.

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

const bridgeFlag = "--vouch-bridge"

// statusCannotRun is the exit status of a shell that cannot find a command.
const statusCannotRun = 127

// The flag is handled in init, so that every binary that can start a sandbox, tests too, can be its bridge.
func init() {
	if len(os.Args) < 3 || os.Args[1] != bridgeFlag {
		return
	}
	forwards := os.Args[2]
	if argv := os.Args[3:]; len(argv) > 0 {
		log.Print(execBehindBridge(forwards, argv))
		os.Exit(statusCannotRun)
	}
	runBridge(forwards)
}

// execBehindBridge starts a bridge and then replaces this process with the command, which thus keeps its
// terminal and file descriptors. It returns only if that fails.
func execBehindBridge(forwards string, argv []string) error {
	bridgeErr := startBridge(forwards)
	path, lookErr := exec.LookPath(argv[0])
	if err := errors.Join(bridgeErr, lookErr); err != nil {
		return err
	}
	return syscall.Exec(path, argv, os.Environ())
}

// startBridge starts the bridge as a child process, and waits until it listens.
func startBridge(forwards string) error {
	bridge := exec.Command(os.Args[0], bridgeFlag, forwards)
	bridge.Stderr = os.Stderr
	ready, err := bridge.StdoutPipe()
	if err != nil {
		return err
	}
	if err := bridge.Start(); err != nil {
		return err
	}
	_, err = ready.Read(make([]byte, 1))
	return err
}

// runBridge serves the forwarded ports until the sandbox ends. It never returns.
func runBridge(forwards string) {
	for forward := range strings.SplitSeq(forwards, "\n") {
		port, socket, _ := strings.Cut(forward, "=")
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			log.Fatal(err)
		}
		go bridgePort(listener, socket)
	}
	fmt.Println() // startBridge waits for this
	select {}
}

// bridgePort passes each connection that listener accepts to a Unix socket.
func bridgePort(listener net.Listener, socket string) {
	for {
		client, err := listener.Accept()
		if err != nil {
			return
		}
		go func() {
			defer client.Close()
			if service, err := net.Dial("unix", socket); err == nil {
				copyBothWays(context.Background(), client, client, service, service)
			}
		}()
	}
}
