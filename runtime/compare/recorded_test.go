package compare

import (
	"slices"
	"testing"

	"vouch/runtime/lang"
)

func TestRecordedCallsHaveTheNamesOfTheirTests(t *testing.T) {
	t.Parallel()
	_, project := readTable("suites")
	for original, want := range map[string][]string{
		"cache.py":  {"test_oldest_entry_is_evicted"},
		"header.js": {"keeps a comma within quotes", "takes the first of two values"},
	} {
		c := &comparison{Request: newRequest(t, project, original, original), mode: lang.CallFunctions}
		var names []string
		for _, recorded := range must(c.recordedCalls(t.Context(), c.callers())) {
			names = append(names, recorded.origin.Test)
		}
		if names = slices.Compact(names); !slices.Equal(names, want) {
			t.Errorf("the calls of %s are those of %q", original, names)
		}
	}
}

func TestCallThatSeveralTestsMakeIsOneCase(t *testing.T) {
	const call = `{"name": "f", "positional": ["list", ["int", "1"]]`
	cases := readRecording([]byte(call + "}\n" + call + `, "test": "a \"b\""}` + "\n" + call + `,"test":"c"}` + "\n"))
	if len(cases) != 1 || cases[0].origin.Test != `a "b"` {
		t.Errorf("got %+v", cases)
	}
}
