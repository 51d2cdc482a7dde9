package node

// This file prints functions and classes. Each ends with a comment that says where it is in the plain script, by
// which the driver gives its toString the text that it would have had.

import (
	"fmt"
	"strings"

	"github.com/dop251/goja/ast"
)

// A timing says when a function's body runs.
type timing int

const (
	// onCall is for an ordinary function.
	onCall timing = iota
	// onLoad is for one that only wraps a module's own statements. It is not measured.
	onLoad
)

// closing returns the end of a function or a class.
func (r *rewriter) closing(node ast.Node) string {
	return fmt.Sprintf("/*%s %d %d %d*/}", probesGlobal, r.index, startOf(node), endOf(node))
}

func (r *rewriter) function(f *ast.FunctionLiteral, when timing) string {
	head := "function"
	if f.Async {
		head = "async function"
	}
	if f.Generator {
		head += "*"
	}
	if f.Name != nil {
		head += " " + f.Name.Name.String()
	}
	return head + r.parameters(f.ParameterList) + r.body(f, f.Body, when)
}

func (r *rewriter) arrow(f *ast.ArrowFunctionLiteral, when timing) string {
	code := r.parameters(f.ParameterList) + "=>" + r.body(f, f.Body, when)
	if f.Async {
		return "async" + code
	}
	return code
}

func (r *rewriter) method(key string, kind ast.PropertyKind, f *ast.FunctionLiteral, when timing) string {
	var head string
	switch {
	case kind == ast.PropertyKindGet || kind == ast.PropertyKindSet:
		head = string(kind) + " "
	case f.Async:
		head = "async "
	}
	if f.Generator {
		head += "*"
	}
	return head + key + r.parameters(f.ParameterList) + r.body(f, f.Body, when)
}

// parameters prints a list of parameters. Their defaults run before the function's entry, and are not measured.
func (r *rewriter) parameters(list *ast.ParameterList) string {
	defer r.restore(r.scope)
	r.scope = scope{parent: noSite}
	var parts []string
	if len(list.List) > 0 {
		parts = append(parts, r.bindings(list.List))
	}
	return "(" + r.withRest(parts, list.Rest) + ")"
}

func (r *rewriter) body(function ast.Node, body ast.ConciseBody, when timing) string {
	defer r.restore(r.scope)
	if when == onLoad {
		r.scope = scope{parent: noSite, isLoading: true}
	} else {
		r.scope = scope{parent: r.addEntry(function), isQuiet: r.isQuiet}
	}
	switch body := body.(type) {
	case *ast.BlockStatement:
		directives, rest := r.directives(body.List)
		return "{" + directives + hit(r.parent) + r.statements(rest) + r.closing(function)
	case *ast.ExpressionBody:
		return "{" + hit(r.parent) + r.returnStatement(body.Expression) + r.closing(function)
	}
	return r.unknown()
}

// wrapper prints the callee of a call that is made while a module loads. A nameless function there runs only then.
func (r *rewriter) wrapper(callee ast.Expression) string {
	switch f := callee.(type) {
	case *ast.ArrowFunctionLiteral:
		return "(" + r.arrow(f, onLoad) + ")"
	case *ast.FunctionLiteral:
		if f.Name == nil {
			return "(" + r.function(f, onLoad) + ")"
		}
	}
	return r.operand(callee)
}

// bundlerCall prints a call of the bundler's that wraps a module or lists its exports, if the call is one.
func (r *rewriter) bundlerCall(call *ast.CallExpression) (string, bool) {
	name := nameOf(call.Callee)
	isBundlers := name == "__commonJS" || name == "__esm" || name == "__export"
	if r.sourceMap == nil || !isBundlers {
		return "", false
	}
	args := make([]string, len(call.ArgumentList))
	for i, arg := range call.ArgumentList {
		if object, ok := arg.(*ast.ObjectLiteral); ok {
			args[i] = r.object(object, onLoad)
		} else {
			args[i] = r.expression(arg)
		}
	}
	return name + "(" + strings.Join(args, ",") + ")", true
}

func (r *rewriter) class(class *ast.ClassLiteral) string {
	defer r.restore(r.scope)
	var code strings.Builder
	code.WriteString("class")
	if class.Name != nil {
		code.WriteString(" " + class.Name.Name.String())
	}
	if class.SuperClass != nil {
		code.WriteString(" extends " + r.operand(class.SuperClass))
		r.isQuiet = r.isQuiet || isErrorName(nameOf(class.SuperClass))
	}
	// The initializers of fields run outside any function.
	r.parent = noSite
	code.WriteString("{")
	for _, element := range class.Body {
		code.WriteString(r.lineBreaks(element))
		code.WriteString(r.classElement(element))
	}
	return code.String() + r.closing(class)
}

func (r *rewriter) classElement(element ast.ClassElement) string {
	var code string
	var isStatic bool
	switch e := element.(type) {
	case *ast.FieldDefinition:
		isStatic = e.Static
		code = r.key(e.Key, e.Computed) + r.initializer(e.Initializer) + ";"
	case *ast.MethodDefinition:
		isStatic = e.Static
		code = r.method(r.key(e.Key, e.Computed), e.Kind, e.Body, onCall)
	case *ast.ClassStaticBlock:
		isStatic = true
		code = r.block(e.Block.List...)
	default:
		return r.unknown()
	}
	if isStatic {
		return "static " + code
	}
	return code
}
