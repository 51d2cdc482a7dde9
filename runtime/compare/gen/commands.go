package gen

// This file makes the command lines of a tool. It takes flags and words from the tool's source, and learns
// from the runs of the original which go together. It keeps to the forms that all parsers of flags agree on.

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

const (
	maxFlags    = 24
	maxCommands = 16
)

var (
	// writtenFlag matches a flag in quotes or in a line of usage, with any word after it.
	writtenFlag = regexp.MustCompile(`["'\[ |](--[a-z][\w-]*|-[a-zA-Z])\b(?:[ =]<?([\w.@/-]+))?`)
	// declaredFlag matches the name of one in a call of a parser that adds the dashes itself.
	declaredFlag = regexp.MustCompile(`\.(?:String|Bool|Int|Int64|Uint|Float64|Duration)(?:Var)?P?` +
		`\((?:&[\w.]+, )?"([a-z][\w-]*)", |` +
		`\b([a-z][\w-]*)["']?: \{ ?type: ["'](?:string|boolean)`)
	// mayBeOctal matches a value that some parsers of flags read as that.
	mayBeOctal  = regexp.MustCompile(`^\s*\+?0\d+\s*$`)
	commandWord = regexp.MustCompile(`^[a-z][a-z-]+$`)
)

// A flag is one that a source mentions, with a value that it shows for it.
type flag struct{ name, example string }

func flagsIn(source string) []flag {
	var flags []flag
	add := func(f flag) {
		i := slices.IndexFunc(flags, func(known flag) bool { return known.name == f.name })
		// What those print is a matter of wording.
		if i < 0 && !slices.Contains([]string{"--help", "-h", "--version"}, f.name) {
			flags = append(flags, f)
		}
	}
	for _, found := range writtenFlag.FindAllStringSubmatch(source, -1) {
		// A short one in passing is more often a subtraction.
		if strings.HasPrefix(found[1], "--") || strings.ContainsAny(found[0][:1], `"'[`) {
			add(flag{found[1], found[2]})
		}
	}
	for _, found := range declaredFlag.FindAllStringSubmatch(source, -1) {
		add(flag{name: "--" + found[1] + found[2]})
	}
	return firstN(flags, maxFlags)
}

// HasFlags reports whether the source of a program mentions any.
func (s Samples) HasFlags() bool {
	return flagsIn(s.Usage) != nil
}

// FirstCommands returns those that the project shows, and then each word of the code with a few operands.
func (g *Generator) FirstCommands(stdin string) []Input {
	operands := [][]string{nil, {"in.txt"}, {"2"}, {"in.txt", "more.txt"}, {"abc", "3"}}
	commands := slices.Concat(g.world.Commands, operands)
	for _, word := range g.CommandWords() {
		for _, rest := range operands[:4] {
			commands = append(commands, append([]string{word}, rest...))
		}
	}
	commands = append(commands, []string{"--unknown"}, slices.Concat(commands[0], []string{"--unknown"}))
	return each(func(argv []string) Input { return Program(stdin, argv...) }, commands...)
}

// WithOtherWords returns a command with each of the code's words, and a few matches of its regular expressions, in
// place of each word after its first. A placeholder in a line of usage may stand for one of those.
func (g *Generator) WithOtherWords(in Input) []Input {
	words := slices.Concat(g.CommandWords(), firstN(g.Constants().Matches, maxCommands))
	var all []Input
	for i, old := range slices.Backward(in.World.Argv) {
		if i > 0 && commandWord.MatchString(old) {
			all = append(all, each(func(word string) Input { return in.withOperand(i, word) }, words...)...)
		}
	}
	return all
}

// CommandWords returns the first of the code's strings that may be subcommands.
func (g *Generator) CommandWords() []string {
	return firstN(slices.DeleteFunc(slices.Clone(g.Constants().Strings), isNoCommand), maxCommands)
}

func isNoCommand(word string) bool {
	return !commandWord.MatchString(word) || word == "help" || word == "version"
}

// Options returns the ways in which each of the program's flags may be given: alone, and with a few values.
func (g *Generator) Options() [][][]string {
	var all [][][]string
	for _, f := range flagsIn(g.world.Usage) {
		values := []string{"2", "other.txt"}
		if placeholder.MatchString(f.example) {
			values = append(values, valueFor(f.example, strings.TrimLeft(f.name, "-")))
		} else if f.example != "" && !strings.HasPrefix(f.example, "-") {
			values = append(values, f.example)
		}
		values = slices.Compact(values)
		for _, v := range firstN(Formatted(value.String, f.name), 1) {
			values = append(values, v.Text)
		}
		values = append(values, g.wordsAfter(f.name)...)
		forms := [][]string{{f.name}}
		for _, v := range values {
			forms = append(forms, []string{f.name, v})
		}
		all = append(all, forms)
	}
	return all
}

// wordsAfter returns the code's strings that follow a flag's, among which are its choices and its default.
func (g *Generator) wordsAfter(flag string) []string {
	const maxWords = 4
	words := g.Constants().Strings
	name := strings.TrimLeft(flag, "-")
	i := slices.IndexFunc(words, func(word string) bool { return strings.TrimLeft(word, "-") == name })
	after := words[i+1:]
	if next := slices.IndexFunc(after, isFlag); next >= 0 {
		after = after[:next]
	}
	return firstN(after, maxWords)
}

func isFlag(word string) bool {
	return len(word) > 1 && word[0] == '-' && !isDigit(rune(word[1]))
}

// WithOption returns a program's input with an option before its arguments, after its first one, and after all.
func (in Input) WithOption(option []string) []Input {
	var all []Input
	argv := in.World.Argv
	for _, at := range slices.Compact([]int{0, min(1, len(argv)), len(argv)}) {
		if at == 0 || !isFlag(argv[at-1]) || at == len(argv) {
			all = append(all, in.withArguments(slices.Insert(slices.Clone(argv), at, option...)))
		}
	}
	return all
}

// withoutOption returns a command without a flag and any value of that, and whether it had the flag.
func (in Input) withoutOption(option []string) (Input, bool) {
	argv := slices.Clone(in.World.Argv)
	i := slices.Index(argv, option[0])
	if i < 0 {
		return in, false
	}
	end := min(len(argv), i+len(option))
	return in.withArguments(slices.Delete(argv, i, end)), true
}

func (in Input) withArguments(argv []string) Input {
	in.World.Argv = argv
	return in
}

// AddOption has later inputs give a flag, with any value, now and then. An empty one only has their operands varied.
func (g *Generator) AddOption(option []string) {
	g.world.options = append(g.world.options, option)
}

// withOtherOptions adds an option that a command lacks or takes it away, or else repeats or drops the last operand.
func (g *Generator) withOtherOptions(in Input) Input {
	if g.world.options == nil {
		return in // it reads no arguments
	}
	m := g.mutator
	argv := slices.Clone(in.World.Argv)
	option := pick(m, g.world.options)
	if len(option) == 0 {
		last := len(argv) - 1
		if last < 0 || isFlag(argv[last]) {
			return in
		}
		return in.withArguments(pick(m, [][]string{argv[:last], append(argv, argv[last])}))
	}
	if without, hasIt := in.withoutOption(option); hasIt {
		return without
	}
	return pick(m, in.WithOption(option))
}

// appendOperandPlaces adds the words of a tool's command line, other than its flags and the names of its files.
func (g *Generator) appendOperandPlaces(places []Place, in Input) []Place {
	for i, word := range in.World.Argv {
		if g.world.options == nil || isFlag(word) || in.HasFile(word) {
			continue
		}
		key := fmt.Sprint("operand ", WordValue(word).Kind, " ")
		if i > 0 {
			key += Pattern(in.World.Argv[i-1])
		}
		s := g.worldShape(key, func() []value.Value { return []value.Value{WordValue(word)} })
		places = append(places, worldPlace(in, operandPart(i), s))
	}
	return places
}

func operandPart(i int) worldPart {
	return worldPart{
		get: func(in Input) value.Value { return WordValue(in.World.Argv[i]) },
		set: func(in Input, v value.Value) Input {
			word, _ := spelling(v)
			// Parsers part on whether that is a flag.
			if strings.HasPrefix(word, "-") || strings.Contains(word, "\x00") || word == "" || word == "help" {
				return in
			}
			if i > 0 && isFlag(in.World.Argv[i-1]) && mayBeOctal.MatchString(word) {
				return in
			}
			argv := slices.Clone(in.World.Argv)
			argv[i] = word
			return in.withArguments(argv)
		},
	}
}

// shorterCommands returns a tool's input without each one or two of its arguments.
func (g *Generator) shorterCommands(in Input) []Input {
	var all []Input
	argv := in.World.Argv
	for i := 0; i < len(argv) && g.world.options != nil; i++ {
		for _, end := range slices.Compact([]int{min(i+2, len(argv)), i + 1}) {
			all = append(all, in.withArguments(slices.Delete(slices.Clone(argv), i, end)))
		}
	}
	return all
}

// WithEachOptionSwitched returns a command without each of the flags that it has, and with each that it lacks,
// before and after any subcommand.
func (g *Generator) WithEachOptionSwitched(in Input) []Input {
	var all []Input
	for _, option := range g.KnownOptions() {
		if without, hasIt := in.withoutOption(option); hasIt {
			all = append(all, without)
			continue
		}
		all = append(all, firstN(in.WithOption(option), 2)...)
	}
	return all
}
