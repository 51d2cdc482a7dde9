package compare

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// MaxCases bounds the bytes of a file of cases.
const MaxCases = 8 << 20

// A Case is an input that somebody has written down.
type Case struct {
	Line     int  // in the user's file; a case without one is only a hint, and may be wrong
	Edge     bool // a difference on it is a caveat
	Proposed bool // by a model, so it adds to our own inputs and never stands in for them
	calls    []namedCall
	stdin    input
	want     value.Value
}

// A namedCall is a call that is not yet bound to a callable.
type namedCall struct {
	name       string
	isNew      bool
	positional []value.Value
	named      value.Value
}

// ParseCases reads JSON Lines. Its error begins with the number of the line.
func ParseCases(text string) ([]Case, error) {
	var cases []Case
	for i, line := range strings.Split(approvals.Plain(text), "\n") {
		if strings.TrimSpace(line) == "" {
			continue
		}
		c, err := parseCase([]byte(line))
		if err != nil {
			return nil, fmt.Errorf("line %d: %w", i+1, err)
		}
		c.Line = i + 1
		cases = append(cases, c)
	}
	return cases, nil
}

// Hints returns those of lines that are cases.
func Hints(lines ...string) (cases []Case) {
	for _, line := range lines {
		if c, err := parseCase([]byte(line)); err == nil {
			c.want = value.Value{} // what is expected comes from the original alone
			cases = append(cases, c)
		}
	}
	return cases
}

// Earlier returns the inputs of witnesses.
func Earlier(witnesses []record.Witness) (cases []Case) {
	for _, w := range witnesses {
		for _, c := range Hints(string(w.Case)) {
			c.Edge = w.Edge
			cases = append(cases, c)
		}
	}
	return cases
}

// IsProgram reports whether the case is a program's.
func (c Case) IsProgram() bool { return c.stdin != nil }

var caseKeys = map[string]value.Kind{
	"function": value.String, "method": value.String, "new": value.String, "args": value.List, "kwargs": value.Map, "calls": value.List,
	"stdin": value.String, "argv": value.List, "want": value.Any,
}

func checkKeys(v value.Value) error {
	if !v.Is(value.Map) {
		return errors.New(`a case is one JSON object on one line, such as {"function": "f", "args": [1]}`)
	}
	for i, key := range v.Keys {
		if kind, ok := caseKeys[key.Text]; !ok {
			return fmt.Errorf("unknown key %s: the keys are function, args, kwargs, new, calls, stdin, argv and want", key)
		} else if kind != value.Any && kind != v.Items[i].Kind {
			return fmt.Errorf("%s must be a %s", key, kind)
		}
	}
	return nil
}

func parseCase(line []byte) (c Case, err error) {
	v, err := value.Parse(line)
	if err != nil {
		return c, fmt.Errorf("it is not JSON on one line: %w", err)
	}
	if depthOf(v) > maxCaseDepth {
		return c, fmt.Errorf("its values are nested more than %d deep", maxCaseDepth)
	}
	return caseOf(v)
}

// maxCaseDepth keeps a case within what every driver can read. Two drivers
// that died while reading one would look like two functions that fail alike.
const maxCaseDepth = 200

// depthOf returns how many collections lie within one another in v.
func depthOf(v value.Value) int {
	depth := 0
	for _, part := range slices.Concat(v.Keys, v.Items) {
		depth = max(depth, 1+depthOf(part))
	}
	return depth
}

func caseOf(v value.Value) (c Case, err error) {
	if err := checkKeys(v); err != nil {
		return c, err
	}
	c.want = v.Field("want")
	if stdin, argv := v.Field("stdin"), v.Field("argv"); !stdin.Is(value.Absent) || !argv.Is(value.Absent) {
		if slices.ContainsFunc(argv.Items, func(arg value.Value) bool { return !arg.Is(value.String) || strings.Contains(arg.Text, "\x00") }) {
			return c, errors.New(`"argv" must hold strings`)
		}
		c.stdin = programInput(stdin.Text, argv.Items...)
		return c, nil
	}
	steps := v.Field("calls").Items
	if !v.Field("new").Is(value.Absent) || len(steps) == 0 {
		steps = append([]value.Value{v}, steps...)
	}
	for _, step := range steps {
		if step.Is(value.List) && len(step.Items) > 0 { // ["push", 1]
			step = object("function", step.Items[0], "args", value.OfList(step.Items[1:]...))
		}
		if err := checkKeys(step); err != nil {
			return c, err
		}
		name := step.Field("function").Text + step.Field("method").Text + step.Field("new").Text
		c.calls = append(c.calls, namedCall{name, step.Field("new").Text != "", step.Field("args").Items, step.Field("kwargs")})
	}
	return c, nil
}

// bind returns the case as an input of the original's. A case that names no
// function is for the one that is given as only.
func (c Case) bind(a *api, only string) (in input, err error) {
	class := ""
	for _, step := range c.calls {
		if step.name == "" {
			step.name = only
		}
		candidates := a.filter(func(f *callable) bool {
			if step.isNew {
				return f.Role == constructor && value.Fold(f.Class) == value.Fold(step.name)
			}
			return f.named(step.name) && (class == "" && f.isFunction() || class == f.Class && f.Role != constructor)
		})
		bound, err := call{}, fmt.Errorf("the original has no %q", step.name)
		for _, f := range candidates {
			if bound, err = bindArgs(f, step.positional, step.named); err == nil {
				break
			}
		}
		if err != nil {
			return nil, err
		}
		if in = append(in, bound); step.isNew {
			class = bound.callable.Class
		}
	}
	return in, nil
}
