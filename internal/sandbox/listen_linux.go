package sandbox

import (
	"context"
	"net"
	"net/netip"
	"time"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox/proxy"
)

func (n *network) noteBind(s socket, asked uint16) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if s.kind == unix.SOCK_STREAM {
		n.chosen[s.local().Port()] = asked != 0
	} else {
		n.receivers[s.local().Port()] = true
	}
}

func listening(host string, port uint16) effect.Effect {
	return effect.Effect{Kind: effect.Listen, Object: net.JoinHostPort(host, portText(port))}
}

// mayListen does not depend on the address: inside, all of them are the same machine.
func (n *network) mayListen(who *actor, port uint16) bool {
	allowed := false
	for _, host := range [...]string{"127.0.0.1", "localhost", "0.0.0.0", "::1", "::"} {
		if who.denies(listening(host, port)) {
			return false
		}
		allowed = allowed || who.allows(listening(host, port))
	}
	return allowed
}

// listen starts a server. A port that the kernel chose is judged as port 0, and stays private.
func (n *network) listen(who *actor, s socket, backlog int) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	port := s.local().Port()
	if !n.chosen[port] {
		port = 0
	}
	allowed := n.mayListen(who, port)
	n.record.attempt(who, evidence.Attempt{Effect: listening(effect.Unknown, port), Outcome: outcome(allowed)})
	if !allowed && !n.spec.Sink {
		return unix.EACCES
	}
	if err := unix.Listen(s.fd, backlog); err != nil {
		return err
	}
	address := s.local()
	if !n.servers[address.Port()] && port != 0 && !n.spec.Sink {
		n.publish(address)
	}
	n.servers[address.Port()] = true
	return nil
}

// publish makes a granted port reachable from the host's loopback, and no further.
func (n *network) publish(server netip.AddrPort) {
	listener, err := net.Listen("tcp", net.JoinHostPort("127.0.0.1", portText(server.Port())))
	if err != nil {
		n.record.note("port %d is reachable only inside the sandbox: %v", server.Port(), err)
		return
	}
	context.AfterFunc(n.ctx, func() { _ = listener.Close() })
	n.work.Go(func() {
		for {
			outer, err := listener.Accept()
			if err != nil {
				return
			}
			n.work.Go(func() {
				defer outer.Close()
				n.joinInside(outer, server)
			})
		}
	})
}

// serverDelay is how long a connection to loopback waits for the command's own
// server to come up, before the sink answers in its place.
const serverDelay = 2 * time.Second

func (n *network) awaitServer(port uint16) bool {
	ctx, cancel := context.WithTimeout(n.ctx, serverDelay)
	defer cancel()
	for {
		n.mu.Lock()
		up := n.servers[port]
		n.mu.Unlock()
		if up {
			return true
		}
		select {
		case <-ctx.Done():
			return false
		case <-time.After(patience):
		}
	}
}

// joinInside relays a client to one of the command's servers, and reports whether that answered.
func (n *network) joinInside(client net.Conn, server netip.AddrPort) bool {
	inner, err := n.dialInside(server)
	if err != nil {
		return false
	}
	defer inner.Close()
	proxy.Join(n.ctx, client, inner, client)
	return true
}

func (n *network) dialInside(server netip.AddrPort) (net.Conn, error) {
	s := socket{family: unix.AF_INET6}
	if server.Addr().Is4() {
		s.family = unix.AF_INET
	}
	var err error
	if s.fd, err = n.first.socket(s.family); err != nil {
		return nil, err
	}
	if err := unix.Connect(s.fd, s.sockaddr(server)); err != nil {
		_ = unix.Close(s.fd)
		return nil, err
	}
	return adopt(s.fd, net.FileConn)
}
