package compare

// This file compares two HTTP services. Package service does the search, and each route becomes a subject.

import (
	"cmp"
	"context"
	"regexp"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/service"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// runServices compares the sides as services. It returns false if the original turns out to be none.
func (r Request) runServices(ctx context.Context) (Result, bool, error) {
	originalSources := r.Original.sourcesAround()
	otherSources := r.Other.sourcesAround()
	isOfFolder := r.Other.folder != ""
	r.Original.folder = ""
	r.Other.folder = ""
	c := &comparison{Request: r, mode: lang.Serve}
	defer c.stop()
	if broken, err := c.start(ctx); broken != nil || err != nil {
		return Result{Check: *cmp.Or(broken, &record.Check{})}, true, err
	}
	found, err := service.Search(ctx, c.serviceTask(originalSources, otherSources))
	if err != nil {
		return Result{}, true, err
	}
	if check, isSilent := c.silentCheck(found); isSilent {
		return Result{Check: check}, !found.MayBeNoService, nil
	}
	t := tally{evidence: newEvidence(), notes: found.Notes, caughtByExamples: found.CaughtByExamples}
	for _, e := range found.Examples {
		e.File = r.Other.File
		t.examples = append(t.examples, e)
	}
	var subjects []*subject
	for _, row := range found.Rows {
		s := &subject{
			Subject: &match.Subject{Name: row.Name, IsWanted: true},
			module:  r.Original.File,
			found:   row.Found,
		}
		s.isRoute = true
		s.otherFile, s.otherLine = c.placeOfRoute(row.Name, otherSources)
		if s.otherFile == r.Other.File && !isOfFolder {
			s.otherFile = ""
		}
		subjects = append(subjects, s)
	}
	t.add(c, subjects, nil)
	t.evidence.addHandlers(c.original, found.Started)
	result := t.result()
	result.Notes = append(result.Notes, t.acceptedNotes(r.Accepted)...)
	return result, true, nil
}

// silentCheck returns the check for a side that does not listen. It may only lack its arguments, so it has not failed.
func (c *comparison) silentCheck(found service.Result) (record.Check, bool) {
	const advice = "; if it needs arguments or variables, give them in a [[start]] table in .vouch.toml"
	check := record.Check{Name: record.Compare, Verdict: record.Unverified}
	check.Summary = "the original listens on a port, but " + c.Other.File + " " + found.OtherSilent + advice
	if found.OriginalSilent != "" {
		check.Summary = c.Original.File + " seems to be a service, but it " + found.OriginalSilent + advice
	}
	if found.MayLackPackage {
		check.Cause = record.MayLackPackage
	}
	return check, found.OriginalSilent != "" || found.OtherSilent != ""
}

var routeParameter = regexp.MustCompile(`\{\w*\}`)

// placeOfRoute returns the line of the other side that seems to declare a route, or else that of its entry.
func (c *comparison) placeOfRoute(name string, sources []string) (file string, line int) {
	method, routePath, _ := strings.Cut(name, " ")
	words := lang.Words(routeParameter.ReplaceAllString(routePath, ""))
	file, line = c.Other.File, c.other.lineOf(c.Other.File, match.EntryPoint)
	best := 0
	for _, source := range sources {
		for i, text := range strings.Split(c.other.outlineOf(source).Code, "\n") {
			if len(words) == 0 || !strings.Contains(text, "/"+words[len(words)-1]) {
				continue
			}
			score := declarationScore(text, method, routePath)
			if score > best {
				file, line, best = source, i+1, score
			}
		}
	}
	return file, line
}

// declarationScore says how much a line that has a route's last word looks like its declaration. It is at least 1.
func declarationScore(line, method, routePath string) int {
	const perMethod = 2
	score := 1 + perMethod*strings.Count(strings.ToUpper(line), method)
	withoutBlock := strings.TrimSuffix(strings.TrimSpace(line), "{")
	lineHasParameter := strings.ContainsAny(withoutBlock, "{:")
	routeHasParameter := strings.Contains(routePath, "{")
	if lineHasParameter == routeHasParameter {
		score++
	}
	return score
}

// addHandlers adds the functions that no request has entered, in the files where some has entered another.
// Any of them may serve a route that was not found. Those that run while the service starts do not count.
func (e *evidence) addHandlers(side *runningSide, started map[int]bool) {
	keys := keysOf(side.API().Sites)
	isUsed := map[string]bool{}
	for id := range side.Taken {
		isUsed[keys[id].File] = true
	}
	for id, key := range keys {
		if key.Kind == protocol.Entry && isUsed[key.File] && !started[id] {
			e.original.add(key, side.Taken[id])
		}
	}
}
