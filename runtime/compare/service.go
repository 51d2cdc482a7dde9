package compare

// This file compares two HTTP services. Package service does the search, and each route becomes a subject.

import (
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"vouch/runtime/compare/gen"
	"vouch/runtime/compare/match"
	"vouch/runtime/compare/protocol"
	"vouch/runtime/compare/service"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/runtime/workspace"
)

// These bound the files that a service finds in its folder.
const (
	maxServiceFiles = 200
	maxServiceBytes = 2 << 20
)

// maxServiceSources bounds the files of one side that are read for paths and names.
const maxServiceSources = 60

// serves reports whether a file's code seems to start an HTTP server, or to make an application for one.
func (s Side) serves(file string) bool {
	language := lang.Of(file)
	return language.CanRun() && language.Driver.Serves != nil &&
		language.Driver.Serves.MatchString(s.withFile(file).outline().Code)
}

// sourcesAround returns a side's file, and those of its language that it is likely to use.
func (s Side) sourcesAround() []string {
	files := s.files()
	isKin := func(file string) bool { return s.language().IsKin(lang.Of(file)) && !lang.IsTest(file) }
	dir := cmp.Or(s.folder, path.Dir(s.File))
	all := []string{s.File}
	for i := 0; i < len(all) && len(all) < maxServiceSources; i++ {
		code := s.withFile(all[i]).outline().Code
		for _, file := range files.Where(isKin) {
			_, isNear := workspace.Within(dir, file)
			if isNear && !slices.Contains(all, file) && s.mayUse(all[i], code, file) {
				all = append(all, file)
			}
		}
	}
	return firstN(all, maxServiceSources)
}

// mayUse reports whether the code of one file may use another. Where files of a package
// need no import, or a framework finds them by itself, any that starts no program of its own may be used.
func (s Side) mayUse(user, code, file string) bool {
	outline := s.withFile(file).outline()
	if outline.Package != "" {
		return !outline.HasEntry && user == s.File
	}
	names := lang.Words(code)
	return slices.Contains(names, lang.Stem(file)) || slices.Contains(names, path.Base(path.Dir(file))) && path.Dir(file) != path.Dir(user)
}

// asService returns the side with the file that starts it, and whether it seems to be a service.
func (s Side) asService() (Side, bool) {
	if s.folder == "" {
		return s, s.serves(s.File) || s.outline().HasEntry && slices.ContainsFunc(s.sourcesAround(), s.serves)
	}
	serving := slices.DeleteFunc(s.modules(), func(file string) bool { return !s.serves(file) })
	entries := slices.DeleteFunc(s.modules(), func(file string) bool { return !s.withFile(file).outline().HasEntry })
	both := slices.DeleteFunc(slices.Clone(entries), func(file string) bool { return !slices.Contains(serving, file) })
	for _, files := range [][]string{both, entries, serving} {
		if len(files) == 1 && len(serving) > 0 {
			s.File = files[0]
			s.more = nil
			return s, true
		}
	}
	return s, false
}

// asServices returns the request with the files that start the two sides, and whether they seem to be services.
func (r Request) asServices() (Request, bool) {
	if r.Functions != nil || r.Changed != nil || r.Only != nil || r.Adapter.Source != "" {
		return r, false
	}
	var isOurs, isTheirs bool
	r.Original, isOurs = r.Original.asService()
	r.Other, isTheirs = r.Other.asService()
	canServe := r.Original.language().Driver.Serves != nil && r.Other.language().Driver.Serves != nil
	return r, canServe && (r.asksForServices() || isOurs && (isTheirs || r.Other.outline().HasEntry))
}

func (r Request) asksForServices() bool {
	_, isSet := r.startOf(r.Original)
	return isSet || slices.ContainsFunc(r.Cases, Case.isOfService)
}

func (r Request) startOf(s Side) (config.Start, bool) {
	i := slices.IndexFunc(r.Starts, func(start config.Start) bool { return path.Clean(start.File) == s.File })
	if i < 0 {
		return config.Start{}, false
	}
	return r.Starts[i], true
}

// runServices compares the sides as services. It returns false if the original turns out to be none.
func (r Request) runServices(ctx context.Context) (Result, bool, error) {
	sources := [2][]string{r.Original.sourcesAround(), r.Other.sourcesAround()}
	isOfFolder := r.Other.folder != ""
	r.Original.folder = ""
	r.Other.folder = ""
	c := &comparison{Request: r, mode: lang.Serve}
	defer c.stop()
	if broken, err := c.start(ctx); broken != nil || err != nil {
		return Result{Check: *cmp.Or(broken, &record.Check{})}, true, err
	}
	found, err := service.Search(ctx, c.serviceTask(sources))
	if err != nil {
		return Result{}, true, err
	}
	if check, isSilent := c.silentCheck(found); isSilent {
		return Result{Check: check}, found.OriginalSilent == "", nil
	}
	t := tally{evidence: newEvidence(), notes: found.Notes}
	var subjects []*subject
	for _, row := range found.Rows {
		s := &subject{Subject: &match.Subject{Name: row.Name, IsWanted: true}, module: r.Original.File, found: row.Found}
		s.isRoute = true
		s.otherFile, s.otherLine = c.placeOfRoute(row.Name, sources[1])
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
	return check, found.OriginalSilent+found.OtherSilent != ""
}

var schemaFile = regexp.MustCompile(`(?i)(^|/)[\w.-]*(openapi|swagger)[\w.-]*\.(json|ya?ml)$`)

func (c *comparison) serviceTask(sources [2][]string) service.Task {
	files := c.Original.files()
	texts := func(test func(string) bool) []string {
		var all []string
		for _, file := range firstN(files.Where(test), maxSearchedFiles) {
			all = append(all, files.Text(file))
		}
		return all
	}
	isProse := func(file string) bool {
		return isDocument(file) || slices.Contains(sources[0], file) || slices.Contains([]string{".http", ".sh"}, path.Ext(file))
	}
	task := service.Task{
		Original:   c.serviceSide(c.original, sources[0]),
		Other:      c.serviceSide(c.other, sources[1]),
		Files:      c.serviceFiles(),
		Documents:  texts(isProse),
		Tests:      texts(func(file string) bool { return lang.IsTest(file) && c.Original.language().IsKin(lang.Of(file)) }),
		Schemas:    texts(schemaFile.MatchString),
		Archives:   texts(func(file string) bool { return path.Ext(file) == ".har" }),
		Accepted:   c.Accepted,
		RandomSeed: c.Seed,
		Replay:     c.Replay || c.SeedsOnly,
		Duration:   c.Duration,
		Progress:   c.progress,
	}
	for _, userCase := range c.Cases {
		if userCase.isOfService() {
			sequence := service.Sequence{Env: userCase.world.World.Env, Requests: userCase.requests}
			task.Cases = append(task.Cases, service.Case{Sequence: sequence, Line: userCase.Line, IsEdge: userCase.Edge})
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
	for _, side := range []Side{c.Other, c.Original} {
		files := side.files()
		names := files.Where(func(file string) bool { return !isSource(file) && !isDocument(file) && !c.mayHoldCases(file) })
		slices.SortStableFunc(names, func(a, b string) int { return strings.Count(a, "/") - strings.Count(b, "/") })
		for _, file := range firstN(names, maxServiceFiles) {
			text := files.Text(file)
			within, _ := workspace.Within(path.Dir(side.File), file)
			for _, name := range []string{within, file} {
				collides := func(other string) bool { return gen.Collide(name, other) }
				if gen.IsFileName(name) && size+len(text) <= maxServiceBytes && !slices.ContainsFunc(slices.Collect(maps.Keys(all)), collides) {
					size += len(text) - len(all[name])
					all[name] = text
				}
			}
		}
	}
	return all
}

// placeOfRoute returns the line of the other side that seems to declare a route, or else that of its entry.
func (c *comparison) placeOfRoute(name string, sources []string) (file string, line int) {
	method, routePath, _ := strings.Cut(name, " ")
	words := lang.Words(regexp.MustCompile(`\{\w*\}`).ReplaceAllString(routePath, ""))
	file, line = c.Other.File, c.other.lineOf(c.Other.File, match.EntryPoint)
	best := 0
	for _, source := range sources {
		for i, text := range strings.Split(c.other.outlineOf(source).Code, "\n") {
			if len(words) == 0 || !strings.Contains(text, "/"+words[len(words)-1]) {
				continue
			}
			score := 1 + 2*strings.Count(strings.ToUpper(text), method)
			if strings.Contains(routePath, "{") == strings.ContainsAny(strings.TrimSuffix(strings.TrimSpace(text), "{"), "{:") {
				score++
			}
			if score > best {
				file, line, best = source, i+1, score
			}
		}
	}
	return file, line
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
