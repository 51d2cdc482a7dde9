package translate

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"vouch/approvals"
	"vouch/runtime/compare"
	"vouch/runtime/compare/value"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
)

// maxSource bounds the bytes of source in the translation of a file.
const maxSource = 256 << 10

// A part is what one reply of the model translates: a file, a selection in one,
// a module of a package, the modules of a cycle, or a fragment of a large module.
type part struct {
	record.Task // in a package

	kind    lang.Part
	modules []string // the files that it comes from
	source  string
	// names are those of the definitions that it translates.
	names []string
	// isSelection says that the user has chosen the names, and that the rest of source is only what they need.
	isSelection bool
	// isUpdate says that it has been translated before. Its source is then only the definitions that have changed.
	isUpdate bool
	changed  []string
	place    lang.Place
	// home is the path of its subpackage, and command is set if it is a program. Both are for a part of a package.
	home    string
	command *command
	// project, if set, is the new one that the translation of a file goes into.
	project *lang.Package
}

// filePart decides what of a file is translated, and where that goes.
func (j *job) filePart() (part, error) {
	name, source := path.Base(j.Request.Path), j.source()
	outline := j.from.Outline(j.original.File, source)
	own := part{
		kind:        lang.SingleFile,
		modules:     []string{j.original.File},
		source:      source,
		isSelection: j.selectsSome(outline, source),
	}
	for _, d := range outline.Units() {
		own.names = append(own.names, d.Name)
	}

	at := lang.Place{Fixed: j.Request.Other != ""}
	isProgram := outline.IsProgram || j.from.SeemsToServe(outline)
	at.Program = !own.isSelection && (isProgram || slices.ContainsFunc(j.cases, compare.Case.IsProgram))
	if at.Fixed {
		at.File = j.File(j.Request.Other)
	}
	earlier := j.earlierPort()
	if earlier != nil {
		at.File = earlier.Port
		at.Fixed = true
	}
	base := j.files(j.Base)
	own.place, own.project = j.locateFile(at)
	if j.isFix() {
		own.isUpdate = true
		own.changed = own.names
		return own, nil
	}
	if earlier != nil {
		own, _ = j.asUpdate(own, earlier)
		return own, nil
	}

	if own.isSelection {
		isPicked := func(d lang.Definition) bool { return j.picks(d, source) }
		own.names, own.source = selectDefinitions(outline, source, isPicked, j.target.Declared(base, own.place))
	}
	switch {
	case own.isSelection && own.names == nil:
		return own, config.Setupf("%s has no function or class %q", name, j.Request.Function)
	case strings.TrimSpace(own.source) == "":
		return own, config.Setupf("%s is empty", name)
	case len(own.source) > maxSource || approvals.IsBinary([]byte(own.source)):
		return own, config.Setupf("%s is not UTF-8 text of at most %d KiB: select a part of it, or use --function",
			name, maxSource>>10)
	}
	return own, nil
}

// locateFile completes the place of a file's translation. Where a language keeps its packages in folders of their
// own, a file from a project with a name gets such a project too, unless there is one around it.
func (j *job) locateFile(at lang.Place) (lang.Place, *lang.Package) {
	base := j.files(j.Base)
	dir := path.Dir(j.File(j.Request.Path))
	stem := j.stemOf(at.Program)
	place := j.target.Locate(base, dir, stem, at)
	top, name := j.projectAround(path.Dir(j.original.File))
	naming := j.naming(cmp.Or(top, path.Dir(j.original.File)))
	if !j.to.IsTarget() || at.File != "" || place.Package != "" || base.Has(place.File) || name+naming.Path == "" {
		return place, nil
	}
	if _, isInProject := base.Nearest(place.File, j.to.Conventions.Manifests...); isInProject {
		return place, nil
	}
	project := j.to.Target.NewPackage(j.original.Host, base, path.Join(cmp.Or(top, dir), j.to.Name), naming)
	place = j.to.Target.LocateModule(project, stem)
	place.Program = at.Program
	place.Fixed = false
	return place, &project
}

// picks reports whether the request names a definition, or selects any of its lines.
func (j *job) picks(d lang.Definition, source string) bool {
	r := j.Request
	if r.Function != "" {
		name := value.Fold(d.Name)
		return name == value.Fold(r.Function) || name == value.Fold(owner(r.Function))
	}
	const space = " \t\n"
	text := d.Text(source)
	first := lang.LineAt(source, d.End-len(strings.TrimLeft(text, space)))
	last := lang.LineAt(source, d.Start+len(strings.TrimRight(text, space)))
	return first <= r.EndLine && r.Line <= last
}

// selectsSome reports whether the request is for less than the file.
// A selection of everything, or of a script's statements alone, is the whole file.
func (j *job) selectsSome(outline *lang.Outline, source string) bool {
	if j.Request.Function != "" {
		return true
	}
	takesCallable, leavesCode := false, false
	for _, d := range outline.Units() {
		if j.picks(d, source) {
			takesCallable = takesCallable || d.IsCallable()
		} else {
			leavesCode = leavesCode || d.IsCallable() || outline.IsProgram
		}
	}
	return takesCallable && leavesCode
}

// selected returns the names that the user has chosen, or nil if the part is no selection.
func (p part) selected() []string {
	if p.isSelection {
		return p.names
	}
	return nil
}

// defines reports whether a name of the target's stands for one of a part's definitions.
func (j *job) defines(own part, name string) bool {
	if own.place.Program && name == "main" {
		return true
	}
	return slices.ContainsFunc(own.names, func(original string) bool {
		folded := value.Fold(j.pkg.renamed(own, original))
		return original != "" && (folded == value.Fold(owner(name)) || "new"+folded == value.Fold(name))
	})
}

// foldedWords returns the set of the words in source, whatever their naming convention.
func foldedWords(source string) map[string]bool {
	words := map[string]bool{}
	for _, word := range lang.Words(source) {
		words[value.Fold(word)] = true
	}
	return words
}
