package config

import "fmt"

// A SetupError is a mistake in how vouch was called or set up. Its text is one line, and says how to fix it.
type SetupError struct {
	Text       string
	AboutModel bool // the fix is to choose a model, its endpoint or its key
}

func (e *SetupError) Error() string { return e.Text }

// Setupf returns a *SetupError with formatted text.
func Setupf(format string, args ...any) error {
	return &SetupError{Text: fmt.Sprintf(format, args...)}
}

// ModelSetupf is like Setupf, for an error in the choice of the model, its endpoint or its key.
func ModelSetupf(format string, args ...any) error {
	return &SetupError{Text: fmt.Sprintf(format, args...), AboutModel: true}
}
