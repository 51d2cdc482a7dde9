package protocol

import (
	"testing"

	"vouch/runtime/compare/value"
)

func TestCallbackGivesBothSidesTheSameResultsInAnyOrder(t *testing.T) {
	callback := value.OfCallback(1, value.OfInt(10), value.OfInt(20), value.OfInt(30))
	results := func(c *callbacks, words ...string) string {
		c.add(callback)
		all := value.OfList()
		for i, word := range words {
			// The second argument is beyond those that the callback looks at.
			args := []value.Value{value.OfString(word), value.OfInt(int64(i))}
			all.Items = append(all.Items, c.reply(callbackMessage{Args: args}).Value)
		}
		return all.String()
	}
	var first callbacks
	if got := results(&first, "a", "b", "a"); got != "[10, 20, 10]" {
		t.Errorf("the first side got %s", got)
	}
	if got := results(&callbacks{earlier: first.made}, "c", "b", "a"); got != "[30, 20, 10]" {
		t.Errorf("the second side got %s", got)
	}
}
