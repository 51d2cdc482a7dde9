package golang

// This file generates the stubs through which the driver passes callbacks for the methods of an interface.
//
// A registry imports none of the packages that a method's signature may name. So a stub is generic in each
// parameter and result, and the compiler infers those from the method expressions.

import (
	"fmt"
	"go/ast"
	"slices"
	"strings"
)

// stubTemplate takes the stub's name, its type parameters, its fields, and the types of the
// method expressions. The type parameter I is the interface.
const stubTemplate = `
type %[1]s[%[2]s any] struct{ %[3]s }

func %[1]sFor[%[2]s any](%[4]s) *%[1]s[%[2]s] { return nil }
`

// stubFieldPrefix comes before the name of a method in that of its field. The driver has the same.
const stubFieldPrefix = "vouchFunc"

// A stubbedMethod is what a stub has to know of a method.
type stubbedMethod struct {
	name            string
	params, results int
	isVariadic      bool
}

var (
	readMethod  = stubbedMethod{name: "Read", params: 1, results: 2}
	writeMethod = stubbedMethod{name: "Write", params: 1, results: 2}
	seekMethod  = stubbedMethod{name: "Seek", params: 2, results: 2}
	closeMethod = stubbedMethod{name: "Close", results: 1}
)

// standardInterfaces holds the methods of the standard library's interfaces that are often embedded.
var standardInterfaces = map[string][]stubbedMethod{
	"error":                 {{name: "Error", results: 1}},
	"fmt.Stringer":          {{name: "String", results: 1}},
	"io.Closer":             {closeMethod},
	"io.Reader":             {readMethod},
	"io.Writer":             {writeMethod},
	"io.Seeker":             {seekMethod},
	"io.ReadCloser":         {readMethod, closeMethod},
	"io.WriteCloser":        {writeMethod, closeMethod},
	"io.ReadWriter":         {readMethod, writeMethod},
	"io.ReadSeeker":         {readMethod, seekMethod},
	"io.ReadWriteCloser":    {readMethod, writeMethod, closeMethod},
	"io.StringWriter":       {{name: "WriteString", params: 1, results: 2}},
	"net/http.Handler":      {{name: "ServeHTTP", params: 2}},
	"net/http.RoundTripper": {{name: "RoundTrip", params: 1, results: 2}},
	"sync.Locker":           {{name: "Lock"}, {name: "Unlock"}},
	"sort.Interface": {
		{name: "Len", results: 1},
		{name: "Less", params: 2, results: 1},
		{name: "Swap", params: 2},
	},
}

// stubbedMethods returns the methods of an interface that users can implement, or nil for any other type.
func (c *catalog) stubbedMethods(t *declaredType) []stubbedMethod {
	_, isInterface := t.Type.(*ast.InterfaceType)
	if !isInterface || !t.isListed || t.isAlias() || c.isConstraint(t, 0) {
		return nil
	}
	var methods []stubbedMethod
	for _, f := range slices.Concat(t.methods, c.promotedMethods(t)) {
		if !t.file.isVisible(f.name) {
			return nil
		}
		methods = append(methods, stubbedMethod{
			name:       f.name,
			params:     f.signature.Params.NumFields(),
			results:    f.signature.Results.NumFields(),
			isVariadic: isVariadic(f.signature),
		})
	}
	for _, method := range c.standardMethods(t, 0) {
		if !slices.ContainsFunc(methods, func(other stubbedMethod) bool { return other.name == method.name }) {
			methods = append(methods, method)
		}
	}
	return methods
}

// standardMethods returns those that an interface has from the standard library's, at any depth.
func (c *catalog) standardMethods(t *declaredType, depth int) []stubbedMethod {
	contract, isInterface := t.Type.(*ast.InterfaceType)
	if !isInterface || depth > maxConstraintDepth {
		return nil
	}
	var methods []stubbedMethod
	for _, element := range contract.Methods.List {
		switch e := element.Type.(type) {
		case *ast.Ident:
			if c.resolve(e, t.file) == nil {
				methods = append(methods, standardInterfaces[e.Name]...)
			}
		case *ast.SelectorExpr:
			methods = append(methods, standardInterfaces[c.importPathOf(e, t.file)+"."+e.Sel.Name]...)
		}
	}
	for _, base := range c.embeddedIn(t) {
		methods = append(methods, c.standardMethods(base, depth+1)...)
	}
	return methods
}

func stubName(t *declaredType) string {
	return "vouchStub_" + t.Name.Name + "_"
}

// stubExpression returns a nil pointer to the stub for an instance of a type, or "nil" if it has none.
func (c *catalog) stubExpression(t *declaredType, typeArguments string) string {
	var expressions []string
	for _, method := range c.stubbedMethods(t) {
		expressions = append(expressions, t.Name.Name+typeArguments+"."+method.name)
	}
	if expressions == nil {
		return "nil"
	}
	return fmt.Sprintf("%sFor(%s)", stubName(t), commaList(expressions))
}

// stubDeclarations returns the source of a package's stubs.
func (c *catalog) stubDeclarations(pkg *sourcePackage) string {
	var source strings.Builder
	for _, t := range pkg.types {
		if methods := c.stubbedMethods(t); methods != nil {
			source.WriteString(stubDeclaration(stubName(t), methods))
		}
	}
	return source.String()
}

func stubDeclaration(name string, methods []stubbedMethod) string {
	typeParams := []string{"I"}
	var fields, expressionTypes, declarations []string
	for i, method := range methods {
		s := method.spell(i)
		typeParams = append(typeParams, s.typeParams...)
		field := stubFieldPrefix + method.name
		signature := fmt.Sprintf("(%s) (%s)", commaList(s.params), commaList(s.results))
		fields = append(fields, field+" func"+signature)
		expressionType := fmt.Sprintf("func(_ I, %s) (%s)", commaList(s.params), commaList(s.results))
		expressionTypes = append(expressionTypes, expressionType)
		body := fmt.Sprintf("s.%s(%s)", field, commaList(s.arguments))
		if method.results > 0 {
			body = "return " + body
		}
		declarations = append(declarations, fmt.Sprintf("%s%s { %s }", method.name, signature, body))
	}
	var source strings.Builder
	generic := commaList(typeParams)
	fmt.Fprintf(&source, stubTemplate, name, generic, strings.Join(fields, "; "), commaList(expressionTypes))
	for _, declaration := range declarations {
		fmt.Fprintf(&source, "\nfunc (s *%s[%s]) %s\n", name, generic, declaration)
	}
	return source.String()
}

// A spelledMethod holds the lists in the source of a stub's method.
type spelledMethod struct {
	typeParams, params, arguments, results []string
}

// spell gives each parameter and result a type parameter, whose name holds the index of the method.
func (m stubbedMethod) spell(index int) spelledMethod {
	var s spelledMethod
	for i := range m.params {
		dots := ""
		if i == m.params-1 && m.isVariadic {
			dots = "..."
		}
		typeParam := fmt.Sprintf("M%dP%d", index, i)
		s.typeParams = append(s.typeParams, typeParam)
		s.params = append(s.params, fmt.Sprintf("p%d %s%s", i, dots, typeParam))
		s.arguments = append(s.arguments, fmt.Sprintf("p%d%s", i, dots))
	}
	for i := range m.results {
		s.results = append(s.results, fmt.Sprintf("M%dR%d", index, i))
	}
	s.typeParams = append(s.typeParams, s.results...)
	return s
}

func isVariadic(signature *ast.FuncType) bool {
	fields := signature.Params.List
	if len(fields) == 0 {
		return false
	}
	_, hasDots := fields[len(fields)-1].Type.(*ast.Ellipsis)
	return hasDots
}
