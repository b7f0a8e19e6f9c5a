package proxy

import (
	"bufio"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/http/httpproxy"

	"assay/internal/effect"
)

const dialTimeout = 30 * time.Second

// IsInternal reports whether an address belongs to this machine or to a private network.
func IsInternal(address netip.Addr) bool {
	address = address.Unmap()
	shared := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64}), 10) // carriers, VPNs and one cloud's metadata
	return !address.IsGlobalUnicast() || address.IsPrivate() || shared.Contains(address)
}

func isLoopback(host string) bool {
	address, err := netip.ParseAddr(host)
	return host == "localhost" || err == nil && address.IsLoopback()
}

var errInternal = errors.New("the name leads to a private address")

// mayReach judges the address that a name resolved to. Whoever runs a granted
// name's DNS must not be able to point it at this machine or its metadata service.
func (r Route) mayReach(address netip.Addr) bool {
	host, _ := effect.SplitEndpoint(r.Endpoint)
	_, notLiteral := netip.ParseAddr(host)
	switch {
	case r.Trusted || !IsInternal(address):
		return true
	case notLiteral == nil || host == "localhost" || strings.HasSuffix(host, ".localhost"):
		return r.Internal
	}
	return r.Internal && address.Unmap().IsGlobalUnicast()
}

// dial connects to the route's host, through the operator's HTTP proxy if there is one.
func (r Route) dial(ctx context.Context) (net.Conn, error) {
	through, err := httpproxy.FromEnvironment().ProxyFunc()(&url.URL{Scheme: "https", Host: r.Endpoint})
	if err != nil {
		return nil, err
	}
	if through != nil {
		return tunnel(ctx, through, r.Endpoint)
	}
	// The check sees the very address that is then used, so a second answer from DNS changes nothing.
	dialer := net.Dialer{Timeout: dialTimeout, Control: func(_, address string, _ syscall.RawConn) error {
		if resolved, err := netip.ParseAddrPort(address); err != nil || !r.mayReach(resolved.Addr()) {
			return errInternal
		}
		return nil
	}}
	return dialer.DialContext(ctx, "tcp", r.Endpoint)
}

func tunnel(ctx context.Context, through *url.URL, endpoint string) (net.Conn, error) {
	if through.Scheme != "http" {
		return nil, fmt.Errorf("HTTPS_PROXY must be an http:// address, not %s://", through.Scheme)
	}
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", effect.Endpoint("http://"+through.Host))
	if err != nil {
		return nil, err
	}
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	request := &http.Request{Method: http.MethodConnect, URL: &url.URL{Opaque: endpoint}, Host: endpoint, Header: http.Header{}}
	if password, ok := through.User.Password(); ok {
		request.Header.Set("Proxy-Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(through.User.Username()+":"+password)))
	}
	if err := request.Write(conn); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	reader := bufio.NewReader(conn)
	response, err := http.ReadResponse(reader, request) //nolint:bodyclose // the body is the tunnel
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("the proxy answered %s", response.Status)
	}
	if err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return peeked{conn, reader}, nil
}

func (r Route) report(ctx context.Context, err error) {
	switch {
	case errors.Is(err, errInternal):
		r.Refused(r.Endpoint, errInternal.Error())
	case ctx.Err() == nil:
		r.Failed(err)
	}
}
