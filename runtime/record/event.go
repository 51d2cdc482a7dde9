package record

import (
	"encoding/json"
	"time"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// A State is where a run is in its life.
type State string

// The states.
const (
	Running     State = "running"
	Paused      State = "paused"  // by the user, or at a limit
	Waiting     State = "waiting" // for an approval other than the proposal
	Proposed    State = "proposed"
	Applying    State = "applying"
	Applied     State = "applied"
	Undone      State = "undone"
	Rejected    State = "rejected"
	Answered    State = "answered" // it ended without changes
	Errored     State = "failed"
	Cancelled   State = "cancelled"
	Interrupted State = "interrupted"
)

// States that are shown, and that no journal records.
const (
	Damaged      State = "damaged"       // its journal cannot be read
	PartlyUndone State = "partly undone" // it was applied, and some of its files are as before again
)

// Open reports whether a run in this state waits for the user.
func (s State) Open() bool { return s == Waiting || s == Proposed || s == Applying }

// Unfinished reports whether a run in this state has yet to end.
func (s State) Unfinished() bool { return s.Open() || s == Running || s == Paused || s == Interrupted }

// A Kind says what an event is, and so which of its fields are set.
type Kind string

// The kinds of event.
const (
	Began      Kind = "began"      // Format, Request: the first line of a journal
	Captured   Kind = "captured"   // Base
	Progress   Kind = "progress"   // Text: what is being done now
	Warned     Kind = "warned"     // Text
	Finished   Kind = "finished"   // Stage, Result
	Said       Kind = "said"       // Turn, Stage, Message, and Usage if it is the model's
	Called     Kind = "called"     // Call: a tool is about to run
	Output     Kind = "output"     // Text: what a command prints, as it comes
	Checkpoint Kind = "checkpoint" // Stage, Changes: the shadow, against the last checkpoint or, if Whole, the base
	Compacted  Kind = "compacted"  // Turn, Keep, Text
	Followed   Kind = "followed"   // Text, Proposal: the user's reply, and the draft that it is to. With Base, a new snapshot is taken
	Tasked     Kind = "tasked"     // Tasks, in their new states; the Changes and the Usage of one that has ended
	Drafted    Kind = "drafted"    // Text, Proposal, Approval: its checks have begun, and the user need not wait for them
	Checked    Kind = "checked"    // Report
	Replied    Kind = "replied"    // Answer
	Entered    Kind = "entered"    // State, and Text, Approval, Proposal, or Changes and Folders, as it needs
	Reverted   Kind = "reverted"   // the last apply has been undone
	LeftOut    Kind = "left out"   // Omitted, Withdrawn: what a shadow has that no proposal can, or has no longer
	Typed      Kind = "typed"      // Content: a text of the user's as it was before its secrets were masked
)

// An Event is one line of a run's journal.
type Event struct {
	Format int       `json:"format,omitempty"`
	Time   time.Time `json:"time"`
	Kind   Kind      `json:"kind"`
	End    int64     `json:"-"` // the offset in the journal after its line

	Request  *Request            `json:"request,omitempty"`
	Base     *Base               `json:"base,omitempty"`
	State    State               `json:"state,omitempty"`
	Text     string              `json:"text,omitempty"`
	Turn     string              `json:"turn,omitempty"`
	Stage    string              `json:"stage,omitempty"`
	Result   json.RawMessage     `json:"result,omitempty"`
	Message  *Message            `json:"message,omitempty"`
	Usage    Usage               `json:"usage,omitzero"`
	Call     *Call               `json:"call,omitempty"`
	Changes  []shadow.Change     `json:"changes,omitempty"`
	Report   *Report             `json:"report,omitempty"`
	Approval *approvals.Approval `json:"approval,omitempty"`
	Answer   *approvals.Answer   `json:"answer,omitempty"`
	Proposal *Proposal           `json:"proposal,omitempty"`
	Tasks    []Task              `json:"tasks,omitempty"`
	Whole    bool                `json:"whole,omitempty"`
	Keep     int                 `json:"keep,omitempty"`
	Stop     string              `json:"stop,omitempty"`    // the limit at which it paused
	Unsaved  bool                `json:"unsaved,omitempty"` // it was applied to buffers, which the user may yet discard

	Folders   []approvals.Folder `json:"folders,omitempty"`
	Omitted   []shadow.Omission  `json:"omitted,omitempty"`
	Withdrawn []shadow.Omission  `json:"withdrawn,omitempty"`
	Content   string             `json:"content,omitempty"` // a hash in the project's store
}

// isWhole reports whether the event has the fields that its kind needs.
func (e Event) isWhole() bool {
	switch e.Kind {
	case "":
		return false
	case Began:
		return e.Request != nil
	case Captured:
		return e.Base != nil
	case Said:
		return e.Message != nil
	case Called:
		return e.Call != nil
	case Followed, Drafted:
		return e.Proposal != nil
	case Tasked:
		return len(e.Tasks) > 0
	case Checked:
		return e.Report != nil
	case Replied:
		return e.Answer != nil
	case Entered:
		return e.State != "" && (e.State != Waiting || e.Approval != nil) && (e.Proposal == nil || e.Approval != nil)
	}
	return true
}

// After returns the changes to the base that there are after a checkpoint, given those before it.
func (e Event) After(before []shadow.Change) []shadow.Change {
	if e.Whole {
		return e.Changes
	}
	return shadow.Then(before, e.Changes)
}

// A Request is what the user asked for. Its paths are absolute.
type Request struct {
	Action      string   `json:"action"`
	Path        string   `json:"path"`               // the file or folder where the run began
	Line        int      `json:"line,omitempty"`     // from 1
	EndLine     int      `json:"end_line,omitempty"` // the last of a selection
	Text        string   `json:"text,omitempty"`     // an instruction
	Name        string   `json:"name,omitempty"`     // of an action from the settings, or of a task
	Parent      string   `json:"parent,omitempty"`   // the run that it is a task of
	Diagnostics []string `json:"diagnostics,omitempty"`

	To       string `json:"to,omitempty"`    // the language to translate to
	Other    string `json:"other,omitempty"` // the file to translate into, or to compare with
	Function string `json:"function,omitempty"`
	Cases    string `json:"cases,omitempty"` // the text of a file of cases
	Map      string `json:"map,omitempty"`   // the text of a map of names
	Seed     uint64 `json:"seed,omitempty"`
}

// A Base is the snapshot that a run starts from.
type Base struct {
	Scope        shadow.Scope `json:"scope"`
	Snapshot     string       `json:"snapshot"`
	Dependencies []string     `json:"dependencies,omitempty"`
}

// A Proposal is the difference from the base to a checked snapshot.
type Proposal struct {
	Changes []shadow.Change `json:"changes"`
	Main    string          `json:"main,omitempty"` // the file to show once it is applied
	Report  Report          `json:"report"`
	// Basis is what the action needs to check the proposal again.
	Basis json.RawMessage `json:"basis,omitempty"`
}

// The roles of a Message.
const (
	User      = "user"
	Assistant = "assistant"
	Tool      = "tool"
)

// A Message is one entry in the history of a turn.
type Message struct {
	Role      string `json:"role"`
	Text      string `json:"text,omitempty"`
	Reasoning string `json:"reasoning,omitempty"`
	Calls     []Call `json:"calls,omitempty"`
	Cut       bool   `json:"cut,omitempty"`     // the model ran out of tokens
	CallID    string `json:"call_id,omitempty"` // the call that a tool's message answers
	// Echo holds fields that the provider wants back, as it sent them.
	Echo map[string]json.RawMessage `json:"echo,omitempty"`
}

// A Call is the model's request to use a tool.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Echo      json.RawMessage `json:"echo,omitempty"`
}

// Usage counts tokens. Cached ones are part of Input.
type Usage struct {
	Input  int     `json:"input"`
	Output int     `json:"output"`
	Cached int     `json:"cached"`
	Cost   float64 `json:"cost,omitempty"` // where prices are set
}
