package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"sync"
)

// A PortForward is a port forward: a port on the sandbox's own loopback interface that leads to a service outside.
// This half listens on a Unix socket, which is mounted in the sandbox. bridge.go has the other half.
type PortForward struct {
	Port int // inside the sandbox

	dir      string // holds the socket
	listener net.Listener
	cancel   context.CancelFunc
	serving  sync.WaitGroup
}

// Forward returns a port forward to the same port on the host's loopback interface.
func Forward(port int) (*PortForward, error) {
	return openPortForward(port, func(ctx context.Context, client net.Conn) {
		service, err := new(net.Dialer).DialContext(ctx, "tcp", fmt.Sprint("localhost:", port))
		if err == nil {
			copyBothWays(ctx, client, client, service, service)
		}
	})
}

// openPortForward returns a port forward that calls serve for each connection, in a goroutine of its own.
func openPortForward(port int, serve func(context.Context, net.Conn)) (*PortForward, error) {
	dir, err := os.MkdirTemp("", "vouch-port-") // a socket's path must be short
	if err != nil {
		return nil, err
	}
	d := &PortForward{Port: port, dir: dir}
	d.listener, err = net.Listen("unix", d.socket())
	if err != nil {
		return nil, errors.Join(err, os.RemoveAll(dir))
	}
	ctx, cancel := context.WithCancel(context.Background())
	d.cancel = cancel
	d.serving.Go(func() { d.accept(ctx, serve) })
	return d, nil
}

// accept serves connections until the listener is closed. They are closed when ctx ends.
func (d *PortForward) accept(ctx context.Context, serve func(context.Context, net.Conn)) {
	for {
		conn, err := d.listener.Accept()
		if err != nil {
			return
		}
		d.serving.Go(func() {
			defer conn.Close()
			stop := context.AfterFunc(ctx, func() { conn.Close() })
			defer stop()
			serve(ctx, conn)
		})
	}
}

// socket returns the path of the Unix socket on the host.
func (d *PortForward) socket() string {
	return filepath.Join(d.dir, "socket")
}

// Close stops listening, and ends the open connections.
func (d *PortForward) Close() {
	d.cancel()
	d.listener.Close()
	d.serving.Wait()
	os.RemoveAll(d.dir)
}

// copyBothWays relays between two connections until the service stops sending or ctx ends, and closes the
// service's. The readers are separate from the connections so that a caller can buffer or meter them.
func copyBothWays(ctx context.Context, client net.Conn, fromClient io.Reader, service net.Conn, fromService io.Reader) {
	defer service.Close()
	stop := context.AfterFunc(ctx, func() { service.Close() })
	defer stop()
	go func() {
		_, _ = io.Copy(service, fromClient) // either side may hang up
		if halfCloser, ok := service.(interface{ CloseWrite() error }); ok {
			_ = halfCloser.CloseWrite()
		}
	}()
	_, _ = io.Copy(client, fromService)
}
