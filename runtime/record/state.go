package record

// A State is where a run is in its life.
type State string

// The states that a journal records.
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

// States that are worked out when a run is shown, and are never recorded.
const (
	Damaged      State = "damaged"       // its journal cannot be read
	PartlyUndone State = "partly undone" // it was applied, and some of its files have since been restored
)

// Open reports whether a run in this state waits for the user.
func (s State) Open() bool {
	return s == Waiting || s == Proposed || s == Applying
}

// Unfinished reports whether a run in this state has yet to end.
func (s State) Unfinished() bool {
	return s.Open() || s == Running || s == Paused || s == Interrupted
}
