package search

// The phase in this file runs the other side with other regional settings. A port may
// print a decimal comma or a local time where the original does not depend on the machine.

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
)

// abroad has a decimal comma and a dotless i, and a zone west of UTC with half hours and summer time.
var abroad = protocol.Locale{Language: "tr_TR", Zone: "America/St_Johns"}

const (
	maxAbroadWork = 1500
	// maxAbroadTries bounds the differences that are looked into. The original may depend on the settings too.
	maxAbroadTries = 2
)

// waitForFinish keeps what the search needs abroad. New settings take a new process, which all searches share.
func (s *search) waitForFinish() {
	var trials []trial
	work := 0.0
	for _, t := range slices.Concat(s.corpus.novel, s.corpus.agreed) {
		if s.pair.hasLoadingVariable(t.input) || t.original.InFolder != s.pair.Original.folder.isUsed {
			continue
		}
		if dependsOnEncoding(t) {
			continue
		}
		if work += t.work(); work > maxAbroadWork*s.share() && len(trials) > 0 {
			break
		}
		trials = append(trials, t)
	}
	rest := &search{pair: s.pair, task: s.task, subject: s.subject, found: s.found, corpus: corpus{agreed: trials}}
	rest.folder = s.pair.Original.folder
	s.pair.unfinished = append(s.pair.unfinished, rest)
}

// dependsOnEncoding reports whether a trial has a name beyond ASCII among its files, arguments or variables.
// A runtime reads those by the locale, and falls back to ASCII if the machine does not have that.
func dependsOnEncoding(t trial) bool {
	names := slices.Concat(t.input.World.Argv, slices.Collect(maps.Values(t.input.World.Env)))
	for _, use := range t.uses() {
		names = append(names, use.Name)
	}
	return strings.ContainsFunc(strings.Join(names, ""), func(r rune) bool { return r > unicode.MaxASCII })
}

// Finish runs the last phase of every search so far, and adds to their findings.
func (p *Pair) Finish(ctx context.Context) error {
	if err := p.runModuleSequences(ctx); err != nil {
		return err
	}
	for len(p.unfinished) > 0 {
		s := p.unfinished[0]
		p.unfinished = p.unfinished[1:]
		p.useFolder(s.folder)
		s.enter("another locale")
		if err := s.runAbroad(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (s *search) runAbroad(ctx context.Context) error {
	trials := s.corpus.agreed
	var requests []protocol.Input
	for _, t := range trials {
		requests = append(requests, t.request)
	}
	options := protocol.Options{Budget: protocol.Unlimited, Timeout: confirmTimeout, Locale: abroad, StopsAtFault: true}
	observations, err := s.pair.Other.Run(ctx, requests, options)
	s.phase.Inputs += len(observations)
	tries := 0
	for i := 0; i < len(observations) && err == nil && tries < maxAbroadTries && !s.found.Fails(); i++ {
		t := trials[i]
		t.Comparison = t.compareReplay(s.subject.Matcher.Fresh(), observations[i])
		if t.Difference != nil && !t.Difference.IsMinor {
			tries++
			err = s.confirmAbroad(ctx, t)
		}
	}
	return err
}

// confirmAbroad makes a witness of a difference if the original gives abroad what it gave at home.
func (s *search) confirmAbroad(ctx context.Context, home trial) error {
	s.pair.locale = abroad
	defer func() { s.pair.locale = protocol.Locale{} }()
	t, isReal, err := s.pair.confirm(ctx, s.subject, home)
	if err != nil || !isReal || !match.Repeats(home.original.Observation, t.original.Observation) {
		return err
	}
	t.Difference.Text += fmt.Sprintf(", in the locale %s and the time zone %s", abroad.Language, abroad.Zone)
	s.addWitness(t, failing)
	s.phase.Witnesses++
	return nil
}
