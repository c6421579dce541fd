package numbers

import (
	"slices"

	"github.com/dendronc/dendron/runtime/table"
)

// anyValue is the type of what no declaration describes.
var anyValue = &table.Type{Kind: table.JSON}

// variants opens unions and references, and returns each type once.
func variants(types []*table.Type) (flat []*table.Type) {
	var add func(t *table.Type)
	add = func(t *table.Type) {
		switch {
		case t == nil:
			add(anyValue)
		case t.Kind == table.Ref:
			add(t.Resolved())
		case t.Kind == table.Union:
			for _, variant := range t.Variants {
				add(variant)
			}
		case !slices.Contains(flat, t):
			flat = append(flat, t)
		}
	}
	for _, t := range types {
		add(t)
	}
	return flat
}

// onlyFloat reports whether a number of one of these types can be nothing but a float.
func onlyFloat(types []*table.Type) (float bool) {
	for _, t := range variants(types) {
		if t.Kind == table.Int || t.Kind == table.JSON {
			return false
		}
		float = float || t.Kind == table.Float
	}
	return float
}

func itemTypes(types []*table.Type) (inner []*table.Type) {
	for _, t := range variants(types) {
		if t.Kind == table.List || t.Kind == table.JSON {
			inner = append(inner, t.Elem)
		}
	}
	return inner
}

func memberTypes(types []*table.Type, key string) (inner []*table.Type) {
	for _, t := range variants(types) {
		i := slices.IndexFunc(t.Fields, func(f table.Field) bool { return f.Name == key || f.Alias != "" && f.Alias == key })
		if i >= 0 {
			inner = append(inner, t.Fields[i].Type)
		} else if t.Kind == table.Map || t.Kind == table.JSON || t.Open {
			inner = append(inner, t.Elem)
		}
	}
	return inner
}
