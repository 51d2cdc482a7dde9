package langtest

// This file holds the rows for services. A fixture's Service listens on 127.0.0.1, at the port in PORT. If its first
// argument is "quit" it exits with 3 instead, and if that is "idle" it waits for ever. It has a thread or a timer
// that does nothing once a minute, for ever. It answers in plain text:
//
//	POST /add:    adds the number in the body to its total, and answers with that. If the number is over 100,
//	              it answers 400 instead
//	GET /greet:   the variable GREETING, as it was read at the start, a space, and the year
//	GET /relay:   the body that it gets from GET http://upstream.test/a
//	GET /hang:    loops for ever
//	GET /quit:    ends the process

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/value"
	"vouch/runtime/lang"
)

// Request returns the input that sends a service one request.
func Request(method, path, body string) protocol.Input {
	const format = "%s %s HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nContent-Length: %d\r\n\r\n%s"
	return protocol.Input{World: protocol.World{Request: fmt.Appendf(nil, format, method, path, len(body), body)}}
}

// Response returns the status and the body of a service's response, as in "200 ok", or else what went wrong.
func Response(o protocol.Observation) string {
	response, err := http.ReadResponse(bufio.NewReader(bytes.NewReader(o.Response())), nil)
	if err != nil {
		return fmt.Sprintf("%v in %q, with the fault %v", err, o.Response(), o.Fault)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // what is missing shows in the text
	return fmt.Sprint(response.StatusCode, " ", string(body))
}

// Start returns the input that starts a service.
func Start(argv ...string) protocol.Input {
	env := map[string]string{"PORT": "18080", "GREETING": "hello"}
	return protocol.Input{World: protocol.World{Env: env, Argv: argv}}
}

func (s side) listen() protocol.Observation {
	s.Helper()
	o := s.runAll(Start())[0]
	if o.Listener == nil || o.Listener.Port != 18080 {
		s.Fatalf("it does not listen: %+v, %+v", o, o.Fault)
	}
	return o
}

func (s side) expectResponse(in protocol.Input, want string) protocol.Observation {
	s.Helper()
	o := s.runAll(in)[0]
	if got := Response(o); got != want {
		s.Errorf("want %q, got %q", want, got)
	}
	return o
}

var serviceRows = []row{
	{"state lasts until the next start", func(s side) {
		s.listen()
		s.expectResponse(Request("POST", "/add", "2"), "200 2")
		s.expectUses(s.expectResponse(Request("POST", "/add", "3"), "200 5"))
		s.listen()
		s.expectResponse(Request("POST", "/add", "3"), "200 3")
	}},
	{"each request has its own signal", func(s side) {
		s.listen()
		o := s.runAll(Request("POST", "/add", "2"), Request("POST", "/add", "101"), Request("POST", "/add", "2"))
		if slices.Equal(o[0].Signal.Branches, o[1].Signal.Branches) || o[0].Signal.Steps != o[2].Signal.Steps {
			s.Errorf("got %v, %v and %v", o[0].Signal, o[1].Signal, o[2].Signal)
		}
		withOperands := protocol.Options{Timeout: generous, Detail: protocol.WithOperands}
		asked := s.run(withOperands, Request("POST", "/add", "77"))
		isIt := func(op protocol.Operands) bool { return value.Equal(op.Subject, value.OfInt(77)) }
		if !slices.ContainsFunc(asked[0].Signal.Operands, isIt) {
			s.Errorf("got the operands %v", asked[0].Signal.Operands)
		}
	}},
	{"a mutant holds for one request", func(s side) {
		s.listen()
		line := 0
		for site := range s.runAll(Request("POST", "/add", "100"))[0].Signal.Compared() {
			line = max(line, s.API().Sites[site].Line)
		}
		isCaught := false
		for id, site := range s.API().Sites {
			if site.Kind == protocol.Mutant && strings.Contains(site.Text, "`>` to `>=`") {
				in := Request("POST", "/add", "100")
				in.Mutant = &id
				isCaught = isCaught || strings.HasPrefix(Response(s.runAll(in)[0]), "400")
			}
		}
		after := Response(s.runAll(Request("POST", "/add", "100"))[0])
		if !isCaught || !strings.HasPrefix(after, "200") {
			s.Errorf("the comparison at line %d: caught is %v, and then %q", line, isCaught, after)
		}
	}},
	{"the variables are the start's, and the time is the request's", func(s side) {
		s.expectUses(s.listen(), protocol.Use{Kind: protocol.UsesVariable, Name: "GREETING"})
		in := Request("GET", "/greet", "")
		in.World.Now = time.Date(2031, time.June, 1, 0, 0, 0, 0, time.UTC).UnixMilli()
		s.expectUses(s.expectResponse(in, "200 hello 2031"), protocol.Use{Kind: protocol.UsesClock})
	}},
	{"what a handler sends is answered by the host", func(s side) {
		s.listen()
		in := Request("GET", "/relay", "")
		in.World.Replies = []protocol.Reply{{Status: 200, Body: "far"}}
		if o := s.expectResponse(in, "200 far"); len(o.Sent) != 1 || o.Sent[0].URL != "http://upstream.test/a" {
			s.Errorf("got %+v", o.Sent)
		}
	}},
	{"a handler that hangs or exits is a fault", func(s side) {
		s.listen()
		hung := s.run(protocol.Options{Timeout: 300 * time.Millisecond}, Request("GET", "/hang", ""))
		s.expectFault(hung[0], protocol.TimedOut)
		s.listen()
		if o := s.runAll(Request("GET", "/quit", ""), Request("POST", "/add", "1")); o[1].Fault == nil {
			s.Errorf("it went on: %+v", o)
		}
	}},
	{"a program that does not listen", func(s side) {
		if o := s.runAll(Start("quit"))[0]; o.Listener != nil || o.Status != 3 {
			s.Errorf("got %+v", o)
		}
		s.expectFault(s.run(protocol.Options{Timeout: time.Second}, Start("idle"))[0], protocol.TimedOut)
	}},
}

func conformService(t *testing.T, l *lang.Language, fixture Fixture) {
	served := lang.Side{File: fixture.Service, Mode: lang.Serve, IsMeasured: true, HasMutants: true}
	s := mustStart(t, l, fixture, served)
	for _, row := range serviceRows {
		t.Run(row.name, func(t *testing.T) { row.test(side{T: t, Executor: s.Executor}) })
	}
}
