package match

// This file compares the HTTP requests that the sides have sent. Queries, forms and JSON are compared by value.

import (
	"encoding/json"
	"maps"
	"mime"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// clientHeader matches a header, in lower case and with its value, that clients add by themselves.
var clientHeader = regexp.MustCompile(`^(host|connection|content-length|transfer-encoding|accept-encoding|upgrade):|` +
	`^(sec-fetch-mode|http2-settings):|^accept(-language)?: (.*\*/\*|\*$)|` +
	`^user-agent: (python-|node|undici|axios/|go-http-client/|java[/-])`)

// SentValue returns requests as a list of what they mean, however their clients have spelled them.
func SentValue(requests []protocol.SentRequest) value.Value {
	list := value.OfList()
	for _, r := range requests {
		target, query, _ := strings.Cut(r.URL, "?")
		segments := strings.Split(target, "/")
		for i, segment := range segments {
			if plain, err := url.PathUnescape(segment); err == nil {
				segments[i] = strings.NewReplacer("%", "%25", "/", "%2F").Replace(plain)
			}
		}
		address := protocol.TextOrBytes(strings.Join(segments, "/"))
		v := value.OfField("method", value.OfString(r.Method)).WithField("url", address)
		if query != "" {
			v = v.WithField("query", formValue(query))
		}
		headers := headersValue(r)
		if headers.Len() > 0 {
			v = v.WithField("headers", headers)
		}
		if len(r.Body) > 0 {
			v = v.WithField("body", bodyValue(r.Body, headers.Field("content-type").Text))
		}
		list.Items = append(list.Items, v)
	}
	return list
}

func headersValue(r protocol.SentRequest) value.Value {
	texts := map[string]string{}
	for name, values := range r.Headers {
		texts[strings.ToLower(name)] = strings.Join(values, ", ")
	}
	if len(r.Body) == 0 {
		delete(texts, "content-type")
	}
	headers := value.Value{Kind: value.Map}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		text := texts[name]
		if media, _, err := mime.ParseMediaType(text); err == nil && name == "content-type" {
			text = media
		}
		if !clientHeader.MatchString(name + ": " + strings.ToLower(text)) {
			headers = headers.WithField(name, value.OfString(strings.TrimSpace(text)))
		}
	}
	return headers
}

func bodyValue(body []byte, mediaType string) value.Value {
	if v, err := value.Parse(body); err == nil && json.Valid(body) && v.Is(value.Map, value.List) {
		return v
	}
	if mediaType == "application/x-www-form-urlencoded" {
		return formValue(string(body))
	}
	return protocol.TextOrBytes(string(body))
}

// formValue returns the fields of a query or a form, or its text if it is none.
func formValue(text string) value.Value {
	pairs, err := url.ParseQuery(text)
	if err != nil {
		return protocol.TextOrBytes(text)
	}
	fields := value.Value{Kind: value.Map}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		v := value.OfList()
		for _, item := range pairs[name] {
			v.Items = append(v.Items, protocol.TextOrBytes(item))
		}
		if v.Len() == 1 {
			v = v.Items[0]
		}
		fields = fields.WithField(name, v)
	}
	return fields
}

// DescribeSent says how two results of SentValue differ, given what FirstDifference has found.
func DescribeSent(where []value.Value, ours, theirs value.Value) string {
	text := "as request " + value.OfInt(int64(where[0].Number())+1).String() + " that it sends"
	if len(where) > 1 {
		text = "in" + strings.TrimPrefix(text, "as") + ", at " + DescribePath(where[1:])
	}
	return text + ", the original " + DescribePart(ours) + ", the other " + DescribePart(theirs)
}

// compareSent returns how the requests that the sides have sent differ, or nil.
// Those that differ only in their order may have been sent at the same time.
func compareSent(original, other protocol.Observation) *Difference {
	ours, theirs := SentValue(original.Sent), SentValue(other.Sent)
	where, x, y := FirstDifference(ours, theirs, nil)
	if where == nil {
		return nil
	}
	texts := func(list value.Value) []string {
		var all []string
		for _, item := range list.Items {
			all = append(all, item.Sorted().String())
		}
		return slices.Sorted(slices.Values(all))
	}
	return &Difference{
		Original: value.OfField("sent", ours),
		Other:    value.OfField("sent", theirs),
		Text:     DescribeSent(where, x, y),
		IsMinor:  slices.Equal(texts(ours), texts(theirs)),
	}
}
