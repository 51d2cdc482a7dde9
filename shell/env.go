// Package shell runs commands in a sandbox: one at a time for checks, or in a
// persistent session for the model.
package shell

import "os"

// quiet keeps tools from paging, prompting, colouring and leaving stale caches.
var quiet = []string{
	"TERM=dumb", "NO_COLOR=1", "PAGER=cat", "GIT_PAGER=cat", "GIT_EDITOR=true", "GIT_TERMINAL_PROMPT=0",
	"GIT_OPTIONAL_LOCKS=0", "LANG=C.UTF-8", "PYTHONDONTWRITEBYTECODE=1", "PATH=/usr/local/bin:/usr/bin:/bin",
}

// Environment returns the variables that a command starts with. Of the user's
// own it holds HOME, USER and TZ. Where a variable is appended a second time,
// the later value counts.
func Environment() []string {
	return append(Allowed([]string{"HOME", "USER", "TZ"}), quiet...)
}

// Allowed returns the named variables of the user's.
func Allowed(names []string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
