package compare

// This file finds the counterparts that have another name altogether, by what they do.

import (
	"context"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
)

// So many candidates are tried for one subject, and for all of them together.
const (
	maxCandidates    = 3
	maxAllCandidates = 24
)

// searchLookAlikes searches those of the unmatched subjects that agree with something which the other side has left.
func (q *schedule) searchLookAlikes(ctx context.Context, subjects []*subject) error {
	left := maxAllCandidates
	for _, s := range subjects {
		if !s.IsWanted || s.Unmatched == "" || s.Bug != nil || q.task.SeedsOnly {
			continue
		}
		candidates := firstN(q.paired.Candidates(s.Subject), min(left, maxCandidates))
		left -= len(candidates)
		if err := q.guardSubject(s, func() error { return q.pairByBehaviour(ctx, s, candidates) }); err != nil {
			return err
		}
		if !s.IsLookAlike {
			continue
		}
		q.subjects = append(q.subjects, s)
		q.all++
		if err := q.search(ctx, s); err != nil {
			return err
		}
	}
	return nil
}

// pairByBehaviour gives a subject the candidate with which it agrees most, if that is more than by chance.
func (q *schedule) pairByBehaviour(ctx context.Context, s *subject, candidates []*protocol.Callable) error {
	var best *protocol.Callable
	bestShare := 0.0
	for _, candidate := range candidates {
		trial := &subject{Subject: q.paired.PairWith(s.Subject, candidate), module: s.module}
		trial.takeSeeds(q.seeds, false)
		task := q.task
		task.Subject = trial.Subject
		task.Seeds = trial.seeds
		task.Share = minShare
		task.Duration = 0
		task.Code = q.codeFor(trial)
		task.Depth = search.Probing
		err := q.pair.Search(ctx, task, &trial.found)
		q.paired.Unpair(s.Subject)
		if err != nil {
			return err
		}
		share := float64(trial.found.Agreed) / float64(1+trial.found.Agreed+trial.found.Differed)
		// Results that could not be compared agree with anything, unless they are objects that later calls will show.
		isShown := trial.found.IsMeaningful || trial.Callable.Makes != "" && candidate.Makes != ""
		if trial.found.ConfirmsPairing && isShown && share > bestShare {
			best = candidate
			bestShare = share
		}
	}
	if best != nil {
		s.Subject = q.paired.PairWith(s.Subject, best)
		s.otherFile, s.otherLine = q.placeOf(best)
		s.takeSeeds(q.seeds, false)
	}
	return nil
}
