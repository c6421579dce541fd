package diag

import (
	"iter"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/nearmiss"
)

// Comparing each of many mistakes with each of many names would take quadratic time. So once a list holds
// manyMistakes, its later diagnostics get a suggestion only from among fewCandidates.
const manyMistakes, fewCandidates = 100, 100

// Suggest adds a help line and a fix if one of the candidates is a near miss of wrong.
func (d *Diagnostic) Suggest(wrong string, candidates iter.Seq[string]) *Diagnostic {
	d.Candidates = append(d.Candidates, candidates)
	if d.earlier >= manyMistakes {
		few := make([]string, 0, fewCandidates+1)
		for candidate := range candidates {
			few = append(few, candidate)
			if len(few) > fewCandidates {
				return d
			}
		}
		candidates = slices.Values(few)
	}
	if right, ok := nearmiss.Nearest(wrong, candidates); ok {
		d.Replace(wrong, right)
	}
	return d
}

// Replace suggests right in the place of wrong, with a fix if the diagnostic's span holds wrong.
func (d *Diagnostic) Replace(wrong, right string) *Diagnostic {
	if span := d.Span; span.Source != nil && wrong != "" {
		if i := strings.LastIndex(span.Source.Text[span.Start:span.End], wrong); i >= 0 {
			span.Start += i
			span.End = span.Start + len(wrong)
			d.Fix = &Fix{Span: span, Text: right}
		}
	}
	if strings.Contains(right, `"`) {
		return d.Helpf("did you mean `%s`?", right)
	}
	return d.Helpf("did you mean %q?", right)
}
