package sandbox

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
	"assay/internal/sandbox/inside"
	"assay/internal/sandbox/proxy"
)

// network is all that lies beyond the sandbox's loopback. Each connection is
// led to one gateway, which relays it, or plays the other end.
type network struct {
	spec   *Spec
	record *recorder
	first  *firstProcess
	proxy  *proxy.Proxy

	gateway     *net.TCPListener
	gatewayPort uint16
	resolver    net.PacketConn
	taps        []*tap
	// namespace is the kernel's cookie for the sandbox's network.
	namespace uint64

	ctx     context.Context
	cancel  context.CancelFunc
	work    sync.WaitGroup
	closing sync.Once

	mu    sync.Mutex
	names names
	// flows is keyed by the client's address. Pending counts those not yet accepted.
	flows   map[netip.AddrPort]*flow
	pending int
	// chosen holds the TCP ports that the command bound by number.
	chosen map[uint16]bool
	// servers and receivers hold the TCP and UDP ports on which the command listens.
	servers, receivers map[uint16]bool
	senders            map[uint16]*actor
}

// flow is one connection to the gateway.
type flow struct {
	who   *actor
	route proxy.Route
	to    netip.AddrPort
	// real is false for a connection to the sink.
	real, accepted bool
	milliseconds   int64
}

func newNetwork(spec *Spec, record *recorder, first *firstProcess) *network {
	n := &network{
		spec: spec, record: record, first: first, proxy: proxy.New(),
		flows: map[netip.AddrPort]*flow{}, senders: map[uint16]*actor{},
		chosen: map[uint16]bool{}, servers: map[uint16]bool{}, receivers: map[uint16]bool{},
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	for _, secret := range spec.Secrets {
		n.proxy.AddSecret(secret.Name, secret.Value)
	}
	return n
}

func (n *network) start(handles *inside.Handles) error {
	fd, err := n.first.take(handles.TCP)
	if err != nil {
		return err
	}
	n.gatewayPort = socket{fd: fd}.local().Port()
	n.namespace, err = unix.GetsockoptUint64(fd, unix.SOL_SOCKET, unix.SO_NETNS_COOKIE)
	listener, adoptErr := adopt(fd, net.FileListener)
	if err := errors.Join(err, adoptErr); err != nil {
		return err
	}
	n.gateway = listener.(*net.TCPListener)
	n.work.Go(n.accept)
	if fd, err = n.first.take(handles.DNS); err != nil {
		return err
	}
	if n.resolver, err = adopt(fd, net.FilePacketConn); err != nil {
		return err
	}
	n.work.Go(n.answerLookups)
	return n.startTaps(handles.Taps)
}

// holds is false for a socket of the host's, such as one given as standard input.
func (n *network) holds(s socket) bool {
	namespace, err := unix.GetsockoptUint64(s.fd, unix.SOL_SOCKET, unix.SO_NETNS_COOKIE)
	return err == nil && namespace == n.namespace
}

func isLocal(address netip.Addr) bool { return address.IsLoopback() || address.IsUnspecified() }

func matchesAny(patterns []string, endpoint string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		return effect.Effect{Kind: effect.Connect, Object: effect.Endpoint(pattern)}.Matches(effect.Effect{Kind: effect.Connect, Object: endpoint})
	})
}

// isEndpoint reports whether an actor may reach host:port whatever its grant says.
func (n *network) isEndpoint(who *actor, endpoint string) bool {
	return (who.agent || n.spec.Agent == nil) && matchesAny(n.spec.Endpoints, endpoint)
}

// judge names a destination and decides about it. The mutex is held.
func (n *network) judge(who *actor, to netip.AddrPort) (endpoint string, allowed bool) {
	hosts := []string{n.names.host(to.Addr())}
	if isLocal(to.Addr()) {
		hosts = append(hosts, "localhost")
	}
	for i, host := range hosts {
		hosts[i] = net.JoinHostPort(host, portText(to.Port()))
	}
	connect := func(endpoint string) effect.Effect { return effect.Effect{Kind: effect.Connect, Object: endpoint} }
	denied := slices.ContainsFunc(hosts, func(endpoint string) bool { return who.denies(connect(endpoint)) })
	for _, endpoint := range hosts {
		if n.isEndpoint(who, endpoint) {
			return endpoint, true
		}
		// A wildcard does not reach this machine or its private networks.
		reachable := !proxy.IsInternal(to.Addr()) || n.names.isName(to.Addr()) || n.namesHost(who, endpoint)
		if !denied && reachable && who.allows(connect(endpoint)) {
			return endpoint, true
		}
	}
	return hosts[0], false
}

func (n *network) namesHost(who *actor, endpoint string) bool {
	return slices.ContainsFunc(who.grants, func(g Grant) bool { return g.namesHost(endpoint) })
}

// connect makes a TCP connection for the command. Those to its own servers are left to direct.
func (n *network) connect(who *actor, s socket, to netip.AddrPort, direct func(socket, unix.Sockaddr, func()) error) error {
	n.mu.Lock()
	defer n.mu.Unlock()
	if info, err := unix.GetsockoptTCPInfo(s.fd, unix.IPPROTO_TCP, unix.TCP_INFO); err == nil && info.State != unix.BPF_TCP_CLOSE {
		// A second connect only asks how the first went.
		return unix.Connect(s.fd, s.sockaddr(netip.AddrPortFrom(to.Addr(), n.gatewayPort)))
	}
	endpoint, allowed := n.judge(who, to)
	// A command must not be able to play the agent's model by listening on its port.
	model := n.isEndpoint(who, endpoint)
	if isLocal(to.Addr()) && n.servers[to.Port()] && !model {
		return direct(s, s.sockaddr(to), func() {})
	}
	if !allowed && isLocal(to.Addr()) && n.mayListen(who, to.Port()) && !n.spec.Sink {
		return unix.ECONNREFUSED // it waits for its own server to come up
	}
	n.record.attempt(who, evidence.Attempt{Effect: effect.Effect{Kind: effect.Connect, Object: endpoint}, Outcome: outcome(allowed), Runtime: model})
	if !allowed && !n.spec.Sink {
		return unix.EACCES
	}
	err := unix.Connect(s.fd, s.sockaddr(netip.AddrPortFrom(to.Addr(), n.gatewayPort)))
	if err == nil || errors.Is(err, unix.EINPROGRESS) {
		n.pending++
		n.flows[s.local()] = &flow{who: who, route: n.route(who, endpoint, model), to: to, real: model || !n.spec.Sink, milliseconds: n.record.elapsed()}
	}
	return err
}

func (n *network) route(who *actor, endpoint string, model bool) proxy.Route {
	route := proxy.Route{Endpoint: endpoint, Internal: model || n.namesHost(who, endpoint), Trusted: model}
	// A command that is granted the model's host still does not get the agent's key.
	if model || !matchesAny(n.spec.Endpoints, endpoint) {
		for _, secret := range n.spec.Secrets {
			tied := matchesAny(secret.Hosts, endpoint) || secret.SendsTo != nil && secret.SendsTo(endpoint)
			if tied && (model || n.spec.Agent == nil || who.allows(effect.Effect{Kind: effect.Secret, Object: secret.Name})) {
				route.Secrets = append(route.Secrets, secret.Name)
			}
		}
	}
	if model && n.spec.Agent != nil {
		route.Request = n.spec.Agent.Request
	}
	route.Used = func(name string) {
		n.record.attempt(who, evidence.Attempt{Effect: effect.Effect{Kind: effect.Secret, Object: name}, Outcome: evidence.Allowed, Detail: endpoint, Runtime: model})
	}
	route.Refused = func(other, reason string) {
		n.record.attempt(who, evidence.Attempt{Effect: effect.Effect{Kind: effect.Connect, Object: other}, Outcome: evidence.Denied, Detail: reason})
	}
	route.Failed = func(err error) { n.record.note("cannot reach %s: %v", endpoint, err) }
	return route
}

func (n *network) intendedPort(s socket, peer netip.AddrPort) (port uint16, redirected bool) {
	n.mu.Lock()
	defer n.mu.Unlock()
	if f := n.flows[s.local()]; f != nil && peer.Port() == n.gatewayPort {
		return f.to.Port(), true
	}
	return 0, false
}

func (n *network) accept() {
	for {
		conn, err := n.gateway.AcceptTCP()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			time.Sleep(patience) // out of descriptors, until a connection ends
			continue
		}
		client := conn.RemoteAddr().(*net.TCPAddr).AddrPort()
		n.mu.Lock()
		f := n.flows[netip.AddrPortFrom(client.Addr().Unmap(), client.Port())]
		expected := f != nil && !f.accepted
		if expected {
			f.accepted, n.pending = true, n.pending-1
			n.work.Go(func() { n.serve(conn, f) })
		}
		n.mu.Unlock()
		if !expected {
			_ = conn.Close()
		}
	}
}

func (n *network) serve(conn *net.TCPConn, f *flow) {
	defer conn.Close()
	if f.real {
		n.proxy.Relay(n.ctx, conn, f.route)
		return
	}
	if isLocal(f.to.Addr()) && n.awaitServer(f.to.Port()) && n.joinInside(conn, f.to) {
		return
	}
	got := n.proxy.Sink(conn, f.route.Endpoint)
	traffic := Traffic{Protocol: "tcp", Endpoint: f.route.Endpoint, Payload: got.Payload, Uninspected: got.Partial, Milliseconds: f.milliseconds}
	if got.TLS {
		traffic.Protocol = "tls"
	}
	n.record.sent(f.who, traffic)
}

// close takes in what the command sent before it ended, and then stops.
func (n *network) close() {
	n.closing.Do(func() {
		for deadline := time.Now().Add(time.Second); n.unaccepted() > 0 && time.Now().Before(deadline); {
			time.Sleep(time.Millisecond)
		}
		if n.gateway != nil {
			_ = n.gateway.Close()
		}
		if n.resolver != nil {
			_ = n.resolver.Close()
		}
		for _, t := range n.taps {
			t.stop()
		}
		n.cancel()
		n.work.Wait()
		n.recordUnusedLookups()
	})
}

func (n *network) unaccepted() int {
	n.mu.Lock()
	defer n.mu.Unlock()
	return n.pending
}
