package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"io"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
)

// buildGo adds the driver to the side's own package, where it can reach
// unexported names, and takes over before main.
func (s *side) buildGo(ctx context.Context) error {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, s.file, s.source, parser.SkipObjectResolution)
	if err != nil {
		return &brokenError{err.Error()}
	}
	dir := path.Dir(s.file)
	add := map[string]string{}
	module, inModule := check.Nearest(s.Snapshot, s.file, "go.mod")
	members := s.GoPackageOf(s.file)
	if inModule {
		members = s.goSiblings(fset, file.Name.Name)
	} else {
		module, add[path.Join(dir, "go.mod")] = dir, "module vouchside\n\ngo "+s.GoVersion()+"\n"
	}
	modulePath := cmp.Or(s.GoModule(module), "vouchside")
	rel, _ := check.Within(module, dir)
	driverPath := path.Join(modulePath, "vouchdriver")

	// The file is built under a plain name, whatever its own says about tests or systems.
	files := []*ast.File{file}
	for _, other := range s.GoNeighbours(s.file) {
		if other == s.file || !slices.Contains(members, other) {
			err = errors.Join(err, s.Root.Remove(other))
		}
	}
	// Go refuses a package that has C beside it, unless it uses that.
	for other := range s.Snapshot {
		if path.Dir(other) == dir && check.IsNative(other) && !slices.ContainsFunc(members, func(f string) bool { return strings.Contains(s.Text(f), `"C"`) }) {
			err = errors.Join(err, s.Root.Remove(other))
		}
	}
	for _, other := range members {
		if f, _ := parser.ParseFile(fset, other, s.Text(other), parser.SkipObjectResolution); other != s.file && f != nil {
			files = append(files, f)
		}
	}
	add[path.Join(dir, "vouchfile.go")] = "//line " + strings.ReplaceAll(path.Base(s.file), "\n", "") + ":1:1\n" + s.outlineGo(fset, file, driverPath)
	if !s.program || s.measured {
		for name, source := range driverFiles("golang") {
			add[path.Join(module, "vouchdriver", name)] = string(source)
		}
	}
	if !s.program {
		add[path.Join(dir, "zzzz_vouch.go")] = goRegistry(files, driverPath)
	}
	main := "./" + rel
	if file.Name.Name != "main" {
		main += "/vouchmain"
		add[path.Join(dir, "vouchmain", "main.go")] = fmt.Sprintf("package main\n\nimport _ %q\n\nfunc main() {}\n", path.Join(modulePath, rel))
	}
	for name, source := range add {
		err = errors.Join(err, s.Root.MkdirAll(path.Dir(name), 0o755), s.Root.WriteFile(name, []byte(source), 0o644))
	}
	if err != nil {
		return err
	}
	s.argv = []string{path.Join(s.Scratch, "program")}
	return broken(s.Run(ctx, check.Building, module, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", s.argv[0], main))
}

// goSiblings returns the files beside the side's that are built with it on this system.
func (s *side) goSiblings(fset *token.FileSet, pkg string) (files []string) {
	system := build.Default
	system.OpenFile = func(name string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader(s.Text(name))), nil }
	for _, other := range s.GoNeighbours(s.file) {
		if strings.HasSuffix(other, "_test.go") {
			continue
		}
		f, _ := parser.ParseFile(fset, other, s.Text(other), parser.PackageClauseOnly)
		if ok, _ := system.MatchFile(path.Dir(other), path.Base(other)); ok && f != nil && f.Name.Name == pkg {
			files = append(files, other)
		}
	}
	return files
}

// outlineGo notes the file's definitions and lines. It returns the source, which
// for the original tells the driver of each statement that it reaches.
func (s *side) outlineGo(fset *token.FileSet, file *ast.File, driverPath string) string {
	for _, decl := range file.Decls {
		for _, name := range check.GoDeclNames(decl) {
			// A method is reached through its type, or by its own name.
			for part := range strings.SplitSeq(name, ".") {
				s.api.Blocks = append(s.api.Blocks, block{part, fset.Position(decl.Pos()).Line, fset.Position(decl.End()).Line})
			}
		}
	}
	insertions := map[int]string{}
	ast.Inspect(file, func(n ast.Node) bool {
		var statements []ast.Stmt
		switch n := n.(type) {
		case *ast.BlockStmt:
			statements = n.List
		case *ast.CaseClause:
			statements = n.Body
		case *ast.CommClause:
			statements = n.Body
		}
		for _, statement := range statements {
			_, isCase := statement.(*ast.CaseClause)
			if _, isComm := statement.(*ast.CommClause); !isCase && !isComm && s.measured {
				at := fset.PositionFor(statement.Pos(), false)
				insertions[at.Offset], s.api.Lines = fmt.Sprintf("vouchdriver.Hit(%d);", at.Line), append(s.api.Lines, at.Line)
			}
		}
		return true
	})
	if len(insertions) > 0 {
		insertions[fset.Position(file.Name.End()).Offset] = fmt.Sprintf("; import vouchdriver %q", driverPath)
	}
	source := s.source
	for _, at := range slices.Backward(sortedKeys(insertions)) {
		source = source[:at] + insertions[at] + source[at:]
	}
	return source
}
