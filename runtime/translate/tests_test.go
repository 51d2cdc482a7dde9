package translate

import (
	"slices"
	"testing"

	"vouch/runtime/lang"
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
