package lsp

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"
	"unicode/utf8"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/runs"
	"vouch/shell/shadow"
)

// A document is a file that is open in the editor.
type document struct {
	uri           string // exactly as the editor sent it
	path          string
	version       int32
	text          string
	customActions []string      // the titles of the actions in the settings for it
	changed       chan struct{} // closed, and replaced, when the text changes or the file is closed
	unsaved       io.Closer     // held while the text differs from the disk's
	modified      time.Time     // of the file, at the last look
}

// identifier is a document's, with its URI untouched: the protocol's type normalises it.
type identifier struct {
	URI     string `json:"uri"`
	Version int32  `json:"version"`
	Text    string `json:"text"`
}

type documentParams struct {
	TextDocument identifier `json:"textDocument"`
	// The protocol's type takes a range that is null or malformed for something else.
	ContentChanges []struct {
		Range *protocol.Range `json:"range"`
		Text  string          `json:"text"`
	} `json:"contentChanges"`
}

// pathOf returns the path that a URI names, or "" if it is no file's.
func pathOf(rawURI string) string {
	if u, err := uri.Parse(rawURI); err == nil && u.IsFile() {
		return shadow.Resolve(u.FsPath())
	}
	return ""
}

// document returns the open document with this URI, or nil.
func (s *server) document(rawURI string) *document {
	for _, d := range s.documents {
		if d.uri == rawURI {
			return d
		}
	}
	return s.documents[pathOf(rawURI)]
}

// isOpen reports whether the editor has a file open. The caller holds s.mu.
func (s *server) isOpen(path string) bool { return s.documents[path] != nil }

func (s *server) didOpen(params *documentParams) error {
	item := params.TextDocument
	path := pathOf(item.URI)
	if path == "" {
		return nil
	}
	if old := s.documents[path]; old != nil {
		old.close()
	}
	d := &document{uri: item.URI, path: path, version: item.Version, text: item.Text, changed: make(chan struct{})}
	d.readSettings()
	s.documents[path] = d
	close(s.opened)
	s.opened = make(chan struct{})

	s.refresh(path)
	if len(s.pendingIn(path)) > 0 || len(s.witnesses[path]) > 0 {
		s.publish(path)
	}
	if d.wasOpenedSaved() {
		return nil
	}
	return d.markUnsaved()
}

// readSettings keeps what the menu needs, so that listing it reads nothing.
func (d *document) readSettings() {
	scope, _ := lang.FindProject(d.path)   // a file always has one
	settings, _ := config.Load(scope.Root) // a run reports what is wrong with them
	d.customActions = nil
	for _, action := range settings.Actions {
		d.customActions = append(d.customActions, action.Title)
	}
}

// wasOpenedSaved reports whether a document that has just been opened has its file's text.
// It may not, as after the editor has restored a session.
func (d *document) wasOpenedSaved() bool {
	if _, ok := d.stat(); !ok {
		return d.text == "" || d.text == "\n"
	}
	saved, _ := os.ReadFile(d.path) // one that cannot be read counts as empty
	if !utf8.Valid(saved) {
		return true // we cannot know how the editor has decoded it
	}
	inBuffer := approvals.Plain(d.text)
	onDisk := approvals.Plain(string(saved))
	// Neovim ends the last line whether or not the file does.
	return inBuffer == onDisk || inBuffer == onDisk+"\n"
}

// stat describes the document's file, if that is a regular file of a size that we read.
func (d *document) stat() (info os.FileInfo, ok bool) {
	info, err := os.Stat(d.path)
	return info, err == nil && info.Mode().IsRegular() && info.Size() <= shadow.MaxFileSize
}

// markUnsaved keeps other vouch processes from writing the file beneath the buffer.
func (d *document) markUnsaved() (err error) {
	if d.unsaved == nil {
		d.unsaved, err = runs.HoldUnsaved(d.path)
	}
	return err
}

func (d *document) markSaved() {
	if d.unsaved != nil {
		d.unsaved.Close()
		d.unsaved = nil
	}
}

func (d *document) close() {
	d.markSaved()
	close(d.changed)
}

func (s *server) didChange(params *documentParams) error {
	d := s.document(params.TextDocument.URI)
	if d == nil {
		return nil
	}
	if params.TextDocument.Version < d.version {
		const format = "%s: version %d is ignored, as it comes after %d"
		return fmt.Errorf(format, d.path, params.TextDocument.Version, d.version)
	}
	text := d.text
	for _, change := range params.ContentChanges {
		start, end := 0, len(text)
		if change.Range != nil {
			start = offsetOf(text, change.Range.Start)
			end = offsetOf(text, change.Range.End)
		}
		if start > end {
			return errors.Join(fmt.Errorf("%s: a change ends before it begins", d.path), d.markUnsaved())
		}
		text = text[:start] + change.Text + text[end:]
	}
	d.text = text
	d.version = params.TextDocument.Version
	close(d.changed)
	d.changed = make(chan struct{})
	// An editor that reloads a file which has changed on disk reports that as a change too.
	if d.matchesDisk() {
		d.markSaved()
		return nil
	}
	return d.markUnsaved()
}

// matchesDisk reports whether the text is the file's. It runs at every key, so it
// reads only a file that has the text's size, or that has changed since the last look.
func (d *document) matchesDisk() bool {
	info, ok := d.stat()
	if !ok {
		return false
	}
	hasChanged := !info.ModTime().Equal(d.modified)
	d.modified = info.ModTime()
	if !hasChanged && info.Size() != int64(len(d.text)) {
		return false
	}
	saved, _ := os.ReadFile(d.path) // one that cannot be read matches no text but the empty one
	// An editor that takes every file for UTF-8 replaces the bytes that are not.
	return approvals.PlainText(saved) == approvals.Plain(d.text) || replaceInvalidUTF8(string(saved)) == d.text
}

// replaceInvalidUTF8 replaces each byte that is not UTF-8 by U+FFFD, as JSON encoders and most editors do.
func replaceInvalidUTF8(text string) string { return string([]rune(text)) }

func (s *server) didSave(params *documentParams) error {
	if d := s.document(params.TextDocument.URI); d != nil {
		d.markSaved()
		s.refresh(d.path)
		for _, other := range s.documents {
			if other == d || filepath.Ext(d.path) == ".toml" {
				other.readSettings()
			}
		}
	}
	return nil
}

func (s *server) didClose(params *documentParams) error {
	if d := s.document(params.TextDocument.URI); d != nil {
		d.close()
		delete(s.documents, d.path)
		delete(s.witnesses, d.path)
		s.sendDiagnostics(d.uri, []protocol.Diagnostic{})
	}
	return nil
}

// Buffers implements runs.Editor.
func (s *server) Buffers() map[string][]byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	buffers := map[string][]byte{}
	for path, d := range s.documents {
		buffers[path] = []byte(d.text)
	}
	return buffers
}
