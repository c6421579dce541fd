package codegen

import (
	"reflect"
	"strconv"

	"github.com/dendronc/dendron/runtime/table"
)

// constant prints an unsigned number, by its name in package table if it has one here.
func (p *printer) constant(v reflect.Value) {
	names := constantNames(v.Interface())
	if len(names) == 0 {
		p.out.text = strconv.AppendUint(p.out.text, v.Uint(), 10)
	}
	for i, name := range names {
		if i > 0 {
			p.out.write(" | ")
		}
		p.name(tablePath, name)
	}
}

// constantNames returns the constants that together make value.
func constantNames(value any) []string {
	switch v := value.(type) {
	case table.Kind:
		return nameAt(int(v), []string{
			table.JSON: "JSON", table.String: "String", table.Int: "Int", table.Float: "Float", table.Bool: "Bool", table.Null: "Null",
			table.Enum: "Enum", table.List: "List", table.Map: "Map", table.Record: "Record", table.Union: "Union", table.Ref: "Ref",
		})
	case table.NodeKind:
		return nameAt(int(v), []string{table.Step: "Step", table.Block: "Block", table.Subtree: "Subtree", table.Done: "Done"})
	case table.FlowKind:
		return nameAt(int(v), []string{
			table.FlowValue: "FlowValue", table.FlowCall: "FlowCall", table.FlowRoute: "FlowRoute", table.FlowEach: "FlowEach",
			table.FlowBypassed: "FlowBypassed", table.FlowDisabled: "FlowDisabled",
		})
	case table.ClauseKind:
		return nameAt(int(v), []string{
			table.ClauseNeeds: "ClauseNeeds", table.ClauseNeedsTried: "ClauseNeedsTried", table.ClauseUntil: "ClauseUntil",
			table.ClauseUntilSucceeded: "ClauseUntilSucceeded", table.ClauseLimit: "ClauseLimit", table.ClauseRequire: "ClauseRequire",
			table.ClauseLet: "ClauseLet", table.ClauseFetch: "ClauseFetch", table.ClauseConfirm: "ClauseConfirm",
			table.ClauseEnsure: "ClauseEnsure", table.ClauseHide: "ClauseHide", table.ClauseRule: "ClauseRule",
		})
	case table.Place:
		return nameAt(int(v), []string{
			table.InBody: "InBody", table.InPath: "InPath", table.InQuery: "InQuery",
			table.InHeader: "InHeader", table.InCookie: "InCookie", table.AsBody: "AsBody", table.AsQuery: "AsQuery",
		})
	case table.Layout:
		return nameAt(int(v), []string{
			table.Commas: "Commas", table.Spaces: "Spaces", table.Pipes: "Pipes", table.Tabs: "Tabs", table.Brackets: "Brackets",
			table.Label: "Label", table.Matrix: "Matrix", table.AsJSON: "AsJSON", table.AsFile: "AsFile",
		})
	case table.Keep:
		var names []string
		for bit, name := range []string{table.KeepOut: "KeepOut", table.KeepArgs: "KeepArgs", table.KeepErr: "KeepErr", table.KeepFailedArgs: "KeepFailedArgs", table.KeepCalls: "KeepCalls"} {
			if name != "" && v&table.Keep(bit) != 0 {
				names, v = append(names, name), v&^table.Keep(bit)
			}
		}
		if v == 0 {
			return names
		}
	}
	return nil
}

func nameAt(i int, names []string) []string {
	if i >= len(names) || names[i] == "" {
		return nil
	}
	return []string{names[i]}
}
