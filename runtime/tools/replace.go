package tools

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"vouch/approvals"
	"vouch/runtime/turn"
)

// replace splices new into text where old is. It is lenient about line endings
// and indentation, but only in finding the one place: every byte outside it stays.
func replace(text, old, new string) (string, error) {
	old, new = approvals.Plain(old), approvals.Plain(new)
	if strings.TrimSpace(old) == "" {
		return "", turn.Mistakef("old is empty: quote some text next to the place, or use write")
	}
	lines := strings.Split(strings.ToValidUTF8(old, "\uFFFD"), "\n")
	places := find(text, lines, regexp.QuoteMeta)
	if len(places) == 0 {
		if places = find(text, lines, anyIndent(lines)); len(places) == 1 {
			new = reindent(new, lines, strings.Split(text[places[0][0]:places[0][1]], "\n"))
		}
	}
	switch len(places) {
	case 0:
		return "", turn.Mistakef("old matches nowhere. The nearest lines are:\n%s", nearest(text, old))
	case 1:
	default:
		var numbers []string
		for _, place := range places {
			numbers = append(numbers, strconv.Itoa(1+strings.Count(text[:place[0]], "\n")))
		}
		return "", turn.Mistakef("old matches more than once, at lines %s: quote more of the text around it", strings.Join(numbers, ", "))
	}
	start, end := places[0][0], places[0][1]
	if matched := text[start:end]; strings.Contains(matched, "\n") {
		new = approvals.Conform(new, matched)
	} else {
		// The ending of this line, or the file's if it is the last.
		line, _, ended := strings.Cut(text[end:], "\n")
		if ended && strings.HasSuffix(line, "\r") || !ended && approvals.LineEnding(text) == "\r\n" {
			new = strings.ReplaceAll(new, "\n", "\r\n")
		}
	}
	return text[:start] + new + text[end:], nil
}

// find returns the first few places, overlapping or not, where lines follow
// one another, each as pattern spells it.
func find(text string, lines []string, pattern func(string) string) (places [][]int) {
	var parts []string
	for _, line := range lines {
		parts = append(parts, pattern(line))
	}
	re, err := regexp.Compile(`(?m)` + strings.Join(parts, `\r?\n`))
	if err != nil {
		return nil // too large to be meant
	}
	wholeLines := strings.HasPrefix(parts[0], "^")
	for from := len(text) - len(strings.TrimPrefix(text, approvals.BOM)); len(places) < 10; {
		place := re.FindStringIndex(text[from:])
		if place == nil {
			break
		}
		start := from + place[0]
		places = append(places, []int{start, from + place[1]})
		if from = start + 1; wholeLines || text[start] == '\r' {
			next := strings.IndexByte(text[start:], '\n')
			if next < 0 {
				break
			}
			from = start + next + 1
		}
	}
	return places
}

// anyIndent spells a line with any white space around it.
func anyIndent(lines []string) func(string) string {
	n := 0
	return func(line string) string {
		n++
		if trimmed := regexp.QuoteMeta(strings.TrimSpace(line)); n < len(lines) {
			return `^[ \t]*` + trimmed + `[ \t]*`
		} else if trimmed != "" {
			return `^[ \t]*` + trimmed
		}
		return ""
	}
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// reindent gives the lines of new the file's indentation, as far as the quoted
// lines show how it differs from the model's.
func reindent(new string, quoted, found []string) string {
	known, spacesPerTab := map[string]string{}, 0
	for i, line := range quoted {
		if from, to := indentOf(line), indentOf(found[i]); strings.TrimSpace(line) != "" {
			if known[from] = to; strings.HasPrefix(from, " ") && strings.HasPrefix(to, "\t") && len(from)%len(to) == 0 {
				spacesPerTab = len(from) / len(to)
			}
		}
	}
	lines := strings.Split(new, "\n")
	for i, line := range lines {
		if strings.TrimSpace(line) == "" {
			continue
		}
		// The deepest indentation that is known, then whatever goes beyond it.
		indent := indentOf(line)
		depth := len(indent)
		for ; depth > 0; depth-- {
			if _, ok := known[indent[:depth]]; ok {
				break
			}
		}
		rest := indent[depth:]
		if spacesPerTab > 0 {
			rest = strings.ReplaceAll(rest, strings.Repeat(" ", spacesPerTab), "\t")
		}
		lines[i] = known[indent[:depth]] + rest + line[len(indent):]
	}
	return strings.Join(lines, "\n")
}

var word = regexp.MustCompile(`\w+`)

// nearest returns the stretch of text that shares most words with old, with line numbers.
func nearest(text, old string) string {
	wanted := map[string]bool{}
	for _, w := range word.FindAllString(old, -1) {
		wanted[w] = true
	}
	lines := strings.Split(approvals.Plain(text), "\n")
	size := min(strings.Count(strings.TrimSpace(old), "\n")+1, 12)
	scores := make([]int, len(lines))
	best, bestScore, score := 0, -1, 0
	for i, line := range lines {
		words := word.FindAllString(line, 100)
		slices.Sort(words)
		for _, w := range slices.Compact(words) {
			if wanted[w] {
				scores[i] += len(w)
			}
		}
		if score += scores[i]; i >= size {
			score -= scores[i-size]
		}
		if score > bestScore {
			best, bestScore = i, score
		}
	}
	var out strings.Builder
	for i := max(0, best-size); i < min(len(lines), best+2); i++ {
		fmt.Fprintf(&out, "%d:%.200s\n", i+1, lines[i])
	}
	return out.String()
}
