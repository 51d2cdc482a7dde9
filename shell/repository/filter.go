package repository

import (
	"context"
	_ "embed"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"vouch/shell"
)

//go:embed filter.sh
var filterScript string

// regularModePrefix begins git's modes for files that are neither links nor submodules.
const regularModePrefix = "100"

// addFilters stands in for the user's filters, such as Git LFS and git-crypt,
// which need programs, keys and servers that a sandbox does not have. Each is
// replaced by filter.sh, which looks contents up in a table.
func (b *builder) addFilters(ctx context.Context) error {
	// A filter that no file has now may be needed for one on another branch.
	filters := b.source.settings.filters()
	if filters == nil {
		return nil
	}
	files, err := b.filteredFiles(ctx)
	if err != nil {
		return err
	}
	table := filepath.Join(b.sharedDir, "filter")
	if err := b.writeFilterTable(ctx, table, files); err != nil {
		return err
	}
	script := filepath.Join(b.sharedDir, "filter.sh")
	userObjects := b.copiedObjectsDir()
	if b.borrowed != nil {
		userObjects = b.borrowedDir
	}
	command := "sh"
	for _, path := range []string{script, table, userObjects, filepath.Join(b.gitDir, "filter")} {
		command += " " + strings.ReplaceAll(shell.Quote(path), "%", "%%") // git expands a single %
	}
	for _, name := range filters {
		// Git puts the file's name in the place of %f, quoted.
		b.settings["filter."+name+".clean"] = command + " clean %f"
		b.settings["filter."+name+".smudge"] = command + " smudge %f"
		b.settings["filter."+name+".required"] = "true"
	}
	return errors.Join(writeFile(script, filterScript), b.write("config", b.settings.String()))
}

// filteredFiles returns the files of the snapshot that the user's git filters.
func (b *builder) filteredFiles(ctx context.Context) (files []entry, err error) {
	candidates := map[string]entry{}
	var paths []string
	for _, e := range b.index {
		if strings.HasPrefix(e.mode, regularModePrefix) && b.base[b.inProject(e.path)].Exists() {
			candidates[e.path] = e
			paths = append(paths, e.path)
		}
	}
	records, err := b.source.git.records(ctx, slices.Compact(paths), "check-attr", "-z", "--stdin", "filter")
	for answer := range slices.Chunk(records, 3) { // a path, the attribute and its value
		if len(answer) == 3 && b.source.settings.hasFilter(answer[2]) {
			files = append(files, candidates[answer[0]])
		}
	}
	return files, err
}

// writeFilterTable pairs each file's staged blob with its content in the snapshot. See filter.sh for the layout.
func (b *builder) writeFilterTable(ctx context.Context, table string, files []entry) error {
	var contents []string
	for _, e := range files {
		contents = append(contents, b.project.Store.Path(b.base[b.inProject(e.path)].Hash))
	}
	ids, err := b.git.lines(ctx, contents, "hash-object", "--no-filters", "--stdin-paths")
	if err != nil {
		return err
	}
	for i, e := range files {
		for _, dir := range []string{filepath.Join(table, "files", e.path), filepath.Join(table, "any")} {
			err := linkFile(contents[i], filepath.Join(dir, "smudge-"+e.object))
			if err != nil && !errors.Is(err, fs.ErrExist) { // two files can have one blob
				return err
			}
			if err := writeFile(filepath.Join(dir, "clean-"+ids[i]), e.object); err != nil {
				return err
			}
		}
	}
	return nil
}
