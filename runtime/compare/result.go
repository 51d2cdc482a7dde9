package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/check"
	"vouch/runtime/record"
	"vouch/shell/bug"
)

// A result is what one side did with one input.
type result struct {
	outcomes []outcome // one for each call that was made; a program has one
	printed  string
	status   int    // of a program
	fault    string // why there are no outcomes
	slow     bool   // the fault is that it did not end
	newLines int
	inner    []innerCall
	took     time.Duration
}

// The budgets of a request.
const (
	quick  = "quick"  // a made-up input, which the original may give up on early
	full   = "full"   // an input that somebody wrote
	trace  = "trace"  // full, and the calls within are told, by the drivers that can
	render = "render" // full, and the values are also spelled as source
)

// crashed matches what a process prints as it dies by accident.
var crashed = regexp.MustCompile(`(?m)^(panic: runtime error.*|fatal error: .*|terminate called.*|.*Assertion .* failed.*|MemoryError.*|.*OutOfMemoryError.*)`)

// run gives the side one input. Whatever that does to the process, the next input gets a working one.
func (s *side) run(ctx context.Context, in input, budget string, timeout time.Duration) (r result, err error) {
	request := s.request(in, budget)
	if !s.resident {
		request, err = nil, s.spawn(ctx, in)
	} else if s.driver == nil {
		err = s.spawn(ctx, nil)
	}
	if stdin := ""; err == nil && s.resident {
		if s.program {
			stdin = in[0].args[0].Text
		}
		err = s.driver.rewind(stdin)
	}
	if err != nil {
		return r, err
	}
	began, failure := time.Now(), outcome{}
	err = s.driver.await(request, timeout, func(m message) bool {
		r.newLines += s.note(m)
		failure, r.outcomes, r.inner = *cmp.Or(m.Failure, &failure), m.Outcomes, m.Inner
		if m.Status != nil {
			r.status = *m.Status
		} else if s.program && len(m.Outcomes) > 0 && m.Outcomes[0].Error != "" {
			r.status = 1
		}
		return len(m.Outcomes) > 0
	})
	r.took, r.printed = time.Since(began), contents(s.driver.stdout)
	switch {
	case errors.As(err, new(*bug.Error)):
		s.stop()
		return r, cmp.Or(context.Cause(ctx), err)
	case len(r.printed) > maxOutput:
		r.fault, r.printed = errFlood.Error(), ""
	case errors.Is(err, errExited) && s.driver.process.Breach() != "":
		r.fault = "it takes " + s.driver.process.Breach()
	case errors.Is(err, errExited):
		r.status = s.driver.process.Wait()
		r.outcomes = s.exited(r.status, failure, len(in))
		if r.outcomes == nil {
			r.fault = "it crashes: " + record.Line(cmp.Or(crashed.FindString(s.driver.lastWords()), s.driver.lastWords(), fmt.Sprint("status ", r.status)), 200)
		}
	case err != nil:
		r.fault, r.slow = err.Error(), errors.Is(err, errTooSlow)
	}
	if s.measured && check.IsNative(s.file) && r.fault == "" {
		m, err := s.measureC(ctx)
		if err != nil {
			return r, err
		}
		r.newLines = s.note(m)
	}
	// After an interrupted call, what the side holds may be half done.
	if err != nil || s.program && s.language == check.Java && r.outcomes[0].OverBudget {
		s.stop()
	}
	return r, context.Cause(ctx)
}

// exited returns the outcomes of a process that has ended, or nil if it crashed.
func (s *side) exited(status int, failure outcome, calls int) []outcome {
	words := s.driver.lastWords()
	switch {
	case status > 128 || status != 0 && crashed.MatchString(words):
		return nil
	case s.program && status == 2 && strings.HasPrefix(words, "panic: "):
		return []outcome{{Error: record.Line(strings.SplitN(words, "\n", 2)[0], 200)}}
	case s.program:
		return []outcome{failure}
	case calls == 1:
		return []outcome{{Error: fmt.Sprint("exit with status ", status)}}
	}
	return nil
}

func (s *side) request(in input, budget string) []any {
	request := []any{budget}
	for _, c := range in {
		if c.callable == nil {
			for _, arg := range c.args[1].Items {
				request = append(request, arg.Text)
			}
			continue
		}
		names := []string{}
		for _, p := range c.callable.Params {
			names = append(names, p.Name)
		}
		item := []any{strconv.Itoa(c.callable.ID), names}
		for _, arg := range c.args {
			item = append(item, arg)
		}
		request = append(request, item)
	}
	return request
}
