package golang

// This file reads the declarations of the packages that a side is built from, and chooses those that the driver
// is told of. It goes by syntax alone, so that a side which is not measured needs no type checking.
//
// All that an offered package declares is listed. Of the other packages, only the types that the listed
// declarations name are, with their methods and the functions that return them.

import (
	"go/ast"
	"go/token"
	"path"
	"slices"
	"strings"

	"vouch/runtime/workspace"
)

// A catalog holds the project's packages that are built into a side.
type catalog struct {
	packages []*sourcePackage
	byPath   map[string]*sourcePackage
	// makers holds the functions and methods whose results name each type.
	makers map[*declaredType][]*function
}

// A sourcePackage is what one package declares.
type sourcePackage struct {
	name, path, dir string
	files           []*sourceFile
	specs           typeSpecs
	types           []*declaredType
	typeByName      map[string]*declaredType
	functions       []*function
	variables       []variable // only if it is offered
	isOffered       bool
}

// A sourceFile is a file with its place in the API.
type sourceFile struct {
	parsedFile
	pkg *sourcePackage
	// isOffered says that what it exports is public.
	isOffered bool
	// showsAll says that it belongs to code that exports no function, whose unexported names are therefore its API.
	showsAll bool
}

func (f *sourceFile) isVisible(name string) bool {
	return ast.IsExported(name) || f.showsAll
}

// A declaredType is a package-level type.
type declaredType struct {
	*ast.TypeSpec
	file    *sourceFile
	methods []*function
	// alias is the name under which an offered file exports it, if it is not public under its own.
	alias    string
	isListed bool
}

// A function is a function, a method, or a method of an interface.
type function struct {
	name      string
	signature *ast.FuncType
	file      *sourceFile
	receiver  *declaredType
	// receiverField declares the receiver. It is nil for a function, and for a method of an interface.
	receiverField *ast.Field
	isListed      bool
}

func newCatalog(used *packageSet) *catalog {
	c := &catalog{byPath: map[string]*sourcePackage{}, makers: map[*declaredType][]*function{}}
	for _, importPath := range used.nearestFirst {
		c.addPackage(importPath, used.files[importPath])
	}
	c.markOffered(used.builder.offer, used.builder.side.Folder)
	for _, pkg := range c.packages {
		for _, file := range pkg.files {
			c.addFunctions(file)
		}
		for _, t := range pkg.types {
			c.addInterfaceMethods(t)
			c.noteAlias(t)
		}
	}
	for _, pkg := range c.packages {
		if pkg.isOffered {
			c.listAll(pkg)
		}
	}
	return c
}

func (c *catalog) addPackage(importPath string, files []parsedFile) {
	pkg := &sourcePackage{
		name:       files[0].Name.Name,
		path:       importPath,
		dir:        path.Dir(files[0].path),
		specs:      typeSpecs{},
		typeByName: map[string]*declaredType{},
	}
	for _, parsed := range files {
		// Go leaves such a file out where it has no C compiler. The side's own package is taken to need it.
		if len(c.packages) > 0 && slices.Contains(parsed.importPaths(), "C") {
			continue
		}
		file := &sourceFile{parsedFile: parsed, pkg: pkg}
		pkg.files = append(pkg.files, file)
		for _, spec := range specsOf[*ast.TypeSpec](parsed, token.TYPE) {
			if name := spec.Name.Name; name != "_" {
				pkg.specs[name] = spec
				pkg.typeByName[name] = &declaredType{TypeSpec: spec, file: file}
				pkg.types = append(pkg.types, pkg.typeByName[name])
			}
		}
	}
	c.packages = append(c.packages, pkg)
	c.byPath[importPath] = pkg
}

// specsOf returns those of a file's declarations that begin with a keyword.
func specsOf[S ast.Spec](file parsedFile, keyword token.Token) []S {
	var specs []S
	for _, decl := range file.Decls {
		if decl, ok := decl.(*ast.GenDecl); ok && decl.Tok == keyword {
			for _, spec := range decl.Specs {
				specs = append(specs, spec.(S))
			}
		}
	}
	return specs
}

// markOffered sets what is public. Folder is that of the side, if that is a whole package.
func (c *catalog) markOffered(o offer, folder string) {
	offered := set{}
	for _, file := range o.files {
		offered[file.path] = true
	}
	dirs := newSet(o.dirs())
	showsAll := !exportsFunction(o.files[0])
	if folder != "" {
		showsAll = !slices.ContainsFunc(o.files, exportsFunction)
	}
	for _, pkg := range c.packages {
		pkg.isOffered = dirs[pkg.dir]
		below, _ := workspace.Within(folder, pkg.dir)
		isPublic := folder != "" && pkg.isOffered && !slices.Contains(strings.Split(below, "/"), internalFolder)
		for _, file := range pkg.files {
			file.isOffered = isPublic || folder == "" && offered[file.path]
			// The helpers of an adapter are not public, whatever the file beside it is like.
			isAdapter := folder == "" && file.isOffered && exportsFunction(file.parsedFile)
			file.showsAll = showsAll && pkg.isOffered && !isAdapter
		}
	}
}

func exportsFunction(file parsedFile) bool {
	isExported := func(fn *ast.FuncDecl) bool { return fn.Name.IsExported() }
	return slices.ContainsFunc(file.functions(), isExported) || exportsFunctionLiteral(file)
}

func (c *catalog) addFunctions(file *sourceFile) {
	for _, decl := range file.functions() {
		receiver := c.unaliased(file.pkg.typeByName[receiverType(decl)])
		name := decl.Name.Name
		isFunction := decl.Recv == nil && name != "init" && name != "main"
		if name == "_" || !isFunction && receiver == nil {
			continue
		}
		f := &function{name: name, signature: decl.Type, file: file, receiver: receiver}
		if receiver != nil {
			f.receiverField = decl.Recv.List[0]
		}
		c.add(f)
	}
}

func (c *catalog) addInterfaceMethods(t *declaredType) {
	contract, isInterface := t.Type.(*ast.InterfaceType)
	if !isInterface || t.isAlias() || c.isConstraint(t, 0) {
		return
	}
	for _, field := range contract.Methods.List {
		if signature, isMethod := field.Type.(*ast.FuncType); isMethod && len(field.Names) == 1 {
			c.add(&function{name: field.Names[0].Name, signature: signature, file: t.file, receiver: t})
		}
	}
}

func (c *catalog) add(f *function) {
	f.file.pkg.functions = append(f.file.pkg.functions, f)
	if f.receiver != nil {
		f.receiver.methods = append(f.receiver.methods, f)
	}
	if f.signature.Results != nil {
		for _, t := range c.typesIn(f.signature.Results, f.file) {
			c.makers[t] = append(c.makers[t], f)
		}
	}
}

func (t *declaredType) isAlias() bool {
	return t.Assign.IsValid()
}

// noteAlias makes a type public if t is a public alias of it.
func (c *catalog) noteAlias(t *declaredType) {
	target := c.unaliased(t)
	if target == nil || target == t || !t.file.isOffered || !t.Name.IsExported() || target.alias != "" {
		return
	}
	if !target.file.isOffered || !target.Name.IsExported() {
		target.alias = t.Name.Name
	}
}

func (c *catalog) listAll(pkg *sourcePackage) {
	for _, t := range pkg.types {
		c.listType(t)
	}
	for _, f := range pkg.functions {
		c.listFunction(f)
	}
	pkg.variables = c.exportedVariables(pkg)
	for _, v := range pkg.variables {
		if v.function != nil {
			c.listSignature(v.function)
		}
	}
}

func (c *catalog) listType(t *declaredType) {
	if t == nil || t.isListed {
		return
	}
	t.isListed = true
	for _, other := range append(c.typesIn(t.Type, t.file), c.likelyImplementers(t)...) {
		c.listType(other)
	}
	for _, f := range slices.Concat(t.methods, c.makers[t]) {
		c.listFunction(f)
	}
}

func (c *catalog) listFunction(f *function) {
	if f.isListed {
		return
	}
	f.isListed = true
	c.listType(f.receiver)
	c.listSignature(f)
}

func (c *catalog) listSignature(f *function) {
	for _, t := range c.typesIn(f.signature, f.file) {
		c.listType(t)
	}
}

// likelyImplementers returns the types in an interface's own package that have a method of its first one's name.
func (c *catalog) likelyImplementers(t *declaredType) []*declaredType {
	if _, isInterface := t.Type.(*ast.InterfaceType); !isInterface || t.methods == nil || t.file.pkg.isOffered {
		return nil
	}
	var found []*declaredType
	for _, f := range t.file.pkg.functions {
		if f.name == t.methods[0].name {
			found = append(found, f.receiver)
		}
	}
	return found
}
