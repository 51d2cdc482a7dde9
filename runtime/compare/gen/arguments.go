package gen

// This file makes the operands of a command that the project does not show, and commands that a tool should refuse.

import (
	"fmt"
	"slices"
)

// MaxOperands bounds those that are tried for a subcommand.
const MaxOperands = 5

// Each plain operand may be a number, a name, a file or a byte in hexadecimal.
var plainOperands = [MaxOperands]string{"10", "11", "12", "13", "14"}

var otherOperands = []string{
	"1", "alpha", "in.txt", "2024-03-15", "2024-03", "09:30", "12.50", "2024", "AB-1", "EUR", "1.2.3", "10.0.0.5",
	"ann@example.com", "a=b",
}

// WithPlainOperands returns a subcommand with some operands.
func WithPlainOperands(stdin, command string, count int) Input {
	return Program(stdin, append([]string{command}, plainOperands[:count]...)...)
}

// WithEachOperand returns a command with each kind of value in place of one of its arguments.
func (g *Generator) WithEachOperand(in Input, i int) []Input {
	words := slices.Concat(otherOperands, firstN(g.Constants().Matches, maxCommands), g.CommandWords())
	return each(func(word string) Input { return in.withOperand(i, word) }, words...)
}

// WithFileOperand returns a command with a name for a file in place of a plain operand.
func (in Input) WithFileOperand(i int) Input {
	if !slices.Contains(plainOperands[:], in.World.Argv[i]) {
		return in
	}
	return in.withOperand(i, fmt.Sprint("in", i, ".txt"))
}

// Malformed returns commands like a tool's that lack the value of a flag or an operand, or have one too many.
func (g *Generator) Malformed(in Input) []Input {
	argv := in.World.Argv
	commands := [][]string{argv[:max(0, len(argv)-1)], append(slices.Clone(argv), "extra")}
	for _, option := range g.KnownOptions() {
		if len(option) > 1 {
			commands = append(commands, option[:1], append(slices.Clone(argv), option[0]))
		}
	}
	return each(in.withArguments, commands...)
}

// withArgumentAt returns a command with another word in place of one of its arguments.
func (in Input) withArgumentAt(i int, word string) Input {
	argv := slices.Clone(in.World.Argv)
	argv[i] = word
	return in.withArguments(argv)
}

// WithEmptyOperands returns a command with an empty text in place of each operand.
func WithEmptyOperands(in Input) []Input {
	var all []Input
	for i, word := range in.World.Argv {
		if !isFlag(word) {
			all = append(all, in.withArgumentAt(i, ""))
		}
	}
	return all
}
