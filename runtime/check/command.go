package check

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
	"vouch/shell/shadow"
)

const (
	// entryTime is how long a program is watched. One that is still running then may be a server.
	entryTime = 30 * time.Second
	// maxEntryDepth bounds the folders above a file that is taken for the project's entry point.
	maxEntryDepth = 2
)

// A Command is a check by one shell command that must succeed.
type Command struct {
	Name string // of the check
	// Line is the command. If it is empty, the program's entry point is run, if one is found.
	// Its arguments are not known, so all that is demanded of it is that it has no new crash.
	Line     string
	Progress func(string)
}

// Run checks tip by the command. It returns no check if there is nothing to run.
func (c Command) Run(ctx context.Context, host *workspace.Host, base, tip shadow.Snapshot) ([]record.Check, error) {
	const maxLabel = 80
	line := c.Line
	if line == "" {
		line = entryPoint(host.Files(tip))
	}
	if line == "" {
		return nil, nil
	}
	command := workspace.Command{Argv: []string{"bash", "-c", line}}
	if c.Name == record.Entry {
		command.Timeout = min(host.Timeout(), entryTime)
	}
	j := judge{Probe: lang.Probe{Name: c.Name, Label: record.OneLine(line, maxLabel)}}
	c.Progress("checking: " + j.Label)
	now, err := inWorkspace(ctx, host, tip, lang.RunCommand(command))
	if err != nil {
		return nil, err
	}

	result := j.check(record.Passed, fmt.Sprint("exits with ", now.Status), "")
	switch crashes := showsCrash(now.Output); {
	case now.OK():
	case now.Killed != "" && c.Name == record.Entry && !crashes:
		result = j.check(record.Caveats, "was stopped, as it takes "+now.Killed, now.Output)
	case c.Line != "":
		result = j.check(record.Failed, "fails", now.Output)
	case crashes:
		var before lang.Outcome
		before, err = inWorkspace(ctx, host, base, lang.RunCommand(command))
		result = j.check(record.Failed, "crashes", now.Output)
		if showsCrash(before.Output) && entryPoint(host.Files(base)) == line {
			result = j.check(record.Caveats, "crashes without arguments, on the base too", now.Output)
		}
	}
	return []record.Check{result}, err
}

func showsCrash(output string) bool {
	return slices.ContainsFunc(toolchains(), func(t *lang.Toolchain) bool {
		return t.Crash != nil && t.Crash.MatchString(output)
	})
}

// entryPoint returns the command that starts a project's program, or "" unless it has exactly one.
func entryPoint(files workspace.Files) string {
	candidates := files.Where(func(file string) bool {
		return strings.Count(file, "/") <= maxEntryDepth && !lang.IsTest(file)
	})
	var found []string
	for _, t := range toolchains() {
		if t.StartCommand == nil {
			continue
		}
		for _, file := range candidates {
			if command := t.StartCommand(files, file); command != "" {
				found = append(found, command)
			}
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
