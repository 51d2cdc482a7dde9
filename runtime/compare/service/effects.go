package service

// This file names what the services do that is not compared.

import (
	"path"
	"slices"
	"strings"

	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/search"
	"vouch/runtime/compare/value"
)

var sideNames = [sideCount]string{originalSide: "the original", otherSide: "the other"}

// unobserved names the effects that the sides have, and that are not compared.
func (s *searcher) unobserved() []string {
	var all []string
	var named []protocol.UseKind
	for side, uses := range s.uses {
		for _, use := range uses {
			text := s.describeUnobserved(side, use)
			if text != "" && !slices.Contains(named, use.Kind) {
				named = append(named, use.Kind)
				all = append(all, text)
			}
		}
	}
	return all
}

// describeUnobserved names a side's effect, or returns "" if that is compared.
func (s *searcher) describeUnobserved(side int, use protocol.Use) string {
	switch {
	case use.Kind == protocol.Listens:
		return ""
	case !use.IsInFolder():
		return search.DescribeUnobserved(side, use)
	case use.Kind == protocol.WritesFile:
		return sideNames[side] + " writes files (" + show(value.OfString(use.Name)) +
			"), which are compared only as far as responses show them"
	case s.isFixedName(use) && !s.hasFile(side, use.Name):
		return search.DescribeUse(side, "looks for a file that the project lacks", use)
	}
	return ""
}

// isFixedName reports whether the code has chosen the name of a file. A request can ask for any name,
// and its response shows what the service does without that file.
func (s *searcher) isFixedName(use protocol.Use) bool {
	name := path.Base(use.Name)
	isInCode := strings.Contains(s.Original.Code, name) || strings.Contains(s.Other.Code, name)
	return slices.Contains(s.usesAtStart, use) || isInCode && path.Ext(name) != ""
}

// hasFile reports whether a side is given a file or a folder, or writes it.
func (s *searcher) hasFile(side int, name string) bool {
	for given := range s.Files {
		if strings.HasPrefix(given+"/", name+"/") {
			return true
		}
	}
	return name == "." || slices.Contains(s.uses[side], protocol.Use{Kind: protocol.WritesFile, Name: name})
}
