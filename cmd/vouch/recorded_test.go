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

type pair struct {
	ID, Source, Target, Function, Label, Reply string
	From                                       string `json:"source_language"`
	To                                         string `json:"target_language"`
	Examples                                   []struct{ Stdin, Stdout string }
}

func readPairs(t testing.TB, name string) (all []pair) {
	for line := range strings.Lines(sandboxtest.Read(sandboxtest.Data(t, "pairs/"+name+".jsonl"))) {
		var p pair
		mustSucceed(json.Unmarshal([]byte(line), &p))
		all = append(all, p)
	}
	slices.SortFunc(all, func(a, b pair) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Real models' replies, served again: the first ten that pass and the first ten that fail.
func TestSlowRecordedReplies(t *testing.T) {
	t.Parallel()
	replies, taken := map[string]string{}, map[string]int{}
	for _, r := range readPairs(t, "replies") {
		replies[r.ID] = r.Reply
	}
	for _, p := range readPairs(t, "programs") {
		if p.From != "python" || replies[p.ID] == "" || taken[p.Label] == 10 {
			continue
		}
		taken[p.Label]++
		t.Run(p.ID, func(t *testing.T) {
			example := p.Examples[0]
			project := files{
				"main.py": p.Source,
				"cases":   string(must(json.Marshal(files{"stdin": example.Stdin, "want": example.Stdout}))),
			}
			w := newWorld(t, project, modeltest.Say(replies[p.ID]))
			w.Configure("limits.attempts = 1")
			r := w.vouchJSON(anyStatus, "translate", "main.py", "--to", p.To, "--cases", "cases")
			differs := slices.ContainsFunc(r.Witnesses, func(w record.Witness) bool {
				var input struct{ Stdin string }
				return json.Unmarshal(w.Input, &input) == nil && input.Stdin == example.Stdin
			})
			compared := slices.ContainsFunc(r.Checks, func(c record.Check) bool { return c.Name == record.Compare && c.Verdict != record.Unverified })
			if !compared || differs != (p.Label == "fails_reference_tests") {
				t.Errorf("it %s, but: %+v", p.Label, r)
			}
		})
	}
	equal(t, taken, map[string]int{"fails_reference_tests": 10, "passes_reference_tests": 10})
}
