// Package langtest helps to test a language: it opens real workspaces, and holds the table that every driver must pass.
package langtest

import (
	"testing"

	"vouch/runtime/config"
	"vouch/runtime/lang"
	"vouch/runtime/workspace"
	"vouch/shell/sandbox/sandboxtest"
	"vouch/shell/shadow"
)

// Files returns files that are in no project on disk, under the root /project.
func Files(texts map[string]string) workspace.Files {
	files := workspace.Files{Root: "/project"}
	for file, text := range texts {
		files = files.With(file, text)
	}
	return files
}

// Project writes a project to disk, and returns a host for it, with the registered languages, and its snapshot.
func Project(t testing.TB, texts map[string]string) (*workspace.Host, shadow.Snapshot) {
	t.Helper()
	project := shadow.Open(shadow.Scope{Root: sandboxtest.Dir(t, texts)}, t.TempDir(), t.TempDir())
	capture, err := project.Capture(t.Context(), nil)
	if err != nil {
		t.Fatal(err)
	}
	host := &workspace.Host{
		Backend:      sandboxtest.Backend(t),
		Project:      project,
		Dependencies: capture.Dependencies,
		Settings:     config.Default(),
		Toolchains:   lang.Toolchains(),
	}
	return host, capture.Snapshot
}

// Workspace opens a workspace of a new project, until the test ends.
func Workspace(t testing.TB, texts map[string]string) *workspace.Workspace {
	t.Helper()
	host, snapshot := Project(t, texts)
	w, err := host.Open(t.Context(), snapshot)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(w.Release)
	return w
}
