package compare

// This file finds the lines of a callable in its file. It asks the file's outline, and where that does not
// go deep enough, as for the methods of some languages, it goes by indentation.

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// A listedFile is one of a side's files, with what the inputs did in it.
type listedFile struct {
	path, hash string
	text, code []string // its lines, with and without comments
	// definitions include the members of namespaces, but blocks often reach further into a class.
	definitions, blocks []region

	branches checklist
	// mayHaveRun says, of each line with a site other than an entry, whether an input took the branch around that.
	mayHaveRun map[int]bool
}

// A region is a span with a name.
type region struct {
	record.Span
	name string
	kind lang.DefinitionKind
	body int // the line on which a callable's body begins, or 0
}

func newListedFile(side *runningSide, path string) *listedFile {
	outline := side.outlineOf(path)
	source := side.from.withFile(path).source()
	f := &listedFile{
		text:       strings.Split(source, "\n"),
		path:       path,
		hash:       side.from.Snapshot[path].Hash,
		code:       strings.Split(outline.Code, "\n"),
		branches:   checklist{},
		mayHaveRun: map[int]bool{},
	}
	f.addDefinitions(outline.Definitions, source, lineFinder(source))
	for _, b := range outline.Blocks {
		f.blocks = append(f.blocks, region{Span: f.span(b.First, b.Last), name: b.Name})
	}
	return f
}

// lineFinder returns a function that gives the line of an offset, without reading the source each time.
func lineFinder(source string) func(offset int) int {
	var ends []int
	for offset := range len(source) {
		if source[offset] == '\n' {
			ends = append(ends, offset)
		}
	}
	return func(offset int) int {
		before, _ := slices.BinarySearch(ends, offset)
		return before + 1
	}
}

func (f *listedFile) addDefinitions(definitions []lang.Definition, source string, lineAt func(int) int) {
	const space = " \t\r\n"
	for _, d := range definitions {
		text := d.Text(source)
		first := lineAt(d.End - len(strings.TrimLeft(text, space)))
		last := lineAt(d.Start + len(strings.TrimRight(text, space)) - 1)
		r := region{Span: f.span(first, last), name: d.Name, kind: d.Kind}
		if d.Body > 0 {
			r.body = lineAt(d.Body)
		}
		if d.Name != "" {
			f.definitions = append(f.definitions, r)
		}
		f.addDefinitions(d.Members, source, lineAt)
	}
}

// span returns some lines of the file, and none that it does not have.
func (f *listedFile) span(first, last int) record.Span {
	first = min(max(first, 1), len(f.code))
	return record.Span{File: f.path, First: first, Last: min(max(last, first), len(f.code))}
}

func (f *listedFile) all() record.Span {
	return f.span(1, len(f.code))
}

func (f *listedFile) codeIn(span record.Span) string {
	return strings.Join(f.code[span.First-1:span.Last], "\n")
}

// lastName returns "b" for "a.b".
func lastName(name string) string {
	return name[strings.LastIndexByte(name, '.')+1:]
}

// named returns the spans of the regions that have a name, and that overlap one of some spans.
func named(regions []region, name string, within ...record.Span) []record.Span {
	var spans []record.Span
	for _, r := range regions {
		if r.name == name && slices.ContainsFunc(within, r.Overlaps) {
			spans = append(spans, r.Span)
		}
	}
	return spans
}

// classSpans returns the definition of a class, or nil if the outline does not have it.
func (f *listedFile) classSpans(class string) []record.Span {
	var spans []record.Span
	for _, d := range f.definitions {
		// A constructor may have the name of its class, and follows that.
		if lastName(d.name) == lastName(class) && !slices.ContainsFunc(spans, d.Overlaps) {
			spans = append(spans, d.Span)
		}
	}
	return spans
}

// spansOf returns where a callable is defined. A constructor that is inside its class has no lines of its own,
// and nor has a field that the outline does not know.
func (f *listedFile) spansOf(c *protocol.Callable) []record.Span {
	class := f.classSpans(c.Class)
	if c.Role == protocol.Constructor && class != nil {
		isInClass := func(span record.Span) bool { return slices.ContainsFunc(class, span.Overlaps) }
		return slices.DeleteFunc(named(f.definitions, c.Name, f.all()), isInClass)
	}
	if spans := named(f.definitions, c.Class+"."+c.Name, f.all()); spans != nil {
		return spans
	}
	if spans := f.find(c.Name, class); spans != nil {
		return spans
	}
	if class != nil && c.IsMember() {
		return nil
	}
	return f.find(c.Name, []record.Span{f.all()})
}

// find returns the definitions of a name within some spans, from the best source that has any.
func (f *listedFile) find(name string, within []record.Span) []record.Span {
	if spans := named(f.definitions, name, within...); spans != nil {
		return spans
	}
	spans := named(f.blocks, name, within...)
	if spans == nil {
		spans = f.entriesOf(name, within)
	}
	for i := range spans {
		for spans[i].First > 1 && f.isPreamble(spans[i].First-1) {
			spans[i].First--
		}
	}
	return spans
}

// isPreamble reports whether a line is a comment or a decorator, which belongs to the definition below it.
func (f *listedFile) isPreamble(line int) bool {
	code := strings.TrimSpace(f.code[line-1])
	isComment := code == "" && line <= len(f.text) && strings.TrimSpace(f.text[line-1]) != ""
	return isComment || strings.HasPrefix(code, "@")
}

// entriesOf returns the functions within some spans whose entry is on a line that declares a name.
func (f *listedFile) entriesOf(name string, within []record.Span) []record.Span {
	declares := regexp.MustCompile(`^[^(]*(^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(name, "")) + `\s*[(<=:]`)
	var spans []record.Span
	for key := range f.branches {
		line := f.span(key.Line, key.Line)
		isCandidate := key.Kind == protocol.Entry && slices.ContainsFunc(within, line.Overlaps)
		if isCandidate && declares.MatchString(f.codeIn(line)) {
			spans = append(spans, f.indentedFrom(line.First))
		}
	}
	return spans
}

// firstMention returns the first line of a class that has a name, which for a field declares or sets it.
func (f *listedFile) firstMention(name string, class record.Span) []record.Span {
	for line := class.First; line <= class.Last; line++ {
		if slices.Contains(lang.Words(f.code[line-1]), name) {
			return []record.Span{f.span(line, line)}
		}
	}
	return nil
}

// routeMethod finds the methods that a line names, as in "GET /a", app.post("/a") and @PutMapping("/a").
var routeMethod = regexp.MustCompile(`(?i)\b(get|post|put|patch|delete|head|options)(mapping)?\b`)

// routeSpans returns the statements that spell out the whole path of a route, such as "GET /items/{id}",
// and are not for another method. A route that the code matches piece by piece has none.
func (f *listedFile) routeSpans(route string) []record.Span {
	const anyParameter = `(\{[^}]*\}|<[^>]*>|:\w+)`
	method, routePath, _ := strings.Cut(route, " ")
	if !strings.HasPrefix(routePath, "/") {
		return nil
	}
	literals := routeParameter.Split(strings.ToValidUTF8(routePath, ""), -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	quotesPath := regexp.MustCompile("[\"'`]([A-Z]+ )?" + strings.Join(literals, anyParameter) + "[\"'`]")
	var withMethod, withoutMethod []record.Span
	for i, text := range f.code {
		if !quotesPath.MatchString(text) {
			continue
		}
		methods := routeMethod.FindAllStringSubmatch(text, -1)
		if slices.ContainsFunc(methods, func(match []string) bool { return strings.EqualFold(match[1], method) }) {
			withMethod = append(withMethod, f.statementAt(i+1))
		} else if methods == nil {
			withoutMethod = append(withoutMethod, f.statementAt(i+1))
		}
	}
	if withMethod != nil {
		return withMethod
	}
	return withoutMethod
}

// statementAt returns the function whose head has a line, as it has a decorator, or else what that line begins.
func (f *listedFile) statementAt(line int) record.Span {
	for _, d := range f.definitions {
		if d.kind == lang.Callable && d.First <= line && line < d.body {
			return d.Span
		}
	}
	return f.indentedFrom(line)
}

// indentedFrom returns a line, those after it that are indented further, and any that closes its brackets.
func (f *listedFile) indentedFrom(first int) record.Span {
	indentOf := func(text string) int { return len(text) - len(strings.TrimLeft(text, " \t")) }
	span := f.span(first, first)
	indent := indentOf(f.codeIn(span))
	for i := span.First; i < len(f.code); i++ {
		text := strings.TrimSpace(f.code[i])
		if text == "" {
			continue
		}
		isBracket := indentOf(f.code[i]) == indent && strings.ContainsAny(text[:1], "{})]")
		if indentOf(f.code[i]) <= indent && !isBracket {
			break
		}
		span.Last = i + 1
		if isBracket && text[0] == '}' {
			break
		}
	}
	return span
}

// helpers returns the file's functions, types and constants that lie outside the taken spans, by name.
func (f *listedFile) helpers(taken []record.Span) map[string][]record.Span {
	helpers := map[string][]record.Span{}
	taken = slices.DeleteFunc(slices.Clone(taken), func(span record.Span) bool { return span.File != f.path })
	for _, r := range slices.Concat(f.definitions, f.blocks) {
		if r.kind != lang.Namespace && !slices.ContainsFunc(taken, r.Overlaps) {
			helpers[lastName(r.name)] = append(helpers[lastName(r.name)], r.Span)
			taken = append(taken, r.Span)
		}
	}
	return helpers
}
