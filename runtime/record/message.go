package record

import "encoding/json"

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
	// Echo holds fields of the provider's own, which must be sent back unchanged in later requests.
	Echo map[string]json.RawMessage `json:"echo,omitempty"`
}

// A Call is the model's request to use a tool.
type Call struct {
	ID        string          `json:"id"`
	Name      string          `json:"name"`
	Arguments string          `json:"arguments"`
	Echo      json.RawMessage `json:"echo,omitempty"` // as in Message
}

// Usage counts tokens. Cached ones are part of Input.
type Usage struct {
	Input  int     `json:"input"`
	Output int     `json:"output"`
	Cached int     `json:"cached"`
	Cost   float64 `json:"cost,omitempty"` // only if the settings give prices
}

func (u *Usage) add(more Usage) {
	u.Input += more.Input
	u.Output += more.Output
	u.Cached += more.Cached
	u.Cost += more.Cost
}
