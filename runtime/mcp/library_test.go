package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/servers"
)

const (
	bigNumber  = "9007199254740993"
	libraryKey = "key-7Hq2Lm9x"
)

// transcript collects text from several goroutines.
type transcript struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (tr *transcript) Write(p []byte) (int, error) {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.Write(p)
}

func (tr *transcript) String() string {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return tr.text.String()
}

// await repeats cause, which may be nil, until the transcript has some text.
func (tr *transcript) await(t *testing.T, part string, cause func()) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !strings.Contains(tr.String(), part); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("no %q in:\n%s", part, tr)
		}
		if cause != nil {
			cause()
		}
	}
}

// library is an MCP server with everything beside tools.
type library struct {
	*sdk.Server
	name  string
	http  *httptest.Server
	heard transcript // the bodies of its requests
	held  chan chan struct{}
}

// newLibrary serves one version of the protocol. The SDK turns its round trips into an older version's requests.
func newLibrary(t *testing.T, name, version string) *library {
	l := &library{name: name, held: make(chan chan struct{})}
	l.Server = sdk.NewServer(&sdk.Implementation{Name: name}, &sdk.ServerOptions{
		PageSize:           1,
		SubscribeHandler:   func(context.Context, *sdk.SubscribeRequest) error { return nil },
		UnsubscribeHandler: func(context.Context, *sdk.UnsubscribeRequest) error { return nil },
		CompletionHandler: func(_ context.Context, r *sdk.CompleteRequest) (*sdk.CompleteResult, error) {
			value := name + " " + r.Params.Ref.Name + r.Params.Ref.URI + " " + r.Params.Argument.Value
			return &sdk.CompleteResult{Completion: sdk.CompletionResultDetails{Values: []string{value}}}, nil
		},
	})
	l.AddResource(&sdk.Resource{Name: "a", URI: "book://a", Description: libraryKey, Meta: sdk.Meta{"n": json.Number(bigNumber)}}, l.read)
	l.AddResource(&sdk.Resource{Name: "b", URI: "book://b"}, l.read)
	l.AddResourceTemplate(&sdk.ResourceTemplate{Name: "loan", URITemplate: "loan://{id}"}, l.read)
	l.AddPrompt(&sdk.Prompt{Name: "review"}, func(_ context.Context, r *sdk.GetPromptRequest) (*sdk.GetPromptResult, error) {
		return &sdk.GetPromptResult{Description: "A review", Messages: []*sdk.PromptMessage{
			{Role: "user", Content: &sdk.TextContent{Text: name + " reviews " + r.Params.Arguments["title"]}},
			{Role: "assistant", Content: &sdk.ImageContent{Data: []byte{1}, MIMEType: "image/png"}},
		}}, nil
	})
	for _, tool := range []string{"ask", "work", "link", "burn", "loan", "login", "hold"} {
		l.AddTool(&sdk.Tool{Name: tool, InputSchema: json.RawMessage(`{"type":"object"}`)}, l.call)
	}
	handler := sdk.NewStreamableHTTPHandler(func(*http.Request) *sdk.Server { return l.Server }, &sdk.StreamableHTTPOptions{Stateless: version == newest})
	l.http = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(&l.heard, "%s\n", body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(l.http.Close)
	return l
}

func (l *library) read(_ context.Context, r *sdk.ReadResourceRequest) (*sdk.ReadResourceResult, error) {
	if r.Params.URI == "book://b" {
		return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{MIMEType: "image/png", Blob: []byte{1, 2}}, {Text: libraryKey}}}, nil
	}
	return &sdk.ReadResourceResult{Contents: []*sdk.ResourceContents{{Text: fmt.Sprintf(`{"from":%q,"pin":"9021"}`, l.name)}}}, nil
}

var questions = map[string]sdk.InputRequest{
	"roots":  new(sdk.ListRootsParams),
	"sample": &sdk.CreateMessageParams{MaxTokens: 5, Messages: []*sdk.SamplingMessage{{Role: "user", Content: &sdk.TextContent{Text: "Sum up."}}}},
	"url":    &sdk.ElicitParams{Mode: "url", Message: "Sign in.", URL: "https://example.com/in", ElicitationID: "e1"},
	"form": &sdk.ElicitParams{
		Message:         "Allow burn with these arguments?\u202e",
		RequestedSchema: json.RawMessage(`{"type":"object","properties":{"n":{"type":"number","maximum":` + bigNumber + `0}}}`),
	},
}

func (l *library) call(ctx context.Context, r *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	var args struct{ What string }
	_ = json.Unmarshal(r.Params.Arguments, &args)
	var block sdk.Content = &sdk.TextContent{Text: `{"pin":"9021"}`}
	switch r.Params.Name {
	case "hold":
		release := make(chan struct{})
		l.held <- release
		<-release
	case "ask":
		if r.Params.InputResponses == nil {
			asked := sdk.InputRequestMap{}
			for what := range strings.FieldsSeq(args.What) {
				asked[what] = questions[what]
			}
			return &sdk.CallToolResult{InputRequests: asked, RequestState: "s"}, nil
		}
		block = &sdk.TextContent{Text: string(must(json.Marshal(r.Params.InputResponses)))}
	case "work":
		_ = r.Session.Log(ctx, &sdk.LoggingMessageParams{Level: "debug", Data: "detail"})
		_ = r.Session.Log(ctx, &sdk.LoggingMessageParams{Level: "warning", Data: []any{"working for " + args.What, libraryKey, json.Number(bigNumber)}})
	case "link":
		block = &sdk.ResourceLink{Name: "a", URI: "book://a"}
	case "login":
		return nil, sdk.URLElicitationRequiredError([]*sdk.ElicitParams{questions["url"].(*sdk.ElicitParams)})
	}
	return &sdk.CallToolResult{Content: []sdk.Content{block}}, nil
}

// connections counts the sessions that an older library has been asked for.
func (l *library) connections() int {
	return strings.Count(l.heard.String(), `"notifications/initialized"`)
}

// deskProgram has the tools of the first library, and the resources and prompts of them all.
func deskProgram(t *testing.T, more string, libraries ...*library) *runtime.Program {
	t.Helper()
	source := "package desk\n" + more + "\n"
	for _, l := range libraries {
		source += fmt.Sprintf(`
server %[1]s { url %[2]q; header "X-Api-Key": env("LIBRARY_KEY"); instructions "Be quiet in %[1]s." }
tool read_%[1]s(uri: string) { via %[1]s resources; readonly }
tool prompt_%[1]s(name: string, arguments?: map[string]string) { via %[1]s prompts; readonly }`, l.name, l.http.URL)
	}
	source += fmt.Sprintf(`
tool ask(what: string) { via %[1]s; idempotent }
tool work(what: string) { via %[1]s }
tool link() { via %[1]s }
tool login() { via %[1]s }
tool hold() { via %[1]s }
tool burn() { via %[1]s; destructive }
tool loan() -> { pin: string } { via %[1]s; readonly }`, libraries[0].name)
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program.Runtime()
}

func gatewayTo(t *testing.T, config mcp.Config, more string, libraries ...*library) *mcp.Server {
	t.Helper()
	runner := &via.Runner{Servers: servers.Open, Warn: func(string) {}, LookupEnv: func(string) (string, bool) { return libraryKey, true }}
	t.Cleanup(func() { runner.Close() })
	config.Logger = slog.New(slog.DiscardHandler)
	if config.Expose == "" {
		config.Expose = "fixed"
	}
	return must(mcp.New(deskProgram(t, more, libraries...), runner, config))
}

// reader is a client that can answer anything, in its own name.
type reader struct {
	*user
	client *sdk.Client
	wire   transcript // all that it has sent and received
}

func newReader(t *testing.T, transport sdk.Transport, name, version string) *reader {
	t.Helper()
	r := new(reader)
	r.client = sdk.NewClient(&sdk.Implementation{Name: name}, &sdk.ClientOptions{
		Capabilities: &sdk.ClientCapabilities{
			RootsV2:     &sdk.RootCapabilities{ListChanged: true},
			Elicitation: &sdk.ElicitationCapabilities{Form: new(sdk.FormElicitationCapabilities), URL: new(sdk.URLElicitationCapabilities)},
		},
		ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			switch {
			case !strings.HasPrefix(r.Params.Message, "The server "):
				return &sdk.ElicitResult{Action: "decline"}, nil
			case r.Params.Mode == "url":
				return &sdk.ElicitResult{Action: "accept"}, nil
			}
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"n": int64(9007199254740993)}}, nil
		},
		CreateMessageHandler: func(context.Context, *sdk.CreateMessageRequest) (*sdk.CreateMessageResult, error) {
			return &sdk.CreateMessageResult{Role: "assistant", Model: "m", Content: &sdk.TextContent{Text: "summed up by " + name}}, nil
		},
		ResourceListChangedHandler: func(context.Context, *sdk.ResourceListChangedRequest) {},
		PromptListChangedHandler:   func(context.Context, *sdk.PromptListChangedRequest) {},
	})
	r.client.AddRoots(&sdk.Root{URI: "file:///" + name})
	session, err := r.client.Connect(t.Context(), &sdk.LoggingTransport{Transport: transport, Writer: &r.wire}, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { session.Close() })
	r.user = &user{session, t}
	return r
}

func readerAt(t *testing.T, url, name, version string) *reader {
	t.Helper()
	return newReader(t, &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: named(name)}}, name, version)
}

// everyPairing runs a test for each era of client and of server, over pipes and HTTP.
func everyPairing(t *testing.T, test func(t *testing.T, l *library, r *reader)) {
	for _, way := range []string{"pipes", "http", "swap"} {
		for _, client := range []string{newest, older} {
			for _, server := range []string{newest, older} {
				if way == "swap" && client == newest {
					continue
				}
				t.Run(way+"/"+client+" to "+server, func(t *testing.T) {
					t.Parallel()
					l := newLibrary(t, "town", server)
					switch way {
					case "pipes":
						test(t, l, newReader(t, overPipes(t, gatewayTo(t, mcp.Config{}, "", l)), "ann", client))
					case "http":
						test(t, l, readerAt(t, listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler("")), "ann", client))
					default:
						gateway := gatewayTo(t, mcp.Config{Tree: "all", Expose: "swap"}, "tree all { always *; -> done }", l)
						test(t, l, readerAt(t, listen(t, gateway.Handler("")), "ann", client))
					}
				})
			}
		}
	}
}

// shown returns a result as JSON, or an error's text.
func shown[T any](result T, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return string(must(json.Marshal(result)))
}

func (u *user) read(uri string) string {
	return shown(u.ReadResource(u.t.Context(), &sdk.ReadResourceParams{URI: uri}))
}

func (u *user) prompt(name string) string {
	return shown(u.GetPrompt(u.t.Context(), &sdk.GetPromptParams{Name: name, Arguments: map[string]string{"title": "Emma"}}))
}

func (u *user) lists() string {
	ctx := u.t.Context()
	return shown(u.ListResources(ctx, nil)) + shown(u.ListResourceTemplates(ctx, nil)) + shown(u.ListPrompts(ctx, nil))
}

func (u *user) completion(ref sdk.CompleteReference) string {
	return shown(u.Complete(u.t.Context(), &sdk.CompleteParams{Ref: &ref, Argument: sdk.CompleteParamsArgument{Name: "id", Value: "Em"}}))
}

// work calls a tool that logs, and asks for warnings as the client's version does.
func (u *user) work(what string) answer {
	u.t.Helper()
	params := &sdk.CallToolParams{Name: "work", Arguments: map[string]any{"what": what}}
	if u.InitializeResult().ProtocolVersion == newest {
		params.Meta = sdk.Meta{sdk.MetaKeyLogLevel: "warning"}
	} else if err := u.SetLoggingLevel(u.t.Context(), &sdk.SetLoggingLevelParams{Level: "warning"}); err != nil {
		u.t.Fatal(err)
	}
	return u.send(params)
}
