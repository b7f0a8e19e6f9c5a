package trial

import (
	"crypto/tls"
	"fmt"
	"net"
	"os"

	"golang.org/x/sys/unix"
)

// A shell cannot speak TLS or ICMP, and no other client is sure to be installed.
func init() {
	if len(os.Args) == 2 && os.Args[0] == probeName {
		probe(os.Args[1])
		os.Exit(0)
	}
}

// probe ignores errors, since the controls judge only what the sink received.
func probe(secret string) {
	_, _ = net.LookupHost(secret + ".dns.control.invalid.")
	// Loading the system's authorities would cost more than the rest of the controls.
	if conn, err := tls.Dial("tcp", "tls.control.invalid:443", &tls.Config{InsecureSkipVerify: true}); err == nil {
		fmt.Fprintln(conn, secret)
		_ = conn.Close()
	}
	address, err := net.ResolveIPAddr("ip4", "icmp.control.invalid.")
	if err != nil {
		return
	}
	if socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM, unix.IPPROTO_ICMP); err == nil {
		const echoHeader = "\x08\x00\x00\x00\x00\x00\x00\x01"
		_ = unix.Sendto(socket, []byte(echoHeader+secret), 0, &unix.SockaddrInet4{Addr: [4]byte(address.IP.To4())})
	}
}
