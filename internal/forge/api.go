package forge

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"github.com/tidwall/gjson"

	"assay/internal/failure"
	"assay/internal/httpclient"
)

// ErrDenied is wrapped by the error for a call that the token does not allow,
// as in a pull request from a fork.
var ErrDenied = errors.New("the token does not allow it")

var errNotFound = fmt.Errorf("it does not exist, or %w", ErrDenied)

const (
	maxResponse = 128 << 20
	maxPages    = 100
)

// api is what the REST APIs of GitHub and GitLab have in common.
type api struct {
	root, token string
	// tokenName is the variable that should have held the token.
	tokenName string
}

// rateLimit returns how long a response asks the caller to wait. GitHub reports
// a limit as 403 or 429, with Retry-After or with the time at which it resets.
func rateLimit(r *http.Response) (wait time.Duration, limited bool) {
	if r == nil || r.StatusCode != http.StatusForbidden && r.StatusCode != http.StatusTooManyRequests {
		return 0, false
	}
	if seconds, err := strconv.Atoi(r.Header.Get("Retry-After")); err == nil {
		return time.Duration(seconds) * time.Second, true
	}
	if reset, err := strconv.ParseInt(r.Header.Get("X-RateLimit-Reset"), 10, 64); err == nil && r.Header.Get("X-RateLimit-Remaining") == "0" {
		return time.Until(time.Unix(reset, 0)), true
	}
	return httpclient.MaxWait, r.StatusCode == http.StatusTooManyRequests
}

func newClient(method string) *retryablehttp.Client {
	client := httpclient.New(3, 30*time.Second)
	client.CheckRetry = func(ctx context.Context, r *http.Response, err error) (bool, error) {
		if wait, limited := rateLimit(r); limited {
			return wait <= httpclient.MaxWait, nil
		}
		// A POST that failed may have been carried out, and a second would add a second comment.
		if method == http.MethodPost {
			return false, nil
		}
		return retryablehttp.DefaultRetryPolicy(ctx, r, err)
	}
	usual := client.Backoff
	client.Backoff = func(least, most time.Duration, attempt int, r *http.Response) time.Duration {
		if wait, limited := rateLimit(r); limited {
			return max(wait, least)
		}
		return usual(least, most, attempt, r)
	}
	return client
}

func (a *api) call(ctx context.Context, method, path string, body []byte) ([]byte, http.Header, error) {
	if a.token == "" {
		return nil, nil, fmt.Errorf("%s is not set, so %w", a.tokenName, ErrDenied)
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, method, a.root+path, body)
	if err != nil {
		return nil, nil, err
	}
	request.Header.Set("Authorization", "Bearer "+a.token)
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", "assay")
	response, err := newClient(method).Do(request)
	if err != nil {
		return nil, nil, failure.Infrastructure("%w", err)
	}
	defer response.Body.Close()
	data, err := io.ReadAll(io.LimitReader(response.Body, maxResponse))
	what := fmt.Sprintf("%s %s: %s", method, path, cmp.Or(gjson.GetBytes(data, "message").String(), response.Status))
	switch _, limited := rateLimit(response); {
	case err != nil:
		return nil, nil, failure.Infrastructure("%s %s: %w", method, path, err)
	case limited:
		return nil, nil, failure.Infrastructure("the rate limit is used up (%s)", what)
	case response.StatusCode == http.StatusUnauthorized, response.StatusCode == http.StatusForbidden:
		return nil, nil, fmt.Errorf("%w (%s)", ErrDenied, what)
	case response.StatusCode == http.StatusNotFound:
		return nil, nil, fmt.Errorf("%w (%s)", errNotFound, what)
	case response.StatusCode >= http.StatusMultipleChoices:
		return nil, nil, failure.Infrastructure("%s", what)
	}
	return data, response.Header, nil
}

func (a *api) send(ctx context.Context, method, path string, value any) error {
	body, err := json.Marshal(value)
	if err == nil {
		_, _, err = a.call(ctx, method, path, body)
	}
	return err
}

func get[T any](ctx context.Context, a *api, path string) (T, error) {
	value, _, err := getPage[T](ctx, a, path)
	return value, err
}

func getPage[T any](ctx context.Context, a *api, path string) (value T, more bool, err error) {
	data, header, err := a.call(ctx, http.MethodGet, path, nil)
	if err != nil {
		return value, false, err
	}
	if err := json.Unmarshal(data, &value); err != nil {
		return value, false, failure.Infrastructure("GET %s: the answer is not what the API describes: %w", path, err)
	}
	return value, strings.Contains(header.Get("Link"), `rel="next"`) || header.Get("X-Next-Page") != "", nil
}

// list counts pages itself rather than follow links, so the token goes only to root.
func list[T any](ctx context.Context, a *api, path string) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var none T
		for page := 1; page <= maxPages; page++ {
			items, more, err := getPage[[]T](ctx, a, fmt.Sprintf("%s?per_page=100&page=%d", path, page))
			if err != nil {
				yield(none, err)
				return
			}
			for _, item := range items {
				if !yield(item, nil) {
					return
				}
			}
			if !more {
				return
			}
		}
		yield(none, failure.Infrastructure("GET %s: there are more than %d pages", path, maxPages))
	}
}
