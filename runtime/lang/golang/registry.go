package golang

// This file generates a package's registry, which hands its types, functions and constants to the driver.
// Reflection tells the driver the rest. Their names, and those of their parameters, come from here.

import (
	"cmp"
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"
)

// registryTemplate takes the package's name, the driver's name and path, and the fields of the driver's Package.
const registryTemplate = `//go:build go1.21

package %[1]s

import %[2]s %[3]q

func init() {
%[2]s.Register(&%[2]s.Package{
%[4]s})
}
`

// A registry is the fields of the driver's Package, as source code.
type registry struct {
	strings.Builder
	catalog *catalog
	pkg     *sourcePackage
}

// registrySource returns the file that joins a package.
func (c *catalog) registrySource(pkg *sourcePackage, driverPath string) string {
	r := &registry{catalog: c, pkg: pkg}
	reflectedPath := pkg.path
	if pkg.name == "main" {
		reflectedPath = pkg.name
	}
	r.line("Name: %q, Path: %q, Folder: %q, ReadsJSON: %v,", pkg.name, reflectedPath, pkg.dir, pkg.readsJSON())
	r.writeClasses()
	r.writeCallables()
	r.writeExportedVariables()
	r.writeValues()
	return fmt.Sprintf(registryTemplate, pkg.name, driverPackage, driverPath, r.String()) + c.stubDeclarations(pkg)
}

func (r *registry) line(format string, args ...any) {
	fmt.Fprintf(r, format+"\n", args...)
}

func (r *registry) writeClasses() {
	r.line("Classes: []%s.Class{", driverPackage)
	for _, t := range r.pkg.types {
		isError := slices.ContainsFunc(t.methods, func(f *function) bool { return f.name == "Error" })
		if t.isAlias() || !t.isListed && !isError {
			continue
		}
		name := t.Name.Name
		var instances []string
		for _, arguments := range r.instancesOf(t) {
			stub := r.catalog.stubExpression(t, arguments)
			instances = append(instances, fmt.Sprintf("{%q, (*%s)(nil), %s}", arguments, name+arguments, stub))
		}
		r.line("{Name: %q, ExportedName: %q, File: %q, HasMethods: %v, IsOffered: %v, IsVisible: %v,",
			name, cmp.Or(t.alias, name), t.file.path, t.methods != nil || r.catalog.promotedMethods(t) != nil,
			t.isOffered(), t.file.isVisible(cmp.Or(t.alias, name)))
		r.line("Instances: []%s.Instance{%s}},", driverPackage, commaList(instances))
	}
	r.line("},")
}

func (t *declaredType) isOffered() bool {
	return t.file.isOffered || t.alias != ""
}

// instancesOf returns the lists of type arguments with which a type is used.
func (r *registry) instancesOf(t *declaredType) []string {
	if r.catalog.isConstraint(t, 0) {
		return nil
	}
	return r.pkg.specs.instances(t.TypeParams)
}

func (r *registry) writeCallables() {
	r.line("Callables: []%s.Callable{", driverPackage)
	for _, f := range r.pkg.functions {
		switch {
		case !f.isListed:
		case f.receiver == nil:
			expression := func(arguments string) string { return f.name + arguments }
			r.writeEntries(f, nil, r.pkg.specs.instances(f.signature.TypeParams), expression)
		default:
			r.writeMethod(f, f.receiver)
		}
	}
	for _, t := range r.pkg.types {
		if t.isListed && !t.isAlias() && !r.catalog.isConstraint(t, 0) {
			for _, f := range r.catalog.promotedMethods(t) {
				r.writeMethod(f, t)
			}
		}
	}
	r.line("},")
}

// writeMethod writes the entries for a method of a class, which may have it from a type that it embeds.
func (r *registry) writeMethod(f *function, class *declaredType) {
	_, isInterface := class.Type.(*ast.InterfaceType)
	r.writeEntries(f, class, r.instancesOf(class), func(arguments string) string {
		instance := class.Name.Name + arguments
		switch {
		case isInterface:
			return instance + "." + f.name
		case class != f.receiver:
			return fmt.Sprintf("%s.Promoted((*%s)(nil), %q)", driverPackage, instance, f.name)
		}
		return "(*" + instance + ")." + f.name
	})
}

// writeEntries writes the entry for a function or method, or one for each instance of a generic.
func (r *registry) writeEntries(f *function, class *declaredType, instances []string, expression func(string) string) {
	className := ""
	isOffered := f.file.isOffered
	if class != nil {
		className = class.Name.Name
		if class != f.receiver || class.alias != "" {
			isOffered = class.isOffered()
		}
	}
	names := fmt.Sprintf("Class: %q, Name: %q, File: %q, IsOffered: %v, IsVisible: %v",
		className, f.name, f.file.path, isOffered, f.file.isVisible(f.name))
	if class == f.receiver && f.hasValueReceiver() {
		names += fmt.Sprintf(", HasValueReceiver: true, Receiver: %q", f.receiverName())
	}
	if instances == nil {
		r.line("{%s, Problem: %q},", names, "no plain type meets its constraints")
	}
	for _, arguments := range instances {
		r.line("{%s, Params: %#v, TypeArguments: %q, Func: %s},",
			names, paramNames(f.signature), arguments, expression(arguments))
	}
}

func (f *function) hasValueReceiver() bool {
	if f.receiverField == nil {
		return false
	}
	_, isPointer := ast.Unparen(f.receiverField.Type).(*ast.StarExpr)
	return !isPointer
}

// receiverName returns "" if a method does not name its receiver.
func (f *function) receiverName() string {
	if f.receiverField.Names == nil {
		return ""
	}
	return f.receiverField.Names[0].Name
}

func (r *registry) writeExportedVariables() {
	r.line("ExportedVariables: []%s.Callable{", driverPackage)
	for _, v := range r.pkg.variables {
		var params []string
		if v.function != nil {
			params = paramNames(v.function.signature)
		}
		r.line("{Name: %q, File: %q, IsOffered: %v, IsVisible: true, Params: %#v},",
			v.name, v.file.path, v.file.isOffered, params)
	}
	r.line("},")
}

// paramNames returns one name for each parameter, which is empty if that has none.
func paramNames(signature *ast.FuncType) []string {
	var names []string
	for _, field := range signature.Params.List {
		if field.Names == nil {
			names = append(names, "")
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

func (r *registry) writeValues() {
	var members, constants, variables []string
	for _, file := range r.pkg.files {
		members = append(members, typedConstants(file.parsedFile)...)
		for _, spec := range specsOf[*ast.ValueSpec](file.parsedFile, token.CONST) {
			if r.isConversion(spec, file) {
				constants = append(constants, specNames(spec)...)
			}
		}
		for _, spec := range specsOf[*ast.ValueSpec](file.parsedFile, token.VAR) {
			variables = append(variables, specNames(spec)...)
		}
	}
	r.line("Constants: map[string]any{")
	r.writeEach("%q: %[1]s,", members)
	r.line("}, Variables: map[string]any{")
	r.writeEach("%q: &%[1]s,", variables)
	r.writeEach("%q: "+driverPackage+".Address(%[1]s),", append(constants, members...))
	r.line("},")
}

func (r *registry) writeEach(format string, names []string) {
	for _, name := range names {
		if name != "_" {
			r.line(format, name)
		}
	}
}

// isConversion reports whether a constant gets its type as in ErrEmpty = Error("empty").
func (r *registry) isConversion(spec *ast.ValueSpec, file *sourceFile) bool {
	if spec.Type != nil || len(spec.Values) != 1 {
		return false
	}
	call, isCall := spec.Values[0].(*ast.CallExpr)
	return isCall && r.catalog.resolve(call.Fun, file) != nil
}

// typedConstants returns the constants that are given a type, and may be an enum's members.
func typedConstants(file parsedFile) []string {
	var names []string
	hasType := false
	for _, spec := range specsOf[*ast.ValueSpec](file, token.CONST) {
		// A line without values repeats the one above.
		if spec.Type != nil || spec.Values != nil {
			hasType = spec.Type != nil
		}
		if hasType {
			names = append(names, specNames(spec)...)
		}
	}
	return names
}

// readsJSON reports whether the package looks for a float64 in an interface, and never for an int.
// That is how code reads what encoding/json has decoded.
func (p *sourcePackage) readsJSON() bool {
	sought := set{}
	for _, file := range p.files {
		for node := range ast.Preorder(file.File) {
			for _, t := range typesSoughtBy(node) {
				sought[types.ExprString(t)] = true
			}
		}
	}
	return sought["float64"] && !sought["int"] && !sought["reflect.Int"]
}

// typesSoughtBy returns the names in an assertion or a case. Only in a type switch can a case be a type.
func typesSoughtBy(node ast.Node) []ast.Expr {
	switch node := node.(type) {
	case *ast.TypeAssertExpr:
		if node.Type != nil {
			return []ast.Expr{node.Type}
		}
	case *ast.CaseClause:
		return node.List
	}
	return nil
}
