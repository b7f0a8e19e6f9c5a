package proxy

import (
	"bufio"
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"sync"

	"assay/internal/effect"
)

// maxRequest bounds a body that Route.Request is shown.
const maxRequest = 64 << 20

// intercept serves a connection as HTTP, so that secrets can be added to its requests.
func (p *Proxy) intercept(ctx context.Context, client net.Conn, route Route) {
	host, port := effect.SplitEndpoint(route.Endpoint)
	reader := bufio.NewReader(client)
	scheme, conn := "http", net.Conn(peeked{client, reader})
	if startsTLS(reader) {
		scheme, conn = "https", p.serverFor(conn, func(sni string) (string, error) {
			if !route.agrees(sni, "TLS handshake") {
				return "", errOtherHost
			}
			return host, nil
		})
	} else if !route.Trusted && !isLoopback(host) && port != "80" {
		route.Secrets = nil // the client must not be able to have them sent in the clear
	}
	transport := &http.Transport{
		DialContext:       func(ctx context.Context, _, _ string) (net.Conn, error) { return route.dial(ctx) },
		ForceAttemptHTTP2: true,
	}
	if scheme == "https" {
		transport.TLSClientConfig = &tls.Config{RootCAs: p.roots()}
	}
	defer transport.CloseIdleConnections()
	serveOne(ctx, conn, http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if !route.agrees(request.Host, "Host header") || request.Method == http.MethodConnect || request.Method == http.MethodTrace {
			http.Error(w, "this connection is only for requests to "+route.Endpoint, http.StatusMisdirectedRequest)
			return
		}
		if route.Request != nil {
			body, err := io.ReadAll(http.MaxBytesReader(w, request.Body, maxRequest))
			if err != nil {
				http.Error(w, err.Error(), http.StatusRequestEntityTooLarge)
				return
			}
			route.Request(body)
			request.Body = io.NopCloser(bytes.NewReader(body))
		}
		p.forwarder(ctx, route, scheme, transport).ServeHTTP(w, request)
	}))
}

func quiet() *log.Logger { return log.New(io.Discard, "", 0) }

func (p *Proxy) forwarder(ctx context.Context, route Route, scheme string, transport http.RoundTripper) http.Handler {
	var sent []secret
	return &httputil.ReverseProxy{
		Transport: transport, FlushInterval: -1, ErrorLog: quiet(),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host, r.Out.URL.RawQuery = scheme, route.Endpoint, r.In.URL.RawQuery
			// The transport then asks for gzip and undoes it, so the reply can be searched.
			r.Out.Header.Del("Accept-Encoding")
			sent = p.addSecrets(r.Out.Header, route)
		},
		ModifyResponse: func(response *http.Response) error { return scrub(response, sent) },
		ErrorHandler: func(w http.ResponseWriter, request *http.Request, err error) {
			if request.Context().Err() == nil {
				route.report(ctx, scrubError(err, sent))
			}
			w.WriteHeader(http.StatusBadGateway)
		},
	}
}

// serveOne serves a single connection, and returns once it and its requests are done.
func serveOne(ctx context.Context, conn net.Conn, handler http.Handler) {
	listener := &single{conn: conn, done: make(chan struct{})}
	finish := sync.OnceFunc(func() { close(listener.done) })
	hijacked := false
	server := &http.Server{
		ErrorLog:    quiet(),
		BaseContext: func(net.Listener) context.Context { return ctx },
		Handler: http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
			defer func() {
				if hijacked {
					finish()
				}
			}()
			handler.ServeHTTP(w, request)
		}),
		ConnState: func(_ net.Conn, state http.ConnState) {
			if hijacked = state == http.StateHijacked; state == http.StateClosed {
				finish()
			}
		},
	}
	_ = server.Serve(listener) // always ends with the listener's error
}

type single struct {
	conn     net.Conn
	accepted bool
	done     chan struct{}
}

func (l *single) Accept() (net.Conn, error) {
	if l.accepted {
		<-l.done
		return nil, net.ErrClosed
	}
	l.accepted = true
	return l.conn, nil
}

func (l *single) Close() error   { return nil }
func (l *single) Addr() net.Addr { return l.conn.LocalAddr() }
