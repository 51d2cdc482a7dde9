package compare

// This file decides in which order the subjects are searched. Each search leaves objects, getters and results
// for those after it, so constructors come first, and what takes apart another function's result comes late.
// A subject that the verdict does not rest on is searched only if its objects are needed, and only briefly.

import (
	"context"
	"regexp"
	"slices"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
)

// The stages of a schedule, in order.
const (
	constructorStage = iota
	getterStage
	mutatorStage
	makerStage
	usualStage
	readerStage
	moduleStateStage
)

// readerName matches a function that is likely to take what another returns.
var readerName = regexp.MustCompile(`^(is|check|valid|un)|decode|decrypt|parse|from`)

func stageOf(s *subject) int {
	c := s.Callable
	takesList := func(p value.Param) bool { return p.Type.Kind == value.List }
	switch {
	case c == nil, c.Role == protocol.Constructor:
		return constructorStage
	case s.MayBeGetter() && s.Makes == "":
		return getterStage
	case s.IsBound() && !c.HasResult && !slices.ContainsFunc(c.Params, takesList):
		return mutatorStage
	case s.Makes != "":
		return makerStage
	case !s.IsBound() && !c.HasResult:
		return moduleStateStage
	case !c.HasResult, readerName.MatchString(value.Fold(c.Name)):
		return readerStage
	}
	return usualStage
}

// A schedule is the searching of one comparison's subjects.
type schedule struct {
	*comparison
	// subjects are those that have a counterpart, by stage.
	subjects []*subject
	// task holds what all searches have in common.
	task       search.Task
	isStarted  map[*subject]bool
	isDone     map[*subject]bool
	postponed  []*subject
	count, all int // of the wanted subjects: those that are finished, and all
}

// A few subjects get the usual counts each. More have to share them, down to a limit.
const (
	fullShares = 4
	minShare   = 0.15
)

// shareOf returns the part of the usual counts that a subject gets. What the
// members of a class get less is for the sequences, in which they are all called again.
func (q *schedule) shareOf(s *subject) float64 {
	const ofMember = 0.4
	share := min(1, fullShares/float64(max(1, q.all)))
	if s.isConstructor() || s.members == nil && s.UsedOn() != "" {
		share *= ofMember
	}
	return max(minShare, share)
}

// searchAll searches the subjects that have a counterpart, and returns those for sequences of calls that it has added.
func (c *comparison) searchAll(ctx context.Context, subjects []*subject) ([]*subject, error) {
	q := &schedule{comparison: c, isStarted: map[*subject]bool{}, isDone: map[*subject]bool{}}
	for _, s := range subjects {
		if s.Bug == nil && (s.Domains != nil || s.IsProgram()) {
			q.subjects = append(q.subjects, s)
		}
	}
	slices.SortStableFunc(q.subjects, func(a, b *subject) int { return stageOf(a) - stageOf(b) })
	wanted := q.where(func(s *subject) bool { return s.IsWanted })
	q.all = len(wanted)
	q.task = c.commonTask(len(wanted))
	var needed []string
	for _, s := range wanted {
		needed = append(needed, s.Needs()...)
	}

	for _, s := range q.subjects {
		if s.IsWanted || stageOf(s) == mutatorStage && slices.Contains(needed, s.Class) {
			if err := q.search(ctx, s); err != nil {
				return nil, err
			}
		}
	}
	if err := q.searchLookAlikes(ctx, subjects); err != nil {
		return nil, err
	}
	if err := q.searchPostponed(ctx); err != nil {
		return nil, err
	}
	sequences := q.sequences()
	for _, s := range sequences {
		if err := q.searchNow(ctx, s, q.task); err != nil {
			return nil, err
		}
	}
	return sequences, c.pair.Finish(ctx)
}

func (q *schedule) where(test func(*subject) bool) []*subject {
	return slices.DeleteFunc(slices.Clone(q.subjects), func(s *subject) bool { return !test(s) })
}

// search searches a subject once, after those that make the objects which it takes.
func (q *schedule) search(ctx context.Context, s *subject) error {
	if q.isStarted[s] || q.task.SeedsOnly && s.seeds == nil && !s.IsProgram() {
		return nil
	}
	q.isStarted[s] = true
	if err := q.prepare(ctx, s); err != nil {
		return err
	}
	task := q.task
	if !s.IsWanted {
		task.Depth = search.Scouting
	} else if !task.SeedsOnly {
		task.HasPendingGetters = func(class string) bool { return len(q.pendingGetters(class)) > 0 }
	}
	err := q.searchNow(ctx, s, task)
	q.isDone[s] = true
	if s.found.Awaited != nil || s.hasOnlyFailed() && !task.SeedsOnly {
		q.postponed = append(q.postponed, s)
		return err
	}
	if s.IsWanted {
		q.count++
	}
	if s.isGetter() {
		q.addGetter(s)
	}
	return err
}

// hasOnlyFailed reports whether a subject that should have a result has had none.
// It may need an object that others have changed, or what another returns.
func (s *subject) hasOnlyFailed() bool {
	hasResult := s.MayBeGetter() || s.Callable != nil && s.Callable.HasResult && !s.isConstructor()
	return s.IsWanted && hasResult && s.Bug == nil && !s.found.IsMeaningful && len(s.found.Witnesses) == 0
}

// prepare makes the objects that a subject takes. A method that makes
// another class's, as a builder's last does, comes after those that change its own.
func (q *schedule) prepare(ctx context.Context, s *subject) error {
	for _, class := range s.Needs() {
		if err := q.makeObjects(ctx, class); err != nil {
			return err
		}
	}
	if !s.IsBound() || s.Makes == "" || s.Makes == s.Class {
		return nil
	}
	isChange := func(m *subject) bool {
		return m.IsBound() && m.Class == s.Class && (m.Makes == m.Class || stageOf(m) == mutatorStage)
	}
	for _, change := range q.where(isChange) {
		if err := q.search(ctx, change); err != nil {
			return err
		}
	}
	return nil
}

// makeObjects searches what is declared to make a class's objects until there are some, and then what may.
// If the class is not one of the original's, it is an interface, and any constructor may do.
func (q *schedule) makeObjects(ctx context.Context, class string) error {
	isClass := slices.ContainsFunc(q.subjects, func(s *subject) bool { return s.Class == class || s.Makes == class })
	isDeclared := func(s *subject) bool { return s.Makes == class && s.Class != class }
	isPossible := func(s *subject) bool {
		return isClass && s.Makes == "" && stageOf(s) > makerStage && s.Needs() == nil
	}
	makers := slices.Concat(q.where(isDeclared), q.where(isPossible))
	for _, s := range q.where(func(s *subject) bool { return stageOf(s) == constructorStage }) {
		if s.Class == class || !isClass {
			if err := q.search(ctx, s); err != nil {
				return err
			}
		}
	}
	for i := 0; i < len(makers) && !q.pair.HasObjects(class); i++ {
		if err := q.search(ctx, makers[i]); err != nil {
			return err
		}
	}
	return nil
}

func (q *schedule) pendingGetters(class string) []*subject {
	return q.where(func(s *subject) bool { return s.Class == class && !q.isDone[s] && s.MayBeGetter() })
}

// isGetter reports whether a member has been seen to give the same plain value on both sides.
func (s *subject) isGetter() bool {
	isPlain := s.found.IsMeaningful && !s.found.HasOtherForms && len(s.Matcher.Skipped) == 0
	isSure := s.Guess == "" || s.found.ConfirmsPairing
	return s.MayBeGetter() && isPlain && isSure && s.found.Differed+s.found.Accepted == 0 && s.Bug == nil
}

func (q *schedule) addGetter(s *subject) {
	for _, c := range append([]*comparison{q.comparison}, q.helpers...) {
		c.pair.AddGetter(s.Subject)
	}
}

// searchPostponed searches again, from the start, the subjects that had getters or objects to come.
func (q *schedule) searchPostponed(ctx context.Context) error {
	for _, s := range q.postponed {
		for _, class := range s.found.Awaited {
			for _, getter := range q.pendingGetters(class) {
				if err := q.search(ctx, getter); err != nil {
					return err
				}
			}
		}
		s.Subject = s.Clone()
		s.found = search.Findings{}
		if err := q.searchNow(ctx, s, q.task); err != nil {
			return err
		}
		q.count++
	}
	return nil
}

// sequences returns a subject for the sequences of calls on the objects of each class that has a wanted member.
func (q *schedule) sequences() []*subject {
	var all []*subject
	for _, member := range q.subjects {
		class := member.UsedOn()
		isOfClass := func(s *subject) bool { return s.Class == class }
		if !member.IsWanted || class == "" || slices.ContainsFunc(all, isOfClass) {
			continue
		}
		makers := q.where(func(s *subject) bool { return q.mayBegin(s, class) })
		members := q.where(func(s *subject) bool { return s.UsedOn() == class && q.mayFollow(s) })
		if len(makers) == 0 || !slices.ContainsFunc(members, func(s *subject) bool { return s.IsWanted }) {
			continue
		}
		s := &subject{Subject: match.Sequences(class, pairedOf(makers), pairedOf(members)), members: members}
		s.callers = slices.Concat(makers, members)
		s.module = member.module
		s.takeSequences(q.seeds)
		if s.seeds != nil || !q.task.SeedsOnly {
			all = append(all, s)
		}
	}
	return all
}

func pairedOf(subjects []*subject) []*match.Subject {
	var paired []*match.Subject
	for _, s := range subjects {
		paired = append(paired, s.Subject)
	}
	return paired
}

// mayBegin reports whether a sequence on a class's object may begin with a subject's call.
func (q *schedule) mayBegin(s *subject, class string) bool {
	beginsSeed := func(seed search.Seed) bool {
		calls := seed.Input.Calls
		isSecond := func(m *subject) bool { return m.Callable == calls[1].Callable && m.UsedOn() == class }
		return len(calls) > 1 && calls[0].Callable == s.Callable && !calls[1].IsIndependent() &&
			slices.ContainsFunc(q.subjects, isSecond)
	}
	return slices.Contains(s.found.Made, class) && s.UsedOn() != class || slices.ContainsFunc(q.seeds, beginsSeed)
}

// mayFollow reports whether a member is called in sequences. One that is known to differ would hide the rest.
// One that is not wanted is called only to change the object, or to show what a wanted one has changed.
func (q *schedule) mayFollow(s *subject) bool {
	needsObserver := func(w *subject) bool { return w.IsWanted && w.Class == s.Class && stageOf(w) == mutatorStage }
	switch {
	case q.task.SeedsOnly:
		return true
	case s.Bug != nil, s.found.Fails(), s.found.Differed+s.found.Accepted > 0 && s.found.Agreed == 0:
		return false
	}
	return s.IsWanted || s.IsBound() && !s.MayBeGetter() || slices.ContainsFunc(q.subjects, needsObserver)
}
