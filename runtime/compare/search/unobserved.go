package search

// This file names the effects that are not compared. Any of them keeps the verdict from passed.

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
)

// unobservedEffects says what the code does in each kind of use that is not compared.
var unobservedEffects = map[protocol.UseKind]string{
	protocol.UsesNetwork:  "uses the network",
	protocol.Listens:      "listens on a port",
	protocol.StartsOther:  "starts another program",
	protocol.UsesDatabase: "uses a database driver",
	protocol.ReadsFile:    "reads outside the folder that it runs in",
	protocol.WritesFile:   "writes outside the folder that it runs in",
}

// IsUnobserved reports whether a use is an effect that is not compared.
func IsUnobserved(use protocol.Use) bool {
	return unobservedEffects[use.Kind] != "" && !use.IsInFolder()
}

// MayBeHindered reports whether a side has done what is not compared, and what the sandbox may have kept it from
// doing. A file that is not found hinders only a side that fails then, and that alone has looked for it: else the
// sides differ on any machine that lacks the file.
func MayBeHindered(uses []protocol.Use, hasFailed bool, opposite []protocol.Use) bool {
	return slices.ContainsFunc(uses, func(use protocol.Use) bool {
		if use.Kind == protocol.ReadsFile && (!hasFailed || slices.Contains(opposite, use)) {
			return false
		}
		return IsUnobserved(use)
	})
}

// hasUnobserved reports whether the sandbox may have hindered a side.
// A port that alone starts a program is not excused, as that may be the original.
func (t trial) hasUnobserved() bool {
	ours := t.original.Signal.Uses
	startsOther := func(use protocol.Use) bool { return use.Kind == protocol.StartsOther }
	theirs := slices.DeleteFunc(slices.Clone(t.other.Signal.Uses), startsOther)
	return MayBeHindered(ours, t.original.HasFailed(), theirs) || MayBeHindered(theirs, t.other.HasFailed(), ours)
}

// noteUnobserved names each kind of effect among the sides' uses that is not compared.
func (s *search) noteUnobserved(original, other []protocol.Use) {
	for side, uses := range [][]protocol.Use{original, other} {
		for _, use := range uses {
			if !IsUnobserved(use) || slices.Contains(s.unobserved, use.Kind) {
				continue
			}
			s.unobserved = append(s.unobserved, use.Kind)
			s.found.Unobserved = append(s.found.Unobserved, DescribeUnobserved(side, use))
		}
	}
}

// noteLoadingUses names what the sides have done while they loaded, and is not compared.
// No input has begun by then, so the only files that they can find are their projects'.
func (s *search) noteLoadingUses() {
	original := s.pair.Original.API().Uses
	other := s.pair.Other.API().Uses
	s.noteUnobserved(original, other)
	isNotProvided := func(use protocol.Use) bool {
		isData := use.Kind == protocol.ReadsFile && len(s.pair.ProjectFiles(use.Name)) > 0
		return use.IsInFolder() && use.Name != "." && !isData
	}
	for side, uses := range [][]protocol.Use{original, other} {
		if i := slices.IndexFunc(uses, isNotProvided); i >= 0 {
			s.found.Unobserved = append(s.found.Unobserved, DescribeUse(side, "uses a file while it loads", uses[i]))
			return
		}
	}
}

// DescribeUnobserved names an effect of the original, which is side 0, or of the other. It is "" if that is compared.
func DescribeUnobserved(side int, use protocol.Use) string {
	if !IsUnobserved(use) {
		return ""
	}
	return DescribeUse(side, unobservedEffects[use.Kind], use)
}

// DescribeUse says that what a side does in a use is not compared.
func DescribeUse(side int, deed string, use protocol.Use) string {
	const maxNameShown = 60
	text := [...]string{"the original ", "the other "}[side] + deed
	if use.Name != "" {
		text += " (" + record.OneLine(use.Name, maxNameShown) + ")"
	}
	return text + ", which is not compared"
}

// plainPath matches one that means the same to every language and on every machine.
var plainPath = regexp.MustCompile(`^\.?[\pL\d_][\pL\d_ .@+-]{0,60}(/\.?[\pL\d_][\pL\d_ .@+-]{0,60}){0,4}$`)

// oddPaths returns the texts of an input that a side seems to have used in the path of a file, and that are no plain
// one. A generated input with those would only show how libraries read "a/", or what the sandbox allows.
func oddPaths(t trial) []string {
	var odd []string
	for _, use := range t.uses() {
		if !use.IsOfFile() {
			continue
		}
		for _, v := range t.input.Values() {
			if v.Is(value.String, value.Path) && isOddPartOf(v.Text, use) && !slices.Contains(odd, v.Text) {
				odd = append(odd, v.Text)
			}
		}
	}
	return odd
}

func isOddPartOf(text string, use protocol.Use) bool {
	if plainPath.MatchString(text) && strings.TrimSpace(text) == text {
		return false
	}
	clean := path.Clean(text)
	isPart := strings.Contains(use.Name, strings.Trim(clean, "/")) && clean != "."
	// The code may only have got as far as one of its folders.
	isPart = isPart || strings.HasPrefix(clean, strings.TrimSuffix(use.Name, "/")+"/")
	// An empty text, a dot or a step upwards leaves no trace of itself.
	mayVanish := clean == "." || strings.Contains(text, "..") || strings.HasPrefix(text, "~")
	return isPart || mayVanish && !plainPath.MatchString(use.Name) || strings.Contains(text, "\x00")
}

// readsUnseenClock reports whether a difference is only due to a library that has the real time,
// on a side whose own code does not read the clock. The sides then agree at the real time.
func (s *search) readsUnseenClock(ctx context.Context, t trial) (bool, error) {
	ours := protocol.HasUse(t.original.Signal.Uses, protocol.UsesClock)
	if ours == protocol.HasUse(t.other.Signal.Uses, protocol.UsesClock) {
		return false, nil
	}
	// A port that ignores the time agrees at one that is close to it too.
	const year = 365 * 24 * time.Hour
	for _, shift := range []time.Duration{0, year / 12} {
		again, err := s.pair.try(ctx, s.subject, t.input.AtTime(time.Now().Add(shift)), confirmEffort)
		if err != nil || again.hasAgreed() != (shift == 0) {
			return false, err
		}
	}
	s.addCaveat(s.subject.Title() + ": one side reads the clock through a library, so other times are not compared")
	return true, nil
}
