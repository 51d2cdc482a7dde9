package protocol

// This file lets the host offer several of a driver's calls as one. A builder becomes a constructor with keyword
// arguments, and functional options become keyword arguments too. The rest of the host then knows only one
// way of giving options, whichever side has them. A plan turns such a call back into the driver's own.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// A composition says how a call of a composed callable is made.
type composition struct {
	// parts are the driver's callables that it may call.
	parts []*Callable
	// options holds the function or step for each of the last parameters.
	options []*Callable
	expand  func(args []value.Value) Call
}

// Parts returns the callables that a composed one calls, or nil for any other.
func (c *Callable) Parts() []*Callable {
	if c.composition == nil {
		return nil
	}
	return c.composition.parts
}

// OptionFor returns the function or the builder's step that is given the i'th argument, or nil.
func (c *Callable) OptionFor(i int) *Callable {
	if c.composition == nil || i < len(c.Params)-len(c.composition.options) {
		return nil
	}
	return c.composition.options[i-len(c.Params)+len(c.composition.options)]
}

// Builder returns the last step of the builder that c stands for, or nil.
func (c *Callable) Builder() *Callable {
	if parts := c.Parts(); parts != nil && c.Role == Constructor && parts[0].IsMember() {
		return parts[0]
	}
	return nil
}

// Expanded returns the call as its side's users would write it.
func (c Call) Expanded() Call {
	for c.Callable.composition != nil {
		receiver := c.Receiver
		c = c.Callable.composition.expand(c.Args)
		if c.Receiver.Is(value.Absent) {
			c.Receiver = receiver
		}
	}
	return c
}

// AsValue returns the argument that stands for the call's result.
func (c Call) AsValue() value.Value {
	v := value.Value{Kind: value.Call, Name: c.Callable.String(), Text: strconv.Itoa(c.Callable.ID)}
	for i, arg := range c.Args {
		v = v.WithField(c.Callable.Params[i].Name, arg)
	}
	if !c.Receiver.Is(value.Absent) {
		v = v.WithField(value.On, c.Receiver)
	}
	return v
}

// ComposeOptions replaces each callable that takes functional options by one
// that takes keyword arguments, and adds a constructor for each builder.
func (a *API) ComposeOptions() {
	for id, c := range a.Callables {
		if makers := a.optionMakersOf(c); makers != nil {
			a.Callables[id] = withFunctionalOptions(c, makers)
		}
	}
	for _, build := range a.Filter(isBuild) {
		for _, start := range a.Filter(func(c *Callable) bool { return startsBuilder(c, build) }) {
			a.add(a.withBuilder(start, build))
		}
	}
}

func (a *API) add(c *Callable) {
	c.ID = len(a.Callables)
	a.Callables = append(a.Callables, c)
}

// OnNewObject adds a function that makes an object and calls one of its methods. It takes
// the method's arguments, and then the constructor's.
func (a *API) OnNewObject(constructor, method *Callable) *Callable {
	both := *method
	both.Role = Function
	both.Shared = nil
	both.Public = false
	both.Params = slices.Concat(method.Params, constructor.Params)
	both.composition = &composition{
		parts: slices.Concat([]*Callable{method, constructor}, constructor.Parts()),
		expand: func(args []value.Value) Call {
			object := Call{Callable: constructor, Args: args[len(method.Params):]}
			return Call{Callable: method, Receiver: object.AsValue(), Args: args[:len(method.Params)]}
		},
	}
	if constructor.composition != nil {
		both.composition.options = constructor.composition.options
	}
	a.add(&both)
	return &both
}

var optionTypeName = regexp.MustCompile(`(?i)opt|setting|config`)

// optionMakersOf returns the functions that make the options which c takes last, such as WithWidth.
func (a *API) optionMakersOf(c *Callable) []*Callable {
	if len(c.Params) == 0 || !c.Params[len(c.Params)-1].Variadic {
		return nil
	}
	option := c.Params[len(c.Params)-1].Type.Item(0)
	makers := a.Filter(func(maker *Callable) bool {
		return maker.Result != "" && maker.Result == option.Name && maker.Role == Function && !maker.Private
	})
	isWith := func(maker *Callable) bool { return optionName(maker) != maker.Name }
	isOption := optionTypeName.MatchString(option.Name) || slices.ContainsFunc(makers, isWith)
	if len(makers) == 0 || !isOption || len(option.Fields) > 0 {
		return nil
	}
	return makers
}

var optionPrefix = regexp.MustCompile(`^([Ww]ith|[Ss]et)(_|([A-Z]))`)

// optionName returns Width for WithWidth and setWidth.
func optionName(c *Callable) string {
	return optionPrefix.ReplaceAllString(c.Name, "$3")
}

// againSuffix ends the name of the parameter with which an option is given a second time. That shows
// whether it adds to the first or replaces it, and whether the order of options matters.
const againSuffix = " again"

// IsRepeat reports whether a parameter only gives an option a second time.
func IsRepeat(p value.Param) bool {
	return strings.HasSuffix(p.Name, againSuffix)
}

// keywordsFor returns two parameters for each of some options, and the option for each parameter.
func keywordsFor(options []*Callable) ([]value.Param, []*Callable) {
	var first, again []value.Param
	for _, option := range options {
		p := value.Param{Name: value.LowerFirst(optionName(option)), Optional: true, Keyword: true}
		switch len(option.Params) {
		case 0:
			p.Type.Kind = value.Bool
		case 1:
			p.Type = option.Params[0].Type
		default:
			p.Type.Kind = value.Tuple
			for _, part := range option.Params {
				p.Type.Items = append(p.Type.Items, part.Type)
			}
		}
		first = append(first, p)
		p.Name += againSuffix
		again = append(again, p)
	}
	return append(first, again...), slices.Concat(options, options)
}

// optionCalls returns a call of each option that its argument sets. One without a parameter is a switch.
func optionCalls(options []*Callable, args []value.Value) []Call {
	var calls []Call
	for i, option := range options {
		arg := args[i]
		switch {
		case arg.Is(value.Absent, value.Null), len(option.Params) == 0 && !arg.IsTrue():
		case len(option.Params) == 1:
			calls = append(calls, Call{Callable: option, Args: []value.Value{arg}})
		default:
			spread := make([]value.Value, len(option.Params))
			copy(spread, arg.Items)
			calls = append(calls, Call{Callable: option, Args: spread})
		}
	}
	return calls
}

func withFunctionalOptions(c *Callable, makers []*Callable) *Callable {
	leading := len(c.Params) - 1
	keywords, options := keywordsFor(makers)
	composed := *c
	composed.Params = slices.Concat(c.Params[:leading], keywords)
	composed.composition = &composition{
		parts:   append([]*Callable{c}, makers...),
		options: options,
		expand: func(args []value.Value) Call {
			list := value.OfList()
			for _, call := range optionCalls(options, args[leading:]) {
				list.Items = append(list.Items, call.AsValue())
			}
			return Call{Callable: c, Args: append(slices.Clip(args[:leading]), list)}
		},
	}
	return &composed
}

// isBuild reports whether a method is the last step of a builder.
func isBuild(c *Callable) bool {
	makesOther := c.Makes != "" && c.Makes != c.Class
	return c.Role == Method && value.SameName(c.Name, "build") && len(c.Params) == 0 && makesOther && !c.Private
}

func startsBuilder(c, build *Callable) bool {
	isOfIt := c.Role == Constructor && c.Class == build.Class && c.Module == build.Module ||
		c.IsFunction() && c.Makes == build.Class
	return isOfIt && !c.Private && c.Problem == ""
}

// stepsOf returns the methods of a builder that set something. Of overloads, it has the first.
func (a *API) stepsOf(build *Callable) []*Callable {
	var steps []*Callable
	for _, c := range a.Callables {
		isOwn := c.Role == Method && c.Class == build.Class && c.Module == build.Module && !c.Private
		isKnown := slices.ContainsFunc(steps, func(step *Callable) bool { return optionName(step) == optionName(c) })
		if isOwn && (c.Makes == c.Class || !c.HasResult) && c.Problem == "" && !isKnown {
			steps = append(steps, c)
		}
	}
	return steps
}

func (a *API) withBuilder(start, build *Callable) *Callable {
	steps := a.stepsOf(build)
	keywords, options := keywordsFor(steps)
	leading := len(start.Params)
	composed := &Callable{
		Role:      Constructor,
		Class:     build.Makes,
		Name:      build.Makes,
		Params:    slices.Concat(start.Params, keywords),
		File:      build.File,
		Module:    build.Module,
		Makes:     build.Makes,
		Public:    start.Public,
		HasResult: true,
	}
	if members := a.Filter(func(c *Callable) bool { return c.Class == build.Makes }); len(members) > 0 {
		composed.Module = members[0].Module
	}
	composed.composition = &composition{
		parts:   slices.Concat([]*Callable{build, start}, steps),
		options: options,
		expand: func(args []value.Value) Call {
			builder := Call{Callable: start, Args: args[:leading]}.AsValue()
			for _, step := range optionCalls(options, args[leading:]) {
				builder = afterStep(builder, step)
			}
			return Call{Callable: build, Receiver: builder}
		},
	}
	return composed
}

// afterStep returns the builder that a step returns, or else the same one once the step has been taken.
func afterStep(builder value.Value, step Call) value.Value {
	if step.Callable.HasResult {
		return step.AsValue().WithField(value.On, builder)
	}
	return step.AsValue().WithField(value.After, builder)
}
