// Package instrument rewrites Go source so that it reports its branches, comparisons and overflows to the
// driver, and holds mutants that can be switched on. See "Measuring" in docs/driver-protocol.md.
//
// It edits the text, and adds no line ends, so every line keeps its number. A probe is a call of the driver that
// stands for an operator or wraps a value:
//
//	if 3*n > limit {
//	if d.If(1, d.CompareIntegers[int](3, 4, d.Greater, d.Multiply[int](5, 3, n), limit)) {
//
// The rewritten code must do just what the plain code does. An expression is therefore left alone if its type is
// not known or cannot be named where it stands, or if a call around it could change the order of evaluation.
// It needs Go 1.21, whatever the module says.
package instrument

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"

	"vouch/runtime/compare/protocol"
)

// driver is the name by which rewritten files import the driver.
const driver = "vouchdriver"

// MaxSites is how many sites the driver has room for.
const MaxSites = 1 << 18

// A Package is one of the project's own.
type Package struct {
	Path  string
	Files []File
}

// A File is a source of a package.
type File struct {
	Path, Source string
	// IsMeasured says that it is to get sites. Other files only report what they use of the world.
	IsMeasured bool
}

// A Program is a set of packages whose types have been checked.
type Program struct {
	// HasErrors says that the code may not compile, or that some of its types are not known.
	HasErrors bool

	positions *token.FileSet
	info      *types.Info
	files     []checkedFile
	// isOwn holds the paths of the project's packages.
	isOwn map[string]bool
	// watchedMethods holds the methods of other packages that use the world, by name.
	watchedMethods map[string][]*types.Func
}

type checkedFile struct {
	File
	tree *ast.File
	pkg  *types.Package
}

// Check finds the types in packages, each of which comes after those that it imports. The version is the module's,
// such as "go1.22". Exports holds what `go list -export` gives for each other package that they import.
func Check(packages []Package, version string, exports map[string][]byte) *Program {
	p := &Program{positions: token.NewFileSet(), info: newInfo(), isOwn: map[string]bool{}}
	imports := &importer{positions: p.positions, exports: exports, loaded: map[string]*types.Package{}}
	config := types.Config{
		GoVersion:   version,
		Importer:    imports,
		FakeImportC: true,
		Error:       func(error) { p.HasErrors = true },
	}
	for _, pkg := range packages {
		imports.loaded[pkg.Path] = p.check(config, pkg)
		p.isOwn[pkg.Path] = true
	}
	p.watchedMethods = p.findWatchedMethods(imports.loaded)
	return p
}

func newInfo() *types.Info {
	return &types.Info{
		Types: map[ast.Expr]types.TypeAndValue{},
		Uses:  map[*ast.Ident]types.Object{},
	}
}

func (p *Program) check(config types.Config, pkg Package) *types.Package {
	checked := types.NewPackage(pkg.Path, "")
	var trees []*ast.File
	for _, file := range pkg.Files {
		tree, err := parser.ParseFile(p.positions, file.Path, file.Source, parser.SkipObjectResolution)
		if err != nil {
			p.HasErrors = true
			continue
		}
		trees = append(trees, tree)
		p.files = append(p.files, checkedFile{File: file, tree: tree, pkg: checked})
	}
	_ = types.NewChecker(&config, p.positions, checked, p.info).Files(trees) // errors go to config.Error
	return checked
}

// A Level says which kinds of site are planted.
type Level int

// The levels. Each includes those before it.
const (
	// World has no sites, only the probes for uses of the world.
	World Level = iota
	// Branches needs no types, and changes no expression other than a condition.
	Branches
	// Comparisons includes the checks for overflow.
	Comparisons
	Mutants
)

// Options say how a program is rewritten.
type Options struct {
	Level Level
	// DriverPath is the import path of the driver.
	DriverPath string
	// MeasuresInit says that init functions are measured. In a program they run for each input.
	MeasuresInit bool
}

// A Result is a program that has been rewritten.
type Result struct {
	// Sources holds the new text of the files that have changed, by path.
	Sources map[string]string
	Sites   []protocol.Site
	// HasState says that a measured function may change a package-level variable.
	HasState bool
}

// Rewrite returns the files with their probes.
func (p *Program) Rewrite(options Options) Result {
	result := Result{Sources: map[string]string{}}
	for _, file := range p.files {
		r := &rewriter{
			checkedFile: file,
			editor:      editor{source: file.Source, positions: p.positions.File(file.tree.FileStart)},
			info:        p.info,
			options:     options,
			result:      &result,
			program:     p,
		}
		if file.IsMeasured && options.Level >= Branches {
			r.shared = sharedVariables(p.info, file.tree)
			r.declarations()
		}
		if r.hasEdits() {
			r.insert(file.tree.Name.End(), "; import %s %q", driver, options.DriverPath)
		}
		if r.watchWorld() {
			r.insert(file.tree.Name.End(), "; import %s %q", world, options.DriverPath)
		} else if r.importsHTTP() {
			// The driver must be initialised before the file's variables are.
			r.insert(file.tree.Name.End(), "; import _ %q", options.DriverPath)
		}
		if r.hasEdits() {
			result.Sources[file.Path] = r.apply()
		}
	}
	return result
}

// A rewriter plants the sites of one file. It visits a node before its children, so a parent has the lower ID.
type rewriter struct {
	checkedFile
	editor
	program *Program
	info    *types.Info
	options Options
	result  *Result
	// shared holds the local variables that a call may change.
	shared map[types.Object]bool
	// mutants is how many have been planted so far.
	mutants int
}

// A place is what the code around a node means for it.
type place struct {
	// parent is the innermost entry or branch that leads here.
	parent int
	// isMuted says that no mutants are planted here.
	isMuted     bool
	isErrorPath bool
	// ignoresTies says that equal operands have the same effect either way, so < and <= cannot be told apart.
	ignoresTies bool
	// lastEffect is the end of the last call or receive that may be made before the variables here are read.
	lastEffect token.Pos
}

func (at place) under(parent int) place {
	at.parent = parent
	return at
}

func (at place) muted() place {
	at.isMuted = true
	return at
}

// noMutant is what a probe is given where no mutant has been planted.
const noMutant = -1

func (r *rewriter) addSite(kind protocol.SiteKind, pos token.Pos, at place) int {
	id := len(r.result.Sites)
	site := protocol.Site{Kind: kind, File: r.Path, Line: r.line(pos), Parent: at.parent}
	switch kind {
	case protocol.Entry:
		site.Parent = id
	case protocol.Branch:
		site.IsErrorPath = at.isErrorPath
	}
	r.result.Sites = append(r.result.Sites, site)
	return id
}

func (r *rewriter) canMutate(at place) bool {
	return r.options.Level >= Mutants && !at.isMuted
}

// addMutant returns the ID of a new mutant, or noMutant if there are to be none at the place.
func (r *rewriter) addMutant(pos token.Pos, at place, text string) int {
	if !r.canMutate(at) {
		return noMutant
	}
	id := r.addSite(protocol.Mutant, pos, at)
	r.result.Sites[id].Text = text
	r.mutants++
	return id
}
