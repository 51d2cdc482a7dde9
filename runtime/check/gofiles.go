package check

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"go/version"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// GoNames returns the names that a file declares in its package. A method is "Type.Method".
func GoNames(file *ast.File) (names []string) {
	for _, decl := range file.Decls {
		names = append(names, GoDeclNames(decl)...)
	}
	return names
}

// GoDeclNames is GoNames for one declaration.
func GoDeclNames(decl ast.Decl) (names []string) {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		if receiver := GoReceiver(decl); receiver != "" {
			return []string{receiver + "." + decl.Name.Name}
		}
		names = append(names, decl.Name.Name)
	case *ast.GenDecl:
		for _, spec := range decl.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				names = append(names, spec.Name.Name)
			case *ast.ValueSpec:
				for _, name := range spec.Names {
					names = append(names, name.Name)
				}
			}
		}
	}
	return slices.DeleteFunc(names, func(name string) bool { return name == "_" || name == "init" })
}

// GoReceiver returns the name of the type that fn is a method of, or "".
func GoReceiver(fn *ast.FuncDecl) (name string) {
	if fn.Recv != nil && len(fn.Recv.List) > 0 {
		ast.Inspect(fn.Recv.List[0].Type, func(n ast.Node) bool {
			if ident, ok := n.(*ast.Ident); ok && name == "" {
				name = ident.Name
			}
			return name == ""
		})
	}
	return name
}

// GoPackageOf returns file and the siblings that it needs. It is for a folder
// outside any module, which often holds several programs that cannot be built together.
func (s *Site) GoPackageOf(file string) []string {
	parsed, neighbours := map[string]*ast.File{}, s.GoNeighbours(file)
	for _, other := range neighbours {
		if other == file || !strings.HasSuffix(other, "_test.go") {
			if f, _ := parser.ParseFile(token.NewFileSet(), other, s.Text(other), parser.SkipObjectResolution); f != nil {
				parsed[other] = f
			}
		}
	}
	files := []string{file}
	if parsed[file] == nil {
		return files
	}
	declared, used := map[string]bool{}, map[string]bool{}
	for i := 0; i < len(files); i++ {
		ast.Inspect(parsed[files[i]], func(n ast.Node) bool {
			if ident, ok := n.(*ast.Ident); ok {
				used[ident.Name] = true
			}
			return true
		})
		for _, other := range append([]string{file}, neighbours...) {
			if parsed[other] == nil || parsed[other].Name.Name != parsed[file].Name.Name {
				continue
			}
			names := GoNames(parsed[other])
			needed := slices.ContainsFunc(names, func(name string) bool { owner, _, _ := strings.Cut(name, "."); return used[owner] && name != "main" })
			if other == file || needed && !slices.ContainsFunc(names, func(name string) bool { return declared[name] }) {
				for _, name := range names {
					declared[name] = true
				}
				if !slices.Contains(files, other) {
					files = append(files, other)
				}
			}
		}
	}
	return files
}

// GoVersion returns the language version of the installed Go, for a new go.mod.
func (r *Runner) GoVersion() string {
	text, _ := os.ReadFile(filepath.Join(r.Program("go"), "../../VERSION")) // a build from source has none
	first, _, _ := strings.Cut(string(text), "\n")
	return strings.TrimPrefix(cmp.Or(version.Lang(first), "go1.22"), "go")
}

// GoNeighbours returns the Go files in the folder of file, which can call it without naming it.
func (s *Site) GoNeighbours(file string) []string {
	return slices.DeleteFunc(s.Snapshot.Paths(), func(other string) bool { return path.Dir(other) != path.Dir(file) || LanguageOf(other) != Go })
}
