// Package web is the server: the page, the API and badges. It never runs a skill.
package web

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"time"

	"golang.org/x/net/netutil"
	"golang.org/x/sync/semaphore"

	"assay/internal/failure"
	"assay/internal/web/site"
	"assay/internal/web/upload"
)

// Config is what the operator decides.
type Config struct {
	Checker upload.Checker
	// Hosts are the names that the server answers to, besides localhost and addresses.
	Hosts []string
	// Forge is the one place that badges fetch from, or nil for no badges.
	Forge *url.URL
	// MaxUpload bounds a request's body, in bytes.
	MaxUpload int64
	// Timeout bounds reading a request, and then its wait and its check together.
	Timeout time.Duration
	// Workers is how many checks run at once.
	Workers int
}

const (
	maxConnections = 1024
	// maxUploadsHeld is how many bodies of the largest size may be in memory.
	maxUploadsHeld = 8
)

type server struct {
	Config
	workers chan struct{}
	// held counts the bytes of the bodies in memory.
	held *semaphore.Weighted
}

// Handler returns the server's routes behind its checks of Host and Origin.
func Handler(config Config) http.Handler {
	s := &server{config, make(chan struct{}, config.Workers), semaphore.NewWeighted(maxUploadsHeld * config.MaxUpload)}
	mux := http.NewServeMux()
	for _, file := range site.Served() {
		route := "GET /" + strings.Replace(file.Name, site.Index, "{$}", 1)
		mux.HandleFunc(route, func(w http.ResponseWriter, _ *http.Request) { send(w, http.StatusOK, file.Type, file.Data) })
	}
	mux.HandleFunc("POST /api/check", s.check)
	mux.HandleFunc("GET /api/rules", listRules)
	mux.HandleFunc("GET /api/health", s.health)
	mux.Handle("GET /api/badge", newBadges(s))
	return s.guard(mux)
}

// Serve answers requests until ctx ends, and then finishes those under way.
func Serve(ctx context.Context, listener net.Listener, config Config) error {
	s := &http.Server{
		Handler:           Handler(config),
		ReadHeaderTimeout: 10 * time.Second,
		ReadTimeout:       config.Timeout,
		WriteTimeout:      3 * config.Timeout,
		IdleTimeout:       time.Minute,
		MaxHeaderBytes:    32 << 10,
	}
	stopped := make(chan error, 1)
	defer context.AfterFunc(ctx, func() { stopped <- s.Shutdown(context.Background()) })()
	if err := s.Serve(netutil.LimitListener(listener, maxConnections)); !errors.Is(err, http.ErrServerClosed) {
		return failure.Infrastructure("the server stopped: %w", err)
	}
	return <-stopped
}

func (s *server) guard(next http.Handler) http.Handler {
	origins := http.NewCrossOriginProtection()
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Content-Security-Policy", "frame-ancestors 'none'") // each page holds the rest of its policy
		w.Header().Set("Cache-Control", "no-store")
		switch host := (&url.URL{Host: r.Host}).Hostname(); {
		case !s.answersTo(host):
			sendError(w, statusError{http.StatusForbidden, fmt.Errorf("this server does not answer to %q; see --allow-host", host)})
		case origins.Check(r) != nil:
			sendError(w, statusError{http.StatusForbidden, errors.New("a page of another origin may not use this server")})
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// answersTo refuses a name that someone else could point at this machine. An
// address cannot be pointed elsewhere.
func (s *server) answersTo(host string) bool {
	same := func(name string) bool { return strings.EqualFold(name, host) }
	_, err := netip.ParseAddr(host)
	return err == nil || same("localhost") || slices.ContainsFunc(s.Hosts, same)
}

// statusError is an error that knows its HTTP status.
type statusError struct {
	status int
	error
}

func statusOf(err error) int {
	known, isKnown := errors.AsType[statusError](err)
	switch {
	case isKnown:
		return known.status
	case errors.Is(err, upload.ErrTooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, upload.ErrType):
		return http.StatusUnsupportedMediaType
	case failure.IsInfrastructure(err):
		return http.StatusBadGateway
	}
	return http.StatusBadRequest
}

func send(w http.ResponseWriter, status int, mediaType string, body []byte) {
	w.Header().Set("Content-Type", mediaType)
	if status == http.StatusServiceUnavailable {
		w.Header().Set("Retry-After", "5")
	}
	w.WriteHeader(status)
	_, _ = w.Write(body) // the client has gone
}

func sendJSON(w http.ResponseWriter, status int, value any) {
	body, _ := json.Marshal(value) // every value is plain data
	send(w, status, "application/json", append(body, '\n'))
}

func sendError(w http.ResponseWriter, err error) {
	sendJSON(w, statusOf(err), struct {
		Error string `json:"error"`
	}{err.Error()})
}
