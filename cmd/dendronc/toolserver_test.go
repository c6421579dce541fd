package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// serveTools is the scripts' MCP server. Its first argument lists its tools, or is "fail".
func serveTools() {
	if os.Args[1] == "fail" {
		fmt.Fprintln(os.Stderr, "bad key", os.Getenv("API_KEY"))
		os.Exit(3)
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	for name := range strings.SplitSeq(os.Args[1], ",") {
		server.AddTool(&mcp.Tool{Name: name, Description: "Uses " + os.Getenv("API_KEY"), InputSchema: json.RawMessage(`{"type":"object"}`)}, nil)
	}
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}
