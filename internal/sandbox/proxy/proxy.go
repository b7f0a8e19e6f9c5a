// Package proxy is the far end of a sandbox's connections. It relays those that
// are granted, adds secrets to their requests, and plays the server for the rest.
package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"slices"
	"sync"
	"time"

	"assay/internal/effect"
)

// Proxy serves one run.
type Proxy struct {
	authority func() (*authority, error)
	roots     func() *x509.CertPool
	secrets   map[string]secret
}

// New returns a proxy that has done no work yet.
func New() *Proxy {
	return &Proxy{authority: sync.OnceValues(newAuthority), roots: sync.OnceValue(upstreamRoots), secrets: map[string]secret{}}
}

// Route is a granted connection.
type Route struct {
	// Endpoint is host:port.
	Endpoint string
	// Internal lets a name lead to a private network. Trusted lets it lead
	// anywhere, and lets secrets travel in whichever way the client chose.
	Internal, Trusted bool
	// Secrets names those that may be sent there.
	Secrets []string
	// Request, if set, sees the body of each request.
	Request func(body []byte)

	// Used is told of each secret that was sent.
	Used func(name string)
	// Refused is told of a destination that the client tried to reach through this one.
	Refused func(endpoint, reason string)
	// Failed is told why the host could not be reached.
	Failed func(error)
}

// agrees reports whether the host that a client names is the one it connected
// to. Otherwise any site behind the same address would be reachable.
func (r Route) agrees(named, where string) bool {
	host, port := effect.SplitEndpoint(r.Endpoint)
	other, _ := effect.SplitEndpoint(named)
	if named == "" || other == host || isLoopback(host) && isLoopback(other) {
		return true
	}
	r.Refused(net.JoinHostPort(other, port), "named in the "+where+" of a connection to "+r.Endpoint)
	return false
}

// peeked is a connection whose first bytes can be looked at.
type peeked struct {
	net.Conn
	reader io.Reader
}

func (c peeked) Read(data []byte) (int, error) { return c.reader.Read(data) }

const tlsHandshake = 0x16

func startsTLS(reader *bufio.Reader) bool {
	first, err := reader.Peek(1)
	return err == nil && first[0] == tlsHandshake
}

// startsHTTP looks only at what has arrived already.
func startsHTTP(reader *bufio.Reader) bool {
	_, _ = reader.Peek(1) // an error leaves nothing buffered
	start, _ := reader.Peek(reader.Buffered())
	method, _, found := bytes.Cut(start, []byte(" "))
	return found && slices.Contains([]string{"GET", "HEAD", "POST", "PUT", "PATCH", "DELETE", "OPTIONS", "CONNECT"}, string(method)) &&
		(bytes.Contains(start, []byte(" HTTP/1.")) || !bytes.Contains(start, []byte("\n")))
}

// Relay connects a client to the real host. TLS stays unopened unless a secret must be added.
func (p *Proxy) Relay(ctx context.Context, client net.Conn, route Route) {
	// What a client sent just before it ended still gets a moment to arrive.
	ctx, cancel := outlast(ctx, 200*time.Millisecond)
	defer cancel()
	defer context.AfterFunc(ctx, func() { _ = client.Close() })()
	if len(route.Secrets) > 0 || route.Request != nil {
		p.intercept(ctx, client, route)
		return
	}
	// The server may speak first, so it is dialled before the client's first words are checked.
	server, err := route.dial(ctx)
	if err != nil {
		route.report(ctx, err)
		return
	}
	defer server.Close()
	Join(ctx, client, server, &checked{open: func() io.Reader { return route.checkOpening(client) }})
}

func outlast(parent context.Context, grace time.Duration) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(context.WithoutCancel(parent))
	stop := context.AfterFunc(parent, func() { time.AfterFunc(grace, cancel) })
	return ctx, func() { stop(); cancel() }
}

// checked is a reader that is opened on first use.
type checked struct {
	open   func() io.Reader
	reader io.Reader
}

var errOtherHost = errors.New("the client named another host")

func (c *checked) Read(data []byte) (int, error) {
	if c.reader == nil {
		if c.reader = c.open(); c.reader == nil {
			return 0, errOtherHost
		}
	}
	return c.reader.Read(data)
}

// maxOpening bounds a ClientHello, or a request's header.
const maxOpening = 256 << 10

// checkOpening returns all that the client sends, or nil if it starts by naming another host.
func (r Route) checkOpening(client net.Conn) io.Reader {
	var opening bytes.Buffer
	reader := bufio.NewReader(io.TeeReader(io.LimitReader(client, maxOpening), &opening))
	switch {
	case startsTLS(reader):
		agrees := false
		// The handshake goes only as far as parsing the hello.
		_ = tls.Server(mute{peeked{client, reader}}, &tls.Config{GetConfigForClient: func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			agrees = r.agrees(hello.ServerName, "TLS handshake")
			return nil, io.EOF
		}}).Handshake()
		if !agrees {
			return nil
		}
	case startsHTTP(reader):
		if request, err := http.ReadRequest(reader); err != nil || !r.agrees(request.Host, "Host header") {
			return nil
		}
	}
	return io.MultiReader(&opening, client)
}

// mute keeps a probing handshake's alert from the client.
type mute struct{ net.Conn }

func (mute) Write(data []byte) (int, error) { return len(data), nil }

// Join copies both ways until both are done, or ctx ends. It reads the client through fromClient.
func Join(ctx context.Context, client, server net.Conn, fromClient io.Reader) {
	abort := func() { _, _ = client.Close(), server.Close() }
	defer context.AfterFunc(ctx, abort)()
	pass := func(to net.Conn, from io.Reader) {
		_, err := io.Copy(to, from)
		if half, ok := to.(interface{ CloseWrite() error }); err != nil || !ok || half.CloseWrite() != nil {
			abort()
		}
	}
	var sending sync.WaitGroup
	sending.Go(func() { pass(server, fromClient) })
	pass(client, server)
	sending.Wait()
}
