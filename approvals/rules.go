package approvals

import (
	"path"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// unknown stands for a word whose value is known only when the command runs.
const unknown = "\x00"

// parts returns the words of each simple command in a script, those in
// substitutions and in `sh -c` included. It reports false if the script does
// anything else that a rule on words cannot speak for, such as to write a file.
func parts(script string, depth int) (commands [][]string, plain bool) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil || depth > 4 {
		return [][]string{strings.Fields(script)}, false
	}
	plain = true
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Redirect:
			reads := slices.Contains([]syntax.RedirOperator{syntax.RdrIn, syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc}, node.Op)
			plain = plain && (reads || node.Word.Lit() == "/dev/null" || node.Op == syntax.DplOut && len(node.Word.Lit()) == 1 && node.Word.Lit() <= "9")
		case *syntax.FuncDecl, *syntax.DeclClause, *syntax.Assign, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.ForClause, *syntax.TestClause:
			plain = false
		case *syntax.ParamExp:
			plain = plain && node.Exp == nil && node.Index == nil && node.Slice == nil && !node.Excl
		case *syntax.CallExpr:
			var words []string
			for _, arg := range node.Args {
				words = append(words, literal(arg))
			}
			if i := slices.IndexFunc(words, func(w string) bool { return w == "-c" || w == "-lc" || w == "eval" }); i >= 0 && i+1 < len(words) &&
				(words[i] == "eval" || i > 0 && strings.HasSuffix(words[i-1], "sh")) {
				inner, innerPlain := parts(strings.ReplaceAll(words[i+1], unknown, "$x"), depth+1)
				commands, plain = append(commands, inner...), plain && innerPlain
				if i == 1 && len(words) == 3 && (words[0] == "sh" || words[0] == "bash") {
					break // it does nothing but what is inside
				}
			}
			commands = append(commands, words)
		}
		return true
	})
	return commands, plain
}

func literal(word *syntax.Word) string {
	fixed := true
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node.(type) {
		case *syntax.ParamExp, *syntax.CmdSubst, *syntax.ArithmExp, *syntax.ProcSubst:
			fixed = false
		}
		return fixed
	})
	if !fixed {
		return unknown
	}
	fields, err := expand.Fields(&expand.Config{}, word) // nil stands for one Config that every caller writes to
	if err != nil || len(fields) != 1 {
		return unknown
	}
	return fields[0]
}

func begins(words []string, rule string) bool {
	prefix := strings.Fields(rule)
	return len(prefix) > 0 && len(words) >= len(prefix) && slices.Equal(words[:len(prefix)], prefix)
}

// allows reports whether every part of a script begins with the words of a rule.
func allows(rules []string, script string) bool {
	commands, plain := parts(script, 0)
	return plain && len(rules) > 0 && !slices.ContainsFunc(commands, func(words []string) bool {
		return !slices.ContainsFunc(rules, func(rule string) bool { return begins(words, rule) })
	})
}

// wrappers run the command that follows them.
var wrappers = []string{"env", "sudo", "xargs", "time", "timeout", "nice", "nohup", "setsid", "command", "exec", "find"}

// denies returns a rule that some part of a script begins with, by any path and behind any wrapper.
func denies(rules []string, script string) string {
	commands, _ := parts(script, 0)
	for _, words := range commands {
		for i := 0; i < len(words) && (i == 0 || slices.Contains(wrappers, path.Base(words[0]))); i++ {
			for _, rule := range rules {
				if begins(append([]string{path.Base(words[i])}, words[i+1:]...), rule) {
					return rule
				}
			}
		}
	}
	return ""
}
