package actions

// This file says where each action applies. An editor asks on every move of the cursor, so all of it must be cheap.

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/runs"
)

// A Place is where the user has asked an editor for its menu.
type Place struct {
	Path        string
	Line        int      // from 1
	EndLine     int      // the last line of the selection, or 0 if nothing is selected
	Lines       []string // the text of the lines that the cursor or the selection touches, from Line on
	Diagnostics []string // what other tools report there
	Custom      []string // the titles of the actions in the settings for the file
}

// An Entry is one line of the menu, with the request that it starts.
type Entry struct {
	Title   string
	Kind    Kind
	Request record.Request
	// Untrusted says that the title comes from a settings file, and must be sanitised before it is shown.
	Untrusted bool
}

// Menu returns the entries that apply at a place, in the order of the table.
func (t Table) Menu(at Place) []Entry {
	var entries []Entry
	for _, action := range t {
		if action.Offer == nil {
			continue
		}
		request := record.Request{
			Action:      action.Name,
			Path:        at.Path,
			Line:        at.Line,
			EndLine:     at.EndLine,
			Diagnostics: at.Diagnostics,
		}
		entry := Entry{Title: action.Title, Kind: action.Kind, Request: request}
		entries = append(entries, action.Offer(at, entry)...)
	}
	return entries
}

// isReview reports whether the file is a review or a plan that vouch has written.
func (p Place) isReview() bool { return strings.HasPrefix(p.Path, runs.Dir("")+"/") }

// isCode reports whether the place is in a source file, or is a selection in any other file of the user's.
func (p Place) isCode() bool {
	return !p.isReview() && (lang.Of(p.Path) != nil || p.EndLine != 0)
}

// OnCode offers an action in source files, and on a selection in any other file.
func OnCode(at Place, entry Entry) []Entry {
	if !at.isCode() {
		return nil
	}
	return []Entry{entry}
}

// onDiagnostic offers an action where another tool reports a problem.
func onDiagnostic(at Place, entry Entry) []Entry {
	if len(at.Diagnostics) == 0 {
		return nil
	}
	return []Entry{entry}
}

// onInstruction offers an action for the first comment `vouch: TEXT` at the place.
func onInstruction(at Place, entry Entry) []Entry {
	for i, line := range at.Lines {
		if text, _ := parseInstruction(line); text != "" && !at.isReview() {
			entry.Request = record.Request{Action: entry.Request.Action, Path: at.Path, Line: at.Line + i, Text: text}
			return []Entry{entry}
		}
	}
	return nil
}

// forEachCustom offers the actions in the settings, wherever there is code.
func forEachCustom(at Place, entry Entry) []Entry {
	if !at.isCode() {
		return nil
	}
	var entries []Entry
	for _, title := range at.Custom {
		entry.Title = title
		entry.Untrusted = true
		entry.Request.Name = title
		entries = append(entries, entry)
	}
	return entries
}

// forEachTarget offers a translation of a source file to each target language other than its own.
func forEachTarget(at Place, entry Entry) []Entry {
	from := lang.Of(at.Path)
	if !from.CanRun() {
		return nil
	}
	var entries []Entry
	for _, to := range lang.Where((*lang.Language).IsTarget) {
		if to != from {
			translation := entry
			translation.Title += " to " + to.Title
			translation.Request.To = to.Name
			entries = append(entries, translation)
		}
	}
	return entries
}

// onTranslation offers an action in a translation: a file that vouch made, or one beside a source of the same name.
func onTranslation(at Place, entry Entry) []Entry {
	if !lang.Of(at.Path).IsTarget() {
		return nil
	}
	for _, original := range possibleOriginals(at.Path) {
		if _, err := os.Stat(original); err == nil {
			entry.Request = record.Request{Action: entry.Request.Action, Path: original, Other: at.Path}
			return []Entry{entry}
		}
	}
	return nil
}

// wordBoundary matches where a word begins inside a name in camel case.
var wordBoundary = regexp.MustCompile(`([a-z0-9])([A-Z])`)

// possibleOriginals returns the paths that the original of a translation may have, the likeliest first.
// For WordCount.java they include WordCount.py, word_count.py and word-count.ts.
func possibleOriginals(path string) []string {
	stem := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	snake := strings.ToLower(wordBoundary.ReplaceAllString(stem, "${1}_$2"))
	kebab := strings.ReplaceAll(snake, "_", "-")
	stems := slices.Compact([]string{stem, snake, kebab})

	paths := []string{runs.OriginalOf(path)}
	isOnlyASource := func(l *lang.Language) bool { return l.CanRun() && !l.IsTarget() }
	for _, language := range lang.Where(isOnlyASource) {
		for _, name := range stems {
			paths = append(paths, filepath.Join(filepath.Dir(path), name+language.Extensions[0]))
		}
	}
	return paths
}
