package protocol

// This file holds what the code finds around it, and what it uses of that.

import (
	"maps"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"vouch/runtime/compare/value"
)

// DefaultNow is the time of an input that names none.
var DefaultNow = time.Date(2024, time.March, 14, 15, 9, 26, 535e6, time.UTC)

// A World is what the code finds around it.
type World struct {
	Stdin []byte            `json:"stdin,omitempty"`
	Argv  []string          `json:"argv,omitempty"`
	Env   map[string]string `json:"env,omitempty"`
	// Now is the time in milliseconds since 1970, or 0 for DefaultNow.
	Now int64 `json:"now,omitzero"`
	// Files holds the contents of the input's own folder, by their paths within it. A path that
	// ends in a slash is an empty folder. If it is nil, the code runs in its project, which is read-only.
	Files map[string]string `json:"-"`
	// Replies are the responses to the HTTP requests that the code sends, in turn.
	Replies []Reply `json:"-"`
	// Request is one HTTP request to a service, as it is sent.
	Request []byte `json:"request,omitempty"`
}

// Time returns the time at which the input begins.
func (w World) Time() time.Time {
	if w.Now == 0 {
		return DefaultNow
	}
	return time.UnixMilli(w.Now).UTC()
}

// variables returns those of a process that is started in the world.
func (w World) variables() []string {
	variables := []string{"VOUCH_NOW=" + strconv.FormatInt(w.Time().UnixMilli(), 10)}
	for _, name := range slices.Sorted(maps.Keys(w.Env)) {
		variable := name + "=" + w.Env[name]
		if name == "HOME" {
			variable = "VOUCH_" + variable // see moveStreams
		}
		variables = append(variables, variable)
	}
	return variables
}

// A Use is something outside the code that the code has used, or tried to.
type Use struct {
	Kind UseKind `json:"kind"`
	// Name says which one, if that is known.
	// A path is relative to the folder that the code runs in, if it is within it.
	Name string `json:"name"`
}

// A UseKind says what a Use is of.
type UseKind string

// The kinds of use.
const (
	UsesVariable UseKind = "env"
	UsesClock    UseKind = "clock"
	ReadsFile    UseKind = "read"
	WritesFile   UseKind = "write"
	UsesNetwork  UseKind = "network"
	Listens      UseKind = "listen"
	StartsOther  UseKind = "process"
	UsesDatabase UseKind = "database"
)

// IsOfFile reports whether the use has a path as its name.
func (u Use) IsOfFile() bool {
	return u.Kind == ReadsFile || u.Kind == WritesFile
}

// HasUse reports whether one of uses is of a kind.
func HasUse(uses []Use, kind UseKind) bool {
	return slices.ContainsFunc(uses, func(u Use) bool { return u.Kind == kind })
}

// TextOrBytes returns the content of a file as a String, or as Bytes if it is not UTF-8.
func TextOrBytes(content string) value.Value {
	if utf8.ValidString(content) {
		return value.OfString(content)
	}
	return value.Value{Kind: value.Bytes, Text: content}
}
