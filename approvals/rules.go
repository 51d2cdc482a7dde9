package approvals

// This file matches shell scripts against the user's allow and deny rules. A rule is the first words of
// a command, such as "go test".
//
// A script is parsed into its simple commands, including those in substitutions and in `sh -c`. It is
// allowed only if every one of them matches an allow rule and the script does nothing else, such as
// writing a file or setting a variable. It is denied if any one of them matches a deny rule.

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

const (
	// unknownWord stands for a word whose value is known only when the command runs. It matches no rule.
	unknownWord = "\x00"
	// maxScriptDepth is how many levels of `sh -c` and eval are parsed.
	maxScriptDepth = 4
)

// wrappers are programs that run a command given in their arguments.
var wrappers = []string{
	"env", "sudo", "xargs", "time", "timeout", "nice", "nohup", "setsid", "command", "exec", "find",
}

// allows reports whether a script does nothing but run commands that begin with the words of a rule.
func allows(rules []string, script string) bool {
	parsed := parseScript(script, 0)
	if parsed.hasOtherEffects || len(rules) == 0 {
		return false
	}
	for _, words := range parsed.commands {
		if matchingRule(rules, words) == "" {
			return false
		}
	}
	return true
}

// denyingRule returns a rule that some command of a script begins with, or "". It also finds a program
// that is called by its path, or through a wrapper.
func denyingRule(rules []string, script string) string {
	for _, words := range parseScript(script, 0).commands {
		for i, word := range words {
			command := append([]string{path.Base(word)}, words[i+1:]...)
			if rule := matchingRule(rules, command); rule != "" {
				return rule
			}
			// After a wrapper, any word may start the wrapped command. Otherwise only the first does.
			if !slices.Contains(wrappers, path.Base(words[0])) {
				break
			}
		}
	}
	return ""
}

// matchingRule returns the first rule that a command begins with, or "".
func matchingRule(rules, words []string) string {
	for _, rule := range rules {
		prefix := strings.Fields(rule)
		if len(prefix) > 0 && len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix) {
			return rule
		}
	}
	return ""
}

// A parsedScript is what the rules need to know of a script.
type parsedScript struct {
	commands [][]string // the words of each simple command
	// hasOtherEffects means that the script may do something that its commands' words do not show.
	hasOtherEffects bool
}

// parseScript parses a script that is nested in depth others.
func parseScript(script string, depth int) parsedScript {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || depth > maxScriptDepth {
		return parsedScript{commands: [][]string{strings.Fields(script)}, hasOtherEffects: true}
	}
	var parsed parsedScript
	syntax.Walk(file, func(node syntax.Node) bool {
		if call, ok := node.(*syntax.CallExpr); ok {
			parsed.addCall(call, depth)
		}
		if isOtherEffect(node) {
			parsed.hasOtherEffects = true
		}
		return true
	})
	return parsed
}

// addCall adds a simple command, and the commands of a script that it is given to run.
func (p *parsedScript) addCall(call *syntax.CallExpr, depth int) {
	var words []string
	for _, arg := range call.Args {
		words = append(words, literalValue(arg))
	}
	if at, ok := nestedScriptIndex(words); ok {
		nested := parseScript(strings.ReplaceAll(words[at], unknownWord, "$x"), depth+1)
		p.commands = append(p.commands, nested.commands...)
		p.hasOtherEffects = p.hasOtherEffects || nested.hasOtherEffects
		if isBareShellCall(words) {
			return // it does nothing but what is inside
		}
	}
	p.commands = append(p.commands, words)
}

// isBareShellCall reports whether a command is just `sh -c SCRIPT`, or the same with bash or -lc.
func isBareShellCall(words []string) bool {
	if len(words) != 3 {
		return false
	}
	isShell := words[0] == "sh" || words[0] == "bash"
	return isShell && (words[1] == "-c" || words[1] == "-lc")
}

// nestedScriptIndex returns the index of the script in a command such as `bash -c SCRIPT` or `eval SCRIPT`.
func nestedScriptIndex(words []string) (index int, ok bool) {
	i := slices.IndexFunc(words, func(word string) bool {
		return word == "-c" || word == "-lc" || word == "eval"
	})
	if i < 0 || i == len(words)-1 {
		return 0, false
	}
	followsShell := i > 0 && strings.HasSuffix(words[i-1], "sh")
	return i + 1, words[i] == "eval" || followsShell
}

// isOtherEffect reports whether a node may write a file, set a variable, or change what a command means.
func isOtherEffect(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Redirect:
		return mayWriteFile(node)
	case *syntax.ParamExp:
		// Unlike $x, the forms ${x:=1}, ${x[i]}, ${x:i} and ${!x} can assign or evaluate.
		return node.Exp != nil || node.Index != nil || node.Slice != nil || node.Excl
	case *syntax.FuncDecl, *syntax.DeclClause, *syntax.Assign, *syntax.ForClause:
		return true
	case *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.TestClause:
		return true // arithmetic can assign, and [[ ]] can do arithmetic
	}
	return false
}

func mayWriteFile(redirect *syntax.Redirect) bool {
	switch redirect.Op {
	case syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
		return false
	}
	target := redirect.Word.Lit()
	if redirect.Op == syntax.DplOut && isDescriptor(target) {
		return false
	}
	return target != "/dev/null"
}

// isDescriptor reports whether the target of >& is a file descriptor, as in 2>&1, or closes one, as in 2>&-.
// Bash takes any other target for a file.
func isDescriptor(target string) bool {
	return len(target) == 1 && strings.Contains("0123456789-", target)
}

// literalValue returns a word without its quotes, or unknownWord if it is not exactly one fixed string.
func literalValue(word *syntax.Word) string {
	isFixed := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			isFixed = false
		}
		return isFixed
	})
	if !isFixed {
		return unknownWord
	}
	// With a nil Config, the library would use a shared one, and concurrent callers would race on it.
	fields, err := expand.Fields(&expand.Config{}, word)
	if err != nil || len(fields) != 1 {
		return unknownWord
	}
	return fields[0]
}
