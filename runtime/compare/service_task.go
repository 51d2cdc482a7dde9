package compare

// This file gathers what package service needs for a search: the sides, their files, and the texts with examples.

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/service"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
)

// These bound the files that a service finds in its folder.
const (
	maxServiceFiles = 200
	maxServiceBytes = 2 << 20
)

var schemaFile = regexp.MustCompile(`(?i)(^|/)[\w.-]*(openapi|swagger)[\w.-]*\.(json|ya?ml)$`)

func (c *comparison) serviceTask(originalSources, otherSources []string) service.Task {
	files := c.Original.files()
	texts := func(test func(string) bool) []string {
		var all []string
		for _, file := range firstN(files.Where(test), maxSearchedFiles) {
			all = append(all, files.Text(file))
		}
		return all
	}
	isProse := func(file string) bool {
		isScript := path.Ext(file) == ".http" || path.Ext(file) == ".sh"
		return isDocument(file) || isScript || slices.Contains(originalSources, file)
	}
	isTest := func(file string) bool { return lang.IsTest(file) && c.Original.language().IsKin(lang.Of(file)) }
	task := service.Task{
		Original:   c.serviceSide(c.original, originalSources),
		Other:      c.serviceSide(c.other, otherSources),
		Files:      c.serviceFiles(),
		Documents:  texts(isProse),
		Tests:      texts(isTest),
		Schemas:    texts(schemaFile.MatchString),
		Archives:   texts(func(file string) bool { return path.Ext(file) == ".har" }),
		Accepted:   c.Accepted,
		RandomSeed: c.Seed,
		Replay:     c.Replay || c.SeedsOnly,
		Duration:   c.Duration,
		Progress:   c.progress,

		WithExamples: c.WithExamples,
	}
	for _, userCase := range c.Cases {
		if userCase.isOfService() {
			sequence := service.Sequence{Env: userCase.world.World.Env, Requests: userCase.requests}
			serviceCase := service.Case{Sequence: sequence, Line: userCase.Line, IsEdge: userCase.Edge}
			task.Cases = append(task.Cases, serviceCase)
		}
	}
	return task
}

func (c *comparison) serviceSide(s *runningSide, sources []string) *service.Side {
	start, _ := c.startOf(s.from)
	side := &service.Side{Side: s.Side, Arguments: start.Arguments, Env: map[string]string{}}
	for _, variable := range start.Env {
		name, text, _ := strings.Cut(variable, "=")
		side.Env[name] = text
	}
	for _, file := range sources {
		side.Code += s.outlineOf(file).Code + "\n"
	}
	return side
}

// serviceFiles returns the small files of the two projects, other than sources and cases. A service may open one
// from the top of its project or from its own folder, so those beside a side's file are there under both names.
func (c *comparison) serviceFiles() map[string]string {
	all := map[string]string{}
	size := 0
	isData := func(file string) bool { return !isSource(file) && !isDocument(file) && !c.mayHoldCases(file) }
	for _, side := range []Side{c.Other, c.Original} {
		files := side.files()
		names := files.Where(isData)
		slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		for _, file := range firstN(names, maxServiceFiles) {
			text := files.Text(file)
			within, _ := workspace.Within(path.Dir(side.File), file)
			for _, name := range []string{within, file} {
				collides := func(other string) bool { return gen.Collide(name, other) }
				hasRoom := size+len(text) <= maxServiceBytes
				if gen.IsFileName(name) && hasRoom && !slices.ContainsFunc(slices.Collect(maps.Keys(all)), collides) {
					size += len(text) - len(all[name])
					all[name] = text
				}
			}
		}
	}
	return all
}
