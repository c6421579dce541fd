// Package schema prepares tools for package toolschema, which prints them for each provider. It gives aliases to the
// names that a provider would refuse, and prints the short views that stand in for a definition.
package schema

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/internal/toolschema"
)

// Tools returns what definitions are printed from. The tools may belong to several requests: follows gives the index of
// the one before a tool in its request, or -1.
func Tools(shown []ir.Shown, follows func(int) int) []toolschema.Tool {
	c := converter{types: map[*ir.Type]*toolschema.Type{}, leaves: map[leaf]*toolschema.Type{}, decls: map[*ir.TypeDecl]*toolschema.Decl{}}
	tools := make([]toolschema.Tool, len(shown))
	rations := make([]toolschema.Ration, 1+len(shown)) // after each tool, and first after none
	for i, s := range shown {
		if s.Tool.Loose {
			s.Result = nil // a client throws away a result that does not fit the schema that it was promised
		}
		tools[i] = toolschema.Tool{
			Name: s.Tool.Outside, Alias: s.Tool.Alias, Description: texts.Paragraphs(s.Tool.Doc, s.Rules),
			Params: c.typ(s.Params), Result: c.typ(s.Result),
			ReadOnly: s.Tool.ReadOnly, Destructive: s.Tool.Destructive, Idempotent: s.Tool.Idempotent,
			Title: s.Tool.Title, Annotations: s.Tool.Annotations,
		}
		rations[1+i] = rations[1+follows(i)].Grant(&tools[i])
	}
	return tools
}

// Definitions returns one request's worth of tools as a provider takes them.
func Definitions(api toolschema.Provider, shown []ir.Shown) []string {
	printer := toolschema.NewPrinter(api)
	definitions := make([]string, len(shown))
	for i, tool := range Tools(shown, func(i int) int { return i - 1 }) {
		definitions[i] = printer.Define(&tool)
	}
	return definitions
}

// converter converts each type once, however many tools lead to it.
type converter struct {
	types  map[*ir.Type]*toolschema.Type
	leaves map[leaf]*toolschema.Type
	decls  map[*ir.TypeDecl]*toolschema.Decl
}

// leaf stands for all types that are just a scalar or a name, with the same limits. Most types are such.
type leaf struct {
	kind   ir.Kind
	decl   *ir.TypeDecl
	limits ir.Limits
}

func (c *converter) typ(t *ir.Type) *toolschema.Type {
	switch {
	case t == nil:
		return nil
	case t.Kind < ir.Literal || t.Kind == ir.Named:
		return convertOnce(c, c.leaves, leaf{t.Kind, t.Decl, t.Limits}, t)
	default:
		return convertOnce(c, c.types, t, t)
	}
}

func convertOnce[K comparable](c *converter, known map[K]*toolschema.Type, key K, t *ir.Type) *toolschema.Type {
	out := known[key]
	if out == nil {
		out = new(toolschema.Type)
		known[key] = out
		c.convert(out, t)
	}
	return out
}

func (c *converter) convert(out *toolschema.Type, t *ir.Type) {
	*out = toolschema.Type{Kind: toolschema.Kind(t.Kind), Open: t.Open, Extensible: t.Extensible, Value: t.Value, Limits: toolschema.Limits(t.Limits)}
	out.Limits.FormatIsHint = false
	if t.Limits.Schema != "" {
		out.RuleDigest = digest(string(t.Limits.Schema), longDigest)
	}
	if t.Kind == ir.Named {
		out.Decl = c.decl(t.Decl)
	}
	out.Elem = c.typ(t.Elem)
	if len(t.Fields) > 0 {
		out.Fields = make([]toolschema.Field, len(t.Fields))
	}
	for i, f := range t.Fields {
		out.Fields[i] = toolschema.Field{Name: f.Outside, Alias: f.Alias, Doc: f.Doc, Type: c.typ(f.Type), Required: f.Required(), Default: f.Default}
	}
	for _, m := range t.Members {
		out.Members = append(out.Members, toolschema.Member{Name: m.Outside, Doc: m.Doc})
	}
	for _, variant := range t.Variants {
		out.Variants = append(out.Variants, c.typ(variant))
	}
}

func (c *converter) decl(d *ir.TypeDecl) *toolschema.Decl {
	out := c.decls[d]
	if out == nil {
		out = &toolschema.Decl{Name: d.Name, Doc: d.Doc}
		if !toolschema.IsPortableProperty(d.Name) { // it may be no valid URI fragment
			out.Name = aliasOf(d.Name, "", 0)
		}
		c.decls[d] = out
		out.Type = c.typ(d.Type)
	}
	return out
}
