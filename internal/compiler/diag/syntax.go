package diag

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
)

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
