// Package tools is what the model may call. Every tool works in a workspace.
package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/jsonschema-go/jsonschema"

	"vouch/approvals"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/turn"
	"vouch/runtime/workspace"
	"vouch/shell"
	"vouch/shell/shadow"
)

// maxResult bounds the bytes of one tool's result.
const maxResult = 32 << 10

// A Set is the tools of one turn.
type Set struct {
	Workspace *workspace.Workspace
	// NewSession makes the session with a name.
	NewSession func(name string) *shell.Session
	Gate       approvals.Gate
	Timeout    time.Duration // for one command
	// GitPrelude is run before the first of the model's commands that mentions git.
	GitPrelude string
	// Mask takes the secrets out of a file's text. Doing that before the text is cut up finds those of many lines.
	Mask func(text string) string
	// Unmask puts them back in text that the model has written for a file.
	Unmask func(text, file string) (string, error)
	// Refused, if set, is told of each file that the model has tried to write and that no proposal can hold.
	Refused func(shadow.Omission)

	sessions map[string]*shell.Session
}

// All returns the five tools. The first two change nothing.
func (s *Set) All() []turn.Tool {
	return []turn.Tool{
		newTool("read", "Read a file, or list a folder.", s.read),
		newTool("search", "Search the project's files with a regular expression (RE2).", s.search),
		newTool("edit", "Replace one piece of text in a file.", s.edit),
		newTool("write", "Create a file, or replace all of one.", s.write),
		s.shellTool(),
	}
}

// IsReadOnly reports whether a call is of a tool that changes nothing.
func IsReadOnly(call record.Call) bool { return call.Name == "read" || call.Name == "search" }

// tool is a turn.Tool whose arguments are the fields of A.
type tool[A any] struct {
	name, description string
	schema            func() *jsonschema.Resolved
	allow             func(record.Call, A) error
	run               func(context.Context, A) (string, error)
}

// New returns a tool whose arguments are the fields of A.
func New[A any](name, description string, run func(context.Context, A) (string, error)) turn.Tool {
	return newTool(name, description, run)
}

func newTool[A any](name, description string, run func(context.Context, A) (string, error)) *tool[A] {
	return &tool[A]{name: name, description: description, run: run, schema: sync.OnceValue(schemaOf[A])}
}

// schemaOf returns the schema of a tool's arguments. A is one of our own types, so this cannot fail.
func schemaOf[A any]() *jsonschema.Resolved {
	schema, err := jsonschema.For[A](nil)
	if err != nil {
		panic(err)
	}
	schema.AdditionalProperties = nil // a stray argument does no harm, and Gemini refuses the keyword
	resolved, err := schema.Resolve(nil)
	if err != nil {
		panic(err)
	}
	return resolved
}

func (t *tool[A]) Declare() model.Tool {
	return model.Tool{Name: t.name, Description: t.description, Schema: t.schema().Schema()}
}

func (t *tool[A]) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	var args A
	var given map[string]any
	if err := json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &given); err != nil {
		return nil, turn.Mistakef("the arguments are not a JSON object: %v", err)
	}
	for _, name := range t.schema().Schema().Required {
		if given[name] == nil {
			return nil, turn.Mistakef("%s needs the argument %q", t.name, name)
		}
	}
	if err := json.Unmarshal([]byte(cmp.Or(call.Arguments, "{}")), &args); err != nil {
		return nil, turn.Mistakef("an argument has the wrong type: %v", err)
	}
	if t.allow != nil {
		if err := t.allow(call, args); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) (string, error) {
		result, err := t.run(ctx, args)
		return shell.Truncate(result, maxResult), err
	}, nil
}

// resolve returns the workspace's name for a path that the model gave, with links followed.
// The workspace also refuses a link that a running command swaps in later.
func (s *Set) resolve(name string) (string, error) {
	name = cmp.Or(name, ".")
	if !filepath.IsLocal(name) {
		return "", turn.Mistakef("%s is refused: a path must be relative to the project and stay inside it", name)
	}
	file, ok := s.Workspace.Resolve(name)
	if !ok {
		return "", turn.Mistakef("%s is refused: it is a link that leads out of the project or nowhere", name)
	}
	return file, nil
}

// load returns the content of a text file that resolve has named.
func (s *Set) load(file string) ([]byte, error) {
	content, err := s.Workspace.ReadFile(file)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, turn.Mistakef("%s does not exist here (ignored files and secrets are left out of this copy)", file)
	case err != nil:
		return nil, turn.Mistakef("%v", err)
	case approvals.IsBinary(content):
		return nil, turn.Mistakef("%s is not a text file", file)
	}
	return content, nil
}

// HasSessions reports whether a command may have changed the workspace.
func (s *Set) HasSessions() bool { return len(s.sessions) > 0 }

// IsRunning reports whether a command that the model has started has yet to be reported as ended.
func (s *Set) IsRunning() bool {
	for _, session := range s.sessions {
		if session.IsRunning() {
			return true
		}
	}
	return false
}

// Roots returns, for each shell that is alive, where the host sees the files as that shell does.
func (s *Set) Roots() (roots []string) {
	for _, session := range s.sessions {
		if root := session.Root(); root != "" {
			roots = append(roots, root)
		}
	}
	return roots
}

// Reset ends the sessions and forgets them, so that later ones are made anew.
func (s *Set) Reset() {
	s.Close()
	s.sessions = nil
}
