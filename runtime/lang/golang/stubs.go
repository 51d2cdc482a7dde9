package golang

// This file generates the stubs through which the driver passes a callback for an interface with one method.
//
// A registry imports none of the packages that the method's signature may name. So a stub is generic in each
// parameter and result, and the compiler infers those from the method expression.

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// stubTemplate takes the stub's name, the method's name, the stub's type parameters, the method's parameters and
// results, and its body. The type parameter I is the interface.
const stubTemplate = `
type %[1]s[%[3]s any] struct{ vouchFunc func(%[4]s) (%[5]s) }

func (s *%[1]s[%[3]s]) %[2]s(%[4]s) (%[5]s) { %[6]s }

func %[1]sFor[%[3]s any](func(_ I, %[4]s) (%[5]s)) *%[1]s[%[3]s] { return nil }
`

// stubbedMethod returns the one method of an interface that users can implement, or nil for any other type.
func (c *catalog) stubbedMethod(t *declaredType) *function {
	_, isInterface := t.Type.(*ast.InterfaceType)
	if !isInterface || !t.isListed || t.isAlias() || c.isConstraint(t, 0) {
		return nil
	}
	methods := slices.Concat(t.methods, c.promotedMethods(t))
	if len(methods) != 1 || !t.file.isVisible(methods[0].name) {
		return nil
	}
	return methods[0]
}

func stubName(t *declaredType) string {
	return "vouchStub_" + t.Name.Name + "_"
}

// stubExpression returns a nil pointer to the stub for an instance of a type, or "nil" if it has none.
func (c *catalog) stubExpression(t *declaredType, typeArguments string) string {
	method := c.stubbedMethod(t)
	if method == nil {
		return "nil"
	}
	return fmt.Sprintf("%sFor(%s.%s)", stubName(t), t.Name.Name+typeArguments, method.name)
}

// stubDeclarations returns the source of a package's stubs.
func (c *catalog) stubDeclarations(pkg *sourcePackage) string {
	var source strings.Builder
	for _, t := range pkg.types {
		if method := c.stubbedMethod(t); method != nil {
			source.WriteString(stubDeclaration(stubName(t), method))
		}
	}
	return source.String()
}

func stubDeclaration(name string, method *function) string {
	typeParams := []string{"I"}
	var params, arguments, results []string
	count := method.signature.Params.NumFields()
	for i := range count {
		dots := ""
		if i == count-1 && isVariadic(method.signature) {
			dots = "..."
		}
		typeParams = append(typeParams, fmt.Sprintf("P%d", i))
		params = append(params, fmt.Sprintf("p%d %sP%[1]d", i, dots))
		arguments = append(arguments, fmt.Sprintf("p%d%s", i, dots))
	}
	for i := range method.signature.Results.NumFields() {
		results = append(results, fmt.Sprintf("R%d", i))
	}
	body := "s.vouchFunc(" + commaList(arguments) + ")"
	if results != nil {
		body = "return " + body
	}
	typeParams = append(typeParams, results...)
	return fmt.Sprintf(stubTemplate, name, method.name,
		commaList(typeParams), commaList(params), commaList(results), body)
}

// isVariadic is for a signature that has parameters.
func isVariadic(signature *ast.FuncType) bool {
	fields := signature.Params.List
	_, hasDots := fields[len(fields)-1].Type.(*ast.Ellipsis)
	return hasDots
}
