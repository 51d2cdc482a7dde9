package gen

// This file makes values for environment variables.

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// usualSettings are tried for every variable, the likeliest to tell two sides apart first.
var usualSettings = []string{"7", "abc", "", "true", "0", "1", "false", " 12 ", "TRUE", "a, b,,c", "-1", "2.5", "yes"}

var (
	variableName = regexp.MustCompile(`^[A-Za-z_][\w.]*$`)
	// runtimeVariable matches those that a language or the sandbox needs as they are.
	runtimeVariable = regexp.MustCompile(`^(PATH|HOME|PWD|OLDPWD|SHELL|SHLVL|IFS|ENV|BASH_ENV|_|` +
		`TZ|LANG|TMPDIR|CLASSPATH|NODE_(OPTIONS|PATH)|` +
		`GO(DEBUG|GC|MAXPROCS|MEMLIMIT|TRACEBACK)|(LC_|LD_|DYLD_|VOUCH_|PYTHON|_?JAVA_|JDK_).*)$`)
	// constantName matches what may be the name of a variable among the code's strings.
	constantName = regexp.MustCompile(`\b[A-Z][A-Z0-9]*_[A-Z0-9_]+\b`)
)

// MaySet reports whether an input may have a variable of some name.
func MaySet(name string) bool {
	return variableName.MatchString(name) && !runtimeVariable.MatchString(name)
}

// VariablesIn returns the names that code may look up, once it has taken all variables.
func VariablesIn(code string) []string {
	const maxNames = 12
	names := slices.Compact(slices.Sorted(slices.Values(constantName.FindAllString(code, -1))))
	return firstN(names, maxNames)
}

// settingsOf returns the values that are tried for a variable.
func (g *Generator) settingsOf(name string) []string {
	var all []string
	for _, v := range firstN(Formatted(value.String, strings.ToLower(name)), 2) {
		all = append(all, v.Text)
	}
	all = append(all, usualSettings...)
	// A default that is a list shows items that may come in another order, and twice.
	for _, text := range g.Constants().Strings {
		if items := strings.Split(text, ","); len(items) > 1 && !slices.Contains(items, "") {
			slices.Reverse(items)
			all = append(all, strings.Join(items, ","), text+","+items[0])
		}
	}
	isName := func(word string) bool { return constantName.MatchString(word) }
	all = append(all, firstN(slices.DeleteFunc(slices.Clone(g.Constants().Strings), isName), 2*maxConstantWords)...)
	for _, n := range firstN(g.Constants().Numbers, maxConstantWords) {
		all = append(all, n.String())
	}
	return all
}

// Settings returns base with each of the values that are tried for a variable.
func (g *Generator) Settings(base Input, name string) []Input {
	return each(func(text string) Input { return base.withVariable(name, text) }, g.settingsOf(name)...)
}

// VaryVariable has later inputs set a variable now and then.
func (g *Generator) VaryVariable(name string) {
	if !slices.Contains(g.world.variables, name) {
		g.world.variables = append(g.world.variables, name)
	}
}

func variablePart(name string) worldPart {
	return worldPart{
		get: func(in Input) value.Value { return value.OfString(in.World.Env[name]) },
		set: func(in Input, v value.Value) Input { return in.withVariable(name, v.Text) },
	}
}

func (in Input) withVariable(name, text string) Input {
	env := map[string]string{}
	maps.Copy(env, in.World.Env)
	env[name] = strings.ReplaceAll(text, "\x00", "")
	in.World.Env = env
	return in
}

func (in Input) withVariablesOf(other Input) Input {
	for name, text := range other.World.Env {
		in = in.withVariable(name, text)
	}
	return in
}

func (in Input) withoutVariable(name string) Input {
	in.World.Env = maps.Clone(in.World.Env)
	delete(in.World.Env, name)
	return in
}
