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

// assertion returns a statement that makes a step's call, and checks how that ends as far as it can.
func assertion(call string, s lang.Step) string {
	if s.Panics {
		return fmt.Sprintf("expectPanic(t, func() { %s })", call)
	}
	s.Results = withPlainIntegers(s)
	var variables, shown, verbs, conditions, wanted []string
	for i := range s.Results {
		e := expect(s, i)
		variables = append(variables, e.variable)
		if e.isWrong != "" {
			shown = append(shown, e.variable)
			verbs = append(verbs, e.verb)
			conditions = append(conditions, e.isWrong)
			wanted = append(wanted, e.wanted)
		}
	}
	switch {
	case conditions == nil && s.IsField:
		return "_ = " + call
	case conditions == nil:
		return call
	}
	name := s.Name
	if !s.IsField {
		name += "()"
	}
	if len(s.Results) == 1 && isComposite(s.Results[0]) && shown[0] == "got" {
		const format = "if got, want := %s, %s; %s {\nt.Errorf(%s, got, want)\n}"
		isWrong := deeplyDiffers("got", "want", s.Results[0])
		return fmt.Sprintf(format, call, inHeader(s.Results[0]), isWrong, quote(name+" = %+v, want %+v"))
	}
	message := name + " = " + commaList(verbs) + ", want " + escapePercent(commaList(wanted))
	return fmt.Sprintf("if %s := %s; %s {\nt.Errorf(%s, %s)\n}",
		commaList(variables), call, strings.Join(conditions, " || "), quote(message), commaList(shown))
}

// withPlainIntegers returns a step's results without the conversions of integers to their declared types.
func withPlainIntegers(s lang.Step) []string {
	results := slices.Clone(s.Results)
	for i, typ := range s.ResultTypes[:min(len(results), len(s.ResultTypes))] {
		if isPlainType(typ) {
			results[i] = withoutConversion(results[i], typ)
		}
	}
	return results
}

// An expectation is what a test demands of one result.
type expectation struct {
	variable string
	// isWrong is the condition under which the test fails. It is empty for a result that is ignored.
	isWrong string
	// verb and wanted are for the test's message.
	verb, wanted string
}

func expect(s lang.Step, index int) expectation {
	want := s.Results[index]
	e := expectation{variable: "err", verb: "%v"}
	switch {
	case want == someError && s.Sentinel != "":
		e.isWrong = "!errors.Is(err, " + s.Sentinel + ")"
		e.wanted = s.Sentinel
	case want == someError && s.ErrorType != "":
		e.isWrong = "!errors.As(err, new(" + s.ErrorType + "))"
		e.wanted = "a " + s.ErrorType
	case want == someError:
		e.isWrong = "err == nil"
		e.wanted = "an error"
	case want == nilError:
		e.isWrong = "err != nil"
		e.wanted = "no error"
	case !isChecked(s, index):
		e.variable = "_"
	default:
		e.variable = resultVariable(s, index)
		e.isWrong = differs(e.variable, want)
		e.wanted = want
	}
	if constantKind(want) == token.STRING {
		e.verb = "%q"
	} else if isEmptyCollection(want) {
		e.wanted = "none"
	}
	return e
}

// isChecked reports whether a test looks at a result. Beside an error or a false ok, the others mean nothing.
func isChecked(s lang.Step, index int) bool {
	last := len(s.Results) - 1
	isMeaningless := s.Results[last] == someError || index < last && s.Results[last] == "false"
	return !isMeaningless && s.Results[index] != selfObject
}

// resultVariable returns the name for a result that is no error.
func resultVariable(s lang.Step, index int) string {
	isFlag := s.Results[index] == "true" || s.Results[index] == "false"
	switch {
	case index == 0:
		return "got"
	case isFlag && index == len(s.Results)-1:
		return "ok"
	}
	return "got" + strconv.Itoa(index+1)
}

// isComposite reports whether a literal is one of a struct, a slice or a map that is not empty.
func isComposite(literal string) bool {
	return strings.HasSuffix(literal, "}") && !isEmptyCollection(literal)
}

// differs returns the condition that a variable does not hold the value of a literal.
func differs(variable, literal string) string {
	switch kind := constantKind(literal); {
	case literal == "true":
		return "!" + variable
	case literal == "false":
		return variable
	case kind == token.INT || kind == token.STRING || literal == "nil":
		return variable + " != " + literal
	case loneUUID.MatchString(literal) || loneDuration.MatchString(literal):
		return variable + " != " + literal
	case loneDecimal.MatchString(literal):
		return "!" + variable + ".Equal(" + literal + ")"
	case kind == token.FLOAT:
		distance := strings.Replace(variable+"-"+literal, "--", "+", 1)
		return fmt.Sprintf("math.Abs(%s) > 1e-9*(1+math.Abs(%s))", distance, variable)
	case isEmptyCollection(literal):
		return "len(" + variable + ") != 0"
	}
	return deeplyDiffers(variable, literal, literal)
}

// inHeader returns an expression as it can stand in the header of an if, where a brace may begin the block.
func inHeader(expression string) string {
	if strings.HasPrefix(expression, "[") || strings.HasPrefix(expression, "map[") {
		return expression
	}
	return "(" + expression + ")"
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
