package instrument

// This file keeps probes from changing the order of evaluation.
//
// Go makes the calls of a statement from left to right, but does not say when its variables are read. The compiler
// reads them as late as it can, so in "return p.n + 1, p.next()", p.n is read after the call. A probe around the
// sum is a call too, and would read p.n first. An expression therefore gets a probe only if no call that can
// have an effect follows it, or if no call can change its value.

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// evaluating returns the place of expressions whose calls are all made before the rest of them is evaluated.
func (r *rewriter) evaluating(at place, all ...ast.Expr) place {
	at.lastEffect = token.NoPos
	for _, e := range all {
		at.lastEffect = max(at.lastEffect, r.lastEffect(e))
	}
	return at
}

// lastEffect returns the end of the last call or receive in e that can have an effect, or NoPos.
func (r *rewriter) lastEffect(e ast.Expr) token.Pos {
	last := token.NoPos
	ast.Inspect(e, func(node ast.Node) bool {
		if !r.hasEffect(node) {
			_, isFunction := node.(*ast.FuncLit)
			return !isFunction
		}
		last = max(last, node.End())
		return false
	})
	return last
}

// purePackages are those whose functions change nothing, if they are given only numbers and strings.
var purePackages = []string{"math", "math/bits", "strconv", "strings", "unicode", "unicode/utf8"}

func (r *rewriter) hasEffect(node ast.Node) bool {
	switch node := node.(type) {
	case *ast.UnaryExpr:
		return node.Op == token.ARROW
	case *ast.CallExpr:
		called := r.calleeOf(node)
		if r.info.Types[node.Fun].IsType() || called.is("", "len", "cap", "min", "max", "make", "new") {
			return false
		}
		isComposite := func(arg ast.Expr) bool { return classOf(r.typeOf(arg)) == otherClass }
		return !slices.Contains(purePackages, called.pkg) || r.isMethodCall(node) ||
			slices.ContainsFunc(node.Args, isComposite)
	}
	return false
}

func (r *rewriter) isMethodCall(call *ast.CallExpr) bool {
	selector, isSelector := ast.Unparen(call.Fun).(*ast.SelectorExpr)
	if !isSelector {
		return false
	}
	fn, isFunction := r.info.Uses[selector.Sel].(*types.Func)
	return isFunction && fn.Signature().Recv() != nil
}

// canWrap reports whether e can be evaluated inside a call of the driver.
func (r *rewriter) canWrap(e ast.Expr, at place) bool {
	return r.options.Level >= Comparisons && (at.lastEffect <= e.End() || r.isStable(e))
}

// canRepeat reports whether the text of e can be evaluated a second time.
func (r *rewriter) canRepeat(e ast.Expr) bool {
	for node := range ast.Preorder(e) {
		switch node.(type) {
		case *ast.FuncLit, *ast.CompositeLit:
			return false
		}
	}
	return r.options.Level >= Comparisons && !r.lastEffect(e).IsValid() && !strings.Contains(r.text(e), "\n")
}

// isStable reports whether e has the same value before and after a later call, and cannot panic by itself.
func (r *rewriter) isStable(e ast.Expr) bool {
	if r.isConstant(e) {
		return true
	}
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		variable, isVariable := r.info.Uses[e].(*types.Var)
		return !isVariable || !isPackageLevel(variable) && !r.shared[variable]
	case *ast.UnaryExpr:
		return r.isStable(e.X)
	case *ast.BinaryExpr:
		canPanic := slices.Contains([]token.Token{token.QUO, token.REM, token.SHL, token.SHR}, e.Op)
		canPanic = canPanic && classOf(r.typeOf(e)) != floatClass && !r.isConstant(e.Y)
		return !canPanic && r.isStable(e.X) && r.isStable(e.Y)
	case *ast.CallExpr:
		return r.isStableCall(e)
	}
	return false
}

func (r *rewriter) isStableCall(e *ast.CallExpr) bool {
	called := r.calleeOf(e)
	if !r.info.Types[e.Fun].IsType() && (called.pkg != "" || called.name == "") {
		return true // calls of functions keep their order
	}
	return !slices.ContainsFunc(e.Args, func(arg ast.Expr) bool {
		_, isSlice := r.typeOf(arg).Underlying().(*types.Slice)
		isFixed := classOf(r.typeOf(arg)) != otherClass || isSlice && called.is("", "len", "cap")
		return !isFixed || !r.isStable(arg)
	})
}

// sharedVariables returns the variables of a file that a function literal uses from around
// it, or whose address may be taken.
func sharedVariables(info *types.Info, file *ast.File) map[types.Object]bool {
	shared := map[types.Object]bool{}
	for node := range ast.Preorder(file) {
		switch node := node.(type) {
		case *ast.FuncLit:
			addCaptured(shared, info, node)
		case *ast.UnaryExpr:
			if node.Op == token.AND {
				shared[rootOf(info, node.X)] = true
			}
		case *ast.SelectorExpr:
			if _, isMethod := info.Uses[node.Sel].(*types.Func); isMethod {
				shared[rootOf(info, node.X)] = true
			}
		case *ast.SliceExpr:
			if root := rootOf(info, node.X); root != nil && holdsArray(root.Type()) {
				shared[root] = true
			}
		}
	}
	return shared
}

func holdsArray(t types.Type) bool {
	switch t.Underlying().(type) {
	case *types.Slice, *types.Basic:
		return false
	}
	return true
}

func addCaptured(shared map[types.Object]bool, info *types.Info, fn *ast.FuncLit) {
	for node := range ast.Preorder(fn.Body) {
		if name, isName := node.(*ast.Ident); isName && info.Uses[name] != nil && info.Uses[name].Pos() < fn.Pos() {
			shared[info.Uses[name]] = true
		}
	}
}

// rootOf returns the variable that e is a part of, or nil.
func rootOf(info *types.Info, e ast.Expr) types.Object {
	switch e := ast.Unparen(e).(type) {
	case *ast.Ident:
		if variable, isVariable := info.Uses[e].(*types.Var); isVariable {
			return variable
		}
	case *ast.SelectorExpr:
		if isPackageLevel(info.Uses[e.Sel]) {
			return rootOf(info, e.Sel)
		}
		return rootOf(info, e.X)
	case *ast.IndexExpr:
		return rootOf(info, e.X)
	case *ast.SliceExpr:
		return rootOf(info, e.X)
	case *ast.StarExpr:
		return rootOf(info, e.X)
	}
	return nil
}

func isPackageLevel(object types.Object) bool {
	return object != nil && object.Pkg() != nil && object.Parent() == object.Pkg().Scope()
}

// noteChange is told of an expression that is assigned to, or may be changed through a pointer.
func (r *rewriter) noteChange(e ast.Expr) {
	if isPackageLevel(rootOf(r.info, e)) {
		r.result.HasState = true
	}
}

// noteCall notes a change by a method of package sync or of the file's own, or by a built-in function.
func (r *rewriter) noteCall(e *ast.CallExpr, called callee) {
	mayWrite := called.pkg == "sync" || called.pkg == r.pkg.Path()
	if method, isSelector := e.Fun.(*ast.SelectorExpr); isSelector && mayWrite {
		r.noteChange(method.X)
	}
	if called.is("", "delete", "clear", "copy") && len(e.Args) > 0 {
		r.noteChange(e.Args[0])
	}
}
