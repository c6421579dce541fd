package diff

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
)

// jsonVersion is raised when a field of the JSON form goes or changes its meaning.
const jsonVersion = 1

func brief(text string) string { return plaintext.Brief(text, 80) }

func quote(source string) string { return "`" + brief(source) + "`" }

// Text lists the changes under their classes, and ends with a count.
func (c Changes) Text() string {
	if len(c) == 0 {
		return "no changes\n"
	}
	var b strings.Builder
	var counts [Safe + 1]int
	for _, change := range c {
		counts[change.Class]++
		if counts[change.Class] == 1 {
			fmt.Fprintf(&b, "%s:\n", change.Class)
		}
		line := change.Subject + ": " + change.Message
		if change.Span.Source != nil {
			line += " (" + change.Span.String() + ")"
		}
		fmt.Fprintf(&b, "  %s\n", plaintext.Line(line))
	}
	var totals []string
	for class, count := range counts {
		if count > 0 {
			totals = append(totals, fmt.Sprint(count, " ", Class(class)))
		}
	}
	return b.String() + "\n" + strings.Join(totals, ", ") + "\n"
}

// MarshalJSON gives the changes with a verdict.
func (c Changes) MarshalJSON() ([]byte, error) {
	type row struct {
		Class   string `json:"class"`
		Subject string `json:"subject"`
		Message string `json:"message"`
		File    string `json:"file,omitempty"`
		Line    int    `json:"line,omitempty"`
		Column  int    `json:"column,omitempty"`
	}
	rows := make([]row, len(c))
	for i, change := range c {
		at := change.Span.Position()
		rows[i] = row{change.Class.String(), change.Subject, change.Message, "", at.Line, at.Column}
		if change.Span.Source != nil {
			rows[i].File = change.Span.Source.Name
		}
	}
	return json.Marshal(struct {
		Version int   `json:"version"`
		OK      bool  `json:"ok"`
		Changes []row `json:"changes"`
	}{jsonVersion, !c.Fails(), rows})
}
