package repository

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"vouch/shell/shadow"
)

// A source is what has been read of one of the user's repositories.
type source struct {
	git          git
	gitDir       string // has what belongs to one work tree, such as the index
	commonDir    string // has what all work trees share
	objectFormat string
	settings     settings
	branch       string            // the ref that HEAD names; empty if it is detached
	head         string            // empty on an unborn branch
	refs         []ref             // the newest first
	inProgress   map[string]string // the content of MERGE_HEAD and its like
	shallow      []string          // commits whose parents are missing
}

// A ref is a branch or a tag that leads to a commit.
type ref struct {
	name   string
	object string // the commit, or an annotated tag of it
	commit string
	target string // of a symbolic ref, such as origin/HEAD
}

// inProgressHeads name the commits of a merge, or the like, that has stopped at a conflict.
var inProgressHeads = []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"}

func readSource(ctx context.Context, workTree string) (*source, error) {
	s := &source{git: userGit(workTree), inProgress: map[string]string{}}
	facts, err := s.git.lines(ctx, nil, "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
	if err != nil {
		return nil, err
	}
	if len(facts) != 3 {
		return nil, fmt.Errorf("cannot tell where the repository of %s is", workTree)
	}
	s.gitDir = facts[0]
	s.commonDir = facts[1]
	s.objectFormat = facts[2]
	if !filepath.IsAbs(s.commonDir) {
		s.commonDir = filepath.Join(workTree, s.commonDir)
	}
	s.settings, err = readSettings(ctx, s.git)
	if err != nil {
		return nil, err
	}
	s.refs, err = readRefs(ctx, s.git)
	if err != nil {
		return nil, err
	}
	if err := s.readHead(ctx); err != nil {
		return nil, err
	}
	for _, name := range inProgressHeads {
		if content, err := os.ReadFile(filepath.Join(s.gitDir, name)); err == nil {
			s.inProgress[name] = string(content)
		}
	}
	shallow, _ := os.ReadFile(filepath.Join(s.commonDir, "shallow")) // most repositories have none
	s.shallow = strings.Fields(string(shallow))
	return s, nil
}

// refFormat prints a ref for parseRef. The fields with a star are those of what an annotated tag points to.
const refFormat = "%(refname) %(symref) %(objectname) %(objecttype) %(*objectname) %(*objecttype)"

// readRefs returns the branches and tags that lead to commits, the newest first.
func readRefs(ctx context.Context, g git) ([]ref, error) {
	lines, err := g.lines(ctx, nil,
		"for-each-ref", "--sort=-committerdate", "--format="+refFormat, "refs/heads", "refs/remotes", "refs/tags")
	var refs []ref
	for _, line := range lines {
		if r, ok := parseRef(line); ok {
			refs = append(refs, r)
		}
	}
	return refs, err
}

// parseRef reads a line in refFormat. It reports false unless the ref leads to a commit: a tag can also
// name a tree or a blob, whose files no scan of commits would see.
func parseRef(line string) (ref, bool) {
	const (
		name = iota
		target
		object
		objectType
		taggedObject
		taggedType
		fieldCount
	)
	fields := strings.Split(line, " ")
	if len(fields) != fieldCount {
		return ref{}, false
	}
	r := ref{name: fields[name], target: fields[target], object: fields[object]}
	if fields[taggedObject] != "" {
		r.commit = fields[taggedObject]
		return r, fields[taggedType] == "commit"
	}
	r.commit = r.object
	return r, fields[objectType] == "commit"
}

// readHead sets branch and head. It needs the refs.
func (s *source) readHead(ctx context.Context) error {
	branch, err := s.git.run(ctx, "", "symbolic-ref", "--quiet", "HEAD")
	if err != nil {
		detached, err := s.git.run(ctx, "", "rev-parse", "--verify", "HEAD")
		s.head = strings.TrimSpace(detached)
		return err
	}
	s.branch = strings.TrimSpace(branch)
	for _, r := range s.refs {
		if r.name == s.branch {
			s.head = r.commit
		}
	}
	return nil
}

// currentCommits returns HEAD, and the commits that are being merged into it.
func (s *source) currentCommits() []string {
	commits := strings.Fields(s.head)
	for _, name := range inProgressHeads {
		commits = append(commits, strings.Fields(s.inProgress[name])...)
	}
	return commits
}

func (s *source) objects() string { return filepath.Join(s.commonDir, "objects") }

// canLendObjects reports whether mounting the folder of objects would show them all, and nothing else.
func (s *source) canLendObjects() bool {
	// A link in the folder's place must not choose what is mounted.
	isInPlace := shadow.Resolve(s.objects()) == filepath.Join(shadow.Resolve(s.commonDir), "objects")
	return isInPlace && !isRegularFile(filepath.Join(s.objects(), "info", "alternates"))
}
