package importer

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// prompt declares a step's template for a role, if it has one. A variable that the node has a value for becomes a
// parameter with that default, and any other is passed down from the tree.
func (t *savedTree) prompt(step *savedStep, role string) *grammar.PromptUse {
	template := step.node.Get(role + "_prompt_template").Text()
	if strings.TrimSpace(template) == "" {
		return nil
	}
	prompt := &grammar.Prompt{Name: name(t.names.Claim(step.name + "_" + role))}
	call := &grammar.Call{Name: *grammar.NewRef(prompt.Name.Text)}
	prompt.Text.Text = convertTemplate(template, func(variable string) string {
		id := naming.Snake(variable, "value")
		if isExpressionWord(id) || t.names.Has(id) {
			id += "_value"
		}
		if hasParam(prompt.Params, id) {
			return id
		}
		param := textParam(id)
		prompt.Params = append(prompt.Params, param)
		if value := step.node.Get("prompt_variables").Get(variable); value.Given() {
			param.Default = &grammar.Value{String: str(value.JSON().Plain())}
			return id
		}
		call.Args = append(call.Args, &grammar.Arg{Name: name(id), Value: grammar.Expr{Text: id}})
		if !hasParam(t.params, id) {
			t.params = append(t.params, textParam(id))
		}
		return id
	}, func(field string) {
		t.note("%s: {%s} in its %s prompt is kept as text, since it is no plain variable", step.tool.Outside, field, role)
	})
	t.prompts = append(t.prompts, &grammar.Decl{Prompt: prompt})
	return &grammar.PromptUse{Call: call}
}

func textParam(id string) *grammar.Field {
	return &grammar.Field{Name: name(id), Type: (&ir.Type{Kind: ir.String}).Syntax()}
}

func hasParam(params []*grammar.Field, id string) bool {
	return slices.ContainsFunc(params, func(f *grammar.Field) bool { return f.Name.Text == id })
}

// convertTemplate rewrites a template of Python's str.format.
func convertTemplate(template string, variable func(name string) string, other func(field string)) string {
	var out, text strings.Builder
	for rest := template; rest != ""; {
		if strings.HasPrefix(rest, "{{") || strings.HasPrefix(rest, "}}") {
			text.WriteByte(rest[0])
			rest = rest[2:]
			continue
		}
		if end := 1 + strings.IndexAny(rest[1:min(len(rest), maxField)], "{}"); rest[0] == '{' && rest[end] == '}' {
			if field := rest[1:end]; grammar.IsIdentifier(field) {
				before, braced := strings.CutSuffix(text.String(), "{")
				out.WriteString(escapeTemplate(before))
				if braced { // it would run into the opening braces
					out.WriteString(`{{ "{" }}`)
				}
				out.WriteString("{{ " + variable(field) + " }}")
				text.Reset()
				rest = rest[end+1:]
				continue
			}
			other(rest[1:end])
		}
		text.WriteByte(rest[0])
		rest = rest[1:]
	}
	return out.String() + escapeTemplate(text.String())
}

// maxField is how far the end of a {field} is looked for.
const maxField = 200

func escapeTemplate(text string) string {
	var out strings.Builder
	for text != "" {
		before, after, found := strings.Cut(text, "{{")
		out.WriteString(before)
		if !found {
			break
		}
		text = strings.TrimLeft(after, "{")
		out.WriteString(`{{ "{{` + after[:len(after)-len(text)] + `" }}`)
	}
	return out.String()
}

// isExpressionWord reports whether an expression would read a name as something other than a variable.
func isExpressionWord(word string) bool {
	return slices.Contains([]string{
		"out", "text", "args", "err", "calls", "now", "true", "false", "nil", "null", "in", "not", "and", "or",
		"matches", "contains", "startsWith", "endsWith", "let", "if", "else",
	}, word)
}
