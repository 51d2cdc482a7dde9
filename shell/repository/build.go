package repository

// This file builds the private git directory of a work tree. It gets the user's HEAD, index, ignore rules
// and harmless settings, and then their history in one of two ways:
//
//   - If no withheld file has ever been committed or staged (scan.go), the user's objects are borrowed:
//     mounted read-only, and named as an alternate. That is fast and gives the whole history.
//   - Otherwise recent history is copied, without the contents of the withheld files (recent.go).

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"vouch/shell/sandbox"
	"vouch/shell/secret"
	"vouch/shell/shadow"
)

// A builder makes the private git directory of one work tree.
type builder struct {
	project      *shadow.Project
	base         shadow.Snapshot
	path         string    // of the work tree, in the project
	scanDeadline time.Time // for the project and all its submodules together

	// This work tree's parts of the repository's folder.
	gitDir      string
	sharedDir   string
	borrowedDir string

	source   *source
	git      git // in gitDir
	settings settings
	index    []entry
	borrowed []sandbox.Mount
}

// An entry is one version of a file, in the index or in a commit.
type entry struct {
	path   string // in the work tree
	mode   string
	object string
	// isConflict is set for the versions that the index has of an unmerged file.
	isConflict bool
}

func (e entry) isSubmodule() bool { return e.mode == shadow.GitlinkMode }

// build makes the private repositories of a project and its submodules in dir.
func build(ctx context.Context, project *shadow.Project, base shadow.Snapshot, dir string) (manifest, error) {
	m := manifest{WorkTrees: []workTree{{Path: "."}}}
	scanDeadline := time.Now().Add(scanTimeout)
	// The list grows as submodules are found.
	for i := 0; i < len(m.WorkTrees); i++ {
		isProject := i == 0
		if !isProject && !project.HasCheckedOut(m.WorkTrees[i].Path) {
			continue
		}
		b := &builder{
			project:      project,
			base:         base,
			path:         m.WorkTrees[i].Path,
			scanDeadline: scanDeadline,
			gitDir:       filepath.Join(dir, privateFolder, strconv.Itoa(i)),
			sharedDir:    filepath.Join(dir, sharedFolder, strconv.Itoa(i)),
			borrowedDir:  filepath.Join(dir, borrowedFolder, strconv.Itoa(i)),
		}
		if err := b.build(ctx); err != nil {
			if isProject || ctx.Err() != nil {
				return m, err
			}
			// A submodule that git cannot read is left as one that is not checked out.
			if err := errors.Join(os.RemoveAll(b.gitDir), os.RemoveAll(b.sharedDir)); err != nil {
				return m, err
			}
			continue
		}
		m.WorkTrees[i].GitDir = b.gitDir
		m.Borrowed = append(m.Borrowed, b.borrowed...)
		m.WorkTrees = append(m.WorkTrees, b.submodules()...)
	}
	return m, nil
}

func (b *builder) build(ctx context.Context) (err error) {
	b.source, err = readSource(ctx, b.project.Abs(b.path))
	if err != nil {
		return err
	}
	b.git = privateGit(b.gitDir)
	b.settings = b.source.settings.private(b.source.objectFormat)
	if err := b.create(); err != nil {
		return err
	}
	if err := b.copyIndex(ctx); err != nil {
		return err
	}
	if b.mayBorrowObjects(ctx) {
		err = b.borrowObjects()
	} else {
		err = b.copyRecentHistory(ctx)
	}
	if err != nil {
		return err
	}
	// This comes last, so that no filter is set up while git runs on the host.
	return b.addFilters(ctx)
}

// create writes a git directory without refs, which reads the user's objects for the time being.
func (b *builder) create() error {
	s := b.source
	head := s.head
	if s.branch != "" {
		head = "ref: " + s.branch
	}
	err := errors.Join(
		b.write("HEAD", head+"\n"),
		b.readObjectsFrom(s.objects()),
		b.writeShallow(s.shallow),
		os.MkdirAll(filepath.Join(b.gitDir, "refs", "heads"), 0o700),
		b.copyRules(),
		b.write("config", b.settings.String()),
	)
	for name, content := range s.inProgress {
		err = errors.Join(err, b.write(name, content))
	}
	return err
}

// copyRules copies the ignore rules, attributes and sparse patterns that are not in the work tree.
func (b *builder) copyRules() error {
	s := b.source
	globalIgnore := shadow.GitUserFile(s.git.dir, s.settings["core.excludesfile"], "ignore")
	globalAttributes := shadow.GitUserFile(s.git.dir, s.settings["core.attributesfile"], "attributes")
	b.settings["core.excludesfile"] = filepath.Join(b.gitDir, "info", "global-ignore")
	b.settings["core.attributesfile"] = filepath.Join(b.gitDir, "info", "global-attributes")
	for name, from := range map[string]string{
		"global-ignore":     globalIgnore,
		"global-attributes": globalAttributes,
		"exclude":           filepath.Join(s.commonDir, "info", "exclude"),
		"attributes":        filepath.Join(s.commonDir, "info", "attributes"),
		"sparse-checkout":   filepath.Join(s.gitDir, "info", "sparse-checkout"),
	} {
		// A setting or a link can name any file.
		if !isRegularFile(from) || secret.HasSecretName(filepath.Base(shadow.Resolve(from)), false) {
			continue
		}
		err := copyFile(from, filepath.Join(b.gitDir, "info", name))
		if err != nil && !errors.Is(err, os.ErrPermission) {
			return err
		}
	}
	return nil
}

// copyIndex copies what the user has staged. The file itself is copied, because
// a listing would lose its flags, such as those of `git add --intent-to-add`.
func (b *builder) copyIndex(ctx context.Context) error {
	files, err := os.ReadDir(b.source.gitDir)
	if err != nil {
		return err
	}
	for _, file := range files {
		if name := file.Name(); name == "index" || strings.HasPrefix(name, "sharedindex.") {
			if err := copyFile(filepath.Join(b.source.gitDir, name), filepath.Join(b.gitDir, name)); err != nil {
				return err
			}
		}
	}
	records, err := b.git.records(ctx, nil, "ls-files", "-z", "--stage")
	if err != nil {
		return err
	}
	for _, record := range records {
		header, file, _ := strings.Cut(record, "\t")
		fields := strings.Fields(header) // the mode, the object and the stage
		if len(fields) != 3 {
			return fmt.Errorf("cannot read the index entry %q", record)
		}
		b.index = append(b.index, entry{path: file, mode: fields[0], object: fields[1], isConflict: fields[2] != "0"})
	}
	return b.skipFilesLeftOut(ctx)
}

// skipFilesLeftOut tells git to ignore the tracked files that the user has and
// the snapshot lacks, so that they neither show as deleted nor get restored.
func (b *builder) skipFilesLeftOut(ctx context.Context) error {
	var leftOut []string
	for _, e := range b.index {
		file := b.inProject(e.path)
		if e.isSubmodule() || e.isConflict || b.base[file].Exists() {
			continue
		}
		if info, err := os.Lstat(b.project.Abs(file)); err == nil && !info.IsDir() {
			leftOut = append(leftOut, e.path)
		}
	}
	if leftOut == nil {
		return nil
	}
	_, err := b.git.records(ctx, leftOut, "update-index", "--skip-worktree", "-z", "--stdin")
	return err
}

// borrowObjects gives the repository the user's whole history.
func (b *builder) borrowObjects() error {
	b.borrowed = []sandbox.Mount{{Path: b.borrowedDir, Source: b.source.objects()}}
	return errors.Join(
		// A mount covers this file. A back end without mounts follows it to the same objects.
		writeFile(filepath.Join(b.borrowedDir, "info", "alternates"), b.source.objects()+"\n"),
		b.readObjectsFrom(b.borrowedDir),
		b.writeRefs(b.source.refs),
	)
}

// readObjectsFrom makes dir the repository's one alternate folder of objects.
func (b *builder) readObjectsFrom(dir string) error {
	return b.write("objects/info/alternates", dir+"\n")
}

// writeShallow tells git that history ends at these commits.
func (b *builder) writeShallow(commits []string) error {
	if len(commits) == 0 {
		return nil // even an empty file makes a repository shallow
	}
	return b.write("shallow", joinItems(commits, "\n"))
}

// writeRefs writes refs to packed-refs, except the symbolic ones, which need a file each.
func (b *builder) writeRefs(refs []ref) (err error) {
	var packed strings.Builder
	for _, r := range refs {
		if r.target == "" {
			fmt.Fprintf(&packed, "%s %s\n", r.object, r.name)
		} else {
			err = errors.Join(err, b.write(r.name, "ref: "+r.target+"\n"))
		}
	}
	return errors.Join(err, b.write("packed-refs", packed.String()))
}

// submodules returns the submodules in the work tree's index.
func (b *builder) submodules() []workTree {
	var found []workTree
	for _, e := range b.index {
		file := b.inProject(e.path)
		if e.isSubmodule() && file != b.path && filepath.IsLocal(e.path) {
			found = append(found, workTree{Path: file})
		}
	}
	return slices.Compact(found) // one with a conflict has several entries
}

// write writes a file in the git directory.
func (b *builder) write(name, content string) error {
	return writeFile(filepath.Join(b.gitDir, name), content)
}

// inProject returns the snapshot's name for a file of the work tree.
func (b *builder) inProject(file string) string { return path.Join(b.path, file) }

// hasSecretName reports whether a file that is or was tracked has the name of a secret.
func (b *builder) hasSecretName(file string) bool {
	return secret.HasSecretName(b.inProject(file), true)
}

// isWithheld reports whether a file has the name of a secret, and the user has not let it into the snapshot.
func (b *builder) isWithheld(file string) bool {
	return b.hasSecretName(file) && !b.base[b.inProject(file)].Exists()
}
