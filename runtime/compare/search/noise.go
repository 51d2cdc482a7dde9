package search

// This file keeps identifiers that are new in every run from counting as differences.

import (
	"context"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

// maxQuietTrials is how often a search looks for noise in vain before it stops looking.
const maxQuietTrials = 10

func (p *Pair) mayHaveNoise(t trial) bool {
	if t.Difference == nil || t.other.Fault != nil {
		return false
	}
	if p.isNoisy {
		return true
	}
	return p.quietTrials <= maxQuietTrials && match.HasOwnIdentifier(t.original.Observation, t.other.Observation)
}

// discountNoise compares a trial again if its sides may differ only by chance.
func (p *Pair) discountNoise(ctx context.Context, s *match.Subject, t *trial) error {
	if err := p.discountIdentifiers(ctx, s, t); err != nil {
		return err
	}
	return p.compareIfRandom(ctx, s, t)
}

// discountIdentifiers runs a trial again whose sides differ in what may be random identifiers.
// It compares them once more if the identifiers do vary on both sides.
func (p *Pair) discountIdentifiers(ctx context.Context, s *match.Subject, t *trial) error {
	if !p.mayHaveNoise(*t) {
		return nil
	}
	if p.isNoisy && match.HasTooManyIdentifiers(t.original.Observation) {
		t.Comparison = match.Comparison{}
		t.dropped = &drop{reason: "it gives too many random identifiers"}
		return nil
	}
	again, err := p.Original.run(ctx, t.input, p.originalOptions(protocol.Full))
	if err != nil {
		return err
	}
	if t.noise = match.NoiseBetween(t.original.Observation, again.Observation); t.noise == nil {
		p.quietTrials++
		return nil
	}
	p.isNoisy = true
	options := protocol.Options{Budget: protocol.Unlimited, Timeout: confirmTimeout, Locale: p.locale}
	if again, err = p.Other.runRequest(ctx, t.request, options); err != nil {
		return err
	}
	theirs := match.NoiseBetween(t.other.Observation, again.Observation)
	t.other.Observation = match.Renamed(t.other.Observation, theirs, t.noise)
	t.other.Work += t.work() + rerunWork
	t.compare(s)
	return nil
}

// rerunWork is what it costs to run an input by itself, and not in a batch.
const rerunWork = 4

// compareReplay compares with a trial's original what the other side has done on its input another time.
func (t *trial) compareReplay(m *match.Matcher, o protocol.Observation) match.Comparison {
	return m.Compare(t.input, t.bindings, t.original.Observation, match.Like(o, t.other.Observation, t.noise))
}
