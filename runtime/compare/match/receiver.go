package match

// This file works out where the other side's method gets its object, and where the original's object goes.

import (
	"vouch/runtime/compare/protocol"
)

// binders returns a binder for each way in which the objects of two callables can be arranged.
func (p *Pairer) binders(from, to *protocol.Callable) []*binder {
	b := p.newBinder(from, to)
	hasObject := from.IsMember() && !from.Stateless && from.Shared == nil
	switch {
	case hasObject && to.IsMember() && (to.Class == p.classOf(from).theirName() || !to.Stateless):
		b.receiver = source{isReceiver: true}
	case hasObject && len(to.Params) > 0:
		b.sources[0] = source{isReceiver: true}
		b.isBound[0] = true
	case to.IsMember() && !to.Stateless:
		return p.bindersForFunction(from, to)
	}
	return []*binder{b}
}

func (c *class) theirName() string {
	if c.theirs == nil {
		return ""
	}
	return c.theirs.name
}

// bindersForFunction arranges a function whose counterpart is a method. Its first argument is the receiver. Or else
// the other side keeps one object where the original has a module, or makes one from the function's other arguments.
func (p *Pairer) bindersForFunction(from, to *protocol.Callable) []*binder {
	if p.mayTakeObjectFirst(from, to) {
		b := p.newBinder(from, to)
		b.receiver = source{param: new(0)}
		b.takes[0] = true
		return []*binder{b}
	}
	constructors := p.Other.Filter(func(c *protocol.Callable) bool {
		return c.Role == protocol.Constructor && keyOf(c) == keyOf(to) && c.TypeArguments == to.TypeArguments
	})
	var binders []*binder
	if shared := defaultConstructor(constructors); shared != nil {
		to.Shared = shared
		binders = append(binders, p.newBinder(from, to))
	}
	for _, c := range constructors {
		if len(c.Params) > 0 && len(from.Params) > len(to.Params) && !c.Private && c.Problem == "" {
			binders = append(binders, p.newBinder(from, p.onNewObject(c, to)))
		}
	}
	return binders
}

// onNewObject returns the other side's function that calls a method on a new object.
func (p *Pairer) onNewObject(constructor, method *protocol.Callable) *protocol.Callable {
	key := [2]*protocol.Callable{constructor, method}
	if p.composed[key] == nil {
		p.composed[key] = p.Other.OnNewObject(constructor, method)
	}
	return p.composed[key]
}

func (p *Pairer) mayTakeObjectFirst(function, method *protocol.Callable) bool {
	class := p.classKnownAs(method.Class)
	if class == nil || len(function.Params) <= len(method.Params) {
		return false
	}
	t := function.Params[0].Type.NonNull()
	return !t.IsKnown() || bareType(t.Name) == class.name
}
