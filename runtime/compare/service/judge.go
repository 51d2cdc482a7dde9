package service

// This file compares the responses of a run, and decides how much each difference counts.

import (
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/accept"
	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
)

// A severity is what a difference does to the verdict.
type severity int

const (
	failing severity = iota
	// doubtful is a caveat.
	doubtful
	// beyondRange is a note: the other side's numbers cannot hold a value.
	beyondRange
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

// A verdict is what became of one step.
type verdict struct {
	difference            *difference
	severity              severity
	isDropped, isAccepted bool
}

func show(v value.Value) string {
	return match.Show(v)
}

// judge returns a verdict for each step of a run, up to one after which the sides may no longer hold the same.
func (s *searcher) judge(r *run) []verdict {
	var verdicts []verdict
	n := newRenamer(s.noise, false)
	for i := range r.other {
		v := s.judgeStep(r, i, r.other[i], n)
		verdicts = append(verdicts, v)
		ours, theirs := r.original[i], r.other[i]
		isHarmless := r.steps[i].isSafe() || !ours.succeeds() && !theirs.succeeds()
		isInStep := ours.succeeds() == theirs.succeeds() && (v.isAccepted || v.difference != nil && v.difference.isOfHeader)
		if (v.difference != nil || v.isAccepted) && !isHarmless && !isInStep {
			break
		}
	}
	return verdicts
}

// judgeStep compares a response with the original's at a step. The renamer must have seen those before it.
func (s *searcher) judgeStep(r *run, i int, theirs response, n *renamer) verdict {
	if s.isDropped(r, i) {
		return verdict{isDropped: true}
	}
	st := r.steps[i]
	ours := r.original[i]
	headers := s.headersOf(ours)
	theirs = n.renamedResponse(st.route, ours, theirs, headers)
	var ignored []string
	if s.Accepted != nil {
		ignored = s.Accepted.Fields(st.route.String(), st.args(r.original[:i]))
	}
	d := s.compare(st.Request, ours, theirs, headers, ignored)
	switch {
	case d == nil:
		return verdict{}
	case s.Accepted != nil && s.Accepted.Covering(st.route.String(), st.args(r.original[:i])) >= 0:
		return verdict{isAccepted: true}
	case r.isEdge:
		return verdict{difference: d, severity: doubtful}
	}
	return verdict{difference: d, severity: s.severityOf(st, ours, theirs, d)}
}

// args returns a request as the condition of an accepted difference has it.
func (st step) args(earlier []response) accept.Args {
	r := st.resolved(earlier)
	path, query, _ := strings.Cut(r.Path, "?")
	pairs, _ := url.ParseQuery(query) // it keeps what it can read
	fields := value.Value{Kind: value.Map}
	for _, name := range slices.Sorted(maps.Keys(pairs)) {
		fields = fields.WithField(name, gen.WordValue(pairs.Get(name)))
	}
	return accept.Args{
		"method":  value.OfString(r.Method),
		"path":    value.OfString(path),
		"query":   fields,
		"headers": textsValue(r.Headers),
		"body":    r.Body,
	}
}

// HasArgument reports whether a condition on a request may use a name.
func HasArgument(name string) bool {
	_, ok := step{}.args(nil)[name]
	return ok
}

func (s *searcher) compare(r Request, ours, theirs response, headers, ignored []string) *difference {
	whole := &difference{text: "the original " + ours.String() + ", the other " + theirs.String()}
	isOwn := s.isOwn(r, ours)
	if ours.status != theirs.status {
		// Routers part on whether a path with another method is one that they have.
		if !isOwn && ours.findsNoRoute() && theirs.findsNoRoute() && len(ours.sent.Items) == 0 {
			return nil
		}
		return whole
	}
	isRedirect := ours.header.Get("Location") != "" && ours.status/100 == 3 && !ours.isJSON
	if isOwn && !isRedirect {
		if d := s.compareBodies(r, ours, theirs, ignored); d != nil {
			return d
		}
	}
	if where, a, b := match.FirstDifference(ours.sent, theirs.sent, ignored); where != nil {
		return &difference{text: match.DescribeSent(where, a, b)}
	}
	for _, name := range headers {
		a, b := headerValue(name, ours), headerValue(name, theirs)
		isIgnored := slices.ContainsFunc(ignored, func(field string) bool { return strings.EqualFold(field, name) })
		if a != b && isOwn && !isIgnored && (name != "Content-Type" || ours.body.Len() != 0 || ours.isJSON) {
			return &difference{text: describeHeaders(name, a, b), field: name, isOfHeader: true, isOfWording: !ours.succeeds() && name == "Content-Type"}
		}
	}
	return nil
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
	d := &difference{text: "the original " + ours.String() + ", the other " + theirs.String(), isOfWording: !ours.succeeds()}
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

// withOurWording returns the other side's error with the original's texts where those are a library's, and not its own.
func (s *searcher) withOurWording(r Request, ours, theirs value.Value) value.Value {
	if ours.Is(value.String) && theirs.Is(value.String) && !s.isOwnText(r, ours.Text) {
		return ours
	}
	for i, item := range theirs.Items {
		key := value.OfInt(int64(i))
		if theirs.Is(value.Map) {
			key = theirs.Keys[i]
		}
		theirs = theirs.WithItem(i, s.withOurWording(r, ours.Item(key), item))
	}
	return theirs
}

// isOwnText reports whether the words of a text are the original's own, or come from the request.
// A word with digits in it, or one long word, may be data from an earlier request.
func (s *searcher) isOwnText(r Request, text string) bool {
	const tolerated = 1
	foreign := 0
	for _, w := range word.FindAllString(text, -1) {
		isPlain := letters.FindString(w) == w
		if isPlain && !s.hints.words[strings.ToLower(w)] && !strings.Contains(r.Path+r.bodyText(), w) {
			foreign++
		}
	}
	return foreign <= tolerated && (foreign == 0 || !strings.ContainsAny(text, ":<"))
}

// isOwn reports whether a response is the work of the original's own code, and not its framework's page for an error.
func (s *searcher) isOwn(r Request, res response) bool {
	switch {
	case res.succeeds():
		return true
	case len(res.signal.Branches) == 0:
		return false
	case !res.isJSON:
		isStatusText := strings.EqualFold(strings.TrimSpace(res.body.Text), http.StatusText(res.status))
		return s.isOwnText(r, res.body.Text) && !(isStatusText && res.status >= 500) && (res.body.Len() > 0 || res.status < 500)
	}
	var foreign []string
	walk(res.body, "", "", func(_ value.Value, _, name string) {
		isKnown := func(w string) bool { return s.hints.words[strings.ToLower(w)] }
		if !slices.ContainsFunc(letters.FindAllString(name, -1), isKnown) && !strings.Contains(r.bodyText(), name) {
			foreign = addNew(foreign, name)
		}
	})
	return len(foreign) <= 1
}

// headersOf returns the headers that are compared: those that the original's code names or that only code sets.
func (s *searcher) headersOf(ours response) []string {
	names := append([]string{"Location", "Set-Cookie"}, s.hints.responseHeaders...)
	for _, name := range slices.Sorted(maps.Keys(ours.header)) {
		isCustom := strings.HasPrefix(name, "X-") || strings.HasPrefix(name, "Access-Control-")
		if isCustom && name != "X-Powered-By" && name != "X-Content-Type-Options" {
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
		return strings.Join(slices.Sorted(slices.Values(strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' }))), ", ")
	case "Set-Cookie":
		var cookies []string
		for _, c := range (&http.Response{Header: res.header}).Cookies() {
			plain := http.Cookie{Name: c.Name, Value: c.Value, MaxAge: c.MaxAge, HttpOnly: c.HttpOnly, Secure: c.Secure}
			cookies = append(cookies, plain.String())
		}
		return strings.Join(slices.Sorted(slices.Values(cookies)), ", ")
	}
	return text
}

func (s *searcher) severityOf(st step, ours, theirs response, d *difference) severity {
	isRefused := ours.succeeds() && !theirs.succeeds() && theirs.status > 0 && theirs.status < 500
	bothRefuse := !ours.succeeds() && !theirs.succeeds() && theirs.status > 0 && theirs.status < 500
	isChosen := s.isOwn(st.Request, ours) || len(ours.signal.Branches) > 0 && st.oddity == ordinary
	switch {
	case st.oddity == huge && (isRefused || bothRefuse), ours.signal.LeftRange() || theirs.signal.Overflow:
		return beyondRange
	case slices.ContainsFunc(slices.Concat(ours.signal.Uses, theirs.signal.Uses), search.IsUnobserved):
		return doubtful // the sandbox may have kept a side from it
	case bothRefuse && !isChosen, st.oddity == strayPath && theirs.succeeds():
		return doubtful
	case st.oddity != ordinary && d.isOfWording, st.oddity == mistyped && ours.succeeds():
		return doubtful
	case isRefused && st.hasGuessedType():
		return doubtful
	}
	return failing
}

// hasGuessedType reports whether the request has a value of a kind that the original does not ask for,
// and that the other side has never been seen to take.
func (st step) hasGuessedType() bool {
	for f, v := range st.draft.values {
		if f.isLoose && !f.isShown && !slices.Contains(st.route.agreedKinds[f], v.Kind) {
			return true
		}
	}
	return false
}
