// Package httpclient makes the client for every service that Assay calls.
package httpclient

import (
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// MaxWait is the longest pause before a retry, whatever a server asks for.
const MaxWait = time.Minute

// New returns a client that retries refused connections, 429 and 5xx, and
// honours Retry-After. When retries run out it returns the last response, so
// that the caller can show the service's own words.
func New(retries int, timeout time.Duration) *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.RetryWaitMin = 250 * time.Millisecond
	client.HTTPClient.Timeout = timeout
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		return min(retryablehttp.DefaultBackoff(least, most, attempt, response), MaxWait)
	}
	return client
}
