package typer

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// resolver follows references within one document. It never opens another.
type resolver struct {
	root      *document.Node
	refsAlone bool // drafts 4 to 7 and OpenAPI 3.0 ignore the keywords beside a $ref
	idKeyword string

	// These are filled in when the first reference is met.
	resources map[string]*document.Node   // by absolute URI; an anchor's has its fragment
	bases     map[*document.Node]*url.URL // of each schema that has a reference
	targets   map[*document.Node]target
}

// target is where a reference leads.
type target struct {
	node *document.Node
	name string // of a definition; empty for another place
}

func newResolver(root *document.Node) *resolver {
	draft := root.Get("$schema").Text()
	r := &resolver{root: root, idKeyword: "$id"}
	r.refsAlone = strings.Contains(draft, "/draft-0") || strings.HasPrefix(root.Get("openapi").Text(), "3.0")
	if strings.Contains(draft, "/draft-04") {
		r.idKeyword = "id"
	}
	return r
}

// reference returns the address that a schema refers to, if any. A dynamic one is read where it is written.
func reference(schema *document.Node) *document.Node {
	ref := cmp.Or(schema.Get("$ref"), schema.Get("$dynamicRef"), schema.Get("$recursiveRef"))
	if !ref.Is(jsonv.StringKind) {
		return nil
	}
	return ref
}

func (r *resolver) resolve(schema *document.Node) (target, error) {
	if found, ok := r.targets[schema]; ok {
		return found, nil
	}
	rootBase := &url.URL{Scheme: "document", Path: "/"}
	if r.resources == nil {
		r.resources = map[string]*document.Node{rootBase.String(): r.root}
		r.bases, r.targets = map[*document.Node]*url.URL{}, map[*document.Node]target{}
		r.scan(r.root, rootBase)
	}
	ref := reference(schema).Text()
	address, fragment := locate(cmp.Or(r.bases[schema], rootBase), ref)
	found := target{node: r.resources[address.String()]}
	switch {
	case found.node == nil:
		return target{}, fmt.Errorf("the reference %q leads to another document, which is not fetched", withoutSecrets(ref))
	case fragment == "":
		found.name = strings.TrimSuffix(strings.Trim(path.Base(address.Path), "/."), ".json")
	case fragment[0] != '/':
		found = target{r.resources[address.String()+"#"+fragment], fragment}
	default:
		found.node = found.node.Pointer(fragment)
		parent, last := path.Split(fragment)
		if holder := path.Base(parent); holder == "$defs" || holder == "definitions" || holder == "schemas" {
			found.name = document.Unescape(last)
		}
	}
	if found.node == nil {
		return target{}, fmt.Errorf("the reference %q leads nowhere", ref)
	}
	r.targets[schema] = found
	return found, nil
}

func withoutSecrets(ref string) string {
	u, err := url.Parse(ref)
	if err != nil {
		return ref
	}
	u.User, u.RawQuery = nil, ""
	return u.String()
}

// locate splits a reference into an absolute address and a fragment, forgiving a "%" that was not escaped.
func locate(base *url.URL, ref string) (address *url.URL, fragment string) {
	relative, fragment, _ := strings.Cut(ref, "#")
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	if relative == "" {
		return base, fragment
	}
	address, err := base.Parse(relative)
	if err != nil {
		address = &url.URL{Opaque: relative}
	}
	return address, fragment
}

// scan records every $id and anchor, and the base address of every reference.
func (r *resolver) scan(node *document.Node, base *url.URL) {
	for _, item := range node.Items() {
		r.scan(item, base)
	}
	refers := reference(node) != nil
	if id := node.Get(r.idKeyword); id.Is(jsonv.StringKind) && (!refers || !r.refsAlone || node == r.root) {
		var anchor string
		base, anchor = locate(base, id.Text())
		if anchor != "" {
			r.resources[base.String()+"#"+anchor] = node
		} else if r.resources[base.String()] == nil {
			r.resources[base.String()] = node
		}
	}
	if refers {
		r.bases[node] = base
	}
	for key, value := range node.Members() {
		switch {
		case key == "$anchor" || key == "$dynamicAnchor":
			r.resources[base.String()+"#"+value.Text()] = node
		case key == "$defs" || key == "definitions" || key == "schemas" || roleOf(key) == schemaMap:
			for _, schema := range value.Members() {
				r.scan(schema, base)
			}
		case roleOf(key) == subschema || roleOf(key) == unknown:
			r.scan(value, base)
		}
	}
}
