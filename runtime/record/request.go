package record

// The methods in this file keep paths that are not UTF-8, which JSON would change.

import (
	"encoding/json"

	"vouch/shell/shadow"
)

// MarshalJSON implements json.Marshaler.
func (r Request) MarshalJSON() ([]byte, error) {
	type plain Request
	r.Path = shadow.EncodeName(r.Path)
	r.Other = shadow.EncodeName(r.Other)
	return json.Marshal(plain(r))
}

// UnmarshalJSON implements json.Unmarshaler.
func (r *Request) UnmarshalJSON(data []byte) error {
	type plain Request
	err := json.Unmarshal(data, (*plain)(r))
	r.Path = shadow.DecodeName(r.Path)
	r.Other = shadow.DecodeName(r.Other)
	return err
}
