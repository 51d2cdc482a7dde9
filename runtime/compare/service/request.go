package service

// This file holds a request in the form in which both sides are sent it.

import (
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Request is one of a sequence. Its path, headers and body may hold references to earlier responses, such
// as {{0.id}} for the field id of the first. Each side has those filled in from its own responses.
type Request struct {
	Method string
	// Path includes any query.
	Path    string
	Headers map[string]string
	// Body is sent as it is if it is a string, and otherwise as JSON. It is Absent if there is none.
	Body value.Value
	// Now is the time in milliseconds since 1970, or 0 for the default.
	Now int64
	// Replies answer the requests that the service sends in its turn.
	Replies []protocol.Reply
}

// A Sequence is what a service is sent between two starts.
type Sequence struct {
	Env      map[string]string
	Requests []Request
}

// host is the same for both sides, which may put it into links.
const host = "localhost:8080"

var reference = regexp.MustCompile(`\{\{(\d{1,6})\.([\w.-]+)\}\}`)

func referenceTo(step int, path string) value.Value {
	return value.OfString(fmt.Sprintf("{{%d.%s}}", step, path))
}

// withReferences returns the request with each reference replaced. One that is a whole string of the body
// is replaced by a value of any kind.
func (r Request) withReferences(replace func(step int, path string) value.Value) Request {
	lookUp := func(text string) value.Value {
		found := reference.FindStringSubmatch(text)
		step, _ := strconv.Atoi(found[1]) // it has few digits
		return replace(step, found[2])
	}
	inText := func(text string, escape func(string) string) string {
		if !strings.Contains(text, "{{") {
			return text
		}
		return reference.ReplaceAllStringFunc(text, func(old string) string {
			word := wordOf(lookUp(old))
			if reference.MatchString(word) {
				return word
			}
			return escape(word)
		})
	}
	r.Path = inText(r.Path, escape)
	r.Headers = maps.Clone(r.Headers)
	for name, text := range r.Headers {
		r.Headers[name] = inText(text, printable)
	}
	r.Body = r.Body.Map(func(v value.Value) value.Value {
		switch {
		case !v.Is(value.String) || !strings.Contains(v.Text, "{{"):
			return v
		case reference.FindString(v.Text) == v.Text:
			return lookUp(v.Text)
		}
		return value.OfString(inText(v.Text, strings.Clone))
	})
	return r
}

// resolved returns the request with its references filled in from some responses.
func (r Request) resolved(earlier []response) Request {
	return r.withReferences(func(step int, path string) value.Value {
		if step < len(earlier) {
			if v := earlier[step].at(path); !v.Is(value.Absent) {
				return v
			}
		}
		return value.OfString("missing")
	})
}

// needs returns the steps that the request refers to.
func (r Request) needs() []int {
	var steps []int
	r.withReferences(func(step int, path string) value.Value {
		steps = append(steps, step)
		return referenceTo(step, path)
	})
	return steps
}

// wordOf returns a value as it stands in a path, a query or a header.
func wordOf(v value.Value) string {
	if v.Is(value.String) {
		return v.Text
	}
	return string(v.Plain())
}

// escape makes a text fit for both a path and a query.
func escape(text string) string {
	return strings.ReplaceAll(url.QueryEscape(text), "+", "%20")
}

// printable returns a text without what a header cannot hold.
func printable(text string) string {
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if r < ' ' || r > '~' {
			return -1
		}
		return r
	}, text))
}

// isSafe reports whether the request's method promises to change nothing.
func (r Request) isSafe() bool {
	return r.Method == "GET" || r.Method == "HEAD" || r.Method == "OPTIONS"
}

func (r Request) bodyText() string {
	if r.Body.Is(value.Absent, value.String) {
		return r.Body.Text
	}
	return string(r.Body.Plain())
}

// headerLines returns those of the request's own, in order. A body is JSON unless they say otherwise.
func (r Request) headerLines() []string {
	var lines []string
	hasType := false
	for _, name := range slices.Sorted(maps.Keys(r.Headers)) {
		lines = append(lines, name+": "+r.Headers[name])
		hasType = hasType || strings.EqualFold(name, "Content-Type")
	}
	if !hasType && !r.Body.Is(value.Absent) {
		lines = append(lines, "Content-Type: application/json")
	}
	return lines
}

// input returns a request that has no references as a driver takes it.
func (r Request) input() protocol.Input {
	body := r.bodyText()
	lines := []string{r.Method + " " + r.Path + " HTTP/1.1", "Host: " + host, "Connection: close"}
	lines = append(lines, r.headerLines()...)
	if body != "" || !r.isSafe() {
		lines = append(lines, "Content-Length: "+strconv.Itoa(len(body)))
	}
	wire := strings.Join(lines, "\r\n") + "\r\n\r\n" + body
	return protocol.Input{World: protocol.World{Request: []byte(wire), Now: r.Now, Replies: r.Replies}}
}
