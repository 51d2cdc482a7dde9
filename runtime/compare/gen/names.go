package gen

// This file changes the names of an input's files, and the arguments that name them.

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/runtime/compare/value"
)

// plainFileName matches a path that no parser takes for a flag, and that stays in the folder.
var plainFileName = regexp.MustCompile(`^\.?\w[\w.-]*(/\.?\w[\w.-]*)*$`)

// withOtherFiles renames a file, or adds one like it. If a command line names it, that gets the new one too.
func (g *Generator) withOtherFiles(in Input) Input {
	m := g.mutator
	if len(in.World.Files) == 0 {
		return in
	}
	old := pick(m, sortedKeys(in.World.Files))
	name := g.nameLike(old, in)
	if in.HasFile(name) || !plainFileName.MatchString(name) {
		return in
	}
	next := in.WithFile(name, in.World.Files[old])
	if m.chance(chanceRenameFile) {
		return next.withoutFile(old).withRenamed(old, name)
	}
	argv := slices.Clone(in.World.Argv)
	switch i := slices.Index(argv, old); {
	case i > 0 && isFlag(argv[i-1]) && m.chance(chanceRepeatFlag):
		argv = slices.Insert(argv, i+1, argv[i-1], name)
	case i >= 0:
		argv = slices.Insert(argv, i+m.IntN(2), name)
	}
	return next.withArguments(argv)
}

// withRenamed returns an input whose arguments name another file in place of one, by its path or its last part.
func (in Input) withRenamed(old, name string) Input {
	renamed := func(text string) string {
		switch text {
		case old:
			return name
		case path.Base(old):
			return path.Base(name)
		}
		return text
	}
	in = in.Map(func(v value.Value) value.Value {
		if v.Is(value.String, value.Path) {
			v.Text = renamed(v.Text)
		}
		return v
	})
	if in.World.Argv == nil {
		return in
	}
	return in.withArguments(each(renamed, in.World.Argv...))
}

// nameLike returns a name for a file in the folder of another, or below that.
func (g *Generator) nameLike(old string, in Input) string {
	m := g.mutator
	dir, base := path.Split(old)
	extension := path.Ext(base)
	stem := strings.TrimSuffix(base, extension)
	otherExtension := pick(m, append(g.extensions(), ".txt", strings.ToUpper(extension)))
	letter := string(lowerCase[m.IntN(len(lowerCase))])
	return dir + pick(m, []string{
		stem + otherExtension, stem + otherExtension, stem + strconv.Itoa(m.IntN(len(plainWords))) + extension,
		g.varied(base, in), g.varied(stem, in) + extension, g.anyWord(in), g.anyWord(in) + "/" + base,
		"." + base, stem + ".old" + extension, base + extension, stem + letter + extension, letter + base,
	})
}
