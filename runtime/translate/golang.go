package translate

import (
	"cmp"
	"go/ast"
	"go/build"
	"go/format"
	"go/parser"
	"go/token"
	"io"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
)

var golang = &target{
	title: "Go", extension: ".go", tags: []string{"go", "golang"},
	locate: locateGo, fit: fitGo, declared: declaredGo, scaffold: scaffoldGo, tests: testsGo,
}

var packageClause = regexp.MustCompile(`(?m)^\s*package (\w+);?`)

// goPackageIn returns the package of the Go files in dir, other than except.
func goPackageIn(p project, dir, except string) string {
	for _, file := range p.in(dir, ".go") {
		if m := packageClause.FindStringSubmatch(outline.Mask(p.text(file))); m != nil && file != except && !strings.HasSuffix(file, "_test.go") && !strings.Contains(p.text(file), "//go:build ignore") {
			return m[1]
		}
	}
	return ""
}

func locateGo(p project, dir, stem string, at place) place {
	name := strings.ToLower(strings.Trim(notAlphanumeric.ReplaceAllString(stem, "_"), "_"))
	// To go, x_test.go is a test and x_arm.go is for one processor.
	nowhere := build.Context{OpenFile: func(string) (io.ReadCloser, error) { return io.NopCloser(strings.NewReader("package p")), nil }}
	if ok, _ := nowhere.MatchFile("", name+".go"); !ok || strings.HasSuffix(name, "_test") {
		name = cmp.Or(strings.ReplaceAll(name, "_", ""), "port")
	}
	if at.File == "" {
		at.File = path.Join(dir, name+".go")
		// A folder holds one package, a package has one main, and C may not be beside it.
		besideC := slices.ContainsFunc(p.snapshot.Paths(), func(file string) bool { return path.Dir(file) == dir && check.IsNative(file) })
		if (at.Program && goPackageIn(p, dir, at.File) != "" || besideC) && !p.snapshot[at.File].Exists() {
			at.File = path.Join(dir, name, "main.go")
		}
	}
	folder := strings.ToLower(notAlphanumeric.ReplaceAllString(path.Base(path.Join(p.root, path.Dir(at.File))), ""))
	if !token.IsIdentifier(folder) || folder == "main" || folder == "init" {
		folder = cmp.Or(strings.TrimLeft(strings.ReplaceAll(name, "_", ""), "0123456789"), "port")
	}
	if !token.IsIdentifier(folder) || folder == "main" || folder == "init" {
		folder = "port"
	}
	if at.Package = cmp.Or(goPackageIn(p, path.Dir(at.File), ""), folder); at.Program {
		at.Package = "main"
	}
	return at
}

func declaredGo(p project, at place) (names []string) {
	for _, file := range p.in(path.Dir(at.File), ".go") {
		if f, _ := parser.ParseFile(token.NewFileSet(), "", p.text(file), parser.SkipObjectResolution); f != nil && f.Name.Name == at.Package && !strings.HasSuffix(file, "_test.go") {
			names = append(names, check.GoNames(f)...)
		}
	}
	return names
}

func scaffoldGo(p project, at place, needs needs) map[string]string {
	// Beside Go files that do without a module, one would change how they build.
	if _, ok := check.Nearest(p.snapshot, at.File, "go.mod"); ok || goPackageIn(p, path.Dir(at.File), "") != "" {
		return nil
	}
	// A module named like a standard package would hide it.
	name := strings.ToLower(camel(path.Base(path.Join(p.root, path.Dir(at.File)))))
	return map[string]string{path.Join(path.Dir(at.File), "go.mod"): "module example/" + name + "\n\ngo " + needs.goVersion + "\n"}
}

func fitGo(p project, at *place, code, _ string, replaces func(string) bool) string {
	if clause := packageClause.FindStringIndex(outline.Mask(code)); clause != nil {
		start := clause[1] - len(strings.TrimLeft(outline.Mask(code)[clause[0]:clause[1]], " \t\n"))
		code = code[:start] + "package " + at.Package + code[clause[1]:]
	} else {
		code = "package " + at.Package + "\n\n" + code
	}
	if _, err := parser.ParseFile(token.NewFileSet(), "", code, parser.SkipObjectResolution); err != nil && !p.snapshot[at.File].Exists() {
		return code // the compiler says what is wrong
	}
	old, declared := p.text(at.File), declaredGo(p, *at)
	own := outline.Go(old)
	for _, d := range slices.Backward(outline.Go(code)) {
		// Models add a main to show a library off, and repeat what they are told is there.
		elsewhere := slices.Contains(declared, d.Name) && !slices.ContainsFunc(own, func(o outline.Definition) bool { return o.Name == d.Name })
		if d.Name == "main" && !at.Program && (at.Package != "main" || slices.Contains(declared, "main")) || elsewhere && !replaces(d.Name) {
			code = code[:d.Start] + code[d.End:]
		}
	}
	if old == "" {
		return mendGoImports(code, declared, nil)
	}
	theirs, _ := parser.ParseFile(token.NewFileSet(), "", code, parser.ImportsOnly) // it has a package clause
	merged := splice(old, own, code, outline.Go(code), len(old), func(_ string, d outline.Definition) string { return d.Name }, replaces)
	return mendGoImports(merged, declared, theirs.Imports)
}

// standard lists the packages that a missing import may be. Of two with one name, the first is meant.
var standard = strings.Fields(`bufio bytes cmp context errors flag fmt io iter log maps math net os path reflect regexp runtime slices sort strconv
	strings sync testing time unicode unsafe hash html container/heap container/list container/ring crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512
	crypto/hmac encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/hex encoding/json encoding/xml hash/crc32 hash/fnv io/fs io/ioutil
	log/slog math/big math/bits math/cmplx math/rand net/http net/netip net/url os/exec os/signal path/filepath runtime/debug sync/atomic
	text/scanner text/tabwriter text/template unicode/utf16 unicode/utf8 compress/gzip`)

// mendGoImports adds the imports that code lacks, from more or else from the
// standard library, and drops those that it does not use.
func mendGoImports(code string, declared []string, more []*ast.ImportSpec) string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", code, parser.ParseComments)
	if err != nil {
		return code
	}
	used := map[string]bool{}
	ast.Inspect(file, func(n ast.Node) bool {
		if selector, ok := n.(*ast.SelectorExpr); ok {
			// The parser's own resolution is enough to tell a package from a variable of its name.
			if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil && !slices.Contains(declared, x.Name) { //nolint:staticcheck
				used[x.Name] = true
			}
		}
		return true
	})
	imported := map[string]bool{}
	for _, spec := range slices.Concat(file.Imports, more) {
		importPath, _ := strconv.Unquote(spec.Path.Value) // it has parsed
		alias, name := "", path.Base(majorVersion.ReplaceAllString(importPath, ""))
		if spec.Name != nil {
			alias, name = spec.Name.Name, spec.Name.Name
		}
		// Another module's package may be named unlike its path.
		unused := !used[name] && token.IsIdentifier(name) && name != "_" && importPath != "C"
		if unused {
			astutil.DeleteNamedImport(fset, file, alias, importPath)
		} else if !imported[name] {
			imported[name] = true
			astutil.AddNamedImport(fset, file, alias, importPath)
		}
	}
	for _, importPath := range standard {
		if name := path.Base(importPath); used[name] && !imported[name] {
			astutil.AddImport(fset, file, importPath)
		}
	}
	var out strings.Builder
	if format.Node(&out, fset, file) != nil {
		return code
	}
	return out.String()
}

var majorVersion = regexp.MustCompile(`[/.]v\d+$`)
