package main

// The tests in this package run vouch as a process, in a world of its own, against a scripted model.
// This file has their entry point and assertions, world_test.go the ways to run vouch and to inspect
// what it did, and fixtures_test.go the shared projects and steps for the model.

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"vouch/lsp/lsptest"
	"vouch/runtime/lang"
	"vouch/runtime/lang/all"
)

// TestMain runs the tests, unless a test has started this binary to play vouch or an MCP server.
func TestMain(m *testing.M) {
	if os.Args[len(os.Args)-1] == serveMCPArgument {
		_ = ticketServer().Run(context.Background(), &mcp.StdioTransport{})
		return
	}
	all.Register()
	if os.Getenv(withTiny) != "" {
		lang.Register(tiny)
	}
	lsptest.Main(m, main)
}

// contains demands that got has each of the wanted texts in it.
func contains(t *testing.T, got string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

// notContains demands that got has none of the unwanted texts in it.
func notContains(t *testing.T, got string, unwanted ...string) {
	t.Helper()
	for _, text := range unwanted {
		if strings.Contains(got, text) {
			t.Errorf("unwanted %q in:\n%s", text, got)
		}
	}
}

// equal compares values as JSON, so that a named string type can be compared with a literal.
// Two plain strings are compared byte for byte, because JSON would replace bytes that are not UTF-8.
func equal(t *testing.T, got, want any) {
	t.Helper()
	gotText, gotIsText := got.(string)
	wantText, wantIsText := want.(string)
	if gotIsText && wantIsText {
		if gotText != wantText {
			t.Errorf("\n got %q\nwant %q", gotText, wantText)
		}
		return
	}
	gotJSON := must(json.Marshal(got))
	wantJSON := must(json.Marshal(want))
	if !bytes.Equal(gotJSON, wantJSON) {
		t.Errorf("\n got %s\nwant %s", gotJSON, wantJSON)
	}
}

// must returns v, and panics if the set-up that made it failed.
func must[T any](v T, err error) T {
	mustSucceed(err)
	return v
}

// mustSucceed panics if a step of a test's set-up failed.
func mustSucceed(err error) {
	if err != nil {
		panic(err)
	}
}
