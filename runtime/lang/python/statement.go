package python

// This file groups logical lines into statements. It reads no expressions.
//
// First each line is cut into clauses, so that `if a: b; c` looks like the same code on three lines. A clause is a
// simple statement, a decorator, or a header up to its colon. Then indentation says which clauses belong together.

import "slices"

// A clause is a simple statement, a decorator or a header. It has at least one token.
type clause struct {
	tokens
	indent int
}

// headerKeywords begin the clauses that end in a colon.
var headerKeywords = []string{
	"async", "class", "def", "elif", "else", "except", "finally", "for", "if", "try", "while", "with",
}

// assignmentMarks store to what is on their left.
var assignmentMarks = []string{"=", "+=", "-=", "*=", "/=", "//=", "%=", "**=", "&=", "|=", "^=", "<<=", ">>=", "@="}

func clausesOf(lines []logicalLine) []clause {
	var clauses []clause
	for _, line := range lines {
		rest := line.tokens
		indent := line.indent
		if length := headerLength(rest); length > 0 {
			clauses = append(clauses, clause{tokens: rest[:length], indent: indent})
			rest = rest[length:]
			indent++ // the rest of the line is the body
		}
		for _, simple := range rest.split(";") {
			if len(simple) > 0 {
				clauses = append(clauses, clause{tokens: simple, indent: indent})
			}
		}
	}
	return clauses
}

// headerLength returns the number of tokens in the header with which a line begins, or 0.
func headerLength(line tokens) int {
	// The word case is a keyword only in a match statement. Elsewhere, `case: int` declares a variable.
	isCase := line[0].is("case") && !line.at(1).is(":")
	if !isCase && !line[0].is(headerKeywords...) {
		return 0
	}
	lambdas := 0 // that have not had their own colon yet
	for i, t := range line {
		switch {
		case t.depth > 0:
		case t.is("lambda"):
			lambdas++
		case t.is(":") && lambdas > 0:
			lambdas--
		case t.is(":"):
			return i + 1
		}
	}
	return 0
}

func (c clause) isDecorator() bool {
	return c.startsWith("@")
}

// continuesStatement reports whether the clause is a later branch of the statement above it.
func (c clause) continuesStatement() bool {
	return c.at(0).is("elif", "else", "except", "finally")
}

// isDocstring reports whether the clause is only a string, which does nothing wherever it stands.
func (c clause) isDocstring() bool {
	return !slices.ContainsFunc(c.tokens, func(t token) bool { return t.kind != stringToken })
}

// definedName returns the name after def or class, or "".
func (c clause) definedName() string {
	rest := c.tokens
	if rest.startsWith("async") {
		rest = rest[1:]
	}
	if rest.at(0).is("def", "class") && rest.at(1).isName() {
		return rest[1].text
	}
	return ""
}

// assignedName returns the first variable that an assignment sets or changes, such as a in `a[0], b = 1, 2`, or "".
func (c clause) assignedName() string {
	switch {
	case !c.at(0).isName() || c.at(1).is("(") || c.index(assignmentMarks...) < 0:
		return ""
	case c.startsWith("type") && c.at(1).isName():
		return c.at(1).text
	}
	return c.at(0).text
}

// plainTargets returns the bare names that an assignment sets, such as a and b in `a = b = c[0] = 1`.
func (c clause) plainTargets() []string {
	parts := c.split("=")
	var names []string
	for _, target := range parts[:len(parts)-1] {
		if len(target) == 1 && target[0].isName() {
			names = append(names, target[0].text)
		}
	}
	return names
}

// A statement is its clauses: any decorators, the head, and all the branches and bodies. It has at least one.
type statement []clause

// statementsOf groups the clauses of a file or of a body.
func statementsOf(clauses []clause) []statement {
	var statements []statement
	start := 0
	for end := 1; end <= len(clauses); end++ {
		if end == len(clauses) || !extends(clauses[start:end], clauses[end]) {
			statements = append(statements, clauses[start:end])
			start = end
		}
	}
	return statements
}

// extends reports whether the next clause is part of the statement so far.
func extends(s statement, next clause) bool {
	if next.indent != s[0].indent {
		return next.indent > s[0].indent
	}
	return next.continuesStatement() || s[len(s)-1].isDecorator()
}

// headIndex returns the index of the first clause after the decorators, or of the last if nothing follows them.
func (s statement) headIndex() int {
	i := 0
	for i < len(s)-1 && s[i].isDecorator() {
		i++
	}
	return i
}

// head returns the clause that says what the statement is.
func (s statement) head() clause {
	return s[s.headIndex()]
}

// body returns the statements inside a function or a class.
func (s statement) body() []statement {
	return statementsOf(s[s.headIndex()+1:])
}

// start returns the offset of the statement's first token, which may be a decorator's.
func (s statement) start() int {
	return s[0].at(0).start
}

// end returns the offset after the statement's last token.
func (s statement) end() int {
	return s[len(s)-1].last().end()
}
