package typer

import (
	"errors"
	"fmt"
	"net/url"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
)

// ReadFrom lets references lead to other files. It must be called before any is followed.
func (d *Document) ReadFrom(files *document.Files) { d.refs.files = files }

// load returns the root of another file. Its error completes a sentence about the reference.
func (r *resolver) load(address *url.URL) (*document.Node, error) {
	if root := r.resources[address.String()]; root != nil {
		return root, nil
	}
	if r.files == nil {
		return nil, errors.New("leads to another document, which is not fetched")
	}
	root, err := r.files.Load(address)
	if err != nil {
		return nil, fmt.Errorf("cannot be followed: %w", err)
	}
	r.resources[address.String()] = root
	r.markHome(root, address)
	r.scan(root, address)
	return root, nil
}

// markHome records the file of every reference. Unlike scan it passes over no key, since a file may hold anything
// under any name.
func (r *resolver) markHome(node *document.Node, file *url.URL) {
	if reference(node) != nil {
		r.homes[node] = file
	}
	for _, item := range node.Items() {
		r.markHome(item, file)
	}
	for _, member := range node.Members() {
		r.markHome(member, file)
	}
}

// Resolve returns what an OpenAPI reference object leads to, or the node itself if it is none.
func (d *Document) Resolve(node *document.Node) (*document.Node, error) {
	end, _, err := d.chase(node)
	return end, err
}

// Expand is Resolve for a path or an operation, where the keys beside a reference count too.
func (d *Document) Expand(node *document.Node) (*document.Node, error) {
	end, passed, err := d.chase(node)
	if err != nil {
		return nil, err
	}
	for i := len(passed) - 1; i >= 0; i-- {
		for key, value := range passed[i].Members() {
			if key != "$ref" {
				end = end.With(key, value)
			}
		}
	}
	return end, nil
}

// Lookup follows keys down from a node, and any reference on the way.
func (d *Document) Lookup(node *document.Node, keys ...string) (found *document.Node, err error) {
	for _, key := range keys {
		node, err = d.Resolve(node.Get(key))
		if err != nil {
			return nil, err
		}
	}
	return node, nil
}

// chase follows a chain of references to its end, and also returns the nodes that held them.
func (d *Document) chase(node *document.Node) (end *document.Node, passed []*document.Node, err error) {
	for reference(node) != nil {
		if len(passed) == maxDepth {
			return nil, nil, fmt.Errorf("the reference %q leads back to itself", withoutSecrets(reference(node).Text()))
		}
		to, err := d.refs.resolve(node)
		if err != nil {
			return nil, nil, err
		}
		node, passed = to.node, append(passed, node)
	}
	return node, passed, nil
}

// lost deals with a reference that cannot be followed. An API's tool fails, since its request could not be written.
// A listed tool only passes its arguments on, to a server that has the whole schema.
func (d *Document) lost(err error) {
	if !d.OpenAPI {
		d.Note("%v; any value is accepted in its place", err)
	} else if d.err == nil {
		d.err = err
	}
}

// inlineLists replaces a reference that stands for a schema's whole list of properties, values or alternatives.
// No specification allows that, but bundlers do, and so documents that are split into files have it.
func (d *Document) inlineLists(schema *document.Node) {
	for keyword, value := range schema.Members() {
		switch keyword {
		case "properties", "required", "enum", "allOf", "anyOf", "oneOf":
			if reference(value) == nil {
				continue
			}
			if list, err := d.Expand(value); err != nil {
				d.lost(err)
			} else {
				schema.Set(keyword, list)
			}
		}
	}
}
