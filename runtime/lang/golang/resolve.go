package golang

// This file finds the project's types that a piece of syntax names.

import (
	"go/ast"
	"slices"
	"strings"
)

// resolve returns the project's type that an expression names or points to, or nil.
func (c *catalog) resolve(expression ast.Expr, file *sourceFile) *declaredType {
	switch e := ast.Unparen(expression).(type) {
	case *ast.Ident:
		return file.pkg.typeByName[e.Name]
	case *ast.StarExpr:
		return c.resolve(e.X, file)
	case *ast.IndexExpr:
		return c.resolve(e.X, file)
	case *ast.IndexListExpr:
		return c.resolve(e.X, file)
	case *ast.SelectorExpr:
		if pkg := c.byPath[c.importPathOf(e, file)]; pkg != nil {
			return pkg.typeByName[e.Sel.Name]
		}
	}
	return nil
}

// importPathOf returns that of the package in a qualified name, or "".
func (c *catalog) importPathOf(selector *ast.SelectorExpr, file *sourceFile) string {
	qualifier, _ := selector.X.(*ast.Ident)
	for _, spec := range file.Imports {
		line := readImport(spec)
		if pkg := c.byPath[line.path]; pkg != nil && line.alias == "" {
			line.name = pkg.name
		}
		if qualifier != nil && line.name == qualifier.Name {
			return line.path
		}
	}
	return ""
}

// unaliased returns the type that an alias stands for, which is nil if that is not the project's, or else t.
func (c *catalog) unaliased(t *declaredType) *declaredType {
	for range maxConstraintDepth {
		if t == nil || !t.isAlias() {
			return t
		}
		t = c.resolve(t.Type, t.file)
	}
	return nil
}

// typesIn returns the project's types that are named anywhere in a type or a list of fields.
func (c *catalog) typesIn(node ast.Node, file *sourceFile) []*declaredType {
	var found []*declaredType
	ast.Inspect(node, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.Field:
			found = append(found, c.typesIn(node.Type, file)...)
		case *ast.Ident, *ast.SelectorExpr:
			if t := c.resolve(node.(ast.Expr), file); t != nil {
				found = append(found, t, c.unaliased(t))
			}
		default:
			return true
		}
		return false
	})
	return slices.Compact(found)
}

// isConstraint reports whether a type may be an interface that can only constrain type parameters.
func (c *catalog) isConstraint(t *declaredType, depth int) bool {
	switch definition := ast.Unparen(t.Type).(type) {
	case *ast.InterfaceType:
		return slices.ContainsFunc(definition.Methods.List, func(element *ast.Field) bool {
			return element.Names == nil && !c.isPlainInterface(element.Type, t.file, depth+1)
		})
	case *ast.Ident, *ast.SelectorExpr, *ast.IndexExpr, *ast.IndexListExpr:
		if t.methods != nil {
			return false
		}
		if base := c.resolve(definition, t.file); base != nil {
			return depth > maxConstraintDepth || c.isConstraint(base, depth+1)
		}
		name, isPredeclared := definition.(*ast.Ident)
		return !isPredeclared || name.Name == "comparable"
	}
	return false
}

// isPlainInterface reports whether an element of an interface is known to add nothing but methods.
func (c *catalog) isPlainInterface(element ast.Expr, file *sourceFile, depth int) bool {
	if t := c.resolve(element, file); t != nil {
		_, isInterface := t.Type.(*ast.InterfaceType)
		return isInterface && depth <= maxConstraintDepth && !c.isConstraint(t, depth)
	}
	switch e := element.(type) {
	case *ast.Ident:
		return e.Name == "error" || e.Name == "any"
	case *ast.SelectorExpr:
		importPath := c.importPathOf(e, file)
		return importPath != "" && importPath != "cmp" && !strings.Contains(importPath, ".")
	}
	return false
}

// embeddedIn returns the project's types that a struct or an interface embeds.
func (c *catalog) embeddedIn(t *declaredType) []*declaredType {
	var fields []*ast.Field
	switch definition := t.Type.(type) {
	case *ast.StructType:
		fields = definition.Fields.List
	case *ast.InterfaceType:
		fields = definition.Methods.List
	}
	var embedded []*declaredType
	for _, field := range fields {
		if base := c.unaliased(c.resolve(field.Type, t.file)); base != nil && field.Names == nil {
			embedded = append(embedded, base)
		}
	}
	return embedded
}

// promotedMethods returns the exported methods that a type may get from those that it embeds.
// Only reflection knows whether a name is ambiguous, or is hidden by a field.
func (c *catalog) promotedMethods(t *declaredType) []*function {
	taken := set{}
	var promoted []*function
	nearestFirst := []*declaredType{t}
	for i := 0; i < len(nearestFirst); i++ {
		for _, method := range nearestFirst[i].methods {
			if i > 0 && !taken[method.name] && ast.IsExported(method.name) {
				promoted = append(promoted, method)
			}
			taken[method.name] = true
		}
		for _, base := range c.embeddedIn(nearestFirst[i]) {
			if !slices.Contains(nearestFirst, base) {
				nearestFirst = append(nearestFirst, base)
			}
		}
	}
	return promoted
}
