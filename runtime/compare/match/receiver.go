package match

// This file works out where the other side's method gets its object, and where the original's object goes.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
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
	case from.Role == protocol.Constructor && p.isBuild(to):
		return p.builderBinders(from, to)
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

// bindersForFunction arranges a function whose counterpart is a method. Its first argument
// is the receiver, or else the other side keeps one object where the original has a module.
func (p *Pairer) bindersForFunction(from, to *protocol.Callable) []*binder {
	var binders []*binder
	if p.mayTakeObjectFirst(from, to) {
		b := p.newBinder(from, to)
		b.receiver = source{param: new(0)}
		b.takes[0] = true
		binders = append(binders, b)
	}
	shared := defaultConstructor(p.Other.Filter(func(c *protocol.Callable) bool {
		return c.Role == protocol.Constructor && keyOf(c) == keyOf(to) && c.TypeArguments == to.TypeArguments
	}))
	if shared != nil && binders == nil {
		to.Shared = shared
		binders = append(binders, p.newBinder(from, to))
	}
	return binders
}

func (p *Pairer) mayTakeObjectFirst(function, method *protocol.Callable) bool {
	class := p.classKnownAs(method.Class)
	if class == nil || len(function.Params) <= len(method.Params) {
		return false
	}
	t := function.Params[0].Type.NonNull()
	return !t.IsKnown() || bareType(t.Name) == class.name
}

// isBuild reports whether a method is the last step of a builder.
func (p *Pairer) isBuild(c *protocol.Callable) bool {
	return c.Role == protocol.Method && p.names[c] == "build" && len(c.Params) == 0 && c.Makes != c.Class
}

// builderBinders returns a binder for each way to get a builder. It binds the parameters of that call, and the
// rest of the constructor's go to the builder's steps.
func (p *Pairer) builderBinders(from, build *protocol.Callable) []*binder {
	var binders []*binder
	for _, start := range p.Other.Callables {
		isStart := start.Role == protocol.Constructor && start.Class == build.Class ||
			start.IsFunction() && start.Makes == build.Class
		if !isStart || start.Private {
			continue
		}
		b := p.newBinder(from, start)
		b.build = build
		binders = append(binders, b)
	}
	return binders
}

// claimSteps gives the builder's methods the parameters of their names, other than those that its start takes.
func (b *binder) claimSteps() {
	for _, step := range b.pairer.Other.Callables {
		if keyOf(step) != keyOf(b.build) || step.Role != protocol.Method || step.Private || len(step.Params) != 1 {
			continue
		}
		name := value.Fold(step.Name)
		for _, spelling := range slices.Compact([]string{
			name, strings.TrimPrefix(name, "with"), strings.TrimPrefix(name, setPrefix),
		}) {
			if part, ok := b.claimParameterOrOption(spelling); ok {
				part.option = step
				b.steps = append(b.steps, part)
				break
			}
		}
	}
}
