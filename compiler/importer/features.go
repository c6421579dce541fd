package importer

import (
	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// addFeatures records what an MCP server offers beside tools, if the list comes with the server's handshake.
// Resources and prompts get a tool each, so that trees and rules can name them.
func (c *catalog) addFeatures(server *table.Backend, handshake *document.Node) {
	server.Instructions = handshake.Get("instructions").Text()
	for _, feature := range [...]struct{ capability, method, name, doc string }{
		{"resources", table.ReadResource, "read_" + server.Name + "_resource", "Reads a resource of " + server.Name + " by its URI."},
		{"prompts", table.GetPrompt, "get_" + server.Name + "_prompt", "Fills in a prompt of " + server.Name + "."},
	} {
		if !handshake.Get("capabilities").Get(feature.capability).IsObject() {
			continue
		}
		c.add(feature.name, func() (*ir.Tool, error) {
			via := &table.Via{Backend: server, Method: feature.method}
			return &ir.Tool{Outside: feature.name, Doc: feature.doc, Params: ir.FeatureParams(feature.method), ReadOnly: true, Via: via}, nil
		})
	}
}

// otherHints returns the annotations that the tool's own clauses do not already say, or "" if there are none.
func otherHints(tool *ir.Tool, hints *document.Node) jsonv.Value {
	said := map[string]bool{"readOnlyHint": tool.ReadOnly, "idempotentHint": tool.Idempotent, "destructiveHint": tool.Destructive}
	var others []jsonv.Member
	for key, value := range hints.Members() {
		if !said[key] && value.Given() {
			others = append(others, jsonv.Member{Key: key, Value: value.JSON()})
		}
	}
	if others == nil {
		return ""
	}
	return jsonv.Object(others...)
}
