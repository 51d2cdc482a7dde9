package translate

import (
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare"
	"vouch/runtime/compare/match"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// maxProposed bounds the inputs of the model's that a port keeps. The latest stay.
const maxProposed = 300

// A basis is what checking a draft needs to know beyond its changes. It is stored with the draft.
type basis struct {
	lang.Place
	Functions []string `json:"functions,omitempty"` // the original's, if not all were translated
	Attempt   int      `json:"attempt"`
	// Manifest, if set, is a new build file whose dependencies must be installed.
	Manifest string `json:"manifest,omitempty"`

	// What the model has said beside its code.
	Inputs    []string `json:"inputs,omitempty"`
	Libraries string   `json:"libraries,omitempty"`
	Map       string   `json:"map,omitempty"`
	Adapter   string   `json:"adapter,omitempty"`

	// Repaired holds the cases of the witnesses that a package's tasks have repaired, which its tests are to keep.
	Repaired []string `json:"repaired,omitempty"`

	// Maps holds the map of names for each of a package's modules that has one.
	Maps map[string]match.Map `json:"maps,omitempty"`
}

// readBasis returns the basis of a draft. Before the first attempt there is none to read.
func (j *job) readBasis(stored json.RawMessage) (basis, error) {
	b, err := parseBasis(stored, j.pkg != nil)
	if j.pkg != nil {
		own := b.Maps
		b.Maps = maps.Clone(j.pkg.renames)
		maps.Copy(j.withEarlierMaps(b.Maps), own)
	} else if stored == nil {
		b.Map = j.earlierMaps()[j.original.File]
	}
	return b, err
}

func parseBasis(stored json.RawMessage, isOfPackage bool) (b basis, err error) {
	if stored == nil {
		return b, nil
	}
	if err = json.Unmarshal(stored, &b); err == nil && isOfPackage && b.Attempt == 0 {
		// A journal of format 1 has only a package's maps, by the files of their modules.
		err = json.Unmarshal(stored, &b.Maps)
	}
	return b, err
}

func (b basis) stored() (json.RawMessage, error) {
	return json.Marshal(b)
}

// nextBasis returns what is stored with the draft of an attempt, given the one before and the model's reply.
func (j *job) nextBasis(last basis, a attempt, r reply) (json.RawMessage, error) {
	if j.pkg != nil {
		next := basis{Attempt: a.N, Inputs: append(last.Inputs, r.cases...), Maps: mapsAfter(last.Maps, a, r)}
		next.Repaired = last.Repaired
		next.Adapter = last.Adapter
		for _, w := range a.Witnesses {
			if a.fault == "" && !w.Edge && !slices.Contains(next.Repaired, string(w.Case)) {
				next.Repaired = append(next.Repaired, string(w.Case))
			}
		}
		return next.stored()
	}
	next := basis{
		Place:     a.part.place,
		Functions: a.part.selected(),
		Attempt:   a.N,
		Inputs:    append(last.Inputs, r.cases...),
		Libraries: r.libraries,
		Adapter:   last.Adapter,
		Map:       cmp.Or(r.names, last.Map),
	}
	if a.part.project != nil {
		next.Manifest = a.part.project.Manifest
	}
	if strings.Contains(j.Request.Function, ".") {
		next.Functions = []string{j.Request.Function}
	}
	return next.stored()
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

// repairedCases returns those of Repaired.
func (b basis) repairedCases() []compare.Case {
	var witnesses []record.Witness
	for _, line := range b.Repaired {
		witnesses = append(witnesses, record.Witness{Case: json.RawMessage(line)})
	}
	return compare.Earlier(witnesses)
}

// proposedLines returns those of the model's inputs, in this run and for an earlier port, that suit the translation.
func (j *job) proposedLines(b basis) []string {
	var lines []string
	if earlier := j.earlierPort(); earlier != nil {
		lines = slices.Clone(earlier.Cases)
	}
	for _, line := range b.Inputs {
		isSuited := func(c compare.Case) bool { return j.isSuited(c, b) }
		if slices.ContainsFunc(compare.Hints(line), isSuited) && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines[max(0, len(lines)-maxProposed):]
}

func (j *job) isSuited(c compare.Case, b basis) bool {
	switch {
	case j.pkg == nil && b.Program:
		return !c.IsCall()
	case c.IsProgram():
		return j.pkg != nil && len(j.pkg.tools()) > 0
	}
	return c.IsCall() || j.pkg == nil || j.pkg.serves()
}
