package main

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"vouch/runtime/model/modeltest"
	"vouch/runtime/record"
	"vouch/shell/sandbox/sandboxtest"
)

// A pair is an original and a translation of it, from the outside data.
type pair struct {
	ID       string
	Source   string
	Target   string
	Function string
	Label    string // whether the translation passes the data set's own tests
	Reply    string // the model's whole reply
	From     string `json:"source_language"`
	To       string `json:"target_language"`
	Examples []struct{ Stdin, Stdout string }
}

// readPairs returns the pairs in one file of the outside data, sorted by id.
func readPairs(t testing.TB, name string) (all []pair) {
	for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
		var p pair
		mustSucceed(json.Unmarshal([]byte(line), &p))
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Real models' replies are served again: the first ten that pass and the first ten that fail.
func TestSlowRecordedRepliesDifferOnlyWhereTheirReferenceTestsFail(t *testing.T) {
	const perLabel = 10
	t.Parallel()
	replies := map[string]string{}
	for _, r := range readPairs(t, "replies") {
		replies[r.ID] = r.Reply
	}
	taken := map[string]int{}
	for _, p := range readPairs(t, "programs") {
		if p.From != "python" || replies[p.ID] == "" || taken[p.Label] == perLabel {
			continue
		}
		taken[p.Label]++
		t.Run(p.ID, func(t *testing.T) { checkRecordedReply(t, p, replies[p.ID]) })
	}
	equal(t, taken, map[string]int{"fails_reference_tests": perLabel, "passes_reference_tests": perLabel})
}

// checkRecordedReply demands that a pair's first example be a witness exactly if the reply is labelled as failing.
func checkRecordedReply(t *testing.T, p pair, reply string) {
	example := p.Examples[0]
	project := files{
		"main.py": p.Source,
		"cases":   toJSON(object{"stdin": example.Stdin, "want": example.Stdout}),
	}
	w := newWorld(t, project, modeltest.Say(reply))
	w.Configure("limits.attempts = 1")
	r := w.vouchJSON(anyStatus, "translate", "main.py", "--to", p.To, "--cases", "cases")

	differs := slices.ContainsFunc(r.Witnesses, func(witness record.Witness) bool {
		var input struct{ Stdin string }
		return json.Unmarshal(witness.Input, &input) == nil && input.Stdin == example.Stdin
	})
	compared := slices.ContainsFunc(r.Checks, func(c record.Check) bool {
		return c.Name == record.Compare && c.Verdict != record.Unverified
	})
	shouldDiffer := p.Label == "fails_reference_tests"
	if !compared || differs != shouldDiffer {
		t.Errorf("it %s, but: %+v", p.Label, r)
	}
}
