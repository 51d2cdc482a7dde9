package service

// This file finds the first difference between two responses, and describes it.

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/value"
)

// A difference is the first thing in which two responses differ.
type difference struct {
	// text says what each side does. field is that of the body or the header, if there is one.
	text, field string
	// isOfWording says that the two refuse with one status, and differ in how they say why.
	isOfWording bool
	// isOfHeader says that the status and the body are the same.
	isOfHeader bool
}

func show(v value.Value) string {
	return match.Show(v)
}

func (s *searcher) compare(r Request, ours, theirs response, headers, ignored []string) *difference {
	isOwn := s.isOwn(r, ours)
	if ours.status != theirs.status {
		// Routers part on whether a path with another method is one that they have.
		if !isOwn && ours.findsNoRoute() && theirs.findsNoRoute() && len(ours.sent.Items) == 0 {
			return nil
		}
		return &difference{text: describeBoth(ours, theirs)}
	}
	if isOwn && !ours.isRedirect() {
		if d := s.compareBodies(r, ours, theirs, ignored); d != nil {
			return d
		}
	}
	if where, a, b := match.FirstDifference(ours.sent, theirs.sent, ignored); where != nil {
		return &difference{text: match.DescribeSent(where, a, b)}
	}
	if !isOwn {
		return nil
	}
	return compareHeaders(ours, theirs, headers, ignored)
}

func compareHeaders(ours, theirs response, headers, ignored []string) *difference {
	hasBody := ours.body.Len() != 0 || ours.isJSON
	for _, name := range headers {
		a, b := headerValue(name, ours), headerValue(name, theirs)
		isIgnored := slices.ContainsFunc(ignored, func(field string) bool { return strings.EqualFold(field, name) })
		isType := name == "Content-Type"
		if a == b || isIgnored || isType && !hasBody {
			continue
		}
		return &difference{
			text:        describeHeaders(name, a, b),
			field:       name,
			isOfHeader:  true,
			isOfWording: isType && !ours.succeeds(),
		}
	}
	return nil
}

func describeBoth(ours, theirs response) string {
	return "the original " + ours.String() + ", the other " + theirs.String()
}

func describeHeaders(name, ours, theirs string) string {
	describe := func(text string) string {
		if text == "" {
			return "sends none"
		}
		return "sends " + show(value.OfString(text))
	}
	return "as the header " + name + ", the original " + describe(ours) + ", the other " + describe(theirs)
}

func (s *searcher) compareBodies(r Request, ours, theirs response, ignored []string) *difference {
	a, b := ours.body, theirs.body
	if !ours.isJSON && !theirs.isJSON {
		// A line end after a text is some libraries' habit.
		a.Text = strings.TrimSuffix(a.Text, "\n")
		b.Text = strings.TrimSuffix(b.Text, "\n")
	}
	if !ours.succeeds() {
		b = s.withOurWording(r, a, b)
	}
	where, x, y := match.FirstDifference(a, b, ignored)
	if where == nil {
		return nil
	}
	d := &difference{text: describeBoth(ours, theirs), isOfWording: !ours.succeeds()}
	if len(where) > 0 {
		d.text = "both answer " + strconv.Itoa(ours.status) + "; at " + match.DescribePath(where) + ", the original " +
			match.DescribePart(x) + ", the other " + match.DescribePart(y)
	}
	for _, key := range where {
		if key.Is(value.String) {
			d.field = key.Text
		}
	}
	return d
}

// headersOf returns the headers that are compared: those that the original's code names or that only code sets.
func (s *searcher) headersOf(ours, theirs response) []string {
	names := append([]string{"Location", "Set-Cookie"}, s.hints.responseHeaders...)
	for _, name := range slices.Sorted(maps.Keys(ours.header)) {
		isCustom := strings.HasPrefix(name, "X-") || strings.HasPrefix(name, "Access-Control-")
		if isCustom && name != "X-Powered-By" && name != "X-Content-Type-Options" {
			names = addNew(names, name)
		}
	}
	// One that only the other side sends matters if it lets more callers in.
	for _, name := range slices.Sorted(maps.Keys(theirs.header)) {
		if strings.HasPrefix(name, "Access-Control-") {
			names = addNew(names, name)
		}
	}
	if media := ours.mediaType(); media != "" && (ours.isJSON || strings.Contains(s.Original.Code, media)) {
		names = addNew(names, "Content-Type")
	}
	// Express gives a weak tag to whatever has none.
	if ours.header.Get("X-Powered-By") != "" && strings.HasPrefix(ours.header.Get("Etag"), `W/"`) {
		names = slices.DeleteFunc(names, func(name string) bool { return name == "Etag" })
	}
	return names
}

// headerValue returns a header without what libraries spell in their own ways.
func headerValue(name string, res response) string {
	text := strings.Join(res.header.Values(name), ", ")
	switch name {
	case "Content-Type":
		return res.mediaType()
	case "Location":
		return strings.TrimPrefix(text, "http://"+host)
	case "Allow", "Vary", "Cache-Control":
		items := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
		slices.Sort(items)
		return strings.Join(items, ", ")
	case "Set-Cookie":
		var cookies []string
		for _, c := range (&http.Response{Header: res.header}).Cookies() {
			// Some libraries add the root as a path, and a date beside an age.
			c.Path = strings.TrimSuffix(c.Path, "/")
			if c.MaxAge != 0 {
				c.Expires = time.Time{}
			}
			cookies = append(cookies, c.String())
		}
		return strings.Join(slices.Sorted(slices.Values(cookies)), ", ")
	}
	return text
}
