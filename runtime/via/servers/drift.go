package servers

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
	"github.com/dendronc/dendron/runtime/via/internal/backend"
)

// drift says, by the server's name for a tool, why calls that the source allows would not suit the server.
type drift map[string]string

const maxDriftListed = 20

func (d drift) String() string {
	if len(d) == 0 {
		return ""
	}
	lines := slices.Sorted(maps.Values(d))
	if len(lines) > maxDriftListed {
		lines = append(lines[:maxDriftListed], fmt.Sprintf("and %d more", len(lines)-maxDriftListed))
	}
	text := "its tools differ from the source, which should be edited or imported again: " + strings.Join(lines, "; ")
	if strings.Contains(text, " is missing") {
		text += ". A server may also list a tool only for clients that have roots, sampling or elicitation"
	}
	return text
}

func findDrift(tools []*table.Tool, listed []jsonv.Value) drift {
	schemas := make(map[string]jsonv.Value, len(listed))
	for _, tool := range listed {
		schemas[backend.Field(tool, "name").Plain()] = backend.Field(tool, "inputSchema")
	}
	found := drift{}
	for _, tool := range tools {
		if relay.IsFeature(tool) {
			continue
		}
		name := cmp.Or(tool.Via.Remote, tool.Name)
		if schema, ok := schemas[name]; !ok {
			found[name] = name + " is missing"
		} else if misfits := misfits(tool.Params.Resolved(), schema); misfits != nil {
			found[name] = name + " " + strings.Join(misfits, ", and ")
		}
	}
	return found
}

// misfits compares the names, the presence and the kinds of the parameters.
func misfits(params *table.Type, schema jsonv.Value) (found []string) {
	if required := backend.Field(schema, "required"); required.Kind() == jsonv.ListKind {
		for name := range required.Items() {
			i := slices.IndexFunc(params.Fields, func(f table.Field) bool { return f.Name == name.Plain() })
			if i < 0 && !params.Open || i >= 0 && params.Fields[i].Optional && params.Fields[i].Default == "" {
				found = append(found, "requires "+name.String())
			}
		}
	}
	properties := backend.Field(schema, "properties")
	for _, field := range params.Fields {
		property := backend.Field(properties, field.Name)
		switch wanted := backend.Field(property, "type"); {
		case property == "" && listsEveryName(schema):
			found = append(found, fmt.Sprintf("does not take %q", field.Name))
		case wanted != "" && !fits(field.Type, wanted):
			found = append(found, fmt.Sprintf("takes %q as %s", field.Name, wanted.Plain()))
		}
	}
	return found
}

func listsEveryName(schema jsonv.Value) bool {
	others := backend.Field(schema, "additionalProperties")
	return (others == "false" || others == "" && backend.Field(schema, "properties") != "") &&
		!slices.ContainsFunc([]string{"allOf", "anyOf", "oneOf", "$ref", "patternProperties", "if", "dependentSchemas"},
			func(keyword string) bool { return backend.Field(schema, keyword) != "" })
}

// fits reports whether a schema's type, which is a name or a list of them, admits a type of the source.
func fits(t *table.Type, wanted jsonv.Value) bool {
	admits := func(name string) bool { return strings.Contains(string(wanted), `"`+name+`"`) }
	t = t.Resolved()
	switch t.Kind {
	case table.String:
		return admits("string")
	case table.Int:
		return admits("integer") || admits("number")
	case table.Float:
		return admits("number")
	case table.Bool:
		return admits("boolean")
	case table.List:
		return admits("array")
	case table.Map, table.Record:
		return admits("object")
	case table.Enum:
		return admits("string") || !slices.ContainsFunc(t.Values, func(v jsonv.Value) bool { return v.Kind() == jsonv.StringKind })
	case table.Union:
		return slices.ContainsFunc(t.Variants, func(variant *table.Type) bool { return fits(variant, wanted) })
	}
	return true
}
