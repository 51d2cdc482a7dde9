package record

import (
	"encoding/json"
	"time"

	"vouch/approvals"
	"vouch/shell/shadow"
)

// A Kind says what an event is, and so which of its fields are set.
type Kind string

// The kinds of event. Each comment ends with the fields that the kind sets.
const (
	// Began is the first line of a journal. Format, Request.
	Began Kind = "began"
	// Captured means that the project's snapshot has been taken. Base.
	Captured Kind = "captured"
	// Progress says what is being done now. Text.
	Progress Kind = "progress"
	// Warned is a warning for the user. Text.
	Warned Kind = "warned"
	// Finished holds the result of a stage, so that a resumed run need not repeat it. Stage, Result.
	Finished Kind = "finished"
	// Said adds a message to a conversation. Turn, Stage, Message, and Usage if the message is the model's.
	Said Kind = "said"
	// Called means that a tool is about to run. Call.
	Called Kind = "called"
	// Output is what a command prints, as it comes. Text.
	Output Kind = "output"
	// Checkpoint saves the shadow, as changes since the last checkpoint or since the base. Stage, Changes, Whole.
	Checkpoint Kind = "checkpoint"
	// Compacted means that a conversation was shortened to fit the model's context window. Turn, Keep, Text.
	Compacted Kind = "compacted"
	// Followed is the user's reply, with the draft that they reply to. Text, Proposal, and Base if a new snapshot is
	// to be taken.
	Followed Kind = "followed"
	// Tasked gives tasks their new states. Tasks, and the Changes and Usage of a task that has ended.
	Tasked Kind = "tasked"
	// Drafted offers a draft whose checks are still running, so the user need not wait. Text, Proposal, Approval.
	Drafted Kind = "drafted"
	// Checked holds the result of checks. Report.
	Checked Kind = "checked"
	// Replied is the user's answer to an approval. Answer.
	Replied Kind = "replied"
	// Entered moves the run to a new state. State, and whichever of Text, Approval, Proposal, Changes, Folders, Stop
	// and Unsaved that state needs.
	Entered Kind = "entered"
	// Reverted means that the last apply has been undone. No fields.
	Reverted Kind = "reverted"
	// LeftOut lists what a shadow holds that cannot be proposed, such as ignored files. Omitted, Withdrawn.
	LeftOut Kind = "left out"
	// Typed points to a text of the user's as it was before its secrets were masked. Content.
	Typed Kind = "typed"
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
	Whole    bool                `json:"whole,omitempty"`   // Changes are since the base, not the last checkpoint
	Keep     int                 `json:"keep,omitempty"`    // how many of the latest messages compaction spares
	Stop     string              `json:"stop,omitempty"`    // the limit at which the run paused
	Unsaved  bool                `json:"unsaved,omitempty"` // applied to buffers, which the user may yet discard

	Folders   []approvals.Folder `json:"folders,omitempty"`
	Omitted   []shadow.Omission  `json:"omitted,omitempty"`
	Withdrawn []shadow.Omission  `json:"withdrawn,omitempty"` // earlier omissions that no longer hold
	Content   string             `json:"content,omitempty"`   // a hash in the project's store
}

// hasRequiredFields reports whether the event has the fields that its kind needs. Code that reads events relies on it.
func (e Event) hasRequiredFields() bool {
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
		if e.State == "" {
			return false
		}
		needsApproval := e.State == Waiting || e.Proposal != nil
		return !needsApproval || e.Approval != nil
	}
	return true
}

// ChangesAfter returns all changes to the base as of this checkpoint, given those as of the checkpoint before.
func (e Event) ChangesAfter(before []shadow.Change) []shadow.Change {
	if e.Whole {
		return e.Changes
	}
	return shadow.Compose(before, e.Changes)
}

// A Base is the snapshot that a run starts from.
type Base struct {
	Scope        shadow.Scope `json:"scope"`
	Snapshot     string       `json:"snapshot"` // its id
	Dependencies []string     `json:"dependencies,omitempty"`
}

// A Proposal is the difference from the base to a checked snapshot.
type Proposal struct {
	Changes []shadow.Change `json:"changes"`
	Main    string          `json:"main,omitempty"` // the file to show once it is applied
	Report  Report          `json:"report"`
	// IsAdapter says that the changes are an adapter that builds. The report is then about the port.
	IsAdapter bool `json:"is_adapter,omitempty"`
	// Basis is what the action needs to check the proposal again.
	Basis json.RawMessage `json:"basis,omitempty"`
}
