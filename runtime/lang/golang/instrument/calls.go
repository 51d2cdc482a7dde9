package instrument

// This file visits calls. A probe takes all the arguments of a library function and returns them again,
// as in strings.Contains(d.Search(7, text, needle)), so the call itself stays as it is.

import (
	"fmt"
	"go/ast"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/types/typeutil"

	"vouch/runtime/compare/protocol"
)

// A callee is a function or method that is called by name. A built-in function has no package.
type callee struct{ pkg, name string }

func (c callee) is(pkg string, names ...string) bool {
	return c.pkg == pkg && slices.Contains(names, c.name)
}

// calleeOf returns the zero callee for a conversion, a function value, or what is not known.
func (r *rewriter) calleeOf(call *ast.CallExpr) callee {
	switch object := typeutil.Callee(r.info, call).(type) {
	case *types.Builtin:
		return callee{name: object.Name()}
	case *types.Func:
		if object.Pkg() != nil {
			return callee{pkg: object.Pkg().Path(), name: object.Name()}
		}
	}
	return callee{}
}

func (r *rewriter) call(e *ast.CallExpr, at place) {
	if r.info.Types[e.Fun].IsType() {
		r.conversion(e, at)
		return
	}
	called := r.calleeOf(e)
	canWrap := called.pkg != "" || r.canWrap(e, at)
	// The operands of a function are evaluated before any later call is made. Those of a built-in one may not be.
	if isBuiltin := called.pkg == "" && called.name != ""; !isBuiltin {
		at = r.evaluating(at, append([]ast.Expr{e.Fun}, e.Args...)...)
	}
	if r.isMessage(e) || isCapacityHint(called) || setsPermission(called) {
		at = at.muted()
	}
	r.noteCall(e, called)
	r.expression(e.Fun, at)
	if len(e.Args) == 0 {
		return
	}
	around := r.open(e.Args[0])
	for i, arg := range e.Args {
		r.expression(arg, r.argumentPlace(e, called, i, at))
	}
	last := e.Args[len(e.Args)-1]
	if called.is("os", "Exit") || called.is("syscall", "Exit") {
		r.wrap(around, last, "Exiting(")
	} else if probe := r.argumentProbe(e, called); probe != "" && canWrap {
		r.wrap(around, last, "%s(%d, ", probe, r.addSite(protocol.Comparison, e.Lparen, at))
	}
}

func (r *rewriter) conversion(e *ast.CallExpr, at place) {
	// A constant that is converted to a type parameter has no one type that holds it exactly.
	_, isGeneric := r.typeOf(e).(*types.TypeParam)
	for _, arg := range e.Args {
		if !isGeneric || !r.isConstant(arg) {
			r.expression(arg, at)
		}
	}
}

// argumentPlace returns the place of the argument with an index, in a call at a place.
func (r *rewriter) argumentPlace(e *ast.CallExpr, called callee, index int, at place) place {
	arg := e.Args[index]
	_, makesSlice := r.typeOf(e).Underlying().(*types.Slice)
	isLength := makesSlice && index == 1
	isBitSize := called.is("strconv", "ParseFloat") && index == 1
	isErrorText := isError(r.typeOf(e)) && classOf(r.typeOf(arg)) == stringClass && r.isConstant(arg)
	isOpenFlags := called.is("os", "OpenFile") && index == 1
	if called.is("", "make") && !isLength || isBitSize || isErrorText || isOpenFlags {
		return at.muted()
	}
	if called.pkg == "sort" && called.name != "Search" && !strings.Contains(called.name, "Stable") {
		at.ignoresTies = true
	}
	return at
}

// searches are the functions of package strings that look for their second argument in their first.
var searches = strings.Fields(`Compare Contains ContainsAny ContainsRune Count Cut CutPrefix CutSuffix EqualFold
	HasPrefix HasSuffix Index IndexAny IndexByte IndexRune LastIndex LastIndexAny LastIndexByte Replace ReplaceAll
	Split SplitAfter SplitAfterN SplitN SplitSeq Trim TrimLeft TrimPrefix TrimRight TrimSuffix`)

// argumentProbe returns the driver's function that reports the arguments of a call as a comparison, or "".
func (r *rewriter) argumentProbe(e *ast.CallExpr, called callee) string {
	if len(e.Args) < 2 || e.Ellipsis.IsValid() {
		return ""
	}
	second, isScalar := r.scalarOf(e.Args[1])
	isPair := len(e.Args) == 2
	isExtreme := called.is("", "min", "max") || called.is("math", "Min", "Max")
	switch {
	case !isScalar:
		return ""
	case called.is("strings", searches...) && isPair:
		return "Search[" + second.name + "]"
	case called.is("strings", searches...):
		return fmt.Sprint("Search", len(e.Args))
	case called.is("slices", "Contains", "Index", "BinarySearch") && r.isSliceOf(e.Args[0], r.typeOf(e.Args[1])):
		return "Member"
	case isExtreme && isPair && second.class != stringClass:
		return "Extremes[" + second.name + "]"
	}
	return ""
}

func (r *rewriter) isSliceOf(e ast.Expr, element types.Type) bool {
	slice, isSlice := r.typeOf(e).Underlying().(*types.Slice)
	return isSlice && types.Identical(slice.Elem(), element)
}
