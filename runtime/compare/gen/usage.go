package gen

// This file reads what a program's text shows of its commands and its files: lines of usage, commands
// in its docs, and lines of a file that a comment quotes or describes.

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

const maxShownCommands = 100

var (
	shellWord = regexp.MustCompile(`"([^"]*)"|'([^']*)'|(\S+)`)
	// optionalPart matches what a line of usage has in brackets.
	optionalPart = regexp.MustCompile(`\[[^\]]*\]`)
	// wordChoice matches a choice of words, as in (up|down), {up,down} or up|down.
	wordChoice = regexp.MustCompile(`[({<]([a-z-]+(?: ?[|,] ?[a-z-]+)+)[)}>]|\b([a-z-]+(?:\|[a-z-]+)+)`)
	// stringEnd matches the end of a line of code that closes a string.
	stringEnd   = regexp.MustCompile(`(\\n)?("""|["']\)*[;,]|["']\)+|\\n["']) *\+?\r?$`)
	placeholder = regexp.MustCompile(`^(<[\w-]+>|[A-Z][A-Z_:-]*)(\.\.\.)?$`)
)

// CommandsIn returns the arguments of the commands in a text that run a program, and of its lines of usage.
func CommandsIn(text, program string) [][]string {
	base := path.Base(program)
	names := regexp.QuoteMeta(base) + "|" + regexp.QuoteMeta(strings.TrimSuffix(base, path.Ext(base)))
	const beforeName = `(?:^\s*(?://|#|\*)?\s+|\$ +|\b(?:python3?|node|java|run) +)(?:\S*/)?`
	const rest = ` +([^\n` + "`" + `]*)`
	line := regexp.MustCompile(`(?im)(usage: +[\w./-]+|` + beforeName + `(?:` + names + `))` + rest)
	var all [][]string
	for _, found := range line.FindAllStringSubmatch(text, maxShownCommands) {
		arguments := stringEnd.ReplaceAllString(explanation.ReplaceAllString(found[2], ""), "")
		if strings.Count(arguments, `"`)%2 == 1 {
			arguments = arguments[:strings.LastIndexByte(arguments, '"')]
		}
		for _, choice := range withEachChoice(optionalPart.ReplaceAllString(arguments, "")) {
			for alternative := range strings.SplitSeq(choice, " | ") {
				if argv, ok := splitCommand(alternative); ok {
					all = append(all, argv)
				}
			}
		}
	}
	return all
}

// withEachChoice returns a line of usage once for each word of its first choice. Later choices get their first.
func withEachChoice(usage string) []string {
	wordsOf := func(choice string) []string {
		return strings.FieldsFunc(choice, func(r rune) bool { return strings.ContainsRune("(){}<>|, ", r) })
	}
	at := wordChoice.FindStringIndex(usage)
	if at == nil {
		return []string{usage}
	}
	rest := wordChoice.ReplaceAllStringFunc(usage[at[1]:], func(choice string) string { return wordsOf(choice)[0] })
	return each(func(word string) string { return usage[:at[0]] + word + rest }, wordsOf(usage[at[0]:at[1]])...)
}

// splitCommand returns the words of a command up to any redirection, with a value for each placeholder.
// It returns false for what looks like code or a sentence.
func splitCommand(text string) ([]string, bool) {
	var argv []string
	flag := ""
	for _, found := range shellWord.FindAllStringSubmatch(text, -1) {
		bare := found[3]
		switch {
		case placeholder.MatchString(bare):
			argv = append(argv, valueFor(bare, flag))
		case strings.IndexAny(bare, "<>#&") == 0:
			return argv, true
		case strings.ContainsAny(bare, "(){};$\\\"'\x00") || bare == "=" || bare == "-h" || bare == "--help":
			return nil, false
		default:
			argv = append(argv, found[1]+found[2]+bare)
		}
		flag = ""
		if isFlag(bare) {
			flag = strings.TrimLeft(bare, "-")
		}
	}
	return argv, true
}

var (
	numberPlaceholder = regexp.MustCompile(`(?i)^([a-z]|id|percent\w*|num\w*|count|size|width|lines|port|` +
		`cents|amount|qty|quantity|days|hours|minutes|seconds|ms|bytes|limit)$`)
	filePlaceholder = regexp.MustCompile(`(?i)file|path|input|output|source|src|dest|target|csv|json|log|^(old|new)$`)
	// timePlaceholder matches one that spells the form of a date or a time.
	timePlaceholder = regexp.MustCompile(`^(YYYY|HH)[-:]`)
	timeFields      = strings.NewReplacer(
		"YYYY", "2024", "-MM", "-03", "DD", "15", "HH", "09", ":MM", ":30", "SS", "00")
)

// valueFor returns an everyday value for a placeholder, which may follow a flag.
func valueFor(placeholder, flag string) string {
	name := strings.Trim(placeholder, "<>.")
	word := strings.ToLower(name)
	switch samples := Formatted(value.String, word); {
	case timePlaceholder.MatchString(name):
		return timeFields.Replace(name)
	case numberPlaceholder.MatchString(name):
		return "2"
	case Formatted(value.Int, word) != nil:
		return Formatted(value.Int, word)[0].String()
	case filePlaceholder.MatchString(name) && flag != "":
		return flag + ".txt"
	case filePlaceholder.MatchString(name):
		return word + ".txt"
	case samples != nil && !strings.HasPrefix(samples[0].Text, "/"):
		return samples[0].Text
	}
	return word
}

var (
	// quotedLine matches what a comment quotes, if that has a mark such as lines of data have.
	quotedLine  = regexp.MustCompile("`([^`$\\n({]*[,=:;|\\t][^`$\\n({]*)`")
	exampleLine = regexp.MustCompile(`(?i)(?:example|such as|like|e\.g\.)[:,]? +` +
		`["']([^"'\n]*[,=:;|\t\d][^"'\n]*)["']`)
	// plainExample matches one that has no quotes, and ends its line.
	plainExample = regexp.MustCompile(`(?im)(?:example|e\.g\.):? +([^\s"'` + "`" + `][^"\n]*\d[^"\n]*?)\.?\r?$`)
	// describedLine matches the form of a line, as in DATE<tab>NAME or SKU,COUNT.
	describedLine = regexp.MustCompile(`\b[A-Z_]{2,}(?:(?:<(?i:tab)>|\\t|[,;|=])[A-Za-z_|]{2,})+\b`)
	separator     = regexp.MustCompile(`<(?i:tab)>|\\t|[,;=]`)
	firstWord     = regexp.MustCompile(`[A-Za-z]+|[1-8]\b`)
)

// linesShownIn returns files of a few lines each, like those that a source quotes or describes.
func linesShownIn(source string) []string {
	const maxLines = 4
	var lines []string
	for _, pattern := range []*regexp.Regexp{quotedLine, exampleLine, plainExample} {
		for _, found := range pattern.FindAllStringSubmatch(source, maxLines) {
			lines = append(lines, found[1])
		}
	}
	for _, form := range describedLine.FindAllString(source, maxLines) {
		mark := separator.FindString(form)
		if len(mark) > 1 {
			mark = "\t"
		}
		fields := each(func(name string) string {
			first, _, _ := strings.Cut(name, "|")
			return valueFor(first, "")
		}, separator.Split(form, -1)...)
		lines = append(lines, strings.Join(fields, mark))
	}
	var files []string
	for _, line := range lines {
		// The second line has another key, and the third is the first again, which may not be allowed.
		other := line
		if at := firstWord.FindStringIndex(line); at != nil {
			other = line[:at[1]-1] + string(nextCharacter(line[at[1]-1])) + line[at[1]:]
		}
		files = append(files, line+"\n"+other+"\n", line+"\n"+other+"\n"+line+"\n")
		// Or it is one line of a numbered block.
		files = append(files, "1\n"+line+"\nalpha\n\n2\n"+other+"\nbeta\ngamma\n")
	}
	return slices.Compact(files)
}

func nextCharacter(c byte) byte {
	if c == 'z' || c == 'Z' {
		return c - 1
	}
	return c + 1
}
