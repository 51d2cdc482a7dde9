//go:build go1.21

package driver

import (
	"reflect"
	"slices"
)

// A question asks the host which of a type's own names a name in an input stands for.
type question struct {
	kind string // "field" or "member"
	name string
	// enum is the type that a member has on the other side, if that is known.
	enum  string
	owner reflect.Type
}

// answers holds those that the host has given.
var answers = map[question]int{}

// ask returns an index into the owner's names, or -1. Names is called only for a new question.
func (q question) ask(names func() []string) int {
	if index, isKnown := answers[q]; isKnown {
		return index
	}
	among := names()
	index := slices.Index(among, q.name)
	if index < 0 && len(among) > 0 {
		index = q.askHost(among)
	}
	answers[q] = index
	return index
}

func (q question) askHost(among []string) int {
	send("ask", map[string]any{
		"kind":  q.kind,
		"name":  q.name,
		"type":  q.enum,
		"owner": q.owner.Name(),
		"among": among,
	})
	var answer struct {
		Index int `json:"index"`
	}
	if err := receive(&answer); err != nil {
		panic(err) // which is reported as a bug in the driver
	}
	return answer.Index
}
