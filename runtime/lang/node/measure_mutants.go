package node

// This file plants mutants. Each is a test of the driver's current mutant, and no code is printed twice.

import (
	"fmt"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/dop251/goja/ast"
	jstoken "github.com/dop251/goja/token"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// maxQuoted is the most of a string that the text of its mutant shows.
const maxQuoted = 30

func (r *rewriter) canMutate() bool {
	return r.side.HasMutants && r.isMeasuring() && !r.isQuiet
}

// addMutant adds the site of a mutant, if one may be planted here.
func (r *rewriter) addMutant(node ast.Node, text string) int {
	if !r.canMutate() {
		return noSite
	}
	site := r.addSite(protocol.Mutant, node)
	r.sites[site].Text = text
	r.mutantCount++
	return site
}

// isOn returns the code that tests whether a mutant is switched on.
func isOn(mutant int) string {
	return fmt.Sprintf("%s.mutant===%d", probesGlobal, mutant)
}

// choice returns code that is mutated if a mutant is switched on, and otherwise plain.
func choice(mutant int, mutated, plain string) string {
	if mutant == noSite {
		return plain
	}
	return fmt.Sprintf("(%s?%s:%s)", isOn(mutant), mutated, plain)
}

func changeText(from, to string) string {
	return fmt.Sprintf("`%s` to `%s`", from, to)
}

// mutatedOperator returns what a mutant makes of an operator, or "".
func mutatedOperator(operator string) string {
	switch operator {
	case "<", ">":
		return operator + "="
	case "<=", ">=":
		return operator[:1]
	case "==", "===":
		return "!" + operator[1:]
	case "!=", "!==":
		return "=" + operator[1:]
	case "+":
		return "-"
	case "-":
		return "+"
	case "*":
		return "/"
	case "/", "%", "**":
		return "*"
	case "&&":
		return "||"
	case "||":
		return "&&"
	}
	return ""
}

// operator returns the code that names an operator to a probe.
func (r *rewriter) operator(node ast.Node, operator jstoken.Token) string {
	plain := operator.String()
	mutated := mutatedOperator(plain)
	return choice(r.addMutant(node, changeText(plain, mutated)), strconv.Quote(mutated), strconv.Quote(plain))
}

// literal prints a boolean, a number or a string.
func (r *rewriter) literal(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.BooleanLiteral:
		opposite := strconv.FormatBool(!e.Value)
		return choice(r.addMutant(e, changeText(e.Literal, opposite)), opposite, e.Literal)
	case *ast.NumberLiteral:
		next, ok := successor(e.Value)
		if !ok {
			return e.Literal
		}
		return choice(r.addMutant(e, changeText(e.Literal, next)), next, e.Literal)
	case *ast.StringLiteral:
		if !r.canMutate() {
			return r.verbatim(e.Literal)
		}
		mutant := r.addMutant(e, fmt.Sprintf("`%s` gets one more character", record.OneLine(e.Literal, maxQuoted)))
		return "(" + r.verbatim(e.Literal) + "+" + choice(mutant, `"x"`, `""`) + ")"
	}
	return r.unknown()
}

// successor returns the text of a number plus one, unless that is the same number.
func successor(number any) (string, bool) {
	switch n := number.(type) {
	case int64:
		return successor(float64(n))
	case float64:
		return strconv.FormatFloat(n+1, 'f', -1, 64), n+1 != n
	case *big.Int:
		return new(big.Int).Add(n, big.NewInt(1)).String() + "n", true
	}
	return "", false
}

// expressionStatement prints a statement, which a mutant leaves out if it is an assignment or a call.
func (r *rewriter) expressionStatement(e ast.Expression) string {
	mutant := noSite
	if canLeaveOut(e) {
		mutant = r.addMutant(e, "the statement is left out")
	}
	code := "(" + r.expression(e) + ");"
	if mutant == noSite {
		return code
	}
	return isOn(mutant) + "||" + code
}

func canLeaveOut(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.AssignExpression:
		return !strings.Contains(nameOf(e.Left), "exports")
	case *ast.UnaryExpression:
		return isUpdate(e) || e.Operator == jstoken.DELETE
	case *ast.CallExpression:
		_, isSuper := e.Callee.(*ast.SuperExpression)
		return !isSuper && !isQuietCallee(nameOf(e.Callee))
	}
	return false
}

// returnStatement prints the return of a value, which may be nil. If that gets no other mutant, one changes it.
func (r *rewriter) returnStatement(value ast.Expression) string {
	if value == nil {
		return "return;"
	}
	before := r.mutantCount
	code := r.expression(value)
	if r.mutantCount == before && isWorthChanging(value) {
		if mutant := r.addMutant(value, "the result is changed"); mutant != noSite {
			code = probe("result", mutant, code)
		}
	}
	return "return " + code + ";"
}

// isWorthChanging reports whether a returned value is likely to be used.
func isWorthChanging(value ast.Expression) bool {
	switch value := value.(type) {
	case *ast.CallExpression:
		name := nameOf(value.Callee)
		return !isQuietCallee(name) && !strings.HasPrefix(name, "console.") && !strings.HasSuffix(name, ".push")
	case *ast.NewExpression:
		return !isErrorName(nameOf(value.Callee))
	case *ast.AssignExpression, *ast.ThisExpression:
		return false
	}
	return true
}

func isErrorName(name string) bool {
	return strings.HasSuffix(name, "Error") || strings.HasSuffix(name, "Exception")
}

// quietCallees matches the functions that log, assert, reject or load a module.
var quietCallees = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(console\.(error|warn|trace|assert)|process\.(stderr\.write|emitWarning)|` +
		`(this\.)?_?(log|logger)\.\w+|debug|assert(\.\w+)?|(Promise\.)?reject|require|Error\.captureStackTrace)$`)
})

// isQuietCallee reports whether a call of a function gets no mutants.
func isQuietCallee(name string) bool {
	return isErrorName(name) || name+"(" == maskedImport || quietCallees().MatchString(name)
}
