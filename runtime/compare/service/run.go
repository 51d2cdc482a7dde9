package service

// This file holds a run, which is one sequence with the responses of both sides, and files what it shows.

import (
	"context"
	"fmt"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/record"
)

// A step is one request of a run.
type step struct {
	Request
	route *route
	// draft is what it was made from, if it was generated.
	draft  draft
	oddity oddity
	// asksOperands says that the sides report those of their comparisons.
	asksOperands bool
}

// A run is one sequence. A side has fewer responses than it has steps if its process has ended.
type run struct {
	env             map[string]string
	steps           []step
	original, other []response
	phase           *record.Phase
	// verdicts are set once it has been examined.
	verdicts []verdict
	// otherSilent says why the other side has not started.
	otherSilent string

	// line and isEdge are those of a case.
	line   int
	isEdge bool
}

func (r *run) sequence() Sequence {
	sequence := Sequence{Env: r.env}
	for _, st := range r.steps {
		sequence.Requests = append(sequence.Requests, st.Request)
	}
	return sequence
}

func (st step) detail() protocol.Detail {
	if st.asksOperands {
		return protocol.WithOperands
	}
	return protocol.NoDetail
}

// isDropped reports whether the original has crashed on a step, so that there is nothing to compare with.
func (s *searcher) isDropped(r *run, i int) bool {
	res := r.original[i]
	return res.status == 0 || res.isServerError() && !s.isOwn(r.steps[i].Request, res)
}

// replayOriginal sends a run's requests to a new process of the original, and returns its responses.
func (s *searcher) replayOriginal(ctx context.Context, r *run) ([]response, error) {
	session, err := s.Original.open(ctx, s.Files, r.env)
	if err != nil {
		return nil, err
	}
	for i := 0; err == nil && i < len(r.steps) && !session.hasEnded(); i++ {
		_, err = session.send(ctx, r.steps[i].Request, protocol.NoDetail)
	}
	return session.responses, err
}

// replayOther gives a run, if there is one, the responses of the other side. That is not sent what is dropped.
func (s *searcher) replayOther(ctx context.Context, r *run) error {
	if r == nil {
		return nil
	}
	session, err := s.Other.open(ctx, s.Files, r.env)
	if err != nil {
		return err
	}
	return s.sendOther(ctx, session, r)
}

func (s *searcher) sendOther(ctx context.Context, session *session, r *run) (err error) {
	if !session.listens() {
		r.otherSilent = session.whySilent()
	}
	for i := 0; err == nil && i < len(r.original) && !session.hasEnded(); i++ {
		if s.isDropped(r, i) {
			session.responses = append(session.responses, response{})
		} else {
			_, err = session.send(ctx, r.steps[i].Request, r.steps[i].detail())
		}
	}
	r.other = session.responses
	return err
}

// rerun gives a run the responses of new processes of both sides.
func (s *searcher) rerun(ctx context.Context, r *run) error {
	var other *session
	err := together(
		func() (err error) {
			r.original, err = s.replayOriginal(ctx, r)
			return err
		},
		func() (err error) {
			other, err = s.Other.open(ctx, s.Files, r.env)
			return err
		})
	if err != nil {
		return err
	}
	return s.sendOther(ctx, other, r)
}

// examine counts what a run shows, and makes witnesses of its differences.
func (s *searcher) examine(ctx context.Context, r *run) error {
	verdicts := s.judge(r)
	// What seems a difference may be noise, or rest on it.
	if last := lastNew(verdicts, r); last >= 0 {
		if err := s.learnNoise(ctx, r, last); err != nil {
			return err
		}
		verdicts = s.judge(r)
	}
	for i, v := range verdicts {
		s.count(r, i, v)
	}
	r.verdicts = verdicts
	s.runs = append(s.runs, r)
	if r.otherSilent != "" {
		const format = "with the variables %s, only the original starts; the other %s"
		s.addCaveat(fmt.Sprintf(format, textsValue(r.env), r.otherSilent))
	}
	if r.line > 0 && len(r.original) == 0 {
		s.addCaveat(fmt.Sprintf("line %d of the cases is not compared: the original does not start", r.line))
	}
	for i, v := range verdicts {
		if v.difference == nil || !r.steps[i].route.wants(v.severity) {
			continue
		}
		if s.isLate() && s.fails() {
			r.steps[i].route.isUnsettled = true
		} else if err := s.settle(ctx, r, i, v); err != nil {
			return err
		}
	}
	return nil
}

// lastNew returns the last step with a difference of which its route has no witness, or -1.
func lastNew(verdicts []verdict, r *run) int {
	for i, v := range slices.Backward(verdicts) {
		if v.difference != nil && r.steps[i].route.wants(v.severity) {
			return i
		}
	}
	return -1
}

func (s *searcher) addCaveat(text string) {
	s.stray.found.Caveats = addNew(s.stray.found.Caveats, text)
}

// count adds one step of a run to the findings of its route.
func (s *searcher) count(r *run, i int, v verdict) {
	st := r.steps[i]
	found := &st.route.found
	ours := r.original[i]
	r.phase.Inputs++
	r.phase.Branches += s.Original.cover(ours)
	if v.isDropped {
		found.Dropped++
		found.Obstacle = fmt.Sprintf("the original fails on it, as on %s (it %s)", st.summary(), ours)
		if r.line > 0 {
			const format = "request %d on line %d of the cases is not compared: the original %s"
			s.addCaveat(fmt.Sprintf(format, i+1, r.line, ours))
		}
		return
	}
	theirs := r.other[i]
	r.phase.Branches += s.Other.cover(theirs)
	s.noteUses(ours.signal.Uses, theirs.signal.Uses)
	s.learnFrom(st, ours, theirs, otherSide)
	switch {
	case v.isAccepted:
		found.Accepted++
	case v.difference != nil:
		found.Differed++
	case ours.succeeds():
		found.Agreed++
		found.IsMeaningful = true
		st.route.overflowsByDesign = st.route.overflowsByDesign || ours.signal.LeftRange()
		for f, given := range st.draft.values {
			if !slices.Contains(st.route.agreedKinds[f], given.Kind) {
				st.route.agreedKinds[f] = append(st.route.agreedKinds[f], given.Kind)
			}
		}
	default:
		found.Agreed++
		const format = "both sides refuse every request for it, as %s (the original %s)"
		found.Obstacle = fmt.Sprintf(format, st.summary(), ours)
	}
}

// cover adds the branches of a response to those that a side has taken, and returns how many are new.
func (s *Side) cover(res response) int {
	before := len(s.Taken)
	for site := range res.signal.Taken() {
		s.Taken[site] = true
	}
	return len(s.Taken) - before
}

// summary returns a request in a few words.
func (r Request) summary() string {
	const maxShown = 160
	text := r.Method + " " + r.Path
	if body := r.bodyText(); body != "" {
		text += " " + body
	}
	return record.OneLine(text, maxShown)
}
