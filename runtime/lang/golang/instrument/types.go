package instrument

// This file sorts types into the classes that the driver has probes for, and names them in source code.

import (
	"go/ast"
	"go/token"
	"go/types"
)

// A class is a set of types that have the same operators.
type class int

const (
	otherClass class = iota
	integerClass
	floatClass
	stringClass
)

// A scalar is a type of numbers or strings, with a name that means it where the probe stands.
type scalar struct {
	class class
	name  string
}

// typeOf returns the type of e, which is the invalid type if it is not known.
func (r *rewriter) typeOf(e ast.Expr) types.Type {
	if t := r.info.Types[e].Type; t != nil {
		return t
	}
	return types.Typ[types.Invalid]
}

func (r *rewriter) isConstant(e ast.Expr) bool {
	return r.info.Types[e].Value != nil
}

func (r *rewriter) scalarOf(e ast.Expr) (scalar, bool) {
	return r.scalarType(r.typeOf(e), e.Pos())
}

// scalarType returns the zero scalar and false if t is none, or if no probe can be given it at a position.
func (r *rewriter) scalarType(t types.Type, pos token.Pos) (scalar, bool) {
	if r.options.Level < Comparisons || classOf(t) == otherClass {
		return scalar{}, false
	}
	name := r.nameOf(types.Unalias(t), pos)
	if name == "" {
		return scalar{}, false
	}
	return scalar{class: classOf(t), name: name}, true
}

func classOf(t types.Type) class {
	basic, isBasic := t.Underlying().(*types.Basic)
	switch {
	case !isBasic || basic.Info()&types.IsUntyped != 0:
		return otherClass
	case basic.Info()&types.IsInteger != 0:
		return integerClass
	case basic.Info()&types.IsFloat != 0:
		return floatClass
	case basic.Info()&types.IsString != 0:
		return stringClass
	}
	return otherClass
}

// nameOf returns the name of a type at a position, or "" if it is hidden there or not imported.
func (r *rewriter) nameOf(t types.Type, pos token.Pos) string {
	scope := r.pkg.Scope().Innermost(pos)
	if scope == nil {
		return ""
	}
	lookUp := func(name string) types.Object {
		_, object := scope.LookupParent(name, pos)
		return object
	}
	switch t := t.(type) {
	case *types.Basic:
		if lookUp(t.Name()) == types.Universe.Lookup(t.Name()) {
			return t.Name()
		}
	case *types.Named:
		declared := t.Obj()
		if t.TypeArgs().Len() > 0 || declared.Pkg() == nil {
			return ""
		}
		if lookUp(declared.Name()) == declared {
			return declared.Name()
		}
		imported, isImported := lookUp(declared.Pkg().Name()).(*types.PkgName)
		if isImported && imported.Imported() == declared.Pkg() && declared.Exported() {
			return imported.Name() + "." + declared.Name()
		}
	}
	return ""
}

// isPlainBool reports whether a bool can stand for a value of type t.
func isPlainBool(t types.Type) bool {
	basic, isBasic := types.Unalias(t).(*types.Basic)
	return isBasic && basic.Info()&types.IsBoolean != 0
}

// isArray reports whether t is an array or a pointer to one.
func isArray(t types.Type) bool {
	if pointer, isPointer := t.Underlying().(*types.Pointer); isPointer {
		t = pointer.Elem()
	}
	_, is := t.Underlying().(*types.Array)
	return is
}

var errorInterface = types.Universe.Lookup("error").Type().Underlying().(*types.Interface)

// isError reports whether t, or a pointer to it, implements error.
func isError(t types.Type) bool {
	switch t.(type) {
	case *types.Basic, *types.Tuple:
		return false
	}
	return types.Implements(t, errorInterface) || types.Implements(types.NewPointer(t), errorInterface)
}
