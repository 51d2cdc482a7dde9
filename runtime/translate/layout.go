package translate

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"vouch/runtime/check"
	"vouch/runtime/check/outline"
	"vouch/runtime/compare"
	"vouch/runtime/compare/value"
	"vouch/runtime/plan"
	"vouch/runtime/record"
)

// A part is what one task translates: a module, the modules of a cycle, or a fragment of a large one.
type part struct {
	record.Task
	modules []string
	source  string
	names   []string // of its definitions
	isWhole bool     // it is no fragment
}

// A layout is how a package is translated, as derived from its imports.
type layout struct {
	parts []part                 // each after those that it needs
	maps  map[string]compare.Map // by module, the names that cannot stay as they are
}

// newLayout divides modules, which are under dir, into parts of about room bytes.
// In a flat target, a name can be used only once.
func newLayout(p project, dir string, modules []string, room int, flat bool) (l layout) {
	texts, outlines := map[string]string{}, map[string][]outline.Definition{}
	for _, file := range modules {
		texts[file] = p.text(file)
		outlines[file] = outline.Of(check.LanguageOf(file), texts[file])
	}
	imports := outline.Imports(modules, p.root, p.text)
	provides := map[string][]string{} // the tasks after which a module is there
	for _, group := range plan.Groups(modules, func(file string) []string { return imports[file] }) {
		var needs []string
		for _, file := range group {
			for _, other := range imports[file] {
				needs = append(needs, provides[other]...)
			}
		}
		slices.Sort(needs)
		needs = slices.Compact(needs)
		// Each fragment adds to the file of the one before.
		for _, next := range fragments(texts, outlines, dir, group, room) {
			next.Needs, needs = needs, []string{next.ID}
			l.parts = append(l.parts, next)
		}
		for _, file := range group {
			provides[file] = needs
		}
	}
	l.maps = renamings(outlines, modules, flat)
	return l
}

// moduleID returns a module's path under dir, as one word.
func moduleID(dir, file string) string {
	rel, _ := check.Within(dir, strings.TrimSuffix(file, path.Ext(file)))
	return cmp.Or(strings.Trim(notAlphanumeric.ReplaceAllString(rel, "_"), "_"), "module")
}

type piece struct {
	module string
	outline.Definition
}

// fragments returns the parts of modules that import one another, or none if they define nothing.
func fragments(texts map[string]string, outlines map[string][]outline.Definition, dir string, modules []string, room int) (parts []part) {
	var pieces []piece
	owners, size := map[string][]piece{}, 0
	for _, file := range modules {
		size += len(texts[file])
		for _, d := range outlines[file] {
			if owner, _, _ := strings.Cut(d.Name, "."); d.Name != "" && !strings.HasPrefix(d.Name, "__") && !isImport(texts[file][d.Start:d.End], d) {
				pieces, owners[owner] = append(pieces, piece{file, d}), append(owners[owner], piece{file, d})
			}
		}
	}
	text := func(at piece) string { return texts[at.module][at.Start:at.End] }
	batches, used := [][]piece{nil}, 0
	for _, group := range plan.Groups(pieces, func(at piece) (named []piece) {
		for _, name := range word.FindAllString(text(at), -1) {
			named = append(named, owners[name]...)
		}
		return named
	}) {
		more := 0
		for _, at := range group {
			more += at.End - at.Start
		}
		// Java's pieces are members, which make no sense without their class.
		if size > room && used > 0 && used+more > room && check.LanguageOf(modules[0]) != check.Java {
			batches, used = append(batches, nil), 0
		}
		batches[len(batches)-1], used = append(batches[len(batches)-1], group...), used+more
	}
	for i, batch := range batches[:min(len(batches), len(pieces))] {
		next := part{modules: modules, isWhole: len(batches) == 1}
		next.ID = moduleID(dir, modules[0])
		for _, file := range modules {
			rel, _ := check.Within(dir, file)
			next.Title = strings.TrimPrefix(next.Title+", "+rel, ", ")
			if len(modules) > 1 {
				next.source += map[bool]string{true: "# ", false: "// "}[check.LanguageOf(file) == check.Python] + rel + "\n"
			}
			for _, d := range outlines[file] {
				if at := (piece{file, d}); !next.isWhole && (slices.Contains(batch, at) || isImport(text(at), d) || !slices.Contains(pieces, at) && i == len(batches)-1) {
					next.source += strings.Trim(text(at), "\n") + "\n\n"
				}
			}
			if next.isWhole {
				next.source += texts[file] + "\n"
			}
		}
		for _, at := range batch {
			next.names = append(next.names, at.Name)
		}
		if !next.isWhole {
			next.ID, next.Title = fmt.Sprintf("%s.%d", next.ID, i+1), fmt.Sprintf("%s, part %d of %d", next.Title, i+1, len(batches))
		}
		parts = append(parts, next)
	}
	return parts
}

func isImport(text string, d outline.Definition) bool {
	return !d.Callable && importing.MatchString(text)
}

// renamings puts the module's name before each name that two modules have, where the target could not keep them apart.
func renamings(outlines map[string][]outline.Definition, modules []string, flat bool) map[string]compare.Map {
	owners, maps := map[string][]piece{}, map[string]compare.Map{}
	for _, file := range modules {
		for _, d := range outlines[file] {
			key := value.Fold(d.Name)
			if d.Callable && check.LanguageOf(file) != check.Java && (flat || d.Name[0] <= 'Z') && !slices.ContainsFunc(owners[key], func(at piece) bool { return at.module == file }) {
				owners[key] = append(owners[key], piece{file, d})
			}
		}
	}
	for _, same := range owners {
		for _, at := range same {
			if len(same) == 1 || strings.Contains(at.Name, ".") {
				continue
			} else if maps[at.module].Functions == nil {
				maps[at.module] = compare.Map{Functions: map[string]string{}}
			}
			name := camel(outline.Stem(at.module)) + camel(at.Name)
			if at.Name[0] == '_' {
				name = strings.ToLower(name[:1]) + name[1:]
			}
			maps[at.module].Functions[at.Name] = name
		}
	}
	return maps
}
