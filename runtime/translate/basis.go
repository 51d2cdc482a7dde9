package translate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/lang"
)

// A basis is what checking a draft needs to know beyond its changes. It is stored with the draft:
// for a file as these fields, and for a package as Maps alone.
type basis struct {
	lang.Place
	Functions []string `json:"functions,omitempty"` // the original's, if not all were translated
	Attempt   int      `json:"attempt"`

	// What the model has said beside its code.
	Inputs    []string `json:"inputs,omitempty"`
	Libraries string   `json:"libraries,omitempty"`
	Map       string   `json:"map,omitempty"`

	// Maps holds the map of names for each of a package's modules that has one.
	Maps map[string]match.Map `json:"-"`
}

// readBasis returns the basis of a draft. Before the first attempt there is none to read.
func (j *job) readBasis(stored json.RawMessage) (basis, error) {
	var b basis
	var into any = &b
	if j.pkg != nil {
		b.Maps = maps.Clone(j.pkg.renames)
		into = &b.Maps
	}
	if stored == nil {
		return b, nil
	}
	err := json.Unmarshal(stored, into)
	return b, err
}

// nextBasis returns what is stored with the draft of an attempt, given the one before and the model's reply.
func (j *job) nextBasis(last basis, a attempt, r reply) (json.RawMessage, error) {
	if j.pkg != nil {
		return json.Marshal(mapsAfter(last.Maps, a, r))
	}
	next := basis{
		Place:     a.part.place,
		Functions: a.part.selected(),
		Attempt:   a.N,
		Inputs:    append(last.Inputs, r.cases...),
		Libraries: r.libraries,
		Map:       cmp.Or(r.names, last.Map),
	}
	if strings.Contains(j.Request.Function, ".") {
		next.Functions = []string{j.Request.Function}
	}
	return json.Marshal(next)
}

// mapsAfter returns a package's maps of names with what a reply adds to them.
func mapsAfter(all map[string]match.Map, a attempt, r reply) map[string]match.Map {
	modules := a.part.modules
	// A reply has one map, so for a cycle of modules it is not known whose that is.
	if m, err := match.ParseMap(r.names); err == nil && r.names != "" && len(modules) == 1 {
		all[modules[0]] = all[modules[0]].With(m)
	}
	if a.fault == "" {
		// The maps of all tasks are joined later, so a task must say nothing of another's modules.
		maps.DeleteFunc(all, func(module string, _ match.Map) bool { return !slices.Contains(modules, module) })
	}
	return all
}
