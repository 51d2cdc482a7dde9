package match

// This file works out bindings. Each overload is tried in two ways. By name, three rules are applied in turn
// to its parameters: a parameter of the same name; an options object gathered from the original's parameters;
// and a field scattered from the original's own options object. What is left then goes in order.
// By position, everything goes in order. Keywords that are left over go into a map, if the overload takes one.

import (
	"cmp"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// bindingsOf returns the ways in which from's arguments can be given to the overloads. Those that leave most to
// the other's own defaults come first, but those that put a required argument into a record after the rest.
func (p *Pairer) bindingsOf(from *protocol.Callable, overloads []*protocol.Callable) []Binding {
	var found []Binding
	for _, to := range overloads {
		ways := p.bindWith(from, to, (*binder).bindByName)
		ways = append(ways, p.bindWith(from, to, (*binder).bindByPosition)...)
		if len(ways) == 2 && ways[0].mayBeChance(from) {
			slices.Reverse(ways)
		}
		if len(overloads) > 1 && len(ways) == 1 && ways[0].mayBeWholeRecord() {
			ways = append(ways, p.bindWith(from, to, (*binder).bindInOrder)...)
		}
		// Each is tried at every step of a chain of calls, so there must be no two of a kind.
		found = append(found, slices.CompactFunc(ways, Binding.isLike)...)
	}
	found = withoutNeedlessRecords(found)
	rank := func(b Binding) int {
		if b.isGathering() && len(overloads) > 1 {
			return 1
		}
		return 0
	}
	slices.SortStableFunc(found, func(a, b Binding) int {
		return cmp.Or(rank(a)-rank(b), len(a.To.Params)-len(b.To.Params), likeParams(from, b.To)-likeParams(from, a.To))
	})
	return found
}

// bindWith returns the bindings that one way of binding gives.
func (p *Pairer) bindWith(from, to *protocol.Callable, bind func(*binder) bool) []Binding {
	var found []Binding
	for _, b := range p.binders(from, to) {
		if bind(b) {
			b.listUses()
			found = append(found, b.Binding)
		}
	}
	return found
}

// isLike reports whether two bindings put the same arguments in the same places of one callable.
func (b Binding) isLike(other Binding) bool {
	isSame := func(x, y source) bool {
		isSameParam := x.param != nil && y.isWhole(*x.param) && x.field == ""
		return isSameParam || x.isReceiver && y.isReceiver || x.isKeywords && y.isKeywords
	}
	return b.To == other.To && slices.EqualFunc(b.sources, other.sources, isSame)
}

// mayBeChance reports whether a binding by name has no more for it than one-letter
// names that happen to meet. (x, n) and (n, m) are more likely meant in order.
func (b Binding) mayBeChance(from *protocol.Callable) bool {
	areAllNamed := true
	for j, s := range b.sources {
		name := b.To.Params[j].Name
		isNamed := s.param != nil && value.SameName(from.Params[*s.param].Name, name)
		isMovedByWord := isNamed && *s.param != j && len(name) > 1
		if isMovedByWord || s.parts != nil || s.field != "" || s.isNegated {
			return false
		}
		areAllNamed = areAllNamed && isNamed
	}
	return !areAllNamed && len(from.Params) == len(b.To.Params)
}

// A binder fills in one Binding.
type binder struct {
	Binding
	isBound []bool // for each of To's Params
}

func (p *Pairer) newBinder(from, to *protocol.Callable) *binder {
	return &binder{
		Binding: Binding{
			To:      to,
			pairer:  p,
			from:    from,
			names:   p.namesFor(from),
			sources: make([]source, len(to.Params)),
			takes:   make([]bool, len(from.Params)),
		},
		isBound: make([]bool, len(to.Params)),
	}
}

func (b *binder) bindByName() bool {
	for _, rule := range []func(value.Param) (source, bool){b.sameName, b.gather, b.scatter} {
		for j, p := range b.To.Params {
			if !b.isBound[j] {
				b.sources[j], b.isBound[j] = rule(p)
			}
		}
	}
	return b.bindInOrder()
}

func (b *binder) bindByPosition() bool {
	return b.unbound() == len(b.free()) && b.bindInOrder()
}

func (b *binder) bindInOrder() bool {
	return b.bindRestInOrder() && b.takesAllRequired()
}

// unbound counts those of To's parameters that can still be given a source in order.
func (b *binder) unbound() int {
	count := 0
	for j, p := range b.To.Params {
		if !b.isBound[j] && p.Type.Kind != value.Ambient && b.To.OptionFor(j) == nil {
			count++
		}
	}
	return count
}

// free returns the original's parameters that are not yet passed on.
func (b *binder) free() []int {
	var free []int
	for i, p := range b.from.Params {
		if !b.takes[i] && p.Type.Kind != value.Ambient && !protocol.IsRepeat(p) {
			free = append(free, i)
		}
	}
	return free
}

// bindRestInOrder returns false if one of To's parameters that needs a value is left without.
func (b *binder) bindRestInOrder() bool {
	for j, p := range b.To.Params {
		kind := p.Type.NonNull().Kind
		i, hasNext := b.nextPositional()
		switch {
		case b.isBound[j] || kind == value.Ambient:
		case takesCallbacks(p) && (!hasNext || !isList(b.from.Params[i])):
		case kind == value.Writer && b.unbound() > len(b.free()):
			// The original has no writer, so the other side gets one of its own.
		case hasNext && p.Variadic:
			b.sources[j] = b.trailing(p, i)
		case hasNext && !isOptionalKeyword(p):
			b.sources[j] = source{param: &i, doubt: b.doubtOfChoice(i, p)}
			b.takes[i] = true
		case b.from.Keywords && isMapOfNames(p.Type) && j == len(b.To.Params)-1:
			b.sources[j] = b.keywords()
		case !p.Optional && !p.Variadic && kind != value.Function && (kind != value.Object || p.Type.NonNull().Sealed):
			return false // only a callback or an options object can be given its zero value
		}
		b.isBound[j] = true
	}
	return true
}

// doubtOfChoice says so if an optional parameter is only the first of several that p might be.
func (b *binder) doubtOfChoice(i int, p value.Param) string {
	if ours := b.from.Params[i]; ours.Optional && !ours.Variadic && len(b.free()) > b.unbound() {
		return "with " + ours.Name + " taken to be the other's " + p.Name
	}
	return ""
}

// trailing returns the source of a variadic parameter: the original's i'th if
// that is a list, or else those of its parameters from there on that suit it.
func (b *binder) trailing(p value.Param, i int) source {
	item := p.Type.Item(0)
	isSole := len(b.free()) == 1 || item.IsKnown()
	if ours := b.from.Params[i]; isList(ours) || !ours.Type.IsKnown() && !ours.Optional && isSole {
		b.takes[i] = true
		return source{param: &i}
	}
	var items []source
	for _, i := range b.free() {
		ours := b.from.Params[i]
		kind := cmp.Or(ours.Type.NonNull().Kind, ours.Default.Kind)
		isUnknown := kind == value.Any || kind == value.Null || kind == value.Absent
		if kind == value.Function || item.IsKnown() && !isUnknown && kind != item.NonNull().Kind {
			break
		}
		if !ours.Optional {
			b.guess = "its arguments are taken to be the other's " + p.Name + ", in order"
		}
		b.takes[i] = true
		items = append(items, source{param: &i})
	}
	return source{items: items}
}

func isList(p value.Param) bool {
	return p.Variadic || p.Default.IsSequence() || value.Value{Kind: p.Type.NonNull().Kind}.IsSequence()
}

// nextPositional returns the first of the original's parameters that is free to be passed in order.
func (b *binder) nextPositional() (int, bool) {
	for i, p := range b.from.Params {
		if !b.takes[i] && !isOptionalKeyword(p) && p.Type.Kind != value.Ambient {
			return i, true
		}
	}
	return 0, false
}

func isOptionalKeyword(p value.Param) bool {
	return p.Optional && p.Keyword
}

// takesAllRequired reports whether every argument that a call of the original must have is passed on.
func (b *binder) takesAllRequired() bool {
	for i, p := range b.from.Params {
		// Where any argument can be left out, those beyond the other's parameters are taken to be optional.
		isSpare := b.from.Lenient && i > 0 && i >= len(b.To.Params)
		// What the original writes to a stream, the other side may return.
		if p.Type.Kind == value.Writer {
			b.takes[i] = true
		}
		isRequired := !p.Optional && !p.Variadic && p.Type.Kind != value.Ambient && !isSpare
		if isRequired && !b.takes[i] {
			return false
		}
	}
	return true
}

// takesCallbacks reports whether p takes any number of functions.
func takesCallbacks(p value.Param) bool {
	return p.Variadic && p.Type.Item(0).Kind == value.Function
}

// claimParameter takes the free parameter of the original's that has a name.
func (b *binder) claimParameter(name string) (source, bool) {
	for i, p := range b.from.Params {
		theirs, isNegated := b.names.parameter(b.from, p.Name)
		if !b.takes[i] && name != "" && value.SameName(theirs, name) {
			b.takes[i] = true
			return source{param: &i, isNegated: isNegated, name: name}, true
		}
	}
	return source{}, false
}

// claimField takes the field with a name that one of the original's parameters declares.
func (b *binder) claimField(name string) (source, bool) {
	return b.claimFieldAmong(name, func(t value.Type) []value.Param { return t.NonNull().Fields })
}

// claimOption is claimField for a name that is surely an option's. An object that declares no fields has it too.
func (b *binder) claimOption(name string) (source, bool) {
	return b.claimFieldAmong(name, func(t value.Type) []value.Param {
		if t.Name != value.OpenObject {
			return t.NonNull().Fields
		}
		return append(slices.Clip(t.NonNull().Fields), value.Param{Name: b.pairer.Words.spelled(name)})
	})
}

func (b *binder) claimFieldAmong(name string, fieldsOf func(value.Type) []value.Param) (source, bool) {
	for i, p := range b.from.Params {
		if slices.ContainsFunc(b.sources, func(s source) bool { return s.isWhole(i) }) {
			continue
		}
		for _, f := range fieldsOf(p.Type) {
			if value.SameName(cmp.Or(b.names.Fields[f.Name], f.Name), name) {
				b.takes[i] = true
				return source{param: &i, field: f.Name, name: name}, true
			}
		}
	}
	return source{}, false
}

func (b *binder) sameName(p value.Param) (source, bool) {
	s, ok := b.claimParameter(p.Name)
	if ok && p.Variadic && !isList(b.from.Params[*s.param]) && b.from.Params[*s.param].Optional {
		return source{items: []source{s}}, true // a variadic parameter stands in for an optional one
	}
	return s, ok
}

// gather makes an options object of the original's parameters.
func (b *binder) gather(p value.Param) (source, bool) {
	parts := b.gatherFields(p.Type.NonNull().Fields)
	if parts == nil && p.Variadic {
		if fields := b.gatherFields(p.Type.Item(0).NonNull().Fields); fields != nil {
			return source{items: []source{{parts: fields}}}, true
		}
	}
	return source{parts: parts}, parts != nil
}

func (b *binder) gatherFields(fields []value.Param) []source {
	var parts []source
	for _, f := range fields {
		if part, ok := b.claimParameter(f.Name); ok {
			parts = append(parts, part)
		}
	}
	if parts == nil {
		return nil
	}
	// The rest of the object may be in the original's own options.
	for _, f := range fields {
		if slices.ContainsFunc(parts, func(part source) bool { return part.name == f.Name }) {
			continue
		}
		if part, ok := b.claimOption(f.Name); ok {
			parts = append(parts, part)
		}
	}
	return parts
}

// scatter takes a parameter from a field of the original's options object.
func (b *binder) scatter(p value.Param) (source, bool) {
	if (p.Type.Kind == value.Bool || isOptionalKeyword(p)) && !protocol.IsRepeat(p) {
		return b.claimOption(p.Name)
	}
	return b.claimField(p.Name)
}
