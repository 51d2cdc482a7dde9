package instrument

// This file plants the probes that report uses of the world, and that put the driver's clock in place of the real one.
// See "The world" in docs/driver-protocol.md.
//
// A probe goes around a reference to a function, and gives a function of the same type. So it makes no difference
// whether the code calls that at once or keeps it for later:
//
//	text, err := os.ReadFile(name)
//	text, err := w.WatchArgument("read", 0, os.ReadFile)(name)

import (
	"fmt"
	"go/ast"
	"go/types"
	"maps"
	"slices"
)

// world is the name by which these probes import the driver. It is not that of the other probes, so that a clash
// with a name in the code does not take both away.
const world = "vouchworld"

// watchWorld plants the probes in all of a file, and reports whether there were any.
func (r *rewriter) watchWorld() bool {
	before := len(r.edits)
	r.watchWaits()
	r.watchTransports()
	qualified := map[*ast.Ident]bool{}
	for node := range ast.Preorder(r.tree) {
		switch node := node.(type) {
		case *ast.SelectorExpr:
			qualified[node.Sel] = true
			r.watchSelector(node)
		case *ast.Ident:
			// An import with a dot gives names without a package.
			if fn, isFunction := r.info.Uses[node].(*types.Func); isFunction && !qualified[node] {
				r.watchFunction(node, fn)
			}
		}
	}
	return len(r.edits) > before
}

func (r *rewriter) watchSelector(e *ast.SelectorExpr) {
	switch object := r.info.Uses[e.Sel].(type) {
	case *types.Func:
		r.watchFunction(e, object)
	case nil:
		// The types of the package could not be read, but its path is known.
		qualifier, _ := e.X.(*ast.Ident)
		if imported, isPackage := r.info.Uses[qualifier].(*types.PkgName); isPackage {
			m := member{pkg: imported.Imported().Path(), name: e.Sel.Name}
			r.plant(e, m.name, listedEffects(m))
		}
	}
}

// watchFunction visits a reference to a function or a method.
func (r *rewriter) watchFunction(e ast.Expr, fn *types.Func) {
	// A generic function is no value until it is instantiated.
	if fn.Pkg() == nil || fn.Signature().TypeParams().Len() > 0 {
		return
	}
	m := memberOf(fn)
	var effects []effect
	if !r.program.isOwn[m.pkg] {
		effects = effectsOf(m)
	}
	selector, isSelector := e.(*ast.SelectorExpr)
	switch {
	case !isSelector || m.receiver == "":
		r.plant(e, m.name, effects)
	case r.info.Types[selector.X].IsType():
		r.plant(e, m.name, withReceiverFirst(effects))
	case effects != nil:
		r.plant(e, m.name, effects)
	case m == member{pkg: "time", receiver: "Timer", name: "Reset"} && r.typeOf(selector.X).String() == "*time.Timer":
		r.enclose(selector.X, world+".Resetting(")
	case types.IsInterface(r.typeOf(selector.X)):
		r.watchInterface(selector, fn)
	}
}

func (r *rewriter) plant(e ast.Expr, function string, effects []effect) {
	for _, effect := range effects {
		r.enclose(e, world+"."+effect.probe(function))
	}
}

// withReceiverFirst returns the effects of a method for its method expression, such as (*net.Dialer).Dial.
func withReceiverFirst(effects []effect) []effect {
	var shifted []effect
	for _, e := range effects {
		if e.argument > 0 {
			e.argument++
		}
		if e.wrapper == "" {
			shifted = append(shifted, e)
		}
	}
	return shifted
}

func memberOf(fn *types.Func) member {
	m := member{pkg: fn.Pkg().Path(), name: fn.Name()}
	if receiver := fn.Signature().Recv(); receiver != nil {
		t := types.Unalias(receiver.Type())
		if pointer, isPointer := t.(*types.Pointer); isPointer {
			t = types.Unalias(pointer.Elem())
		}
		m.receiver = "interface"
		if named, isNamed := t.(*types.Named); isNamed {
			m.receiver = named.Obj().Name()
		}
	}
	return m
}

// watchInterface visits a method of an interface. That may hold a client, as a Querier may hold an *sql.DB.
func (r *rewriter) watchInterface(e *ast.SelectorExpr, method *types.Func) {
	var probes []string
	for _, candidate := range r.program.watchedMethods[method.Name()] {
		if !types.Identical(candidate.Signature(), method.Signature()) {
			continue
		}
		for _, effect := range effectsOf(memberOf(candidate)) {
			// The arguments are not at hand, and a use of a file says nothing without its path.
			if effect.wrapper == "" && effect.kind != read && effect.kind != write {
				probe := fmt.Sprintf("WatchReceiver(%q, %q, %q, ", effect.kind, effect.name, candidate.Pkg().Path())
				probes = append(probes, probe)
			}
		}
	}
	slices.Sort(probes)
	for _, probe := range slices.Compact(probes) {
		r.enclose(e.X, world+"."+probe)
	}
}

// findWatchedMethods returns the methods that have an effect, by name, of the types in some packages.
func (p *Program) findWatchedMethods(packages map[string]*types.Package) map[string][]*types.Func {
	found := map[string][]*types.Func{}
	for _, path := range slices.Sorted(maps.Keys(packages)) {
		if p.isOwn[path] {
			continue
		}
		scope := packages[path].Scope()
		for _, name := range scope.Names() {
			named, isNamed := scope.Lookup(name).Type().(*types.Named)
			if !isNamed || named.Obj() != scope.Lookup(name) {
				continue
			}
			for method := range named.Methods() {
				if method.Exported() && effectsOf(memberOf(method)) != nil {
					found[method.Name()] = append(found[method.Name()], method)
				}
			}
		}
	}
	return found
}
