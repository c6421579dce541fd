package ir

import "slices"

// This file gives the types of a call's parts, where the call may be of any of several tools.
// With no tool, each is Invalid.

// ParamsOf returns the type of args.
func ParamsOf(tools ...*Tool) *Type { return oneOf(tools, func(t *Tool) *Type { return t.Params }) }

// ResultOf returns the type of out. A tool with no result type gives a string.
func ResultOf(tools ...*Tool) *Type {
	return oneOf(tools, func(t *Tool) *Type {
		if t.Result == nil {
			return &Type{Kind: String}
		}
		return t.Result
	})
}

// CallsOf returns the type of calls().
func CallsOf(tools ...*Tool) *Type {
	return &Type{Kind: List, Elem: &Type{Kind: Record, Fields: []*Field{
		{Name: "args", Outside: "args", Type: ParamsOf(tools...)},
		{Name: "out", Outside: "out", Type: ResultOf(tools...)},
	}}}
}

func oneOf(tools []*Tool, typeOf func(*Tool) *Type) *Type {
	if len(tools) == 0 {
		return &Type{Kind: Invalid}
	}
	if !slices.ContainsFunc(tools, func(tool *Tool) bool { return tool != tools[0] }) {
		return typeOf(tools[0])
	}
	var variants []*Type
	seen := map[string]bool{}
	for _, tool := range tools {
		parts := []*Type{typeOf(tool)}
		if parts[0].Kind == Union {
			parts = parts[0].Variants
		}
		for _, t := range parts {
			if text := t.String(); !seen[text] {
				seen[text] = true
				variants = append(variants, t)
			}
		}
	}
	if len(variants) == 1 {
		return variants[0]
	}
	return &Type{Kind: Union, Variants: variants}
}
