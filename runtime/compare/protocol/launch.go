package protocol

import (
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell"
)

// A Launch says how to run a side that has been built.
type Launch struct {
	Argv []string
	// Env, if set, returns more variables. It is given the number of restarts so far, by which a language can
	// vary its hash order, so that a result that depends on that order shows.
	Env func(restarts int) []string
	// Without is as in [workspace.Command].
	Without string
	// PerInput says that Argv is a program and no driver. Each input then gets a process, with its own
	// arguments after Argv. Such a process may send the messages api, signal and failure.
	PerInput bool
	// Serves says that the driver runs a service. Its first process is started by the first input.
	Serves bool
	// Sites are the API's, if the build has found them.
	Sites []Site

	// QuickSteps and FullSteps are the budgets, in the unit of the driver's Signal.Steps. Zero means no limit.
	QuickSteps, FullSteps int64
	// StepTime, if set, gives a budget a limit in time too: this much for each step.
	StepTime time.Duration

	// Measure, if set, is called after each input of a program that cannot report its own coverage.
	// It returns the sites that there are, or nil if it has no news, and those that have been reached so far.
	Measure func(ctx context.Context) (sites []Site, reached []int, err error)
	// CrashLine, if set, matches the line to show of what a crashing process prints.
	CrashLine *regexp.Regexp
}

const (
	// startTimeout bounds the loading of a side.
	startTimeout = 60 * time.Second
	// quickHeadroom is how many times the work of the heaviest full input a quick one may take.
	quickHeadroom = 3
	// signalled is the lowest exit status of a process that a signal has killed.
	signalled = 129
)

// A processExecutor is an Executor that speaks the protocol to processes in a workspace.
type processExecutor struct {
	workspace *workspace.Workspace
	launch    Launch
	api       API

	connection *connection // nil while no process runs
	locale     Locale      // that of the process
	isInFolder bool        // the process runs in an input's folder
	settings   string      // the process's values of the variables that the side uses while it loads
	restarts   int
	heaviest   int64 // the most steps that an input with a full budget has taken
}

// Start starts a driver and learns its API. If the side does not load, the error is a [*LoadError].
func Start(ctx context.Context, w *workspace.Workspace, launch Launch) (Executor, error) {
	e := &processExecutor{workspace: w, launch: launch, api: API{Sites: launch.Sites}}
	if launch.PerInput || launch.Serves {
		return e, nil
	}
	if err := e.startDriver(ctx, &plan{}); err != nil {
		return nil, err
	}
	return e, nil
}

func (e *processExecutor) API() *API {
	return &e.api
}

func (e *processExecutor) Restart() {
	e.Close()
	e.restarts++
}

func (e *processExecutor) Close() {
	if e.connection != nil {
		e.connection.process.Close()
		e.connection = nil
	}
}

// command returns one that runs as the side does, whatever the input.
func (e *processExecutor) command(argv []string) workspace.Command {
	command := workspace.Command{Argv: argv, Without: e.launch.Without}
	if e.launch.Env != nil {
		command.Env = e.launch.Env(e.restarts)
	}
	command.Env = slices.Concat(command.Env, e.locale.variables())
	return command
}

// variablesOf returns those of a process that runs in a world.
func (e *processExecutor) variablesOf(w World) []string {
	if w.Files == nil {
		return w.variables()
	}
	return append(w.variables(), "VOUCH_FOLDER="+e.workspace.Scratch(inputFolder))
}

// enter notes the world in which the connection's process runs.
func (e *processExecutor) enter(w World) {
	e.isInFolder = w.Files != nil
	e.settings = fmt.Sprint(w.Env)
	e.connection.rewrite = nil
	if e.isInFolder {
		e.connection.rewrite = e.withFolderName
	}
}

// connect starts a driver. It gets no more of the input's world than it needs to load the side.
func (e *processExecutor) connect(ctx context.Context, in *plan) (err error) {
	world := in.World
	if !e.launch.Serves {
		world = e.loadingWorld(world)
	}
	command := e.command(e.launch.Argv)
	command.Env = append(command.Env, e.variablesOf(world)...)
	if e.connection, err = connect(ctx, e.workspace, command); err == nil {
		e.enter(world)
	}
	return err
}

// loadingWorld returns the part of a world that a driver's process has to be started in.
func (e *processExecutor) loadingWorld(w World) World {
	loading := World{Files: w.Files, Env: map[string]string{}}
	for name, text := range w.Env {
		mayReadAny := slices.Contains(e.api.Uses, Use{Kind: UsesVariable})
		if mayReadAny || slices.Contains(e.api.Uses, Use{UsesVariable, name}) {
			loading.Env[name] = text
		}
	}
	return loading
}

// suits reports whether the running process can take an input.
func (e *processExecutor) suits(in *plan) bool {
	hasSettings := e.api.Uses == nil || e.settings == fmt.Sprint(e.loadingWorld(in.World).Env)
	return e.connection != nil && e.isInFolder == (in.World.Files != nil) && hasSettings
}

// startDriver starts a process for an input, and waits until it has loaded the side.
func (e *processExecutor) startDriver(ctx context.Context, in *plan) error {
	if err := e.connect(ctx, in); err != nil {
		return err
	}
	deadline := time.Now().Add(startTimeout)
	for {
		m, err := e.receive(deadline)
		switch {
		case err == nil && m.API != nil:
			e.learn(m.API)
			return nil
		case err == nil && m.LoadError != nil:
			err = m.LoadError
		case err == nil && m.Send != nil:
			e.connection.send(replyMessage{Fails: true}, deadline)
			continue
		case err == nil:
			continue // the code that runs while the side loads may send signals
		case isFault(err):
			err = &LoadError{Cause: UnknownCause, Log: cmp.Or(e.connection.stderr.String(), err.Error())}
		}
		e.Close()
		return cmp.Or(context.Cause(ctx), err)
	}
}

// receive returns the next message, other than the sites of a file, which it numbers.
func (e *processExecutor) receive(deadline time.Time) (message, error) {
	for {
		m, err := e.connection.receive(deadline)
		if err != nil || m.Sites == nil {
			return m, err
		}
		for id, site := range m.Sites {
			if site.Parent < 0 || site.Parent > id {
				return m, driverBug("a site comes before its parent")
			}
		}
		e.connection.send(answer{Index: e.api.addSites(m.Sites)}, deadline)
	}
}

// isFault reports whether an error of receive is the code's doing.
func isFault(err error) bool {
	return errors.Is(err, errExited) || errors.Is(err, errTimedOut) || errors.Is(err, errFlooded)
}

// learn takes the first API that a process sends. Later processes send the same, and callers hold its callables.
func (e *processExecutor) learn(api *API) {
	if e.api.Callables == nil {
		e.api.Errors = api.Errors
		e.api.Unloaded = api.Unloaded
		e.api.Uses = e.ownUses(api.Uses)
		e.api.Callables = slices.DeleteFunc(api.Callables, func(c *Callable) bool { return c == nil })
		for i, c := range e.api.Callables {
			c.ID = i
		}
	}
}

func (e *processExecutor) Run(ctx context.Context, batch []Input, options Options) ([]Observation, error) {
	if options.Locale != e.locale {
		e.Close()
		e.locale = options.Locale
	}
	if e.launch.Serves {
		options.Budget = Unlimited
		options.MaxSteps = 0
		return e.serve(ctx, batch, options)
	}
	observations := make([]Observation, 0, len(batch))
	plans := make([]*plan, len(batch))
	for i, in := range batch {
		plans[i] = newPlan(&e.api, in)
	}
	pending := 0 // the inputs that the process has been sent, and has not answered
	for i, in := range plans {
		var err error
		// An input that ends the process takes the rest of its request with it.
		if pending == 0 || e.connection == nil {
			pending, err = e.send(ctx, plans[i:], options)
		}
		var o Observation
		if load, ok := errors.AsType[*LoadError](err); ok && in.World.Env != nil {
			o, err = refusedSettings(load), nil
		} else if err == nil {
			pending--
			o, err = e.observe(ctx, in, options)
		}
		if err = cmp.Or(context.Cause(ctx), err); err != nil {
			e.Close()
			return nil, err
		}
		observations = append(observations, o)
		if o.Fault != nil && options.StopsAtFault {
			break
		}
	}
	return observations, nil
}

// refusedSettings returns the observation of an input in whose world the side does not load.
func refusedSettings(load *LoadError) Observation {
	const maxShown = 200
	log := strings.TrimSpace(load.Log)
	message := "it does not load: " + record.OneLine(log[strings.LastIndexByte(log, '\n')+1:], maxShown)
	return Observation{Outcomes: []Outcome{{Error: &Error{Kind: Unexpected, Message: message}}}, Work: processWork}
}

// send gives a driver the first of inputs, and those after it that can
// follow at once, or starts a program on the first. It returns how many it has sent.
func (e *processExecutor) send(ctx context.Context, inputs []*plan, options Options) (int, error) {
	first := inputs[0]
	if first.World.Files != nil {
		if err := e.layOut(first); err != nil {
			return 0, err
		}
	}
	if e.launch.PerInput {
		return 1, e.launchProgram(ctx, first)
	}
	if !e.suits(first) {
		e.Close()
		if err := e.startDriver(ctx, first); err != nil {
			return 0, err
		}
	}
	count := 1
	for !e.isInFolder && count < len(inputs) && e.suits(inputs[count]) {
		count++
	}
	e.connection.stderr.reset()
	r := request{Limits: e.limits(options), Detail: options.Detail, Getters: e.api.Getters, Inputs: inputs[:count]}
	e.connection.send(r, time.Now().Add(startTimeout))
	return count, nil
}

func (e *processExecutor) limits(options Options) limits {
	steps := e.launch.FullSteps
	switch {
	case options.MaxSteps > 0:
		steps = options.MaxSteps
	case options.Budget == Unlimited:
		steps = 0
	case options.Budget == Quick && e.launch.QuickSteps > 0:
		steps = max(e.launch.QuickSteps, quickHeadroom*e.heaviest)
	}
	var duration time.Duration
	if steps > 0 {
		// A few steps may take long, as those do that load a module.
		duration = time.Duration(max(steps, e.launch.QuickSteps)) * e.launch.StepTime
	}
	return limits{
		Steps:        steps,
		Milliseconds: duration.Milliseconds(),
		Operands:     maxOperands,
		Keys:         maxKeys,
		Output:       MaxOutput,
		Depth:        maxDepth,
		Trace:        maxTrace,
	}
}

// observe waits for the end of one input that has been sent.
func (e *processExecutor) observe(ctx context.Context, in *plan, options Options) (Observation, error) {
	began := time.Now()
	o, err := e.await(in, began.Add(options.Timeout))
	if err != nil {
		return o, err
	}
	if err := e.api.check(o.Signal); err != nil {
		return o, err
	}
	o.Signal.Uses = e.ownUses(o.Signal.Uses)
	if e.launch.PerInput && HasUse(o.Signal.Uses, StartsOther) {
		e.Close() // what it has started must not outlive its input
	}
	if in.World.Files != nil && o.Fault == nil {
		e.addChanges(&o, in.World.Files)
		o.Work += folderWork
	}
	o.InFolder = in.World.Files != nil
	o.Callbacks = in.callbacks.made
	o.Sent = in.sent
	o.Work += callbackWork * float64(len(o.Callbacks)+len(o.Sent))
	o.Took = time.Since(began)
	o.Work += e.workOf(in, o)
	isOverBudget := slices.ContainsFunc(o.Outcomes, func(o Outcome) bool { return o.FailedWith(OverBudget) })
	if options.Budget == Full && !isOverBudget {
		e.heaviest = max(e.heaviest, o.Signal.Steps)
	}
	if e.launch.Measure == nil || o.Fault != nil {
		return o, nil
	}
	sites, reached, err := e.launch.Measure(ctx)
	e.api.addSites(sites)
	for _, site := range reached {
		o.Signal.Branches = append(o.Signal.Branches, site, 1)
	}
	return o, err
}

// The work of an input is measured in trivial inputs.
const (
	bytesPerWork = 1000 // of its observation
	quickWork    = 200  // a whole quick budget of steps
	callbackWork = 1    // one call of a callback
	folderWork   = 3    // filling an input's folder, and reading it
	programWork  = 5    // running a program in a sandbox that is there
	processWork  = 200  // starting a sandbox, or measuring a program from outside
)

func (e *processExecutor) workOf(in *plan, o Observation) float64 {
	work := 0.0
	if e.launch.QuickSteps > 0 {
		work += quickWork * float64(o.Signal.Steps) / float64(e.launch.QuickSteps)
	}
	if e.connection == nil || e.launch.Measure != nil {
		work += processWork
	} else if len(in.Calls) == 0 {
		work += programWork
	}
	return work
}

// await reads messages until an input's observation comes, or the process ends.
func (e *processExecutor) await(in *plan, deadline time.Time) (Observation, error) {
	var signal Signal
	var failure *Error
	for {
		m, err := e.receive(deadline)
		switch {
		case isFault(err):
			o := e.afterEnd(err, in, failure)
			o.Signal = signal
			return o, nil
		case err != nil:
			return Observation{}, err
		case m.API != nil:
			e.learn(m.API)
		case m.Signal != nil:
			signal.add(*m.Signal)
		case m.Callback != nil:
			e.connection.send(in.callbacks.reply(*m.Callback), deadline)
		case m.Send != nil:
			e.connection.send(in.replyTo(*m.Send), deadline)
		case m.Failure != nil:
			failure = m.Failure
		case m.Observation != nil:
			m.Observation.Signal.add(signal)
			return e.accept(m, in)
		}
	}
}

// accept returns the observation in a message, unless it is too large or cannot be one of in.
func (e *processExecutor) accept(m message, in *plan) (Observation, error) {
	o := m.Observation.Observation
	o.Work = float64(m.size) / bytesPerWork
	if len(o.Outcomes) == 0 || len(o.Outcomes) > max(1, len(in.Calls)) {
		return o, driverBug(fmt.Sprintf("it gave %d outcomes for %d calls", len(o.Outcomes), len(in.Calls)))
	}
	if o.Outcomes = in.outcomesOf(o.Outcomes); len(o.Outcomes) == 0 {
		return o, driverBug("it stopped after a call that did not fail")
	}
	if e.launch.PerInput {
		e.awaitExit()
	} else if m.Observation.Restart {
		e.Close()
	}
	printed := len(o.Stdout())
	if printed > MaxOutput || m.size-base64.StdEncoding.EncodedLen(printed) > MaxOutput {
		return Observation{Signal: o.Signal, Fault: &Fault{Kind: Flooded, Message: errFlooded.Error()}}, nil
	}
	return o, nil
}

// afterEnd returns the observation of an input that no driver has reported on, and ends the process.
// The failure is the last that the process has announced, if any.
func (e *processExecutor) afterEnd(cause error, in *plan, failure *Error) Observation {
	ended := e.connection
	result := shell.Result{Status: ended.status}
	// What a crashing process has said is complete only once its sandbox has ended.
	if !errors.Is(cause, errFinished) || ended.status >= signalled {
		e.Close()
	}
	if !errors.Is(cause, errFinished) {
		result = ended.process.Wait()
	}
	printed := e.workspace.Get(stdoutFile)
	var fault Fault
	switch {
	case errors.Is(cause, errFlooded) || len(printed) > MaxOutput:
		fault = Fault{Kind: Flooded, Message: errFlooded.Error()}
	case errors.Is(cause, errTimedOut):
		fault = Fault{Kind: TimedOut, Message: errTimedOut.Error()}
	case result.Killed != "":
		fault = Fault{Kind: Crashed, Message: "it takes " + result.Killed}
	case result.Status >= signalled || len(in.Calls) > 1: // of several calls, it is not known which one exited
		fault = Fault{Kind: Crashed, Message: "it crashes: " + e.crashLine(ended, result.Status)}
		return Observation{Fault: &fault, Status: result.Status}
	default:
		if len(in.Calls) > 0 {
			failure = &Error{Kind: Exited, Message: fmt.Sprint("exit with status ", result.Status)}
		}
		return Observation{
			Outcomes: []Outcome{{Error: failure}},
			Effects:  []Effect{{Kind: Stdout, Data: printed}},
			Status:   result.Status,
		}
	}
	return Observation{Fault: &fault} // we have killed it, so its status says nothing
}

func (e *processExecutor) crashLine(ended *connection, status int) string {
	const maxShown = 200
	text := ended.stderr.String()
	if e.launch.CrashLine != nil {
		text = cmp.Or(e.launch.CrashLine.FindString(text), text)
	}
	return record.OneLine(cmp.Or(text, fmt.Sprint("status ", status)), maxShown)
}
