package value

import "strings"

var separators = strings.NewReplacer("_", "", "-", "", "$", "", "#", "")

// Fold returns a name without its convention: max_width, maxWidth and MaxWidth all become maxwidth.
func Fold(name string) string {
	if !strings.ContainsAny(name, "_-$#") {
		return strings.ToLower(name)
	}
	return strings.ToLower(separators.Replace(name))
}

// SameName reports whether two names differ only by convention.
func SameName(a, b string) bool {
	return Fold(a) == Fold(b)
}

// LowerFirst returns a name with its first letter in lower case.
func LowerFirst(name string) string {
	if name == "" {
		return ""
	}
	return strings.ToLower(name[:1]) + name[1:]
}
