package service

// This file reads what the two sides' code suggests: paths, the names of fields and headers, and their types.
// All of it is only a guess, until the original has been seen to take it.

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/value"
)

const (
	maxPaths = 80
	maxNames = 40
)

// allValues matches code that reads every value of a parameter. Where it reads one, frameworks part on which that is.
var allValues = regexp.MustCompile(`\b(?:getAll|getlist|getParameterValues)\(["'](\w+)|` +
	`\bin \w+\.get\(["'](\w+)["'], *\[\]\)`)

// hints are what the code suggests.
type hints struct {
	// paths are whole ones or pieces. Those in shared are in the code of both sides.
	paths, shared []string
	// segments are words that may be parts of paths.
	segments []string
	methods  []string
	// rareMethods are HEAD and OPTIONS, if the original answers those itself.
	rareMethods []string
	// names are those of fields, the likeliest first.
	names   []string
	headers []string
	// repeatable are the parameters of a query of which the original reads every value.
	repeatable []string
	// responseHeaders are those that the original may set.
	responseHeaders []string
	// kinds holds the declared type of each name, folded, where there is one.
	kinds     map[string]value.Kind
	constants gen.Constants
	// words holds all of the original's, in lower case.
	words map[string]bool
}

func addNew(list []string, items ...string) []string {
	for _, item := range items {
		if item != "" && !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}

func firstN[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}

var (
	word       = regexp.MustCompile(`[A-Za-z_]\w*`)
	letters    = regexp.MustCompile(`[A-Za-z]+`)
	rareMethod = regexp.MustCompile(`(?:\b|_)(HEAD|OPTIONS)\b`)
	quotedWord = regexp.MustCompile(`["']([A-Za-z_]\w{0,30})["',]`)
	// fieldUse matches a name that is declared as a field of JSON, or looked up in something.
	fieldUse = regexp.MustCompile(`\b(?:json|form):"(\w+)|` +
		`(?:\w\[|\b(?:[gG]et\w*|\w*Query|\w*Param|\w*Value)\()["'](\w+)["']|` +
		`\b(?:body|query|data|payload|input)\??\.(\w+)\b[^(]`)
	// fieldList matches an object that is taken apart, and the components of a record.
	fieldList = regexp.MustCompile(`\b(?:const|let|var) \{([^{}]*)\} *= *[^r]|` +
		`\b(?:const|let|var) \{([^{}]*)\} *= *req\b|` +
		`\brecord \w+\(([^{]*)\{`)
	responseHeader = regexp.MustCompile(`(?i)["']((?:[a-z]+-)+[a-z]+|etag|allow|vary|link|expires)["']|` +
		`\b(etag|allow|link):`)
	headerName = regexp.MustCompile(`(?i)["'](x-[a-z-]+|if-[a-z-]+|idempotency-key|api-key|origin)["']|` +
		`\b(authorization)\b|["']HTTP_([A-Z_]+)["']`)
)

func hintsIn(original, other string) hints {
	both := original + "\n" + other
	h := hints{words: map[string]bool{}, kinds: gen.KindsIn(both)}
	generator := gen.New(0, "", nil, new(gen.Stock))
	generator.UseCode(both)
	h.constants = generator.Constants()
	for _, found := range allValues.FindAllStringSubmatch(original, -1) {
		h.repeatable = append(h.repeatable, found[1]+found[2])
	}
	isOriginals := map[string]bool{}
	for _, w := range word.FindAllString(original, -1) {
		isOriginals[w] = true
	}
	for _, w := range letters.FindAllString(original, -1) {
		h.words[strings.ToLower(w)] = true
	}
	ours, theirs := pathsIn(original), pathsIn(other)
	h.paths = firstN(addNew(slices.Clone(ours), theirs...), maxPaths)
	h.shared = slices.DeleteFunc(ours, func(path string) bool {
		return !slices.ContainsFunc(theirs, func(their string) bool { return shapeOf(their) == shapeOf(path) })
	})
	for _, method := range []string{"GET", "POST", "PUT", "PATCH", "DELETE"} {
		if method == "GET" || strings.Contains(strings.ToUpper(both), method) {
			h.methods = append(h.methods, method)
		}
	}
	h.names = fieldNamesIn(both)
	for _, found := range quotedWord.FindAllStringSubmatch(both, -1) {
		if strings.Contains(other, found[1]) && isOriginals[found[1]] {
			h.names = addNew(h.names, found[1])
			h.segments = addNew(h.segments, found[1])
		}
	}
	isNoName := func(name string) bool { return !isOriginals[name] || strings.ToUpper(name) == name }
	h.names = firstN(slices.DeleteFunc(h.names, isNoName), maxNames)
	h.segments = firstN(slices.DeleteFunc(h.segments, isNoName), maxNames)
	h.headers = headersIn(both)
	for _, found := range rareMethod.FindAllStringSubmatch(original, -1) {
		h.rareMethods = addNew(h.rareMethods, found[1])
	}
	h.responseHeaders = responseHeadersIn(original)
	return h
}

// fieldNamesIn returns the names that some code declares as fields, looks up, or takes out of an object.
func fieldNamesIn(code string) []string {
	var names []string
	for _, found := range fieldUse.FindAllStringSubmatch(code, -1) {
		names = addNew(names, found[1:]...)
	}
	for _, found := range fieldList.FindAllStringSubmatch(code, -1) {
		for part := range strings.SplitSeq(strings.Join(found[1:], ""), ",") {
			part, _, _ = strings.Cut(strings.ReplaceAll(part, "=", ":"), ":")
			if words := word.FindAllString(part, -1); words != nil {
				names = addNew(names, words[len(words)-1])
			}
		}
	}
	return names
}

// responseHeadersIn returns the headers that some code may set.
func responseHeadersIn(code string) []string {
	var names []string
	for _, found := range responseHeader.FindAllStringSubmatch(code, -1) {
		name := http.CanonicalHeaderKey(found[1] + found[2])
		if !isTransportHeader(name) && name != "Content-Type" {
			names = addNew(names, name)
		}
	}
	return names
}

// headersIn returns the request headers that some code may read.
func headersIn(code string) []string {
	var names []string
	for _, found := range headerName.FindAllStringSubmatch(code, -1) {
		name := strings.ToLower(strings.ReplaceAll(strings.Join(found[1:], ""), "_", "-"))
		if !isTransportHeader(name) {
			names = addNew(names, name)
		}
	}
	if strings.Contains(strings.ToLower(code), "cookie") {
		names = append(names, "cookie")
	}
	return names
}

var (
	// pathLiteral matches a string that holds a path or a pattern of paths, and a regular expression in JavaScript.
	pathLiteral = regexp.MustCompile(`"(?:[A-Z]+ )?\^?(/[^"\s]*)"|'\^?(/[^'\s]*)'|` + "`\\^?(/[^`\\s]*)`" +
		`|/\^(\\/\S*)\$/`)
	// wordGroup matches a group of a regular expression that has only words to choose from.
	wordGroup = regexp.MustCompile(`\((?:\?:)?([\w/|{}-]+)\)(\??)`)
	// otherGroup matches any other that has no group within it.
	otherGroup = regexp.MustCompile(`\((?:\?P?<(\w+)>)?[^()]*[+*\]][^()]*\)|\\d\+|\[[^\]]*\][+*]`)
	// namedParameter matches one in the spelling of a framework or of a template.
	namedParameter = regexp.MustCompile(`^(?::(\w+)|<(?:\w+:)?(\w+)>|\$?\{(?:[\w.]*[.\[]['"]?)?(\w*)[^/]*\}|%[dsv])$`)
	plainPath      = regexp.MustCompile(`^(/([\w.-]+|\{\w+\}))*/?$`)
)

// pathsIn returns the paths in some code, with their parameters spelled as a route's are.
func pathsIn(code string) []string {
	var paths []string
	for _, found := range pathLiteral.FindAllStringSubmatch(code, -1) {
		text := strings.NewReplacer(`\\`, `\`, `\/`, "/", "{$}", "").Replace(strings.Join(found[1:], ""))
		text = otherGroup.ReplaceAllString(strings.TrimSuffix(strings.TrimSuffix(text, "$"), "/?"), "{$1}")
		for _, choice := range choicesOf(text) {
			choice, _, _ = strings.Cut(choice, "?")
			paths = addNew(paths, usualPath(choice))
		}
	}
	return paths
}

// choicesOf returns a pattern with each of the words that its groups allow.
func choicesOf(pattern string) []string {
	at := wordGroup.FindStringSubmatchIndex(pattern)
	if at == nil {
		return []string{pattern}
	}
	choices := strings.Split(pattern[at[2]:at[3]], "|")
	if at[4] < at[5] {
		choices = append(choices, "")
	}
	var all []string
	for _, choice := range choices {
		all = append(all, choicesOf(pattern[:at[0]]+choice+pattern[at[1]:])...)
		all = firstN(all, maxPaths)
		if len(all) == maxPaths {
			break
		}
	}
	return all
}

// usualPath returns a path with each parameter spelled as {name}, or "" if it is no path.
func usualPath(path string) string {
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		if found := namedParameter.FindStringSubmatch(segment); found != nil {
			name := strings.Join(found[1:], "")
			if name == "" {
				name = "id"
			}
			for slices.Contains(segments[:i], "{"+name+"}") {
				name += "2"
			}
			segments[i] = "{" + name + "}"
		}
	}
	path = strings.Join(segments, "/")
	if !plainPath.MatchString(path) || strings.Contains(path, "/.") {
		return ""
	}
	return path
}
