package search

// This file deals with code that sends HTTP requests: it finds replies that the code can use, and
// passes over the inputs that would only show how clients treat a malformed address or header.

import (
	"context"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// provideReplies looks for the body with which the sides get furthest, and tries failures around that.
// A body of another form is compared only if the original refuses it, since the other side may well do so.
func (s *search) provideReplies(ctx context.Context, base gen.Input) error {
	const forBoth = 1000
	s.found.ParsesWorld = true
	best := base
	bestDepth := -1
	for _, text := range s.generator.Documents(s.code.Text + s.code.OtherText) {
		if base.World.Replies != nil {
			break
		}
		in := base.WithReplies(protocol.Reply{Status: http.StatusOK, Body: text})
		t, err := s.pair.try(ctx, s.subject, in, generatedEffort)
		if err != nil {
			return err
		}
		depth := 0
		if t.isCompared() && succeeds(t.original) {
			depth = 1 + len(t.original.Signal.Branches)
			if succeeds(t.other) {
				depth += forBoth
			}
		}
		if depth > bestDepth {
			best = in
			bestDepth = depth
		}
	}
	refused, err := s.refusedReplies(ctx, best)
	if err != nil {
		return err
	}
	inputs := slices.Concat([]gen.Input{best}, s.limitedForProgram(s.generator.Failures(best)))
	if err := s.runInWorld(ctx, inputs, nil); err != nil {
		return err
	}
	// They are no start for other inputs, which the original might take by accident.
	for _, in := range refused {
		t, err := s.pair.try(ctx, s.subject, in, generatedEffort)
		if err != nil {
			return err
		}
		t.isDeadEnd = true
		s.file(t, wide, 0)
	}
	return nil
}

// refusedReplies returns the inputs with a spoiled reply that the original refuses on purpose.
// If that sends more requests for it, as for further pages, it has taken the reply and failed for another reason.
func (s *search) refusedReplies(ctx context.Context, base gen.Input) ([]gen.Input, error) {
	usual, err := s.pair.Original.run(ctx, s.pair.normalized(base), quickRun)
	if err != nil {
		return nil, err
	}
	var refused []gen.Input
	for _, in := range gen.WithSpoiledReply(base) {
		r, err := s.pair.Original.run(ctx, s.pair.normalized(in), quickRun)
		if err != nil {
			return nil, err
		}
		isRefused := r.Fault == nil && r.last().FailedWith(protocol.Raised) && len(r.Sent) <= len(usual.Sent)
		if isRefused && s.corpus.markTried(in) {
			refused = append(refused, in)
		}
	}
	return refused, nil
}

var (
	// plainAddress matches a URL that every client reads alike, and to which a path can be added.
	plainAddress = regexp.MustCompile(`^https?://[a-z][a-z0-9]*([.-][a-z][a-z0-9]*)*(:[1-9]\d{3})?(/\w[\w.-]*)*/?$`)
	plainHeader  = regexp.MustCompile(`^[!-~]([ -~]*[!-~])?$`)
)

// oddAddresses returns the texts of an input that seem to be URLs and are no plain ones, if a side has sent a request.
func oddAddresses(t trial) []string {
	if len(t.original.Sent)+len(t.other.Sent) == 0 {
		return nil
	}
	var odd []string
	for _, v := range t.input.Values() {
		isAddress := strings.Contains(v.Text, ":/") || strings.Contains(strings.ToLower(v.Text), "http")
		// One that is sent as it is, within a query or a body, is only data.
		isTarget := func(r protocol.SentRequest) bool {
			host := hostOf(r)
			return !plainAddress.MatchString("http://"+host) || strings.Contains(strings.ToLower(v.Text), host)
		}
		sent := slices.Concat(t.original.Sent, t.other.Sent)
		isUsed := !reachSameHosts(t) || slices.ContainsFunc(sent, isTarget)
		if v.Is(value.String, value.URL) && isAddress && isUsed && !plainAddress.MatchString(v.Text) {
			odd = append(odd, v.Text)
		}
	}
	return odd
}

func hostOf(r protocol.SentRequest) string {
	_, rest, _ := strings.Cut(r.URL, "://")
	host, _, _ := strings.Cut(rest, "/")
	return host
}

// reachSameHosts reports whether the sides have sent their first requests to one host.
func reachSameHosts(t trial) bool {
	ours, theirs := t.original.Sent, t.other.Sent
	return len(ours) > 0 && len(theirs) > 0 && hostOf(ours[0]) == hostOf(theirs[0])
}

// hasOddHeader reports whether a side has sent a header that clients may refuse, trim or encode in their own ways.
func hasOddHeader(t trial) bool {
	if len(t.original.Sent)+len(t.other.Sent) == 0 {
		return false
	}
	// One client may have trimmed what the other has refused to send.
	var trimmed []string
	for _, v := range t.input.Values() {
		if text := strings.TrimSpace(v.Text); v.Is(value.String) && text != "" && strings.ContainsAny(v.Text, "\r\n") {
			trimmed = append(trimmed, text)
		}
	}
	isOdd := func(text string) bool {
		hasEnd := func(end string) bool { return strings.HasSuffix(text, end) }
		return !plainHeader.MatchString(text) || len(t.other.Sent) == 0 && slices.ContainsFunc(trimmed, hasEnd)
	}
	for _, request := range slices.Concat(t.original.Sent, t.other.Sent) {
		for _, texts := range request.Headers {
			if slices.ContainsFunc(texts, isOdd) {
				return true
			}
		}
	}
	return false
}
