package repository

import (
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
)

// settings are git's configuration, by keys as git prints them: section.subsection.name, with
// the section and the name in lower case.
type settings map[string]string

// copiedSettings decide what bytes a file has and what counts as a change. None
// of them names a program, a path or a URL. A star stands for any subsection.
var copiedSettings = []string{
	"core.autocrlf", "core.eol", "core.safecrlf", "core.checkroundtripencoding", "core.whitespace",
	"core.filemode", "core.symlinks", "core.ignorecase", "core.precomposeunicode", "core.quotepath",
	"core.sparsecheckout", "core.sparsecheckoutcone",
	"diff.ignoresubmodules", "merge.renormalize", "merge.conflictstyle",
	"branch.*.merge", "remote.*.fetch", "submodule.active", "submodule.*.active", "submodule.*.ignore",
}

func readSettings(ctx context.Context, g git) (settings, error) {
	records, err := g.records(ctx, nil, "config", "-z", "--list")
	all := settings{}
	for _, record := range records {
		key, value, hasValue := strings.Cut(record, "\n")
		if !hasValue {
			value = "true"
		}
		all[key] = value
	}
	return all, err
}

// splitKey returns the parts of a key. A subsection may have dots of its own.
func splitKey(key string) (section, subsection, name string) {
	section, rest, _ := strings.Cut(key, ".")
	if last := strings.LastIndex(rest, "."); last >= 0 {
		return section, rest[:last], rest[last+1:]
	}
	return section, "", rest
}

// private returns the settings of a private repository that stands in for one with these.
func (s settings) private(objectFormat string) settings {
	result := settings{
		"core.repositoryformatversion": "0",
		"core.bare":                    "false",
		"core.splitindex":              "false",
		"core.untrackedcache":          "false",
		"gc.auto":                      "0",
		"maintenance.auto":             "false",
		"user.name":                    "vouch",
		"user.email":                   "vouch@localhost",
	}
	if objectFormat == "sha256" {
		result["core.repositoryformatversion"] = "1"
		result["extensions.objectformat"] = objectFormat
	}
	for key, value := range s {
		section, subsection, name := splitKey(key)
		pattern := key
		if subsection != "" {
			pattern = section + ".*." + name
		}
		switch {
		case section == "remote" && strings.Contains(subsection, ":"):
			continue // some tools name a remote by its URL, which may hold credentials
		case slices.Contains(copiedSettings, pattern):
			result[key] = value
		case pattern == "branch.*.remote" && s.isRemoteName(value):
			result[key] = value
		case pattern == "submodule.*.url":
			// The URL is left out, but having one is what makes a submodule active by default.
			if active := "submodule." + subsection + ".active"; s[active] == "" {
				result[active] = "true"
			}
		}
	}
	return result
}

// isRemoteName tells a branch's remote from a URL, which may stand in the same place.
func (s settings) isRemoteName(remote string) bool {
	if remote == "." {
		return true // the repository itself
	}
	return s["remote."+remote+".fetch"] != "" && !strings.Contains(remote, ":")
}

// hasFilter reports whether the user's git runs a program for a filter attribute.
func (s settings) hasFilter(name string) bool {
	prefix := "filter." + name + "."
	return s[prefix+"clean"] != "" || s[prefix+"smudge"] != "" || s[prefix+"process"] != ""
}

// filters returns the names of the filters that the user's git has.
func (s settings) filters() (names []string) {
	for key := range s {
		rest, isFilter := strings.CutPrefix(key, "filter.")
		name := strings.TrimSuffix(rest, path.Ext(rest))
		if isFilter && s.hasFilter(name) && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}

var configEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)

// String returns the settings as the text of a config file.
func (s settings) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(s)) {
		header, subsection, name := splitKey(key)
		if subsection != "" {
			header += ` "` + configEscaper.Replace(subsection) + `"`
		}
		fmt.Fprintf(&text, "[%s]\n\t%s = \"%s\"\n", header, name, configEscaper.Replace(s[key]))
	}
	return text.String()
}
