package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcplines"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via"
)

// This file answers the requests for resources, prompts and completion.
//
// Reading a resource or getting a prompt is a call of the tool that stands for it, through the same gate. Lists and
// completion meet no gate, so those that can hold data are not passed on for a server that rules guard.

// askTimeout is how long a list or a completion waits for one server, so that the others' answers are not held up.
const askTimeout = 15 * time.Second

// passOn answers a request that is not about tools. Next answers those that are not for the servers behind the gateway.
func (s *Server) passOn(ctx context.Context, method string, request sdk.Request, swap *swapSession, next sdk.MethodHandler) (sdk.Result, error) {
	switch r := request.(type) {
	case *sdk.ReadResourceRequest:
		params := &sdk.CallToolParamsRaw{Meta: r.Params.Meta, InputResponses: r.Params.InputResponses, RequestState: r.Params.RequestState}
		return s.get(ctx, request, swap, params, s.upstreams.resources, "uri", r.Params.URI, nil)
	case *sdk.GetPromptRequest:
		params := &sdk.CallToolParamsRaw{Meta: r.Params.Meta, InputResponses: r.Params.InputResponses, RequestState: r.Params.RequestState}
		return s.get(ctx, request, swap, params, s.upstreams.prompts, "name", r.Params.Name, r.Params.Arguments)
	case *sdk.ListResourcesRequest:
		return s.guestOf(ctx, request).list(method, "resources", s.upstreams.resources, "uri")
	case *sdk.ListResourceTemplatesRequest:
		return s.guestOf(ctx, request).list(method, "resourceTemplates", s.upstreams.resources, "uriTemplate")
	case *sdk.ListPromptsRequest:
		return s.guestOf(ctx, request).list(method, "prompts", s.upstreams.prompts, "name")
	case *sdk.CompleteRequest:
		return s.guestOf(ctx, request).complete(*r.Params)
	case *sdk.SubscribeRequest:
		return &rawResult{text: "{}"}, s.guestOf(ctx, request).subscribe(r.Params.URI)
	case *sdk.UnsubscribeRequest:
		s.hearers.stop(s.guestOf(ctx, request).profile.ID, r.Params.URI)
		return &rawResult{text: "{}"}, nil
	case *sdk.ServerRequest[*sdk.SetLoggingLevelParams]:
		return &rawResult{text: "{}"}, s.guestOf(ctx, request).setLogLevel(string(r.Params.Level))
	case *sdk.RootsListChangedRequest:
		s.guestOf(ctx, request).rootsChanged()
	case *sdk.SubscriptionsListenRequest:
		defer s.guestOf(ctx, request).listen(r.Params.Notifications)()
	}
	return next(ctx, method, request)
}

func (s *Server) guestOf(ctx context.Context, request sdk.Request) *guest {
	var meta sdk.Meta
	if params := reflect.ValueOf(request.GetParams()); params.IsValid() && !params.IsNil() { // a list may come with none
		meta = request.GetParams().GetMeta()
	}
	g := new(guest)
	g.arrive(ctx, s, request, meta)
	return g
}

// context returns the context in which a server is asked on the guest's behalf.
func (g *guest) context() context.Context { return context.WithValue(g.arrival, relay.Key{}, g) }

// get turns a request for a resource or a prompt into a call. Key is the tool's parameter that takes its name.
func (s *Server) get(ctx context.Context, request sdk.Request, swap *swapSession, params *sdk.CallToolParamsRaw,
	list sources, key, name string, arguments map[string]string,
) (sdk.Result, error) {
	from, name, err := list.find(name)
	if err != nil {
		return nil, err
	}
	args := map[string]any{key: name}
	if arguments != nil {
		args["arguments"] = arguments
	}
	params.Name = from.tool.Name()
	params.Arguments, _ = json.Marshal(args) // they are strings
	session, _ := request.GetSession().(*sdk.ServerSession)
	c := s.newCall(ctx, &sdk.CallToolRequest{Session: session, Extra: request.GetExtra(), ID: request.GetID(), Params: params}, swap)
	c.from = from
	return c.serve(ctx)
}

// replyAsFeature gives a call's result as the resource or the prompt that was asked for.
func (c *call) replyAsFeature() (sdk.Result, error) {
	if c.next.String() != "" {
		c.told().Forget() // there is no place for the note, so the next call of a tool must say it all
	}
	if c.err != nil {
		wire := &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: c.err.Error()}
		if refusal, ok := errors.AsType[*relay.Refusal](c.err); ok && c.passedGate() {
			wire.Code = refusal.Code
			if !c.server.guards(c.from.backend.Name) {
				wire.Data = json.RawMessage(refusal.Data)
			}
		} else if c.passedGate() {
			wire.Code = jsonrpc.CodeInternalError
		}
		return nil, wire
	}
	// A result with hidden fields, or one that was recorded, has only its text.
	blocks, rest := c.content(), jsonv.Value("")
	whole, isWhole := c.result.Value.(*via.Result)
	if isWhole {
		blocks, rest = slices.Collect(whole.Content.Items()), whole.Meta
	}
	if sibling.Row(c.from.tool).Via.Method == table.GetPrompt {
		c.qualifyLinks(blocks)
		roles := slices.Collect(rest.Field("roles").Items())
		for i, block := range blocks {
			roles = append(roles, `"user"`)
			blocks[i] = rawjson.Object("role", roles[i], "content", block)
		}
		return c.wholeResult(rawjson.Object("description", rest.Field("description"), "messages", jsonv.List(blocks...))), nil
	}
	for i, block := range blocks {
		contents := block.Field("resource")
		if !isWhole {
			contents = rawjson.Object("uri", jsonv.Value(c.request.Args).Field("uri"), "text", block.Field("text"))
		}
		blocks[i] = c.from.qualify(contents, "uri")
	}
	return c.uncached(rawjson.Object("contents", jsonv.List(blocks...))), nil
}

// refusalForClient returns a server's refusal as an error of the protocol, if it is one that the client acts on: the
// client lacks a capability, or its user must first open some URLs. The model gets any other as text.
func (c *call) refusalForClient() error {
	if c.err == nil || !c.passedGate() {
		return nil
	}
	refusal, ok := errors.AsType[*relay.Refusal](c.err)
	backend := c.backend()
	if !ok || backend == nil {
		return nil
	}
	if refusal.Code == sdk.CodeMissingRequiredClientCapabilities && !c.profile.Older && !c.server.guards(backend.Name) {
		return mcplines.WireError(refusal)
	}
	var data struct{ Elicitations []jsonv.Value }
	takesURLs := c.profile.Older && c.profile.Can&relay.URLs != 0
	if refusal.Code != sdk.CodeURLElicitationRequired || !takesURLs || json.Unmarshal([]byte(refusal.Data), &data) != nil {
		return nil //nolint:nilerr // the client then gets the refusal as text
	}
	var asked []jsonv.Value
	for _, elicitation := range data.Elicitations {
		if elicitation.Kind() == jsonv.ObjectKind {
			asked = append(asked, c.attribute(backend.Name, elicitation))
		}
	}
	return mcplines.WireError(&relay.Refusal{Code: refusal.Code, Message: refusal.Message, Data: rawjson.Object("elicitations", jsonv.List(asked...))})
}

// wholeResult returns a result that asks for no round trip.
func (g *guest) wholeResult(result jsonv.Value) *rawResult {
	if isSessionless(g.meta) {
		result = withMember(result, "resultType", `"complete"`)
	}
	return &rawResult{text: result}
}

// uncached also tells the client not to keep it, since the gate may judge the same request otherwise next time.
func (g *guest) uncached(result jsonv.Value) *rawResult {
	if isSessionless(g.meta) {
		result = rawjson.Concat(result, `{"ttlMs":0,"cacheScope":"private"}`)
	}
	return g.wholeResult(result)
}

// isUnjudged reports whether a source may be asked for data that no rule sees.
func (s *Server) isUnjudged(from *source) bool {
	return from.closed == nil && !s.guards(from.backend.Name)
}

// askServer makes a request that meets no gate. It counts against the limit on calls.
func (g *guest) askServer(from *source, request func(context.Context, relay.Server) error) error {
	server, err := g.reach(from.tool)
	if err != nil {
		return err
	}
	if err := g.host.reserveSlot(); err != nil {
		return err
	}
	defer g.host.releaseSlot()
	ctx, cancel := context.WithTimeoutCause(g.context(), askTimeout, fmt.Errorf("it gave no answer in %v", askTimeout))
	defer cancel()
	defer context.AfterFunc(g.host.life, cancel)()
	if err := request(ctx, server); err != nil {
		return fmt.Errorf("server %s: %w", from.backend.Name, err)
	}
	return nil
}

// list joins the lists of all the sources in one page. It fails only if they all do. Key names an item.
func (g *guest) list(method, field string, list sources, key string) (sdk.Result, error) {
	g.hearOfLists()
	list = slices.DeleteFunc(slices.Clone(list), func(from *source) bool {
		// Templates and prompts are declarations, as tools are. The names of resources are data.
		return from.closed != nil || method == relay.ListResources && !g.host.isUnjudged(from)
	})
	lists, failures := make([][]jsonv.Value, len(list)), make([]error, len(list))
	var asking sync.WaitGroup
	for i, from := range list {
		asking.Go(func() {
			failures[i] = g.askServer(from, func(ctx context.Context, server relay.Server) (err error) {
				lists[i], err = server.List(ctx, method)
				return err
			})
		})
	}
	asking.Wait()
	var items []jsonv.Value
	for i, from := range list {
		for _, item := range lists[i] {
			if item.Kind() == jsonv.ObjectKind && item.Field(key).Kind() == jsonv.StringKind { // a client would drop the whole list
				items = append(items, from.qualify(item, key))
			}
		}
	}
	if err := errors.Join(failures...); err != nil {
		if items == nil && !slices.Contains(failures, nil) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
		}
		g.host.config.Logger.Warn("a list is incomplete", "method", method, "error", err)
	}
	return g.uncached(rawjson.Object(jsonv.Value(field), jsonv.List(items...))), nil
}

func (g *guest) complete(params sdk.CompleteParams) (sdk.Result, error) {
	if params.Ref == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "a completion needs a ref"}
	}
	ref := *params.Ref
	list, name := g.host.upstreams.prompts, &ref.Name
	if ref.Type == "ref/resource" {
		list, name = g.host.upstreams.resources, &ref.URI
	}
	from, own, err := list.find(*name)
	if err != nil {
		return nil, err
	}
	*name, params.Ref, params.Meta = own, &ref, nil
	request, err := json.Marshal(params)
	var result jsonv.Value
	if err == nil && g.host.isUnjudged(from) {
		err = g.askServer(from, func(ctx context.Context, server relay.Server) (err error) {
			result, err = server.Complete(ctx, jsonv.Value(request))
			return err
		})
	}
	if err != nil {
		return nil, mcplines.WireError(err)
	}
	return g.wholeResult(rawjson.Object("completion", cmp.Or(result.Field("completion"), `{"values":[]}`))), nil
}
