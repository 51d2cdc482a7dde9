package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"vouch/runtime/config"
	"vouch/runtime/model"
	"vouch/runtime/record"
	"vouch/runtime/turn"
	"vouch/shell"
	"vouch/shell/sandbox"
)

const (
	connectTimeout = 30 * time.Second
	// Providers refuse longer names, and a long description costs tokens in every request.
	maxToolName        = 64
	maxToolDescription = 2000
)

// Connect starts or reaches one of the user's MCP servers, and returns its tools and a way to let it go.
func (s *Set) Connect(ctx context.Context, server config.Server) (all []turn.Tool, release func(), err error) {
	limited, cancel := context.WithCancel(ctx)
	defer time.AfterFunc(connectTimeout, cancel).Stop()
	session, err := mcp.NewClient(&mcp.Implementation{Name: "vouch"}, nil).Connect(limited, transportTo(server), nil)
	if err != nil {
		cancel()
		return nil, nil, err
	}
	release = func() {
		session.Close()
		cancel()
	}
	for t, err := range session.Tools(limited, nil) {
		if err != nil {
			release()
			return nil, nil, err
		}
		all = append(all, &remote{set: s, server: server, session: session, tool: t})
	}
	return all, release, nil
}

// transportTo returns the way to a server. One that is a command is the user's own program
// and not the project's, so it runs beside vouch and in no workspace.
func transportTo(server config.Server) mcp.Transport {
	if len(server.Command) == 0 {
		client := &http.Client{Transport: bearer(os.Getenv(server.TokenEnv)), CheckRedirect: refuseRedirect}
		return &mcp.StreamableClientTransport{Endpoint: server.URL, DisableStandaloneSSE: true, HTTPClient: client}
	}
	cmd := exec.Command(server.Command[0], server.Command[1:]...)
	cmd.Dir = "/" // away from the project, whose files could choose what npx or uvx runs
	cmd.Env = append(shell.Environment(), shell.UserVariables(append([]string{"PATH"}, server.Env...))...)
	cmd.SysProcAttr = sandbox.KillWithParent(&syscall.SysProcAttr{Setsid: true})
	return &mcp.CommandTransport{Command: cmd, TerminateDuration: time.Second}
}

// refuseRedirect keeps a token from going somewhere that it was not set for.
func refuseRedirect(*http.Request, []*http.Request) error {
	return http.ErrUseLastResponse
}

// A bearer is a transport that adds a token to each request.
type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	if token != "" {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+string(token))
	}
	return http.DefaultTransport.RoundTrip(req)
}

// A remote is a tool of an MCP server's.
type remote struct {
	set     *Set
	server  config.Server
	session *mcp.ClientSession
	tool    *mcp.Tool
}

var notInName = regexp.MustCompile(`[^\w-]`)

func (r *remote) Declare() model.Tool {
	name := notInName.ReplaceAllString(r.server.Name+"_"+r.tool.Name, "_")
	return model.Tool{
		Name:        name[:min(len(name), maxToolName)],
		Description: shell.Truncate(r.tool.Description, maxToolDescription),
		Schema:      r.tool.InputSchema,
	}
}

func (r *remote) Prepare(call record.Call) (func(context.Context) (string, error), error) {
	arguments := json.RawMessage(cmp.Or(call.Arguments, "{}"))
	if !json.Valid(arguments) {
		return nil, turn.Mistakef("the arguments are not JSON")
	}
	if !r.server.Trusted {
		if err := r.set.Gate.UnsandboxedTool(call.ID, call.Name+" "+call.Arguments); err != nil {
			return nil, err
		}
	}
	return func(ctx context.Context) (string, error) {
		limited, cancel := context.WithTimeout(ctx, r.set.Timeout)
		defer cancel()
		result, err := r.session.CallTool(limited, &mcp.CallToolParams{Name: r.tool.Name, Arguments: arguments})
		if err != nil {
			return "", cmp.Or(context.Cause(ctx), turn.Mistakef("%v", err))
		}
		text := shell.Truncate(textOf(result), maxResult)
		if result.IsError {
			return "", turn.Mistakef("%s", text)
		}
		return text, nil
	}, nil
}

// textOf returns the text in a result, with a note in place of any other content.
func textOf(result *mcp.CallToolResult) string {
	text := ""
	for _, content := range result.Content {
		if part, ok := content.(*mcp.TextContent); ok {
			text += part.Text
		} else {
			text += fmt.Sprintf("[%T is left out]", content)
		}
	}
	return text
}
