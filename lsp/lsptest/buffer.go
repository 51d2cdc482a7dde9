package lsptest

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode/utf16"

	"go.lsp.dev/uri"

	"vouch/shell/sandbox/sandboxtest"
)

type position struct {
	Line      int `json:"line"`
	Character int `json:"character"`
}

type span struct {
	Start position `json:"start"`
	End   position `json:"end"`
}

// A buffer is an open document. It is held in UTF-16 and has its own position
// arithmetic, so that it shares no mistake with the server.
type buffer struct {
	text       []uint16
	version    int
	unreported []object // changes that the server has not been sent yet
}

// offset returns the index in the text of a position, which is clamped to its line and to the text.
func (b *buffer) offset(p position) int {
	at := 0
	for line := 0; line < p.Line && at < len(b.text); at++ {
		if b.text[at] == '\n' {
			line++
		}
	}
	for column := 0; column < p.Character && !b.isLineEnd(at); column++ {
		at++
	}
	return at
}

func (b *buffer) isLineEnd(at int) bool {
	return at == len(b.text) || b.text[at] == '\n' || b.text[at] == '\r'
}

// replace changes the text, and queues the change to be reported.
func (b *buffer) replace(s span, text string) {
	b.text = slices.Replace(b.text, b.offset(s.Start), b.offset(s.End), utf16.Encode([]rune(text))...)
	b.version++
	b.unreported = append(b.unreported, object{"range": s, "text": text})
}

// URI returns the URI of a file in the project, or of an absolute path.
func (e *Editor) URI(name string) string {
	if !filepath.IsAbs(name) {
		name = e.Path(name)
	}
	return string(uri.File(name))
}

// Open opens a file.
func (e *Editor) Open(name string) {
	documentURI := e.URI(name)
	content := sandboxtest.Read(uri.URI(documentURI).FsPath())
	// As VS Code does, it takes every file for UTF-8, and replaces the bytes that are not.
	text := string([]rune(content))
	text = strings.TrimPrefix(text, "\uFEFF")
	if e.HidesCRLF {
		text = strings.ReplaceAll(text, "\r\n", "\n")
	}

	e.mu.Lock()
	defer e.mu.Unlock()
	e.buffers[documentURI] = &buffer{text: utf16.Encode([]rune(text)), version: 1}
	document := object{"uri": documentURI, "languageId": "any", "version": 1, "text": text}
	e.Notify("textDocument/didOpen", object{"textDocument": document})
}

// Text returns the content of an open file's buffer.
func (e *Editor) Text(name string) string {
	e.mu.Lock()
	defer e.mu.Unlock()
	return string(utf16.Decode(e.buffers[e.URI(name)].text))
}

// Type replaces n UTF-16 units of a buffer with text, from a line and column that count from 0.
func (e *Editor) Type(name string, line, column, n int, text string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	replaced := span{position{line, column}, position{line, column + n}}
	e.buffers[e.URI(name)].replace(replaced, text)
	e.reportChanges(e.URI(name))
}

// reportChanges sends a buffer's queued changes to the server. The caller holds e.mu.
func (e *Editor) reportChanges(documentURI string) {
	b := e.buffers[documentURI]
	if b.unreported == nil {
		return
	}
	e.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": documentURI, "version": b.version},
		"contentChanges": b.unreported,
	})
	b.unreported = nil
}
