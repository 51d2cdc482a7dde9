package node

// This file prints comparisons, so that the driver sees their operands.
//
// A lookup or a call of a method stays where it is, which keeps its `this` and its errors. Its key passes through a
// probe, which is also given the object: by name if that is a variable, or else as another probe has held it.

import (
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
	jstoken "github.com/dop251/goja/token"

	"vouch/runtime/compare/protocol"
)

func (r *rewriter) comparison(e *ast.BinaryExpression) string {
	defer r.restore(r.scope)
	operator := r.operator(e, e.Operator)
	site := noSite
	switch {
	case isTypeOf(e.Left) || isTypeOf(e.Right):
		r.isQuiet = true // the name of a type is no value of the input's
	case !isNullish(e.Left) && !isNullish(e.Right):
		site = r.addSite(protocol.Comparison, e)
	}
	return probe("compare", site, operator, r.expression(e.Left), r.expression(e.Right))
}

func isTypeOf(e ast.Expression) bool {
	unary, ok := e.(*ast.UnaryExpression)
	return ok && unary.Operator == jstoken.TYPEOF
}

func isNullish(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.NullLiteral:
		return true
	case *ast.UnaryExpression:
		return e.Operator == jstoken.VOID
	}
	return nameOf(e) == "undefined"
}

// membership prints `key in table`.
func (r *rewriter) membership(e *ast.BinaryExpression) string {
	if _, isPrivate := e.Left.(*ast.PrivateIdentifier); isPrivate {
		return r.plainBinary(e)
	}
	return probe("isIn", r.addSite(protocol.Comparison, e), r.expression(e.Left), r.expression(e.Right))
}

// discriminant prints what a switch is on. It is compared with the cases that are literals.
func (r *rewriter) discriminant(s *ast.SwitchStatement) string {
	var cases []string
	for _, clause := range s.Body {
		if text := constantText(clause.Test); text != "" {
			cases = append(cases, text)
		}
	}
	if !r.isMeasuring() || len(cases) == 0 || isTypeOf(s.Discriminant) {
		return r.expression(s.Discriminant)
	}
	table := fmt.Sprintf("%s.wantsOperands&&[%s]", probesGlobal, strings.Join(cases, ","))
	return probe("search", r.addSite(protocol.Comparison, s.Discriminant), table, r.expression(s.Discriminant))
}

// constantText returns the text of a number or a string, and otherwise "".
func constantText(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.NumberLiteral:
		return e.Literal
	case *ast.StringLiteral:
		return e.Literal
	case *ast.UnaryExpression:
		if number, ok := e.Operand.(*ast.NumberLiteral); ok && e.Operator == jstoken.MINUS {
			return "-" + number.Literal
		}
	}
	return ""
}

// lookup prints a read of table[key].
func (r *rewriter) lookup(e *ast.BracketExpression) string {
	if !r.isMeasuring() || isLiteral(e.Member) || !canHold(e.Left) {
		return r.plainMember(e)
	}
	site := r.addSite(protocol.Comparison, e)
	object, again := r.held(site, e.Left)
	return object + "[" + probe("lookUp", site, again, r.expression(e.Member)) + "]"
}

// canHold reports whether the object of a member can pass through a probe. That would cut an optional chain short.
func canHold(object ast.Expression) bool {
	if optional, ok := object.(*ast.Optional); ok {
		object = optional.Expression
	}
	_, isSuper := object.(*ast.SuperExpression)
	return !isSuper && !isInOptionalChain(object)
}

func isInOptionalChain(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.Optional:
		return true
	case *ast.DotExpression:
		return isInOptionalChain(e.Left)
	case *ast.PrivateDotExpression:
		return isInOptionalChain(e.Left)
	case *ast.BracketExpression:
		return isInOptionalChain(e.Left)
	case *ast.CallExpression:
		return isInOptionalChain(e.Callee)
	}
	return false
}

// held prints an object, and returns with it the code that gives its value again.
func (r *rewriter) held(site int, object ast.Expression) (code, again string) {
	if optional, ok := object.(*ast.Optional); ok {
		code, again = r.held(site, optional.Expression)
		return code + "?.", again
	}
	if isVariable(object) {
		return nameOf(object), nameOf(object)
	}
	return probe("hold", site, r.expression(object)), probe("release", site)
}

// comparingCall prints a call that compares its first argument with its receiver or its second, if it is one.
func (r *rewriter) comparingCall(call *ast.CallExpression) (string, bool) {
	method, ok := call.Callee.(*ast.DotExpression)
	args := call.ArgumentList
	if !ok || !r.isMeasuring() || len(args) == 0 || isSpread(args[0]) {
		return "", false
	}
	if name := probeOfFunction(nameOf(method)); name != "" && len(args) == 2 && !isSpread(args[1]) {
		site := r.addSite(protocol.Comparison, call)
		first, again := r.held(site, args[0])
		return fmt.Sprintf("%s(%s,%s)", nameOf(method), first, probe(name, site, again, r.expression(args[1]))), true
	}
	name := probeOfMethod(method.Identifier.Name.String())
	if name == "" || !canHold(method.Left) {
		return "", false
	}
	site := r.addSite(protocol.Comparison, call)
	receiver, again := r.held(site, method.Left)
	parts := elements(args, r.expression)
	parts[0] = probe(name, site, again, parts[0])
	return receiver + dot(method.Left) + method.Identifier.Name.String() + "(" + strings.Join(parts, ",") + ")", true
}

func isSpread(e ast.Expression) bool {
	_, ok := e.(*ast.SpreadElement)
	return ok
}

// probeOfFunction returns the probe for a built-in function that compares its two arguments, or "".
func probeOfFunction(name string) string {
	switch name {
	case "Math.min", "Math.max", "Object.is":
		return "against"
	case "Object.hasOwn", "Object.prototype.hasOwnProperty.call":
		return "lookUp"
	}
	return ""
}

// probeOfMethod returns the probe for a method that looks for its argument in its receiver, or "".
func probeOfMethod(name string) string {
	switch name {
	case "includes", "indexOf", "lastIndexOf", "startsWith", "endsWith", "split", "replace", "replaceAll",
		"localeCompare", "has", "get":
		return "search"
	case "hasOwnProperty":
		return "lookUp"
	}
	return ""
}
