package inside

import (
	"encoding/binary"
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/unix"
)

// buildNetwork makes every address local, in a namespace with no way out, and
// opens the sockets on which the supervisor will answer.
func buildNetwork(handles *Handles) error {
	rtnetlink, err := unix.Socket(unix.AF_NETLINK, unix.SOCK_RAW|unix.SOCK_CLOEXEC, unix.NETLINK_ROUTE)
	if err != nil {
		return err
	}
	defer unix.Close(rtnetlink)
	const loopback = 1 // the index of a new namespace's only interface
	route := func(family uint8) error {
		return request(rtnetlink, unix.RTM_NEWROUTE,
			unix.RtMsg{Family: family, Table: unix.RT_TABLE_LOCAL, Protocol: unix.RTPROT_BOOT, Scope: unix.RT_SCOPE_HOST, Type: unix.RTN_LOCAL},
			unix.RtAttr{Len: 8, Type: unix.RTA_OIF}, uint32(loopback))
	}
	err = errors.Join(
		request(rtnetlink, unix.RTM_SETLINK, unix.IfInfomsg{Index: loopback, Flags: unix.IFF_UP, Change: unix.IFF_UP}),
		// With only a loopback address, resolvers would conclude that there is no IPv4.
		request(rtnetlink, unix.RTM_NEWADDR, unix.IfAddrmsg{Family: unix.AF_INET, Prefixlen: 32, Index: loopback},
			unix.RtAttr{Len: 8, Type: unix.IFA_LOCAL}, [4]byte{198, 18, 0, 0}),
		route(unix.AF_INET),
	)
	if err != nil {
		return err
	}
	hasIPv6 := route(unix.AF_INET6) == nil

	if handles.TCP, err = serve(hasIPv6, unix.SOCK_STREAM, 0); err != nil {
		return err
	}
	if err := unix.Listen(handles.TCP, unix.SOMAXCONN); err != nil {
		return err
	}
	if handles.DNS, err = serve(hasIPv6, unix.SOCK_DGRAM, 53); err != nil {
		return err
	}
	kinds := [][2]int{{unix.AF_INET, unix.IPPROTO_UDP}, {unix.AF_INET, unix.IPPROTO_ICMP}}
	if hasIPv6 {
		kinds = append(kinds, [2]int{unix.AF_INET6, unix.IPPROTO_UDP}, [2]int{unix.AF_INET6, unix.IPPROTO_ICMPV6})
	}
	for _, kind := range kinds {
		fd, err := unix.Socket(kind[0], unix.SOCK_RAW|unix.SOCK_CLOEXEC, kind[1])
		if err != nil {
			return err
		}
		handles.Taps = append(handles.Taps, fd)
	}
	return nil
}

// openPorts lets the command, which has no capabilities, bind any port and send pings.
func openPorts(proc string) {
	// Where a container keeps these read-only, the attempts are still recorded.
	_ = os.WriteFile(proc+"/sys/net/ipv4/ping_group_range", fmt.Appendf(nil, "%d %[1]d", os.Getgid()), 0)
	_ = os.WriteFile(proc+"/sys/net/ipv4/ip_unprivileged_port_start", []byte("0"), 0)
}

func serve(hasIPv6 bool, kind, port int) (int, error) {
	family, address := unix.AF_INET, unix.Sockaddr(&unix.SockaddrInet4{Port: port})
	if hasIPv6 {
		family, address = unix.AF_INET6, &unix.SockaddrInet6{Port: port}
	}
	fd, err := unix.Socket(family, kind|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return 0, err
	}
	return fd, unix.Bind(fd, address)
}

// request sends one rtnetlink message. A netlink library would bring in package
// net, and with it most of the program's initialisation.
func request(fd int, kind uint16, parts ...any) error {
	header := unix.NlMsghdr{Len: unix.SizeofNlMsghdr, Type: kind, Flags: unix.NLM_F_REQUEST | unix.NLM_F_ACK | unix.NLM_F_CREATE}
	for _, part := range parts {
		header.Len += uint32(binary.Size(part))
	}
	var message []byte
	for _, part := range append([]any{header}, parts...) {
		message, _ = binary.Append(message, binary.NativeEndian, part) // each part has a fixed size
	}
	if _, err := unix.Write(fd, message); err != nil {
		return err
	}
	reply := make([]byte, 256)
	if _, err := unix.Read(fd, reply); err != nil {
		return err
	}
	if code := int32(binary.NativeEndian.Uint32(reply[unix.SizeofNlMsghdr:])); code != 0 {
		return unix.Errno(-code)
	}
	return nil
}
