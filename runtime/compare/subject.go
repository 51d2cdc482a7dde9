package compare

import (
	"context"
	"errors"
	"slices"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/shell/bug"
)

// A subject is a function, a class or the program, with its seeds and what became of it.
type subject struct {
	*match.Subject
	module  string // the original's file
	seeds   []search.Seed
	found   search.Findings
	mutants []siteKey // those of found

	// Where its witness is shown on the other side. The file is set only in a comparison of folders.
	otherFile string
	otherLine int
}

// wholeModule names the subject that stands for a module whose functions are not known.
const wholeModule = "all of it"

func wholeModuleSubject(module string) *subject {
	return &subject{Subject: &match.Subject{Name: wholeModule}, module: module}
}

// isNamed reports whether a name, in any convention, is the subject's or its class's.
func (s *subject) isNamed(name string) bool {
	return value.SameName(name, s.Name) || value.SameName(name, s.Owner)
}

// definitionNames returns the names of the original's definitions that make up the subject.
func (s *subject) definitionNames() []string {
	var names []string
	for _, d := range s.Domains {
		names = append(names, definitionNamesOf(d.Callable)...)
	}
	return names
}

func definitionNamesOf(c *protocol.Callable) []string {
	if c.Class == "" {
		return []string{c.Name}
	}
	return []string{c.Name, c.Class}
}

func (c *comparison) pairer() *match.Pairer {
	return &match.Pairer{
		Original:       c.original.API(),
		Other:          c.other.API(),
		Names:          c.Map,
		Spellings:      match.Spellings(c.original.outline.Code),
		Asked:          c.Functions,
		IsPartial:      c.folder != nil,
		ListsInstances: c.Original.language().Driver.ListsInstances,
	}
}

// subjects pairs the functions and classes that the request wants.
func (c *comparison) subjects() []*subject {
	wanted := match.Wanted(c.original.API(), c.Functions...)
	if c.Changed != nil {
		wanted = c.original.affected(wanted, c.Changed)
	}
	var subjects []*subject
	for _, paired := range c.pairer().Subjects(wanted) {
		s := &subject{Subject: paired, module: c.Original.File}
		s.otherLine = c.other.lineOf(counterpartNames(paired)...)
		if c.folder != nil {
			s.otherFile = c.Other.File
		}
		subjects = append(subjects, s)
	}
	return subjects
}

// seededSubjects returns the subjects of this comparison, with their seeds.
func (c *comparison) seededSubjects(ctx context.Context) ([]*subject, error) {
	if c.mode == lang.RunProgram {
		return []*subject{c.programSubject()}, nil
	}
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	if c.includes != nil && !slices.ContainsFunc(c.subjects(), c.includes) {
		return nil, nil
	}
	var seeds []search.Seed
	err := bug.Catch(func() (err error) {
		seeds, err = c.findSeeds(ctx)
		return err
	})
	caught, isBug := errors.AsType[*bug.Error](err)
	if err != nil && !isBug {
		return nil, err
	}
	// The pairing comes after the seeds, which show what parameters are optional and what keywords there are.
	subjects := c.subjects()
	if c.includes != nil {
		subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return !c.includes(s) })
	}
	for _, s := range subjects {
		s.takeSeeds(seeds)
		// Without seeds, neither a difference nor a failure to pair could be held against the other side.
		if isBug {
			s.abandon(caught)
			s.Unmatched = nil
		}
	}
	if c.Replay {
		subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return s.seeds == nil && s.Domains != nil })
	}
	if c.isAfterProgram {
		subjects = slices.DeleteFunc(subjects, c.isHelperOfProgram)
	}
	return subjects, nil
}

func (c *comparison) programSubject() *subject {
	s := &subject{Subject: &match.Subject{}, otherLine: c.other.lineOf(match.EntryPoint)}
	for _, userCase := range c.Cases {
		if userCase.IsProgram() {
			s.seeds = append(s.seeds, userCase.seed(*userCase.program))
		}
	}
	return s
}

// checkNames returns an error if the request names something that a side does not have.
func (c *comparison) checkNames() error {
	// Of a folder's map, each file has only some names. One that is wrong leaves its function unmatched.
	if c.folder == nil {
		if err := c.Map.Validate(c.original.API(), c.other.API()); err != nil {
			return err
		}
	}
	for _, name := range c.Functions {
		if len(match.Wanted(c.original.API(), name)) == 0 {
			return config.Setupf("%s has no function or class %q", c.Original.File, name)
		}
	}
	return nil
}

// takeSeeds keeps those of seeds that call the subject. A sequence ends before the first call of a member that
// is not compared, which would leave the two objects in different states. It is then no longer the user's case.
func (s *subject) takeSeeds(seeds []search.Seed) {
	isUnpaired := func(c gen.Call) bool { return s.Domains.Of(c.Callable) == nil }
	for _, seed := range seeds {
		switch n := slices.IndexFunc(seed.Input.Calls, isUnpaired); {
		case n < 0:
			seed.Input = seed.Input.Padded()
			s.seeds = append(s.seeds, seed)
		case n > 0:
			s.seeds = append(s.seeds, search.Seed{Input: seed.Input.Prefix(n).Padded()})
		}
	}
}

// isHelperOfProgram reports whether a program's function is its own affair, which a port need not have or keep.
func (c *comparison) isHelperOfProgram(s *subject) bool {
	lacksExamples := s.seeds == nil && c.original.outline.ReadsInput()
	return s.Bug == nil && (s.Domains == nil || lacksExamples)
}
