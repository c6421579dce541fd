package mcp

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via"
)

// This file says what the servers behind the gateway offer beside tools. It goes by the source, and starts none.

// upstreams are a program's MCP servers.
type upstreams struct {
	all          []runtime.Tool // one tool of each
	resources    sources
	prompts      sources
	instructions string
	guarded      func() map[string]bool // by name, those whose data rules restrict or depend on
}

// source is a server's resources or its prompts, which are reached through a tool of the tree.
type source struct {
	tool    runtime.Tool
	backend *table.Backend
	// prefix goes before its URIs or names where there are several sources. A prefix only for those that collide would
	// depend on which servers were up, and could send a request to the wrong one.
	prefix string
	closed error
}

type sources []*source

func (s *Server) findUpstreams() *upstreams {
	program := (*table.Program)(s.program)
	u := &upstreams{guarded: sync.OnceValue(func() map[string]bool { return relay.Guarded(program) })}
	seen := map[*table.Backend]bool{}
	for i := range program.Tools {
		if via := program.Tools[i].Via; via != nil && !via.Backend.API && !seen[via.Backend] {
			seen[via.Backend] = true
			if tool, ok := s.program.Tool(program.Tools[i].Name); ok {
				u.all = append(u.all, tool)
			}
		}
	}
	if len(seen) == 0 {
		return u
	}
	for tool := range s.tree.Tools() {
		row := sibling.Row(tool)
		if row.Via == nil {
			continue
		}
		backend := row.Via.Backend
		if seen[backend] && backend.Instructions != "" {
			u.instructions = texts.Paragraphs(u.instructions, "The server "+backend.Name+" says of its tools:\n"+backend.Instructions)
		}
		seen[backend] = false
		switch row.Via.Method {
		case table.ReadResource:
			// A URI's scheme has no underscores, and clients may put it in lower case.
			u.resources.add(tool, "via."+strings.ToLower(strings.ReplaceAll(backend.Name, "_", "-")), "+")
		case table.GetPrompt:
			u.prompts.add(tool, backend.Name, ".")
		}
	}
	for _, list := range []sources{u.resources, u.prompts} {
		for _, from := range list {
			if len(list) == 1 {
				from.prefix = ""
			}
			from.closed = relay.CheckOpen(program, sibling.Row(from.tool))
			if from.closed != nil {
				s.config.Logger.Warn(from.closed.Error())
			}
		}
	}
	return u
}

// guards reports whether rules guard a server. What began before a reload goes by both the old rules and the new.
func (s *Server) guards(server string) bool {
	return s.upstreams.guarded()[server] || s.current.Load().upstreams.guarded()[server]
}

// add takes the first tool for each server. Servers of different packages may have one name.
func (list *sources) add(tool runtime.Tool, name, separator string) {
	backend := sibling.Row(tool).Via.Backend
	if list.of(backend) != nil {
		return
	}
	prefix := name + separator
	for n := 2; slices.ContainsFunc(*list, func(other *source) bool { return other.prefix == prefix }); n++ {
		prefix = fmt.Sprint(name, "-", n, separator)
	}
	*list = append(*list, &source{tool: tool, backend: backend, prefix: prefix})
}

func (list sources) of(backend *table.Backend) *source {
	if i := slices.IndexFunc(list, func(from *source) bool { return from.backend == backend }); i >= 0 {
		return list[i]
	}
	return nil
}

// find returns the source of a URI or of a prompt's name, and what that is called there.
func (list sources) find(name string) (*source, string, error) {
	var prefixes []string
	for _, from := range list {
		if own, ok := strings.CutPrefix(name, from.prefix); ok {
			return from, own, nil
		}
		prefixes = append(prefixes, from.prefix)
	}
	text := "there is no " + jsonv.Text(name).Brief() + " here"
	if len(list) > 0 {
		text += ": it must begin with the prefix of its server, which is one of " + strings.Join(prefixes, " ")
	}
	return nil, "", &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: text}
}

// qualify puts the source's prefix before one member of an object.
func (from *source) qualify(object jsonv.Value, key string) jsonv.Value {
	if from.prefix == "" || object.Kind() != jsonv.ObjectKind || object.Field(key).Kind() != jsonv.StringKind {
		return object
	}
	return withMember(object, key, jsonv.Text(from.prefix+object.Field(key).Text()))
}

// qualifyLinks gives the links among a result's blocks the URIs by which a client can read them.
func (c *call) qualifyLinks(blocks []jsonv.Value) {
	from := c.resourcesOfTool()
	if from == nil {
		return
	}
	for i, block := range blocks {
		if block.Kind() == jsonv.ObjectKind && block.Field("type") == `"resource_link"` {
			blocks[i] = from.qualify(block, "uri")
		}
	}
}

// unqualify lets a model follow such a link with the server's own tool. Rules see the URI as the server does.
func (c *call) unqualify() {
	from := c.resourcesOfTool()
	if from == nil || c.from != nil {
		return
	}
	args, err := jsonv.Parse(c.request.Args)
	if tool, _ := c.server.program.Tool(c.request.Name); tool != from.tool || err != nil || args.Kind() != jsonv.ObjectKind {
		return
	}
	if uri, ok := strings.CutPrefix(args.Field("uri").Plain(), from.prefix); ok {
		c.request.Args = []byte(withMember(args, "uri", jsonv.Text(uri)))
	}
}

// resourcesOfTool returns the resources of the called tool's server, if their URIs have a prefix.
func (c *call) resourcesOfTool() *source {
	resources := c.server.upstreams.resources
	if len(resources) < 2 {
		return nil
	}
	return resources.of(c.backend())
}

// backend returns what runs the called tool, or nil.
func (c *call) backend() *table.Backend {
	if tool, ok := c.server.program.Tool(c.request.Name); ok && sibling.Row(tool).Via != nil {
		return sibling.Row(tool).Via.Backend
	}
	return nil
}

// reach returns the server that runs a tool.
func (g *guest) reach(tool runtime.Tool) (relay.Server, error) {
	for _, runner := range [...]any{g.host.handlers, g.host.program.Backends} {
		if backends, ok := runner.(*via.Runner); ok {
			return backends.ServerOf(g.arrival, tool)
		}
	}
	return nil, errors.New("neither the handlers nor the program's Backends are a via.Runner")
}

// offerEverything lets the SDK take any subscription. What a client is told and granted depends on the program.
func offerEverything(options *sdk.ServerOptions) {
	options.Capabilities.Resources = &sdk.ResourceCapabilities{ListChanged: true, Subscribe: true}
	options.Capabilities.Prompts = &sdk.PromptCapabilities{ListChanged: true}
	options.SubscribeHandler = func(context.Context, *sdk.SubscribeRequest) error { return nil }
	options.UnsubscribeHandler = func(context.Context, *sdk.UnsubscribeRequest) error { return nil }
}

// narrow leaves in a handshake's capabilities what the program has.
func (u *upstreams) narrow(offers *sdk.ServerCapabilities) {
	if len(u.resources) == 0 {
		offers.Resources = nil
	}
	if len(u.prompts) == 0 {
		offers.Prompts = nil
	}
	if len(u.resources)+len(u.prompts) > 0 {
		offers.Completions = new(sdk.CompletionCapabilities)
	}
	if len(u.all) > 0 {
		offers.Logging = new(sdk.LoggingCapabilities)
	}
}
