package translate

// This file keeps a port in step with its original. A proposal records each definition that it has translated. When
// the same original is translated again, only those that have changed since go to the model, and the rest of the port
// stays as it is, with any edits that have been made by hand.

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"vouch/runtime/compare/match"
	"vouch/runtime/compare/ports"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// statements is the name under which the code of a module that defines nothing is recorded.
const statements = "(statements)"

// digestsOf returns those of the definitions in one of the original's files.
func (j *job) digestsOf(file string) map[string]string {
	source := j.originalFiles().Text(file)
	texts := map[string]string{}
	for _, d := range lang.Of(file).Outline(file, source).Units() {
		if d.Kind != lang.Import {
			texts[cmp.Or(d.Name, statements)] += d.Text(source)
		}
	}
	digests := map[string]string{}
	for name, text := range texts {
		digests[name] = ports.Digest(text)
	}
	return digests
}

// mayBeRecorded reports whether the job is of a whole file or package, within one project.
func (j *job) mayBeRecorded() bool {
	isWhole := j.Request.Function == "" && (j.pkg != nil || !j.isOfSelection())
	return isWhole && j.executes() && j.original.Host.Project.Root == j.Project.Root
}

func (j *job) isOfSelection() bool {
	source := j.source()
	return j.selectsSome(j.from.Outline(j.original.File, source), source)
}

// earlierPort returns the record of the translation that this one brings up to date, or nil.
func (j *job) earlierPort() *ports.Port {
	for _, p := range j.ports {
		if p.Original != j.original.File || p.Language != j.to.Name || p.Sources == nil {
			continue
		}
		isThere := j.Base[p.Port].Exists() || lang.Modules(j.files(j.Base), p.Port, nil) != nil
		isMeant := j.Request.Other == "" || j.File(j.Request.Other) == p.Port
		if isMeant && isThere && j.mayBeRecorded() {
			return &p
		}
	}
	return nil
}

// changedIn returns the names of the definitions in a file that are not as they were translated.
func (j *job) changedIn(earlier *ports.Port, file string) (changed, removed []string) {
	digests := j.digestsOf(file)
	for _, name := range slices.Sorted(maps.Keys(digests)) {
		if digests[name] != earlier.Sources[file][name] {
			changed = append(changed, name)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(earlier.Sources[file])) {
		if digests[name] == "" {
			removed = append(removed, name)
		}
	}
	return changed, removed
}

// asUpdate narrows a part to what has changed. It returns false if nothing has.
func (j *job) asUpdate(own part, earlier *ports.Port) (part, bool) {
	var names []string
	source := ""
	for _, file := range own.modules {
		if earlier.Sources[file] == nil {
			return own, true // it is new
		}
		changed, _ := j.changedIn(earlier, file)
		text := j.originalFiles().Text(file)
		for _, d := range lang.Of(file).Outline(file, text).Units() {
			name := cmp.Or(d.Name, statements)
			isOwn := d.Name == "" || slices.Contains(own.names, d.Name)
			isChanged := d.Kind != lang.Import && isOwn && slices.Contains(changed, name)
			if isChanged && !slices.Contains(names, name) {
				names = append(names, name)
			}
			if isChanged || d.Kind == lang.Import {
				source += strings.Trim(d.Text(text), "\n") + "\n\n"
			}
		}
	}
	own.isUpdate = true
	own.changed = names
	own.source = source
	if own.kind == lang.WholeModule {
		own.kind = lang.Fragment
	}
	return own, names != nil
}

// unchangedNames returns the names of what has not changed in an update, in the original and in the port.
func (j *job) unchangedNames(own part) []string {
	var names []string
	recorded := j.withEarlierMaps(map[string]match.Map{})
	for _, name := range own.names {
		if slices.Contains(own.changed, name) {
			continue
		}
		names = append(names, name)
		for _, module := range own.modules {
			names = append(names, owner(recorded[module].Functions[name]))
		}
	}
	return names
}

// partsToUpdate returns the parts of a package that need a task.
func (j *job) partsToUpdate() []part {
	earlier := j.earlierPort()
	if earlier == nil {
		return j.pkg.parts
	}
	var parts []part
	// Of a part that needs no task, those that it needs still come first.
	before := map[string][]string{}
	for _, own := range j.pkg.parts {
		var needs []string
		for _, id := range own.Needs {
			needs = append(needs, before[id]...)
		}
		slices.Sort(needs)
		own.Needs = slices.Compact(needs)
		before[own.ID] = own.Needs
		if next, hasChanged := j.asUpdate(own, earlier); hasChanged {
			parts = append(parts, next)
			before[own.ID] = []string{own.ID}
		}
	}
	return parts
}

// earlierMaps returns the recorded maps of names, other than those of files that have lost a definition.
func (j *job) earlierMaps() map[string]string {
	earlier := j.earlierPort()
	if earlier == nil {
		return nil
	}
	kept := maps.Clone(earlier.Maps)
	maps.DeleteFunc(kept, func(file, _ string) bool { return j.removedFrom(earlier, file) != nil })
	return kept
}

func (j *job) removedFrom(earlier *ports.Port, file string) []string {
	if !j.originalFiles().Has(file) {
		return slices.Sorted(maps.Keys(earlier.Sources[file]))
	}
	_, removed := j.changedIn(earlier, file)
	return removed
}

// removals returns a sentence for each file that has lost definitions, whose translations vouch leaves in the port.
func (j *job) removals() []string {
	earlier := j.earlierPort()
	if earlier == nil {
		return nil
	}
	var lines []string
	for _, file := range slices.Sorted(maps.Keys(earlier.Sources)) {
		if removed := j.removedFrom(earlier, file); removed != nil {
			const format = "%s no longer has %s: remove that from the port if nothing needs it"
			lines = append(lines, fmt.Sprintf(format, file, lang.JoinWords(removed, "and")))
		}
	}
	return lines
}

// upToDate returns the answer of a run that has nothing to translate.
func (j *job) upToDate() string {
	const format = "%s has nothing new since it was translated into %s. To translate it afresh, delete %s."
	earlier := j.earlierPort()
	text := fmt.Sprintf(format, j.original.File, earlier.Port, earlier.File())
	return strings.Join(append([]string{text}, j.removals()...), "\n")
}

// recordPort adds the record of the pair, and the differences that the user has accepted on the way.
func (v *verification) recordPort(context.Context) (err error) {
	if v.draft.Final || v.draft.IsTrial {
		return nil
	}
	// A fix has not translated all that may have changed in the original.
	if v.tip, err = v.WithAccepted(v.tip); err != nil || !v.mayBeRecorded() || v.isFix() {
		return err
	}
	p := ports.Port{Original: v.original.File, Port: v.basis.File, Language: v.to.Name, Maps: map[string]string{}}
	p.Cases = v.proposedLines(v.basis)
	modules := []string{v.original.File}
	if names := cmp.Or(v.Request.Map, v.basis.Map); names != "" {
		p.Maps[v.original.File] = strings.TrimSpace(names)
	}
	if v.pkg != nil {
		p.Port = v.pkg.dir
		modules = v.pkg.modules
		p.Except = v.pkg.excepted()
		p.Commands = map[string]string{}
		for _, own := range v.pkg.tools() {
			p.Commands[own.command.entry] = own.place.File
		}
	}
	for module, names := range v.basis.Maps {
		text, _ := json.Marshal(names) // it holds only strings
		p.Maps[module] = string(text)
	}
	// A port that does not build is no base for an update.
	if !record.BuildFails(v.checks) {
		p.Sources = v.translatedSources(modules)
	}
	v.tip, err = v.write(v.tip, map[string]string{p.File(): p.String()})
	return err
}

// translatedSources returns the digests of modules. What differs or is missing in the port has none that fits,
// so that it counts as changed if the draft is kept anyway.
func (v *verification) translatedSources(modules []string) map[string]map[string]string {
	const unfinished = "unfinished"
	sources := map[string]map[string]string{}
	for _, module := range modules {
		if v.pkg == nil || v.isTranslated(module) {
			sources[module] = v.digestsOf(module)
		}
	}
	for _, f := range v.result.Functions {
		digests := sources[cmp.Or(f.File, v.original.File)]
		if (f.State == record.Differs || f.State == record.NotPorted) && digests[owner(f.Name)] != "" {
			digests[owner(f.Name)] = unfinished
		}
	}
	return sources
}

// isTranslated reports whether each part of a package's module has its file.
func (v *verification) isTranslated(module string) bool {
	return !slices.ContainsFunc(v.pkg.parts, func(own part) bool {
		return slices.Contains(own.modules, module) && len(v.filesOf(own, v.files(v.tip))) == 0
	})
}

// withRecordLast orders changes so that a review begins with the code.
func withRecordLast(changes []shadow.Change) []shadow.Change {
	i := slices.IndexFunc(changes, func(c shadow.Change) bool { return ports.IsRecord(c.Path) })
	if i < 0 {
		return changes
	}
	return slices.Concat(changes[:i], changes[i+1:], changes[i:i+1])
}

// withEarlierMaps adds the recorded maps of names to a package's own.
func (j *job) withEarlierMaps(all map[string]match.Map) map[string]match.Map {
	for file, text := range j.earlierMaps() {
		if names, err := match.ParseMap(text); err == nil {
			all[file] = all[file].With(names)
		}
	}
	return all
}
