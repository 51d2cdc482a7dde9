package node

// This file prints conditions, with a pair of branches for each operand of && and ||.
// The probes return what they are given, so those operators still give the value of an operand.

import (
	"fmt"
	"slices"

	"github.com/dop251/goja/ast"
	jstoken "github.com/dop251/goja/token"

	"vouch/runtime/compare/protocol"
)

// A condition is an expression that has been printed, with the innermost branch that each outcome implies.
type condition struct {
	code      string
	whenTrue  int
	whenFalse int
}

// unbranched returns a condition that has no branches of its own.
func (r *rewriter) unbranched(code string) condition {
	return condition{code: code, whenTrue: r.parent, whenFalse: r.parent}
}

func isLogical(e *ast.BinaryExpression) bool {
	return e.Operator == jstoken.LOGICAL_AND || e.Operator == jstoken.LOGICAL_OR
}

// condition prints the whole test of a statement or of ?:. If that gets no other mutant, one negates it.
func (r *rewriter) condition(e ast.Expression) condition {
	before := r.mutantCount
	test := r.branches(e)
	if r.mutantCount > before || isConstant(e) {
		return test
	}
	if mutant := r.addMutant(e, "the condition is negated"); mutant != noSite {
		test.code = fmt.Sprintf("(%s)===!(%s)", isOn(mutant), test.code)
	}
	return test
}

// branches prints an expression whose truth is tested.
func (r *rewriter) branches(e ast.Expression) condition {
	if !r.isMeasuring() || isConstant(e) {
		defer r.restore(r.scope)
		r.isQuiet = true
		return r.unbranched(r.expression(e))
	}
	if not, ok := e.(*ast.UnaryExpression); ok && not.Operator == jstoken.NOT {
		inner := r.branches(not.Operand)
		return condition{code: "!(" + inner.code + ")", whenTrue: inner.whenFalse, whenFalse: inner.whenTrue}
	}
	if binary, ok := e.(*ast.BinaryExpression); ok && isLogical(binary) {
		return r.logical(binary, r.branches)
	}
	// The probe counts the second site as the one after the first.
	whenTrue := r.addSite(protocol.Branch, e)
	whenFalse := r.addSite(protocol.Branch, e)
	if r.isGuard && isTypeTest(e) {
		r.sites[whenTrue].IsErrorPath = true
		r.sites[whenFalse].IsErrorPath = true
	}
	return condition{code: probe("test", whenTrue, r.expression(e)), whenTrue: whenTrue, whenFalse: whenFalse}
}

// isTypeTest reports whether an expression only asks what type a value has.
func isTypeTest(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.BinaryExpression:
		operand, isUnary := e.Left.(*ast.UnaryExpression)
		return isUnary && operand.Operator == jstoken.TYPEOF
	case *ast.CallExpression:
		return slices.Contains([]string{"Array.isArray", "Number.isInteger", "Number.isSafeInteger"}, nameOf(e.Callee))
	}
	return false
}

// logicalValue prints && or || where its value is used. The last operand has branches only if it is a test.
func (r *rewriter) logicalValue(e *ast.BinaryExpression) condition {
	return r.logical(e, func(last ast.Expression) condition {
		if isTest(last) {
			return r.branches(last)
		}
		return r.unbranched(r.expression(last))
	})
}

func (r *rewriter) logical(e *ast.BinaryExpression, printRight func(ast.Expression) condition) condition {
	defer r.restore(r.scope)
	result := r.unbranched("")
	operator := r.operator(e, e.Operator)
	left := r.branches(e.Left)
	var right condition
	if e.Operator == jstoken.LOGICAL_AND {
		r.parent = left.whenTrue
		right = printRight(e.Right)
		result.whenTrue = right.whenTrue
	} else {
		r.parent = left.whenFalse
		right = printRight(e.Right)
		result.whenFalse = right.whenFalse
	}
	if r.canMutate() {
		result.code = fmt.Sprintf("%s?%s:%s.left", probe("needsRight", operator, left.code), right.code, probesGlobal)
	} else {
		result.code = fmt.Sprintf("(%s)%s(%s)", left.code, e.Operator, right.code)
	}
	return result
}

// coalescence prints ??, with a branch for a left operand that has a value and one for the right operand.
func (r *rewriter) coalescence(e *ast.BinaryExpression) string {
	whenPresent := r.addSite(protocol.Branch, e)
	whenAbsent := r.addSite(protocol.Branch, e)
	return probe("testPresence", whenPresent, r.expression(e.Left)) + "??(" + r.under(whenAbsent, e.Right) + ")"
}

// isTest reports whether an expression is plainly true or false.
func isTest(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.UnaryExpression:
		return e.Operator == jstoken.NOT
	case *ast.BinaryExpression:
		return e.Comparison || e.Operator == jstoken.IN || e.Operator == jstoken.INSTANCEOF
	}
	return false
}

// isConstant reports whether a condition goes the same way for every input.
func isConstant(e ast.Expression) bool {
	if binary, ok := e.(*ast.BinaryExpression); ok && binary.Comparison {
		return nameOf(binary.Left) == "require.main" || nameOf(binary.Right) == "require.main"
	}
	return isLiteral(e)
}

func isLiteral(e ast.Expression) bool {
	switch e.(type) {
	case *ast.BooleanLiteral, *ast.NumberLiteral, *ast.StringLiteral, *ast.NullLiteral:
		return true
	}
	return false
}
