package decls

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// noteField records a use of the field of one of the records that span names.
func (s *Scope) noteField(span grammar.Span, records []*ir.Type) {
	if s.Package.Uses == nil {
		return
	}
	for _, field := range fieldsOf(records) {
		if field.Name == span.Text() {
			s.Package.Uses.Add(span, field.Span, field.Type)
		}
	}
}

// noteMember records a string that names a member of one of the enums.
func (s *Scope) noteMember(text *grammar.String, enums []*ir.Type) {
	for i := 0; s.Package.Uses != nil && i < len(enums); i++ {
		for _, member := range enums[i].Members {
			if member.Name == text.Text {
				s.Package.Uses.Add(text.SpanOf(0, len(text.Text)), member.Span, enums[i])
			}
		}
	}
}
