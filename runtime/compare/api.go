package compare

import (
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// An api is what a driver found in its side's file.
type api struct {
	Callables []*callable
	Lines     []int   // those that can be reached
	Blocks    []block // the file's definitions
}

// The roles of a callable.
const (
	function    = "function"
	constructor = "constructor"
	method      = "method"
	field       = "field" // read by a call without arguments
)

// A callable is one overload of something that a driver can call, by its ID.
type callable struct {
	ID            int
	Role          string
	Class         string
	Name          string
	Params        []value.Param
	Result        string // the name of its type, where options are made by functions
	TypeArguments string // that make an instance of a generic
	Public        bool
	// Stateless marks the methods of a class that has no state, which are functions in all but name.
	Stateless bool
	// HasResult says that it can return something, so that to return null is to say that it has not.
	HasResult bool
	// Lenient says that any argument can be left out, as in JavaScript. Calls show which are meant to be.
	Lenient bool
	// Keywords says that it takes keywords beyond its Params.
	Keywords bool
	// Problem says why it cannot be called.
	Problem string
}

func (c *callable) String() string {
	switch {
	case c.Role == constructor:
		return c.Class
	case c.Role == function && c.Class == "", c.Stateless:
		return c.Name
	}
	return c.Class + "." + c.Name
}

func (c *callable) isFunction() bool { return c.Role == function || c.Role == method && c.Stateless }

// named reports whether name, alone or after the class's, is c's in some convention.
func (c *callable) named(name string) bool {
	return value.Fold(name) == value.Fold(c.Name) || value.Fold(name) == value.Fold(c.Class+"."+c.Name)
}

// filter returns the callables that pass test.
func (a *api) filter(test func(*callable) bool) []*callable {
	return slices.DeleteFunc(slices.Clone(a.Callables), func(c *callable) bool { return !test(c) })
}

// A block is a definition, by its first and last lines.
type block struct {
	Name       string
	Start, End int
}

var word = regexp.MustCompile(`[\w$]+`)

// stringOrComment matches a docstring, a comment, or a string in which neither can begin.
var stringOrComment = regexp.MustCompile(`(?s)""".*?"""|'''.*?'''|/\*.*?\*/|(?m:(?:^|\s)#[ !][^\n]*|^\s*//[^\n]*)|("(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')`)

// codeOf returns source with its comments and docstrings blanked, line for line.
func codeOf(source string) string {
	return stringOrComment.ReplaceAllStringFunc(source, func(match string) string {
		if strings.HasPrefix(match, `"""`) || strings.HasPrefix(match, "'''") || match[0] != '"' && match[0] != '\'' {
			return strings.Repeat("\n", strings.Count(match, "\n"))
		}
		return match
	})
}

// reach returns the lines and the code of the named definitions, and of those that they name in turn.
func (a *api) reach(source string, names ...string) (lines []int, code string) {
	text := strings.Split(codeOf(source), "\n")
	named, taken := map[string]bool{}, map[block]bool{}
	for _, name := range names {
		named[name] = true
	}
	for grew := true; grew; {
		grew = false
		for _, b := range a.Blocks {
			if taken[b] || !named[b.Name] || b.Start < 1 || b.Start > b.End || b.End > len(text) {
				continue
			}
			body := strings.Join(text[b.Start-1:b.End], "\n")
			taken[b], grew, code = true, true, code+body+"\n"
			for _, name := range word.FindAllString(body, -1) {
				named[name] = true
			}
			for _, line := range a.Lines {
				if b.Start <= line && line <= b.End {
					lines = append(lines, line)
				}
			}
		}
	}
	slices.Sort(lines)
	return slices.Compact(lines), code
}
