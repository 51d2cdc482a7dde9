package check

import (
	"context"
	"path"
	"regexp"
	"strings"
	"time"

	"vouch/runtime/record"
	"vouch/shell"
	"vouch/shell/sandbox"
	"vouch/shell/shadow"
)

// entryTime is how long a program is watched. One that is still running then may be a server.
const entryTime = 30 * time.Second

var crash = regexp.MustCompile(`(?m)^(Traceback \(most recent|panic: |fatal error: |Exception in thread |thread '.*' .*panicked|\w*Error\b.*\n\s+at )`)

// Command checks tip by a command that must succeed. With none it runs the
// program's entry point, if it finds one; not knowing its arguments, it demands only that there is no new crash.
func (r *Runner) Command(ctx context.Context, base, tip shadow.Snapshot, name, command string, progress func(string)) ([]record.Check, error) {
	detected, timeout := command == "", r.Timeout()
	if detected {
		command = r.entryPoint(tip)
	}
	if command == "" {
		return nil, nil
	} else if name == record.Entry {
		timeout = min(timeout, entryTime)
	}
	on := func(snapshot shadow.Snapshot) (shell.Result, error) {
		site, err := r.Open(ctx, snapshot)
		if err != nil {
			return shell.Result{}, err
		}
		defer site.Release()
		return shell.Run(ctx, r.Backend, site.Spec(Running), sandbox.Command{Argv: []string{"bash", "-c", command}}, timeout)
	}
	p := probe{name: name, label: record.Line(command, 80)}
	progress("checking: " + p.label)
	now, err := on(tip)
	c := p.check(record.Passed, "", "exits with %d", now.Status)
	switch crashes := crash.MatchString(now.Output); {
	case err != nil || now.OK():
	case now.Killed != "" && name == record.Entry && !crashes:
		c = p.check(record.Caveats, now.Output, "was stopped, as it takes %s", now.Killed)
	case !detected:
		c = p.check(record.Failed, now.Output, "fails")
	case crashes:
		var before shell.Result
		if before, err = on(base); crash.MatchString(before.Output) && r.entryPoint(base) == command {
			c = p.check(record.Caveats, now.Output, "crashes without arguments, on the base too")
		} else {
			c = p.check(record.Failed, now.Output, "crashes")
		}
	}
	return []record.Check{c}, err
}

// entryPoint returns the command that starts a project's one program, or "".
func (r *Runner) entryPoint(snapshot shadow.Snapshot) string {
	var found []string
	for _, file := range snapshot.Paths() {
		dir, name := path.Dir(file), path.Base(file)
		switch {
		case IsTest(file) || strings.Count(file, "/") > 2:
		case name == "main.go" && snapshot["go.mod"].Exists():
			found = append(found, "go run "+shell.Quote("./"+dir))
		case file == "main.py":
			found = append(found, "python3 main.py")
		case name == "__main__.py" && dir != ".":
			found = append(found, "PYTHONPATH=$PYTHONPATH:"+shell.Quote(path.Dir(dir))+" python3 -m "+shell.Quote(path.Base(dir)))
		case file == "package.json" && strings.Contains(TextOf(r.Project, snapshot[file]), `"start"`):
			found = append(found, "npm start")
		case file == "src/main.rs":
			found = append(found, "cargo run --offline --quiet")
		}
	}
	if len(found) != 1 {
		return ""
	}
	return found[0]
}
