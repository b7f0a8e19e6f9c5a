package httpclient

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"
)

func TestRetriesOnlyWhatMayPass(t *testing.T) {
	for status, want := range map[int]int64{400: 1, 401: 1, 408: 2, 413: 1, 429: 2, 500: 2, 529: 2} {
		var calls atomic.Int64
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
			calls.Add(1)
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(status)
		}))
		response, err := New(1, time.Minute).Get(server.URL)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		server.Close()
		if response.StatusCode != status || calls.Load() != want {
			t.Errorf("%d: got %s after %d calls, want %d", status, response.Status, calls.Load(), want)
		}
	}
}

func TestWaitsAsAskedWithinReason(t *testing.T) {
	for asked, want := range map[string]time.Duration{"7": 7 * time.Second, "86400": MaxWait} {
		response := &http.Response{StatusCode: 529, Header: http.Header{"Retry-After": {asked}}}
		if got := New(1, 0).Backoff(time.Second, 2*time.Second, 0, response); got != want {
			t.Errorf("Retry-After %s: waits %s, want %s", asked, got, want)
		}
	}
}
