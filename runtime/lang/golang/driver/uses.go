//go:build go1.21

package driver

// This file reports what the code uses of the world. Each use is sent when it is first made, because the code may
// then end the process in any way, or never return. Those that are made while a side loads go into its API.

import (
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
)

// A use is something outside the code that the code has used, or tried to.
type use struct {
	Kind string `json:"kind"`
	Name string `json:"name"`
}

// The kinds of use that the driver treats specially. Package instrument names the others.
const (
	usesVariable = "env"
	usesClock    = "clock"
	readsFile    = "read"
	writesFile   = "write"
	usesNetwork  = "network"
	listens      = "listen"
	startsOther  = "process"
)

// leavesFolder reports whether the use may be of a file outside the working folder.
func (u use) leavesFolder() bool {
	isOfFile := u.Kind == readsFile || u.Kind == writesFile
	return isOfFile && (strings.HasPrefix(u.Name, "/") || strings.HasPrefix(u.Name, ".."))
}

// maxUses is the protocol's 32, less room for the first use of each of the eight kinds,
// and for the first read and the first write that leave the folder.
const maxUses = 32 - 10

var (
	// worldLock guards the uses, the clock and the changes to the environment.
	worldLock sync.Mutex
	// uses are those of the current input, or of loading.
	uses []use
	// isLoading says that the API has not been sent yet. A program has none.
	isLoading = true
	// isService says that the side runs as a service. It is set before any of the code runs.
	isService bool

	temporaryFolder = os.TempDir()
)

func noteUse(kind, name string) {
	worldLock.Lock()
	defer worldLock.Unlock()
	u := use{Kind: kind, Name: name}
	if !isNews(u) {
		return
	}
	uses = append(uses, u)
	if !isLoading {
		send("signal", signal{Uses: []use{u}})
	}
}

// isNews reports whether a use adds to those that have been noted, and has room among them.
func isNews(u use) bool {
	if slices.Contains(uses, u) || isTemporary(u) || isService && u.Kind == listens {
		return false
	}
	isLikeIt := func(other use) bool { return other.Kind == u.Kind && other.leavesFolder() == u.leavesFolder() }
	if !slices.ContainsFunc(uses, isLikeIt) {
		return true
	}
	// Running a command, or looking a host up, follows the call that has named it.
	isVaguer := u.Name == "" && (u.Kind == startsOther || u.Kind == usesNetwork)
	return len(uses) < maxUses && !isVaguer
}

// isTemporary reports whether a use is of a temporary file. The host drops those, so they must not take up room.
func isTemporary(u use) bool {
	isOfFile := u.Kind == readsFile || u.Kind == writesFile
	isWithin := strings.HasPrefix(u.Name, temporaryFolder+"/") && !strings.Contains(u.Name, "..")
	return isOfFile && isWithin
}

func hasUses() bool {
	worldLock.Lock()
	defer worldLock.Unlock()
	return len(uses) > 0
}

// Watch returns a function that reports a use with a fixed name, and then calls fn.
func Watch[F any](kind, name string, fn F) F {
	return before(fn, func([]reflect.Value) { noteUse(kind, name) }).(F)
}

// WatchArgument is Watch for a use that is named by the argument with an index.
func WatchArgument[F any](kind string, index int, fn F) F {
	return before(fn, func(args []reflect.Value) { noteArgument(kind, args[index]) }).(F)
}

// WatchReceiver wraps the value of an interface whose method is called. It reports a use if that holds a type of
// the package with a path, and not a stub or one of the project's own.
func WatchReceiver[T any](kind, name, path string, receiver T) T {
	t := reflect.TypeOf(receiver)
	if t != nil && t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t != nil && t.PkgPath() == path {
		noteUse(kind, name)
	}
	return receiver
}

// Instead returns the driver's replacement for a function. Naming the original keeps its import in use.
func Instead[F any](replacement, _ F) F {
	return replacement
}

// before returns a function of the type of fn, which shows its arguments to note and then calls fn.
func before(fn any, note func(args []reflect.Value)) any {
	original := reflect.ValueOf(fn)
	return reflect.MakeFunc(original.Type(), func(args []reflect.Value) []reflect.Value {
		note(args)
		if original.Type().IsVariadic() {
			return original.CallSlice(args)
		}
		return original.Call(args)
	}).Interface()
}

func noteArgument(kind string, arg reflect.Value) {
	switch {
	case arg.Kind() == reflect.Slice:
		for i := 0; i < arg.Len(); i++ {
			noteArgument(kind, arg.Index(i))
		}
	case arg.Kind() != reflect.String:
		noteUse(kind, "")
	case kind == usesNetwork:
		noteUse(kind, hostOf(arg.String()))
	default:
		noteUse(kind, arg.String())
	}
}

// hostOf returns the host in a URL, or in an address such as example.com:80.
func hostOf(address string) string {
	if _, rest, hasScheme := strings.Cut(address, "://"); hasScheme {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	address = address[strings.LastIndexByte(address, '@')+1:]
	if port := strings.LastIndexByte(address, ':'); port > strings.LastIndexByte(address, ']') {
		address = address[:port]
	}
	return strings.Trim(address, "[]")
}
