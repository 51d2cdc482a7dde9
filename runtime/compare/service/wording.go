package service

// This file tells the errors that the original's own code words from those of its framework and libraries.

import (
	"net/http"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// withOurWording returns the other side's error with the original's texts where those are a library's, and not its own.
func (s *searcher) withOurWording(r Request, ours, theirs value.Value) value.Value {
	if ours.Is(value.String) && theirs.Is(value.String) && !s.isOwnText(r, ours.Text) {
		// The code may put its own words before a library's.
		start, _, hasStart := strings.Cut(ours.Text, ":")
		if hasStart && s.hasOwnPhrase(start) && !strings.HasPrefix(theirs.Text, start) {
			return theirs
		}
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
// A word with digits in it, or a single unknown word, may be data from an earlier request.
func (s *searcher) isOwnText(r Request, text string) bool {
	const tolerated = 1
	foreign := 0
	for _, w := range word.FindAllString(text, -1) {
		isPlain := letters.FindString(w) == w
		if isPlain && !s.hints.words[strings.ToLower(w)] && !strings.Contains(r.Path+r.bodyText(), w) {
			foreign++
		}
	}
	if foreign == 0 {
		return true
	}
	return (foreign <= tolerated || s.hasOwnPhrase(text)) && !strings.ContainsAny(text, ":<")
}

// hasOwnPhrase reports whether the original's code has two words of a text, as they follow one another there.
func (s *searcher) hasOwnPhrase(text string) bool {
	const shortest = 9 // such pairs as "is not" are in any code
	words := strings.Fields(text)
	for i := 1; i < len(words); i++ {
		if phrase := words[i-1] + " " + words[i]; len(phrase) >= shortest && strings.Contains(s.Original.Code, phrase) {
			return true
		}
	}
	return false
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
		isBareServerError := res.isServerError() && (isStatusText || res.body.Len() == 0)
		return !isBareServerError && s.isOwnText(r, res.body.Text)
	}
	const tolerated = 1
	var foreign []string
	walk(res.body, "", "", func(_ value.Value, _, name string) {
		isKnown := func(w string) bool { return s.hints.words[strings.ToLower(w)] }
		if !slices.ContainsFunc(letters.FindAllString(name, -1), isKnown) && !strings.Contains(r.bodyText(), name) {
			foreign = addNew(foreign, name)
		}
	})
	return len(foreign) <= tolerated
}
