package lang

import "vouch/shell/shadow"

// FindProject is [shadow.Find] with what the languages know of source roots.
func FindProject(path string, also ...string) (shadow.Scope, error) {
	return shadow.FindWith(sourceRoot, path, also...)
}

func sourceRoot(path string) string {
	for _, l := range registered {
		if l.SourceRoot == nil {
			continue
		}
		if root := l.SourceRoot(path); root != "" {
			return root
		}
	}
	return ""
}
