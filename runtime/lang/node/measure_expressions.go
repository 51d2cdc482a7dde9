package node

// This file prints expressions. The parser keeps no parentheses, so every operand that is not a name, a member or a
// call is given a pair.

import (
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
	jstoken "github.com/dop251/goja/token"
)

// probe returns a call of one of the driver's probes.
func probe(name string, args ...any) string {
	parts := make([]string, len(args))
	for i, arg := range args {
		parts[i] = fmt.Sprint(arg)
	}
	return probesGlobal + "." + name + "(" + strings.Join(parts, ",") + ")"
}

// nameOf returns the text of a name or of names with dots between them, and otherwise "".
func nameOf(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.Identifier:
		return e.Name.String()
	case *ast.ThisExpression:
		return "this"
	case *ast.DotExpression:
		if owner := nameOf(e.Left); owner != "" {
			return owner + "." + e.Identifier.Name.String()
		}
	}
	return ""
}

// expression prints code that can stand as an argument.
func (r *rewriter) expression(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.Identifier, *ast.ThisExpression:
		return nameOf(e)
	case *ast.PrivateIdentifier:
		return "#" + e.Name.String()
	case *ast.SuperExpression:
		return "super"
	case *ast.MetaProperty:
		return "new.target"
	case *ast.NullLiteral:
		return "null"
	case *ast.RegExpLiteral:
		return "/" + e.Pattern + "/" + e.Flags
	case *ast.BooleanLiteral, *ast.NumberLiteral, *ast.StringLiteral:
		return r.literal(e)
	case *ast.TemplateLiteral:
		return r.template(e)
	case *ast.ArrayLiteral:
		return "[" + strings.Join(elements(e.Value, r.expression), ",") + trailingHole(e.Value) + "]"
	case *ast.ObjectLiteral:
		return r.object(e, onCall)
	case *ast.FunctionLiteral:
		return r.function(e, onCall)
	case *ast.ArrowFunctionLiteral:
		return r.arrow(e, onCall)
	case *ast.ClassLiteral:
		return r.class(e)
	case *ast.SpreadElement:
		return "..." + r.expression(e.Expression)
	case *ast.SequenceExpression:
		return "(" + r.arguments(e.Sequence) + ")"
	}
	return r.operation(e)
}

func (r *rewriter) operation(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.DotExpression:
		return r.operand(e.Left) + dot(e.Left) + e.Identifier.Name.String()
	case *ast.PrivateDotExpression:
		return r.operand(e.Left) + dot(e.Left) + "#" + e.Identifier.Name.String()
	case *ast.BracketExpression:
		return r.lookup(e)
	case *ast.OptionalChain:
		return r.expression(e.Expression)
	case *ast.Optional:
		return r.operand(e.Expression) + "?."
	case *ast.CallExpression:
		return r.call(e)
	case *ast.NewExpression:
		return r.construction(e)
	case *ast.UnaryExpression:
		return r.unary(e)
	case *ast.BinaryExpression:
		return r.binary(e)
	case *ast.AssignExpression:
		return r.assignment(e)
	case *ast.ConditionalExpression:
		test := r.condition(e.Test)
		consequent := r.under(test.whenTrue, e.Consequent)
		return "(" + test.code + ")?" + consequent + ":" + r.under(test.whenFalse, e.Alternate)
	case *ast.AwaitExpression:
		return "await " + r.operand(e.Argument)
	case *ast.YieldExpression:
		return r.yield(e)
	}
	return r.unknown()
}

// operand prints code that can stand beside any operator.
func (r *rewriter) operand(e ast.Expression) string {
	switch e.(type) {
	case *ast.Identifier, *ast.PrivateIdentifier, *ast.ThisExpression, *ast.SuperExpression, *ast.Optional,
		*ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression, *ast.CallExpression:
		return r.expression(e)
	}
	return "(" + r.expression(e) + ")"
}

// under prints an expression that is evaluated when a branch has been taken.
func (r *rewriter) under(branch int, e ast.Expression) string {
	defer r.restore(r.scope)
	r.enter(branch)
	return r.expression(e)
}

// dot returns what goes between an object and the name of its member. An optional object ends with its own.
func dot(object ast.Expression) string {
	if _, isOptional := object.(*ast.Optional); isOptional {
		return ""
	}
	return "."
}

// elements prints each of a list, in which nil is a hole.
func elements(list []ast.Expression, printOne func(ast.Expression) string) []string {
	parts := make([]string, len(list))
	for i, e := range list {
		if e != nil {
			parts[i] = printOne(e)
		}
	}
	return parts
}

// trailingHole returns the comma that a hole needs at the end of a list.
func trailingHole(list []ast.Expression) string {
	if len(list) > 0 && list[len(list)-1] == nil {
		return ","
	}
	return ""
}

func (r *rewriter) arguments(list []ast.Expression) string {
	return strings.Join(elements(list, r.expression), ",")
}

func (r *rewriter) template(t *ast.TemplateLiteral) string {
	var code strings.Builder
	if t.Tag != nil {
		code.WriteString(r.operand(t.Tag))
	}
	code.WriteString("`")
	for i, element := range t.Elements {
		code.WriteString(r.verbatim(element.Literal))
		if i < len(t.Expressions) {
			code.WriteString("${" + r.expression(t.Expressions[i]) + "}")
		}
	}
	return code.String() + "`"
}

// object prints an object, whose own functions have the given timing.
func (r *rewriter) object(object *ast.ObjectLiteral, when timing) string {
	parts := make([]string, len(object.Value))
	for i, property := range object.Value {
		parts[i] = r.property(property, when)
	}
	return "{" + strings.Join(parts, ",") + "}"
}

func (r *rewriter) property(property ast.Property, when timing) string {
	switch p := property.(type) {
	case *ast.PropertyShort:
		return p.Name.Name.String() + r.initializer(p.Initializer)
	case *ast.PropertyKeyed:
		key := r.key(p.Key, p.Computed)
		if f, ok := p.Value.(*ast.FunctionLiteral); ok && p.Kind != ast.PropertyKindValue {
			return r.method(key, p.Kind, f, when)
		}
		if when == onLoad {
			return key + ":" + r.wrapper(p.Value)
		}
		return key + ":" + r.expression(p.Value)
	}
	return r.expression(property)
}

func (r *rewriter) key(key ast.Expression, isComputed bool) string {
	if isComputed {
		return "[" + r.expression(key) + "]"
	}
	defer r.restore(r.scope)
	r.isQuiet = true
	return r.expression(key)
}

// target prints what is declared, assigned to or deleted.
func (r *rewriter) target(e ast.Expression) string {
	switch e := e.(type) {
	case *ast.BracketExpression:
		return r.plainMember(e)
	case *ast.AssignExpression: // a default in a pattern
		return r.target(e.Left) + r.initializer(e.Right)
	case *ast.ArrayPattern:
		code := r.withRest(elements(e.Elements, r.target), e.Rest)
		if e.Rest == nil {
			code += trailingHole(e.Elements)
		}
		return "[" + code + "]"
	case *ast.ObjectPattern:
		parts := make([]string, len(e.Properties))
		for i, property := range e.Properties {
			if keyed, ok := property.(*ast.PropertyKeyed); ok {
				parts[i] = r.key(keyed.Key, keyed.Computed) + ":" + r.target(keyed.Value)
			} else {
				parts[i] = r.property(property, onCall)
			}
		}
		return "{" + r.withRest(parts, e.Rest) + "}"
	}
	return r.operand(e)
}

func (r *rewriter) plainMember(e *ast.BracketExpression) string {
	return r.operand(e.Left) + "[" + r.expression(e.Member) + "]"
}

// withRest joins the parts of a pattern, and the target for the rest if there is one.
func (r *rewriter) withRest(parts []string, rest ast.Expression) string {
	if rest != nil {
		parts = append(parts, "..."+r.target(rest))
	}
	return strings.Join(parts, ",")
}

func (r *rewriter) call(call *ast.CallExpression) string {
	defer r.restore(r.scope)
	if code, ok := r.bundlerCall(call); ok {
		return code
	}
	name := nameOf(call.Callee)
	if name == "require" && len(call.ArgumentList) == 1 {
		if specifier, ok := call.ArgumentList[0].(*ast.StringLiteral); ok {
			r.required = append(r.required, specifier.Value.String())
		}
	}
	r.isQuiet = r.isQuiet || isQuietCallee(name)
	if code, ok := r.comparingCall(call); ok {
		return code
	}
	if code, ok := r.roundingCall(call); ok {
		return code
	}
	if r.isLoading && !r.isMeasuring() {
		return r.wrapper(call.Callee) + "(" + r.arguments(call.ArgumentList) + ")"
	}
	return r.operand(call.Callee) + "(" + r.arguments(call.ArgumentList) + ")"
}

func (r *rewriter) construction(e *ast.NewExpression) string {
	defer r.restore(r.scope)
	callee := nameOf(e.Callee)
	if callee == "" {
		callee = "(" + r.expression(e.Callee) + ")"
	}
	r.isQuiet = r.isQuiet || isErrorName(callee)
	return "new " + callee + "(" + r.arguments(e.ArgumentList) + ")"
}

func (r *rewriter) unary(e *ast.UnaryExpression) string {
	operator := e.Operator.String()
	switch {
	case e.Postfix:
		return r.target(e.Operand) + operator
	case isUpdate(e) || e.Operator == jstoken.DELETE && isMember(e.Operand):
		return operator + " " + r.target(e.Operand)
	case e.Operator == jstoken.VOID && isLiteral(e.Operand):
		return "void 0"
	}
	return operator + " " + r.operand(e.Operand)
}

func isUpdate(e *ast.UnaryExpression) bool {
	return e.Operator == jstoken.INCREMENT || e.Operator == jstoken.DECREMENT
}

func isMember(e ast.Expression) bool {
	switch e.(type) {
	case *ast.DotExpression, *ast.PrivateDotExpression, *ast.BracketExpression:
		return true
	}
	return false
}

func (r *rewriter) binary(e *ast.BinaryExpression) string {
	switch {
	case !r.isMeasuring():
	case isLogical(e):
		return r.logicalValue(e).code
	case e.Operator == jstoken.COALESCE:
		return r.coalescence(e)
	case e.Comparison:
		return r.comparison(e)
	case e.Operator == jstoken.IN:
		return r.membership(e)
	case isArithmetic(e.Operator) && !isText(e):
		return probe("calculate", r.operator(e, e.Operator), r.expression(e.Left), r.expression(e.Right))
	}
	return r.plainBinary(e)
}

func (r *rewriter) plainBinary(e *ast.BinaryExpression) string {
	code := r.operand(e.Left) + " " + e.Operator.String() + " " + r.operand(e.Right)
	if e.Operator == jstoken.IN {
		return "(" + code + ")" // it may be in the head of a for loop
	}
	return code
}

func (r *rewriter) assignment(e *ast.AssignExpression) string {
	target := r.target(e.Left)
	if e.ParenthesizedLeft {
		target = "(" + target + ")"
	}
	switch {
	case e.Operator == jstoken.ASSIGN:
		return target + "=" + r.expression(e.Right)
	case r.isMeasuring() && isArithmetic(e.Operator) && isRepeatable(e.Left) && !isText(e.Right):
		return target + "=" + probe("calculate", r.operator(e, e.Operator), target, r.expression(e.Right))
	}
	return target + " " + e.Operator.String() + "=" + r.expression(e.Right)
}

// isVariable reports whether an expression can be evaluated twice, with no effect and the same value.
func isVariable(e ast.Expression) bool {
	switch e.(type) {
	case *ast.Identifier, *ast.ThisExpression:
		return true
	}
	return false
}

// isRepeatable reports whether `e += x` does the same as `e = e + x`.
func isRepeatable(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.DotExpression:
		return isVariable(e.Left)
	case *ast.PrivateDotExpression:
		return isVariable(e.Left)
	case *ast.BracketExpression:
		return isVariable(e.Left) && isVariable(e.Member)
	}
	return isVariable(e)
}

func isArithmetic(operator jstoken.Token) bool {
	switch operator {
	case jstoken.PLUS, jstoken.MINUS, jstoken.MULTIPLY, jstoken.SLASH, jstoken.REMAINDER, jstoken.EXPONENT:
		return true
	}
	return false
}

// isText reports whether an expression is plainly a string.
func isText(e ast.Expression) bool {
	switch e := e.(type) {
	case *ast.StringLiteral:
		return true
	case *ast.TemplateLiteral:
		return e.Tag == nil
	case *ast.BinaryExpression:
		return e.Operator == jstoken.PLUS && (isText(e.Right) || isText(e.Left))
	}
	return false
}

func (r *rewriter) yield(e *ast.YieldExpression) string {
	switch {
	case e.Argument == nil:
		return "yield"
	case e.Delegate:
		return "yield* " + r.expression(e.Argument)
	}
	return "yield " + r.expression(e.Argument)
}
