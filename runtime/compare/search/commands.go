package search

// The phase in this file learns the command line of a tool, by trying its words and flags on the original.

import (
	"context"
	"hash/maphash"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/protocol"
)

const (
	// usageStatus is that with which most programs refuse their arguments.
	usageStatus = 2
	// maxOptionBases is how many different commands each flag is tried on.
	maxOptionBases = 8
)

// opensFile matches code that reads a file whose name is in a variable.
var opensFile = regexp.MustCompile(`\b(f?[oO]pen|[rR]eadFile(Sync)?|Path(\.of)?)\([a-zA-Z]`)

// addsSubcommand matches code that gives an argument parser one, as a tool without flags or files may.
var addsSubcommand = regexp.MustCompile(`\.(add_parser|command)\(`)

// mayBeTool reports whether the subject is a program with arguments that are more than numbers.
func mayBeTool(s *search) bool {
	isTool := s.task.Samples.HasFlags() || s.task.Samples.Commands != nil || s.pair.Original.folder.isUsed
	return mayGenerate(s) && s.subject.IsProgram() && s.code.ReadsArguments &&
		(isTool || opensFile.MatchString(s.code.Text) || addsSubcommand.MatchString(s.code.Text))
}

// isTool reports whether the subject is a program whose command line or world is varied.
func (s *search) isTool() bool {
	return s.subject.IsProgram() && s.generator.UsesWorld()
}

// A screen runs commands on the original alone, and lets those pass that take a new path through it.
// Most guesses end in the same message about usage.
type screen struct {
	*search
	paths map[uint64]bool
	// accepted holds those that have passed, and that the original has not refused for their form.
	accepted []gen.Input
}

// try compares a command if it takes a new path, and reports whether the original has accepted it.
func (sc *screen) try(ctx context.Context, in gen.Input) (bool, error) {
	r, err := sc.pair.Original.run(ctx, in, quickRun)
	if err != nil || r.Fault != nil {
		return false, err
	}
	isAccepted := acceptsCommand(r)
	path := pathOf(r.Signal) + uint64(r.Status)
	// Commands may part only once they find a file.
	if isAccepted {
		path += maphash.String(hashSeed, sc.subcommandOf(in))
	}
	if sc.paths[path] {
		return isAccepted, nil
	}
	sc.paths[path] = true
	if isAccepted {
		sc.accepted = append(sc.accepted, in)
	}
	return isAccepted, sc.runNew(ctx, in, guessed)
}

// acceptsCommand reports whether a side has got past its command line.
func acceptsCommand(r result) bool {
	looksForFile := slices.ContainsFunc(r.Signal.Uses, protocol.Use.IsInFolder)
	return looksForFile || r.Status != usageStatus && (r.Status == 0 || r.Stdout() != "")
}

// subcommandOf returns the first operand of a command if that is a word of the code, and else "".
func (s *search) subcommandOf(in gen.Input) string {
	argv := in.World.Argv
	for i, word := range argv {
		isValue := func(option []string) bool { return len(option) > 1 && i > 0 && option[0] == argv[i-1] }
		if strings.HasPrefix(word, "-") || slices.ContainsFunc(s.generator.KnownOptions(), isValue) {
			continue
		}
		mayBeFile := strings.ContainsAny(word, "./") || in.HasFile(word)
		if !mayBeFile && slices.Contains(s.generator.Constants().Strings, word) {
			return word
		}
		break
	}
	return ""
}

// learnCommands finds commands that the original accepts, and then the flags that go with them.
func (s *search) learnCommands(ctx context.Context) error {
	s.found.ParsesWorld = true
	s.generator.AddOption(nil)
	sc := &screen{search: s, paths: map[uint64]bool{}}
	stdin := ""
	if s.code.ReadsStdin {
		stdin = s.generator.Contents("", s.code.Text)[0]
	}
	first := slices.Concat(s.corpus.written, s.generator.FirstCommands(stdin))
	for _, in := range first {
		if _, err := sc.try(ctx, in); err != nil {
			return err
		}
	}
	if err := sc.completeShown(ctx, stdin); err != nil {
		return err
	}
	if err := sc.findOperands(ctx, stdin); err != nil {
		return err
	}
	bases := slices.Clone(sc.accepted[:min(len(sc.accepted), maxOptionBases)])
	if bases == nil {
		bases = sc.withRequiredOptions(first)
	}
	if err := s.provideStdin(ctx, bases); err != nil {
		return err
	}
	for _, forms := range s.generator.Options() {
		if err := sc.learnOption(ctx, forms, bases); err != nil {
			return err
		}
	}
	return nil
}

// completeShown tries other words in the commands that the project shows, for each subcommand that is still refused.
func (sc *screen) completeShown(ctx context.Context, stdin string) error {
	shown := sc.task.Samples.Commands
	for _, argv := range shown[:min(len(shown), maxOptionBases)] {
		refused := gen.Program(stdin, argv...)
		isAlike := func(in gen.Input) bool { return sc.subcommandOf(in) == sc.subcommandOf(refused) }
		for _, in := range sc.generator.WithOtherWords(refused) {
			if slices.ContainsFunc(sc.accepted, isAlike) || sc.isDone() {
				break
			}
			if _, err := sc.try(ctx, in); err != nil {
				return err
			}
		}
	}
	return nil
}

// learnLateOptions tries the flags that are still unknown on each subcommand that has begun to work.
// It may have taken the search some time to find a command that the original accepts.
func (s *search) learnLateOptions(ctx context.Context) error {
	var bases []gen.Input
	for _, t := range s.corpus.novel {
		if command := s.subcommandOf(t.input); hasWorked(t) && !s.tool.hasOptions[command] {
			s.tool.hasOptions[command] = true
			bases = append(bases, t.input)
		}
	}
	if bases == nil {
		return nil
	}
	sc := &screen{search: s, paths: map[uint64]bool{}}
	for _, forms := range s.generator.Options() {
		isIt := func(option []string) bool { return option[0] == forms[0][0] }
		if slices.ContainsFunc(s.generator.KnownOptions(), isIt) {
			continue
		}
		if err := sc.learnOption(ctx, forms, bases); err != nil {
			return err
		}
	}
	return nil
}

// readsTokens matches code that reads numbers from its input, and makes what it will of other text.
var readsTokens = regexp.MustCompile(`(?i)\bf?scan(f|ln)\(|\bfmt\.F?scan\(|\bcin *>>|\.next(Int|Long|Double)\(`)

// provideStdin gives the first of some commands each text that a file would be given, if the tool reads its input.
func (s *search) provideStdin(ctx context.Context, commands []gen.Input) error {
	if !s.code.ReadsStdin || len(commands) == 0 || readsTokens.MatchString(s.code.Text+s.code.OtherText) {
		return nil
	}
	var inputs []gen.Input
	for _, text := range s.generator.Contents("", s.code.Text+s.code.OtherText) {
		in := commands[0]
		in.World.Stdin = []byte(text)
		inputs = append(inputs, in)
	}
	return s.runAll(ctx, inputs, near)
}

// withRequiredOptions returns some commands with the flags that the original seems to require.
func (sc *screen) withRequiredOptions(commands []gen.Input) []gen.Input {
	var all []gen.Input
	for _, in := range commands[:min(len(commands), maxOptionBases)] {
		full := in
		for _, forms := range sc.generator.Options() {
			if strings.Contains(sc.linesOfFlag(forms[0][0]), "required") {
				full = full.WithOption(forms[1])[0]
			}
		}
		all = append(all, full)
	}
	return all
}

// linesOfFlag returns the lines of the original that mention a flag.
func (sc *screen) linesOfFlag(flag string) string {
	var lines string
	for line := range strings.Lines(sc.code.Text) {
		if strings.Contains(line, strings.TrimLeft(flag, "-")) {
			lines += line
		}
	}
	return lines
}

// learnOption tries each form of a flag on some commands.
func (sc *screen) learnOption(ctx context.Context, forms [][]string, bases []gen.Input) error {
	// A flag that takes so many of its first forms takes any value, and the code's own words are no better.
	const anyValue = 3
	taken := 0
	for i, option := range forms {
		if taken >= anyValue && i <= anyValue+1 {
			break
		}
		isTaken, err := sc.tryOption(ctx, option, bases)
		if err != nil || sc.isDone() {
			return err
		}
		if isTaken {
			taken++
			sc.generator.AddOption(option)
		}
	}
	return nil
}

// tryOption adds one form of a flag to each of some commands, until the original takes it, and reports whether it has.
func (sc *screen) tryOption(ctx context.Context, option []string, bases []gen.Input) (bool, error) {
	var inputs []gen.Input
	for _, base := range bases {
		if !slices.Contains(base.World.Argv, option[0]) {
			inputs = append(inputs, base.WithOption(option)...)
		}
	}
	for _, in := range inputs {
		isAccepted, err := sc.try(ctx, in)
		if err != nil || sc.isDone() {
			return false, err
		}
		if isAccepted {
			return true, sc.runNew(ctx, in, guessed)
		}
	}
	return false, nil
}
