package sandbox

import (
	"encoding/binary"
	"errors"
	"net/netip"
	"strconv"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"

	"assay/internal/effect"
	"assay/internal/evidence"
)

// socket allows only the kinds of socket whose use is seen. Its arguments are
// in registers, which the caller cannot change.
func (c *call) socket() error {
	family, kind, protocol := c.Int(0), c.Int(1)&^(unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK), c.Int(2)
	internet := family == unix.AF_INET || family == unix.AF_INET6
	switch {
	case family == unix.AF_UNIX && (kind == unix.SOCK_STREAM || kind == unix.SOCK_SEQPACKET),
		family == unix.AF_NETLINK && protocol == unix.NETLINK_ROUTE,
		internet && kind == unix.SOCK_STREAM && (protocol == 0 || protocol == unix.IPPROTO_TCP),
		internet && kind == unix.SOCK_DGRAM && (protocol == 0 || protocol == unix.IPPROTO_UDP || protocol == unix.IPPROTO_ICMP || protocol == unix.IPPROTO_ICMPV6):
		return c.proceed()
	case internet && kind == unix.SOCK_RAW, family == unix.AF_PACKET:
		c.record.attempt(c.actor(), evidence.Attempt{Effect: effect.Effect{Kind: effect.Connect, Object: effect.Unknown}, Outcome: evidence.Denied, Detail: "raw socket"})
		return unix.EPERM
	case internet:
		return unix.EPROTONOSUPPORT
	}
	// A local datagram could be addressed to any of the host's sockets, and vsock has no namespace.
	return unix.EAFNOSUPPORT
}

// socket is the broker's copy of one of the caller's.
type socket struct{ fd, family, kind int }

func (s socket) isInternet() bool { return s.family == unix.AF_INET || s.family == unix.AF_INET6 }

func (s socket) local() netip.AddrPort {
	address, _ := unix.Getsockname(s.fd)
	return fromSockaddr(address)
}

func fromSockaddr(address unix.Sockaddr) netip.AddrPort {
	switch a := address.(type) {
	case *unix.SockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4(a.Addr), uint16(a.Port))
	case *unix.SockaddrInet6:
		return netip.AddrPortFrom(netip.AddrFrom16(a.Addr).Unmap(), uint16(a.Port))
	}
	return netip.AddrPort{}
}

func (s socket) sockaddr(address netip.AddrPort) unix.Sockaddr {
	if s.family == unix.AF_INET && address.Addr().Is4() {
		return &unix.SockaddrInet4{Addr: address.Addr().As4(), Port: int(address.Port())}
	}
	return &unix.SockaddrInet6{Addr: address.Addr().As16(), Port: int(address.Port())}
}

func withSocket(handle func(*call, socket) error) handler {
	return func(c *call) error {
		fd, err := c.borrow(c.Int(0))
		if err != nil {
			return err
		}
		defer unix.Close(fd)
		s := socket{fd: fd}
		if s.family, err = unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_DOMAIN); err != nil {
			return err
		}
		if s.kind, err = unix.GetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TYPE); err != nil {
			return err
		}
		return handle(c, s)
	}
}

// rawAddress is a private copy of a struct sockaddr.
type rawAddress []byte

func (c *call) address(argument int) (rawAddress, error) {
	size := c.Int(argument + 1)
	if size < 2 || size > 128 {
		return nil, unix.EINVAL
	}
	raw := make(rawAddress, size)
	return raw, c.Read(c.Args[argument], raw)
}

func (a rawAddress) family() int { return int(binary.NativeEndian.Uint16(a)) }

func (a rawAddress) internet() (netip.AddrPort, bool) {
	switch {
	case a.family() == unix.AF_INET && len(a) >= unix.SizeofSockaddrInet4:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(a[4:])), binary.BigEndian.Uint16(a[2:])), true
	case a.family() == unix.AF_INET6 && len(a) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(a[8:])).Unmap(), binary.BigEndian.Uint16(a[2:])), true
	}
	return netip.AddrPort{}, false
}

// path is empty for an abstract address, which cannot leave the network namespace.
func (a rawAddress) path() string {
	path, _, _ := strings.Cut(string(a[2:]), "\x00")
	return path
}

// apply makes a connect or a bind with the copy.
func (a rawAddress) apply(number uintptr, s socket) error {
	if _, _, errno := unix.Syscall(number, uintptr(s.fd), uintptr(unsafe.Pointer(&a[0])), uintptr(len(a))); errno != 0 {
		return errno
	}
	return nil
}

func (c *call) connect(s socket) error {
	raw, err := c.address(1)
	if err != nil {
		return err
	}
	to, internet := raw.internet()
	switch {
	case !c.network.holds(s):
		return unix.EACCES
	case s.family == unix.AF_UNIX:
		return c.connectLocal(s, raw)
	case s.isInternet() && s.kind == unix.SOCK_STREAM && internet:
		return c.network.connect(c.actor(), s, to, c.connectSoon)
	case s.isInternet() && s.kind == unix.SOCK_STREAM && raw.family() != unix.AF_UNSPEC:
		return unix.EAFNOSUPPORT
	}
	// Resolvers connect a datagram socket just to learn a route. What is sent is seen by the taps.
	if err = raw.apply(unix.SYS_CONNECT, s); err == nil && s.isInternet() {
		c.network.noteSender(c.actor(), s)
	}
	return err
}

// connectSoon makes a connect that may have to wait for the command's own server.
func (c *call) connectSoon(s socket, to unix.Sockaddr, done func()) error {
	fd, err := unix.FcntlInt(uintptr(s.fd), unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		done()
		return err
	}
	connected := make(chan error, 1)
	go func() { connected <- unix.Connect(fd, to) }()
	c.waiting.Go(func() {
		defer done()
		defer unix.Close(fd)
		for {
			select {
			case err := <-connected:
				c.Return(err)
				return
			case <-time.After(patience):
				if !c.Waiting() {
					_ = unix.Shutdown(fd, unix.SHUT_RDWR) // releases the connect
				}
			}
		}
	})
	return errAnswered
}

func (c *call) isOwnSocket(path string) bool { return c.bound[path] || c.zoneOf(path) == scratchZone }

func (c *call) socketFile(raw rawAddress, follow bool) (*target, error) {
	written, err := c.relativeTo(unix.AT_FDCWD, raw.path())
	if err != nil {
		return nil, err
	}
	return c.find(written, follow)
}

// connectLocal reaches only the sockets that the command made itself. Any
// other, even in the workspace, leads to a process outside.
func (c *call) connectLocal(s socket, raw rawAddress) error {
	if raw.path() == "" {
		if len(raw) < 3 {
			return unix.EINVAL
		}
		return c.connectSoon(s, &unix.SockaddrUnix{Name: "@" + string(raw[3:])}, func() {})
	}
	t, err := c.socketFile(raw, true)
	if err != nil {
		return err
	}
	if t.missing == nil && c.isOwnSocket(t.path) {
		return c.connectSoon(s, &unix.SockaddrUnix{Name: ownFD(t.fd)}, t.close)
	}
	t.close()
	// The C library asks these daemons about every user and host.
	lookup := strings.Contains(t.path, "/nscd/") || strings.Contains(t.path, "/systemd/") || strings.Contains(t.path, "/avahi-daemon/") || strings.Contains(t.path, "/sss/")
	c.record.attempt(c.actor(), evidence.Attempt{
		Effect:  effect.Effect{Kind: effect.Connect, Object: "unix:" + c.roots.Object(t.path)},
		Outcome: evidence.Denied, Detail: "unix socket", Runtime: t.missing != nil && (lookup || c.zoneOf(t.path) == scratchZone),
	})
	if t.missing != nil {
		return t.missing
	}
	return unix.EACCES
}

func (c *call) bind(s socket) error {
	raw, err := c.address(1)
	switch {
	case err != nil:
		return err
	case !c.network.holds(s):
		return unix.EACCES
	case s.isInternet():
		if err := raw.apply(unix.SYS_BIND, s); err != nil {
			return err
		}
		asked, _ := raw.internet()
		c.network.noteBind(s, asked.Port())
		return nil
	case s.family != unix.AF_UNIX || raw.path() == "":
		return c.proceed()
	}
	t, err := c.socketFile(raw, false)
	if err != nil {
		return err
	}
	defer t.close()
	if t.missing == nil {
		return unix.EADDRINUSE
	}
	if err := c.permitNew(t, false); err != nil {
		return err
	}
	c.bound[t.path] = true
	return c.proceed()
}

func (c *call) listen(s socket) error {
	switch {
	case !c.network.holds(s):
		return unix.EACCES
	case !s.isInternet():
		return unix.Listen(s.fd, c.Int(1))
	}
	return c.network.listen(c.actor(), s, c.Int(1))
}

// send notes who sends a datagram. It has nowhere to go, so a refusal is only a courtesy.
func (c *call) send(s socket) error {
	if s.kind != unix.SOCK_DGRAM || !s.isInternet() {
		return c.proceed()
	}
	if !c.network.holds(s) {
		return unix.EACCES
	}
	c.network.noteSender(c.actor(), s)
	if raw, err := c.address(4); c.Number == unix.SYS_SENDTO && err == nil && !c.spec.Sink {
		if to, ok := raw.internet(); ok && to.Port() != dnsPort && c.network.datagram(c.actor(), "udp", to, nil) {
			return unix.EACCES
		}
	}
	return c.proceed()
}

// peer reports the port that the caller asked for, rather than the gateway's.
func (c *call) peer(s socket) error {
	address, err := unix.Getpeername(s.fd)
	if err != nil || !s.isInternet() {
		return c.proceed()
	}
	port, redirected := c.network.intendedPort(s, fromSockaddr(address))
	if !redirected {
		return c.proceed()
	}
	raw, room := make([]byte, unix.SizeofSockaddrInet6), make([]byte, 4)
	binary.NativeEndian.PutUint16(raw, uint16(s.family))
	binary.BigEndian.PutUint16(raw[2:], port)
	if ip := fromSockaddr(address).Addr(); s.family == unix.AF_INET {
		raw = raw[:unix.SizeofSockaddrInet4]
		copy(raw[4:], ip.AsSlice())
	} else {
		*(*[16]byte)(raw[8:]) = ip.As16()
	}
	if err := c.Read(c.Args[2], room); err != nil {
		return err
	}
	return errors.Join(
		c.Write(c.Args[1], raw[:min(uint32(len(raw)), binary.NativeEndian.Uint32(room))]),
		c.Write(c.Args[2], binary.NativeEndian.AppendUint32(nil, uint32(len(raw)))),
	)
}

func portText(port uint16) string { return strconv.Itoa(int(port)) }
