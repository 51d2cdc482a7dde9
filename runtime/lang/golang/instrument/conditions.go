package instrument

// This file plants the branches of conditions, and the mutants of their logic.

import (
	"go/ast"
	"go/token"
	"go/types"

	"vouch/runtime/compare/protocol"
)

// outcomes are the innermost branches that have been taken when a condition turns out true, and false.
type outcomes struct{ whenTrue, whenFalse int }

// condition visits the whole condition of a statement.
func (r *rewriter) condition(e ast.Expr, at place) outcomes {
	around := r.open(e)
	before := r.mutants
	ways := r.logic(e, at)
	if r.mutants == before && r.canMutate(at) && !r.isConstant(e) {
		r.wrap(around, e, "Negate(%d, ", r.addMutant(e.Pos(), at, "the condition is negated"))
	}
	return ways
}

// logic visits a condition or a part of one. Whatever its type was, it is a plain bool afterwards.
func (r *rewriter) logic(e ast.Expr, at place) outcomes {
	if r.isConstant(e) {
		r.convertToBool(e, func() {})
		return outcomes{whenTrue: at.parent, whenFalse: at.parent}
	}
	switch e := e.(type) {
	case *ast.ParenExpr:
		return r.logic(e.X, at)
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			ways := r.logic(e.X, at)
			return outcomes{whenTrue: ways.whenFalse, whenFalse: ways.whenTrue}
		}
	case *ast.BinaryExpr:
		if isLogical(e) {
			return r.junction(e, at)
		}
	}
	// The driver expects the false branch right after the true one.
	whenTrue := r.addSite(protocol.Branch, e.Pos(), at)
	whenFalse := r.addSite(protocol.Branch, e.Pos(), at)
	around := r.open(e)
	r.convertToBool(e, func() { r.expressions(at, e) })
	r.wrap(around, e, "If(%d, ", whenTrue)
	return outcomes{whenTrue: whenTrue, whenFalse: whenFalse}
}

// convertToBool calls visit, and converts e if it may be of a named boolean type.
func (r *rewriter) convertToBool(e ast.Expr, visit func()) {
	if isPlainBool(r.typeOf(e)) {
		visit()
		return
	}
	r.insert(e.Pos(), "((")
	visit()
	r.insert(e.End(), ") == %s.True)", driver)
}

// junction visits && or ||. Its mutant negates both operands and the result, which by De Morgan's
// laws gives the other operator, with its short circuit.
func (r *rewriter) junction(e *ast.BinaryExpr, at place) outcomes {
	other := token.LOR
	if e.Op == token.LOR {
		other = token.LAND
	}
	mutant := r.addMutant(e.OpPos, at, change(e.Op, other))
	negate := func(around opening, part ast.Expr) {
		if mutant != noMutant {
			r.wrap(around, part, "Negate(%d, ", mutant)
		}
	}
	operand := func(part ast.Expr, parent int) outcomes {
		around := r.open(part)
		ways := r.logic(part, at.under(parent))
		negate(around, part)
		return ways
	}

	around := r.open(e)
	ways := outcomes{whenTrue: at.parent, whenFalse: at.parent}
	left := operand(e.X, at.parent)
	if e.Op == token.LAND {
		ways.whenTrue = operand(e.Y, left.whenTrue).whenTrue
	} else {
		ways.whenFalse = operand(e.Y, left.whenFalse).whenFalse
	}
	negate(around, e)
	return ways
}

func isLogical(e *ast.BinaryExpr) bool {
	return e.Op == token.LAND || e.Op == token.LOR
}

// hasConstantOperand reports whether a condition, or an operand of its logic, is constant.
func hasConstantOperand(info *types.Info, e ast.Expr) bool {
	switch e := ast.Unparen(e).(type) {
	case *ast.UnaryExpr:
		return hasConstantOperand(info, e.X)
	case *ast.BinaryExpr:
		if isLogical(e) {
			return hasConstantOperand(info, e.X) || hasConstantOperand(info, e.Y)
		}
	}
	return info.Types[e].Value != nil
}
