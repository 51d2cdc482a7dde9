package main

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"vouch/runtime/model/modeltest"
)

// serveMCPArgument makes the test binary an MCP server.
const serveMCPArgument = "serve-mcp"

// ticketServer returns an MCP server whose one tool also shows whether the server was given the model's key.
func ticketServer() *mcp.Server {
	type input struct{ N int }
	getTicket := func(_ context.Context, _ *mcp.CallToolRequest, in input) (*mcp.CallToolResult, any, error) {
		text := fmt.Sprintf("ticket %d, key [%s]", in.N, os.Getenv("VOUCH_API_KEY"))
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}, nil, nil
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "tickets"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "get"}, getTicket)
	return server
}

func TestMCPServersAddToolsThatAsk(t *testing.T) {
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return ticketServer() }, nil)
	remote := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer sesame" {
			http.Error(w, "no", http.StatusUnauthorized)
			return
		}
		handler.ServeHTTP(w, r)
	}))
	defer remote.Close()
	w := newWorld(t, files{"a": ""}, modeltest.Use("far_get", "N", 1), modeltest.Use("near_get", "N", 2), done)
	w.Env = append(w.Env, "TOKEN=sesame")
	const servers = `[[mcp]]
name = 'near'
command = [%q, %q]
[[mcp]]
name = 'far'
url = %q
token_env = 'TOKEN'
trusted = true
[[mcp]]
name = 'broken'
command = ['false']
`
	w.Configure(fmt.Sprintf(servers, w.Command().Path, serveMCPArgument, remote.URL))
	r := w.vouchJSON(wantWaiting, "run", "look")
	equal(t, r.Approval.Subject, `near_get {"N":2}`)
	contains(t, w.vouch(wantOK, "approve", r.ID), "the MCP server broken cannot be used")
	contains(t, w.lastMessage(1), "ticket 1")
	equal(t, w.lastMessage(2), "ticket 2, key []")
}
