package compare

import (
	"math"
	"slices"

	"vouch/runtime/compare/value"
)

// A domain is what is known of the arguments of one callable.
type domain struct {
	callable  *callable
	types     []value.Type // the original's, completed by the other's
	frozen    []bool       // parameters that stay at their defaults
	single    []bool       // those that the other takes as one character
	constants *constants

	seeds   []call
	guessed bool // they are ordinary values of the types, and show no relations
	shapes  []*shape
	// What holds in every seed, and so in every near call.
	sameLength [][2]int // the two are as long
	counts     [][2]int // the first is the length of the second
	bounds     [][2]int // the first is at most the length of the second
	grids      []int    // its rows are as long as one another
	// ceilings hold the size, for each parameter, from which the original is too slow.
	ceilings []float64
}

// learn takes the shapes and relations from the seeds.
func (d *domain) learn() {
	d.shapes, d.ceilings = nil, slices.Repeat([]float64{math.Inf(1)}, len(d.types))
	for i, p := range d.callable.Params {
		s := newShape()
		for _, seed := range d.seeds {
			s.learn(seed.args[i], d.types[i], d.constants)
		}
		if len(s.samples) == 0 && !d.types[i].Known() && !p.Default.Is(value.Null, value.Map) {
			d.types[i].Kind = p.Default.Kind
		}
		// A string that defaults to a word or a mark is one of a few, which the code names.
		if len(s.samples) > 0 || !p.Default.Is(value.String) || d.types[i].Solid().Kind == value.Enum {
			s.widen(d.types[i], d.constants)
		} else if p.Default.Len() < 2 || !letters.MatchString(p.Default.Text) {
			for _, mark := range []string{"-", " ", ", ", "*"} {
				s.learn(value.OfString(mark), d.types[i], d.constants)
			}
		}
		if !p.Default.Is(value.Null) {
			s.learn(p.Default, d.types[i], d.constants)
			s.widen(value.Type{}, d.constants)
		}
		d.shapes = append(d.shapes, s)
	}
	d.relate()
}

func (d *domain) relate() {
	always := func(holds func(args []value.Value) bool) bool {
		return len(d.seeds) > 0 && !slices.ContainsFunc(d.seeds, func(c call) bool { return !holds(c.args) })
	}
	d.sameLength, d.counts, d.bounds, d.grids = nil, nil, nil, nil
	for i := range d.shapes {
		for j := range d.shapes {
			if i < j && always(func(a []value.Value) bool {
				return a[i].Len() >= 0 && a[i].Kind == a[j].Kind && a[i].Len() == a[j].Len()
			}) {
				d.sameLength = append(d.sameLength, [2]int{i, j})
			}
			if always(func(a []value.Value) bool {
				return a[i].Is(value.Int) && a[j].Len() >= 0 && a[i].Number() == float64(a[j].Len())
			}) {
				d.counts = append(d.counts, [2]int{i, j})
			} else if always(func(a []value.Value) bool {
				return a[i].Is(value.Int) && a[j].Is(value.List) && a[i].Number() <= float64(a[j].Len())
			}) {
				d.bounds = append(d.bounds, [2]int{i, j})
			}
		}
		if always(func(a []value.Value) bool { return isGrid(a[i]) }) && d.shapes[i].item != nil {
			d.grids = append(d.grids, i)
		}
	}
}

func isGrid(v value.Value) bool {
	return v.Is(value.List) && !slices.ContainsFunc(v.Items, func(row value.Value) bool { return !row.Is(value.List) || row.Len() != v.Items[0].Len() })
}

// resized cuts or repeats v to a length.
func resized(v value.Value, n int) value.Value {
	switch {
	case v.Len() <= 0 || n < 0:
	case v.Is(value.String):
		v.Text = string(slices.Repeat([]rune(v.Text), 1+n/v.Len())[:n])
	case v.Is(value.List):
		v.Items = slices.Repeat(v.Items, 1+n/v.Len())[:n]
	}
	return v
}

// mend makes the relations hold again after the i'th argument has changed.
func (d *domain) mend(args []value.Value, changed int) {
	for _, i := range d.grids {
		for j, row := range args[i].Items {
			args[i] = args[i].WithItem(j, resized(row, args[i].Items[0].Len()))
		}
	}
	for _, pair := range d.sameLength {
		if pair[1] == changed {
			pair[0], pair[1] = pair[1], pair[0]
		}
		args[pair[1]] = resized(args[pair[1]], args[pair[0]].Len())
	}
	for _, pair := range d.counts {
		args[pair[0]] = value.OfInt(int64(args[pair[1]].Len()))
	}
}

// admits reports whether c is near.
func (d *domain) admits(c call) bool {
	for i, arg := range c.args {
		if d.single[i] && arg.Len() > 1 || !d.shapes[i].admits(arg, d.constants) || arg.Is(value.Absent) && !c.callable.Params[i].Optional {
			return false
		}
	}
	a := c.args
	return !slices.ContainsFunc(d.grids, func(i int) bool { return !isGrid(a[i]) }) &&
		!slices.ContainsFunc(d.sameLength, func(p [2]int) bool { return a[p[0]].Len() != a[p[1]].Len() }) &&
		!slices.ContainsFunc(d.bounds, func(p [2]int) bool { return a[p[0]].Number() > float64(a[p[1]].Len()) }) &&
		!slices.ContainsFunc(d.counts, func(p [2]int) bool { return a[p[0]].Number() != float64(a[p[1]].Len()) })
}

// near returns a call that is a few steps from base.
func (d *domain) near(m *mutator, base call) call {
	for range 20 {
		args := slices.Clone(base.args)
		for steps := 1 + m.IntN(3); steps > 0 && len(args) > 0; steps-- {
			i := m.IntN(len(args))
			// With many options, most steps still go to what must be given.
			for tries := 0; tries < 3 && d.callable.Params[i].Optional && m.chance(0.5); tries++ {
				i = m.IntN(min(len(args), 2))
			}
			j := m.IntN(len(args))
			other := args[j]
			if len(other.Items) > 0 && other.Kind != args[i].Kind {
				other = pick(m, other.Items)
			}
			switch {
			case d.frozen[i]:
			case d.callable.Params[i].Optional && !args[i].Is(value.Absent) && m.chance(0.15):
				args[i] = value.Value{}
			case other.Kind == args[i].Kind && !other.Is(value.Absent) && m.chance(0.15):
				args[i] = other
			case args[j].Kind == args[i].Kind && !d.frozen[j] && m.chance(0.1):
				args[i], args[j] = args[j], args[i]
			case m.chance(0.2):
				args[i] = m.fresh(d.shapes[i])
			default:
				args[i] = m.mutate(args[i], d.shapes[i])
			}
			d.mend(args, i)
		}
		if c := (call{d.callable, args}); d.admits(c) && !d.tooSlow(c) {
			return c
		}
	}
	return base
}

// edges returns the calls that push one argument of base to a limit.
func (d *domain) edges(base call) (all []call) {
	for i, arg := range base.args {
		if d.frozen[i] || d.shapes[i].closed {
			continue
		} else if arg.Is(value.Absent) && len(d.shapes[i].samples) > 0 {
			arg = d.shapes[i].samples[0]
		}
		for _, edge := range edges(arg, 0) {
			args := slices.Clone(base.args)
			args[i] = edge
			d.mend(args, i)
			all = append(all, call{d.callable, args})
		}
	}
	return all
}

// size is what the work of a call is likely to grow with.
func size(v value.Value) float64 {
	n := max(float64(v.Len()), math.Abs(v.Number()))
	for _, item := range v.Items {
		n = max(n, size(item))
	}
	return n
}

func (d *domain) tooSlow(c call) bool {
	for i, arg := range c.args {
		if size(arg) >= d.ceilings[i] {
			return true
		}
	}
	return false
}

// wasSlow lowers the ceiling of the argument that is furthest beyond its seeds.
// If none is, the call is slow for some other reason, such as a loop that never ends.
func (d *domain) wasSlow(c call) {
	worst, ratio := -1, 1.0
	for i, arg := range c.args {
		if r := size(arg) / max(1, size(value.OfList(d.shapes[i].samples[:min(len(d.shapes[i].samples), 10)]...))); r > ratio {
			worst, ratio = i, r
		}
	}
	if worst >= 0 {
		d.ceilings[worst] = min(d.ceilings[worst], size(c.args[worst]))
	}
}

// typical returns the n'th call made of ordinary values, with guess for the
// types that nobody knows. It returns the parameter for which there is none.
func (d *domain) typical(n int, guess func(i int) value.Type) (c call, lacking string) {
	c = call{d.callable, make([]value.Value, len(d.types))}
	for i, p := range d.callable.Params {
		if p.Optional && !p.Variadic {
			continue
		}
		t := d.types[i]
		if !t.Known() {
			t = guess(i)
		} else if t.Kind == value.List && !t.Item(0).Known() {
			t.Items = []value.Type{guess(i)}
		}
		options := ordinary(t, 0)
		// A name may mislead, so a third of the calls ignore it.
		named := formatted(t.Solid().Kind, p.Name)
		if named == nil && t.Solid().Kind == value.String {
			named = formatted(value.String, d.callable.Name)
		}
		if named != nil && n%3 != 2 {
			options = named
		}
		if len(options) == 0 && !p.Optional {
			return c, p.Name
		} else if len(options) > 0 {
			c.args[i] = options[(n+i*(1+n/3))%len(options)]
		}
	}
	return c, ""
}
