package golang

// Reflection cannot instantiate a generic, so the registry lists a few instances of each. This file chooses their
// type arguments from the text of the constraints: once preferring int, once float64 and once string.

import (
	"go/ast"
	"go/types"
	"slices"
	"strings"
)

var preferredTypes = []string{"int", "float64", "string"}

// maxConstraintDepth bounds a chain of named constraints, which could be a cycle.
const maxConstraintDepth = 5

// typeSpecs holds the types that a package declares, by name.
type typeSpecs map[string]*ast.TypeSpec

// instances returns the lists of type arguments to try, with their brackets. Without type
// parameters there is one, which is empty. There is none if no plain type meets the constraints.
func (s typeSpecs) instances(typeParams *ast.FieldList) []string {
	if typeParams == nil {
		return []string{""}
	}
	var lists []string
	for _, preferred := range preferredTypes {
		arguments := s.typeArguments(typeParams, preferred)
		list := "[" + strings.Join(arguments, ", ") + "]"
		if !slices.Contains(arguments, "") && !slices.Contains(lists, list) {
			lists = append(lists, list)
		}
	}
	return lists
}

// typeArguments returns a type for each parameter, or "" where none is found.
func (s typeSpecs) typeArguments(typeParams *ast.FieldList, preferred string) []string {
	var arguments []string
	byParam := map[string]string{}
	for _, field := range typeParams.List {
		for _, name := range field.Names {
			byParam[name.Name] = s.satisfy(field.Type, preferred, 0)
			arguments = append(arguments, byParam[name.Name])
		}
	}
	// A constraint may name another parameter, as in S ~[]E, and so may that one's.
	substitute := func(l lexeme) string {
		if chosen, isParam := byParam[l.text]; isParam {
			return chosen
		}
		return l.text
	}
	for i := range arguments {
		for range arguments {
			arguments[i] = replaceLexemes(arguments[i], substitute)
		}
	}
	return arguments
}

// satisfy returns a type that meets a constraint, which is the preferred one if that does, or "".
func (s typeSpecs) satisfy(constraint ast.Expr, preferred string, depth int) string {
	switch c := constraint.(type) {
	case *ast.BinaryExpr: // a union
		if s.satisfy(c.Y, preferred, depth) == preferred {
			return preferred
		}
		return s.satisfy(c.X, preferred, depth)
	case *ast.UnaryExpr: // ~T
		return s.satisfy(c.X, preferred, depth)
	case *ast.InterfaceType:
		return s.satisfyInterface(c.Methods.List, preferred, depth)
	case *ast.SelectorExpr:
		return satisfyImported(c.Sel.Name, preferred)
	case *ast.IndexExpr, *ast.IndexListExpr:
		return ""
	}
	name := types.ExprString(constraint)
	if strings.Contains(name, ".") { // the registry imports nothing
		return ""
	}
	if spec := s[name]; spec != nil && depth < maxConstraintDepth && !s.isConcrete(spec) {
		return s.satisfy(spec.Type, preferred, depth+1)
	}
	if name == "comparable" {
		return "any"
	}
	return name
}

// isConcrete reports whether a type is known to be no interface, so that only it meets itself as a constraint.
func (s typeSpecs) isConcrete(spec *ast.TypeSpec) bool {
	switch definition := spec.Type.(type) {
	case *ast.InterfaceType, *ast.SelectorExpr:
		return false
	case *ast.Ident:
		return s[definition.Name] == nil && definition.Name != "any" && definition.Name != "comparable"
	}
	return true
}

func (s typeSpecs) satisfyInterface(elements []*ast.Field, preferred string, depth int) string {
	switch {
	case len(elements) == 0:
		return "any"
	case len(elements) == 1 && elements[0].Names == nil: // it is no method
		return s.satisfy(elements[0].Type, preferred, depth)
	}
	return ""
}

// satisfyImported knows the constraints of the packages cmp and constraints.
func satisfyImported(name, preferred string) string {
	switch name {
	case "Ordered":
		return preferred
	case "Integer", "Signed":
		return "int"
	case "Unsigned":
		return "uint"
	case "Float":
		return "float64"
	}
	return ""
}
