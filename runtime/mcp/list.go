package mcp

import (
	"context"
	"strconv"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const (
	pageSize = 1000

	walkArgument   = "walk"
	reservedPrefix = "dendron_" // sets our names apart from a program's own
	walkSchema     = `{"type":"string","description":"The walk_... handle from the last result. Leave it out only to start a new task."}`
)

type toolList struct {
	sdk.ResultBase
	*sdk.Cacheable
	ResultType string               `json:"resultType,omitempty"`
	Tools      []runtime.Definition `json:"tools"`
	NextCursor string               `json:"nextCursor,omitempty"`
}

func (s *Server) listTools(ctx context.Context, request *sdk.ListToolsRequest, session *swapSession) (sdk.Result, error) {
	var tools []runtime.Definition
	var err error
	if session == nil {
		tools = s.faceFor(request.Extra, request.Params != nil && isSessionless(request.Params.Meta)).tools()
	} else if tools, err = session.tools(ctx, s, request); err != nil {
		return nil, err
	}
	first := 0
	if request.Params != nil && request.Params.Cursor != "" {
		first, err = strconv.Atoi(request.Params.Cursor)
		if err != nil || first < 0 || first > len(tools) {
			return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "this server gave no such cursor"}
		}
	}
	list := &toolList{Tools: tools[first:]}
	if len(list.Tools) > pageSize {
		list.Tools, list.NextCursor = list.Tools[:pageSize], strconv.Itoa(first+pageSize)
	}
	if request.Params != nil && isSessionless(request.Params.Meta) {
		list.ResultType, list.Cacheable = "complete", &sdk.Cacheable{CacheScope: "private"}
	}
	return list, nil
}

// isSessionless looks at the version in the request, since an older client may name any version in its handshake.
func isSessionless(meta sdk.Meta) bool {
	version, _ := meta[sdk.MetaKeyProtocolVersion].(string)
	return version >= sessionless
}

// declare adds what the gateway needs to the compiler's definitions.
func (s *Server) declare(tools []runtime.Definition, inSession bool) []runtime.Definition {
	if s.hasCallReadonly {
		tools = append(tools, s.callReadonlyDefinition())
	}
	declared := make([]runtime.Definition, 0, len(tools)+2)
	for _, tool := range tools {
		definition := jsonv.Value(tool)
		if s.config.Tree != "" && !inSession {
			schema := definition.Field("inputSchema")
			properties := withMember(schema.Field("properties"), handleArgument(definition), walkSchema)
			definition = withMember(definition, "inputSchema", withMember(schema, "properties", properties))
		}
		if s.config.TextOnly {
			definition = withMember(definition, "outputSchema", "")
		}
		declared = append(declared, runtime.Definition(definition))
	}
	if s.config.Tree != "" && inSession {
		declared = append(declared, s.ownDefinition(startOverTool, startOverDefinition))
	}
	if s.config.MaxResult > 0 {
		declared = append(declared, s.ownDefinition(readResultTool, readResultDefinition))
	}
	return declared
}

// The tools that the gateway adds to a program's.
const (
	startOverTool    = "start_over"
	readResultTool   = "read_result"
	callReadonlyTool = "call_readonly_tool"
)

// ownName returns the name of a tool of the gateway's. If the program has one by the usual name, that keeps it.
func (s *Server) ownName(usual string) string {
	for name := usual; ; name = reservedPrefix + name {
		if _, taken := s.program.Tool(name); !taken {
			return name
		}
	}
}

// ownTool returns the usual name of the gateway's tool that a session calls by a name, or "" if there is none.
func (s *Server) ownTool(name, session string) string {
	is := func(usual string) bool { return strings.HasSuffix(name, usual) && name == s.ownName(usual) }
	switch {
	case s.offersStartOver(session) && is(startOverTool):
		return startOverTool
	case s.config.MaxResult > 0 && is(readResultTool):
		return readResultTool
	case s.hasCallReadonly && is(callReadonlyTool):
		return callReadonlyTool
	}
	return ""
}

func (s *Server) ownDefinition(usual string, rest jsonv.Value) runtime.Definition {
	return runtime.Definition(rawjson.Concat(rawjson.Object("name", jsonv.Text(s.ownName(usual))), rest))
}

// callReadonlyDefinition is call_tool for reads alone, so that a client can approve those for good, and not writes.
func (s *Server) callReadonlyDefinition() runtime.Definition {
	return s.ownDefinition(callReadonlyTool, rawjson.Object(
		"description", jsonv.Text("Calls a tool that is marked readonly. Prefer it for those."),
		"inputSchema", jsonv.Value(s.program.MetaDefinition(runtime.CallTool, runtime.MCP)).Field("inputSchema"),
		"annotations", `{"readOnlyHint":true}`))
}

func isReadonly(tool runtime.Tool) bool { return sibling.Row(tool).ReadOnly }

// handleArgument returns the name under which a tool takes the handle. Its own parameters keep theirs.
func handleArgument(definition jsonv.Value) string {
	name := walkArgument
	if strings.Contains(string(definition), `"`+walkArgument+`":`) {
		for properties := definition.Field("inputSchema").Field("properties"); properties.Field(name) != ""; {
			name = reservedPrefix + name
		}
	}
	return name
}

// withMember sets a key of an object, in its place if it is there. An empty value removes it.
func withMember(object jsonv.Value, key string, value jsonv.Value) jsonv.Value {
	members := make([]jsonv.Member, 0, 8)
	for k, v := range object.Members() {
		if k == key {
			v, value = value, ""
		}
		members = append(members, jsonv.Member{Key: k, Value: v})
	}
	return jsonv.Object(append(members, jsonv.Member{Key: key, Value: value})...)
}
