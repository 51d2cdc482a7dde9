package translate

import (
	"regexp"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/check/outline"
)

// A fenced is one fenced block of a reply.
type fenced struct{ tag, text string }

var fence = regexp.MustCompile("^\\s*(```+|~~~+)\\s*([\\w+#-]*)(.*)")

// blocksIn returns a reply's fenced blocks, and the text outside them. A block
// that is not closed runs to the end.
func blocksIn(reply string) (blocks []fenced, outside string) {
	open := ""
	for line := range strings.Lines(approvals.Plain(reply)) {
		m := fence.FindStringSubmatch(line)
		switch last := len(blocks) - 1; {
		case open == "" && m != nil:
			open, blocks = m[1], append(blocks, fenced{tag: strings.ToLower(m[2])})
		case open == "":
			outside += line
		case m != nil && m[2] == "" && strings.HasPrefix(m[1], open):
			open = ""
		case strings.HasSuffix(strings.TrimSpace(line), "}"+open):
			blocks[last].text, open = blocks[last].text+strings.TrimSuffix(strings.TrimSpace(line), open)+"\n", ""
		default:
			blocks[last].text += line
		}
	}
	return blocks, outside
}

var (
	codeStart = regexp.MustCompile(`(?m)^\s*(package [\w.]+;?\s*(//.*)?$|import [("\w].*[";(]\s*$|func [\w(].*[{,(}]\s*$|type \w+ .*[{}]\s*$|` +
		`((public|final|abstract|sealed) )*(class|record|interface|enum) [A-Z\w]+.*(\{|^[^.]*$)|(public |private )?static [\w<>\[\], ]+\(|(pub )?fn \w+|use \w+::)`)
	codeEnd = regexp.MustCompile(`(?s)^.*\n?[})][ \t;]*(\n|$)`)
)

// A reply is what could be taken from the model's answer.
type reply struct {
	code      string
	cases     []string
	names     string // a map of names
	libraries string
}

// parseReply takes the code out of a reply of any shape: fenced or not, with
// prose around it, with half a fence, or after a copy of the original.
func parseReply(text string, tags ...string) (r reply) {
	blocks, outside := blocksIn(text)
	var tagged, untagged []string
	for _, b := range blocks {
		switch {
		case b.tag == "cases" || b.tag == "jsonl":
			r.cases = append(r.cases, strings.Split(strings.TrimSpace(b.text), "\n")...)
		case b.tag == "dependencies":
			r.libraries = b.text
		case b.tag == "map":
			r.names = b.text
		case slices.Contains(tags, b.tag):
			tagged = append(tagged, b.text)
		case b.tag == "" && codeStart.MatchString(b.text):
			untagged = append(untagged, b.text)
		}
	}
	// Of several, the short ones show its use, and a later one of like length corrects an earlier.
	for _, candidates := range [][]string{tagged, untagged} {
		for _, code := range candidates {
			if 5*len(code) >= 4*len(r.code) {
				r.code = code
			}
		}
		if strings.TrimSpace(r.code) != "" {
			return r
		}
	}
	if at := codeStart.FindStringIndex(outside); at != nil {
		r.code = outline.LeadingComments.FindString(outside[:at[0]]) + codeEnd.FindString(outside[at[0]:])
	}
	return r
}
