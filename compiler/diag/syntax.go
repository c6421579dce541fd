package diag

import "github.com/dendronc/dendron/grammar"

// AddSyntax adds the parser's errors.
func (l *List) AddSyntax(mistakes []grammar.Error) {
	for _, mistake := range mistakes {
		code := Syntax
		if mistake.Limit {
			code = SourceTooLarge
		}
		l.Errorf(code, mistake.Span, "%s", mistake.Message).Help = mistake.Help
	}
}
