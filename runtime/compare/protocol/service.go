package protocol

// This file runs a side as a service. An input without a request starts it afresh, in a new
// process and a new folder. Each input after that is one request, which finds what those before it have left.

import (
	"context"
	"errors"
	"time"
)

// A Listener says that a service has started.
type Listener struct {
	Port int `json:"port"`
	// Routes are those in its framework's own table, if the driver can read that.
	Routes []Route `json:"routes"`
}

// A Route is a method with a path, in which each parameter is spelled as in /items/{id}.
type Route struct {
	Method string `json:"method"`
	Path   string `json:"path"`
}

// Response returns the bytes with which a service has answered a request.
func (o Observation) Response() []byte {
	for _, effect := range o.Effects {
		if effect.Kind == Response {
			return effect.Data
		}
	}
	return nil
}

// serve runs the inputs of a service one by one.
func (e *processExecutor) serve(ctx context.Context, batch []Input, options Options) ([]Observation, error) {
	var observations []Observation
	for _, in := range batch {
		o, err := e.serveOne(ctx, newPlan(&e.api, in), options)
		if err != nil || ctx.Err() != nil {
			e.Close()
			return nil, errors.Join(context.Cause(ctx), err)
		}
		observations = append(observations, o)
	}
	return observations, nil
}

func (e *processExecutor) serveOne(ctx context.Context, in *plan, options Options) (Observation, error) {
	isStart := in.World.Request == nil
	switch {
	case isStart:
		err := e.startService(ctx, in)
		if load, ok := errors.AsType[*LoadError](err); ok {
			return Observation{Fault: &Fault{Kind: Crashed, Message: "it does not load"}, Load: load}, nil
		}
		if err != nil {
			return Observation{}, err
		}
	case e.connection == nil:
		return Observation{Fault: &Fault{Kind: Crashed, Message: "it has ended"}}, nil
	default:
		e.connection.stderr.reset()
	}
	// The process has its variables, and keeps its files.
	in.World.Env = nil
	in.World.Files = nil
	process := e.connection
	r := request{Limits: e.limits(options), Detail: options.Detail, Inputs: []*plan{in}}
	process.send(r, time.Now().Add(startTimeout))
	o, err := e.observe(ctx, in, options)
	if isStart {
		o.Signal.Uses = append(o.Signal.Uses, e.api.Uses...)
	}
	if isStart && o.Listener == nil {
		e.Close()
		o.Load = &LoadError{Cause: UnknownCause, Log: process.stderr.String()}
	}
	return o, err
}

// startService starts a driver in the world of an input, and waits until it is ready to start the service.
func (e *processExecutor) startService(ctx context.Context, in *plan) error {
	e.Close()
	if in.World.Files == nil {
		in.World.Files = map[string]string{}
	}
	if err := e.layOut(in); err != nil {
		return err
	}
	return e.startDriver(ctx, in)
}
