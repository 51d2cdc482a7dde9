package service

// This file reads and writes a sequence: as a line of a file of cases, and as commands for a reader.

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

var (
	token       = regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`)
	requestPath = regexp.MustCompile(`^/[!-~]*$`)
)

// ParseRequests reads the "requests" of a case.
func ParseRequests(list value.Value) ([]Request, error) {
	if list.Len() == 0 {
		return nil, errors.New(`"requests" is empty`)
	}
	var requests []Request
	for i, item := range list.Items {
		r, err := parseRequest(item)
		if err == nil && slices.ContainsFunc(r.needs(), func(step int) bool { return step >= i }) {
			err = errors.New("it refers to a response that does not come before it; the first is {{0.FIELD}}")
		}
		if err != nil {
			return nil, fmt.Errorf("request %d: %w", i+1, err)
		}
		requests = append(requests, r)
	}
	return requests, nil
}

func parseRequest(v value.Value) (Request, error) {
	for _, key := range v.Keys {
		if !slices.Contains([]string{"method", "path", "headers", "body", "now", "replies"}, key.Text) {
			const keys = "method, path, headers, body, now and replies"
			return Request{}, fmt.Errorf("unknown key %s: the keys are %s", key, keys)
		}
	}
	r := Request{Method: strings.ToUpper(v.Field("method").Text), Path: v.Field("path").Text, Body: v.Field("body")}
	if !token.MatchString(r.Method) || !requestPath.MatchString(r.Path) {
		return r, errors.New(`it needs a "method", and a "path" that is percent-encoded, such as "/items?q=a%20b"`)
	}
	headers := v.Field("headers")
	r.Headers = map[string]string{}
	for i, name := range headers.Keys {
		text := headers.Items[i]
		if !token.MatchString(name.Text) || !text.Is(value.String) || printable(text.Text) != text.Text {
			return r, fmt.Errorf("the header %s must have a plain name, and a string of printable ASCII", name)
		}
		if !isTransportHeader(name.Text) {
			r.Headers[name.Text] = text.Text
		}
	}
	var err error
	if r.Now, err = gen.ParseNow(v.Field("now")); err != nil {
		return r, err
	}
	r.Replies, err = gen.ParseReplies(v.Field("replies"))
	return r, err
}

// isTransportHeader reports whether a header is about the connection, and not the message.
func isTransportHeader(name string) bool {
	names := "host connection keep-alive content-length transfer-encoding accept-encoding expect date server"
	return slices.Contains(strings.Fields(names), strings.ToLower(name))
}

func textsValue(texts map[string]string) value.Value {
	v := value.Value{Kind: value.Map}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		v = v.WithField(name, value.OfString(texts[name]))
	}
	return v
}

func timeText(milliseconds int64) string {
	return time.UnixMilli(milliseconds).UTC().Format(time.RFC3339Nano)
}

func (r Request) asCase() value.Value {
	v := value.OfField("method", value.OfString(r.Method)).WithField("path", value.OfString(r.Path))
	if len(r.Headers) > 0 {
		v = v.WithField("headers", textsValue(r.Headers))
	}
	if !r.Body.Is(value.Absent) {
		v = v.WithField("body", r.Body)
	}
	if r.Now != 0 {
		v = v.WithField("now", value.OfString(timeText(r.Now)))
	}
	if len(r.Replies) > 0 {
		v = v.WithField("replies", gen.RepliesValue(r.Replies))
	}
	return v
}

func (s Sequence) asCase() value.Value {
	requests := value.OfList()
	for _, r := range s.Requests {
		requests.Items = append(requests.Items, r.asCase())
	}
	v := value.OfField("requests", requests)
	if len(s.Env) > 0 {
		v = v.WithField("env", textsValue(s.Env))
	}
	return v
}

// quoted returns a text as one word of a POSIX shell.
func quoted(text string) string {
	if strings.Trim(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:%") == "" {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

func (r Request) curl() string {
	words := []string{"curl"}
	if r.Method != "GET" {
		words = append(words, "-X", quoted(r.Method))
	}
	words = append(words, quoted(host+r.Path))
	bodyFlag := "--data-raw"
	for _, line := range r.headerLines() {
		if line == "Content-Type: application/json" && !strings.HasPrefix(r.bodyText(), "@") {
			bodyFlag = "--json"
		} else {
			words = append(words, "-H", quoted(line))
		}
	}
	if !r.Body.Is(value.Absent) {
		words = append(words, bodyFlag, quoted(r.bodyText()))
	}
	return strings.Join(words, " ")
}

// commands returns a curl command for each request, with a comment on what a command cannot say.
func (s Sequence) commands() []string {
	var lines []string
	if len(s.Env) > 0 {
		lines = append(lines, "# started with "+textsValue(s.Env).String())
	}
	before := protocol.World{}.Time()
	for _, r := range s.Requests {
		now := protocol.World{Now: r.Now}.Time()
		if !now.Equal(before) {
			lines = append(lines, "# "+now.Sub(before).String()+" later")
		}
		before = now
		if len(r.Replies) > 0 {
			lines = append(lines, "# what it sends is answered with "+gen.RepliesValue(r.Replies).String())
		}
		lines = append(lines, r.curl())
	}
	return lines
}
