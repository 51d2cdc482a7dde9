package runs

// This file applies the masking of secrets to a run. Text is masked as it enters
// the journal or a conversation, and so before it can reach a log, the model or
// GitHub. Files are never masked: a placeholder that the model writes in one is
// replaced by the value again.

import (
	"context"
	"crypto/rand"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/record"
	"vouch/shell/secret"
	"vouch/shell/shadow"
)

// Masker returns the masker of this process, which knows the secrets of every project that it has worked on.
var Masker = sync.OnceValue(func() *secret.Masker { return secret.NewMasker(maskingKey()) })

// maskingKey returns the user's key for placeholders. With it they stay the same
// from run to run, and nobody else can test a guess at a password against one.
func maskingKey() []byte {
	// The key is the target of a symbolic link, which is created atomically, so two first runs agree on it.
	path := filepath.Join(config.StateDir(), "masking-key")
	key, err := os.Readlink(path)
	if err == nil {
		return []byte(key)
	}
	fresh := rand.Text()
	_ = os.MkdirAll(config.StateDir(), 0o700) // a run reports a state folder that cannot be written
	_ = os.Symlink(fresh, path)
	if key, err = os.Readlink(path); err != nil {
		return []byte(fresh)
	}
	return []byte(key)
}

// Mask returns text with a placeholder for each secret in it.
func (r *Run) Mask(text string) string {
	if text == "" {
		return ""
	}
	r.root().learnWithheld()
	if secret.IsShortened(text) {
		r.scanProjectForSecrets()
	}
	return Masker().Mask(text)
}

func (r *Run) learnWithheld() { r.learning.Do(func() { learnWithheld(r.Request) }) }

// learnWithheld reads the values in the withheld files of a request's projects.
func learnWithheld(request record.Request) {
	searched := ""
	for _, path := range []string{request.Path, request.Other} {
		if path == "" {
			continue
		}
		scope, err := lang.FindProject(path)
		if err != nil || scope.Root == searched {
			continue
		}
		searched = scope.Root
		// A project that cannot be opened fails the run, and nothing of it is sent.
		_ = Project(scope).EachWithheld(context.Background(), Masker().Learn)
	}
}

// learnVariables has the variables that the settings let in masked, if they look secret.
func learnVariables(settings config.Settings) {
	names := slices.Clone(settings.Sandbox.Env)
	for _, server := range settings.Servers {
		names = append(names, server.TokenEnv)
		names = append(names, server.Env...)
	}
	for _, name := range names {
		if value := os.Getenv(name); value != "" {
			Masker().LearnVariable(name, value)
		}
	}
}

// keepTyped stores what the user has typed if it holds a secret, which the journal
// does not. The model can then be asked to put that value in a file.
func (r *Run) keepTyped() error {
	for _, text := range r.typed {
		if r.Mask(text) == text {
			continue
		}
		hash, err := r.Project.Store.Put([]byte(text))
		if err != nil {
			return err
		}
		if slices.Contains(r.State().Typed, hash) {
			continue
		}
		if err := r.emit(record.Event{Kind: record.Typed, Content: hash}); err != nil {
			return err
		}
	}
	return nil
}

// typedRequest returns a run's request as the user made it. The values in withheld files must have been learned.
func typedRequest(run record.Run, store shadow.Store) record.Request {
	sources := textsOf(store, typedFiles(run))
	return run.Request.Masked(func(text string) string {
		restored, err := Masker().Restore(text, sources)
		if err != nil {
			return text // on another machine the placeholders stay
		}
		return restored
	})
}

func typedFiles(run record.Run) (files []shadow.File) {
	for _, hash := range run.Typed {
		files = append(files, shadow.File{Hash: hash})
	}
	return files
}

// textsOf yields the decoded content of each of the files that is text.
func textsOf(store shadow.Store, files []shadow.File) iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, f := range files {
			content, err := store.Read(f)
			if err != nil || len(content) == 0 || approvals.IsBinary(content) {
				continue
			}
			if !yield(approvals.Decode(content)) {
				return
			}
		}
	}
}

// unmask puts the real values back in text that the model has written for file,
// in a shadow that holds current.
func (r *Run) unmask(text, file string, current shadow.Snapshot) (string, error) {
	if !secret.HasPlaceholder(text) {
		return text, nil
	}
	r.root().learnWithheld()
	return Masker().Restore(text, func(yield func(string) bool) {
		for store, files := range r.sources(file, current) {
			for source := range textsOf(store, files) {
				if !yield(source) {
					return
				}
			}
		}
	})
}

// sources returns where the value of a placeholder may come from, the likeliest
// first. Those are the project's files and the user's own words, so a value that
// only a withheld file or a variable has is never written into a proposal.
func (r *Run) sources(file string, current shadow.Snapshot) iter.Seq2[shadow.Store, []shadow.File] {
	return func(yield func(shadow.Store, []shadow.File) bool) {
		root := r.root().State()
		likeliest := append(typedFiles(root), current[file], r.Base[file])
		store := r.Project.Store
		if !yield(store, likeliest) || !yield(store, ordinaryFiles(r.Base)) || !yield(store, ordinaryFiles(current)) {
			return
		}
		if original := originalBase(root); original.Snapshot != "" {
			store = Project(original.Scope).Store
			snapshot, _ := store.Load(original.Snapshot) // the translation has loaded it
			yield(store, ordinaryFiles(snapshot))
		}
	}
}

// ordinaryFiles returns a snapshot's files, but for the secrets that shadow.include has let in.
func ordinaryFiles(snapshot shadow.Snapshot) (files []shadow.File) {
	for name, f := range snapshot {
		if !secret.HasSecretName(name, true) {
			files = append(files, f)
		}
	}
	return files
}

// unmasked returns the content of a changed file with the real values in it, or
// nil if it has no placeholder to replace.
func (r *Run) unmasked(c shadow.Change, current shadow.Snapshot) ([]byte, error) {
	// The notes are written from masked text, and have no use for a secret.
	if !c.New.Mode.IsRegular() || c.Path == NotesFile {
		return nil, nil
	}
	content, err := r.Project.Store.Read(c.New)
	if err != nil || approvals.IsBinary(content) {
		return nil, err
	}
	text := approvals.Decode(content)
	restored, err := r.unmask(text, c.Path, current)
	if err != nil || restored == text {
		return nil, err
	}
	return approvals.EncodingOf(content).Encode(restored)
}

// unmaskDraft puts the real values in a draft's files. A placeholder that stands
// for nothing would overwrite a real value, so it gives a failed check.
func (r *Run) unmaskDraft(draft Draft) (Draft, []record.Check, error) {
	var failed []record.Check
	changes := slices.Clone(draft.Changes)
	for i, c := range changes {
		content, err := r.unmasked(c, nil)
		if err != nil {
			summary := fmt.Sprintf("%s: %v", c.Path, err)
			failed = append(failed, record.Check{Name: record.Files, Verdict: record.Failed, Summary: summary})
		}
		if content == nil {
			continue
		}
		if changes[i].New.Hash, err = r.Project.Store.Put(content); err != nil {
			return draft, nil, err
		}
	}
	draft.Changes = effective(changes)
	return draft, failed, nil
}

// movesOfSecrets returns the files to which changes copy a secret from another
// file of the project, and whether they take a secret out without putting it anywhere.
func (r *Run) movesOfSecrets(changes []shadow.Change) (copies []string, drops bool) {
	secretsIn := func(f shadow.File) (placeholders []string) {
		for text := range textsOf(r.Project.Store, []shadow.File{f}) {
			if masked := r.Mask(text); masked != text {
				placeholders = placeholderPattern.FindAllString(masked, -1)
			}
		}
		return placeholders
	}
	var before, after []string
	moves := shadow.Moves(changes)
	for _, c := range changes {
		old, now := secretsIn(c.Old), secretsIn(c.New)
		before = append(before, old...)
		after = append(after, now...)
		added := slices.DeleteFunc(now, func(placeholder string) bool { return slices.Contains(old, placeholder) })
		if moves[c.Path] == "" && len(added) > 0 && r.baseHasAny(added) {
			copies = append(copies, c.Path)
		}
	}
	isGone := func(placeholder string) bool { return !slices.Contains(after, placeholder) }
	return copies, slices.ContainsFunc(before, isGone)
}

var placeholderPattern = regexp.MustCompile(secret.Prefix + `[0-9a-f]+`)

// baseHasAny reports whether any of the placeholders stands for a secret in the project's files,
// as opposed to one that the model has made up or the user has typed.
func (r *Run) baseHasAny(placeholders []string) bool {
	for text := range textsOf(r.Project.Store, ordinaryFiles(r.Base)) {
		masked := r.Mask(text)
		isInText := func(placeholder string) bool { return strings.Contains(masked, placeholder) }
		if masked != text && slices.ContainsFunc(placeholders, isInText) {
			return true
		}
	}
	return false
}
