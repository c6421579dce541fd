package typer

import (
	"encoding/binary"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
)

// part is one of the schemas that a value must meet, less the keywords that are already dealt with.
type part struct {
	node *document.Node
	done progress
}

type progress uint8

const (
	spread progress = 1 << iota // $ref and allOf
	anyOfDone
	oneOfDone
)

// get returns a keyword. Null counts as absent, since generators write it for a keyword that was not set.
func (p part) get(keyword string) *document.Node {
	value := p.node.Get(keyword)
	if !value.Given() && keyword != "const" ||
		keyword == "anyOf" && p.done&anyOfDone != 0 || keyword == "oneOf" && p.done&oneOfDone != 0 {
		return nil
	}
	return value
}

// nullable reads OpenAPI's way of adding null, and Swagger's.
func (p part) nullable() bool { return p.get("nullable").IsTrue() || p.get("x-nullable").IsTrue() }

// constraints counts the keywords that still bear on values.
func (p part) constraints() (n int) {
	if p.node.IsFalse() {
		return 1
	}
	for keyword := range p.node.Members() {
		if roleOf(keyword) >= assertion && keyword != "allOf" && p.get(keyword) != nil {
			n++
		}
	}
	return n
}

// types returns the values of the type keyword.
func (p part) types() []*document.Node {
	t := p.get("type")
	if t == nil || t.IsList() {
		return t.Items()
	}
	return []*document.Node{t}
}

func (p part) kinds() (set kinds) {
	if p.node.IsFalse() {
		return 0
	}
	names := p.types()
	if len(names) == 0 {
		return anything
	}
	for _, name := range names {
		named, _ := kindsNamed(typeName(name))
		set |= named
	}
	return set
}

// typeName reads a bare null, as YAML's users write it, as "null".
func typeName(name *document.Node) string {
	if !name.Given() {
		return "null"
	}
	return strings.ToLower(strings.TrimSpace(name.Text()))
}

func kindsOf(parts []part) kinds {
	set := anything
	for _, p := range parts {
		set &= p.kinds()
	}
	return set
}

// conjunction is a list of schemas with $ref and allOf spread out.
type conjunction struct {
	parts    []part // those that bear on values
	nullable bool   // OpenAPI's way of adding null
	whole    target // the definition that all the parts come from, if there is one
}

type flattener struct {
	*Document
	conjunction
	seen map[*document.Node]bool
	refs []refSpan // inner ones first
}

// refSpan is the run of parts that one reference gave.
type refSpan struct {
	target
	start, end int
}

func (d *Document) flatten(parts []part) conjunction {
	f := flattener{Document: d, seen: map[*document.Node]bool{}}
	f.nullable = f.visitAll(parts)

	// A bare `type` that the rest implies would hide that the rest is one definition.
	first, last, count := len(f.parts), -1, 0
	for i, p := range f.parts {
		if len(f.parts) > 1 && p.constraints() == 1 && p.get("type") != nil && d.spend(len(f.parts)/16) &&
			kindsOf(f.parts[:count])&kindsOf(f.parts[i+1:])&^p.kinds() == 0 {
			continue
		}
		first, last = min(first, i), i
		f.parts[count] = p
		count++
	}
	f.parts = f.parts[:count]
	if i := slices.IndexFunc(f.refs, func(r refSpan) bool { return r.start <= first && last < r.end }); i >= 0 {
		f.whole = f.refs[i].target
	}
	return f.conjunction
}

// visitAll reports whether some of the parts are nullable, and the others leave the type to them.
func (f *flattener) visitAll(parts []part) bool {
	nullable, refused := false, false
	for _, p := range parts {
		start := len(f.parts)
		if f.visit(p) {
			nullable = true
		} else if kindsOf(f.parts[start:])&nulls == 0 {
			refused = true
		}
	}
	return nullable && !refused
}

func (f *flattener) visit(p part) (nullable bool) {
	f.depth++
	defer func() { f.depth-- }()
	if f.seen[p.node] || !f.spend(1) {
		return false
	}
	f.seen[p.node] = true
	if p.done&spread != 0 {
		f.keep(p)
		return false
	}
	f.noteUnknown(p)
	if f.OpenAPI {
		f.inlineLists(p.node)
	}
	if reference(p.node) != nil {
		nullable = f.follow(p.node)
		if f.refsIgnoreSiblings(p.node) {
			return nullable || p.nullable()
		}
	}
	nullable = f.visitAll(partsOf(p.get("allOf").Items())) || nullable
	f.keep(part{p.node, spread})
	return nullable && p.kinds()&nulls != 0 || p.nullable()
}

// refsIgnoreSiblings spares the root, where generators put a $ref beside keywords that they do mean.
func (d *Document) refsIgnoreSiblings(schema *document.Node) bool {
	return d.refs.refsAlone && schema != d.refs.root && reference(schema) != nil
}

func (f *flattener) keep(p part) {
	if p.constraints() > 0 {
		f.parts = append(f.parts, p)
	}
}

func (f *flattener) follow(schema *document.Node) (nullable bool) {
	to, err := f.Document.refs.resolve(schema)
	if err != nil {
		f.lost(err)
		return false
	}
	if schema.Get("$ref") == nil {
		f.Note("the dynamic reference %q is read as a plain one", reference(schema).Text())
	}
	if f.OpenAPI && reference(to.node) != nil {
		if _, err := f.Resolve(schema); err != nil {
			f.lost(err) // a ring of references, with no schema in it
		}
	}
	start := len(f.parts)
	nullable = f.visit(part{node: to.node})
	f.refs = append(f.refs, refSpan{to, start, len(f.parts)})
	return nullable
}

func (d *Document) noteUnknown(p part) {
	if p.node.Given() && !p.node.IsObject() && !p.node.IsTrue() && !p.node.IsFalse() {
		d.Note("%s is not a schema; any value is accepted in its place", p.node.JSON().Brief())
	}
	for keyword := range p.node.Members() {
		if roleOf(keyword) == unknown {
			d.Ignored(keyword)
		}
	}
	for _, name := range p.types() {
		if _, standard := kindsNamed(typeName(name)); standard == "" && typeName(name) != "any" {
			d.Note("%s is not a type of JSON Schema; any value is accepted in its place", name.JSON().Brief())
		}
	}
}

// key is the same for the same parts in any order.
func (d *Document) key(parts []part) string {
	codes := make([]uint64, len(parts))
	for i, p := range parts {
		id, ok := d.ids[p.node]
		if !ok {
			id = len(d.ids)
			d.ids[p.node] = id
		}
		codes[i] = uint64(id)<<8 | uint64(p.done)
	}
	slices.Sort(codes)
	var key []byte
	for _, code := range codes {
		key = binary.AppendUvarint(key, code)
	}
	return string(key)
}

func partsOf(nodes []*document.Node) []part {
	parts := make([]part, len(nodes))
	for i, node := range nodes {
		parts[i].node = node
	}
	return parts
}
