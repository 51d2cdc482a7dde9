package compare

import (
	"fmt"
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strings"

	"vouch/runtime/check"
)

// A registry writes the file that hands a package's functions to the driver.
// Reflection gives their types; their names and those of their parameters come from here.
type registry struct {
	types       map[string]*ast.TypeSpec
	hasMethods  map[string]bool
	anyExported bool
	entries     strings.Builder
}

// goRegistry returns that file. Only what the first of files declares is public.
func goRegistry(files []*ast.File, driverPath string) string {
	r := registry{types: map[string]*ast.TypeSpec{}, hasMethods: map[string]bool{}}
	var constants strings.Builder
	hasMain := files[0].Name.Name != "main"
	for _, file := range files {
		for _, decl := range file.Decls {
			switch decl := decl.(type) {
			case *ast.FuncDecl:
				r.hasMethods[check.GoReceiver(decl)] = true
				r.anyExported = r.anyExported || file == files[0] && decl.Name.IsExported()
				hasMain = hasMain || decl.Name.Name == "main" && decl.Recv == nil
			case *ast.GenDecl:
				r.declare(decl, &constants)
			}
		}
	}
	constructed := map[string]bool{}
	for _, file := range files {
		for _, decl := range file.Decls {
			if fn, ok := decl.(*ast.FuncDecl); ok && fn.Name.Name != "_" && (fn.Recv != nil || fn.Name.Name != "init" && fn.Name.Name != "main") {
				constructed[r.function(fn, file == files[0])] = true
			}
		}
	}
	// The zero value is how a type without a constructor is made.
	for _, name := range sortedKeys(r.types) {
		if r.hasMethods[name] && !constructed[name] {
			for _, arguments := range r.instances(r.types[name].TypeParams) {
				r.add(constructor, name, name, nil, slices.Contains(check.GoNames(files[0]), name) && r.visible(name),
					"func() *"+name+"%s { return new("+name+"%[1]s) }", arguments)
			}
		}
	}
	source := fmt.Sprintf("//go:build go1.21\n\npackage %s\n\nimport vouchdriver %q\n\nfunc init() {\nvouchdriver.Package = %[1]q\n"+
		"vouchdriver.Serve([]vouchdriver.Callable{\n%[3]s}, map[string]any{\n%[4]s})\n}\n", files[0].Name.Name, driverPath, &r.entries, &constants)
	if !hasMain {
		source += "\nfunc main() {}\n"
	}
	return source
}

// declare notes types, and the constants that have a type of the package's.
func (r *registry) declare(decl *ast.GenDecl, constants *strings.Builder) {
	typed := false
	for _, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.types[spec.Name.Name] = spec
		case *ast.ValueSpec:
			typed = decl.Tok == token.CONST && (spec.Type != nil || typed && spec.Values == nil)
			for _, name := range spec.Names {
				if typed && name.Name != "_" {
					fmt.Fprintf(constants, "%q: %[1]s,\n", name.Name)
				}
			}
		}
	}
}

func (r *registry) visible(name string) bool { return ast.IsExported(name) || !r.anyExported }

// function adds fn, and returns the type that it is a constructor of, if any.
func (r *registry) function(fn *ast.FuncDecl, isOwn bool) (constructs string) {
	var params []string
	for _, p := range fn.Type.Params.List {
		for _, name := range p.Names {
			params = append(params, name.Name)
		}
		if p.Names == nil {
			params = append(params, "")
		}
	}
	name, owner := fn.Name.Name, check.GoReceiver(fn)
	role, public, typeParams, expression := function, isOwn && r.visible(name), fn.Type.TypeParams, name+"%s"
	if spec := r.types[owner]; spec != nil {
		role, public, typeParams, expression = method, public && r.visible(owner) && name != "Error", spec.TypeParams, "(*"+owner+"%s)."+name
	} else if results := fn.Type.Results; results != nil && strings.HasPrefix(strings.ToLower(name), "new") {
		made, _, _ := strings.Cut(strings.TrimPrefix(types.ExprString(results.List[0].Type), "*"), "[")
		for _, class := range sortedKeys(r.types) {
			// NewStack may return an interface, behind which is a stack.
			if r.hasMethods[class] && strings.EqualFold(class, made) {
				role, owner, constructs = constructor, class, class
			}
		}
	}
	instances := r.instances(typeParams)
	if instances == nil {
		fmt.Fprintf(&r.entries, "{Role: %q, Class: %q, Name: %q, Public: %v, Problem: %q},\n", role, owner, name, public, "no plain type meets its constraints")
	}
	for _, arguments := range instances {
		r.add(role, owner, name, params, public, expression, arguments)
	}
	return constructs
}

// add writes an entry. The expression is a format, with a place for the type arguments.
func (r *registry) add(role, class, name string, params []string, public bool, expression, arguments string) {
	fmt.Fprintf(&r.entries, "{Role: %q, Class: %q, Name: %q, Params: %#v, Public: %v, TypeArguments: %q, Func: %s},\n",
		role, class, name, params, public, arguments, fmt.Sprintf(expression, arguments))
}

// instances returns the type arguments to try a generic with. They act as overloads.
func (r *registry) instances(typeParams *ast.FieldList) (all []string) {
	if typeParams == nil {
		return []string{""}
	}
	for _, preferred := range []string{"int", "float64", "string"} {
		chosen, names := map[string]string{}, []string(nil)
		for _, p := range typeParams.List {
			for _, name := range p.Names {
				names, chosen[name.Name] = append(names, name.Name), r.satisfy(p.Type, preferred, 0)
			}
		}
		var arguments []string
		for _, name := range names {
			// S ~[]E names another parameter.
			arguments = append(arguments, word.ReplaceAllStringFunc(chosen[name], func(w string) string {
				if t, isParameter := chosen[w]; isParameter {
					return t
				}
				return w
			}))
		}
		if list := "[" + strings.Join(arguments, ", ") + "]"; !slices.Contains(arguments, "") && !slices.Contains(all, list) {
			all = append(all, list)
		}
	}
	return all
}

// satisfy returns a type that meets a constraint, the preferred one if it does, or "".
func (r *registry) satisfy(constraint ast.Expr, preferred string, depth int) string {
	text := types.ExprString(constraint)
	switch c := constraint.(type) {
	case *ast.BinaryExpr:
		if right := r.satisfy(c.Y, preferred, depth); right == preferred {
			return right
		}
		return r.satisfy(c.X, preferred, depth)
	case *ast.UnaryExpr:
		return r.satisfy(c.X, preferred, depth)
	case *ast.InterfaceType:
		if len(c.Methods.List) == 0 {
			return "any"
		} else if len(c.Methods.List) == 1 && c.Methods.List[0].Names == nil {
			return r.satisfy(c.Methods.List[0].Type, preferred, depth)
		}
		return ""
	case *ast.SelectorExpr:
		return map[string]string{"Ordered": preferred, "Integer": "int", "Signed": "int", "Unsigned": "uint", "Float": "float64"}[c.Sel.Name]
	}
	if spec := r.types[text]; spec != nil && depth < 5 {
		return r.satisfy(spec.Type, preferred, depth+1)
	} else if text == "comparable" {
		return "any"
	}
	return text
}
