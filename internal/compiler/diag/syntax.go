package diag

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
)

// Parse parses a source by itself. If it has mistakes, the error is a List of them.
func Parse(name, text string) (*grammar.File, error) {
	file, mistakes := grammar.Parse(&grammar.Source{Name: name, Text: text})
	var diags List
	diags.AddSyntax(mistakes)
	return file, diags.Err()
}

// AddSyntax adds the parser's errors.
func (l *List) AddSyntax(mistakes []grammar.Error) {
	for _, mistake := range mistakes {
		code := Syntax
		if mistake.Limit {
			code = SourceTooLarge
		}
		d := l.Errorf(code, mistake.Span, "%s", mistake.Message)
		d.Help = mistake.Help
		d.Suggest(mistake.Span.Text(), slices.Values(mistake.Keywords))
	}
}
