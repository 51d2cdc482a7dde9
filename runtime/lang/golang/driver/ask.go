//go:build go1.21

package driver

import (
	"reflect"
	"slices"
	"sync"
)

// A question asks the host which of a type's own names a name in an input stands for.
type question struct {
	kind string // "field" or "member"
	name string
	// enum is the type that a member has on the other side, if that is known.
	enum  string
	owner reflect.Type
}

var (
	// answers holds those that the host has given.
	answers     = map[question]int{}
	answersLock sync.Mutex
)

// ask returns an index into the owner's names, or -1. Names is called only for a new question.
func (q question) ask(names func() []string) int {
	answersLock.Lock()
	defer answersLock.Unlock()
	if index, isKnown := answers[q]; isKnown {
		return index
	}
	among := names()
	index := slices.Index(among, q.name)
	if index < 0 && len(among) > 0 {
		var answer struct {
			Index int `json:"index"`
		}
		content := map[string]any{
			"kind":  q.kind,
			"name":  q.name,
			"type":  q.enum,
			"owner": nameOf(q.owner),
			"among": among,
		}
		if !exchange("ask", content, &answer) {
			return -1
		}
		index = answer.Index
	}
	answers[q] = index
	return index
}
