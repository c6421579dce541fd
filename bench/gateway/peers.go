package main

import (
	"context"
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"runtime/debug"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// upstream is the server behind every contender. It does next to nothing, so that the contenders' own cost shows.
func upstream() {
	server := mcp.NewServer(&mcp.Implementation{Name: "upstream"}, nil)
	tool := &mcp.Tool{Name: "lookup", InputSchema: json.RawMessage(`{"type":"object","properties":{"id":{"type":"string"}},"required":["id"]}`)}
	server.AddTool(tool, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		const order = `{"id":"ORD-1","status":"delivered","total":20}`
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: order}}, StructuredContent: json.RawMessage(order)}, nil
	})
	measure.Check(server.Run(ctx, &mcp.StdioTransport{}))
}

// passThrough forwards calls to the upstream server, and checks nothing.
func passThrough(port string) {
	debug.SetGCPercent(400) // as the gateway does while its heap is small
	behind := measure.Must(mcp.NewClient(&mcp.Implementation{Name: "bare"}, nil).Connect(ctx, &mcp.CommandTransport{Command: exec.Command(self(), "upstream")}, nil))
	defer behind.Close()
	server := mcp.NewServer(&mcp.Implementation{Name: "bare"}, nil)
	for _, tool := range measure.Must(behind.ListTools(ctx, nil)).Tools {
		server.AddTool(tool, func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return behind.CallTool(ctx, &mcp.CallToolParams{Name: r.Params.Name, Arguments: r.Params.Arguments})
		})
	}
	if port == "0" {
		measure.Check(server.Run(ctx, &mcp.StdioTransport{}))
		return
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true})
	measure.Check(http.ListenAndServe("127.0.0.1:"+port, handler))
}

func self() string { return measure.Must(os.Executable()) }
