package lang

import "strings"

// A Source is text with the definitions in it that a Splice looks at.
type Source struct {
	Text        string
	Definitions []Definition
}

// A Splice merges new definitions into a file, and leaves the rest of that as it is.
type Splice struct {
	Old, New Source
	// At is the offset in Old at which definitions that it lacks are added.
	At int
	// Key, if set, tells apart definitions with one name, such as overloads.
	Key func(text string, d Definition) string
	// Replaces reports whether New's definition of a name takes the place of Old's.
	Replaces func(name string) bool
}

// String returns the merged text.
func (s Splice) String() string {
	pending := map[string]string{}
	for _, d := range s.New.Definitions {
		pending[s.key(s.New, d)] = strings.Trim(d.Text(s.New.Text), "\n")
	}
	var out strings.Builder
	copied := 0
	for _, d := range s.Old.Definitions {
		key := s.key(s.Old, d)
		text, isInNew := pending[key]
		delete(pending, key)
		if isInNew && d.Name != "" && s.Replaces(d.Name) {
			// The blank lines above the old definition stay.
			start := d.End - len(strings.TrimLeft(d.Text(s.Old.Text), "\n"))
			out.WriteString(s.Old.Text[copied:start] + text)
			copied = d.End
		}
	}
	out.WriteString(s.Old.Text[copied:s.At])
	for _, d := range s.New.Definitions {
		if text, isPending := pending[s.key(s.New, d)]; isPending && d.Name != "" {
			out.WriteString("\n" + text + "\n")
		}
	}
	return out.String() + s.Old.Text[s.At:]
}

func (s Splice) key(source Source, d Definition) string {
	if s.Key == nil {
		return d.Name
	}
	return s.Key(source.Text, d)
}
