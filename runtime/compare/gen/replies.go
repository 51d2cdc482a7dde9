package gen

// This file makes the responses with which the code's own HTTP requests are answered.

import (
	"errors"
	"net/http"
	"slices"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
)

const (
	maxReplies = 8
	// plainAddress is given in place of any that clients would read in their own ways.
	plainAddress = "https://api.example.com"
	// statusLimit is above every status.
	statusLimit = 600
)

// ParseReplies reads the "replies" of a case, which may be Absent.
func ParseReplies(list value.Value) ([]protocol.Reply, error) {
	var replies []protocol.Reply
	for _, item := range list.Items {
		status := item.Field("status")
		isValid := status.Number() == 0 || http.StatusOK <= status.Number() && status.Number() < statusLimit
		if !list.Is(value.List) || !status.Is(value.Int) || !isValid {
			return nil, errors.New(`"replies" is a list such as [{"status": 200, "body": {}}]; the status 0 refuses`)
		}
		body := item.Field("body")
		if !body.Is(value.Absent, value.String) {
			body.Text = string(body.Plain())
		}
		replies = append(replies, protocol.Reply{Status: int(status.Number()), Body: body.Text})
	}
	return replies, nil
}

// RepliesValue is the inverse of ParseReplies.
func RepliesValue(replies []protocol.Reply) value.Value {
	list := value.OfList()
	for _, reply := range replies {
		v := value.OfField("status", value.OfInt(int64(reply.Status)))
		if document, ok := asDocument(reply.Body); ok {
			v = v.WithField("body", document)
		} else if reply.Body != "" {
			v = v.WithField("body", value.OfString(reply.Body))
		}
		list.Items = append(list.Items, v)
	}
	return list
}

// WithReplies returns the input with other replies.
func (in Input) WithReplies(replies ...protocol.Reply) Input {
	in.World.Replies = replies
	return in
}

// HasReplies reports whether later inputs have their replies varied.
func (g *Generator) HasReplies() bool {
	return g.world.replies != nil
}

// Statuses returns those that the code names, some usual ones, and 0 for a connection that is refused.
func (c Constants) Statuses() []int {
	all := []int{0, http.StatusNotFound, http.StatusInternalServerError, http.StatusCreated}
	for _, n := range c.Numbers {
		status := int(n.Number())
		// Clients part on whether they follow a redirect, and on a body where there may be none.
		isPlain := status/100 != 3 && status != http.StatusNoContent && status != http.StatusResetContent
		if !n.Is(value.Int) || status <= http.StatusOK || status >= statusLimit {
			continue
		}
		if status%100 == 0 {
			all = append(all, status, status-1) // it may bound a class
		} else if status%100 == 99 {
			all = append(all, status, status+1)
		} else if isPlain && http.StatusText(status) != "" {
			all = append(all, status)
		}
	}
	all = append(all, http.StatusBadRequest, http.StatusTooManyRequests, http.StatusServiceUnavailable)
	return slices.Compact(slices.Sorted(slices.Values(all)))
}

// Documents returns the JSON that is tried as the body of a reply, the likeliest first.
func (g *Generator) Documents(code string) []string {
	return slices.DeleteFunc(g.Contents("reply.json", code), func(text string) bool {
		_, isDocument := asDocument(text)
		return !isDocument
	})
}

// Failures returns an input, which has a reply, with each failure in place of that and before it,
// and with its address in other forms. Later inputs have their replies varied too.
func (g *Generator) Failures(in Input) []Input {
	reply := in.World.Replies[0]
	if !slices.Contains(g.world.replies, reply) {
		g.world.replies = append(g.world.replies, reply)
	}
	var all []Input
	for _, ending := range []string{"/", "/v2", "/v2/"} {
		all = append(all, readdressed(in, []string{plainAddress}, plainAddress+ending))
	}
	for _, status := range g.Constants().Statuses() {
		failure := protocol.Reply{Status: status, Body: reply.Body}
		all = append(all, in.WithReplies(failure), in.WithReplies(failure, reply), in.WithReplies(reply, failure))
	}
	return all
}

// withOtherReplies adds, drops or changes one of an input's replies.
func (g *Generator) withOtherReplies(in Input) Input {
	m := g.mutator
	replies := slices.Clone(in.World.Replies)
	reply := pick(m, g.world.replies)
	if len(replies) == 0 {
		return in.WithReplies(reply)
	}
	reply.Status = pick(m, []int{http.StatusOK, pick(m, g.Constants().Statuses()), pick(m, replies).Status})
	i := m.IntN(len(replies))
	choices := [][]protocol.Reply{
		slices.Insert(slices.Clone(replies), i, reply),
		slices.Insert(slices.Clone(replies), i, replies[i]),
		slices.Replace(replies, i, i+1, reply),
	}
	return in.WithReplies(firstN(pick(m, choices), maxReplies)...)
}

// appendReplyPlaces adds the values in the bodies of an input's replies.
func (g *Generator) appendReplyPlaces(places []Place, in Input) []Place {
	for i, reply := range in.World.Replies {
		if document, ok := asDocument(reply.Body); ok {
			places = g.appendDocumentPlaces(places, in, "reply", document, replyPart(i))
		}
	}
	return places
}

func replyPart(i int) worldPart {
	return worldPart{
		get: func(in Input) value.Value {
			v, _ := asDocument(in.World.Replies[i].Body)
			return v
		},
		set: func(in Input, v value.Value) Input {
			replies := slices.Clone(in.World.Replies)
			if text := documentText(v); len(text) <= MaxFileSize {
				replies[i].Body = text
			}
			return in.WithReplies(replies...)
		},
	}
}

// fewerReplies returns the input without each of its replies, and with a simpler body in each. It keeps one.
func fewerReplies(in Input) []Input {
	var all []Input
	for i, reply := range in.World.Replies {
		if len(in.World.Replies) > 1 {
			all = append(all, in.WithReplies(slices.Delete(slices.Clone(in.World.Replies), i, i+1)...))
		}
		if document, ok := asDocument(reply.Body); ok {
			for _, v := range simpler(document) {
				all = append(all, replyPart(i).set(in, v))
			}
		}
	}
	return all
}

// Readdressed returns an input that has a plain URL in place of each of some texts.
func Readdressed(in Input, old []string) Input {
	return readdressed(in, old, plainAddress)
}

func readdressed(in Input, old []string, address string) Input {
	for name, text := range in.World.Env {
		if slices.Contains(old, text) {
			in = in.withVariable(name, address)
		}
	}
	return in.Map(func(v value.Value) value.Value {
		if v.Is(value.String, value.URL) && slices.Contains(old, v.Text) {
			v.Text = address
		}
		return v
	})
}
