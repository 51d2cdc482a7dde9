package lang

import "vouch/shell/shadow"

// FindProject is [shadow.Find] with what the languages know of source roots.
func FindProject(path string, also ...string) (shadow.Scope, error) {
	return shadow.FindWith(sourceRoot, path, also...)
}

func sourceRoot(file string, read func() string) string {
	if l := Of(file); l != nil && l.SourceRoot != nil {
		return l.SourceRoot(file, read())
	}
	return ""
}
