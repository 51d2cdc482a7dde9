package repository

import (
	"cmp"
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

// progressHeads name the commits of a merge, or the like, that has stopped at a conflict.
var progressHeads = []string{"MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "REBASE_HEAD"}

func readSource(ctx context.Context, workTree string) (*source, error) {
	s := &source{git: userGit(workTree), inProgress: map[string]string{}}
	facts, err := s.git.lines(ctx, nil, "rev-parse", "--absolute-git-dir", "--git-common-dir", "--show-object-format")
	if err != nil {
		return nil, err
	}
	if len(facts) != 3 {
		return nil, fmt.Errorf("cannot tell where the repository of %s is", workTree)
	}
	s.gitDir, s.commonDir, s.objectFormat = facts[0], facts[1], facts[2]
	if !filepath.IsAbs(s.commonDir) {
		s.commonDir = filepath.Join(workTree, s.commonDir)
	}
	if s.settings, err = readSettings(ctx, s.git); err != nil {
		return nil, err
	}
	if s.refs, err = readRefs(ctx, s.git); err != nil {
		return nil, err
	}
	if err := s.readHead(ctx); err != nil {
		return nil, err
	}
	for _, name := range progressHeads {
		if content, err := os.ReadFile(filepath.Join(s.gitDir, name)); err == nil {
			s.inProgress[name] = string(content)
		}
	}
	shallow, _ := os.ReadFile(filepath.Join(s.commonDir, "shallow")) // most repositories have none
	s.shallow = strings.Fields(string(shallow))
	return s, nil
}

func readRefs(ctx context.Context, g git) ([]ref, error) {
	const format = "%(refname) %(symref) %(objectname) %(objecttype) %(*objectname) %(*objecttype)"
	lines, err := g.lines(ctx, nil,
		"for-each-ref", "--sort=-committerdate", "--format="+format, "refs/heads", "refs/remotes", "refs/tags")
	var refs []ref
	for _, line := range lines {
		fields := strings.Split(line, " ")
		// A tag can name a tree or a blob, whose files no scan of commits would see.
		if len(fields) == 6 && cmp.Or(fields[5], fields[3]) == "commit" {
			commit := cmp.Or(fields[4], fields[2])
			refs = append(refs, ref{name: fields[0], target: fields[1], object: fields[2], commit: commit})
		}
	}
	return refs, err
}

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
	for _, name := range progressHeads {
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
