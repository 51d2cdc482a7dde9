package service

// This file finds requests that a project shows: curl commands, lines such as POST /items {...}, the calls
// that tests make of a client, and the entries of HAR files.

import (
	"encoding/json"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

const maxExamples = 300

var (
	curlLine  = regexp.MustCompile(`(?m)\bcurl (?:\\\r?\n|'[^']*'|[^\n'])*`)
	shellWord = regexp.MustCompile(`(?s)'([^']*)'|"((?:[^"\\]|\\.)*)"|([^\s\\]+)`)
	address   = regexp.MustCompile(`^(?:https?://)?[\w.${}-]*(?::[\w${}]+)?(/\S*)$`)
	// statedRequest matches one in prose, or in a file for an editor's HTTP client.
	statedRequest = regexp.MustCompile(`\b(GET|POST|PUT|PATCH|DELETE) +(?:https?://[^/\s]+)?(/[\w/{}<>:?=&%.-]*)`)
	// clientCall matches the start of a test's request, up to the end of its path.
	clientCall = regexp.MustCompile(`(?i)\.(get|post|put|patch|delete)\(\s*f?["'` + "`" + `]` +
		`(?:\$?\{\w+\})?(/[^"'\s` + "`" + `]*)`)
	// clientBody matches what comes before the body in the rest of such a call.
	clientBody   = regexp.MustCompile(`^[^;]{0,300}?(?:\bjson\s*=|\.send\()`)
	clientHeader = regexp.MustCompile(`^[^;]{0,200}?(?:headers\s*=\s*\{|\.set\()` +
		`["']([\w-]+)["'][:,]\s*["']([^"'\n]*)["']`)
)

// examplesIn returns the requests in a text of any kind. A path may have parameters.
func examplesIn(text string) []Request {
	var all []Request
	for _, line := range curlLine.FindAllString(text, maxExamples) {
		if r := parseCurl(line); r.Path != "" {
			all = append(all, r)
		}
	}
	for _, at := range statedRequest.FindAllStringSubmatchIndex(text, maxExamples) {
		r := Request{Method: text[at[2]:at[3]], Path: strings.TrimRight(text[at[4]:at[5]], ".:")}
		if rest := strings.TrimLeft(text[at[1]:], " `"); strings.HasPrefix(rest, "{") {
			r.Body = literalAt(rest)
		}
		all = append(all, r)
	}
	return all
}

// testRequestsIn returns the requests that the code of a test makes, as far as they are spelled out.
func testRequestsIn(code string) []Request {
	var all []Request
	for _, at := range clientCall.FindAllStringSubmatchIndex(code, maxExamples) {
		r := Request{Method: strings.ToUpper(code[at[2]:at[3]]), Path: code[at[4]:at[5]]}
		rest := code[at[1]:]
		if next := clientCall.FindStringIndex(rest); next != nil {
			rest = rest[:next[0]]
		}
		if before := clientBody.FindString(rest); before != "" {
			r.Body = literalAt(rest[len(before):])
		}
		if found := clientHeader.FindStringSubmatch(rest); found != nil {
			r = r.withHeader(found[1], found[2])
		}
		all = append(all, r)
	}
	return all
}

// literalAt returns the object or the list with which a text begins, or Absent.
func literalAt(text string) value.Value {
	scanner := value.Scanner{Rest: text}
	v, ok := scanner.Literal()
	if !ok || !v.Is(value.Map, value.Object, value.List) {
		return value.Value{}
	}
	plain, _ := value.Parse(v.Plain()) // it is Absent if that fails
	return plain
}

// bodyOf returns the body that is sent as a text.
func bodyOf(text string) value.Value {
	if v, err := value.Parse([]byte(text)); err == nil && v.Is(value.Map, value.List) {
		return v
	}
	return value.OfString(text)
}

func parseCurl(line string) Request {
	var r Request
	flag := ""
	for _, found := range shellWord.FindAllStringSubmatch(line, -1)[1:] {
		text := found[1] + strings.ReplaceAll(found[2], `\"`, `"`) + strings.TrimRight(found[3], "`")
		switch {
		case flag == "-X" || flag == "--request":
			r.Method = text
		case flag == "-H" || flag == "--header":
			name, content, _ := strings.Cut(text, ":")
			r = r.withHeader(name, strings.TrimSpace(content))
		case flag == "-d" || flag == "--json" || strings.HasPrefix(flag, "--data"):
			r.Body = bodyOf(text)
		case strings.HasPrefix(text, "-X") && len(text) > len("-X"):
			r.Method = text[len("-X"):]
		case r.Path == "" && address.MatchString(text):
			r.Path = address.FindStringSubmatch(text)[1]
		}
		flag = found[3]
	}
	if r.Method == "" && !r.Body.Is(value.Absent) {
		r.Method = "POST"
	} else if r.Method == "" {
		r.Method = "GET"
	}
	return r
}

// archivedRequests returns those of a HAR file.
func archivedRequests(text string) []Request {
	var archive struct {
		Log struct {
			Entries []struct {
				Request struct {
					Method, URL string
					Headers     []struct{ Name, Value string }
					PostData    struct{ Text string }
				}
			}
		}
	}
	if json.Unmarshal([]byte(text), &archive) != nil {
		return nil
	}
	var all []Request
	for _, entry := range firstN(archive.Log.Entries, maxExamples) {
		target, err := url.Parse(entry.Request.URL)
		if err != nil {
			continue
		}
		r := Request{Method: entry.Request.Method, Path: target.RequestURI()}
		for _, header := range entry.Request.Headers {
			if headerName.MatchString(`"` + header.Name + `"`) {
				r = r.withHeader(header.Name, header.Value)
			}
		}
		if text := entry.Request.PostData.Text; text != "" {
			r.Body = bodyOf(text)
		}
		all = append(all, r)
	}
	return all
}

// draftOf returns a request as a draft of the route, which gains the fields that it shows.
func (r *route) draftOf(example Request, parameters []string) draft {
	d := draft{route: r}
	add := func(p place, name string, v value.Value) {
		f := r.field(p, name)
		f.isShown = true
		d = d.with(f, v)
	}
	addPairs := func(p place, text string) {
		for pair := range strings.SplitSeq(text, "&") {
			name, content, isPair := strings.Cut(pair, "=")
			if content, err := url.QueryUnescape(content); err == nil && isPair && content != "" {
				add(p, name, gen.WordValue(content))
			}
		}
	}
	for i, text := range parameters {
		if plainSegment.MatchString(text) {
			d = d.with(r.fields[i], gen.WordValue(text))
		}
	}
	_, query, _ := strings.Cut(example.Path, "?")
	addPairs(inQuery, query)
	for _, name := range slices.Sorted(maps.Keys(example.Headers)) {
		if token.MatchString(name) && !isTransportHeader(name) && !strings.EqualFold(name, "Content-Type") {
			add(inHeader, strings.ToLower(name), value.OfString(example.Headers[name]))
		}
	}
	switch body := example.Body; {
	case body.Is(value.Map):
		for i, key := range body.Keys {
			add(inBody, key.Text, body.Items[i])
		}
	case body.Is(value.String) && formText.MatchString(body.Text):
		r.isForm = true
		addPairs(inBody, body.Text)
	case body.Is(value.List) || body.Is(value.String) && !strings.ContainsAny(body.Text, "{@"):
		add(asBody, "body", body)
	}
	return d
}

var formText = regexp.MustCompile(`^\w+=`)
