// Package httpclient makes the client for every service that Assay calls.
package httpclient

import (
	"context"
	"net/http"
	"time"

	"github.com/hashicorp/go-retryablehttp"
)

// MaxWait is the longest pause before a retry, whatever a server asks for.
const MaxWait = time.Minute

// New returns a client that retries refused connections, 408, 429 and 5xx, and
// honours Retry-After. When retries run out it returns the last response, so
// that the caller can show the service's own words.
func New(retries int, timeout time.Duration) *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.RetryWaitMin = 250 * time.Millisecond
	client.HTTPClient.Timeout = timeout
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.CheckRetry = func(ctx context.Context, response *http.Response, err error) (bool, error) {
		if ctx.Err() == nil && response != nil && response.StatusCode == http.StatusRequestTimeout {
			return true, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, response, err)
	}
	client.Backoff = func(least, most time.Duration, attempt int, response *http.Response) time.Duration {
		if response != nil {
			// The library reads Retry-After only with 429 and 503, and Anthropic also sends it with 529.
			response = &http.Response{StatusCode: http.StatusTooManyRequests, Header: response.Header}
		}
		return min(retryablehttp.DefaultBackoff(least, most, attempt, response), MaxWait)
	}
	return client
}
