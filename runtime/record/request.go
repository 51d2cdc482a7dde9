package record

import (
	"encoding/json"

	"vouch/shell/shadow"
)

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
	// IsAttended says that a user is there to answer a question which a script would not expect.
	IsAttended bool `json:"attended,omitempty"`

	To       string `json:"to,omitempty"`    // the language to translate to
	Other    string `json:"other,omitempty"` // the file to translate into, or to compare with
	Function string `json:"function,omitempty"`
	Cases    string `json:"cases,omitempty"` // the text of a file of cases
	Map      string `json:"map,omitempty"`   // the text of a map of names
	Seed     uint64 `json:"seed,omitempty"`
	Replay   bool   `json:"replay,omitempty"`  // run only the inputs in Cases
	Seconds  int    `json:"seconds,omitempty"` // search for this long

	Adapter     string `json:"adapter,omitempty"`      // the text of an adapter to compare through
	AdapterName string `json:"adapter_name,omitempty"` // its file, as the user has named it
	From        string `json:"from,omitempty"`         // the run of the comparison that an adapter is written for
}

// MarshalJSON encodes the paths so that those that are not UTF-8 survive. Plain JSON would corrupt them.
func (r Request) MarshalJSON() ([]byte, error) {
	type plain Request // without these methods, which would call themselves
	r.Path = shadow.EncodeName(r.Path)
	r.Other = shadow.EncodeName(r.Other)
	return json.Marshal(plain(r))
}

// UnmarshalJSON reverses MarshalJSON.
func (r *Request) UnmarshalJSON(data []byte) error {
	type plain Request // without these methods, which would call themselves
	err := json.Unmarshal(data, (*plain)(r))
	r.Path = shadow.DecodeName(r.Path)
	r.Other = shadow.DecodeName(r.Other)
	return err
}
