package naming

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
)

// usage is what is known of a declaration when its name is chosen.
type usage struct {
	Origin
	decl   *ir.TypeDecl
	tool   *ir.Tool // the first to use it
	owner  *usage   // the declaration in which it is first used, if not in the tool itself
	uses   int
	result bool // it is first used in a result
	short  string
}

// Types names the tools' types, fields and enum members. It returns the types that each tool is the first to use.
func Types(tools []*ir.Tool, origins map[*ir.TypeDecl]Origin, taken Set) map[*ir.Tool][]*ir.TypeDecl {
	var all []*usage
	usages := map[*ir.TypeDecl]*usage{}
	inResult := false
	var visit func(t *ir.Type, tool *ir.Tool, owner *usage)
	visit = func(t *ir.Type, tool *ir.Tool, owner *usage) {
		Walk(t, nil, func(t *ir.Type) {
			nameParts(t)
			if t.Decl == nil {
				return
			}
			u := usages[t.Decl]
			if u == nil {
				u = &usage{Origin: origins[t.Decl], decl: t.Decl, tool: tool, owner: owner, result: inResult}
				u.short = typeName(u.Hint)
				usages[t.Decl], all = u, append(all, u)
				visit(t.Decl.Type, tool, u)
			}
			u.uses++
			if u.owner == nil && owner != nil && owner.Given {
				u.owner = owner // PetStatus, and not UpdatePetStatus
			}
		})
	}
	for _, tool := range tools {
		inResult = false
		visit(tool.Params, tool, nil)
		inResult = true
		visit(tool.Result, tool, nil)
	}
	inlineResults(tools, usages)
	all = slices.DeleteFunc(all, func(u *usage) bool { return u.uses == 0 })

	wanted := map[string]int{}
	for _, u := range all {
		wanted[u.short]++
		if u.Given && !taken.Has(u.short) {
			u.decl.Name = taken.claim(u.short, "")
		}
	}
	firstUsed := map[*ir.Tool][]*ir.TypeDecl{}
	for _, u := range all {
		if u.decl.Name == "" {
			u.decl.Name = taken.claim(u.choose(wanted[u.short] == 1, taken), "")
		}
		firstUsed[u.tool] = append(firstUsed[u.tool], u.decl)
	}
	return firstUsed
}

// choose gives the short name to a type that alone wants it, and otherwise says whose type it is.
func (u *usage) choose(alone bool, taken Set) string {
	if alone && !taken.Has(u.short) && (!vague(u.short) || u.uses > 1 && u.decl.Type.Kind == ir.Enum) {
		return u.short
	}
	if members := u.decl.Type.Members; u.uses > 1 && len(members) == 2 {
		if name := typeName(members[0].Name + " or " + members[1].Name); !taken.Has(name) {
			return name
		}
	}
	owner := typeName(u.tool.Name)
	if u.result && taken.Has(owner+u.short) {
		owner += "Output"
	}
	if u.owner != nil && u.owner.decl.Name != "" && len(u.owner.decl.Name) < maxName/2 {
		owner = u.owner.decl.Name
	}
	if strings.HasSuffix(owner, u.short) {
		return owner + "Value"
	}
	return typeName(owner + " " + u.short)
}

// vague reports whether a name says nothing away from the field that it came from.
func vague(name string) bool {
	switch strings.TrimSuffix(name, "Item") {
	case "", "Type", "Kind", "Data", "Value", "Body", "Method", "Mode", "Action", "Output", "Result", "Option", "Options",
		"Status", "State", "Format", "Meta", "Content", "Arguments", "Handlers", "Program", "Error", "String", "Name":
		return true
	}
	return false
}

func typeName(hint string) string { return goname.Exported(cmp.Or(goname.Join(clip(hint)), "Value")) }

// inlineResults writes a result in its tool if nothing else needs it, or if it is too small to be worth a name.
func inlineResults(tools []*ir.Tool, usages map[*ir.TypeDecl]*usage) {
	for _, tool := range tools {
		if tool.Result == nil || tool.Result.Decl == nil {
			continue
		}
		u, t := usages[tool.Result.Decl], tool.Result.Decl.Type
		tiny := len(t.Fields) <= 2 && !slices.ContainsFunc(t.Fields, func(f *ir.Field) bool { return f.Type.Kind > ir.Null })
		if t.Kind == ir.Record && !u.Given && u.decl.Doc == "" && (u.uses == 1 || tiny) {
			tool.Result = t
			u.uses--
		}
	}
}

func nameParts(t *ir.Type) {
	if len(t.Fields) > 0 {
		for i, name := range make(Set, len(t.Fields)).ClaimAll(len(t.Fields), func(i int) string { return t.Fields[i].Outside }, "field") {
			t.Fields[i].Name = name
		}
	}
	if len(t.Members) > 0 {
		for i, name := range make(Set, len(t.Members)).ClaimAll(len(t.Members), func(i int) string { return t.Members[i].Outside }, "value") {
			t.Members[i].Name = name
		}
	}
}
