package match

// This file compares the types of two errors. A port may have fewer types than its original, or more. But where
// it has one of the same name, it must use that; and one that stands for one of the original's may not also take
// some cases of another, which has a type of its own.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

var errorAffix = regexp.MustCompile(`^(.*\.)?(error|err)?(.*?)(error|exception|err)?$`)

// errorStem returns what NoFundsException, NoFundsError and ErrNoFunds have in common.
func errorStem(name string) string {
	return errorAffix.ReplaceAllString(value.Fold(name), "$3")
}

// An ErrorPair holds the types with which the original and the other side have failed on one call.
type ErrorPair struct {
	Original, Other string
	// otherAlso names what else a caller can test the other's error for, such as a sentinel that it wraps.
	otherAlso string
}

func errorPair(ours, theirs *protocol.Error) ErrorPair {
	return ErrorPair{Original: ours.Type, Other: theirs.Type, otherAlso: strings.Join(theirs.Also, " ")}
}

// ErrorPairOf returns false unless both have failed on purpose, with errors that have a type.
func ErrorPairOf(original, other protocol.Outcome) (ErrorPair, bool) {
	if !failedOnPurpose(original) || !failedOnPurpose(other) {
		return ErrorPair{}, false
	}
	pair := errorPair(original.Error, other.Error)
	return pair, pair.Original != "" && pair.Other != ""
}

// Crossing returns why a pair does not fit with others that have been seen, or "".
func (p ErrorPair) Crossing(seen []ErrorPair) string {
	own := slices.IndexFunc(seen, func(q ErrorPair) bool { return q.Original == p.Original && q.Other != p.Other })
	// Two errors of one type are not the same to a caller if they wrap different sentinels.
	shared := slices.IndexFunc(seen, func(q ErrorPair) bool {
		return q.Other == p.Other && q.otherAlso == p.otherAlso && q.Original != p.Original
	})
	if own < 0 || shared < 0 || errorStem(p.Original) == errorStem(p.Other) {
		return ""
	}
	return fmt.Sprintf("elsewhere %s is %s, and %s is %s", p.Original, seen[own].Other, seen[shared].Original, p.Other)
}

// Refute makes a pair of errors a difference from now on.
func (m *Matcher) Refute(pair ErrorPair, reason string) {
	if m.refuted == nil {
		m.refuted = map[ErrorPair]string{}
	}
	m.refuted[pair] = reason
}

// wrongError says why the other's error does not stand for the original's, or returns "".
func (m *Matcher) wrongError(original, other protocol.Outcome) string {
	if !failedOnPurpose(original) || !Failed(other) || other.FailedWith(protocol.Exited) {
		return ""
	}
	ours := original.Error
	theirs := other.Error
	if due := m.namesakeOf(ours.Type, m.original, m.other); due != "" && !isOfType(theirs, due) {
		return ours.Type + " is the other's " + due
	}
	if due := m.namesakeOf(theirs.Type, m.other, m.original); due != "" && !isOfType(ours, due) {
		return theirs.Type + " is the original's " + due
	}
	return m.refuted[errorPair(ours, theirs)]
}

// namesakeOf returns the type that one API declares for one that another does, or "".
func (m *Matcher) namesakeOf(name string, from, to *protocol.API) string {
	if !slices.Contains(from.Errors, name) {
		return ""
	}
	for _, other := range to.Errors {
		if stem := m.stemOf(name); stem != "" && stem == m.stemOf(other) {
			return other
		}
	}
	return ""
}

func (m *Matcher) stemOf(name string) string {
	if m.stems == nil {
		m.stems = map[string]string{}
	}
	if _, ok := m.stems[name]; !ok {
		m.stems[name] = errorStem(name)
	}
	return m.stems[name]
}

// isOfType reports whether a caller could catch an error by a name, or by another spelling of it.
func isOfType(e *protocol.Error, name string) bool {
	isIt := func(own string) bool { return own == name || errorStem(own) == errorStem(name) }
	return isIt(e.Type) || slices.ContainsFunc(e.Also, isIt)
}
