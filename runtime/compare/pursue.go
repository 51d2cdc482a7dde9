package compare

import (
	"context"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// aroundNewLine is how many near inputs are compared around one that has reached a new line.
const aroundNewLine = 30

// pursue looks for near inputs that reach the lines which none has. Most do not, so only the original is asked.
func (e *exploration) pursue(ctx context.Context, lines []int, tries int) error {
	d, m := e.domains[0], e.mutator
	for slow := 0; tries > 0 && slow < 2 && !e.done() && slices.ContainsFunc(lines, func(line int) bool { return !e.original.reached[line] }); tries-- {
		in := e.nearInput()
		if last := len(in) - 1; m.chance(0.5) && len(in[last].args) > 0 {
			i := m.IntN(len(in[last].args))
			in = in.withArg(last, i, in[last].args[i].Map(m.marked))
		}
		if e.tried[in.String()] || !e.admits(in) {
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
			e.corpus = append(e.corpus, t.input)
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

// marked puts a mark that the code names around a part of a string, and sometimes twice within, as quoting does.
func (m *mutator) marked(v value.Value) value.Value {
	marks := slices.DeleteFunc(slices.Clone(m.constants.strings), func(text string) bool { return len(text) > 2 || !isMark(rune(text[0])) })
	if !v.Is(value.String) || len(marks) == 0 {
		return v
	}
	runes, mark := []rune(v.Text), pick(m, marks)
	at := []int{m.IntN(len(runes) + 1), m.IntN(len(runes) + 1), m.IntN(len(runes) + 1)}
	slices.Sort(at)
	within := pick(m, []string{"", mark + closing.Replace(mark), pick(m, marks), pick(m, marks) + mark})
	return value.OfString(string(runes[:at[0]]) + mark + string(runes[at[0]:at[1]]) + within + string(runes[at[1]:at[2]]) + closing.Replace(mark) + string(runes[at[2]:]))
}
