package translate

import (
	"cmp"
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/lang"
	"vouch/runtime/runs"
)

// A reply is what could be taken from the model's answer.
type reply struct {
	code   string
	others []string // its other blocks in the target's language

	cases     []string // inputs worth trying
	names     string   // a map of names
	libraries string
	adapter   string
	disputes  string // a line for each witness that it takes for an accident of the original
	// isCut says that the model has run out of tokens.
	isCut bool
}

// parseReply takes the code out of a reply of any shape: fenced or not, with
// prose around it, with half a fence, or after a copy of the original.
func parseReply(text string, target lang.Prompt) reply {
	var r reply
	var tagged, untagged []string
	blocks, prose := splitBlocks(text)
	for _, b := range blocks {
		switch {
		case b.tag == "cases" || b.tag == "jsonl":
			r.cases = append(r.cases, strings.Split(strings.TrimSpace(b.text), "\n")...)
		case b.tag == "dependencies":
			r.libraries = b.text
		case b.tag == "dispute":
			r.disputes += b.text
		case b.tag == "adapter":
			r.adapter = b.text
		case b.tag == "map":
			r.names = b.text
		case slices.Contains(target.Tags, b.tag):
			tagged = append(tagged, b.text)
		case b.tag == "" && (target.CodeStart == nil || target.CodeStart.MatchString(b.text)):
			untagged = append(untagged, b.text)
		}
	}
	r.code = cmp.Or(mainBlock(tagged), mainBlock(untagged), unfencedCode(prose, target.CodeStart))
	r.others = slices.DeleteFunc(tagged, func(block string) bool { return block == r.code })
	return r
}

// parseResponse is parseReply, with the code that the model has last had compared if its answer has none.
func parseResponse(response runs.Response, target lang.Prompt) reply {
	r := parseReply(response.Text, target)
	r.isCut = response.Cut
	var last compareArgs
	if json.Unmarshal([]byte(response.Draft), &last) != nil {
		return r
	}
	// A few lines that the model quotes of its work are not all of it.
	const quotedShare = 4
	if len(r.code) <= len(last.Code)/quotedShare {
		r.code = last.Code
		r.others = nil
	}
	r.names = cmp.Or(r.names, last.Map)
	r.libraries = cmp.Or(r.libraries, last.Dependencies)
	return r
}

// CodeIn returns the code in a language that a model's reply holds, or "".
func CodeIn(text string, language *lang.Language) string {
	return parseReply(text, targetOf(language).Prompt()).code
}

// mainBlock returns the block that holds the translation, or "". Of several, the
// short ones show its use, and a later one of about the same length corrects an earlier.
func mainBlock(blocks []string) string {
	const sameLength = 0.8
	best := ""
	for _, block := range blocks {
		if strings.TrimSpace(block) != "" && float64(len(block)) >= sameLength*float64(len(best)) {
			best = block
		}
	}
	return best
}

var (
	// commentsAtEnd matches the lines of comment and annotation that a text ends with.
	commentsAtEnd = regexp.MustCompile(`(?m)(^\s*(//|/\*|\*|@\w).*\n)+\z`)
	// upToLastBracket matches up to the last line that ends by closing something.
	upToLastBracket = regexp.MustCompile(`(?s)^.*\n?[})][ \t;]*(\n|$)`)
)

// unfencedCode returns the code in the midst of prose, or "".
func unfencedCode(prose string, codeStart *regexp.Regexp) string {
	if codeStart == nil {
		return ""
	}
	at := codeStart.FindStringIndex(prose)
	if at == nil {
		return ""
	}
	return commentsAtEnd.FindString(prose[:at[0]]) + upToLastBracket.FindString(prose[at[0]:])
}

// A block is one fenced block of a reply.
type block struct {
	tag, text string
}

var fenceLine = regexp.MustCompile("^\\s*(```+|~~~+)\\s*([\\w+#-]*)")

// splitBlocks returns a reply's fenced blocks, and the text outside them. A block that is not closed runs to the end.
func splitBlocks(text string) (blocks []block, prose string) {
	open := "" // the fence that began the current block
	for line := range strings.Lines(approvals.Plain(text)) {
		fence, tag := "", ""
		if m := fenceLine.FindStringSubmatch(line); m != nil {
			fence, tag = m[1], m[2]
		}
		trimmed := strings.TrimSpace(line)
		switch last := len(blocks) - 1; {
		case open == "" && fence != "":
			open = fence
			blocks = append(blocks, block{tag: strings.ToLower(tag)})
		case open == "":
			prose += line
		case tag == "" && strings.HasPrefix(fence, open):
			open = ""
		case strings.HasSuffix(trimmed, "}"+open): // the closing fence is on the last line of code
			blocks[last].text += strings.TrimSuffix(trimmed, open) + "\n"
			open = ""
		default:
			blocks[last].text += line
		}
	}
	return blocks, prose
}
