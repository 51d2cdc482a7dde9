package compare

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/record"
	"vouch/shell/bug"
)

// A subject is one thing to compare: a function, a class or the program.
type subject struct {
	name   string // empty for the program
	owner  string // its class, or else its name
	module string
	// domains holds a function's; or a class's constructors' and then its members'.
	domains  []*domain
	bindings map[*callable][]binding
	seeds    []seed
	line     int // in the other's file

	// What became of it.
	agreed    int
	useful    bool     // an agreement was on something more than an error or nothing
	dropped   int      // inputs on which the original crashed, was too slow or was not itself
	unfit     int      // inputs that the other's types cannot hold
	obstacle  string   // the likeliest reason, if no input is compared
	unmatched []string // what of it has no counterpart, each with its reason
	gaps      []string // what else of it cannot be compared
	caveats   []string
	bug       error // of ours, which ended its comparison
	wrongWant string
	witness   *record.Witness
	examples  []input
}

// wholeModule names the subject that stands for a module whose functions are not known.
const wholeModule = "all of it"

// A seed is an input that was not made up by us.
type seed struct {
	input
	origin Case
}

func (s *subject) isClass() bool {
	return len(s.domains) > 0 && s.domains[0].callable.Role == constructor
}

func (s *subject) title() string { return cmp.Or(s.name, "the program") }

func (s *subject) domainOf(c *callable) *domain {
	if i := slices.IndexFunc(s.domains, func(d *domain) bool { return d.callable == c }); i >= 0 {
		return s.domains[i]
	}
	return nil
}

func (s *subject) caveat(format string, args ...any) {
	if text := fmt.Sprintf(format, args...); !slices.Contains(s.caveats, text) {
		s.caveats = append(s.caveats, text)
	}
}

// wanted returns the functions and constructors that the verdict rests on: those named, or else the public ones.
func (a *api) wanted(names ...string) []*callable {
	if len(names) == 0 {
		names = []string{""}
	}
	return a.filter(func(c *callable) bool {
		return slices.ContainsFunc(names, func(name string) bool { return a.isWanted(c, name) })
	})
}

func (a *api) isWanted(c *callable, only string) bool {
	members := a.filter(func(m *callable) bool {
		return m.Class == c.Class && m.Role == method && !m.Stateless && (m.Public || only != "")
	})
	switch {
	case c.Role == constructor && only != "":
		return len(members) > 0 && (value.Fold(c.Class) == value.Fold(only) || slices.ContainsFunc(members, func(m *callable) bool { return m.named(only) })) &&
			len(a.filter(func(f *callable) bool { return f.isFunction() && f.named(only) })) == 0
	case c.Role == constructor:
		return c.Public && len(members) > 0
	case only != "":
		exact := a.filter(func(f *callable) bool { return f.Name == only })
		return c.isFunction() && (c.named(only) && (c.Name == only || len(exact) == 0) || c.Class == only && c.Public)
	}
	return c.isFunction() && c.Public && c.Name != "main"
}

// subjects pairs the original's public API with the other's.
func (x *comparison) subjects() (all []*subject) {
	wanted := x.original.api.wanted(x.Functions...)
	if x.Changed != nil {
		wanted = x.affected(wanted)
	}
	for _, c := range wanted {
		if c.Role == constructor && slices.ContainsFunc(all, func(s *subject) bool { return s.name == c.Class }) {
			continue
		}
		s := &subject{name: c.String(), owner: cmp.Or(c.Class, c.Name), bindings: map[*callable][]binding{}}
		all = append(all, s)
		caught := bug.Catch(func() error {
			if c.Role == constructor {
				x.pairClass(s, c.Class)
			} else {
				x.pairFunction(s, c, len(wanted) == 1)
			}
			return nil
		})
		if caught != nil {
			s.abandon(caught)
		}
	}
	// The instances of a generic function are one function, of which the other need take only one.
	return slices.DeleteFunc(slices.Clone(all), func(s *subject) bool {
		return s.domains == nil && s.bug == nil && slices.ContainsFunc(all, func(o *subject) bool {
			// An instance that met a bug may be the one that the other takes.
			return o.name == s.name && (o.domains != nil || o.bug != nil) && x.original.language.Name == "go"
		})
	})
}

// pairFunction pairs c with its counterparts. isOnly says that the original offers nothing else.
func (x *comparison) pairFunction(s *subject, c *callable, isOnly bool) {
	candidates := x.other.api.filter(func(o *callable) bool { return o.Role == function || o.Role == method })
	overloads := x.Map.counterparts(c, candidates, x.taken)
	// If each side offers one function, those are the two.
	theirs := x.other.api.wanted()
	oneEach := isOnly && x.folder == nil && len(theirs) == 1 && theirs[0].isFunction()
	if overloads == nil && oneEach && !x.taken(value.Fold(theirs[0].Name)) {
		overloads = theirs
	}
	x.pair(s, c, overloads)
}

// affected returns those of the public callables that can reach what has
// changed, and the changed functions that only other files call.
func (x *comparison) affected(public []*callable) (found []*callable) {
	a, covered := &x.original.api, map[string]bool{}
	for _, c := range public {
		_, code := a.reach(x.original.source, (&subject{domains: []*domain{{callable: c}}}).names()...)
		for _, m := range a.filter(func(m *callable) bool { return c.Role == constructor && m.Class == c.Class }) {
			_, more := a.reach(x.original.source, m.Name)
			code += more
		}
		named := word.FindAllString(code, -1)
		if slices.ContainsFunc(x.Changed, func(name string) bool { return slices.Contains(named, name) }) {
			found = append(found, c)
			for _, name := range named {
				covered[name] = true
			}
		}
	}
	return append(found, a.filter(func(c *callable) bool {
		return c.isFunction() && slices.Contains(x.Changed, c.Name) && !covered[c.Name] && c.Name != "main"
	})...)
}

func (x *comparison) taken(name string) bool {
	return slices.ContainsFunc(x.original.api.Callables, func(c *callable) bool { return value.Fold(c.Name) == name && c.Public })
}

// pair adds c to the subject, or a gap that says why it cannot be.
func (x *comparison) pair(s *subject, c *callable, overloads []*callable) {
	usable := slices.DeleteFunc(slices.Clone(overloads), func(o *callable) bool { return o.Problem != "" })
	bindings := x.Map.bindings(c, usable, &x.other.api)
	gap := ""
	switch {
	case c.Problem != "":
		gap = c.Problem
	case len(overloads) == 0:
		gap = "the other has nothing of that name; a map of names can say what it is called"
	case len(usable) == 0:
		gap = "of the other's, " + overloads[0].Problem
	case len(bindings) == 0:
		gap = fmt.Sprintf("its parameters %s do not match the other's %s; a map of names can say how they do", paramNames(c), paramNames(overloads[0]))
	}
	if gap != "" {
		s.unmatched = append(s.unmatched, c.String()+": "+gap)
		return
	}
	s.bindings[c] = bindings
	if s.line == 0 {
		s.line = x.other.lineOf(bindings[0].to.Name, bindings[0].to.Class)
	}
	d := &domain{callable: c, constants: &constants{}}
	for i, p := range c.Params {
		t, taken, single := p.Type, false, p.Default.Is(value.String) && p.Default.Len() == 1
		for _, b := range slices.Backward(bindings) {
			taken, t = taken || b.takes[i], t.Or(b.typeFor(i).Spelled(x.original.keys))
			single = single && (!b.takes[i] || b.typeFor(i).Kind == value.Char)
		}
		isCallback := p.Type.Solid().Kind == value.Function || t.Solid().Kind == value.Function || p.Type.Kind == value.Ambient
		if c.Params[i].Optional = p.Optional || !taken; !taken && !isCallback && !p.Unused {
			s.caveat("%s is compared without %s, which the other does not take", c, p.Name)
		}
		d.types, d.frozen, d.single = append(d.types, t), append(d.frozen, !taken || isCallback), append(d.single, single)
	}
	s.domains = append(s.domains, d)
}

// typeFor returns the other's type for the original's i'th parameter.
func (b binding) typeFor(i int) value.Type {
	options := value.Type{Kind: value.Object}
	for j, s := range b.sources {
		t := b.to.Params[j].Type
		if s.param != nil && *s.param == i && s.field == "" {
			return t
		} else if s.param != nil && *s.param == i {
			options.Fields = append(options.Fields, value.Param{Name: s.field, Type: t})
		}
		for _, part := range s.parts {
			if *part.param == i && part.option != nil && len(part.option.Params) > 0 && part.field != "" {
				options.Fields = append(options.Fields, value.Param{Name: part.field, Type: part.option.Params[0].Type})
			} else if *part.param == i && part.option != nil && len(part.option.Params) > 0 {
				return part.option.Params[0].Type
			} else if k := slices.IndexFunc(t.Solid().Fields, func(f value.Param) bool { return f.Name == part.name }); *part.param == i && k >= 0 && part.field != "" {
				options.Fields = append(options.Fields, value.Param{Name: part.field, Type: t.Solid().Fields[k].Type})
			} else if *part.param == i && k >= 0 {
				return t.Solid().Fields[k].Type
			}
		}
	}
	if options.Fields == nil {
		return value.Type{}
	}
	return options
}

func paramNames(c *callable) string {
	var names []string
	for _, p := range c.Params {
		names = append(names, p.Name)
	}
	return "(" + strings.Join(names, ", ") + ")"
}

// optionalMembers are those that a port need not have.
var optionalMembers = []string{"str", "string", "tostring", "equals", "equal"}

func (x *comparison) pairClass(s *subject, class string) {
	name := cmp.Or(x.Map.Functions[class], class)
	constructors := x.other.api.filter(func(o *callable) bool {
		return o.Role == constructor && (value.Fold(o.Class) == value.Fold(name) || o.named(name))
	})
	for _, c := range x.original.api.filter(func(c *callable) bool {
		return c.Role == constructor && c.Class == class && (c.Public || x.Functions != nil)
	}) {
		x.pair(s, c, constructors)
	}
	if s.domains == nil {
		return
	}
	theirs := x.other.api.filter(func(o *callable) bool {
		return o.Class == constructors[0].Class && (o.Role == method || o.Role == field && o.Public)
	})
	members := x.original.api.filter(func(c *callable) bool { return c.Class == class && (c.Role == method || c.Role == field) })
	taken := func(name string) bool {
		return slices.ContainsFunc(members, func(c *callable) bool { return c.Public && value.Fold(c.Name) == name })
	}
	for _, c := range members {
		asked := slices.ContainsFunc(x.Functions, c.named)
		overloads := x.Map.counterparts(c, theirs, taken)
		optional := c.Role == field || slices.Contains(optionalMembers, value.Fold(c.Name)) || x.Functions != nil && !asked && !slices.Contains(x.Functions, class)
		if optional {
			overloads = slices.DeleteFunc(overloads, func(o *callable) bool { return !o.Public || len(o.Params) != len(c.Params) })
		}
		if (c.Public || asked) && (!optional || len(overloads) > 0) && !strings.HasPrefix(value.Fold(c.Name), "equal") {
			x.pair(s, c, overloads)
		}
	}
}
