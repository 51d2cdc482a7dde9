package compare

import (
	"context"
)

// An Example is an input on which the two sides agreed, in the other's terms.
type Example struct {
	Subject string
	File    string // the other's
	Steps   []Step // none for a program

	Stdin, Stdout string
	Argv          []string
}

// A Step is one call of the other's, with its arguments and results as source.
type Step struct {
	IsConstructor, IsMethod, IsField bool
	Class, Name                      string
	Type                             string // Java's full name for the class
	TypeArguments                    string // of a generic, with their brackets
	Arguments, Results               []string
	Fails, Panics                    bool
}

// render has the other side spell out the subject's examples.
func (x *comparison) render(ctx context.Context, s *subject, t *tally) error {
	for _, in := range s.examples {
		tr, err := x.try(ctx, s, in, full, confirmTimeout)
		if err == nil && tr.dropped == "" && !in.isProgram() {
			err = x.tryOther(ctx, s, &tr, render, confirmTimeout)
		}
		if err != nil {
			return err
		} else if tr.dropped != "" || tr.unfit != "" || tr.difference != nil || tr.original.status != 0 {
			continue
		}
		e := Example{Subject: s.name, File: x.Other.File}
		if in.isProgram() {
			e.Stdin, e.Stdout = in[0].args[0].Text, tr.other.printed
			for _, arg := range in[0].args[1].Items {
				e.Argv = append(e.Argv, arg.Text)
			}
		}
		for step, b := range tr.bindings[:min(len(tr.bindings), len(tr.other.outcomes))] {
			if o := tr.other.outcomes[step]; b.to != nil {
				e.Steps = append(e.Steps, Step{
					b.to.Role == constructor, b.to.Role == method, b.to.Role == field, b.to.Class, b.to.Name, b.to.Result, b.to.TypeArguments,
					o.Literals, o.Results, o.Error != "", o.Panics,
				})
			}
		}
		t.examples = append(t.examples, e)
	}
	return nil
}
