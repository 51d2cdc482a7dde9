package protocol

// This file answers the calls that a side makes of an input's callbacks. Two sides may call one in another order,
// or more often, and must still get the same results. So the arguments choose the result: the first that are
// seen get the first, and so on, and the second side begins with those that the first has seen.

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/value"
)

// maxCallbackCalls bounds the calls that are noted for one input.
const maxCallbackCalls = 1000

// A CallbackCall is one call that a side has made of a callback.
type CallbackCall struct {
	// Callback is as the input has it.
	Callback value.Value
	Args     []value.Value
}

// IsLike reports whether two calls are of the same callback, with equal arguments.
func (c CallbackCall) IsLike(other CallbackCall) bool {
	return c.Callback.Text == other.Callback.Text && slices.EqualFunc(c.Args, other.Args, value.Equal)
}

// Method returns the name of the stub's method that was called, or "" for a plain callback.
func (c CallbackCall) Method() string {
	_, method, _ := strings.Cut(c.Callback.Text, " ")
	return method
}

// A callbackMessage says that a callback has been called.
type callbackMessage struct {
	ID   string        `json:"id"`
	Args []value.Value `json:"args"`
}

// A callbackReply says how that call ends.
type callbackReply struct {
	Value value.Value `json:"value"`
	Fails bool        `json:"fails,omitzero"`
	// Message is that of the error.
	Message string `json:"message,omitempty"`
}

// callbacks are those of one input.
type callbacks struct {
	byID map[string]value.Value
	// earlier holds the opposite side's calls, and made this side's.
	earlier, made []CallbackCall
	// hasEarlier says that those have all been given their places.
	hasEarlier bool
	// distinct holds the calls of each callback without repeats. A call's place there chooses its result.
	distinct map[string][]CallbackCall
}

func (c *callbacks) add(callback value.Value) {
	if c.byID == nil {
		c.byID = map[string]value.Value{}
		c.distinct = map[string][]CallbackCall{}
		for _, call := range c.earlier {
			c.placeOf(call)
		}
		c.hasEarlier = true
	}
	c.byID[callback.Text] = callback
}

func (c *callbacks) reply(m callbackMessage) callbackReply {
	callback, isKnown := c.byID[m.ID]
	args := m.Args
	if callback.Int != nil {
		args = args[:min(len(args), int(callback.Int.Int64()))]
	}
	switch {
	case !isKnown: // the code has kept it from an earlier input
		return callbackReply{Value: value.Value{Kind: value.Null}}
	case callback.Name != "" && len(args) == 2:
		order := cmp.Compare(c.resultOf(callback, args[0]).Number(), c.resultOf(callback, args[1]).Number())
		if callback.Name == value.Less {
			return callbackReply{Value: value.OfBool(order < 0)}
		}
		return callbackReply{Value: value.OfInt(int64(order))}
	}
	result := c.resultOf(callback, args...)
	if result.Is(value.Failure) {
		message := cmp.Or(result.Text, "it has failed")
		return callbackReply{Value: value.Value{Kind: value.Null}, Fails: true, Message: message}
	}
	return callbackReply{Value: result}
}

// resultOf notes a call, and returns its result. A call that is repeated gets the next, if it has no arguments
// or is of a stub. What a collaborator knows may change, as a job's status does.
func (c *callbacks) resultOf(callback value.Value, args ...value.Value) value.Value {
	call := CallbackCall{Callback: callback, Args: args}
	place := c.placeOf(call)
	for i := 0; i < len(c.made) && (len(args) == 0 || call.Method() != ""); i++ {
		if c.made[i].IsLike(call) {
			place++
		}
	}
	if len(c.made) < maxCallbackCalls {
		c.made = append(c.made, call)
	}
	if len(callback.Items) == 0 {
		return value.Value{Kind: value.Null}
	}
	return callback.Items[place%len(callback.Items)]
}

func (c *callbacks) placeOf(call CallbackCall) int {
	known := c.distinct[call.Callback.Text]
	if place := slices.IndexFunc(known, call.IsLike); place >= 0 {
		return place
	}
	if place := c.placeOfNoisy(call); place >= 0 {
		return place
	}
	if len(known) < maxCallbackCalls {
		c.distinct[call.Callback.Text] = append(known, call)
	}
	return len(known)
}

// LongWord matches what may be a random identifier.
var LongWord = regexp.MustCompile(`[0-9A-Za-z_-]{8,}`)

// placeOfNoisy returns the place of the opposite side's call that has the same position as a new one,
// if the two may differ only in random identifiers. Otherwise it returns -1.
func (c *callbacks) placeOfNoisy(call CallbackCall) int {
	position := len(c.made)
	if position >= len(c.earlier) || call.Callback.Name != "" || !c.hasEarlier {
		return -1
	}
	opposite := c.earlier[position]
	hasIdentifier := func(v value.Value) bool { return v.Is(value.String, value.UUID) && LongWord.MatchString(v.Text) }
	if opposite.Callback.Text != call.Callback.Text || !value.OfList(opposite.Args...).Contains(hasIdentifier) {
		return -1
	}
	return slices.IndexFunc(c.distinct[call.Callback.Text], opposite.IsLike)
}
