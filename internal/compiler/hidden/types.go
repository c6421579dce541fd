package hidden

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
)

// This file makes the types of values that hidden fields have been taken out of. Paths are as in table.Clause, and are
// followed as the gate follows them.

// Without returns a type that does not have the fields at some paths. It returns t itself if that has none of them.
func Without(t *ir.Type, paths [][]string) *ir.Type { return (&rewriter{drops: true}).of(t, paths) }

// withOptional is like Without, but keeps each field as an optional one, so the type still fits its Go struct.
func withOptional(t *ir.Type, paths [][]string) *ir.Type { return (&rewriter{}).of(t, paths) }

type rewriter struct {
	drops    bool
	changes  int
	declared map[rewritten]*ir.TypeDecl // the copies so far, to which a type that holds itself leads back
}

type rewritten struct {
	decl  *ir.TypeDecl
	paths string
}

func (r *rewriter) of(t *ir.Type, paths [][]string) *ir.Type {
	if t == nil || len(paths) == 0 {
		return t
	}
	r.declared = map[rewritten]*ir.TypeDecl{}
	copied := r.copy(t, paths)
	if r.changes == 0 {
		return t
	}
	return copied
}

func (r *rewriter) copy(t *ir.Type, paths [][]string) *ir.Type {
	if len(paths) == 0 || !hasParts(t) {
		return t
	}
	copied := *t
	if r.drops && (t.Limits.Schema != "" || t.Kind == ir.Map && t.Limits.MinLen > 0) {
		copied.Limits.Schema, copied.Limits.MinLen = "", 0 // either could ask for what is gone
		r.changes++
	}
	switch t.Kind {
	case ir.Named:
		copied.Decl = r.copyDeclared(t.Decl, paths)
	case ir.List:
		copied.Elem = r.copy(t.Elem, paths)
	case ir.Map:
		// A field that is hidden under one key is left out for all, since they share a type.
		deeper, _ := within(paths, func(string) bool { return true })
		copied.Elem = r.copy(t.Elem, deeper)
	case ir.Record:
		copied.Fields = r.copyFields(t.Fields, paths)
	case ir.Union:
		copied.Variants = lists.Map(t.Variants, func(variant *ir.Type) *ir.Type { return r.copy(variant, paths) })
	}
	return &copied
}

func (r *rewriter) copyDeclared(decl *ir.TypeDecl, paths [][]string) *ir.TypeDecl {
	key := rewritten{decl, fmt.Sprintf("%q", paths)}
	if r.declared[key] == nil {
		copied := *decl
		r.declared[key] = &copied
		copied.Type = r.copy(decl.Type, paths)
	}
	return r.declared[key]
}

func (r *rewriter) copyFields(fields []*ir.Field, paths [][]string) (copies []*ir.Field) {
	for _, field := range fields {
		copied := *field
		deeper, isHidden := within(paths, func(key string) bool { return key == "" || strings.EqualFold(key, field.Outside) })
		if isHidden && (r.drops || !field.Optional || field.Default != "") {
			copied.Optional, copied.Default = true, ""
			r.changes++
		}
		if !isHidden || !r.drops {
			copied.Type = r.copy(field.Type, deeper)
			copies = append(copies, &copied)
		}
	}
	return copies
}

// within returns the rest of each path whose first key matches, and reports whether one of them ends there.
func within(paths [][]string, matches func(key string) bool) (deeper [][]string, ends bool) {
	for _, path := range paths {
		switch {
		case !matches(path[0]):
		case len(path) == 1:
			ends = true
		default:
			deeper = append(deeper, path[1:])
		}
	}
	return deeper, ends
}
