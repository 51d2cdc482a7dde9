package main

import (
	"strings"
	"testing"
)

func TestSlowCompareGivesAVerdictWhenAnArgumentIsADictOrAList(t *testing.T) {
	const original = `def duration(span):
    if isinstance(span, dict):
        span = [span["start"], span["stop"]]
    return span[-1] - span[0]
`
	w := newWorld(t, files{
		"span.py":  original,
		"same.py":  original,
		"wrong.py": strings.Replace(original, "span[-1] - span[0]", "abs(span[-1] - span[0])", 1),
		"cases.jsonl": `{"args": [{"start": 1, "stop": 9}]}
			{"args": [[4, 6]]}
			{"args": [{"$tuple": [2, 7]}]}`,
	})
	contains(t, w.vouch(wantOK, "compare", "span.py", "same.py", "--cases", "cases.jsonl"), "Verdict: passed")
	contains(t, w.vouch(wantFailed, "compare", "span.py", "wrong.py", "--cases", "cases.jsonl"), ": duration(")
}
