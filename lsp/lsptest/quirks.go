package lsptest

// A StaleReply is how an editor answers a workspace edit for an old version of a document.
type StaleReply int

// The ways of answering a stale edit. None of them applies it.
const (
	ReplyNotApplied StaleReply = iota
	ReplyApplied               // claims success, although it skipped the edit
	ReplyError
)

// Quirks are how one real editor differs from the others.
type Quirks struct {
	// Name names the file that holds the editor's real initialize parameters.
	Name string
	// CursorWidth is the length of the range that it sends when nothing is selected.
	CursorWidth int
	// StaleReply is its answer to an edit of an old version.
	StaleReply StaleReply
	// ReportsLate is set if it sends didChange for a workspace edit only after answering the edit.
	ReportsLate bool
	// ReportsOnNextKey is set if it holds that didChange back until the user presses a key.
	ReportsOnNextKey bool
	// HidesCRLF is set if its buffers have \n where the file has \r\n.
	HidesCRLF bool
}

// The editors that vouch is known to work with.
var (
	VSCode    = Quirks{Name: "vscode", StaleReply: ReplyNotApplied, ReportsLate: true}
	Neovim    = Quirks{Name: "neovim", StaleReply: ReplyApplied, ReportsLate: true}
	Neovim011 = Quirks{Name: "neovim-0.11", StaleReply: ReplyApplied, ReportsLate: true}
	Helix     = Quirks{Name: "helix", CursorWidth: 1, StaleReply: ReplyNotApplied}
	Emacs     = Quirks{
		Name:             "emacs",
		CursorWidth:      3,
		StaleReply:       ReplyError,
		ReportsLate:      true,
		ReportsOnNextKey: true,
		HidesCRLF:        true,
	}
)

// Editors lists them all.
var Editors = []Quirks{VSCode, Neovim, Neovim011, Helix, Emacs}
