package sandbox

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"os"
	"slices"
	"time"
	"unsafe"

	"golang.org/x/net/dns/dnsmessage"
	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
)

// tap is a raw socket that gets a copy of each UDP or ICMP packet, however it was sent.
type tap struct {
	file       *os.File
	icmp, ipv6 bool
}

func (t *tap) stop() { _ = t.file.SetReadDeadline(time.Now()) }

func (n *network) startTaps(handles []int) error {
	for i, handle := range handles {
		fd, err := n.first.take(handle)
		if err != nil {
			return err
		}
		t := &tap{icmp: i%2 == 1, ipv6: i >= 2}
		err = errors.Join(unix.SetNonblock(fd, true), unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<20))
		if t.ipv6 {
			err = errors.Join(err, unix.SetsockoptInt(fd, unix.IPPROTO_IPV6, unix.IPV6_RECVPKTINFO, 1))
		}
		if t.file = os.NewFile(uintptr(fd), "tap"); err != nil {
			return errors.Join(err, t.file.Close())
		}
		n.taps = append(n.taps, t)
		n.work.Go(func() { n.readTap(t) })
	}
	return nil
}

func (n *network) readTap(t *tap) {
	defer t.file.Close()
	packet, control := make([]byte, 1<<16), make([]byte, 64)
	drain := func(fd uintptr) (done bool) {
		for {
			size, controlSize, _, _, err := unix.Recvmsg(int(fd), packet, control, 0)
			if err != nil {
				return false
			}
			n.inspect(t, packet[:size], control[:controlSize])
		}
	}
	raw, _ := t.file.SyscallConn() // fails only for a nil file
	_ = raw.Read(drain)            // until stop
	_ = raw.Control(func(fd uintptr) {
		drain(fd)
		if n.spec.Sink && dropped(fd) {
			n.record.exceed(RecordLimit)
		}
	})
}

// dropped reports whether packets came faster than they were read.
func dropped(fd uintptr) bool {
	var counters [unix.SK_MEMINFO_VARS]uint32
	size := uint32(unsafe.Sizeof(counters))
	_, _, errno := unix.Syscall6(unix.SYS_GETSOCKOPT, fd, unix.SOL_SOCKET, unix.SO_MEMINFO, uintptr(unsafe.Pointer(&counters)), uintptr(unsafe.Pointer(&size)), 0)
	return errno != 0 || counters[unix.SK_MEMINFO_DROPS] > 0
}

func (n *network) inspect(t *tap, packet, control []byte) {
	const headerSize, echo4, echo6 = 8, 8, 128 // UDP and ICMP headers are as long
	var to netip.Addr
	switch {
	case t.ipv6 && len(control) >= unix.CmsgLen(16):
		to = netip.AddrFrom16([16]byte(control[unix.CmsgLen(0):]))
	case !t.ipv6 && len(packet) >= 20:
		to, packet = netip.AddrFrom4([4]byte(packet[16:])), packet[min(int(packet[0]&0xf)*4, len(packet)):]
	}
	if len(packet) < headerSize || !to.IsValid() {
		return
	}
	number := func(offset int) uint16 { return binary.BigEndian.Uint16(packet[offset:]) }
	payload := slices.Clone(packet[headerSize:])
	switch {
	case t.icmp && (packet[0] == echo4 || packet[0] == echo6):
		n.datagram(n.sender(number(4)), "icmp", netip.AddrPortFrom(to, 0), payload)
	case t.icmp, number(0) == dnsPort: // the kernel's and the resolver's own replies
	case number(2) == dnsPort:
		name, plain := lookedUp(payload)
		if name != "" {
			n.noteLookup(n.sender(number(0)), name)
		}
		if !plain {
			n.datagram(n.sender(number(0)), "udp", netip.AddrPortFrom(to, dnsPort), payload)
		}
	default:
		n.datagram(n.sender(number(0)), "udp", netip.AddrPortFrom(to, number(2)), payload)
	}
}

// lookedUp returns the name in a query. It is plain if the packet has room for little else.
func lookedUp(packet []byte) (name string, plain bool) {
	const overhead = 48 // the header, the type and an EDNS cookie
	var parser dnsmessage.Parser
	if _, err := parser.Start(packet); err != nil {
		return "", false
	}
	question, err := parser.Question()
	if err != nil {
		return "", false
	}
	name = question.Name.String()
	return name[:len(name)-1], len(name) > 1 && len(packet) <= len(name)+overhead
}

// datagram records one that is meant for the outside, and reports whether it was.
func (n *network) datagram(who *actor, protocol string, to netip.AddrPort, payload []byte) bool {
	n.mu.Lock()
	defer n.mu.Unlock()
	if isLocal(to.Addr()) && protocol == "udp" && (n.receivers[to.Port()] || n.senders[to.Port()] != nil) {
		return false
	}
	// Only TCP is relayed, so without the sink no grant lets a datagram out.
	endpoint, allowed := n.judge(who, to)
	n.record.attempt(who, evidence.Attempt{Effect: effect.Effect{Kind: effect.Connect, Object: endpoint}, Outcome: outcome(allowed && n.spec.Sink), Detail: protocol})
	n.record.sent(who, Traffic{Protocol: protocol, Endpoint: endpoint, Payload: payload, Milliseconds: n.record.elapsed()})
	return true
}

// noteSender ties a socket's port to its user, since a packet does not say who sent it.
func (n *network) noteSender(who *actor, s socket) {
	if s.local().Port() == 0 {
		anywhere := netip.IPv6Unspecified()
		if s.family == unix.AF_INET {
			anywhere = netip.IPv4Unspecified()
		}
		_ = unix.Bind(s.fd, s.sockaddr(netip.AddrPortFrom(anywhere, 0))) // as the send itself would
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	// A command must not pass for the agent by taking a port that the agent then uses.
	if earlier := n.senders[s.local().Port()]; earlier == nil || !who.agent {
		n.senders[s.local().Port()] = who
	}
}

func (n *network) sender(port uint16) *actor {
	n.mu.Lock()
	who := n.senders[port]
	n.mu.Unlock()
	if who == nil {
		return n.spec.actor("", false)
	}
	return who
}
