package naming

import (
	"encoding/binary"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Origin is what a declared type can be named after.
type Origin struct {
	Hint  string // a definition's name, or the field that holds the type
	Given bool   // the hint is a name that the author gave to this very type
}

// Walk calls visit for t and every type within it, and goes into each declaration that is not yet in seen.
func Walk(t *ir.Type, seen map[*ir.TypeDecl]bool, visit func(*ir.Type)) {
	if t == nil {
		return
	}
	visit(t)
	if t.Decl != nil && seen != nil && !seen[t.Decl] {
		seen[t.Decl] = true
		Walk(t.Decl.Type, seen, visit)
	}
	Walk(t.Elem, seen, visit)
	for _, field := range t.Fields {
		Walk(field.Type, seen, visit)
	}
	for _, variant := range t.Variants {
		Walk(variant, seen, visit)
	}
}

// Share makes the tools use one declaration wherever several say the same.
//
// Types may be recursive, so this is partition refinement: declarations start in one class if they read alike with
// the names in them blanked, and a class splits while its members refer to different classes.
func Share(tools []*ir.Tool, origins map[*ir.TypeDecl]Origin) {
	var uses []*ir.Type
	var decls []*ir.TypeDecl
	index, seen := map[*ir.TypeDecl]int{}, map[*ir.TypeDecl]bool{}
	collect := func(t *ir.Type) {
		if t.Decl == nil {
			return
		}
		uses = append(uses, t)
		if !seen[t.Decl] {
			index[t.Decl], decls = len(decls), append(decls, t.Decl)
		}
	}
	for _, tool := range tools {
		Walk(tool.Params, seen, collect)
		Walk(tool.Result, seen, collect)
	}

	refers := make([][]int, len(decls))
	class, count := classify(len(decls), func(key []byte, i int) []byte {
		decl := decls[i]
		// Two records that merely have the same fields are not the same thing, whereas two enums usually are.
		if origin := origins[decl]; origin.Given || decl.Type.Kind != ir.Enum {
			key = appendTexts(key, Fold(origin.Hint))
		}
		key = appendTexts(key, decl.Doc)
		Walk(decl.Type, nil, func(t *ir.Type) {
			key = appendShape(key, t)
			if t.Decl != nil {
				refers[i] = append(refers[i], index[t.Decl])
			}
		})
		return key
	})
	for before := 0; count > before && count < len(decls); {
		before = count
		class, count = classify(len(decls), func(key []byte, i int) []byte {
			key = binary.AppendUvarint(key, uint64(class[i]))
			for _, other := range refers[i] {
				key = binary.AppendUvarint(key, uint64(class[other]))
			}
			return key
		})
	}
	for _, use := range uses {
		use.Decl = decls[class[index[use.Decl]]]
	}
}

// classify gives each item the index of the first item with the same key.
func classify(items int, appendKey func(key []byte, i int) []byte) (class []int, count int) {
	class = make([]int, items)
	first := make(map[string]int, items)
	var key []byte
	for i := range class {
		key = appendKey(key[:0], i)
		var ok bool
		class[i], ok = first[string(key)]
		if !ok {
			class[i], first[string(key)] = i, i
		}
	}
	return class, len(first)
}

// appendShape describes one node of a type, without the types within it.
func appendShape(key []byte, t *ir.Type) []byte {
	l := t.Limits
	for _, n := range [...]int{int(t.Kind), len(t.Fields), len(t.Members), len(t.Variants), l.MinLen, l.MaxLen} {
		key = binary.AppendUvarint(key, uint64(n))
	}
	key = appendTexts(key, strconv.FormatBool(t.Open), strconv.FormatBool(t.Open && t.Extensible), strconv.FormatBool(l.HasMaxLen), string(t.Value),
		string(l.Min), string(l.Max), string(l.Above), string(l.Below), l.Pattern, l.Format, string(l.Schema))
	for _, f := range t.Fields {
		key = appendTexts(key, f.Outside, f.Doc, string(f.Default), strconv.FormatBool(f.Optional))
	}
	for _, m := range t.Members {
		key = appendTexts(key, m.Outside, m.Doc)
	}
	return key
}

func appendTexts(key []byte, texts ...string) []byte {
	for _, text := range texts {
		key = append(binary.AppendUvarint(key, uint64(len(text))), text...)
	}
	return key
}
