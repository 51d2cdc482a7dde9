package lsp

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/runtime/report"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// This file has the vouch/* messages, which docs/protocol.md describes.

// nativeParams holds the parameters of any of the requests.
type nativeParams struct {
	Run     string   `json:"run"`
	Folders []string `json:"folders"`
	From    int      `json:"from"`
	Path    string   `json:"path"`

	Approval string `json:"approval"`
	Hunk     int    `json:"hunk"`
	Accepted bool   `json:"accepted"`
}

const pickMethod = "vouch/pick"

// A nativeHandler answers one of the requests. It is called without s.mu.
type nativeHandler func(*server, nativeParams) (any, error)

// nativeRequests read journals, so they are answered concurrently with the other messages.
var nativeRequests = map[string]nativeHandler{
	"vouch/runs":   (*server).listRuns,
	"vouch/report": withRun((*server).reportOf),
	"vouch/log":    (*server).logOf,
	"vouch/review": withRun((*server).reviewOf),
	"vouch/files":  withRun((*server).filesOf),
	pickMethod:     withRun((*server).pick),
}

// withRun returns a handler that loads the run for f.
func withRun(f func(*server, record.Run, nativeParams) (any, error)) nativeHandler {
	return func(s *server, p nativeParams) (any, error) {
		id, err := runs.Find(p.Run)
		if err != nil {
			return nil, err
		}
		run, err := runs.Load(id)
		if err != nil {
			return nil, err
		}
		return f(s, run, p)
	}
}

func (s *server) answerNative(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	var p nativeParams
	if err := json.Unmarshal(req.Params(), &p); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
	}
	// A pick keeps its place among the messages, so that an apply which follows it sees it.
	if req.Method() != pickMethod {
		jsonrpc2.Async(ctx)
	}
	result, err := nativeRequests[req.Method()](s, p)
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s", sanitize(err.Error()))
	}
	return plainJSON(result), nil
}

// plainJSON encodes one of our own types, whose text need not be UTF-8.
func plainJSON(v any) protocol.LSPAny {
	data, _ := json.Marshal(v) // our types can always be encoded
	return data
}

// maxListed bounds the runs that vouch/runs returns.
const maxListed = 50

func (s *server) listRuns(p nativeParams) (any, error) {
	var folders []shadow.Scope
	for _, folder := range p.Folders {
		folders = append(folders, shadow.Scope{Root: shadow.Resolve(folder)})
	}
	beganInFolder := func(r record.Request) bool {
		return slices.ContainsFunc(folders, func(folder shadow.Scope) bool {
			_, inside := folder.Rel(r.Path)
			return inside
		})
	}
	views := []runView{}
	for _, run := range runs.Latest(maxListed, beganInFolder) {
		views = append(views, s.viewOf(run))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return map[string]any{"runs": views, "busy": len(s.tasks) > 0}, nil
}

func (s *server) logOf(p nativeParams) (any, error) {
	id, err := runs.Find(p.Run)
	if err != nil {
		return nil, err
	}
	run, events, err := runs.LoadEvents(id)
	// The view of a damaged run says what is wrong, and has the offer to remove it.
	if run.State == record.Damaged {
		events = nil
		err = nil
	}
	blocks := runs.Blocks(run, events, p.From)
	return map[string]any{"run": s.viewOf(run), "blocks": blocks, "next": len(events)}, err
}

type reviewedFile struct {
	Path  string   `json:"path"`
	Old   string   `json:"old"`
	New   string   `json:"new"`
	Note  string   `json:"note"`
	Hunks [][2]int `json:"hunks"`
	// Rejected holds the numbers of the hunks that the user has rejected, or 0 for a file that has none.
	Rejected []int `json:"rejected"`
}

func (s *server) pick(run record.Run, p nativeParams) (any, error) {
	pick := approvals.Pick{Path: p.Path, Hunk: p.Hunk}
	for _, file := range run.Files() {
		// The client has the name as JSON has encoded it.
		if replaceInvalidUTF8(file) == p.Path {
			pick.Path = file
		}
	}
	if err := runs.Decide(run, p.Approval, pick, p.Accepted); err != nil {
		return nil, err
	}
	if s.client.native {
		s.sendChange(run, change{})
	}
	choice, err := runs.ChoiceOf(run)
	return map[string]any{"rejected": nonNil(rejectedHunks(choice)[pick.Path])}, err
}

func (s *server) reviewOf(run record.Run, _ nativeParams) (any, error) {
	files, err := reviewedFiles(run)
	if err != nil {
		return nil, err
	}
	s.trackReview(run, "")
	return map[string]any{
		"run":      s.viewOf(run),
		"approval": runs.ApprovalID(run),
		"summary":  runs.Summary(run),
		"files":    files,
	}, nil
}

func reviewedFiles(run record.Run) ([]reviewedFile, error) {
	files := []reviewedFile{}
	if run.Proposal == nil {
		return files, nil
	}
	choice, err := runs.ChoiceOf(run)
	if err != nil {
		return nil, err
	}
	rejected := rejectedHunks(choice)
	store := runs.Project(run.Base.Scope).Store
	for _, c := range run.Proposal.Changes {
		shown, err := approvals.SideBySideOf(store, c)
		if err != nil {
			return nil, err
		}
		files = append(files, reviewedFile{
			Path:     c.Path,
			Old:      shown.Old,
			New:      shown.New,
			Note:     shown.Note,
			Hunks:    nonNil(shown.Hunks),
			Rejected: nonNil(rejected[c.Path]),
		})
	}
	return files, nil
}

// reportOf returns the page that `vouch report` writes.
func (s *server) reportOf(run record.Run, _ nativeParams) (any, error) {
	view := s.recipes.View(run)
	page, err := report.HTML(view)
	return map[string]any{"title": view.Title, "html": page}, err
}

// filesOf returns a folder's entries, or a file's text, as the run has last left them.
func (*server) filesOf(run record.Run, p nativeParams) (any, error) {
	store := runs.Project(run.Base.Scope).Store
	base, err := store.Load(run.Base.Snapshot)
	if err != nil {
		return nil, err
	}
	tip := base.With(run.Changes...)
	shown, err := approvals.SideBySideOf(store, shadow.Change{New: tip[p.Path]})
	return map[string]any{"entries": nonNil(entriesOf(tip, p.Path)), "text": shown.New}, err
}

// entriesOf returns the paths directly inside a folder of a snapshot. The path of a folder is "" or ends in a slash.
func entriesOf(snapshot shadow.Snapshot, folder string) []string {
	if folder != "" && !strings.HasSuffix(folder, "/") {
		return nil
	}
	entries := map[string]bool{}
	for file := range snapshot {
		if rest, ok := strings.CutPrefix(file, folder); ok {
			name := strings.SplitAfter(rest, "/")[0]
			entries[folder+name] = true
		}
	}
	return slices.Sorted(maps.Keys(entries))
}

// A change is the parameters of vouch/changed.
type change struct {
	Run     *runView             `json:"run,omitempty"`
	Message string               `json:"message,omitempty"`
	Type    protocol.MessageType `json:"type,omitempty"`
	Setup   bool                 `json:"setup,omitempty"`
	Review  bool                 `json:"review,omitempty"`
}

// sendChange tells a native client that a run has changed. The caller must not hold s.mu.
func (s *server) sendChange(run record.Run, c change) {
	if run.ID != "" {
		c.Run = new(s.viewOf(run))
	}
	s.notify("vouch/changed", plainJSON(c))
}

// loadGrace is how long after its answer to vouch/open an editor may report the buffers.
const loadGrace = 2 * time.Second

// Save implements runs.Editor.
func (s *server) Save(ctx context.Context, paths []string) {
	if s.client.native {
		// A buffer that stays unsaved still shows the right text.
		_, _ = s.conn.Call(ctx, "vouch/save", urisOf(paths), nil)
	}
}

func urisOf(paths []string) protocol.LSPAny {
	uris := []uri.URI{}
	for _, path := range paths {
		uris = append(uris, uri.File(path))
	}
	return plainJSON(map[string]any{"uris": uris})
}

// useModel takes the model for the runs that begin from now on, so that setting one up needs no restart.
func (*server) useModel(params *config.ModelVariables) error {
	config.SetModelVariables(*params)
	return nil
}

// Load implements runs.Editor.
func (s *server) Load(ctx context.Context, paths []string) bool {
	if !s.client.native {
		return false
	}
	_, _ = s.conn.Call(ctx, "vouch/open", urisOf(paths), nil) // a file that does not get opened is written to disk
	isClosed := func(path string) bool { return !s.isOpen(path) }
	giveUp := time.After(loadGrace)
	for {
		s.mu.Lock()
		opened := s.opened
		allOpen := !slices.ContainsFunc(paths, isClosed)
		s.mu.Unlock()
		if allOpen {
			return true
		}
		select {
		case <-opened:
		case <-giveUp:
			return true
		}
	}
}
