package lsp

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"go.lsp.dev/protocol"

	"vouch/approvals"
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

// offerAnswers covers the runs that wait in the file, or the one whose review it is.
func (s *server) offerAnswers(c cursor) (all []offer) {
	s.refresh(c.path)
	here := s.waitingIn(c.path)
	for _, w := range here {
		// Once the user has looked, they answer what they saw. If it has been revised since, that is refused.
		own := append([]offer{{quickFix, "Review", commandReview, answer{Run: w.ID}}}, w.answers(cmp.Or(w.reviewed, w.approval()))...)
		for _, o := range own {
			if len(here) > 1 {
				o.title += " (" + runs.Title(w.Request) + ", " + w.ID + ")"
			}
			all = append(all, o)
		}
	}
	for _, w := range s.waiting {
		// Without the source we might be a second server, blind to the user's buffers.
		if approval, ok := w.reviews[c.path]; ok && (s.client.native || slices.ContainsFunc(w.Places(), func(path string) bool { return s.documents[path] != nil })) {
			all = slices.Concat(w.replyAt(c), []offer{{quickFix, "Review", commandReview, answer{Run: w.ID}}}, w.answers(approval), w.picksAt(c, approval))
		}
	}
	return all
}

func (w *waiting) answers(approval string) []offer {
	a := answer{Run: w.ID, Approval: approval}
	yes := offer{quickFix, "Apply", commandApply, a}
	switch {
	case w.State == record.Answered:
		return []offer{{quickFix, "Dismiss", commandDismiss, a}}
	case !w.State.Open():
		return []offer{{quickFix, "Resume", commandResume, a}, {quickFix, "Dismiss", commandDismiss, a}}
	case w.State == record.Waiting && w.Approval.Kind == approvals.Plan:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Reject", commandReject, a}}
	case w.State == record.Waiting && w.Approval.Kind == approvals.Trust:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Deny", commandDeny, a}, {quickFix, "Reject", commandReject, a}}
	case w.State == record.Waiting:
		return []offer{{quickFix, "Approve", commandApprove, a}, {quickFix, "Approve for this run", commandApprove, answer{Run: w.ID, Approval: approval, Always: true}}, {quickFix, "Deny", commandDeny, a}, {quickFix, "Reject", commandReject, a}}
	case w.conflict:
		return []offer{{quickFix, "Redo on the new text", commandRestart, a}, yes, {quickFix, "Reject", commandReject, a}}
	case w.Verdict() == record.Failed:
		a.Force = true
		yes = offer{quickFix, "Keep the draft anyway", commandApply, a}
	}
	if runs.HasTasksLeft(w.Run) {
		return []offer{{quickFix, "Resume", commandResume, a}, yes, {quickFix, "Reject", commandReject, a}}
	}
	return []offer{yes, {quickFix, "Reject", commandReject, a}}
}

// replyAt offers to send a line `vouch: TEXT` that the user has typed in a review.
func (w *waiting) replyAt(c cursor) []offer {
	line, _ := lineAt(c.text, c.Range.Start.Line)
	// A line of the patch or of the model's answer begins otherwise, and is never taken for the user's.
	if text, ok := strings.CutPrefix(strings.TrimPrefix(line, "# "), "vouch:"); ok && strings.TrimSpace(text) != "" {
		return []offer{{quickFix, "Reply", commandReply, answer{Run: w.ID, Text: strings.TrimSpace(text)}}}
	}
	return nil
}

// picksAt offers the file and the hunk that the cursor is on in a review.
func (w *waiting) picksAt(c cursor, approval string) (all []offer) {
	if w.State != record.Proposed {
		return nil
	}
	pick, ok := approvals.PickAt(w.Proposal.Changes, c.text, int(c.Range.Start.Line))
	if ok && pick.Hunk > 0 && strings.Count(c.text, "\n@@ ") > len(w.Proposal.Changes) {
		all = append(all, offer{quickFix, "Apply only this hunk", commandApply, answer{Run: w.ID, Approval: approval, Picks: []approvals.Pick{pick}}})
	}
	if ok && len(w.Proposal.Changes) > 1 {
		all = append(all, offer{quickFix, "Apply only this file", commandApply, answer{Run: w.ID, Approval: approval, Picks: []approvals.Pick{{Path: pick.Path}}}})
	}
	return all
}

func (s *server) offerCancel(c cursor) (all []offer) {
	here := slices.DeleteFunc(slices.Collect(maps.Keys(s.tasks)), func(t *task) bool { return t.path != c.path })
	slices.SortFunc(here, func(a, b *task) int { return strings.Compare(a.title+a.token, b.title+b.token) })
	for _, t := range here {
		own := []offer{{quickFix, "Cancel", commandCancel, answer{Task: t.token}}}
		if t.run.Drafted {
			own = append(own, offer{quickFix, "Skip the checks", commandSkip, answer{Run: t.run.ID}})
		}
		for _, o := range own {
			if len(here) > 1 {
				o.title += " (" + t.title + ")"
			}
			all = append(all, o)
		}
	}
	return all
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
