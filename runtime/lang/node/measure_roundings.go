package node

// This file prints the calls that round a number, so that the driver sees how near each comes to a tie.

import (
	"github.com/dop251/goja/ast"

	"vouch/runtime/compare/protocol"
)

// roundingCall prints a call of Math.round, or of toFixed with places that can be evaluated twice, if it is one.
func (r *rewriter) roundingCall(call *ast.CallExpression) (string, bool) {
	method, ok := call.Callee.(*ast.DotExpression)
	args := call.ArgumentList
	if !ok || !r.isMeasuring() || len(args) != 1 || isSpread(args[0]) {
		return "", false
	}
	if nameOf(method) == "Math.round" {
		return "Math.round(" + r.rounded(args[0], "0") + ")", true
	}
	places := constantText(args[0])
	if isVariable(args[0]) {
		places = nameOf(args[0])
	}
	if method.Identifier.Name != "toFixed" || places == "" || isInOptionalChain(method.Left) || !canHold(method.Left) {
		return "", false
	}
	return r.rounded(method.Left, places) + ".toFixed(" + r.expression(args[0]) + ")", true
}

// rounded prints a number that is about to be rounded.
func (r *rewriter) rounded(number ast.Expression, places string) string {
	site := r.addSite(protocol.Tie, number)
	r.addSite(protocol.Tie, number)
	return probe("rounded", site, r.expression(number), places)
}
