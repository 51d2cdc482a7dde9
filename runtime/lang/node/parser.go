package node

// This file splits tokens into statements, and finds what each declares.
//
// It steps over everything in brackets, so it needs no grammar of expressions or types. A statement that begins
// with a keyword such as "if" or "class" ends where that keyword's form does. Any other ends at a semicolon, or
// where the language inserts one: at the end of a line whose last token can end a statement, if the first token of
// the next cannot continue it. After a bracket that is never closed, parsing resumes at the next word in the first
// column, so a half-typed function does not hide those below it.

import "strings"

// A statement is a range of tokens.
type statement struct {
	first, end int
	// head is the index of its first token after decorators and modifiers.
	head int
	// keyword says what it declares, such as "function", "const" or "interface". It is empty if it is no declaration.
	keyword string
	// names are those that it declares, other than by destructuring.
	names []string
	// body is the index of the brace that begins the body of a function, a class or the like, or 0.
	body int

	isExported bool
	// isAmbient says that it only tells TypeScript of something that is defined elsewhere.
	isAmbient bool
}

func (s statement) isVariable() bool {
	return s.keyword == "const" || s.keyword == "let" || s.keyword == "var"
}

// A module is a parsed source.
type module struct {
	dialect
	tokens
	source     string
	comments   []span
	statements []statement
}

func parse(file, source string) *module {
	m := &module{dialect: dialectOf(file), source: source}
	m.tokens, m.comments = scan(m.dialect, source)
	m.statements = m.parseStatements(0, len(m.tokens))
	return m
}

// parseStatements returns the statements between two indexes, other than empty ones.
func (m *module) parseStatements(from, to int) []statement {
	var all []statement
	for i := from; i < to; {
		s := m.parseStatement(i, 0)
		s.end = min(max(s.end, i+1), to)
		if !m.at(i).is(";") {
			all = append(all, s)
		}
		i = s.end
	}
	return all
}

func (m *module) parseStatement(first, nesting int) statement {
	s := statement{first: first, head: first}
	m.parseModifiers(&s)
	switch {
	case m.beginsDeclaration(s.head):
		m.parseDeclaration(&s)
	case s.isExported:
		s.end = m.expressionEnd(s.head) // a brace here begins no block
	default:
		s.end = m.controlEnd(s.head, nesting)
	}
	return s
}

// parseDeclaration fills in a statement whose head is the keyword of a declaration.
func (m *module) parseDeclaration(s *statement) {
	s.keyword = m.at(s.head).text
	if s.isVariable() {
		s.end = m.expressionEnd(s.head)
		s.names = m.variableNames(*s)
		return
	}
	name := s.head + 1
	if m.at(name).is("*") {
		name++
	}
	if t := m.at(name); t.kind == word && !t.is("extends", "implements") {
		s.names = []string{t.text}
	}
	if s.keyword == "type" {
		s.end = m.expressionEnd(s.head)
	} else {
		s.body, s.end = m.findBody(s.head)
	}
}

// parseModifiers moves a statement's head past its decorators and modifiers.
func (m *module) parseModifiers(s *statement) {
	for {
		t := m.at(s.head)
		next := m.at(s.head + 1)
		switch {
		case t.is("@"):
			s.head = m.decoratorEnd(s.head)
			continue
		case t.is("export"):
			s.isExported = true
		case t.is("declare") && next.kind == word && !next.startsLine:
			s.isAmbient = true
		case t.is("default") && s.isExported:
		case t.is("async") && next.is("function"):
		case t.is("abstract") && next.is("class"):
		case t.is("const") && next.is("enum"):
		default:
			return
		}
		s.head++
	}
}

// decoratorEnd returns the index after a decorator, such as @a.b(c).
func (m *module) decoratorEnd(at int) int {
	i := m.skip(at + 1)
	for m.at(i).is(".", "(") || m.at(i).isProperty {
		i = m.skip(i)
	}
	return i
}

func (m *module) beginsDeclaration(i int) bool {
	t := m.at(i)
	next := m.at(i + 1)
	// The other keywords can also be the names of variables.
	switch {
	case t.is("function", "class", "enum", "const", "var"):
		return true
	case t.is("let"):
		return next.kind == word || next.is("[", "{")
	case t.is("type", "interface", "namespace", "module"):
		isName := next.kind == quoted || next.kind == word && !next.is("in", "instanceof")
		return isName && !next.startsLine
	}
	return t.is("global") && next.is("{")
}

// findBody reads the declaration whose keyword is at an index. It returns the index
// of the brace that begins its body, or 0 if it has none, and the index after its end.
func (m *module) findBody(keyword int) (body, end int) {
	for i := keyword + 1; i < len(m.tokens); i = m.step(i) {
		t := m.at(i)
		beginsType := m.at(i-1).is(":", "|", "&", "?", "=>", "extends", "keyof", "readonly") || m.followsPredicate(i)
		switch {
		case t.is("{") && !beginsType:
			return i, m.groupEnd(i)
		case t.is(";"):
			return 0, i + 1
		case m.hasSemicolonBefore(i):
			return 0, i
		case t.isOpener() && t.closer == 0:
			return 0, m.groupEnd(i)
		}
	}
	return 0, len(m.tokens)
}

// followsPredicate reports whether an index is that of the type in "x is T".
func (m *module) followsPredicate(i int) bool {
	return m.at(i-1).is("is") && m.at(i-3).is(":", "asserts")
}

// controlEnd returns the index after the statement at i, which is no declaration.
func (m *module) controlEnd(i, nesting int) int {
	if nesting > maxNesting {
		return m.expressionEnd(i)
	}
	inner := func(first int) int { return m.parseStatement(first, nesting+1).end }
	switch t := m.at(i); {
	case t.is("{"):
		return m.groupEnd(i)
	case t.is("if"):
		end := inner(m.conditionEnd(i))
		if m.at(end).is("else") {
			return inner(end + 1)
		}
		return end
	case t.is("for", "while", "with", "switch"):
		return inner(m.conditionEnd(i))
	case t.is("do"):
		end := m.conditionEnd(inner(i + 1))
		if m.at(end).is(";") {
			return end + 1
		}
		return end
	case t.is("try"):
		end := inner(i + 1)
		for m.at(end).is("catch", "finally") {
			end = inner(m.conditionEnd(end))
		}
		return end
	case t.kind == word && m.at(i+1).is(":"): // a label
		return inner(i + 2)
	}
	return m.expressionEnd(i)
}

// conditionEnd returns the index after a keyword, and after the parentheses that follow it, if any do.
func (m *module) conditionEnd(keyword int) int {
	i := keyword + 1
	if m.at(i).is("await") {
		i++
	}
	if m.at(i).is("(") {
		return m.skip(i)
	}
	return i
}

// groupEnd returns the index after the brackets that open at i.
func (m *module) groupEnd(i int) int {
	if m.at(i).closer > 0 {
		return m.skip(i)
	}
	for i++; i < len(m.tokens); i = m.skip(i) {
		if t := m.at(i); t.kind == word && m.source[t.start-1] == '\n' {
			break
		}
	}
	return i
}

// expressionEnd returns the index after the statement at first, which ends in a semicolon or leaves that out.
func (m *module) expressionEnd(first int) int {
	for i := first; i < len(m.tokens); {
		switch t := m.at(i); {
		case t.is(";"):
			return i + 1
		case i > first && m.hasSemicolonBefore(i):
			return i
		case t.is("function", "class"):
			body, end := m.findBody(i)
			if body == 0 || m.at(body).closer == 0 {
				return end
			}
			i = end
		case t.isOpener() && t.closer == 0:
			return m.groupEnd(i)
		default:
			i = m.step(i)
		}
	}
	return len(m.tokens)
}

// hasSemicolonBefore reports whether the language inserts a semicolon before the token at i.
func (m *module) hasSemicolonBefore(i int) bool {
	t := m.at(i)
	switch {
	case !t.startsLine:
		return false
	case t.is("const", "var", "export", "if", "for", "while"):
		return true // even if the line above is not finished
	case m.at(i-1).kind == quoted && m.at(i-2).is("from", "import"):
		return !t.is("with")
	}
	return m.canEndStatement(i-1) && !m.continuesStatement(i)
}

func (m *module) canEndStatement(i int) bool {
	t := m.at(i)
	switch {
	case t.is("const"):
		return m.at(i - 1).is("as")
	case t.is("var", "let", "import", "function", "class", "implements", "keyof"):
		return false
	case t.is("as", "satisfies"):
		return !m.at(i - 1).endsValue // then it is a name
	case t.is(">"):
		// It closes type arguments, unless it is spaced as a comparison is.
		return m.hasTypes && (t.startsLine || m.at(i-1).end == t.start)
	}
	return t.endsValue || t.is("}", "void", "return")
}

func (m *module) continuesStatement(i int) bool {
	t := m.at(i)
	if t.kind == punctuation {
		return !t.is("{", "++", "--", "!", "~", "@")
	}
	if t.is("from") {
		return m.at(i+1).kind == quoted
	}
	return t.kind == template || t.is("in", "instanceof", "extends", "implements")
}

// step is skip that also passes type parameters and arguments, in which commas and braces mean something else.
func (m *module) step(i int) int {
	if !m.hasTypes || !m.at(i).is("<") {
		return m.skip(i)
	}
	// Bounds the search from each "<" that is a comparison.
	const maxTokens = 500
	depth := 0
	next := i
	for range maxTokens {
		switch t := m.at(next); {
		case t.is("<"):
			depth++
		case t.is(">"):
			depth--
		case t.kind == noToken || t.is(";", "&&", "||", ")", "]", "}"):
			return i + 1
		case m.hasSemicolonBefore(next) && !m.at(next-1).is("<", ","):
			return i + 1
		}
		next = m.skip(next)
		if depth == 0 {
			return next
		}
	}
	return i + 1
}

// variableNames returns the names that a statement with const, let or var declares.
func (m *module) variableNames(s statement) []string {
	var names []string
	for i := s.head; i+1 < s.end; i = m.step(i) {
		if next := m.at(i + 1); (i == s.head || m.at(i).is(",")) && next.kind == word {
			names = append(names, next.text)
		}
	}
	return names
}

// initializer returns the index after a statement's first "=", or 0 if it has none.
func (m *module) initializer(s statement) int {
	for i := s.head; i < s.end; i = m.step(i) {
		if m.at(i).is("=") {
			return i + 1
		}
	}
	return 0
}

// beginsFunction reports whether a function, an arrow function or a class begins at an index.
func (m *module) beginsFunction(i int) bool {
	if m.at(i).is("async") && !m.at(i+1).is("=>") {
		i++
	}
	if m.at(i).is("<") {
		i = m.step(i)
	}
	t := m.at(i)
	next := m.at(m.skip(i))
	hasResultType := t.is("(") && next.is(":")
	return t.is("function", "class") || next.is("=>") || hasResultType
}

// withoutComments returns the source with only the line ends of its comments.
func (m *module) withoutComments() string {
	var code strings.Builder
	copied := 0
	for _, comment := range m.comments {
		code.WriteString(m.source[copied:comment.start])
		code.WriteString(strings.Repeat("\n", strings.Count(m.source[comment.start:comment.end], "\n")))
		copied = comment.end
	}
	code.WriteString(m.source[copied:])
	return code.String()
}
