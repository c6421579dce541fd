package diag

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
)

// HasErrors reports whether the list holds more than warnings.
func (l List) HasErrors() bool {
	return slices.ContainsFunc(l, func(d *Diagnostic) bool { return !d.Warning })
}

// Err returns the sorted list, warnings included, if it has errors, and otherwise nil.
func (l List) Err() error {
	if !l.HasErrors() {
		return nil
	}
	return l.Sorted()
}

// Error returns the list as Text renders it, less the last line end.
func (l List) Error() string { return strings.TrimSuffix(l.Text(), "\n") }

// Sorted returns a copy in the order of files and positions, with each repeated diagnostic once.
func (l List) Sorted() List {
	sorted := slices.Clone(l)
	slices.SortStableFunc(sorted, compare)
	return slices.CompactFunc(sorted, func(a, b *Diagnostic) bool { return compare(a, b) == 0 })
}

func compare(a, b *Diagnostic) int {
	return cmp.Or(
		strings.Compare(fileOf(a.Span), fileOf(b.Span)),
		cmp.Compare(a.Span.Start, b.Span.Start),
		cmp.Compare(a.Code, b.Code),
		strings.Compare(a.Message, b.Message),
	)
}

func fileOf(span grammar.Span) string {
	if span.Source == nil {
		return ""
	}
	return span.Source.Name
}
