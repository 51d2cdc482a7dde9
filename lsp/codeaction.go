package lsp

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"vouch/runtime/actions"
	"vouch/runtime/check"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// VS Code hides the source.* kinds from its menu.
const (
	quickFix = protocol.CodeActionKindQuickFix
	rewrite  = protocol.CodeActionKindRefactorRewrite
)

type codeActionParams struct {
	TextDocument identifier                 `json:"textDocument"`
	Range        protocol.Range             `json:"range"`
	Context      protocol.CodeActionContext `json:"context"`
}

// An offer is a code action. Its command has one argument.
type offer struct {
	kind     protocol.CodeActionKind
	title    string
	command  string
	argument any
}

// A cursor is where code actions are asked for.
type cursor struct {
	*document
	codeActionParams
	place record.Request
}

// offers are the rows of the menu, in order. Eglot runs the first on RET, so what comes first changes nothing.
var offers = []func(*server, cursor) []offer{
	(*server).offerAnswers, (*server).offerCancel, (*server).offerInstruction, (*server).offerFix, (*server).offerComparison, (*server).offerTranslations,
	(*server).offerDaily,
}

// codeAction has no effects, and is cheap: VS Code asks on every move of the cursor.
func (s *server) codeAction(params *codeActionParams) ([]protocol.CodeAction, error) {
	found := []protocol.CodeAction{}
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return found, nil
	}
	c := cursor{document: d, codeActionParams: *params}
	c.place = c.locate()
	for _, row := range offers {
		for _, o := range row(s, c) {
			if only := params.Context.Only; len(only) > 0 && !slices.ContainsFunc(only, func(kind protocol.CodeActionKind) bool {
				return kind == "" || strings.HasPrefix(string(o.kind)+".", string(kind)+".")
			}) {
				continue
			}
			argument, err := json.Marshal(o.argument)
			if err != nil {
				return nil, err
			}
			title := "Vouch: " + o.title
			found = append(found, protocol.CodeAction{Title: title, Kind: &o.kind, Command: protocol.Command{Title: title, Command: o.command, Arguments: []protocol.LSPAny{argument}}})
		}
	}
	return found, nil
}

func (*server) offerInstruction(c cursor) []offer {
	_, offset := lineAt(c.text, c.Range.Start.Line)
	for n, rest := c.Range.Start.Line, c.text[offset:]; n <= c.Range.End.Line && rest != ""; n++ {
		var line string
		line, rest, _ = cutLine(rest)
		if text, _ := actions.Instruction(line); text != "" && !c.isReview() {
			return []offer{
				{quickFix, "Do this", commandStart, record.Request{Action: actions.Do, Path: c.path, Line: int(n) + 1, Text: text}},
				{quickFix, "Plan this", commandStart, record.Request{Action: actions.Plan, Path: c.path, Line: int(n) + 1, Text: text}},
			}
		}
	}
	return nil
}

func (c cursor) request(action string) record.Request {
	c.place.Action = action
	return c.place
}

// locate returns a request for the selection, or else for the file. With
// nothing selected, Helix sends one character and Eglot the word at point.
func (c cursor) locate() record.Request {
	r := record.Request{Path: c.path, Line: int(c.Range.Start.Line) + 1}
	for _, d := range c.Context.Diagnostics {
		text, _ := d.Message.(protocol.String)
		if source, _ := d.Source.Get(); source != "vouch" && len(r.Diagnostics) < 20 {
			r.Diagnostics = append(r.Diagnostics, record.Line(fmt.Sprintf("line %d: %s (%s)", d.Range.Start.Line+1, text, source), 1000))
		}
	}
	end := c.Range.End
	if line, _ := lineAt(c.text, c.Range.Start.Line); end.Line > c.Range.Start.Line+1 || end.Line > c.Range.Start.Line && end.Character > 0 {
		r.EndLine = int(end.Line) + min(int(end.Character), 1)
	} else if strings.Contains(line, " ") && c.Range.Start.Character == 0 && offsetOf(c.text, end)-offsetOf(c.text, c.Range.Start) >= len(line) {
		r.EndLine = r.Line
	}
	return r
}

func (*server) offerTranslations(c cursor) (all []offer) {
	for _, to := range []*check.Language{check.Go, check.Java} {
		if from := check.LanguageOf(c.path); from != nil && from != to {
			r := c.request(actions.Translate)
			r.To = to.Name
			all = append(all, offer{rewrite, "Translate to " + to.Title, commandStart, r})
		}
	}
	return all
}

func (*server) offerFix(c cursor) []offer {
	if r := c.request(actions.Fix); r.Diagnostics != nil {
		return []offer{{quickFix, "Fix this problem", commandStart, r}}
	}
	return nil
}

// offerDaily is for source files, and for a selection in any other.
func (*server) offerDaily(c cursor) (all []offer) {
	if c.isReview() || check.LanguageOf(c.path) == nil && c.place.EndLine == 0 {
		return nil
	}
	for _, row := range [][2]string{{"Refactor", actions.Refactor}, {"Write tests", actions.Test}, {"Explain", actions.Explain}} {
		all = append(all, offer{rewrite, row[0], commandStart, c.request(row[1])})
	}
	for _, title := range c.ownActions {
		r := c.request(actions.Own)
		r.Name = title
		all = append(all, offer{rewrite, inert(title), commandStart, r})
	}
	return all
}

func (c cursor) isReview() bool { return strings.HasPrefix(c.path, runs.Dir("")+"/") }

var wordStart = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// offerComparison is for a translation: one that vouch made, or one beside a source of its name.
func (*server) offerComparison(c cursor) []offer {
	own := check.LanguageOf(c.path)
	if own != check.Go && own != check.Java {
		return nil
	}
	candidates := []string{runs.OriginalOf(c.path)}
	stem := strings.TrimSuffix(filepath.Base(c.path), filepath.Ext(c.path))
	snake := strings.ToLower(wordStart.ReplaceAllString(stem, "${1}_$2"))
	for _, language := range []*check.Language{check.Python, check.TypeScript, check.JavaScript, check.C, check.CPP} {
		for _, name := range slices.Compact([]string{stem, snake, strings.ReplaceAll(snake, "_", "-")}) {
			candidates = append(candidates, filepath.Join(filepath.Dir(c.path), name+language.Extensions[0]))
		}
	}
	for _, original := range candidates {
		if _, err := os.Stat(original); err == nil {
			return []offer{{rewrite, "Compare with the original", commandStart, record.Request{Action: actions.Compare, Path: original, Other: c.path}}}
		}
	}
	return nil
}
