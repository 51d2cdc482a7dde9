package protocol

// This file answers the HTTP requests that a side sends. None leaves its process.

import (
	"encoding/json"
	"net/http"
)

// maxSent bounds the requests that are noted for one input.
const maxSent = 100

// A SentRequest is one that the code has sent.
type SentRequest struct {
	Method  string              `json:"method"`
	URL     string              `json:"url"`
	Headers map[string][]string `json:"headers"`
	Body    []byte              `json:"body"`
}

// A Reply is the scripted response to a SentRequest.
type Reply struct {
	// Status is 0 if the connection is refused.
	Status int
	Body   string
}

// UsualReply is the response in a world that has no Replies.
var UsualReply = Reply{Status: http.StatusOK, Body: "{}"}

// A replyMessage is a Reply as a driver is given it.
type replyMessage struct {
	Fails   bool              `json:"fails,omitzero"`
	Status  int               `json:"status,omitzero"`
	Headers map[string]string `json:"headers"`
	Body    []byte            `json:"body"`
}

// replyTo notes a request, and returns the world's next reply. The last one is given again and again.
func (p *plan) replyTo(request SentRequest) replyMessage {
	reply := UsualReply
	if replies := p.World.Replies; len(replies) > 0 {
		reply = replies[min(len(p.sent), len(replies)-1)]
	}
	if len(p.sent) < maxSent {
		p.sent = append(p.sent, request)
	}
	contentType := "text/plain; charset=utf-8"
	if json.Valid([]byte(reply.Body)) {
		contentType = "application/json"
	}
	return replyMessage{
		Fails:   reply.Status == 0,
		Status:  reply.Status,
		Headers: map[string]string{"Content-Type": contentType},
		Body:    []byte(reply.Body),
	}
}
