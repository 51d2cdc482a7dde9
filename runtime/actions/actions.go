// Package actions is the table of what the user can ask for. Each is a short recipe.
package actions

import (
	"regexp"
	"strings"

	"vouch/runtime/runs"
	"vouch/runtime/translate"
)

// The names of the actions.
const (
	Translate = "translate"
	Compare   = "compare"
	Do        = "do"
	Refactor  = "refactor"
	Fix       = "fix"
	Test      = "test"
	Explain   = "explain"
	Plan      = "plan"
	Own       = "own" // from the settings, by Request.Name
)

// Recipes returns the recipe of each action.
func Recipes() map[string]runs.Recipe {
	return map[string]runs.Recipe{
		Translate: translate.Recipe,
		Compare:   {Make: compareFiles, Check: checkComparison},
		Do:        {Make: do, Check: checkChanges, Glance: shown},
		Refactor:  {Make: refactor, Check: checkRefactoring, Glance: shown},
		Fix:       {Make: fix, Check: checkChanges, Glance: shown},
		Test:      {Make: writeTests, Check: checkTests, Glance: shown},
		Explain:   {Make: explain, Glance: shown},
		Plan:      {Make: planned, Check: checkPlanned, Glance: shown},
		Own:       {Make: own, Check: checkChanges, Glance: shown},
	}
}

var instruction = regexp.MustCompile(`^(?:(.*?\S)\s+|\s*)(?:#+|//+|--|;+|%|/\*+|<!--|\(\*|\*)\s*vouch:\s*(\S.*?)\s*(?:\*/|-->|\*\))?\s*$`)

// Instruction returns the TEXT of a line with a comment `vouch: TEXT`, and the code before it.
func Instruction(line string) (text, code string) {
	if !strings.Contains(line, "vouch:") {
		return "", line
	}
	// In an open string it is no comment.
	if m := instruction.FindStringSubmatch(line); m != nil && strings.Count(m[1], `"`)%2 == 0 {
		return m[2], m[1]
	}
	return "", line
}
