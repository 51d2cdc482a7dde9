package service

// This file starts a side, and sends it requests.

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"strconv"
	"strings"
	"time"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/record"
)

const (
	startTimeout = 30 * time.Second
	// requestTimeout allows for a first request, which may load half a framework.
	requestTimeout = 5 * time.Second
	mutantTimeout  = 2 * time.Second
)

// A Side is one of the two services.
type Side struct {
	*search.Side
	// Arguments are those that it is started with, and Env its variables. $PORT in either stands for its port.
	Arguments []string
	Env       map[string]string
	// Code is that of its files, without comments.
	Code string

	port int
}

// A session is one process of a side, with the responses that it has given.
type session struct {
	side      *Side
	responses []response
	// start is the observation of its start. If it does not listen, that says why.
	start protocol.Observation
	// mutant is the one that is switched on, if any.
	mutant *int
}

// open starts a side afresh.
func (s *Side) open(ctx context.Context, files, env map[string]string) (*session, error) {
	port := strconv.Itoa(s.port)
	withPort := strings.NewReplacer("${PORT}", port, "$PORT", port).Replace
	world := protocol.World{Files: files, Env: map[string]string{"PORT": port}}
	maps.Copy(world.Env, env)
	for name, text := range s.Env {
		world.Env[name] = withPort(text)
	}
	for _, arg := range s.Arguments {
		world.Argv = append(world.Argv, withPort(arg))
	}
	started, err := s.Executor.Run(ctx, []protocol.Input{{World: world}}, protocol.Options{Timeout: startTimeout})
	if err != nil {
		return nil, err
	}
	return &session{side: s, start: started[0]}, nil
}

func (s *session) listens() bool {
	return s.start.Listener != nil
}

// whySilent says why a side has not started, to follow its name.
func (s *session) whySilent() string {
	const maxShown = 200
	text := fmt.Sprintf("ends with status %d, and never listens on a port", s.start.Status)
	if fault := s.start.Fault; fault != nil && fault.Kind == protocol.TimedOut {
		text = fmt.Sprintf("does not listen on a port within %s", startTimeout)
	} else if fault != nil {
		text = "never listens on a port: " + fault.Message
	}
	log := s.start.Load.Log
	if s.hasFailed() {
		log = s.start.Outcomes[0].Error.Message
	}
	log = strings.TrimSpace(log)
	if log != "" {
		lastLine := log[strings.LastIndexByte(log, '\n')+1:]
		text += " (" + record.OneLine(cmp.Or(errorLine.FindString(log), lastLine), maxShown) + ")"
	}
	return text
}

// errorLine matches the line that says what is wrong, where a program's usage may follow it.
var errorLine = regexp.MustCompile(`(?im)^(error|fatal|panic)\b.*`)

// hasFailed reports whether a side has met an error on its way to listening.
func (s *session) hasFailed() bool {
	return len(s.start.Outcomes) > 0 && s.start.Outcomes[0].Error != nil
}

// missingPackage matches the ways in which languages say that one is not installed.
var missingPackage = regexp.MustCompile(`No module named|Cannot find (module|package)|NoClassDefFound`)

// mayLackPackage reports whether a side that has not started may do so once its dependencies are installed.
func (s *session) mayLackPackage() bool {
	load := s.start.Load
	if load == nil {
		return false
	}
	return load.Cause == protocol.MissingDependency || missingPackage.MatchString(s.whySilent()+load.Log)
}

func (s *session) hasEnded() bool {
	return !s.listens() || len(s.responses) > 0 && s.responses[len(s.responses)-1].hasEnded
}

// send makes the next request of the session.
func (s *session) send(ctx context.Context, r Request, detail protocol.Detail) (response, error) {
	in := r.resolved(s.responses).input()
	in.Mutant = s.mutant
	options := protocol.Options{Timeout: requestTimeout, Detail: detail}
	if s.mutant != nil && len(s.responses) > 0 {
		options.Timeout = mutantTimeout
	}
	observations, err := s.side.Executor.Run(ctx, []protocol.Input{in}, options)
	if err != nil {
		return response{}, err
	}
	res := newResponse(r, observations[0])
	s.responses = append(s.responses, res)
	return res, nil
}
