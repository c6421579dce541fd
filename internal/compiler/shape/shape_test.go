package shape

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func TestOnlyACycleGetsARef(t *testing.T) {
	node := &ir.Type{Kind: ir.Named, Decl: &ir.TypeDecl{Name: "Node"}}
	node.Decl.Type = &ir.Type{Kind: ir.Record, Fields: []*ir.Field{
		{Outside: "next", Type: node, Optional: true},
		{Outside: "text", Type: &ir.Type{Kind: ir.String}},
	}}
	var cache Cache
	got := cache.Of(node)
	if got.Name != "Node" || got.Fields[0].Type.Ref.DendronType() != got || got.Fields[1].Type != &table.StringType {
		t.Errorf("got %+v", got)
	}
	if list := cache.Of(&ir.Type{Kind: ir.List, Elem: node}); list.Elem != got {
		t.Error("a declared type is not shared")
	}
}

func TestLiteralsOfOneKindBecomeAnEnum(t *testing.T) {
	literal := func(v jsonv.Value) *ir.Type { return &ir.Type{Kind: ir.Literal, Value: v} }
	union := func(variants ...*ir.Type) *ir.Type { return &ir.Type{Kind: ir.Union, Variants: variants} }
	enum := func(values ...jsonv.Value) *table.Type { return &table.Type{Kind: table.Enum, Values: values} }
	for from, want := range map[*ir.Type]*table.Type{
		union(literal("1"), literal("2")):                          enum("1", "2"),
		union(literal("1"), &ir.Type{Kind: ir.Null}, literal("2")): {Kind: table.Union, Variants: []*table.Type{enum("1", "2"), &table.NullType}},
		union(literal("1"), literal("true")):                       {Kind: table.Union, Variants: []*table.Type{enum("1"), enum("true")}},
	} {
		if diff := cmp.Diff(want, new(Cache).Of(from)); diff != "" {
			t.Errorf("%s: %s", from, diff)
		}
	}
}
