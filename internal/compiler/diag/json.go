package diag

import (
	"bytes"
	"encoding/json"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/lists"
)

type jsonSpan struct {
	File      string `json:"file,omitempty"`
	Line      int    `json:"line,omitempty"`
	Column    int    `json:"column,omitempty"`
	EndLine   int    `json:"end_line,omitempty"`
	EndColumn int    `json:"end_column,omitempty"`
}

type jsonDiagnostic struct {
	jsonSpan
	Severity string     `json:"severity"`
	Code     string     `json:"code"`
	Message  string     `json:"message"`
	Notes    []jsonNote `json:"notes,omitempty"`
	Help     string     `json:"help,omitempty"`
	Fix      *jsonFix   `json:"fix,omitempty"`
}

type jsonNote struct {
	jsonSpan
	Message string `json:"message"`
}

type jsonFix struct {
	jsonSpan
	Text string `json:"text"`
}

// MarshalJSON returns an array with an object for each diagnostic, as docs/commands.md describes it.
func (l List) MarshalJSON() ([]byte, error) {
	all := make([]jsonDiagnostic, len(l))
	for i, d := range l {
		all[i] = jsonDiagnostic{
			jsonSpan: locate(d.Span),
			Severity: d.Severity(),
			Code:     d.Code.String(),
			Message:  d.Message,
			Help:     d.Help,
		}
		all[i].Notes = lists.Map(d.Notes, func(note Note) jsonNote { return jsonNote{locate(note.Span), note.Message} })
		if d.Fix != nil {
			all[i].Fix = &jsonFix{locate(d.Fix.Span), d.Fix.Text}
		}
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false) // messages are full of "->"
	err := encoder.Encode(all)
	return out.Bytes(), err
}

func locate(span grammar.Span) jsonSpan {
	if span.Source == nil {
		return jsonSpan{}
	}
	start, end := span.Position(), span.Source.Position(max(span.Start, span.End))
	return jsonSpan{span.Source.Name, start.Line, start.Column, end.Line, end.Column}
}
