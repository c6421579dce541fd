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

// resolver follows references within one document, and to other files if it is given a way to read them.
type resolver struct {
	root      *document.Node
	files     *document.Files // may be nil
	refsAlone bool            // drafts 4 to 7, Swagger and OpenAPI 3.0 ignore the keywords beside a $ref
	idKeyword string

	// These are filled in when the first reference is met.
	rootBase  *url.URL
	resources map[string]*document.Node   // by absolute URI; an anchor's has its fragment
	bases     map[*document.Node]*url.URL // of each schema that has a reference
	homes     map[*document.Node]*url.URL // the file of each reference that is not in the root's
	targets   map[*document.Node]target
	hops      int // references that pointers under way have passed through
}

// target is where a reference leads.
type target struct {
	node *document.Node
	name string // of a definition; empty for another place
}

func newResolver(root *document.Node) *resolver {
	draft := root.Get("$schema").Text()
	r := &resolver{root: root, idKeyword: "$id"}
	r.refsAlone = strings.Contains(draft, "/draft-0") || strings.HasPrefix(root.Get("openapi").Text(), "3.0") || root.Get("swagger") != nil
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

func (r *resolver) start() {
	r.rootBase = &url.URL{Scheme: "document", Path: "/"}
	if r.files != nil {
		// A file that refers back to the document names it without the query that fetched it.
		r.rootBase = new(*r.files.Base)
		r.rootBase.RawQuery, r.rootBase.Fragment = "", ""
	}
	r.resources = map[string]*document.Node{r.rootBase.String(): r.root}
	if self := r.root.Get("$self").Text(); self != "" {
		address, _ := locate(r.rootBase, self)
		r.resources[address.String()] = r.root
	}
	r.bases, r.homes = map[*document.Node]*url.URL{}, map[*document.Node]*url.URL{}
	r.targets = map[*document.Node]target{}
	r.scan(r.root, r.rootBase)
}

func (r *resolver) resolve(schema *document.Node) (target, error) {
	found, ok := r.targets[schema]
	if ok {
		return found, nil
	}
	found, err := r.find(schema, reference(schema).Text())
	if err == nil {
		r.targets[schema] = found
	}
	return found, err
}

// find follows a reference as if it were written in holder, which has one of its own.
func (r *resolver) find(holder *document.Node, ref string) (target, error) {
	if r.resources == nil {
		r.start()
	}
	home := cmp.Or(r.homes[holder], r.rootBase)
	address, fragment := locate(cmp.Or(r.bases[holder], home), ref)
	found := target{node: r.resources[address.String()]}
	var err error
	if found.node == nil {
		// An $id may give any address, but a file's neighbours are found by where it really is.
		address, _ = locate(home, ref)
		found.node, err = r.load(address)
	}
	switch {
	case err != nil:
		return target{}, fmt.Errorf("the reference %q %w", withoutSecrets(ref), err)
	case fragment == "":
		found.name = definitionName(address)
	case fragment[0] != '/':
		found = target{r.resources[address.String()+"#"+fragment], fragment}
	default:
		parent, last := path.Split(fragment)
		if holder := path.Base(parent); holder == "$defs" || holder == "definitions" || holder == "schemas" || holder == "/" && found.node != r.root {
			found.name = document.Unescape(last)
		}
		found.node, err = r.point(found.node, fragment)
		if err != nil {
			return target{}, err
		}
	}
	if found.node == nil {
		return target{}, fmt.Errorf("the reference %q leads nowhere", withoutSecrets(ref))
	}
	return found, nil
}

// definitionName names a schema that is a whole file.
func definitionName(address *url.URL) string {
	name := strings.Trim(path.Base(address.Path), "/.")
	for _, extension := range [...]string{".json", ".yaml", ".yml"} {
		name = strings.TrimSuffix(name, extension)
	}
	return name
}

// point follows a JSON Pointer, also through a reference that stands where the pointer expects a map of definitions.
func (r *resolver) point(node *document.Node, pointer string) (*document.Node, error) {
	if found := node.Pointer(pointer); found != nil {
		return found, nil
	}
	defer func(before int) { r.hops = before }(r.hops)
	for _, token := range strings.Split(pointer, "/")[1:] {
		for node.Pointer("/"+token) == nil && reference(node) != nil && r.hops < maxHops {
			r.hops++
			to, err := r.resolve(node)
			if err != nil {
				return nil, err
			}
			node = to.node
		}
		node = node.Pointer("/" + token)
	}
	return node, nil
}

func withoutSecrets(ref string) string {
	u, err := url.Parse(ref)
	if err != nil || u.User == nil && u.RawQuery == "" {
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
