package translate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/runtime/compare/value"
	"vouch/runtime/record"
	"vouch/runtime/repair"
	"vouch/runtime/runs"
	"vouch/shell"
	"vouch/shell/shadow"
)

// partRecipe is the task that translates one part of a package.
func (p *port) partRecipe(own part) runs.Recipe {
	return runs.Recipe{
		Make: func(ctx context.Context, run *runs.Run) (runs.Draft, error) {
			draft, err := repair.Loop(ctx, run, "translate", p.attempts(), func(ctx context.Context, a repair.Attempt) (runs.Draft, error) {
				names := map[string]compare.Map{}
				for _, module := range own.modules {
					if m, ok := p.maps[module]; ok {
						names[module] = m
					}
				}
				_ = json.Unmarshal(a.Last.Basis, &names) // the first attempt has none
				return p.attemptPart(ctx, run, own, a, run.Base, names, "")
			})
			if err == nil && len(draft.Changes) == 0 && draft.Report.Verdict == record.Failed {
				err = errors.New(draft.Report.Checks[0].Summary)
			}
			return draft, err
		},
		Check: func(ctx context.Context, run *runs.Run, draft runs.Draft) (runs.Draft, error) {
			return p.checkPart(ctx, run, own, draft)
		},
	}
}

// placeOf returns the file of a part. In Java, it is the class for its functions.
func (p *port) placeOf(own part) place {
	at, id := p.home, moduleID(p.original.File, own.modules[0])
	if at.Fixed = true; id == "init" || id == "index" {
		id = at.Package
	}
	if p.to == java {
		at.File = path.Join(at.File, camel(id)+".java")
	} else {
		at.File = locateGo(project{}, at.File, id, place{}).File
	}
	return at
}

// defines reports whether a name of the target's stands for one of a part's definitions.
func (p *port) defines(own part, name string) bool {
	owner, _, _ := strings.Cut(name, ".")
	return slices.ContainsFunc(own.names, func(original string) bool {
		for _, module := range own.modules {
			original = cmp.Or(p.maps[module].Functions[original], original)
		}
		return value.Fold(original) == value.Fold(owner) || "new"+value.Fold(original) == value.Fold(name)
	})
}

// filesOf returns the files of a snapshot that hold a part's translation.
func (p *port) filesOf(own part, snapshot shadow.Snapshot) []string {
	return slices.DeleteFunc(projectOf(p.Project, snapshot).in(p.home.File, p.to.extension), func(file string) bool {
		return file != p.placeOf(own).File && (p.to != java || !p.defines(own, className(file)))
	})
}

// maxKnown bounds the bytes of what is shown of the parts that are done.
const maxKnown = 16 << 10

// known returns the declarations of what has been translated, those that the part names first.
func (p *port) known(own part, tip project) string {
	named, texts := map[string]bool{}, map[bool]string{}
	for _, name := range word.FindAllString(own.source, -1) {
		named[value.Fold(name)] = true
	}
	language := check.LanguageOf(p.to.extension)
	for _, file := range slices.DeleteFunc(tip.in(p.home.File, p.to.extension), check.IsTest) {
		source, text, isNamed := tip.text(file), "// "+path.Base(file)+"\n", named[value.Fold(outline.Stem(file))]
		if class := outline.JavaType.FindStringIndex(outline.Mask(source)); language == check.Java && class != nil {
			head, _, _ := strings.Cut(source[class[0]:], "{")
			text += head + "\n"
		}
		for _, d := range outline.Of(language, source) {
			declaration := strings.Trim(source[d.Start:d.End], "\n")
			if body := strings.Index(outline.Mask(declaration), "{\n"); d.Callable && body > 0 {
				declaration = declaration[:body]
			}
			if isNamed = isNamed || named[value.Fold(d.Name)]; d.Name != "" && !strings.HasPrefix(strings.TrimSpace(outline.Mask(declaration)), "private") {
				text += shell.Cap(declaration, 600) + "\n"
			}
		}
		texts[isNamed] += text
	}
	all := texts[true] + texts[false]
	return all[:strings.LastIndexByte(all[:min(len(all), maxKnown)], '\n')+1]
}

// attemptPart asks for a part's translation, and returns tip with it as a draft of run's.
// With a fault, the part has been translated, and that is what is wrong with the whole.
func (p *port) attemptPart(ctx context.Context, run *runs.Run, own part, a repair.Attempt, tip shadow.Snapshot, names map[string]compare.Map, fault string) (draft runs.Draft, err error) {
	around, at := projectOf(p.Project, tip), p.placeOf(own)
	b := briefing{
		place: at, From: p.from.Title, To: p.to.title, Tag: p.from.Name, ToTag: p.to.tags[0], Traps: traps(p.from.Name, p.to.tags[0]),
		Source: own.source, Feedback: cmp.Or(a.Feedback, fault), Witnesses: a.Witnesses, Part: own.Title, Known: p.known(own, around), Class: className(at.File),
	}
	for _, module := range slices.Sorted(maps.Keys(p.maps)) {
		for _, name := range slices.Sorted(maps.Keys(p.maps[module].Functions)) {
			b.Names = append(b.Names, fmt.Sprintf("%s of %s is %s", name, path.Base(module), p.maps[module].Functions[name]))
		}
	}
	for _, file := range p.filesOf(own, tip) {
		if fault != "" {
			b.Existing += around.text(file) + "\n"
		}
	}
	q := runs.Question{Stage: a.Stage, Turn: a.Turn, System: b.prompt("system"), Prompt: b.prompt("part")}
	if a.Feedback != "" {
		q.Prompt = b.prompt("repair")
	}
	response, err := run.Ask(ctx, q)
	if err != nil {
		return draft, err
	}
	r, unusable := p.codeIn(response)
	if unusable != nil {
		return *unusable, nil
	}
	// A helper that the model has added goes with the part.
	replaces := func(name string) bool {
		return p.defines(own, name) || own.isWhole && slices.ContainsFunc(p.filesOf(own, tip), func(file string) bool {
			return slices.ContainsFunc(outline.Of(check.LanguageOf(file), around.text(file)), func(d outline.Definition) bool { return d.Name == name })
		})
	}
	files := map[string]string{}
	if p.to == java {
		files = p.javaFiles(own, around, response.Text, r.code, replaces)
		maps.Copy(files, scaffoldJava(around, at, needs{libraries: r.libraries}))
	} else {
		files[at.File] = fitGo(around, &at, r.code, own.source, replaces)
	}
	if tip, err = p.write(tip, files); err != nil {
		return draft, err
	}
	if m, err := compare.ParseMap(r.names); err == nil && r.names != "" && len(own.modules) == 1 {
		names[own.modules[0]] = names[own.modules[0]].With(m)
	}
	draft.Changes = run.Base.Diff(tip)
	draft.Basis, err = json.Marshal(names)
	return draft, err
}

// javaFiles gives each type in a reply a file of its own. One that another part has written stays as it is.
func (p *port) javaFiles(own part, around project, reply, code string, replaces func(string) bool) map[string]string {
	blocks, _ := blocksIn(reply)
	for _, b := range blocks {
		if b.tag == "java" && b.text != code {
			code = b.text + code
		}
	}
	imports := javaHeader.FindAllString(outline.Mask(code), -1)
	code = replaceCode(code, javaHeader, "")
	files, main := map[string]string{}, p.placeOf(own)
	types := slices.DeleteFunc(outline.Java(code, 0, len(code)), func(d outline.Definition) bool { return d.Name == "" })
	if len(types) == 0 {
		types = []outline.Definition{{Name: className(main.File), End: len(code)}}
	}
	for _, d := range types {
		at, text := main, code[d.Start:d.End]
		if at.File = path.Join(p.home.File, d.Name+".java"); around.snapshot[at.File].Exists() && at != main && !replaces(d.Name) {
			continue
		}
		used := slices.DeleteFunc(slices.Clone(imports), func(line string) bool {
			name := strings.Trim(line[strings.LastIndexByte(line, '.')+1:], "; \t\n")
			return name != "*" && !slices.Contains(word.FindAllString(text, -1), name)
		})
		from := around
		// Members are merged only where an earlier fragment's are there too.
		if own.isWhole || at != main {
			from.text = func(file string) string { return map[bool]string{false: around.text(file)}[file == at.File] }
		}
		files[at.File] = fitJava(from, &at, strings.Join(used, "")+text, d.Name, replaces)
	}
	return files
}

// checkPart builds a part with those that it needs, and compares what it adds to the package's public API.
func (p *port) checkPart(ctx context.Context, run *runs.Run, own part, draft runs.Draft) (runs.Draft, error) {
	runner, err := run.Runner()
	if err != nil {
		return draft, err
	}
	tip, checks, err := runner.Format(ctx, run.Base, run.Base.With(draft.Changes...))
	if err != nil {
		return draft, err
	}
	r := compare.Request{Original: p.original, Other: compare.Side{Runner: runner, Snapshot: tip}, Cases: slices.Concat(p.cases, compare.Earlier(draft.Earlier)), Progress: run.Progress}
	for _, c := range run.Base.Diff(tip) {
		if r.Other.File = c.Path; path.Ext(c.Path) != p.to.extension {
			continue
		}
		built, installs, err := run.Providing(ctx, func() (record.Check, error) { return compare.CheckOriginal(ctx, compare.Request{Original: r.Other}) }, &r.Other)
		if checks = append(checks, installs...); err != nil {
			return draft, err
		} else if built.Verdict != record.Passed {
			built.Verdict, built.Summary = record.Failed, c.Path+" does not build"
			draft.Report = record.Judge(append(checks, built))
			return draft, nil
		}
	}
	names := maps.Clone(p.maps)
	_ = json.Unmarshal(draft.Basis, &names) // it is ours
	r.Other.File, r.Seed, r.Only = p.dir, run.Request.Seed+uint64(len(draft.Earlier)), map[string][]string{}
	for _, module := range own.modules {
		r.Only[module] = own.names
	}
	result, err := compare.Folders(ctx, r, names)
	if len(result.Unmatched) > 0 && result.Check.Verdict != record.Failed {
		result.Check.Verdict, result.Check.Summary = record.Failed, "not compared: "+strings.Join(result.Unmatched, "; ")
	}
	// What differs in a part that is done is repaired with the whole.
	if result.Check.Verdict == record.Failed && len(result.Witnesses) > 0 && !slices.ContainsFunc(result.Witnesses, func(w record.Witness) bool {
		return !w.Edge && (w.DeepestFile == "" || tip[w.DeepestFile] != run.Base[w.DeepestFile])
	}) {
		result.Check.Verdict = record.Unverified
	}
	draft.Changes, draft.Report = run.Base.Diff(r.Other.Snapshot), record.Judge(append(checks, result.Check), result.Witnesses...)
	return draft, err
}
