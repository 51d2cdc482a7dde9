package runs

// This file reads back the code that a run has compared, for a reader who may pass it on.

import (
	"slices"

	"vouch/approvals"
	"vouch/runtime/config"
	"vouch/runtime/record"
	"vouch/shell/shadow"
)

// HasComparison reports whether the run's verdict comes from a comparison, or from the attempt at one.
func (v View) HasComparison() bool {
	if v.Run.Report == nil {
		return false
	}
	isComparison := func(c record.Check) bool { return c.Name == record.Compare }
	return v.Result == ResultReport || slices.ContainsFunc(v.Run.Report.Checks, isComparison)
}

// Compared returns the report of a run that has one, and the text of each source in its listings, by hash.
// The texts have LF endings, and secrets are masked in all. A source that is no longer stored is left out.
func Compared(run record.Run) (record.Report, map[string]string) {
	learnWithheld(run.Request)
	if settings, err := config.Load(run.Base.Scope.Root); err == nil {
		learnVariables(settings)
	}
	stores := []shadow.Store{Project(run.Base.Scope).Store}
	if original := originalBase(run); original.Snapshot != "" {
		stores = append(stores, Project(original.Scope).Store)
	}
	texts := map[string]string{}
	for _, listing := range run.Report.Listings() {
		for _, source := range slices.Concat(listing.Original, listing.Other) {
			if text, ok := storedText(stores, source.Hash); ok {
				texts[source.Hash] = text
				// A value that one file shows to be a secret may stand without that context in another.
				Masker().Study(text)
			}
		}
	}
	for hash, text := range texts {
		texts[hash] = Masker().Mask(text)
	}
	return run.Report.Masked(Masker().Mask), texts
}

// storedText returns some content from the first of the stores that has it intact.
func storedText(stores []shadow.Store, hash string) (string, bool) {
	if !hashPattern.MatchString(hash) {
		return "", false
	}
	for _, store := range stores {
		if content, err := store.Read(shadow.File{Hash: hash}); err == nil {
			return approvals.PlainText(content), true
		}
	}
	return "", false
}
