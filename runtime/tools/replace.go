package tools

// The edit tool replaces one quoted piece of a file. Models often quote with the wrong line endings or
// indentation, so the search is lenient about those. It must still find exactly one place, and every byte
// outside that place stays as it is. If it finds none, the model is shown the lines that are most like its quote.

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/approvals"
	"vouch/runtime/turn"
)

// A span is a stretch of a text, in bytes.
type span struct {
	start, end int
}

// replace returns text with replacement where old is.
func replace(text, old, replacement string) (string, error) {
	old = approvals.Plain(old)
	replacement = approvals.Plain(replacement)
	if strings.TrimSpace(old) == "" {
		return "", turn.Mistakef("old is empty: quote some text next to the place, or use write")
	}
	lines := strings.Split(strings.ToValidUTF8(old, "\uFFFD"), "\n")
	places := find(text, exactPatterns(lines))
	if len(places) == 0 {
		places = find(text, anyIndentPatterns(lines))
		if len(places) == 1 {
			found := strings.Split(text[places[0].start:places[0].end], "\n")
			replacement = reindent(replacement, lines, found)
		}
	}
	switch len(places) {
	case 0:
		return "", turn.Mistakef("old matches nowhere. The nearest lines are:\n%s", nearest(text, old))
	case 1:
		at := places[0]
		return text[:at.start] + withLineEndings(replacement, text, at) + text[at.end:], nil
	}
	var numbers []string
	for _, place := range places {
		numbers = append(numbers, strconv.Itoa(1+strings.Count(text[:place.start], "\n")))
	}
	return "", turn.Mistakef("old matches more than once, at lines %s: quote more of the text around it",
		strings.Join(numbers, ", "))
}

// withLineEndings gives a replacement the line endings of the place that it goes to.
func withLineEndings(replacement, text string, at span) string {
	if matched := text[at.start:at.end]; strings.Contains(matched, "\n") {
		return approvals.Conform(replacement, matched)
	}
	line, _, hasEnding := strings.Cut(text[at.end:], "\n")
	isCRLF := strings.HasSuffix(line, "\r")
	if !hasEnding {
		isCRLF = approvals.LineEnding(text) == "\r\n"
	}
	if isCRLF {
		return strings.ReplaceAll(replacement, "\n", "\r\n")
	}
	return replacement
}

// exactPatterns returns a pattern for each line as it is.
func exactPatterns(lines []string) []string {
	var patterns []string
	for _, line := range lines {
		patterns = append(patterns, regexp.QuoteMeta(line))
	}
	return patterns
}

// anyIndentPatterns returns a pattern for each line with any white space around it. The last may end anywhere.
func anyIndentPatterns(lines []string) []string {
	patterns := make([]string, len(lines))
	for i, line := range lines {
		trimmed := regexp.QuoteMeta(strings.TrimSpace(line))
		if i < len(lines)-1 {
			patterns[i] = `^[ \t]*` + trimmed + `[ \t]*`
		} else if trimmed != "" {
			patterns[i] = `^[ \t]*` + trimmed
		}
	}
	return patterns
}

// find returns the first few places, overlapping or not, where lines that match patterns follow one another.
func find(text string, patterns []string) []span {
	const maxPlaces = 10
	re, err := regexp.Compile(`(?m)` + strings.Join(patterns, `\r?\n`))
	if err != nil {
		return nil // too large to be meant
	}
	matchesWholeLines := strings.HasPrefix(patterns[0], "^")
	var places []span
	from := len(text) - len(strings.TrimPrefix(text, approvals.BOM))
	for len(places) < maxPlaces {
		match := re.FindStringIndex(text[from:])
		if match == nil {
			break
		}
		start := from + match[0]
		places = append(places, span{start: start, end: from + match[1]})
		from = start + 1
		// From within an indentation or a CRLF, the same place would be found again.
		if matchesWholeLines || text[start] == '\r' {
			lineEnd := strings.IndexByte(text[start:], '\n')
			if lineEnd < 0 {
				break
			}
			from = start + lineEnd + 1
		}
	}
	return places
}

func indentOf(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// An indentation says how the model's indentation differs from a file's.
type indentation struct {
	known        map[string]string // the file's for each of the model's
	spacesPerTab int               // if the model writes spaces for the file's tabs
}

// reindent gives the lines of a replacement the file's indentation, as far as the quoted lines show it.
func reindent(replacement string, quoted, found []string) string {
	in := indentation{known: map[string]string{}}
	for i, line := range quoted {
		if strings.TrimSpace(line) != "" {
			in.learn(indentOf(line), indentOf(found[i]))
		}
	}
	lines := strings.Split(replacement, "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) != "" {
			indent := indentOf(line)
			lines[i] = in.convert(indent) + line[len(indent):]
		}
	}
	return strings.Join(lines, "\n")
}

func (in *indentation) learn(models, files string) {
	in.known[models] = files
	if strings.HasPrefix(models, " ") && strings.HasPrefix(files, "\t") && len(models)%len(files) == 0 {
		in.spacesPerTab = len(models) / len(files)
	}
}

// convert returns the file's form of the deepest indentation that is known, and then whatever goes beyond that.
func (in *indentation) convert(indent string) string {
	depth := len(indent)
	for ; depth > 0; depth-- {
		if _, ok := in.known[indent[:depth]]; ok {
			break
		}
	}
	rest := indent[depth:]
	if in.spacesPerTab > 0 {
		rest = strings.ReplaceAll(rest, strings.Repeat(" ", in.spacesPerTab), "\t")
	}
	return in.known[indent[:depth]] + rest
}

var word = regexp.MustCompile(`\w+`)

// nearest returns the stretch of text that shares most words with old, with line numbers.
func nearest(text, old string) string {
	const maxShown = 12 // lines
	lines := strings.Split(approvals.Plain(text), "\n")
	scores := scoreLines(lines, old)
	size := min(strings.Count(strings.TrimSpace(old), "\n")+1, maxShown)

	// A window of that size slides over the lines.
	bestEnd, bestScore, score := 0, -1, 0
	for i := range lines {
		score += scores[i]
		if i >= size {
			score -= scores[i-size]
		}
		if score > bestScore {
			bestEnd, bestScore = i, score
		}
	}
	var out strings.Builder
	for i := max(0, bestEnd-size); i < min(len(lines), bestEnd+2); i++ {
		fmt.Fprintf(&out, "%d:%.200s\n", i+1, lines[i])
	}
	return out.String()
}

// scoreLines returns, for each line, the total length of the distinct words that it shares with old.
func scoreLines(lines []string, old string) []int {
	const maxWordsPerLine = 100
	wanted := map[string]bool{}
	for _, w := range word.FindAllString(old, -1) {
		wanted[w] = true
	}
	scores := make([]int, len(lines))
	for i, line := range lines {
		words := word.FindAllString(line, maxWordsPerLine)
		slices.Sort(words)
		for _, w := range slices.Compact(words) {
			if wanted[w] {
				scores[i] += len(w)
			}
		}
	}
	return scores
}
