package flowgen

import (
	"cmp"
	"fmt"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// facade declares tools as a tree shows them, with no back end, approval or rule: the walk applies those.
// It is written from the tables, so any program will do, whether or not it carries its source.
type facade struct {
	names map[*table.Type]string
	taken names
	types []*table.Type // named, and not yet declared
}

func writeFacade(tree *table.Tree, tools []runtime.Tool) (source string, toolNames map[int]string) {
	toolNames = map[int]string{}
	f := &facade{names: map[*table.Type]string{}, taken: names{}}
	var b strings.Builder
	for _, tool := range tools {
		row := sibling.Row(tool)
		b.WriteString(doc("", row.Description))
		name := f.taken.claim(cmp.Or(row.Ident, row.Name))
		toolNames[tool.ID()] = name
		fmt.Fprintf(&b, "tool %s(%s)%s", name, f.params(tree, tool), outside(name, row.Name))
		if row.Params.Open {
			b.WriteString(" @open")
		}
		if row.Result != nil {
			b.WriteString(" -> " + f.typ(row.Result))
		}
		b.WriteString("\n\n")
	}
	for ; len(f.types) > 0; f.types = f.types[1:] {
		t := f.types[0]
		fmt.Fprintf(&b, "type %s = %s\n", f.names[t], f.spell(t))
	}
	return b.String(), toolNames
}

// params leaves out what every step on the tool hides, and makes optional whatever else is pinned.
func (f *facade) params(tree *table.Tree, tool runtime.Tool) string {
	program := (*table.Program)(tool.Program())
	outline := program.Outline(tree)
	steps := outline.Steps[outline.Slots[tool.ID()]]
	described := lookUp(jsonv.Value(tool.View(runtime.Schema)), "inputSchema", "properties")
	var b strings.Builder
	taken := names{}
	for _, field := range program.Tools[tool.ID()].Fields() {
		pinned, hidden := 0, 0
		for _, step := range steps {
			pin := tree.Nodes[step].Pin(field.Name)
			if pin != nil {
				pinned++
			}
			if pin != nil && program.Tools[tool.ID()].HidesPin(pin) {
				hidden++
			}
		}
		if hidden == len(steps) {
			continue
		}
		if pinned > 0 {
			field.Optional, field.Default = true, ""
		}
		if description := lookUp(described, field.Name, "description"); description.Kind() == jsonv.StringKind {
			b.WriteString(doc("  ", description.Text()))
		}
		b.WriteString("  " + f.field(field, taken) + "\n")
	}
	if b.Len() == 0 {
		return ""
	}
	return "\n" + b.String()
}

func lookUp(value jsonv.Value, path ...string) jsonv.Value {
	for _, name := range path {
		if value.Kind() != jsonv.ObjectKind {
			return ""
		}
		value = value.Field(name)
	}
	return value
}

func (f *facade) field(field table.Field, taken names) string {
	name := taken.claim(field.Name)
	declared := ": " + f.typ(field.Type) + outside(name, field.Name)
	switch kind := field.Default.Kind(); {
	case field.Default != "" && kind != jsonv.ObjectKind && (kind != jsonv.ListKind || field.Default.Len() == 0):
		return name + declared + " = " + field.Default.String()
	case !field.Required():
		return name + "?" + declared
	}
	return name + declared
}

func (f *facade) typ(t *table.Type) string {
	named := t.Name != "" || t.Kind == table.Ref
	t = t.Resolved()
	if named && f.names[t] == "" {
		f.names[t], f.types = f.taken.claim(cmp.Or(t.Name, "Type")), append(f.types, t)
	}
	if named {
		return f.names[t]
	}
	return f.spell(t)
}

func (f *facade) operand(t *table.Type) string {
	text := f.typ(t)
	if strings.ContainsAny(text, "|@") {
		return "(" + text + ")"
	}
	return text
}

// spell leaves out constraints. The walk checks those.
func (f *facade) spell(t *table.Type) string {
	var parts []string
	switch t.Kind {
	case table.List:
		return "[]" + f.operand(t.Elem)
	case table.Map:
		return "map[string]" + f.operand(t.Elem)
	case table.Record:
		taken := names{}
		for _, field := range t.Fields {
			parts = append(parts, f.field(field, taken))
		}
		if t.Open {
			return "{ " + strings.Join(parts, ", ") + " } @open"
		}
		return "{ " + strings.Join(parts, ", ") + " }"
	case table.Enum:
		for _, value := range t.Values {
			parts = append(parts, value.String())
		}
	case table.Union:
		for _, variant := range t.Variants {
			parts = append(parts, f.operand(variant))
		}
	default:
		return [...]ir.Kind{
			table.JSON: ir.JSON, table.String: ir.String, table.Int: ir.Int, table.Float: ir.Float, table.Bool: ir.Bool, table.Null: ir.Null,
		}[t.Kind].String()
	}
	return strings.Join(parts, " | ")
}

// names are the identifiers in use in one scope.
type names map[string]bool

func (n names) claim(wanted string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, wanted)
	if !grammar.IsIdentifier(name) {
		name = "x" + name
	}
	for n[name] {
		name += "_"
	}
	n[name] = true
	return name
}

func outside(name, outside string) string {
	if name == outside {
		return ""
	}
	return " @name(" + jsonv.Text(outside).String() + ")"
}

func doc(indent, text string) string {
	var b strings.Builder
	for line := range strings.FieldsFuncSeq(text, unicode.IsControl) {
		b.WriteString(indent + "/// " + line + "\n")
	}
	return b.String()
}
