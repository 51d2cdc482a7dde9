package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
)

// A Door is a port on the sandbox's own loopback that leads to a service of ours.
type Door struct {
	Port     int
	dir      string
	listener net.Listener
	cancel   context.CancelFunc
	serving  sync.WaitGroup
}

func (d *Door) socket() string { return filepath.Join(d.dir, "socket") }

func openDoor(port int, serve func(context.Context, net.Conn)) (*Door, error) {
	dir, err := os.MkdirTemp("", "vouch-door-") // a socket's path must be short
	if err != nil {
		return nil, err
	}
	d := &Door{Port: port, dir: dir}
	if d.listener, err = net.Listen("unix", d.socket()); err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	var ctx context.Context
	ctx, d.cancel = context.WithCancel(context.Background())
	d.serving.Go(func() {
		for conn, err := d.listener.Accept(); err == nil; conn, err = d.listener.Accept() {
			d.serving.Go(func() {
				defer conn.Close()
				defer context.AfterFunc(ctx, func() { conn.Close() })()
				serve(ctx, conn)
			})
		}
	})
	return d, nil
}

// Forward returns a door to the same port on the host's loopback.
func Forward(port int) (*Door, error) {
	return openDoor(port, func(ctx context.Context, client net.Conn) {
		if service, err := new(net.Dialer).DialContext(ctx, "tcp", fmt.Sprint("localhost:", port)); err == nil {
			join(ctx, client, client, service, service)
		}
	})
}

// Close ends the door's connections.
func (d *Door) Close() {
	d.cancel()
	d.listener.Close()
	d.serving.Wait()
	os.RemoveAll(d.dir)
}

// join copies both ways until the service has no more to say.
func join(ctx context.Context, client net.Conn, fromClient io.Reader, service net.Conn, fromService io.Reader) {
	defer service.Close()
	defer context.AfterFunc(ctx, func() { service.Close() })()
	go func() {
		_, _ = io.Copy(service, fromClient) // either side may hang up
		if half, ok := service.(interface{ CloseWrite() error }); ok {
			_ = half.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, fromService)
}

// The sandbox has a loopback of its own, and only a unix socket can cross into
// it. So a command with doors is started by a copy of this program, which
// listens on their ports in there and passes each connection to its socket.
const bridgeFlag = "--vouch-bridge"

func init() {
	if len(os.Args) > 3 && os.Args[1] == bridgeFlag {
		os.Exit(startBridge(os.Args[2], os.Args[3:]))
	} else if len(os.Args) > 2 && os.Args[1] == bridgeFlag {
		bridge(os.Args[2])
	}
}

// startBridge leaves a bridge listening, and becomes the command, which so keeps its terminal and descriptors.
func startBridge(doors string, argv []string) int {
	helper := exec.Command(os.Args[0], bridgeFlag, doors)
	helper.Stderr = os.Stderr
	ready, err := helper.StdoutPipe()
	if err == nil {
		err = helper.Start()
	}
	if err == nil {
		_, err = ready.Read(make([]byte, 1))
	}
	path, lookErr := exec.LookPath(argv[0])
	if err = errors.Join(err, lookErr); err == nil {
		err = syscall.Exec(path, argv, os.Environ())
	}
	log.Print(err)
	return 127
}

func bridge(doors string) {
	for door := range strings.SplitSeq(doors, "\n") {
		port, socket, _ := strings.Cut(door, "=")
		listener, err := net.Listen("tcp", "127.0.0.1:"+port)
		if err != nil {
			log.Fatal(err)
		}
		go func() {
			for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
				go func() {
					defer client.Close()
					if service, err := net.Dial("unix", socket); err == nil {
						join(context.Background(), client, client, service, service)
					}
				}()
			}
		}()
	}
	fmt.Println()
	select {}
}
