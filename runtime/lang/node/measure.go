package node

// This file instruments a side: its scripts, and the project's files that those load.
//
// Each script is parsed and printed again with calls of the driver's probes (driver/probes.ts) in it. A script
// that cannot be parsed runs as it is, without sites.

import (
	"path"
	"slices"
	"strings"

	"github.com/dop251/goja/ast"
	jsparser "github.com/dop251/goja/parser"
	"github.com/go-sourcemap/sourcemap"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// A measurement is what the driver needs to run a side instrumented.
type measurement struct {
	// Scripts begins with the side's own.
	Scripts   []measuredScript `json:"scripts"`
	SiteCount int              `json:"siteCount"`

	sites []protocol.Site
}

// A measuredScript is the code that runs in place of a file.
type measuredScript struct {
	File  string `json:"file"`
	Plain string `json:"plain"`
	Code  string `json:"code"`
}

// measure instruments the scripts at the roots of a side, and the files that they require.
func measure(files workspace.Files, side lang.Side, all builtSide) measurement {
	var m measurement
	queue := slices.Clone(all.roots)
	for i := 0; i < len(queue); i++ {
		file := queue[i]
		built, isBuilt := all.scripts[file]
		if !isBuilt {
			built = script{code: files.Text(file)}
		}
		r := &rewriter{files: files, side: side, file: file, index: i, sites: m.sites}
		code, ok := r.rewrite(built)
		if ok {
			m.sites = r.sites
		}
		m.Scripts = append(m.Scripts, measuredScript{File: file, Plain: built.code, Code: code})
		for _, specifier := range r.required {
			target, ok := resolve(files, file, specifier)
			_, hasScript := all.scripts[target]
			if ok && (hasScript || isCommonJS(target)) && isOwnCode(target) && !slices.Contains(queue, target) {
				queue = append(queue, target)
			}
		}
	}
	m.SiteCount = len(m.sites)
	return m
}

func isCommonJS(file string) bool {
	return path.Ext(file) == ".js" || path.Ext(file) == ".cjs"
}

// isOwnCode reports whether a file is neither a dependency nor a test.
func isOwnCode(file string) bool {
	isTest := slices.ContainsFunc(conventions.Tests, func(pattern string) bool {
		matches, _ := path.Match(pattern, path.Base(file)) // the patterns are well formed
		return matches
	})
	return !isTest && !slices.Contains(strings.Split(file, "/"), "node_modules")
}

const (
	// A CommonJS module is the body of a function, and is parsed as one.
	moduleStart = "function module() {"
	moduleEnd   = "\n}"

	// The parser does not know import(), so it is shown a call of a function whose name is as long.
	importCall   = "import("
	maskedImport = "$1mpt$("

	// probesGlobal is the global through which instrumented code reaches the driver.
	probesGlobal = "$vouch"
)

// A rewriter prints one script with probes in it.
type rewriter struct {
	files workspace.Files
	side  lang.Side
	file  string
	// index is the script's place in the measurement.
	index int
	// sites holds those of earlier scripts too.
	sites []protocol.Site
	// required holds the arguments of the script's calls of require.
	required []string

	sourceMap  *sourcemap.Consumer // nil unless the script has been compiled
	isOneFile  bool
	lineStarts []int
	lineCounts map[string]int // of the project's files
	// line is the line that the output has reached. Each statement is printed on the line that it had.
	line        int
	mutantCount int
	hasFailed   bool
	scope
}

// A scope is what a rewriter knows of the code around the node that it is printing.
type scope struct {
	// parent is the innermost entry or branch, or noSite in code that is not measured.
	parent int
	// isQuiet says that no mutants are planted, as in the making of an error.
	isQuiet bool
	// isLoading says that the code runs while its module loads.
	isLoading bool
	// isGuard says that the code is the test of an if statement which only throws.
	isGuard bool
}

// noSite stands where there is no site.
const noSite = -1

// rewrite returns the instrumented code. If it cannot, it returns the plain code and false.
func (r *rewriter) rewrite(built script) (string, bool) {
	body, ok := parseModule(built.code)
	if !ok {
		return built.code, false
	}
	if built.sourceMap != "" {
		var err error
		if r.sourceMap, err = sourcemap.Parse("", []byte(built.sourceMap)); err != nil {
			return built.code, false
		}
	}
	r.isOneFile = built.isOneFile
	offset := 0
	for line := range strings.Lines(built.code) {
		r.lineStarts = append(r.lineStarts, offset)
		offset += len(line)
	}
	r.lineCounts = map[string]int{}
	r.line = 1
	r.scope = scope{parent: noSite, isLoading: true}
	code := r.topLevel(body)
	if r.hasFailed {
		return built.code, false
	}
	return strings.ReplaceAll(code, maskedImport, importCall), true
}

// parseModule returns the statements of a CommonJS module.
func parseModule(code string) ([]ast.Statement, bool) {
	if strings.Contains(code, maskedImport) || strings.Contains(code, probesGlobal) {
		return nil, false
	}
	if strings.HasPrefix(code, "#!") {
		code = "//" + code[len("#!"):]
	}
	code = moduleStart + strings.ReplaceAll(code, importCall, maskedImport) + moduleEnd
	// The parser would read a source map that the code names from the disk.
	parsed, err := jsparser.ParseFile(nil, "", code, jsparser.IgnoreRegExpErrors, jsparser.WithDisableSourceMaps)
	if err != nil || len(parsed.Body) != 1 {
		return nil, false
	}
	declaration, ok := parsed.Body[0].(*ast.FunctionDeclaration)
	if !ok {
		return nil, false
	}
	return declaration.Function.Body.List, true
}

// topLevel prints a module's statements. Those of a program's own file are measured as one function.
func (r *rewriter) topLevel(list []ast.Statement) string {
	directives, list := r.directives(list)
	if r.side.Mode != lang.RunProgram || r.file != r.side.File {
		return directives + r.statements(list)
	}
	entry := len(r.sites)
	r.sites = append(r.sites, protocol.Site{Kind: protocol.Entry, File: r.file, Line: 1, Parent: entry})
	var code strings.Builder
	code.WriteString(directives + hit(entry))
	for _, s := range list {
		r.parent = noSite
		if file, _, ok := r.origin(s); ok && file == r.file {
			r.parent = entry
		}
		code.WriteString(r.statement(s))
	}
	return code.String()
}

// startOf returns the offset in the script at which a node begins.
func startOf(node ast.Node) int {
	return int(node.Idx0()) - 1 - len(moduleStart)
}

// endOf returns the offset in the script at which a function or a class ends.
func endOf(node ast.Node) int {
	return int(node.Idx1()) - 1 - len(moduleStart)
}

// position returns the line, from 1, and the column, from 0, at which a node begins in the script.
func (r *rewriter) position(node ast.Node) (line, column int) {
	offset := max(0, startOf(node))
	line, _ = slices.BinarySearch(r.lineStarts, offset+1)
	return line, offset - r.lineStarts[line-1]
}

// origin returns where a node was written. It returns false for code that is not the project's own: the bundler's
// helpers, a dependency, or the ending that the side has been given.
func (r *rewriter) origin(node ast.Node) (file string, line int, ok bool) {
	file = r.file
	line, column := r.position(node)
	if r.sourceMap != nil {
		if file, _, line, _, ok = r.sourceMap.Source(line, column); !ok {
			return "", 0, false
		}
	}
	if r.isOneFile {
		file = r.file
	}
	count, isKnown := r.lineCounts[file]
	if !isKnown {
		if file == r.file || isOwnCode(file) {
			count = strings.Count(r.files.Text(file), "\n") + 1
		}
		r.lineCounts[file] = count
	}
	return file, line, line <= count
}

// addEntry adds the site at the start of a function, if that is the project's own.
func (r *rewriter) addEntry(function ast.Node) int {
	file, line, ok := r.origin(function)
	if !ok {
		return noSite
	}
	id := len(r.sites)
	r.sites = append(r.sites, protocol.Site{Kind: protocol.Entry, File: file, Line: line, Parent: id})
	return id
}

// addSite adds a site under the current parent, if the code is measured.
func (r *rewriter) addSite(kind protocol.SiteKind, node ast.Node) int {
	if !r.isMeasuring() {
		return noSite
	}
	parent := r.sites[r.parent]
	site := protocol.Site{Kind: kind, File: parent.File, Line: parent.Line, Parent: r.parent}
	if file, line, ok := r.origin(node); ok && file == parent.File {
		site.Line = line
	}
	r.sites = append(r.sites, site)
	return len(r.sites) - 1
}

func (r *rewriter) isMeasuring() bool {
	return r.parent != noSite
}

// restore puts back a scope. It is deferred by a method that changes the scope for one node.
func (r *rewriter) restore(outer scope) {
	r.scope = outer
}

// unknown gives up on a script that has a kind of node which the rewriter cannot print.
func (r *rewriter) unknown() string {
	r.hasFailed = true
	return ""
}
