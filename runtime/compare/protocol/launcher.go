package protocol

// This file starts the processes of a program that has no driver. A sandbox takes several times as long to
// start as such a program does to run, so one sandbox serves many inputs, with a launcher that stays in it.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// commandFile holds an input's variables, an empty word, and its command. Each word ends in a zero byte.
const commandFile = "command"

// launcher runs the command in that file whenever it is told to, and then prints exitMark and the status.
// Other lines are answers that a process has not stayed to read. No word of the file is ever read as code.
const launcher = `while IFS= read -r vouch_line <&3; do
  [ "$vouch_line" = '"run"' ] || continue
  (
    vouch_words=()
    while IFS= read -r -d '' vouch_word; do vouch_words+=("$vouch_word"); done <"$VOUCH_COMMAND"
    while [ -n "${vouch_words[0]}" ]; do export "${vouch_words[0]}"; vouch_words=("${vouch_words[@]:1}"); done
    cd "${VOUCH_FOLDER:-.}" && export HOME="${VOUCH_HOME:-$HOME}" &&
      exec "${vouch_words[@]:1}" <"$VOUCH_STDIN" >>"$VOUCH_STDOUT"
  )
  printf '\0%d\n' $? >&4
done`

// exitMark comes before the status. It may follow a line that the process has not finished.
const exitMark = 0

// errFinished says that an input's process has ended, and that its launcher has not.
var errFinished = fmt.Errorf("%w by itself", errExited)

// statusIn returns the exit status that a line from a launcher ends in, if it does.
func statusIn(line []byte) (int, bool) {
	at := bytes.LastIndexByte(line, exitMark)
	if at < 0 {
		return 0, false
	}
	status, err := strconv.Atoi(string(line[at+1:]))
	return status, err == nil
}

// launchProgram has the launcher, which it starts if need be, run a program on an input.
func (e *processExecutor) launchProgram(ctx context.Context, in *plan) error {
	if e.connection == nil {
		command := e.command([]string{"bash", "-c", launcher, "bash"})
		command.Env = append(command.Env, "VOUCH_COMMAND="+e.workspace.Scratch(commandFile))
		var err error
		if e.connection, err = connect(ctx, e.workspace, command); err != nil {
			return err
		}
	}
	e.enter(in.World)
	variables := e.variablesOf(in.World)
	if in.Mutant != nil {
		variables = append(variables, fmt.Sprint("VOUCH_MUTANT=", *in.Mutant))
	}
	words := slices.Concat(variables, []string{""}, e.launch.Argv, in.World.Argv)
	_, err := e.workspace.Put(commandFile, []byte(strings.Join(words, "\x00")+"\x00"))
	if err = errors.Join(err, resetStreams(e.workspace, in.World.Stdin)); err != nil {
		return err
	}
	e.connection.stderr.reset()
	e.connection.send("run", time.Now().Add(startTimeout))
	return nil
}

// awaitExit waits for the end of a process that has reported on its input. One that lingers is killed.
func (e *processExecutor) awaitExit() {
	const patience = 200 * time.Millisecond
	if _, err := e.connection.receive(time.Now().Add(patience)); !errors.Is(err, errFinished) {
		e.Close()
	}
}
