//go:build go1.21

package driver

// This file collects the operands of comparisons, for a request that asks for them.
// It reads them by their kind, and so calls no method of the code under test.

import (
	"reflect"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

const (
	// maxOperandLength is in characters. A longer string is not reported.
	maxOperandLength = 200
	// maxEvaluations bounds how often a site is looked at, since a loop may give it the same operands for long.
	maxEvaluations = 256
	// maxTableSize bounds the maps whose keys are sorted. Of a larger one, only the key that is sought is reported.
	maxTableSize = 4096
)

// An operand is a kind and a text, as the protocol spells a scalar.
type operand [2]string

// A siteOperands is what one site has been given during the current input.
type siteOperands struct {
	evaluations int
	distinct    [][]operand
}

var (
	wantsOperands bool
	operandLimits struct{ evaluations, keys int }

	// These are guarded by listLock.
	operandsBySite map[int]*siteOperands
	operandRows    [][]any
)

// toOperand converts a number or a string, unless that is too long.
func toOperand(v reflect.Value) (operand, bool) {
	switch {
	case v.Kind() == reflect.String:
		text := v.String()
		isShort := len(text) <= utf8.UTFMax*maxOperandLength && utf8.RuneCountInString(text) <= maxOperandLength
		return operand{"string", text}, isShort
	case v.Kind() == reflect.Int32 && utf8.ValidRune(rune(v.Int())):
		return operand{"char", strconv.FormatInt(v.Int(), 10)}, true
	case v.Kind() == reflect.Uint8:
		return operand{"char", strconv.FormatUint(v.Uint(), 10)}, true
	case v.CanInt():
		return operand{"int", strconv.FormatInt(v.Int(), 10)}, true
	case v.CanUint():
		return operand{"int", strconv.FormatUint(v.Uint(), 10)}, true
	}
	return operand{"float", strconv.FormatFloat(v.Float(), 'g', -1, v.Type().Bits())}, true
}

// noteOperands keeps one evaluation of a comparison.
func noteOperands(site int, subject any, against ...any) {
	noteEvaluation(site, subject, func() []operand {
		var others []operand
		for _, other := range against {
			if o, ok := toOperand(reflect.ValueOf(other)); ok {
				others = append(others, o)
			}
		}
		return others
	})
}

// noteLookup keeps the key that is sought in a map, and the first of its keys in sorted order.
func noteLookup(site int, key, table any) {
	noteEvaluation(site, key, func() []operand {
		m := reflect.ValueOf(table)
		if m.Len() > maxTableSize {
			return nil
		}
		var keys []operand
		for _, k := range m.MapKeys() {
			if o, ok := toOperand(k); ok {
				keys = append(keys, o)
			}
		}
		slices.SortFunc(keys, func(a, b operand) int { return strings.Compare(a[1], b[1]) })
		return keys[:min(len(keys), operandLimits.keys)]
	})
}

// noteEvaluation keeps an evaluation if it is new and its site has room. Only then is against called.
func noteEvaluation(site int, subject any, against func() []operand) {
	listLock.Lock()
	defer listLock.Unlock()
	seen := operandsAt(site)
	seen.evaluations++
	if seen.evaluations > maxEvaluations || len(seen.distinct) >= operandLimits.evaluations {
		return
	}
	first, ok := toOperand(reflect.ValueOf(subject))
	if !ok {
		return
	}
	operands := append([]operand{first}, against()...)
	if slices.ContainsFunc(seen.distinct, func(known []operand) bool { return slices.Equal(known, operands) }) {
		return
	}
	seen.distinct = append(seen.distinct, operands)
	row := []any{site}
	for _, o := range operands {
		row = append(row, o)
	}
	operandRows = append(operandRows, row)
}

func operandsAt(site int) *siteOperands {
	if operandsBySite == nil {
		operandsBySite = map[int]*siteOperands{}
	}
	if operandsBySite[site] == nil {
		operandsBySite[site] = &siteOperands{}
	}
	return operandsBySite[site]
}

// takeOperands returns the rows that have been collected, and forgets them. The caller holds listLock.
func takeOperands() [][]any {
	rows := operandRows
	operandRows = nil
	operandsBySite = nil
	return rows
}
