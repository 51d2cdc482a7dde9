package java

// This file turns the driver's literals into what a person would write in a test.
//
// The driver can give only expressions, so it spells an object that is filled after it has been made with an
// initializer: new Cookie() {{ name = "a"; }}. A test has a variable and a statement for each part instead.

import (
	"slices"
	"strings"

	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// firstInitializer returns the tokens of the "new" and of the first brace of the initializer that ends first, and
// so holds no other. If there is none, both are noToken.
func (f *sourceFile) firstInitializer() (creation, brace int) {
	creation = noToken
	brace = noToken
	latestNew := noToken
	for at := range f.tokens {
		switch {
		case f.has(at, "new"):
			latestNew = at
		case f.has(at, "{", "{"):
			creation = latestNew
			brace = at
		case f.has(at, ";", "}"):
			return creation, brace
		}
	}
	return noToken, noToken
}

// needsSetup reports whether an expression has an initializer.
func needsSetup(expression string) bool {
	creation, _ := parse(expression).firstInitializer()
	return creation != noToken
}

// A testBody is the statements of one test.
type testBody struct {
	lines []string
	// taken holds the names that a new variable cannot have.
	taken map[string]bool
}

func (b *testBody) add(lines ...string) {
	b.lines = append(b.lines, lines...)
}

// setUp adds the statements that make the objects in an expression, and returns that with their variables.
// If the whole expression is such an object, its variable gets the given name.
func (b *testBody) setUp(expression, name string) string {
	for {
		f := parse(expression)
		creation, brace := f.firstInitializer()
		if creation == noToken {
			return expression
		}
		after := f.tokens[brace].after
		typ, _, _ := strings.Cut(expression[f.tokens[creation+1].start:], "(")
		class, _, isGeneric := strings.Cut(typ, "<")
		wanted := value.LowerFirst(class[strings.LastIndex(class, ".")+1:])
		if creation == 0 && after == len(f.tokens) && name != "" {
			wanted = name
		}
		variable := newVariable(wanted, b.taken)
		if isGeneric {
			class += "<>"
		}
		b.add(declare(typ, variable, "new "+class+"()"))
		first, limit := f.inside(brace + 1)
		for at := first; at < limit; at++ {
			if f.has(at, ";") {
				b.add(variable + "." + expression[f.tokens[first].start:f.tokens[at].end()])
				first = at + 1
			}
		}
		expression = expression[:f.tokens[creation].start] + variable + expression[f.tokens[after-1].end():]
	}
}

// copies holds the interfaces for which the driver makes an argument that can be changed, and how it begins that.
var copies = []struct{ declared, creation string }{
	{"Map<", "new HashMap<>("},
	{"List<", "new ArrayList<>("},
	{"Collection<", "new ArrayList<>("},
}

// withoutNeedlessCopies returns a subject's examples with Map.of("a", 1) for new HashMap<>(Map.of("a", 1)), and the
// like for lists. A function that changes an argument in one case may try to in any, and an object may keep one for
// later, so they get the copies.
func withoutNeedlessCopies(examples []lang.Example) []lang.Example {
	mayChange := func(s lang.Step) bool {
		return len(s.Changed) > 0 || s.IsConstructor || s.IsMethod || s.MakesObject
	}
	if slices.ContainsFunc(examples, func(e lang.Example) bool { return slices.ContainsFunc(e.Steps, mayChange) }) {
		return examples
	}
	examples = slices.Clone(examples)
	for i := range examples {
		examples[i].Steps = slices.Clone(examples[i].Steps)
		for j, step := range examples[i].Steps {
			examples[i].Steps[j].Arguments = readOnlyArguments(step)
		}
	}
	return examples
}

func readOnlyArguments(step lang.Step) []string {
	// Map.of refuses to look for null.
	hasNull := parse(strings.Join(step.Arguments, ", ")).mentions("null")
	if hasNull || len(step.Arguments) != len(step.ParameterTypes) {
		return step.Arguments
	}
	arguments := slices.Clone(step.Arguments)
	for i, argument := range step.Arguments {
		for _, c := range copies {
			inner, isCopy := strings.CutPrefix(argument, c.creation)
			if isCopy && strings.HasPrefix(step.ParameterTypes[i], c.declared) {
				arguments[i] = strings.TrimSuffix(inner, ")")
			}
		}
	}
	return arguments
}
