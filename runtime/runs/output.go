package runs

import (
	"sync"

	"vouch/runtime/record"
	"vouch/shell/secret"
)

// An outputStream journals one session's output as it comes. A secret may span
// several pieces of it, so the pieces are masked as one text.
type outputStream struct {
	run    *Run
	mu     sync.Mutex // the session writes from a goroutine of its own
	masked *secret.Stream
}

func (r *Run) newOutputStream() *outputStream {
	r.root().learnWithheld()
	return &outputStream{run: r, masked: Masker().NewStream()}
}

func (s *outputStream) write(text string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(s.masked.Next(text))
}

// flush journals what has been held back. It is for the end of a call.
func (s *outputStream) flush() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.emit(s.masked.Flush())
}

func (s *outputStream) emit(text string) {
	if text != "" {
		_ = s.run.emit(record.Event{Kind: record.Output, Text: text}) // the call's result has it too
	}
}
