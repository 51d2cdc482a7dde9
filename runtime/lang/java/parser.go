package java

// This file parses declarations: the package, imports, types and their members. It steps over bodies and
// initial values as bracketed groups, so it needs no grammar of statements or expressions. Methods and
// fields are accepted outside a class too, as a model may reply with them. What is not understood
// becomes a declaration of no kind, and every declaration takes at least one token, so parsing always ends.
//
// Functions take a range of token indexes, from `at` up to but without `limit`.

import (
	"slices"
	"strings"
)

type declarationKind int

const (
	otherDeclaration declarationKind = iota // an initializer, a module, a statement, or what is broken
	packageDeclaration
	importDeclaration
	typeDeclaration
	methodDeclaration // or a constructor
	fieldDeclaration
	constantsDeclaration // all the constants of an enum
)

// noToken is the index of a token that is not there.
const noToken = -1

type declaration struct {
	kind declarationKind
	// name is dotted for a package or an import. It is the first variable's for a field, and the enum's for constants.
	name string
	// first and last are the indexes of its tokens, and body that of its opening brace, or noToken.
	first, last, body int
	// modifiers holds the indexes of keywords such as public, and of the static of an import.
	modifiers []int
	// variables are the names in a field, the constants of an enum, or the parameters of a method or a record.
	variables []variable
	members   []declaration
}

// A variable is a name in a list of them, with the indexes of the tokens that declare it.
type variable struct {
	name        string
	first, last int
}

// A sourceFile is source that has been parsed.
type sourceFile struct {
	text         string
	tokens       []token
	comments     []token
	declarations []declaration
}

func parse(text string) *sourceFile {
	f := &sourceFile{text: text}
	f.tokens, f.comments = tokenize(text)
	f.declarations = f.parseDeclarations(0, len(f.tokens))
	return f
}

// token returns the token at an index, or an empty one.
func (f *sourceFile) token(i int) token {
	if i < 0 || i >= len(f.tokens) {
		return token{start: len(f.text), after: i + 1}
	}
	return f.tokens[i]
}

// has reports whether the tokens from an index on are texts.
func (f *sourceFile) has(at int, texts ...string) bool {
	for i, text := range texts {
		if f.token(at+i).text != text {
			return false
		}
	}
	return true
}

func (f *sourceFile) isWord(at int) bool {
	return f.token(at).kind == wordToken
}

// find returns the index of the first of texts that is in no group and no annotation, or else limit.
func (f *sourceFile) find(at, limit int, texts ...string) int {
	for at < limit && !slices.Contains(texts, f.tokens[at].text) {
		if f.isAnnotation(at) {
			at = f.skipAnnotation(at)
		} else {
			at = f.tokens[at].after
		}
	}
	return min(at, limit)
}

// inside returns the range of the tokens between an opening bracket and its closing one, if it has that.
func (f *sourceFile) inside(open int) (at, limit int) {
	bracket := f.tokens[open]
	if bracket.isClosed {
		return open + 1, bracket.after - 1
	}
	return open + 1, bracket.after
}

// dottedName reads a name such as java.util.*, and returns the index after it.
func (f *sourceFile) dottedName(at int) (string, int) {
	if !f.isWord(at) {
		return "", at
	}
	parts := []string{f.tokens[at].text}
	for at++; f.has(at, ".") && (f.isWord(at+1) || f.has(at+1, "*")); at += 2 {
		parts = append(parts, f.tokens[at+1].text)
	}
	return strings.Join(parts, "."), at
}

func (f *sourceFile) isAnnotation(at int) bool {
	return f.has(at, "@") && !f.has(at+1, "interface")
}

func (f *sourceFile) skipAnnotation(at int) int {
	_, at = f.dottedName(at + 1)
	if f.has(at, "(") {
		return f.tokens[at].after
	}
	return at
}

var modifierWords = []string{
	"public", "protected", "private", "static", "final", "abstract", "default", "synchronized", "native",
	"strictfp", "transient", "volatile", "sealed",
}

// parseModifiers returns the indexes of the modifiers at the start of a declaration, and the index after them.
func (f *sourceFile) parseModifiers(at, limit int) (modifiers []int, next int) {
	for at < limit {
		switch {
		case f.isAnnotation(at):
			at = f.skipAnnotation(at)
		case f.has(at, "@", "interface"):
			at++
		case f.has(at, "non", "-", "sealed"):
			at += 3
		case slices.Contains(modifierWords, f.tokens[at].text):
			modifiers = append(modifiers, at)
			at++
		default:
			return modifiers, at
		}
	}
	return modifiers, limit
}

func (f *sourceFile) parseDeclarations(at, limit int) []declaration {
	var all []declaration
	for at < limit {
		if f.has(at, ";") || f.has(at, "}") {
			at++
			continue
		}
		d := f.parseDeclaration(at, limit)
		all = append(all, d)
		at = d.last + 1
	}
	return all
}

func (f *sourceFile) parseDeclaration(first, limit int) declaration {
	d := declaration{first: first, body: noToken}
	var at int
	d.modifiers, at = f.parseModifiers(first, limit)
	switch {
	case f.has(at, "package") || f.has(at, "import"):
		f.parseHeader(&d, at)
	case f.beginsType(at):
		f.parseType(&d, at, limit)
	default:
		f.parseMember(&d, at, limit)
	}
	d.last = max(first, min(d.last, limit-1))
	return d
}

// parseHeader parses a package or an import.
func (f *sourceFile) parseHeader(d *declaration, at int) {
	d.kind = importDeclaration
	if f.has(at, "package") {
		d.kind = packageDeclaration
	}
	at++
	if f.has(at, "static") || f.has(at, "module") && f.isWord(at+1) {
		d.modifiers = append(d.modifiers, at)
		at++
	}
	d.name, d.last = f.dottedName(at)
	if !f.has(d.last, ";") {
		d.last--
	}
}

// beginsType reports whether the token at an index is the keyword that declares a type.
func (f *sourceFile) beginsType(at int) bool {
	switch f.token(at).text {
	case "class", "interface", "enum":
		return f.isWord(at+1) && !f.has(at-1, ".")
	case "record": // which is also a common name
		return f.isWord(at+1) && (f.has(at+2, "(") || f.has(at+2, "<"))
	}
	return false
}

func (f *sourceFile) parseType(d *declaration, keyword, limit int) {
	d.kind = typeDeclaration
	d.name = f.tokens[keyword+1].text
	f.parseBody(d, keyword, limit)
	if components := f.find(keyword, d.last, "(", "{"); f.has(components, "(") {
		d.variables = f.parseParameters(components)
	}
	if d.body == noToken {
		return
	}
	at, end := f.inside(d.body)
	if f.has(keyword, "enum") {
		constants := f.parseConstants(d.name, at, end)
		if constants.variables != nil {
			d.members = append(d.members, constants)
			at = constants.last + 1
		}
	}
	d.members = append(d.members, f.parseDeclarations(at, end)...)
}

// parseBody ends a declaration with the next block or semicolon.
func (f *sourceFile) parseBody(d *declaration, at, limit int) {
	d.last = f.find(at, limit, "{", ";")
	if d.last < limit && f.has(d.last, "{") {
		d.body = d.last
		d.last = f.tokens[d.body].after - 1
	}
}

func (f *sourceFile) parseConstants(enum string, at, limit int) declaration {
	end := f.find(at, limit, ";")
	d := declaration{kind: constantsDeclaration, name: enum, first: at, last: min(end, limit-1), body: noToken}
	for _, item := range f.splitList(at, end) {
		_, name := f.parseModifiers(item.first, item.last+1)
		item.name = f.token(name).text
		d.variables = append(d.variables, item)
	}
	return d
}

// splitList returns the items of a list with commas between them, as yet without names.
func (f *sourceFile) splitList(at, limit int) []variable {
	var items []variable
	for at < limit {
		end := f.find(at, limit, ",")
		if end > at {
			items = append(items, variable{first: at, last: end - 1})
		}
		at = end + 1
	}
	return items
}

func (f *sourceFile) parseParameters(open int) []variable {
	parameters := f.splitList(f.inside(open))
	for i, parameter := range parameters {
		parameters[i].name = f.nameBefore(parameter.last + 1)
	}
	return parameters
}

// nameBefore returns the name that is declared before an index, as in `int[] a` or `int a[]`, or "".
func (f *sourceFile) nameBefore(end int) string {
	for f.has(end-2, "[", "]") {
		end -= 2
	}
	if !f.isWord(end - 1) {
		return ""
	}
	return f.tokens[end-1].text
}

// statementWords begin statements that would otherwise look like a method or a field.
var statementWords = []string{
	"if", "else", "for", "while", "do", "switch", "try", "catch", "finally", "return", "throw", "new", "assert",
}

// parseMember parses what is no header and no type. The first punctuation in it tells what it is.
func (f *sourceFile) parseMember(d *declaration, at, limit int) {
	mark := f.find(at, limit, "(", "{", "=", ",", ";")
	name := f.nameBefore(mark)
	hasName := name != "" && at < mark && mark < limit
	hasType := mark > at+1
	isStatement := f.has(mark-2, ".") || slices.Contains(statementWords, f.token(at).text)
	switch {
	case !hasName || isStatement:
		f.parseBody(d, at, limit)
	case f.has(mark, "("):
		f.parseMethod(d, mark, limit)
		if hasType || d.body != noToken { // otherwise it is a call
			d.kind = methodDeclaration
			d.name = name
		}
	case f.has(mark, "{"):
		f.parseBody(d, at, limit)
		if !hasType { // the compact constructor of a record
			d.kind = methodDeclaration
			d.name = name
		}
	case hasType:
		f.parseField(d, at, limit)
	default:
		d.last = f.find(at, limit, ";")
	}
}

func (f *sourceFile) parseMethod(d *declaration, parameters, limit int) {
	d.variables = f.parseParameters(parameters)
	// The default value of an annotation's element may be in braces.
	if end := f.find(parameters, limit, "{", ";", "default"); f.has(end, "default") {
		d.last = f.find(end, limit, ";")
		return
	}
	f.parseBody(d, parameters, limit)
}

func (f *sourceFile) parseField(d *declaration, at, limit int) {
	d.kind = fieldDeclaration
	d.last = f.find(at, limit, ";")
	for _, item := range f.splitList(at, d.last) {
		name := f.nameBefore(f.find(item.first, item.last+1, "="))
		// They all share the modifiers and the type, and each ends with its comma or semicolon.
		d.variables = append(d.variables, variable{name: name, first: d.first, last: min(item.last+1, limit-1)})
	}
	d.name = d.variables[0].name
}
