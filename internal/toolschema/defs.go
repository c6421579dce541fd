package toolschema

import (
	"strconv"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// definition is a declared type that a schema uses, or a @schema, which may become an entry of $defs.
type definition struct {
	uses  int
	name  string // once it is in $defs
	text  []byte // nil while it is being printed
	depth int
	rule  jsonv.Value
}

// maxInlined bounds a schema without references, which doubles with each level of sharing, and has no end if a type
// holds itself.
const maxInlined = 64 << 10

func (w *writer) countUses(t *Type) {
	if t.Elem != nil {
		w.countUses(t.Elem)
	}
	for _, f := range t.Fields {
		w.countUses(f.Type)
	}
	for _, variant := range t.Variants {
		w.countUses(variant)
	}
	if t.Kind != Named {
		return
	}
	def := w.declared[t.Decl]
	if def == nil {
		if w.declared == nil {
			w.declared = map[*Decl]*definition{}
		}
		def = &definition{}
		w.declared[t.Decl] = def
		w.countUses(t.Decl.Type)
	}
	def.uses++
}

// inPlace reports whether a declared type is printed where it is used. A cycle always holds one that is not.
func (w *writer) inPlace(decl *Decl) bool {
	if !w.has(references) {
		w.impossible = w.impossible || len(w.Writer) > maxInlined
		return !w.impossible
	}
	return w.declared[decl].uses == 1 || isShort(decl)
}

// isShort reports whether a type costs about as little as a reference to it would.
func isShort(decl *Decl) bool {
	const maxSize = 64
	t := decl.Type
	size := len(decl.Doc) + len(t.Limits.Pattern) + len(t.Limits.Schema) + len(t.Value)
	for _, m := range t.Members {
		size += len(m.Name) + len(m.Doc) + 3
	}
	for _, variant := range t.Variants {
		size += len(variant.Value) + 1
	}
	return size <= maxSize && t.Kind != Named && t.Elem == nil && t.Fields == nil && (t.Kind != Union || isLiterals(t))
}

func (w *writer) reference(decl *Decl, s *site) {
	def := w.declared[decl]
	if def.name == "" {
		w.define(def, decl)
	}
	if def.text == nil && !w.has(recursion) {
		if name := jsonType(decl.Type.underlying()); name != "" && !s.orNull {
			w.typeName(name, false)
			if name == "array" {
				w.Member("items", "{}")
			}
		}
		s.notes = append(s.notes, "same schema as "+def.name)
		return
	}
	w.used.depth = max(w.used.depth, w.depth+def.depth)
	alone := s.doc == "" && s.fallback == "" && s.rules == nil
	if !s.orNull && (alone || w.has(refSiblings)) {
		w.ref(def)
		return
	}
	w.Key("anyOf")
	w.Open('[')
	w.Open('{')
	w.ref(def)
	w.Close('}')
	if s.orNull {
		w.Raw(`{"type":"null"}`)
	}
	w.Close(']')
}

func (w *writer) ref(def *definition) {
	w.Key("$ref")
	w.Text("#/$defs/" + def.name)
}

func (w *writer) define(def *definition, decl *Decl) {
	w.addDef(def, decl.Name)
	outer, depth, deepest := w.Writer, w.depth, w.used.depth
	w.Writer, w.depth, w.used.depth = nil, 0, 1
	w.schema(decl.Type, site{doc: decl.Doc})
	def.text, def.depth = w.Writer, w.used.depth
	w.Writer, w.depth, w.used.depth = outer, depth, deepest
}

// addDef names a definition. Types of two packages may share a name.
func (w *writer) addDef(def *definition, name string) {
	if w.defNames == nil {
		w.defNames = map[string]bool{}
	}
	def.name = name
	for n := 2; w.defNames[def.name]; n++ {
		def.name = name + strconv.Itoa(n)
	}
	w.defNames[def.name] = true
	w.defs = append(w.defs, def)
	w.used.characters += len(def.name)
}
