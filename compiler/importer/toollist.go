package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// toolsIn finds the list in a bare array, a tools/list result, a JSON-RPC response or a request to a provider.
func toolsIn(root *document.Node) *document.Node {
	for _, list := range []*document.Node{root, root.Get("tools"), root.Get("result").Get("tools"), root.Get("functions")} {
		if list.IsList() {
			return list
		}
	}
	if root.Get("function").IsObject() || root.Get("name") != nil && inputSchema(root) != nil {
		return document.NewList(root)
	}
	return nil
}

func inputSchema(tool *document.Node) *document.Node {
	for _, key := range [...]string{"inputSchema", "input_schema", "parameters"} {
		if schema := tool.Get(key); schema.Given() {
			return schema
		}
	}
	return nil
}

func isRPCError(root *document.Node) bool {
	return root.Get("jsonrpc") != nil && root.Get("error").Given()
}

func isToolList(root *document.Node) bool {
	list := toolsIn(root)
	return isRPCError(root) || list != nil && (list.Len() == 0 || slices.ContainsFunc(list.Items(), (*document.Node).IsObject))
}

// readToolList reads the tools of MCP, OpenAI and Anthropic, which differ only in a few keys.
func readToolList(c *catalog, root *document.Node) error {
	list := toolsIn(root)
	if list == nil {
		return fmt.Errorf("the document is a JSON-RPC error: %s", root.Get("error").JSON().Brief())
	}
	if cmp.Or(root.Get("nextCursor"), root.Get("result").Get("nextCursor")).Given() {
		c.note("the list has a nextCursor, so it is one page of several; import from the server to get them all")
	}
	server := c.server()
	for i, entry := range list.Items() {
		entries := []*document.Node{entry}
		if entry.Get("type").Text() == "namespace" {
			entries = entry.Get("tools").Items()
			c.note("the tools of the namespace %s are imported without it", entry.Get("name").Text())
		}
		for _, entry := range entries {
			if function := entry.Get("function"); function.IsObject() {
				entry = function
			}
			subject := cmp.Or(entry.Get("name").Text(), fmt.Sprintf("tool %d", i+1))
			if !c.picker.wants(subject, distinctTexts(entry.Get("tags"))...) {
				continue
			}
			if tool := c.add(subject, func() (*ir.Tool, error) { return c.listedTool(entry) }); tool != nil && server != nil {
				tool.Via = &table.Via{Backend: server}
			}
		}
	}
	if server != nil {
		c.addFeatures(server, root)
	}
	return nil
}

// server returns the MCP server that the tools call, or nil if handlers do their work.
func (c *catalog) server() *table.Backend {
	if c.Server == nil && c.Via == "" {
		return nil
	}
	server := table.Backend{URL: table.Setting{{Env: envName(c.Via, "url")}}}
	if c.Server != nil {
		server = *c.Server
	}
	server.Name = cmp.Or(c.Via, c.Name)
	c.backends = append(c.backends, &server)
	return &server
}

func (c *catalog) listedTool(entry *document.Node) (*ir.Tool, error) {
	schema, kind := inputSchema(entry), entry.Get("type").Text()
	switch {
	case schema == nil && kind != "" && kind != "function":
		return nil, fmt.Errorf("a tool of type %q has no schema of its arguments", kind)
	case !entry.Get("name").Is(jsonv.StringKind) || entry.Get("name").Text() == "":
		return nil, errors.New("it has no name")
	case schema != nil && !schema.IsObject() && !schema.IsTrue():
		return nil, fmt.Errorf("its input schema is %s, not an object", schema.JSON().Brief())
	}
	tool := &ir.Tool{Outside: entry.Get("name").Text()}
	c.describeListed(tool, entry)
	var err error
	tool.Params, err = c.typer.Document(schema).Params(schema)
	if err != nil {
		return nil, err
	}
	if output := cmp.Or(entry.Get("outputSchema"), entry.Get("output_schema")); output.IsObject() {
		tool.Result, err = c.typer.Document(output).Type(output, "output")
		tool.Loose = true
		if err != nil {
			return nil, err
		}
	}
	return tool, nil
}

func (c *catalog) describeListed(tool *ir.Tool, entry *document.Node) {
	hints := entry.Get("annotations")
	title := cmp.Or(entry.Get("title").Text(), hints.Get("title").Text())
	tool.Doc = cmp.Or(entry.Get("description").Text(), inputSchema(entry).Get("description").Text(), title)
	tool.Title = entry.Get("title").Text()
	// In MCP, the other two hints mean something only for a tool that is not read-only.
	tool.ReadOnly = hints.Get("readOnlyHint").IsTrue()
	tool.Idempotent = hints.Get("idempotentHint").IsTrue() && !tool.ReadOnly
	// The default of destructiveHint is true. But a server that gives no annotations has not left it so on purpose.
	annotated := hints.IsObject() && hints.Len() > 0
	tool.Destructive = annotated && !hints.Get("destructiveHint").IsFalse() && !tool.ReadOnly
	if isMCP := c.Server != nil || c.Via != "" || entry.Get("inputSchema") != nil; isMCP && !annotated {
		c.unannotated = append(c.unannotated, tool)
	}
	tool.Tags = distinctTexts(entry.Get("tags"))

	for key := range entry.Members() {
		switch key {
		case "name", "title", "description", "type", "tags", "annotations",
			"inputSchema", "input_schema", "parameters", "outputSchema", "output_schema":
		default:
			c.ignore(key)
		}
	}
	tool.Annotations = otherHints(tool, hints)
}

// distinctTexts returns the distinct strings of a list that are not blank.
func distinctTexts(list *document.Node) (found []string) {
	for _, item := range list.Items() {
		if text := strings.TrimSpace(item.Text()); text != "" {
			found = append(found, text)
		}
	}
	return distinct.Values(found)
}
