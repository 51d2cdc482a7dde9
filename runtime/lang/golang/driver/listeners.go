//go:build go1.21

package driver

// This file finds the port of a service. It asks the process's own descriptors which of them listen, so it works for
// any framework, and never finds the port of another process.

import (
	"net"
	"os"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	// portVariable holds the port on which the host would like a service to listen.
	portVariable = "PORT"
	// pollInterval is the time between two looks at the descriptors.
	pollInterval = 500 * time.Microsecond

	// A service may open another port first, such as one for metrics. It then has shortGrace to open the wanted one,
	// or longGrace if it is known to have been told of that. One with a fixed port pays the first at every start.
	shortGrace = 3 * time.Millisecond
	longGrace  = 500 * time.Millisecond
)

// awaitListener waits until the process listens. It returns the address with the wanted port, or else the first.
func awaitListener(wantedPort string) *net.TCPAddr {
	var first *net.TCPAddr
	var firstSeen time.Time
	for {
		addresses := listeningAddresses()
		for _, address := range addresses {
			if strconv.Itoa(address.Port) == wantedPort {
				return address
			}
		}
		isFirst := func(address *net.TCPAddr) bool { return first != nil && address.Port == first.Port }
		switch {
		case slices.ContainsFunc(addresses, isFirst):
			if time.Since(firstSeen) >= graceFor(wantedPort) {
				return first
			}
		case len(addresses) > 0:
			// An earlier one has been closed again, as code does that only looks for a free port.
			first = addresses[0]
			firstSeen = time.Now()
		}
		time.Sleep(pollInterval)
	}
}

func graceFor(wantedPort string) time.Duration {
	worldLock.Lock()
	defer worldLock.Unlock()
	isRead := slices.Contains(uses, use{Kind: usesVariable, Name: portVariable})
	isArgument := slices.ContainsFunc(os.Args, func(arg string) bool { return strings.HasSuffix(arg, wantedPort) })
	if wantedPort != "" && (isRead || isArgument) {
		return longGrace
	}
	return shortGrace
}

// listeningAddresses returns those at which the process accepts TCP connections, in the order of their descriptors.
func listeningAddresses() []*net.TCPAddr {
	entries, err := os.ReadDir("/dev/fd")
	if err != nil {
		giveUp(err)
	}
	var descriptors []int
	for _, entry := range entries {
		if descriptor, err := strconv.Atoi(entry.Name()); err == nil {
			descriptors = append(descriptors, descriptor)
		}
	}
	slices.Sort(descriptors)
	var addresses []*net.TCPAddr
	for _, descriptor := range descriptors {
		if address := listeningAddress(descriptor); address != nil {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// listeningAddress returns the address at which to connect to a descriptor, or nil if that is no TCP listener.
func listeningAddress(descriptor int) *net.TCPAddr {
	accepts, err := syscall.GetsockoptInt(descriptor, syscall.SOL_SOCKET, syscall.SO_ACCEPTCONN)
	if err != nil || accepts == 0 {
		return nil
	}
	name, _ := syscall.Getsockname(descriptor) // it is nil if the socket has just been closed
	switch name := name.(type) {
	case *syscall.SockaddrInet4:
		return reachable(name.Addr[:], name.Port, net.IPv4(127, 0, 0, 1))
	case *syscall.SockaddrInet6:
		// A socket for both families is reached by IPv4, since a machine may have no IPv6 address.
		isOnlyV6, err := syscall.GetsockoptInt(descriptor, syscall.IPPROTO_IPV6, syscall.IPV6_V6ONLY)
		if err == nil && isOnlyV6 == 0 {
			return reachable(name.Addr[:], name.Port, net.IPv4(127, 0, 0, 1))
		}
		return reachable(name.Addr[:], name.Port, net.IPv6loopback)
	}
	return nil
}

// reachable returns the address to which a socket is bound, with loopback in place of "any address".
func reachable(bound net.IP, port int, loopback net.IP) *net.TCPAddr {
	if bound.IsUnspecified() {
		return &net.TCPAddr{IP: loopback, Port: port}
	}
	return &net.TCPAddr{IP: bound, Port: port}
}
