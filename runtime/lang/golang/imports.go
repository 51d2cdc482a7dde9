package golang

import (
	"go/ast"
	"go/format"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/tools/go/ast/astutil"
)

// standardPackages are those that a missing import may be. No two have one name.
const standardPackages = `bufio bytes cmp context errors flag fmt io iter log maps math net os path reflect regexp
	runtime slices sort strconv strings sync testing time unicode unsafe hash html container/heap container/list
	container/ring crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/hmac encoding/base32 encoding/base64
	encoding/binary encoding/csv encoding/hex encoding/json encoding/xml hash/crc32 hash/fnv io/fs io/ioutil log/slog
	math/big math/bits math/cmplx math/rand net/http net/netip net/url os/exec os/signal path/filepath runtime/debug
	sync/atomic text/scanner text/tabwriter text/template unicode/utf16 unicode/utf8 compress/gzip`

// fixImports formats code, drops the imports that it does not use, and adds those that it lacks: from
// offered, or else from the standard library. Declared holds the names in the rest of its package.
func fixImports(code string, declared []string, offered []*ast.ImportSpec) string {
	fset := token.NewFileSet()
	file, err := parser.ParseFile(fset, "", code, parser.ParseComments)
	if err != nil {
		return code
	}
	used := qualifiers(file, declared)
	imported := set{}
	for _, spec := range slices.Concat(file.Imports, offered) {
		switch i := readImport(spec); {
		case !used[i.name] && i.canBeDropped():
			astutil.DeleteNamedImport(fset, file, i.alias, i.path)
		case !imported[i.name]:
			imported[i.name] = true
			astutil.AddNamedImport(fset, file, i.alias, i.path)
		}
	}
	for importPath := range strings.FieldsSeq(standardPackages) {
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

// qualifiers returns the names before a dot that can only be those of packages.
func qualifiers(file *ast.File, declared []string) set {
	names := set{}
	for node := range ast.Preorder(file) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok {
			continue
		}
		// The parser's own resolution is enough to tell a package from a variable of its name.
		if x, ok := selector.X.(*ast.Ident); ok && x.Obj == nil && !slices.Contains(declared, x.Name) {
			names[x.Name] = true
		}
	}
	return names
}

// An importLine is one import.
type importLine struct {
	path, alias string
	// name is the alias, or else a guess from the path.
	name string
}

func readImport(spec *ast.ImportSpec) importLine {
	importPath, _ := strconv.Unquote(spec.Path.Value) // a malformed one has no name, and the compiler reports it
	if spec.Name != nil {
		return importLine{path: importPath, alias: spec.Name.Name, name: spec.Name.Name}
	}
	return importLine{path: importPath, name: path.Base(withoutMajorVersion(importPath))}
}

// canBeDropped reports whether the import is needed only if its name is used.
// A package whose path does not end in an identifier has a name that cannot be guessed.
func (i importLine) canBeDropped() bool {
	return token.IsIdentifier(i.name) && i.name != "_" && i.path != "C"
}

// withoutMajorVersion removes an ending such as "/v2" or ".v3".
func withoutMajorVersion(importPath string) string {
	withoutDigits := strings.TrimRight(importPath, "0123456789")
	for _, mark := range []string{"/v", ".v"} {
		if rest, ok := strings.CutSuffix(withoutDigits, mark); ok && withoutDigits != importPath {
			return rest
		}
	}
	return importPath
}
