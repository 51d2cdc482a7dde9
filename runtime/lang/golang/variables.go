package golang

// This file finds the exported variables, any of which may hold a function. Only reflection knows which do,
// but the syntax often shows the names of their parameters.

import (
	"go/ast"
	"go/token"
	"slices"
)

// A variable is an exported package-level one.
type variable struct {
	name string
	file *sourceFile
	// function has its signature. It is nil if the declaration does not show that.
	function *function
}

func (c *catalog) exportedVariables(pkg *sourcePackage) []variable {
	var variables []variable
	for _, file := range pkg.files {
		for _, spec := range specsOf[*ast.ValueSpec](file.parsedFile, token.VAR) {
			for i, name := range spec.Names {
				if name.IsExported() {
					variables = append(variables, variable{name.Name, file, c.functionIn(spec, i, file)})
				}
			}
		}
	}
	return variables
}

// functionIn returns the function that the i'th variable of a declaration is seen to hold, or nil.
func (c *catalog) functionIn(spec *ast.ValueSpec, i int, file *sourceFile) *function {
	if len(spec.Values) != len(spec.Names) {
		return nil
	}
	switch value := spec.Values[i].(type) {
	case *ast.FuncLit:
		return &function{signature: value.Type, file: file}
	case *ast.Ident:
		return file.pkg.functionNamed(value.Name)
	case *ast.SelectorExpr:
		if pkg := c.byPath[c.importPathOf(value, file)]; pkg != nil {
			return pkg.functionNamed(value.Sel.Name)
		}
	}
	return nil
}

func (p *sourcePackage) functionNamed(name string) *function {
	i := slices.IndexFunc(p.functions, func(f *function) bool { return f.name == name && f.receiver == nil })
	if i < 0 {
		return nil
	}
	return p.functions[i]
}

// exportsFunctionLiteral reports whether a file has a declaration such as var Twice = func(n int) int {...}.
func exportsFunctionLiteral(file parsedFile) bool {
	for _, spec := range specsOf[*ast.ValueSpec](file, token.VAR) {
		for i, value := range spec.Values {
			if _, isLiteral := value.(*ast.FuncLit); isLiteral && i < len(spec.Names) && spec.Names[i].IsExported() {
				return true
			}
		}
	}
	return false
}
