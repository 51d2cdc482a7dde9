package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/service"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// MaxCases bounds the bytes of a file of cases.
const MaxCases = 8 << 20

// maxCaseDepth keeps a case within what every driver can read. Two drivers
// that died while reading one would look like two functions that fail alike.
const maxCaseDepth = 200

// A Case is an input that somebody has written down.
type Case struct {
	Line     int  // in the user's file; a case without one is only a hint, and may be wrong
	Edge     bool // a difference on it is a caveat
	Proposed bool // by a model, so it adds to our own inputs and never stands in for them

	// It has calls, a program's input or a service's requests.
	requests []service.Request
	calls    []namedCall
	program  *gen.Input
	// world has nothing but the case's variables, files and time.
	world  gen.Input
	want   value.Value
	origin search.Origin
}

// A namedCall is a call that is not yet bound to a callable.
type namedCall struct {
	name       string
	module     string      // if it is known
	on         value.Value // the call that makes its receiver, if that is no earlier one of the case
	isNew      bool        // it makes an object of the class with that name
	positional []value.Value
	named      value.Value
}

func caseOfCall(call namedCall) Case {
	return Case{calls: []namedCall{call}}
}

// IsProgram reports whether the case is a program's.
func (c Case) IsProgram() bool {
	return c.program != nil
}

func (c Case) isOfService() bool {
	return c.requests != nil
}

// ParseCases reads JSON Lines. Its error begins with the number of the line.
func ParseCases(text string) ([]Case, error) {
	var cases []Case
	for i, line := range strings.Split(approvals.Plain(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		c, err := parseCase(line)
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		c.Line = i + 1
		cases = append(cases, c)
	}
	return cases, nil
}

// Hints returns those of lines that are cases, without what they want: only the original says what is expected.
func Hints(lines ...string) []Case {
	var cases []Case
	for _, line := range lines {
		if c, err := parseCase(line); err == nil {
			c.want = value.Value{}
			cases = append(cases, c)
		}
	}
	return cases
}

// Proposed returns those of a model's lines that are cases, without the commands that ask for help.
func Proposed(lines ...string) []Case {
	isHelp := func(word string) bool { return word == "-h" || word == "--help" }
	cases := slices.DeleteFunc(Hints(lines...), func(c Case) bool {
		return c.IsProgram() && slices.ContainsFunc(c.program.World.Argv, isHelp)
	})
	for i := range cases {
		cases[i].Proposed = true
	}
	return cases
}

// Earlier returns the inputs of witnesses.
func Earlier(witnesses []record.Witness) []Case {
	var cases []Case
	for _, w := range witnesses {
		for _, c := range Hints(string(w.Case)) {
			c.Edge = w.Edge
			c.origin.IsWitness = true
			cases = append(cases, c)
		}
	}
	return cases
}

// caseKeys gives the kind of value that each key of a case takes.
var caseKeys = map[string]value.Kind{
	"function": value.String,
	"method":   value.String,
	"new":      value.String,
	"args":     value.List,
	"kwargs":   value.Map,
	"on":       value.Call,
	"calls":    value.List,
	"stdin":    value.String,
	"argv":     value.List,
	"env":      value.Map,
	"files":    value.Map,
	"now":      value.String,
	"replies":  value.List,
	"requests": value.List,
	"want":     value.Any,
}

func checkKeys(v value.Value) error {
	if !v.Is(value.Map) {
		return errors.New(`a case is one JSON object on one line, such as {"function": "f", "args": [1]}`)
	}
	for i, key := range v.Keys {
		kind, ok := caseKeys[key.Text]
		if !ok {
			const keys = "function, args, kwargs, new, on, calls, stdin, argv, " +
				"requests, env, files, now, replies and want"
			return fmt.Errorf("unknown key %s: the keys are %s", key, keys)
		}
		isEarlierObject := kind == value.Call && v.Items[i].Is(value.Result)
		if kind != value.Any && kind != v.Items[i].Kind && !isEarlierObject {
			return fmt.Errorf("%s must be a %s", key, kind)
		}
	}
	return nil
}

// depthOf returns how many collections lie within one another in v.
func depthOf(v value.Value) int {
	depth := 0
	for _, part := range slices.Concat(v.Keys, v.Items) {
		depth = max(depth, 1+depthOf(part))
	}
	return depth
}

func hasKey(v value.Value, name string) bool {
	return !v.Field(name).Is(value.Absent)
}

func parseCase(line string) (Case, error) {
	v, err := value.Parse([]byte(line))
	if err != nil {
		return Case{}, fmt.Errorf("it is not JSON on one line: %w", err)
	}
	if depthOf(v) > maxCaseDepth {
		return Case{}, fmt.Errorf("its values are nested more than %d deep", maxCaseDepth)
	}
	if err := checkKeys(v); err != nil {
		return Case{}, err
	}
	c := Case{want: v.Field("want")}
	if c.world, err = parseWorld(v); err != nil {
		return Case{}, err
	}
	switch {
	case hasKey(v, "requests") && len(v.Keys) > 1+min(1, len(c.world.World.Env)):
		err = errors.New(`beside "requests", a case can have only "env"`)
	case hasKey(v, "requests"):
		c.requests, err = service.ParseRequests(v.Field("requests"))
	case hasKey(v, "stdin") || hasKey(v, "argv"):
		c.program, err = parseProgramInput(v)
	default:
		c.calls, err = parseCalls(v)
	}
	return c, err
}

func parseProgramInput(v value.Value) (*gen.Input, error) {
	var argv []string
	for _, arg := range v.Field("argv").Items {
		if !arg.Is(value.String) || strings.Contains(arg.Text, "\x00") {
			return nil, errors.New(`"argv" must hold strings`)
		}
		argv = append(argv, arg.Text)
	}
	return new(gen.Program(v.Field("stdin").Text, argv...)), nil
}

func parseCalls(v value.Value) ([]namedCall, error) {
	steps := v.Field("calls").Items
	if hasKey(v, "new") || len(steps) == 0 {
		steps = append([]value.Value{v}, steps...)
	}
	var calls []namedCall
	for _, step := range steps {
		// ["push", 1] is short for {"function": "push", "args": [1]}.
		if step.Is(value.List) && len(step.Items) > 0 {
			step = value.OfField("function", step.Items[0]).WithField("args", value.OfList(step.Items[1:]...))
		}
		if err := checkKeys(step); err != nil {
			return nil, err
		}
		calls = append(calls, namedCall{
			name:       step.Field("function").Text + step.Field("method").Text + step.Field("new").Text,
			isNew:      step.Field("new").Text != "",
			positional: step.Field("args").Items,
			named:      step.Field("kwargs"),
			on:         step.Field("on"),
		})
	}
	return calls, nil
}

// seed returns the case, whose input is in, as the search takes it.
func (c Case) seed(in gen.Input) search.Seed {
	return search.Seed{
		Input:      in.InWorldOf(c.world),
		Line:       c.Line,
		Want:       c.want,
		IsEdge:     c.Edge,
		IsProposed: c.Proposed,
		Origin:     c.origin,
	}
}
