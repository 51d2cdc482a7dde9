package service

// This file chooses the variables that the services are started with.

import (
	"context"
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	// secret is the value of each variable that seems to hold one.
	secret = "s3cret-0123456789-0123456789-012"
	// maxSettings bounds the variables that are varied, and settingLength is that of the run for each.
	maxSettings   = 6
	settingLength = 150
	// maxStartVariables bounds those that are set so that the original starts.
	maxStartVariables = 4 * maxSettings
)

// ofListening matches a variable that says where or how a server listens.
var ofListening = regexp.MustCompile(`(?i)(^|_)(port|host|hostname|addr|address|bind|listen|debug)$|` +
	`^(NODE_ENV|GIN_MODE)$`)

// secretVariable matches one that holds a secret itself, and not its file or its lifetime.
var secretVariable = regexp.MustCompile(`(?i)(token|key|secret|password)s?$`)

// startBoth starts the two sides. An original that ends is given the variables that it has looked for.
func (s *searcher) startBoth(ctx context.Context) (original, other *session, err error) {
	s.env = map[string]string{}
	for _, name := range gen.VariablesIn(s.Original.Code) {
		if secretVariable.MatchString(name) && gen.MaySet(name) {
			s.env[name] = secret
		}
	}
	for isNew := true; isNew && err == nil; {
		env := maps.Clone(s.env)
		err = together(
			func() (err error) {
				original, err = s.Original.open(ctx, s.Files, env)
				return err
			},
			func() (err error) {
				other, err = s.Other.open(ctx, s.Files, env)
				return err
			})
		if err != nil {
			break
		}
		s.noteUses(original.start.Signal.Uses, other.start.Signal.Uses)
		s.usesAtStart = slices.Concat(original.start.Signal.Uses, other.start.Signal.Uses)
		for _, name := range s.variables {
			_, isSet := s.env[name]
			mayBeNeeded := secretVariable.MatchString(name) || !original.listens() && original.start.Fault == nil
			// One that only the other side reads may well keep that from starting.
			if !isSet && mayBeNeeded && strings.Contains(s.Original.Code, name) {
				s.env[name] = settingsOf(name)[0]
			}
		}
		isNew = len(s.env) > len(env) && len(s.env) < maxStartVariables
	}
	return original, other, err
}

// settingsOf returns the values that are tried for a variable.
func settingsOf(name string) []string {
	if secretVariable.MatchString(name) {
		return []string{secret}
	}
	samples := gen.Formatted(value.String, strings.ToLower(name))
	if samples != nil && !strings.HasPrefix(samples[0].Text, "/") {
		address, _, _ := strings.Cut(samples[0].Text, "?")
		return []string{address}
	}
	return []string{"3", "true"}
}

func (s *searcher) envWith(more map[string]string) map[string]string {
	env := maps.Clone(s.env)
	maps.Copy(env, more)
	return env
}

// noteUses takes note of what the sides have used of the world.
func (s *searcher) noteUses(original, other []protocol.Use) {
	const maxUses = 200
	for side, uses := range [sideCount][]protocol.Use{originalSide: original, otherSide: other} {
		for _, use := range uses {
			isLikeIt := func(u protocol.Use) bool { return u.Kind == use.Kind && u.IsInFolder() == use.IsInFolder() }
			isFull := len(s.uses[side]) >= maxUses && slices.ContainsFunc(s.uses[side], isLikeIt)
			if isFull || slices.Contains(s.uses[side], use) {
				continue
			}
			s.uses[side] = append(s.uses[side], use)
			names := []string{use.Name}
			if use.Name == "" {
				names = gen.VariablesIn(s.Original.Code + s.Other.Code)
			}
			for _, name := range names {
				if use.Kind == protocol.UsesVariable && gen.MaySet(name) && !ofListening.MatchString(name) {
					s.variables = addNew(s.variables, name)
				}
			}
		}
	}
}

// runSettings makes a short run with another value of each variable, or without one that is otherwise set.
func (s *searcher) runSettings(ctx context.Context) error {
	if len(s.variables) > maxSettings {
		s.addCaveat("these variables are not varied: " + strings.Join(s.variables[maxSettings:], ", "))
	}
	for _, name := range firstN(s.variables, maxSettings) {
		for _, text := range settingsOf(name) {
			if s.isLate() && !s.fails() {
				s.addCaveat("there was no time to vary the variable " + name)
			}
			if !s.mayGenerate() || s.fails() {
				return nil
			}
			if err := s.runSetting(ctx, name, text); err != nil {
				return err
			}
		}
	}
	return nil
}

// runSetting makes a short run with a value of a variable, or without the variable if that is its usual value.
func (s *searcher) runSetting(ctx context.Context, name, text string) error {
	env := s.envWith(map[string]string{name: text})
	if s.env[name] == text {
		delete(env, name)
	}
	r, err := s.generate(ctx, env, settingLength, "the world")
	if err != nil {
		return err
	}
	if len(r.steps) == 0 {
		return s.compareRefusal(ctx, env)
	}
	if err := s.replayOther(ctx, r); err != nil {
		return err
	}
	return s.examine(ctx, r)
}

// compareRefusal says so if the original refuses on purpose to start with some variables, and the other side starts.
func (s *searcher) compareRefusal(ctx context.Context, env map[string]string) error {
	original, err := s.Original.open(ctx, s.Files, env)
	if err != nil || original.listens() || original.start.Fault != nil {
		return err
	}
	if outcome := original.start.Outcomes[0]; outcome.Error != nil && !outcome.FailedWith(protocol.Raised) {
		return nil
	}
	other, err := s.Other.open(ctx, s.Files, env)
	if err == nil && other.listens() {
		s.addCaveat("with the variables " + textsValue(env).String() + ", only the original refuses to start")
	}
	return err
}
