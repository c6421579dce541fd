// Package shape turns checked types into the tables that the runtime checks values against.
//
// A declared type has one table, which all its uses share. A use from inside its own declaration becomes a Ref.
package shape

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/pattern/simple"
	"github.com/dendronc/dendron/runtime/schemacheck"
	"github.com/dendronc/dendron/runtime/table"
)

// Cache shares the tables of declared types and of equal rules. Its zero value is ready.
// It is not safe for concurrent use.
type Cache struct {
	declared map[*ir.TypeDecl]*declared
	patterns map[string]table.Constraint
	schemas  map[string]table.Constraint
}

// declared is the table of a declared type, and the target of the Refs that lead back to it.
type declared struct {
	table    table.Type
	complete bool
}

func (d *declared) DendronType() *table.Type { return &d.table }

// Of returns the table of t. Following Elem, Fields and Variants always ends: every cycle passes through a Ref,
// whose target is the table of a declared type.
func (c *Cache) Of(t *ir.Type) *table.Type {
	if t.Kind == ir.Named {
		return c.named(t)
	}
	limits := c.limits(t.Limits)
	switch t.Kind {
	case ir.String:
		return limited(&table.StringType, limits)
	case ir.Int:
		return limited(&table.IntType, limits)
	case ir.Float:
		return limited(&table.FloatType, limits)
	case ir.Bool:
		return limited(&table.BoolType, limits)
	case ir.Null:
		return limited(&table.NullType, limits)
	case ir.Literal:
		return &table.Type{Kind: table.Enum, Values: []jsonv.Value{t.Value}, Limits: limits}
	case ir.Enum:
		values := lists.Map(t.Members, func(m *ir.Member) jsonv.Value { return jsonv.Text(m.Outside) })
		return &table.Type{Kind: table.Enum, Values: values, Limits: limits}
	case ir.List:
		return &table.Type{Kind: table.List, Elem: c.Of(t.Elem), Limits: limits}
	case ir.Map:
		return &table.Type{Kind: table.Map, Elem: c.Of(t.Elem), Limits: limits}
	case ir.Record:
		return &table.Type{Kind: table.Record, Fields: c.fields(t.Fields), Open: t.Open, Limits: limits}
	case ir.Union:
		return limited(c.union(t.Variants), limits)
	default:
		return limited(&table.JSONType, limits)
	}
}

func (c *Cache) named(t *ir.Type) *table.Type {
	d := c.declared[t.Decl]
	if d == nil {
		if c.declared == nil {
			c.declared = map[*ir.TypeDecl]*declared{}
		}
		d = &declared{}
		c.declared[t.Decl] = d
		d.table = *c.Of(t.Decl.Type)
		d.table.Name, d.complete = t.Decl.Name, true
	}
	limits := c.limits(t.Limits)
	switch {
	case !d.complete:
		return &table.Type{Kind: table.Ref, Ref: d, Limits: limits}
	case limits != nil && d.table.Limits != nil:
		// A table has room for one set of limits, so the second goes on a union of one.
		return &table.Type{Kind: table.Union, Variants: []*table.Type{&d.table}, Limits: limits}
	default:
		return limited(&d.table, limits)
	}
}

func (c *Cache) fields(fields []*ir.Field) []table.Field {
	return lists.Map(fields, func(f *ir.Field) table.Field {
		return table.Field{Name: f.Outside, Alias: f.Alias, Type: c.Of(f.Type), Optional: f.Optional, Default: f.Default}
	})
}

// union keeps the variants in order, as the Go struct does, except where the Go type is a plain scalar.
func (c *Cache) union(variants []*ir.Type) *table.Type {
	if values, nullable := literals(variants); values != nil {
		enum := &table.Type{Kind: table.Enum, Values: values}
		if nullable {
			return &table.Type{Kind: table.Union, Variants: []*table.Type{enum, &table.NullType}}
		}
		return enum
	}
	return &table.Type{Kind: table.Union, Variants: lists.Map(variants, c.Of)}
}

// literals returns the values of variants that are all literals of one kind, or null; otherwise nil.
func literals(variants []*ir.Type) (values []jsonv.Value, nullable bool) {
	for _, v := range variants {
		switch {
		case v.Limits.Schema != "":
			return nil, false
		case v.Kind == ir.Null:
			nullable = true
		case v.Kind == ir.Literal && (values == nil || v.Value.Kind() == values[0].Kind()):
			values = append(values, v.Value)
		default:
			return nil, false
		}
	}
	return values, nullable
}

// limited returns t, or an unnamed copy of it that has the limits.
func limited(t *table.Type, limits *table.Limits) *table.Type {
	if limits == nil {
		return t
	}
	out := *t
	out.Name, out.Limits = "", limits
	return &out
}

func (c *Cache) limits(l ir.Limits) *table.Limits {
	if l.FormatIsHint {
		l.Format, l.FormatIsHint = "", false
	}
	if l == (ir.Limits{}) {
		return nil
	}
	out := &table.Limits{
		Min: l.Min, Max: l.Max, Above: l.Above, Below: l.Below,
		MinLen: l.MinLen, MaxLen: l.MaxLen, HasMaxLen: l.HasMaxLen, Format: l.Format,
	}
	if l.Pattern != "" {
		out.Pattern = share(&c.patterns, l.Pattern, simple.New)
	}
	if l.Schema != "" {
		out.Schema = share(&c.schemas, string(l.Schema), func(source string) table.Constraint { return &schemacheck.Rule{Source: source} })
	}
	return out
}

// share makes one rule for each source, so that it is compiled once.
func share(rules *map[string]table.Constraint, source string, newRule func(string) table.Constraint) table.Constraint {
	if *rules == nil {
		*rules = map[string]table.Constraint{}
	}
	if (*rules)[source] == nil {
		(*rules)[source] = newRule(source)
	}
	return (*rules)[source]
}
