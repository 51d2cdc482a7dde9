package instrument

// This file finds where the code sleeps by waiting for a timer. A timer that races anything but the end of a context
// is a timeout, and stays real.

import (
	"go/ast"
	"go/token"
	"strings"
)

func (r *rewriter) watchWaits() {
	inSelect := map[*ast.UnaryExpr]bool{}
	for node := range ast.Preorder(r.tree) {
		switch node := node.(type) {
		case *ast.SelectStmt:
			r.watchSelect(node)
		case *ast.CommClause:
			inSelect[receiveIn(node.Comm)] = true
		case *ast.UnaryExpr:
			if node.Op == token.ARROW && !inSelect[node] && r.mayBeTimer(node.X) {
				r.await(node.X, nil)
			}
		}
	}
}

func (r *rewriter) watchSelect(s *ast.SelectStmt) {
	var timers []ast.Expr
	var dones []string
	for _, clause := range s.Body.List {
		receive := receiveIn(clause.(*ast.CommClause).Comm)
		switch {
		case receive == nil:
			return
		case r.mayBeTimer(receive.X):
			timers = append(timers, receive.X)
		case r.isDone(receive.X):
			dones = append(dones, r.text(receive.X))
		default:
			return
		}
	}
	if len(timers) == 1 {
		r.await(timers[0], dones)
	}
}

func (r *rewriter) await(channel ast.Expr, dones []string) {
	r.enclose(channel, world+".Await("+world+".Dones{"+strings.Join(dones, ", ")+"}, ")
}

// receiveIn returns the receive that the statement of a case makes, or nil for a send or a default.
func receiveIn(s ast.Stmt) *ast.UnaryExpr {
	var e ast.Expr
	switch s := s.(type) {
	case *ast.ExprStmt:
		e = s.X
	case *ast.AssignStmt:
		e = s.Rhs[0]
	}
	receive, _ := ast.Unparen(e).(*ast.UnaryExpr)
	return receive
}

// mayBeTimer reports whether a channel has the type of a timer's. The driver knows whether it is one.
func (r *rewriter) mayBeTimer(channel ast.Expr) bool {
	return r.typeOf(channel).String() == "<-chan time.Time"
}

// isDone reports whether a channel is that of a context, and its text can be evaluated a second time.
func (r *rewriter) isDone(channel ast.Expr) bool {
	call, isCall := ast.Unparen(channel).(*ast.CallExpr)
	if !isCall || !r.calleeOf(call).is("context", "Done") || strings.Contains(r.text(channel), "\n") {
		return false
	}
	for node := range ast.Preorder(call.Fun) {
		if inner, isCall := node.(*ast.CallExpr); isCall && r.calleeOf(inner).name != "Context" {
			return false
		}
	}
	return true
}
