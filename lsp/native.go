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
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// This file has the vouch/* messages, which docs/protocol.md describes.

type viewParams struct {
	Run     string   `json:"run"`
	Folders []string `json:"folders"`
	From    int      `json:"from"`
	Path    string   `json:"path"`

	Approval string `json:"approval"`
	Hunk     int    `json:"hunk"`
	Accepted bool   `json:"accepted"`
}

const pickMethod = "vouch/pick"

// views read journals, so they are answered beside the other messages and not among them.
var views = map[string]func(*server, viewParams) (any, error){
	"vouch/runs":   (*server).listRuns,
	"vouch/log":    (*server).logOf,
	"vouch/review": ofRun((*server).reviewOf),
	"vouch/files":  ofRun((*server).filesOf),
	pickMethod:     ofRun((*server).pick),
}

func ofRun(f func(*server, record.Run, viewParams) (any, error)) func(*server, viewParams) (any, error) {
	return func(s *server, p viewParams) (any, error) {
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

func (s *server) answerView(ctx context.Context, req *jsonrpc2.Request) (any, error) {
	var p viewParams
	view := views[req.Method()]
	if err := json.Unmarshal(req.Params(), &p); err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%v", err)
	}
	// A pick keeps its place among the messages, so that an apply which follows it sees it.
	if req.Method() != pickMethod {
		jsonrpc2.Async(ctx)
	}
	result, err := view(s, p)
	if err != nil {
		return nil, jsonrpc2.Errorf(jsonrpc2.InvalidParams, "%s", inert(err.Error()))
	}
	return plainJSON(result), nil
}

// plainJSON encodes one of our own types, whose text need not be UTF-8.
func plainJSON(v any) protocol.LSPAny {
	data, _ := json.Marshal(v) // they hold nothing that cannot be
	return data
}

const maxListed = 50

func (s *server) listRuns(p viewParams) (any, error) {
	found := []runView{}
	for _, run := range runs.Latest(maxListed, func(r record.Request) bool {
		return slices.ContainsFunc(p.Folders, func(folder string) bool {
			_, inside := shadow.Scope{Root: shadow.Resolve(folder)}.Rel(r.Path)
			return inside
		})
	}) {
		found = append(found, s.viewOf(run))
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	return map[string]any{"runs": found, "busy": len(s.tasks) > 0}, nil
}

func (s *server) logOf(p viewParams) (any, error) {
	id, err := runs.Find(p.Run)
	if err != nil {
		return nil, err
	}
	run, events, err := runs.LoadEvents(id)
	// Its view says what is wrong, and has the offer to remove it.
	if run.State == record.Damaged {
		events, err = nil, nil
	}
	return map[string]any{"run": s.viewOf(run), "blocks": runs.Blocks(run, events, p.From), "next": len(events)}, err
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

// rejectedOf returns, for each file of a proposal, the numbers of its rejected hunks.
func rejectedOf(run record.Run) (map[string][]int, error) {
	rejected := map[string][]int{}
	for _, file := range run.Files() {
		rejected[file] = []int{}
	}
	choice, err := runs.ChoiceOf(run)
	maps.Copy(rejected, rejectedHunks(choice))
	return rejected, err
}

func (s *server) pick(run record.Run, p viewParams) (any, error) {
	pick := approvals.Pick{Path: p.Path, Hunk: p.Hunk}
	for _, file := range run.Files() {
		if shownName(file) == p.Path {
			pick.Path = file
		}
	}
	if err := runs.Decide(run, p.Approval, pick, p.Accepted); err != nil {
		return nil, err
	}
	if s.client.native {
		s.sendChange(run, change{})
	}
	rejected, err := rejectedOf(run)
	return map[string]any{"rejected": rejected[pick.Path]}, err
}

// shownName returns a file's name as a client gets it: JSON replaces each byte that is not UTF-8.
func shownName(file string) string { return string([]rune(file)) }

func (s *server) reviewOf(run record.Run, _ viewParams) (any, error) {
	rejected, err := rejectedOf(run)
	if err != nil {
		return nil, err
	}
	files := []reviewedFile{}
	for i := range run.Files() {
		c := run.Proposal.Changes[i]
		shown, err := approvals.Show(runs.Project(run.Base.Scope).Store, c)
		if err != nil {
			return nil, err
		}
		files = append(files, reviewedFile{c.Path, shown.Old, shown.New, shown.Note, append([][2]int{}, shown.Hunks...), rejected[c.Path]})
	}
	s.mu.Lock()
	s.track(run, "")
	s.noteReview(run, "")
	s.mu.Unlock()
	approval := (&waiting{Run: run}).approval()
	return map[string]any{"run": s.viewOf(run), "approval": approval, "summary": runs.Summary(run), "files": files}, nil
}

// filesOf returns a folder's entries, or a file's text, as the run has last left them.
func (*server) filesOf(run record.Run, p viewParams) (any, error) {
	store := runs.Project(run.Base.Scope).Store
	base, err := store.Load(run.Base.Snapshot)
	if err != nil {
		return nil, err
	}
	tip, entries := base.With(run.Changes...), map[string]bool{}
	shown, err := approvals.Show(store, shadow.Change{New: tip[p.Path]})
	for file := range tip {
		if rest, ok := strings.CutPrefix(file, p.Path); ok && rest != "" && (p.Path == "" || strings.HasSuffix(p.Path, "/")) {
			entries[p.Path+strings.SplitAfter(rest, "/")[0]] = true
		}
	}
	return map[string]any{"entries": append([]string{}, slices.Sorted(maps.Keys(entries))...), "text": shown.New}, err
}

// A change is the parameters of vouch/changed.
type change struct {
	Run     *runView             `json:"run,omitempty"`
	Message string               `json:"message,omitempty"`
	Type    protocol.MessageType `json:"type,omitempty"`
	Setup   bool                 `json:"setup,omitempty"`
	Review  bool                 `json:"review,omitempty"`
}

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
	// A file that does not come to be open is written to disk.
	_, _ = s.conn.Call(ctx, "vouch/open", urisOf(paths), nil)
	for giveUp := time.After(loadGrace); ; {
		s.mu.Lock()
		opened, lacking := s.opened, slices.ContainsFunc(paths, func(path string) bool { return s.documents[path] == nil })
		s.mu.Unlock()
		if !lacking {
			return true
		}
		select {
		case <-opened:
		case <-giveUp:
			return true
		}
	}
}
