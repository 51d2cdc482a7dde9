package gen

import (
	"math"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// A Domain is what is known of the arguments of one of the original's callables.
type Domain struct {
	Callable *protocol.Callable
	// Params has an entry for each of the callable's.
	Params []Param
	// IsMaker says that its call begins a sequence.
	IsMaker bool
	// IsGuessed says that it had no examples, and started from typical calls. Those show no real relations.
	IsGuessed bool

	materials *materials

	// The rest is set by learn.
	seeds     []Call
	shapes    []*shape
	relations relations
	ceilings  []extent // for each parameter, the extent from which the original is too slow
}

// A Param is what the two sides together say of a parameter.
type Param struct {
	// Type is the original's, completed by the other's.
	Type value.Type
	// IsFrozen says that it is not mutated, because the driver supplies it or the other side does not take it.
	IsFrozen bool
	// IsCharacter says that the other side takes it as a single character.
	IsCharacter bool
}

// Clone returns a domain of the same callable, which has learned nothing.
func (d *Domain) Clone() *Domain {
	return &Domain{Callable: d.Callable, Params: slices.Clone(d.Params), IsMaker: d.IsMaker}
}

// Domains holds one callable's domain, or those of what makes a class's objects and then of its members.
type Domains []*Domain

// Of returns the domain of a callable, or nil.
func (ds Domains) Of(c *protocol.Callable) *Domain {
	for _, d := range ds {
		if d.Callable == c {
			return d
		}
	}
	return nil
}

// Adopt returns an input whose first call is bound, if the domain for that is.
func (ds Domains) Adopt(in Input) Input {
	first := in.Calls[0]
	for _, d := range ds {
		if d.Callable.Member == first.Callable {
			in.Calls = slices.Clone(in.Calls)
			in.Calls[0] = Call{Callable: d.Callable, Args: append(slices.Clip(first.Args), first.On)}
		}
	}
	return in
}

// IsClass reports whether the domains are those of a class, whose inputs are sequences of calls.
func (ds Domains) IsClass() bool {
	return len(ds) > 1
}

// learn takes the shapes and relations from the callable's calls in a corpus.
func (d *Domain) learn(corpus []Input) {
	d.seeds = nil
	for _, in := range corpus {
		for _, c := range in.Calls {
			if c.Callable == d.Callable {
				d.seeds = append(d.seeds, c)
			}
		}
	}
	d.shapes = nil
	for i := range d.Callable.Params {
		d.shapes = append(d.shapes, d.learnShape(i))
	}
	d.ceilings = slices.Repeat([]extent{{math.Inf(1), math.Inf(1)}}, len(d.Params))
	d.relations = relationsIn(d.seeds, d.shapes)
	if d.IsGuessed {
		d.relations = relations{grids: d.relations.grids}
	}
}

// commonSeparators stand in for a parameter whose default is a separator.
var commonSeparators = []string{"-", " ", ", ", "*"}

// learnShape returns the shape of the i'th parameter, from the seeds, its type and its default.
func (d *Domain) learnShape(i int) *shape {
	byDefault := usableDefault(d.Callable.Params[i].Default, d.Params[i].Type)
	t := &d.Params[i].Type
	s := newShape()
	for _, seed := range d.seeds {
		s.learn(seed.Args[i], *t, d.materials)
	}
	if len(s.samples) == 0 && !t.IsKnown() && !byDefault.Is(value.Null, value.Map, value.Opaque) {
		t.Kind = byDefault.Kind
	}
	// A string of which only the default is known is most likely one of a few words or
	// separators. Everyday strings would be refused, so they are not added.
	isChoice := len(s.samples) == 0 && byDefault.Is(value.String) && !isClosed(*t)
	if !isChoice {
		s.widen(*t, d.materials)
	} else if byDefault.Len() < 2 || !letters.MatchString(byDefault.Text) {
		for _, separator := range commonSeparators {
			s.learn(value.OfString(separator), *t, d.materials)
		}
	}
	if !byDefault.Is(value.Null) {
		s.learn(byDefault, *t, d.materials)
		s.widen(value.Type{}, d.materials)
	}
	return s
}

// admits reports whether a call is near.
func (d *Domain) admits(c Call) bool {
	for i, arg := range c.Args {
		switch {
		case d.Params[i].IsCharacter && arg.Len() > 1:
			return false
		case !d.shapes[i].admits(arg, d.materials):
			return false
		case arg.Is(value.Absent) && !c.Callable.Params[i].Optional:
			return false
		}
	}
	return d.relations.holdFor(c.Args)
}

// firstN returns no more than the first n of items.
func firstN[T any](items []T, n int) []T {
	return items[:min(len(items), n)]
}
