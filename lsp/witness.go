package lsp

// This file has the code actions on the result of a comparison: accepting a difference, and writing an adapter.

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"vouch/runtime/actions"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// missingReason stands in for the reason where the editor cannot ask for one. Every verdict shows it until the user
// has replaced it.
const missingReason = "TODO: say why this is deliberate"

// maxLabel bounds the characters that tell apart the offers for several witnesses.
const maxLabel = 100

// A shownWitness is a witness that has a diagnostic.
type shownWitness struct {
	record.Witness
	run    string
	number int // in the run's report, from 1
	// fix, if set, is the request that has the model repair the port.
	fix *record.Request
}

// offerFix covers the first witness at the cursor. The checks of the fix find any others.
func (s *server) offerFix(c cursor) []offer {
	for _, w := range s.witnesses[c.path] {
		if w.fix != nil && w.isAt(c) {
			return []offer{{quickFix, "Fix this difference", commandStart, *w.fix}}
		}
	}
	return nil
}

func (w shownWitness) isAt(c cursor) bool {
	line := lineIndex(w.Line)
	return c.Range.Start.Line <= line && line <= c.Range.End.Line
}

// offerAccept covers the witnesses at the cursor. Each title says how much it accepts, if there are several.
func (s *server) offerAccept(c cursor) []offer {
	var offers []offer
	var scopes []string
	for _, w := range s.witnesses[c.path] {
		scope := runs.DifferenceOf(w.Witness).Scope()
		if !w.isAt(c) || slices.Contains(scopes, scope) {
			continue
		}
		scopes = append(scopes, scope)
		argument := runArgument{Run: w.run, Witness: w.number, Scope: sanitize(scope)}
		offers = append(offers, offer{quickFix, "Accept this difference", commandAccept, argument})
	}
	if len(offers) > 1 {
		for i, scope := range scopes {
			labelled(offers[i:i+1], sanitize(record.OneLine(scope, maxLabel)))
		}
	}
	return offers
}

// accept records a witness's kind of difference. Without a reason it opens the file, for the user to write one.
func (s *server) accept(a runArgument) error {
	id, err := runs.Find(a.Run)
	if err != nil {
		return err
	}
	why := strings.TrimSpace(a.Text)
	s.background(func() {
		engine := &runs.Engine{Recipes: s.recipes, Editor: s}
		entry, err := engine.Accept(s.ctx, id, runs.Acceptance{Witness: a.Witness, Why: cmp.Or(why, missingReason)})
		if err != nil {
			s.showMessage(protocol.MessageTypeError, err.Error())
			return
		}
		s.hideAccepted(id, entry)
		message := "accepted " + entry.Scope()
		if why == "" {
			s.showDocument(s.ctx, entry.Path)
			message += ". Write the reason in " + filepath.Base(entry.Path)
		}
		s.showMessage(protocol.MessageTypeInfo, message)
	})
	return nil
}

// hideAccepted withdraws the diagnostics of a run's witnesses that are of an accepted kind.
func (s *server) hideAccepted(id string, entry runs.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for path, witnesses := range s.witnesses {
		s.witnesses[path] = slices.DeleteFunc(witnesses, func(w shownWitness) bool {
			return w.run == id && runs.DifferenceOf(w.Witness).Scope() == entry.Scope()
		})
		if len(s.witnesses[path]) < len(witnesses) {
			s.publish(path)
		}
	}
}

// trackComparison remembers whether the latest comparison with a file or folder may need an adapter.
// The caller holds s.mu.
func (s *server) trackComparison(run record.Run) {
	if s.recipes.View(run).OffersAdapter() {
		s.adaptable[run.Request.Other] = run.ID
	} else {
		delete(s.adaptable, run.Request.Other)
	}
}

// offerAdapter covers the latest comparison whose other side is the file, or the nearest folder around it.
func (s *server) offerAdapter(c cursor) []offer {
	for _, other := range slices.Backward(slices.Sorted(maps.Keys(s.adaptable))) {
		if c.path == other || strings.HasPrefix(c.path, other+string(filepath.Separator)) {
			return asCodeActions(s.adaptable[other], runs.ControlAdapt.Offer())
		}
	}
	return nil
}

// adapt starts a run that writes an adapter for a comparison.
func (s *server) adapt(a runArgument) error {
	id, err := runs.Find(a.Run)
	if err != nil {
		return err
	}
	path := ""
	for other, comparison := range s.adaptable {
		if comparison == id {
			path = other
		}
	}
	s.startTask("writing an adapter", path, func(ctx context.Context, e *runs.Engine) (record.Run, error) {
		return actions.StartAdapter(ctx, e, id)
	})
	return nil
}
