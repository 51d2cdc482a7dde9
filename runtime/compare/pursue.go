package compare

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// aroundNewLine is how many near inputs are compared around one that has reached a new line.
const aroundNewLine = 30

// pursue looks for near inputs that reach the lines which none has. Most do not, so only the original is asked,
// with at most so many calls.
func (e *exploration) pursue(ctx context.Context, lines []int, calls int) error {
	d, m := e.domains[0], e.mutator
	for slow := 0; calls > 0 && slow < 2 && !e.done() && slices.ContainsFunc(lines, func(line int) bool { return !e.original.reached[line] }); {
		in := e.nearInput()
		calls -= len(in)
		if last := len(in) - 1; m.chance(0.5) && len(in[last].args) > 0 {
			i := m.IntN(len(in[last].args))
			in = in.withArg(last, i, in[last].args[i].Map(m.marked))
		}
		// Guesses show nothing of what is near, so an input that reaches a new line is as good as they are.
		joins := d.guessed && !e.isClass() && len(in[0].args) > 0 && m.chance(0.3)
		if joins {
			i := m.IntN(len(in[0].args))
			in = in.withArg(0, i, m.joined(pick(m, e.corpus)[0].args[i], in[0].args[i]))
		}
		if e.tried[in.String()] || !joins && !e.admits(in) {
			continue
		}
		r, err := e.original.run(ctx, in, quick, quickTimeout)
		if err != nil {
			return err
		} else if r.slow || slices.ContainsFunc(r.outcomes, func(o outcome) bool { return o.OverBudget }) {
			slow++
			continue
		} else if r.newLines == 0 {
			continue
		}
		t, err := e.run(ctx, in, near, Case{})
		if t.dropped == "" && t.unfit == "" {
			if e.corpus = append(e.corpus, t.input); joins {
				e.learn()
			}
		}
		for n := 0; n < aroundNewLine && err == nil && t.dropped == "" && !e.isClass() && !e.done(); n++ {
			if next := (input{d.near(m, in[0])}); !e.tried[next.String()] {
				_, err = e.run(ctx, next, near, Case{})
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

var closing = strings.NewReplacer("(", ")", "[", "]", "{", "}", "<", ">")

// marks returns the punctuation that the code names.
func (m *mutator) marks() []string {
	return slices.DeleteFunc(slices.Clone(m.constants.strings), func(text string) bool { return len(text) > 2 || !isMark(rune(text[0])) })
}

// joined returns two strings as one, with a mark or a line break that the code names between them.
func (m *mutator) joined(a, b value.Value) value.Value {
	separators := m.marks()
	if slices.Contains(m.constants.strings, "\n") {
		separators = []string{"\n"}
	}
	if !a.Is(value.String) || !b.Is(value.String) || len(separators) == 0 {
		return b
	}
	return value.OfString(a.Text + pick(m, separators) + b.Text)
}

// marked puts a mark that the code names around a part of a string, and sometimes twice within, as quoting does.
func (m *mutator) marked(v value.Value) value.Value {
	marks := m.marks()
	if !v.Is(value.String) || len(marks) == 0 {
		return v
	}
	runes, mark := []rune(v.Text), pick(m, marks)
	at := []int{m.IntN(len(runes) + 1), m.IntN(len(runes) + 1), m.IntN(len(runes) + 1)}
	if slices.Sort(at); m.chance(0.3) {
		at[0], at[2] = 0, len(runes)
	}
	within := pick(m, []string{"", mark + closing.Replace(mark), pick(m, marks), pick(m, marks) + mark})
	return value.OfString(string(runes[:at[0]]) + mark + string(runes[at[0]:at[1]]) + within + string(runes[at[1]:at[2]]) + closing.Replace(mark) + string(runes[at[2]:]))
}
