package translate

import (
	"slices"
	"testing"

	"vouch/runtime/lang"
	"vouch/runtime/record"
)

func TestOnlyTheFunctionsThatAFailureNamesLoseTheirTests(t *testing.T) {
	var examples []lang.Example
	for _, name := range []string{"ArgumentCount", "ArgumentCount", "Count"} {
		examples = append(examples, lang.Example{Steps: []lang.Step{{Name: name}}})
	}
	for _, log := range []string{"--- FAIL: TestArgumentCount (0.00s)", "at ToolsTest.argumentCount_noArguments("} {
		rest, names := withoutThoseNamed(examples, log)
		if len(rest) != 1 || rest[0].Steps[0].Name != "Count" || !slices.Equal(names, []string{"ArgumentCount"}) {
			t.Errorf("%q leaves %+v, without %q", log, rest, names)
		}
	}
}

func TestUntestedAreThoseThatAgreedAndThatNoExampleChecks(t *testing.T) {
	functions := []record.FunctionResult{
		{Name: "encode", State: record.Agreed},
		{Name: "log", State: record.Agreed},
		{Name: "random", State: record.Agreed},
		{Name: "fetch", State: record.NotCompared},
	}
	examples := []lang.Example{
		{Covers: []string{"encode"}, Steps: []lang.Step{{Results: []string{"1"}}}},
		{Covers: []string{"log"}, Steps: []lang.Step{{}}},
	}
	if names := untested(functions, examples); !slices.Equal(names, []string{"log", "random"}) {
		t.Errorf("got %q", names)
	}
}
