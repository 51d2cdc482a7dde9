package gen

import (
	"regexp"
	"strings"

	"vouch/runtime/compare/value"
)

// Constants are the literals of a piece of code, which its inputs are likely to be tested against.
type Constants struct {
	Numbers []value.Value
	// Strings holds no empty one.
	Strings []string
	// Matches are strings that its regular expressions match.
	Matches []string
	// TestsFinite says that it asks whether a float is NaN or infinite.
	TestsFinite bool
}

// materials are what inputs are made from, besides the known ones. A generator shares them with its domains.
type materials struct {
	Constants
	stock *Stock
}

const (
	maxConstants      = 300
	maxConstantLength = 24
)

var literalStart = regexp.MustCompile("[\"'`]|\\b\\d")

var finiteTest = regexp.MustCompile(`(?i)\bis(nan|inf|infinite|finite)\(`)

// ConstantsIn returns the numbers and the short strings in code that has no comments, each once and in order.
func ConstantsIn(code string) Constants {
	c := Constants{TestsFinite: finiteTest.MatchString(code)}
	seen := map[string]bool{}
	for len(seen) < maxConstants {
		at := literalStart.FindStringIndex(code)
		if at == nil {
			break
		}
		scanner := value.Scanner{Rest: code[at[0]:]}
		v, ok := scanner.Literal()
		if !ok {
			code = afterBadLiteral(code[at[0]:])
			continue
		}
		code = scanner.Rest
		switch {
		case seen[v.String()]:
			continue
		case v.IsNumber():
			c.Numbers = append(c.Numbers, v)
		case isWord(v):
			c.Strings = append(c.Strings, v.Text)
		default:
			continue
		}
		seen[v.String()] = true
	}
	return c
}

// afterBadLiteral returns the code that follows a quote with which no literal begins. A template
// has code within it, and its closing backquote would be taken for the start of another.
func afterBadLiteral(code string) string {
	if code[0] == '`' {
		return strings.Replace(code[1:], "`", "\n", 1)
	}
	return code[1:]
}

// isWord reports whether a string may be compared with an input. Long ones and sentences are messages.
func isWord(v value.Value) bool {
	return 0 < v.Len() && v.Len() <= maxConstantLength && !strings.Contains(strings.TrimSpace(v.Text), " ")
}
