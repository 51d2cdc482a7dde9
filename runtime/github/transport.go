package github

import (
	"context"
	"net/http"
	"strconv"
	"time"
)

const (
	maxRedirects          = 5
	maxRetries            = 4
	maxRateLimitSeconds   = 3600 // the longest wait for a rate limit to end
	responseHeaderTimeout = time.Minute
)

// newHTTPClient returns the client for GitHub's API.
func newHTTPClient() *http.Client {
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.ResponseHeaderTimeout = responseHeaderTimeout
	return &http.Client{Transport: retryTransport{base: base}, CheckRedirect: stayOnHost}
}

// stayOnHost refuses a redirect to another host, which would take the token somewhere that it was not set for.
func stayOnHost(next *http.Request, via []*http.Request) error {
	if next.URL.Host != via[0].URL.Host || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}

// A retryTransport waits out rate limits for as long as GitHub asks, and retries a read after a server's error.
type retryTransport struct {
	base http.RoundTripper
}

func (t retryTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	for retries := 0; ; retries++ {
		resp, err := t.base.RoundTrip(req)
		if err != nil || retries == maxRetries {
			return resp, err
		}
		delay, shouldRetry := retryDelay(resp, retries)
		if !shouldRetry {
			return resp, nil
		}
		resp.Body.Close()
		select {
		case <-time.After(delay):
		case <-req.Context().Done():
			return nil, context.Cause(req.Context())
		}
		req, err = rewound(req)
		if err != nil {
			return nil, err
		}
	}
}

// rewound returns a copy of a request that has been sent, with its body back at the start.
func rewound(req *http.Request) (*http.Request, error) {
	req = req.Clone(req.Context())
	if req.GetBody == nil {
		return req, nil
	}
	var err error
	req.Body, err = req.GetBody()
	return req, err
}

// retryDelay reports whether to repeat a request that has had this many retries, and how long to wait first.
func retryDelay(resp *http.Response, retries int) (delay time.Duration, shouldRetry bool) {
	// GitHub uses both of these statuses for rate limits.
	if resp.StatusCode == http.StatusForbidden || resp.StatusCode == http.StatusTooManyRequests {
		if delay, ok := rateLimitDelay(resp.Header); ok {
			return delay, true
		}
	}
	if resp.StatusCode == http.StatusTooManyRequests {
		return time.Minute << retries, true
	}
	// A write may have taken effect in spite of a server's error, so only a read is repeated.
	if resp.StatusCode >= http.StatusInternalServerError && resp.Request.Method == http.MethodGet {
		return time.Second << retries, true
	}
	return 0, false
}

// rateLimitDelay returns the time until a rate limit ends, if the headers say that one has been reached.
func rateLimitDelay(header http.Header) (time.Duration, bool) {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		return time.Duration(min(seconds, maxRateLimitSeconds)) * time.Second, true
	}
	if header.Get("X-Ratelimit-Remaining") == "0" {
		reset, _ := strconv.ParseInt(header.Get("X-Ratelimit-Reset"), 10, 64) // without it there is no wait
		return min(time.Until(time.Unix(reset+1, 0)), maxRateLimitSeconds*time.Second), true
	}
	return 0, false
}
