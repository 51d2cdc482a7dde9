package langtest

// This file holds the rows of the conformance table that are about measuring.

import (
	"maps"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

// path returns the branches that an input took, in order, and checks that they are the API's.
func (s side) path(o protocol.Observation) []int {
	s.Helper()
	path := slices.Sorted(maps.Keys(maps.Collect(o.Signal.Taken())))
	for _, id := range path {
		if id >= len(s.API().Sites) || !s.API().Sites[id].IsBranch() {
			s.Fatalf("site %d is no branch", id)
		}
	}
	return path
}

func (s side) expectOperands(in protocol.Input, subject string, against ...string) {
	s.Helper()
	operands := s.run(protocol.Options{Detail: protocol.WithOperands, Timeout: generous}, in)[0].Signal.Operands
	isWanted := func(o protocol.Operands) bool {
		var texts []string
		for _, v := range o.Against {
			texts = append(texts, v.String())
		}
		slices.Sort(texts)
		return o.Subject.String() == subject && slices.Equal(texts, against)
	}
	if !slices.ContainsFunc(operands, isWanted) {
		s.Errorf("want %s against %v, got %v", subject, against, operands)
	}
}

var signalRows = []row{
	{"every input reports its own branches", func(s side) {
		negative := s.input("sign", value.OfInt(-4))
		o := s.runAll(negative, s.input("sign", value.OfInt(4)), negative)
		if slices.Equal(s.path(o[0]), s.path(o[1])) || !slices.Equal(s.path(o[0]), s.path(o[2])) {
			s.Errorf("got the paths %v, %v and %v", s.path(o[0]), s.path(o[1]), s.path(o[2]))
		}
	}},
	{"each operand of a condition has branches of its own", func(s side) {
		o := s.runAll(s.input("grade", value.OfInt(1)), s.input("grade", value.OfInt(4242)))
		if slices.Equal(s.path(o[0]), s.path(o[1])) {
			s.Errorf("both took %v", s.path(o[0]))
		}
	}},
	{"a site's parents lead to an entry", func(s side) {
		for id, site := range s.API().Sites {
			isRoot := site.Kind == protocol.Entry && site.Parent == id
			isChild := site.Kind != protocol.Entry && site.Parent < id && s.API().Sites[site.Parent].IsBranch()
			if !isRoot && !isChild || site.File == "" || site.Line < 1 {
				s.Errorf("site %d is %+v", id, site)
			}
		}
	}},
	{"a comparison of numbers reports its distance", func(s side) {
		distances := maps.Collect(s.observe("grade", value.OfInt(10)).Signal.Compared())
		if !slices.Equal(slices.Collect(maps.Values(distances)), []float64{31 - 9000}) {
			s.Errorf("got %v", distances)
		}
	}},
	{"operands are reported on request", func(s side) {
		s.expectOperands(s.input("grade", value.OfInt(5000)), "5000", "4242")
		s.expectOperands(s.input("rate", value.OfString("it")), `"it"`, `"de"`, `"fr"`)
		if operands := s.observe("grade", value.OfInt(5000)).Signal.Operands; len(operands) > 0 {
			s.Errorf("unasked, it gave %v", operands)
		}
	}},
	{"an overflow is reported", func(s side) {
		o := s.runAll(s.input("square", value.OfInt(1<<40)), s.input("square", value.OfInt(9)))
		if !o[0].Signal.Overflow || o[1].Signal.Overflow {
			s.Errorf("got %v and %v", o[0].Signal.Overflow, o[1].Signal.Overflow)
		}
	}},
	{"a mutant is on for its own input alone", testMutants},
	{"a request's own limit of steps holds", func(s side) {
		s.expectError(s.run(protocol.Options{MaxSteps: 50, Timeout: generous}, s.input("spin"))[0], protocol.OverBudget)
	}},
	{"a process runs in the time zone that is asked for", func(s side) {
		abroad := protocol.Options{Locale: protocol.Locale{Language: "tr_TR", Zone: "Asia/Kolkata"}, Timeout: generous}
		s.expectValue(s.run(abroad, s.input("offset"))[0], value.OfInt(330))
		s.expectValue(s.observe("offset"), value.OfInt(0))
	}},
}

func testMutants(s side) {
	plain := s.input("grade", value.OfInt(4242))
	path := s.path(s.runAll(plain)[0])
	changed := 0
	for id, site := range s.API().Sites {
		if site.Kind != protocol.Mutant || !slices.Contains(path, site.Parent) {
			continue
		}
		mutated := plain
		mutated.Mutant = &id
		o := s.runAll(mutated, plain)
		s.expectValue(o[1], value.OfString("low"))
		if site.Text == "" {
			s.Errorf("the mutant on line %d has no text", site.Line)
		}
		if o[0].Outcomes[0].Value.Text == "high" {
			changed++
		}
	}
	// One changes the constant, and one the "and".
	if changed < 2 {
		s.Errorf("%d mutants changed the grade", changed)
	}
}
