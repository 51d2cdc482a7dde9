package golang

// This file generates the registry, which hands a package's functions and constants to the driver.
// Reflection tells the driver their types. Their names, and those of their parameters, come from here.

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
)

// registryTemplate takes the package's name, the driver's name and path, the callables, the constants,
// and whether the package has state.
const registryTemplate = `//go:build go1.21

package %[1]s

import %[2]s %[3]q

func init() {
%[2]s.Serve(%[2]s.Package{Name: %[1]q, Callables: []%[2]s.Callable{
%[4]s}, Constants: map[string]any{
%[5]s}, HasState: %[6]v})
}
`

// registrySource returns the registry for a file and its siblings. Only what the file itself declares is public.
func registrySource(file parsedFile, siblings []parsedFile, driverPath string, hasState bool) string {
	all := append([]parsedFile{file}, siblings...)
	r := newRegistry(file, all)
	var callables, constants strings.Builder
	for _, e := range r.entries(all) {
		callables.WriteString(e.source() + ",\n")
	}
	for _, name := range r.constants {
		fmt.Fprintf(&constants, "%q: %[1]s,\n", name)
	}
	source := fmt.Sprintf(registryTemplate, file.Name.Name, driverPackage, driverPath, &callables, &constants, hasState)
	hasMain := slices.ContainsFunc(all, func(f parsedFile) bool { return f.mainFunction() != nil })
	if file.Name.Name == "main" && !hasMain {
		source += "\nfunc main() {}\n"
	}
	return source
}

// An entry is one of the driver's Callables.
type entry struct {
	role          protocol.Role
	class, name   string
	params        []string
	isPublic      bool
	typeArguments string
	// expression is the function as source code. It is empty if there is a problem.
	expression string
	problem    string
}

func (e entry) source() string {
	names := fmt.Sprintf("Role: %q, Class: %q, Name: %q, Public: %v", e.role, e.class, e.name, e.isPublic)
	if e.problem != "" {
		return fmt.Sprintf("{%s, Problem: %q}", names, e.problem)
	}
	return fmt.Sprintf("{%s, Params: %#v, TypeArguments: %q, Func: %s}", names, e.params, e.typeArguments, e.expression)
}

// A registry is what is known of a package's declarations.
type registry struct {
	own        parsedFile
	types      typeSpecs
	hasMethods set
	constants  []string
	// hasExports says that the own file exports a function. If it does not, its unexported ones are its API.
	hasExports bool
}

func newRegistry(own parsedFile, all []parsedFile) *registry {
	r := &registry{own: own, types: typeSpecs{}, hasMethods: set{}}
	r.hasExports = slices.ContainsFunc(own.functions(), func(fn *ast.FuncDecl) bool { return fn.Name.IsExported() })
	for _, file := range all {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				r.hasMethods[receiverType(decl)] = true
			case *ast.GenDecl:
				r.types.add(decl)
				r.constants = append(r.constants, typedConstants(decl)...)
			}
		}
	}
	return r
}

// typedConstants returns the constants of a declaration that are given a type, and may be an enum's members.
func typedConstants(decl *ast.GenDecl) []string {
	if decl.Tok != token.CONST {
		return nil
	}
	var names []string
	hasType := false
	for _, spec := range decl.Specs {
		// A line without values repeats the one above.
		if line := spec.(*ast.ValueSpec); line.Type != nil || line.Values != nil {
			hasType = line.Type != nil
		}
		if hasType {
			names = append(names, specNames(spec)...)
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" })
}

func (r *registry) isVisible(name string) bool {
	return ast.IsExported(name) || !r.hasExports
}

func (r *registry) entries(all []parsedFile) []entry {
	var entries []entry
	for _, file := range all {
		for _, fn := range file.functions() {
			if canBeCalled(fn) {
				entries = append(entries, r.entriesOf(fn, file)...)
			}
		}
	}
	for _, class := range r.classes() {
		isConstructor := func(e entry) bool { return e.role == protocol.Constructor && e.class == class }
		if !slices.ContainsFunc(entries, isConstructor) {
			entries = append(entries, r.zeroConstructors(class)...)
		}
	}
	return entries
}

func canBeCalled(fn *ast.FuncDecl) bool {
	name := fn.Name.Name
	return name != "_" && (fn.Recv != nil || name != "init" && name != "main")
}

// classes returns the types that have methods, in order.
func (r *registry) classes() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(r.types)), func(name string) bool { return !r.hasMethods[name] })
}

// entriesOf returns the entry for a function or method, or one for each instance of a generic.
func (r *registry) entriesOf(fn *ast.FuncDecl, file parsedFile) []entry {
	e := entry{role: protocol.Function, class: receiverType(fn), name: fn.Name.Name, params: paramNames(fn)}
	e.isPublic = file.path == r.own.path && r.isVisible(e.name)
	typeParams := fn.Type.TypeParams
	if receiver := r.types[e.class]; receiver != nil {
		e.role = protocol.Method
		e.isPublic = e.isPublic && r.isVisible(e.class) && e.name != "Error"
		typeParams = receiver.TypeParams
	} else if class := r.constructedBy(fn); class != "" {
		e.role = protocol.Constructor
		e.class = class
	}
	instances := r.types.instances(typeParams)
	if instances == nil {
		e.problem = "no plain type meets its constraints"
		return []entry{e}
	}
	var entries []entry
	for _, typeArguments := range instances {
		e.typeArguments = typeArguments
		e.expression = e.name + typeArguments
		if e.role == protocol.Method {
			e.expression = "(*" + e.class + typeArguments + ")." + e.name
		}
		entries = append(entries, e)
	}
	return entries
}

// paramNames returns one name for each parameter, which is empty if that has none.
func paramNames(fn *ast.FuncDecl) []string {
	var names []string
	for _, field := range fn.Type.Params.List {
		if field.Names == nil {
			names = append(names, "")
		}
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// constructedBy returns the class that fn is a constructor of, or "".
func (r *registry) constructedBy(fn *ast.FuncDecl) string {
	if fn.Type.Results.NumFields() == 0 || !strings.HasPrefix(strings.ToLower(fn.Name.Name), "new") {
		return ""
	}
	result := strings.TrimPrefix(types.ExprString(fn.Type.Results.List[0].Type), "*")
	result, _, _ = strings.Cut(result, "[")
	if r.types[result] != nil && r.hasMethods[result] {
		return result
	}
	// NewStack may return the interface Stack, behind which is a stack.
	for _, class := range r.classes() {
		if strings.EqualFold(class, result) {
			return class
		}
	}
	return ""
}

// zeroConstructors returns the entries that make a class without a constructor, as its zero value.
func (r *registry) zeroConstructors(class string) []entry {
	var entries []entry
	for _, typeArguments := range r.types.instances(r.types[class].TypeParams) {
		entries = append(entries, entry{
			role:          protocol.Constructor,
			class:         class,
			name:          class,
			isPublic:      slices.Contains(r.own.names(), class) && r.isVisible(class),
			typeArguments: typeArguments,
			expression:    fmt.Sprintf("func() *%s { return new(%[1]s) }", class+typeArguments),
		})
	}
	return entries
}
