package importer

import (
	"errors"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
)

// resolveOperation returns an operation in one form, whatever the version and the layout of its document. It has its
// path's parameters among its own, and the only references that a call depends on are those in its schemas.
func (api *openAPI) resolveOperation(item, node *document.Node) (*document.Node, error) {
	r := resolving{openAPI: api}
	parameters := document.NewObject()
	for _, holder := range []*document.Node{item, node} {
		list := r.follow(holder.Get("parameters"))
		if list.Given() && !list.IsList() && (list.Len() > 0 || !list.IsObject()) {
			return nil, errors.New("its parameters are not a list")
		}
		for _, parameter := range list.Items() {
			parameter = r.withContent(parameter)
			parameters.Set(parameter.Get("in").Text()+" "+parameter.Get("name").Text(), parameter)
		}
	}
	var list []*document.Node
	for _, parameter := range parameters.Members() {
		list = append(list, parameter)
	}
	responses := document.NewObject()
	for status, response := range successes(r.follow(node.Get("responses"))).Members() {
		responses.Set(status, r.withContent(response))
	}
	node = node.With("parameters", document.NewList(list...)).With("responses", responses)
	if body := node.Get("requestBody"); body != nil {
		node.Set("requestBody", r.withContent(body))
	}
	if r.err == nil && api.swagger != nil {
		node = api.swagger.upgradeOperation(node)
	}
	return node, r.err
}

// successes keeps the responses that describe a call which succeeded.
func successes(responses *document.Node) *document.Node {
	kept := document.NewObject()
	for status, response := range responses.Members() {
		if strings.HasPrefix(status, "2") || status == "default" && responses.Len() == 1 {
			kept.Set(status, response)
		}
	}
	return kept
}

// resolving follows references, and keeps the first error.
type resolving struct {
	*openAPI
	err error
}

func (r *resolving) follow(node *document.Node) *document.Node {
	if r.err != nil {
		return nil
	}
	node, r.err = r.schemas.Resolve(node)
	return node
}

// withContent resolves a parameter, a body or a response, and each of its media types.
func (r *resolving) withContent(node *document.Node) *document.Node {
	node = r.follow(node)
	if node.Get("content") == nil {
		return node
	}
	content := document.NewObject()
	for media, entry := range r.follow(node.Get("content")).Members() {
		content.Set(media, r.follow(entry))
	}
	return node.With("content", content)
}
