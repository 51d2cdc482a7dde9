package gen

// This file reads from typed code what the fields of its documents hold.

import (
	"regexp"

	"vouch/runtime/compare/value"
)

var (
	// taggedField matches a field of a Go struct, and typedName a declaration in Java.
	taggedField = regexp.MustCompile("\\w+ +\\*?(\\S+) +`(?:json|form):\"(\\w+)")
	typedName   = regexp.MustCompile(
		`\b(String|[iI]nt|Integer|[lL]ong|[dD]ouble|BigDecimal|[bB]oolean|List<\w+>) (\w+) *[,;)]`)
	kindOfType = []struct {
		pattern *regexp.Regexp
		kind    value.Kind
	}{
		{regexp.MustCompile(`^(\[\]|List<)`), value.List},
		{regexp.MustCompile(`(?i)^string$`), value.String},
		{regexp.MustCompile(`(?i)^(u?int\d*|integer|long)$`), value.Int},
		{regexp.MustCompile(`(?i)^(float\d+|double|bigdecimal)$`), value.Float},
		{regexp.MustCompile(`(?i)^bool`), value.Bool},
	}
)

// KindsIn returns the kind that code first declares each name with, by the folded name. It is only a hint.
func KindsIn(code string) map[string]value.Kind {
	kinds := map[string]value.Kind{}
	for _, pattern := range []*regexp.Regexp{taggedField, typedName} {
		for _, found := range pattern.FindAllStringSubmatch(code, -1) {
			for _, row := range kindOfType {
				if name := value.Fold(found[2]); kinds[name] == "" && row.pattern.MatchString(found[1]) {
					kinds[name] = row.kind
				}
			}
		}
	}
	return kinds
}
