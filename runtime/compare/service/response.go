package service

// This file reads a service's response.

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"mime"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A response is what one side has made of one request.
type response struct {
	// status is 0 if there is no response, and failure then says why.
	status  int
	failure string
	header  http.Header
	// body is a string, or bytes, if it is not JSON.
	body   value.Value
	isJSON bool

	signal protocol.Signal
	// sent holds the requests that the side has sent in its turn, as a list.
	sent value.Value
	took time.Duration
	// hasEnded says that the process is gone, and hasHung that it was stopped for taking too long.
	hasEnded, hasHung bool
}

func newResponse(r Request, o protocol.Observation) response {
	res := response{took: o.Took, signal: o.Signal, sent: match.SentValue(o.Sent)}
	if o.Fault != nil {
		res.failure = o.Fault.Message
		res.hasEnded = true
		res.hasHung = o.Fault.Kind == protocol.TimedOut
		return res
	}
	parsed, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(o.Response())), &http.Request{Method: r.Method})
	if err != nil {
		res.failure = "it closes the connection"
		return res
	}
	defer parsed.Body.Close()
	body, err := io.ReadAll(parsed.Body)
	if err != nil {
		res.failure = "its response is cut short"
		return res
	}
	res.status = parsed.StatusCode
	res.header = parsed.Header
	res.body = protocol.TextOrBytes(string(body))
	if json.Valid(body) && (res.mediaType() != "text/plain" || bytes.ContainsAny(body[:1], "[{")) {
		if v, err := value.Parse(body); err == nil {
			res.body = v
			res.isJSON = true
		}
	}
	return res
}

func (r response) mediaType() string {
	name, _, _ := mime.ParseMediaType(r.header.Get("Content-Type")) // without one it is empty
	return name
}

func (r response) succeeds() bool {
	return r.status > 0 && r.status < http.StatusBadRequest
}

// answersBelow500 reports whether there is a response, and it is no server error.
func (r response) answersBelow500() bool {
	return r.status > 0 && !r.isServerError()
}

func (r response) isServerError() bool {
	return r.status >= http.StatusInternalServerError
}

// isRedirect reports whether the response sends the client elsewhere, with a body that is not JSON.
func (r response) isRedirect() bool {
	is3xx := r.status >= http.StatusMultipleChoices && r.status < http.StatusBadRequest
	return is3xx && r.header.Get("Location") != "" && !r.isJSON
}

// findsNoRoute reports whether the status is one with which a service says that it has no such thing.
func (r response) findsNoRoute() bool {
	return r.status == http.StatusNotFound || r.status == http.StatusMethodNotAllowed ||
		r.status == http.StatusNotImplemented
}

// lacksCredentials reports whether the service wants to know who asks.
func (r response) lacksCredentials() bool {
	return r.status == http.StatusUnauthorized || r.status == http.StatusForbidden
}

// isMalformed reports whether the service has refused the request for its form.
func (r response) isMalformed() bool {
	return r.status == http.StatusBadRequest || r.status == http.StatusUnsupportedMediaType ||
		r.status == http.StatusUnprocessableEntity
}

// What a reference may name besides the fields of the body.
const (
	ofHeader = "header."
	// ofLocation is the last segment of the Location header, and ofCookie the first cookie, with its name.
	ofLocation = "location"
	ofCookie   = "cookie"
)

// at returns what a reference's path leads to, or Absent.
func (r response) at(where string) value.Value {
	v := r.body
	for key := range strings.SplitSeq(where, ".") {
		if i, err := strconv.Atoi(key); err == nil && v.Is(value.List) && 0 <= i && i < v.Len() {
			v = v.Items[i]
		} else {
			v = v.Field(key)
		}
	}
	text := ""
	name, isHeader := strings.CutPrefix(where, ofHeader)
	switch {
	case !v.Is(value.Absent):
		return v
	case isHeader:
		text = r.header.Get(name)
	case where == ofLocation && r.header.Get("Location") != "":
		text = path.Base(r.header.Get("Location"))
	case where == ofCookie:
		text, _, _ = strings.Cut(r.header.Get("Set-Cookie"), ";")
	}
	if text == "" {
		return value.Value{}
	}
	return value.OfString(text)
}

// walk calls visit with each value in v, the path to it, and the name of the innermost field on that path.
// Of a list it takes only the first and the last few items.
func walk(v value.Value, where, name string, visit func(v value.Value, where, name string)) {
	const fromEachEnd = 3
	visit(v, where, name)
	for i, item := range v.Items {
		switch {
		case v.Is(value.Map) && token.MatchString(v.Keys[i].Text):
			walk(item, strings.TrimPrefix(where+"."+v.Keys[i].Text, "."), v.Keys[i].Text, visit)
		case v.Is(value.List) && (i < fromEachEnd || i >= v.Len()-fromEachEnd):
			walk(item, strings.TrimPrefix(where+"."+strconv.Itoa(i), "."), name, visit)
		}
	}
}

// String returns the response for a reader, as in `answers 200 {"id": 1}`.
func (r response) String() string {
	switch {
	case r.status == 0:
		return "gives no answer (" + r.failure + ")"
	case !r.isJSON && r.body.Len() == 0:
		return "answers " + strconv.Itoa(r.status)
	}
	return "answers " + strconv.Itoa(r.status) + " " + show(r.body)
}
