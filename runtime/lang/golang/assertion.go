package golang

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/lang"
)

// What the driver gives for the results that have no literal.
const (
	someError  = "error"
	nilError   = "nil error"
	selfObject = "self"
)

// assertion returns a statement that makes a step's call, and whether that checks how the call ends.
func assertion(call string, s lang.Step) (statement string, asserts bool) {
	if s.Panics {
		return fmt.Sprintf("expectPanic(t, func() { %s })", call), true
	}
	var variables, shown, conditions, wanted []string
	for i := range s.Results {
		e := expect(s, i)
		variables = append(variables, e.variable)
		if e.isWrong != "" {
			shown = append(shown, e.variable)
			conditions = append(conditions, e.isWrong)
		}
		if e.wanted != "" {
			wanted = append(wanted, e.wanted)
		}
	}
	if conditions == nil {
		return call, false
	}
	if wanted == nil {
		wanted = []string{"no error"}
	}
	verbs := slices.Repeat([]string{"%v"}, len(shown))
	message := escapePercent(call) + " = " + commaList(verbs) + ", want " + escapePercent(commaList(wanted))
	return fmt.Sprintf("if %s := %s; %s {\nt.Errorf(%s, %s)\n}",
		commaList(variables), call, strings.Join(conditions, " || "), quote(message), commaList(shown)), true
}

// An expectation is what a test demands of one result.
type expectation struct {
	variable string
	// isWrong is the condition under which the test fails. It is empty for a result that is ignored.
	isWrong string
	// wanted is for the test's message.
	wanted string
}

func expect(s lang.Step, index int) expectation {
	want := s.Results[index]
	last := len(s.Results) - 1
	// Beside an error or a false ok, the other results mean nothing.
	isMeaningless := s.Fails || index < last && s.Results[last] == "false"
	switch {
	case want == someError:
		return expectation{variable: "err", isWrong: "err == nil", wanted: "an error"}
	case want == nilError:
		return expectation{variable: "err", isWrong: "err != nil"}
	case isMeaningless || s.IsConstructor || want == selfObject:
		return expectation{variable: "_"}
	}
	variable := "got"
	if index > 0 {
		variable += strconv.Itoa(index + 1)
	}
	return expectation{variable: variable, isWrong: differs(variable, want), wanted: want}
}

// differs returns the condition that a variable does not hold the value of a literal.
func differs(variable, literal string) string {
	switch kind := constantKind(literal); {
	case literal == "true":
		return "!" + variable
	case literal == "false":
		return variable
	case kind == token.INT || kind == token.STRING:
		return variable + " != " + literal
	case kind == token.FLOAT:
		return fmt.Sprintf("math.Abs(%s-(%s)) > 1e-9*(1+math.Abs(%[1]s))", variable, literal)
	case isEmptyCollection(literal):
		return "len(" + variable + ") != 0"
	}
	return fmt.Sprintf("!reflect.DeepEqual(%s, %s)", variable, literal)
}

// constantKind returns the kind of a number or a string, or token.ILLEGAL for any other expression.
func constantKind(literal string) token.Token {
	expression, _ := parser.ParseExpr(strings.TrimPrefix(literal, "-")) // what does not parse is no constant
	if constant, ok := expression.(*ast.BasicLit); ok {
		return constant.Kind
	}
	return token.ILLEGAL
}

// isEmptyCollection reports whether a literal is a slice or a map that is empty or nil. A test takes those as equal.
func isEmptyCollection(literal string) bool {
	isCollection := strings.HasPrefix(literal, "[") || strings.HasPrefix(literal, "map[")
	isPointer := strings.HasPrefix(literal, "(")
	return isCollection && strings.HasSuffix(literal, "{}") || !isPointer && strings.HasSuffix(literal, "(nil)")
}

func commaList(items []string) string {
	return strings.Join(items, ", ")
}

func escapePercent(text string) string {
	return strings.ReplaceAll(text, "%", "%%")
}

// quote returns a string literal, which is a raw one if that saves escaping quotation marks.
func quote(text string) string {
	if strings.Contains(text, `"`) && strconv.CanBackquote(text) {
		return "`" + text + "`"
	}
	return strconv.Quote(text)
}
