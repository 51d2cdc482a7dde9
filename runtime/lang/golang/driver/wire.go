//go:build go1.21

package driver

import "strconv"

// A wire is a value in the protocol's form: its kind, then strings, then other values.
type wire []any

// The values that have no parts.
var (
	absent = wire{"absent"}
	null   = wire{"null"}
)

func isSequence(w wire) bool {
	return w.kind() == "list" || w.kind() == "tuple" || w.kind() == "set"
}

func (w wire) kind() string {
	return w.text(0)
}

// text returns the string at an index, or "" if there is none.
func (w wire) text(index int) string {
	if index >= len(w) {
		return ""
	}
	text, _ := w[index].(string)
	return text
}

// index returns the number of the call that a result refers to, or -1.
func (w wire) index() int {
	n, err := strconv.Atoi(w.text(1))
	if err != nil {
		return -1
	}
	return n
}

// items returns the values in a wire that has come from the host.
func (w wire) items() []wire {
	items := make([]wire, 0, len(w))
	for _, part := range w {
		if item, isValue := part.([]any); isValue {
			items = append(items, item)
		}
	}
	return items
}
