package servers_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/servers"
)

const (
	source = `
server shop {
  command env("SELF"), "play", env("MODE")
  env "JOURNAL"
  env "SHOP_TOKEN": env("TOKEN")
  env "GORACE": "atexit_sleep_ms=0"
}` + tools
	tools = `
tool echo(v: json) { via shop }
tool typed(v: json) -> { v: int } { via shop "echo" }
tool wrapped() -> { n: int } { via shop }
tool fail() { via shop }
tool refuse() { via shop }
tool environ() { via shop }
tool crash() { via shop }
tool hang() { via shop }
tool steps() { via shop }
tool meet() { via shop }
`
	token   = "tok-Zx81qq7"
	picture = `{"type":"image","mimeType":"image/png","data":"iVBORw=="}`
	crowd   = 20
)

// TestMain makes the test binary play a part when a test starts it so.
func TestMain(m *testing.M) {
	if len(os.Args) != 3 || os.Args[1] != "play" {
		m.Run()
		return
	}
	journal := journal(os.Getenv("JOURNAL"))
	if mode := os.Args[2]; mode != "owner" {
		journal.add(fmt.Sprint("pid ", os.Getpid()))
	}
	switch os.Args[2] {
	case "broken":
		fmt.Fprint(os.Stderr, strings.Repeat("noise\n", 50_000), "bad token ", os.Getenv("SHOP_TOKEN"))
		os.Exit(3)
	case "idle":
		signal.Ignore(syscall.SIGTERM)
		time.Sleep(time.Minute)
	case "owner":
		program, _ := compiler.Compile("package p\n" + source)
		walk, _ := program.Runtime().Start("", nil, runtime.Runner(&via.Runner{Servers: servers.Open}))
		_, _ = walk.Call(context.Background(), "hang", nil)
	case "stubborn": // it has a child that shares its output, and neither ends when asked
		signal.Ignore(syscall.SIGTERM)
		child := exec.Command(os.Args[0], "play", "idle")
		child.Stdout, child.Stderr = os.Stdout, os.Stderr
		_ = child.Start()
		defer time.Sleep(time.Minute)
		fallthrough
	case "plain":
		fmt.Print("Shop is ready\n[INFO] listening\n", `{"level":"info"}`, "\n", strings.Repeat("long", 50_000), "\n")
		fallthrough
	case "quiet":
		_ = newShop(journal).Run(context.Background(), &mcp.StdioTransport{})
	}
}

// journal is a file in which servers note what happens to them.
type journal string

func (j journal) add(line string) {
	if file, err := os.OpenFile(string(j), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		fmt.Fprintln(file, line)
		file.Close()
	}
}

func (j journal) lines(prefix string) (rests []string) {
	text, _ := os.ReadFile(string(j))
	for line := range strings.Lines(string(text)) {
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			rests = append(rests, strings.TrimSpace(rest))
		}
	}
	return rests
}

func newShop(j journal) *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shop"}, nil)
	add := func(name, schema string, handle mcp.ToolHandler) {
		server.AddTool(&mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"` + schema + `}`)}, handle)
	}
	text := func(s string) []mcp.Content { return []mcp.Content{&mcp.TextContent{Text: s}} }
	fixed := func(name, schema string, result mcp.CallToolResult, err error) {
		add(name, schema, func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) { return new(result), err })
	}
	add("echo", "", func(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		image := &mcp.ImageContent{MIMEType: "image/png", Data: []byte("\x89PNG")}
		return &mcp.CallToolResult{Content: append(text("hello"), image), StructuredContent: r.Params.Arguments}, nil
	})
	fixed("wrapped", "", mcp.CallToolResult{Content: text(`{"n": 7}`), StructuredContent: map[string]string{"content": `{"n": 7}`}}, nil)
	fixed("fail", "", mcp.CallToolResult{Content: text("sold out, " + token), IsError: true}, nil)
	fixed("refuse", "", mcp.CallToolResult{}, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "not like that"})
	fixed("environ", "", mcp.CallToolResult{Content: text(strings.Join(os.Environ(), "\n"))}, nil)
	fixed("changed", `,"properties":{"id":{"type":"integer"},"to":{"type":["string","null"]}},"required":["id","to"]`, mcp.CallToolResult{}, nil)
	add("crash", "", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		j.add("crash")
		fmt.Fprintln(os.Stderr, "out of memory")
		os.Exit(7)
		return nil, nil
	})
	add("hang", "", func(ctx context.Context, _ *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		j.add("hang")
		<-ctx.Done()
		j.add("cancelled")
		return nil, ctx.Err()
	})
	add("steps", "", func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		for i := range 3 {
			step := &mcp.ProgressNotificationParams{ProgressToken: r.Params.GetProgressToken(), Progress: float64(i + 1), Total: 3, Message: "m"}
			_ = r.Session.NotifyProgress(ctx, step)
		}
		return &mcp.CallToolResult{}, nil
	})
	var all sync.WaitGroup
	all.Add(crowd)
	add("meet", "", func(context.Context, *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
		all.Done()
		all.Wait()
		return &mcp.CallToolResult{Content: text("met")}, nil
	})
	return server
}
