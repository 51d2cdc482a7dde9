// Package record defines what a run leaves behind: its events, verdicts and witnesses, and the journal that holds them.
//
// Everything that happens in a run is an [Event], appended to its [Journal]. The state of a run is stored nowhere
// else: [Fold] replays the events to get a [Run]. That is how one process can review, apply or resume what another
// began.
//
// The JSON names and the values of the constants here are a stored format. Journals of every earlier release must
// still open.
package record
