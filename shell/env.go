// Package shell runs commands in a sandbox: one at a time for checks, or in a
// persistent session for the model.
package shell

import "os"

// nonInteractiveEnv keeps tools from paging, prompting, colouring and leaving stale caches.
var nonInteractiveEnv = []string{
	"TERM=dumb",
	"NO_COLOR=1",
	"PAGER=cat",
	"GIT_PAGER=cat",
	"GIT_EDITOR=true",
	"GIT_TERMINAL_PROMPT=0",
	"GIT_OPTIONAL_LOCKS=0",
	"LANG=C.UTF-8",
	"PYTHONDONTWRITEBYTECODE=1",
	"PATH=/usr/local/bin:/usr/bin:/bin",
}

// Environment returns the variables that a command starts with. Only HOME, USER and TZ come from the
// user's environment. A caller overrides a variable by appending it: the later value counts.
func Environment() []string {
	return append(UserVariables([]string{"HOME", "USER", "TZ"}), nonInteractiveEnv...)
}

// UserVariables returns NAME=VALUE for each of the names that is set in the user's environment.
func UserVariables(names []string) (env []string) {
	for _, name := range names {
		if value, ok := os.LookupEnv(name); ok {
			env = append(env, name+"="+value)
		}
	}
	return env
}
