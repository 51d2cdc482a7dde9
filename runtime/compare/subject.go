package compare

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/shell/bug"
)

// A subject is one that package match has paired, with its seeds and what became of it.
type subject struct {
	*match.Subject
	module  string // the original's file
	seeds   []search.Seed
	found   search.Findings
	mutants []siteKey // those of found

	// Where its witness is shown on the other side. The file is set only in a comparison of folders.
	otherFile string
	otherLine int

	// Of a subject for sequences, callers holds those whose calls are made, and members all but the makers.
	callers, members []*subject
	// sequenceInputs counts its calls in sequences that have agreed.
	sequenceInputs       int
	hasWitnessOfSequence bool
	// isRoute says that it is a service's.
	isRoute bool
	// isShownByMethods says that the objects which it returns have been compared through their methods.
	isShownByMethods bool
}

// wholeModule names the subject that stands for a module whose functions are not known.
const wholeModule = "all of it"

func wholeModuleSubject(module string) *subject {
	return &subject{Subject: &match.Subject{Name: wholeModule, IsWanted: true}, module: module}
}

func (c *comparison) pairer() *match.Pairer {
	var code strings.Builder
	for _, file := range c.Original.modules() {
		code.WriteString(c.original.outlineOf(file).Code)
	}
	return &match.Pairer{
		Original:       c.original.API(),
		Other:          c.other.API(),
		Names:          c.Map,
		FileNames:      c.fileNames,
		Accepted:       c.Accepted,
		Words:          match.WordsOf(code.String()),
		Adapter:        c.adapterFile,
		IsPackage:      c.Other.folder != "",
		ListsInstances: c.Original.language().Driver.ListsInstances,
	}
}

// wanted returns the callables that the request asks for.
func (c *comparison) wanted() []*protocol.Callable {
	wanted := match.Wanted(c.original.API(), c.Functions...)
	if c.Changed != nil {
		return c.original.affected(wanted, c.Changed)
	}
	return slices.DeleteFunc(wanted, func(callable *protocol.Callable) bool {
		isIt := func(name string) bool { return callable.IsNamed(name) || value.SameName(name, callable.Class) }
		isAsked := c.Only == nil || slices.ContainsFunc(c.Only[callable.File], isIt)
		return !isAsked || slices.Contains(c.Except, callable.File)
	})
}

// subjects pairs the functions and classes that the request wants, and those that may supply them with objects.
func (c *comparison) subjects() []*subject {
	c.paired = c.pairer()
	var subjects []*subject
	for _, paired := range c.paired.Subjects(c.wanted()) {
		s := &subject{Subject: paired, module: cmp.Or(paired.Callable.File, c.Original.File)}
		if to := paired.Counterpart(); to != nil {
			s.otherFile, s.otherLine = c.placeOf(to)
		}
		subjects = append(subjects, s)
	}
	return subjects
}

// placeOf returns where one of the other side's callables is shown.
func (c *comparison) placeOf(to *protocol.Callable) (file string, line int) {
	file = to.File
	if c.Other.folder == "" || file == c.adapterFile {
		file = c.Other.File
	}
	line = c.other.lineOf(file, to.Name, to.Class)
	if c.Other.folder == "" {
		file = ""
	}
	return file, line
}

// seededSubjects returns the subjects of this comparison, with their seeds.
func (c *comparison) seededSubjects(ctx context.Context) ([]*subject, error) {
	if c.mode == lang.RunProgram {
		return []*subject{c.programSubject()}, nil
	}
	if err := c.checkNames(); err != nil {
		return nil, err
	}
	err := bug.Catch(func() (err error) {
		c.seeds, err = c.findSeeds(ctx)
		return err
	})
	caught, isBug := errors.AsType[*bug.Error](err)
	if err != nil && !isBug {
		return nil, err
	}
	// The pairing comes after the seeds, which show what parameters are optional and what keywords there are.
	subjects := c.subjects()
	for _, s := range subjects {
		s.takeSeeds(c.seeds, c.Replay)
		if err := c.excuseRefusedKeywords(ctx, s); err != nil {
			return nil, err
		}
		// Without seeds, neither a difference nor a failure to pair could be held against the other side.
		if isBug {
			s.abandon(caught)
			s.Unmatched = ""
			s.IsMissing = false
		}
	}
	if c.isAfterProgram {
		for _, s := range subjects {
			s.IsWanted = s.IsWanted && !c.isHelperOfProgram(s)
		}
	}
	return subjects, nil
}

func (c *comparison) programSubject() *subject {
	s := &subject{Subject: &match.Subject{IsWanted: true, Matcher: match.NewMatcher(c.Accepted)}}
	s.module = c.Original.File
	s.otherLine = c.other.lineOf(c.Other.File, match.EntryPoint)
	for _, side := range []Side{c.Original, c.Other} {
		pattern := side.language().Driver.UnseenEffects
		if pattern != nil && pattern.MatchString(side.outline().Code) {
			const format = "%s seems to use files, variables or other programs, which are not compared in %s"
			s.found.Unobserved = append(s.found.Unobserved, fmt.Sprintf(format, side.File, side.language().Title))
		}
	}
	for _, userCase := range c.Cases {
		if userCase.IsProgram() {
			s.seeds = append(s.seeds, userCase.seed(*userCase.program))
		}
	}
	return s
}

// checkNames returns an error if the request names something that a side does not have.
func (c *comparison) checkNames() error {
	// The map for a package in translation may name what is still to come. That leaves its function unmatched.
	if c.fileNames == nil && c.Only == nil {
		if err := c.Map.Validate(c.original.API(), c.other.API()); err != nil {
			return err
		}
	}
	for _, name := range c.Functions {
		if len(match.Wanted(c.original.API(), name)) == 0 {
			original := cmp.Or(c.Original.folder, c.Original.File)
			return config.Setupf("%s has no function, class or method %q", original, name)
		}
	}
	return nil
}

// isHelperOfProgram reports whether a program's function is its own affair, which a port need not have or keep.
func (c *comparison) isHelperOfProgram(s *subject) bool {
	lacksExamples := s.seeds == nil && c.original.outlineOf(c.Original.File).ReadsInput()
	return s.Bug == nil && (s.Domains == nil || lacksExamples)
}
