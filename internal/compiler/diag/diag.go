// Package diag holds the compiler's diagnostics as data, and renders them.
//
// A message is short and in lower case, and marks the narrowest span. Facts go in notes, the remedy in the help line.
package diag

import (
	"fmt"
	"iter"

	"github.com/dendronc/dendron/grammar"
)

// Code names a kind of mistake. Codes are never renumbered or reused.
type Code int

// String returns the code as the manual spells it, such as D0201.
func (c Code) String() string { return fmt.Sprintf("D%04d", int(c)) }

// Diagnostic is one mistake.
type Diagnostic struct {
	Code    Code
	Warning bool
	Span    grammar.Span
	Message string
	Notes   []Note
	Help    string
	Fix     *Fix
	// Candidates are the names that could have stood where a wrong one does, which is what an editor completes.
	Candidates []iter.Seq[string]

	earlier int // how many diagnostics its list already held
}

// Note is a fact that bears on a diagnostic. Its span may be zero.
type Note struct {
	Span    grammar.Span
	Message string
}

// Fix is an edit that would mend the mistake.
type Fix struct {
	Span grammar.Span
	Text string
}

// List collects diagnostics.
type List []*Diagnostic

// Errorf adds an error, and returns it so that notes and help can follow.
func (l *List) Errorf(code Code, span grammar.Span, format string, args ...any) *Diagnostic {
	d := &Diagnostic{Code: code, Span: span, Message: fmt.Sprintf(format, args...), earlier: len(*l)}
	*l = append(*l, d)
	return d
}

// Warnf adds a warning, which does not stop the build.
func (l *List) Warnf(code Code, span grammar.Span, format string, args ...any) *Diagnostic {
	d := l.Errorf(code, span, format, args...)
	d.Warning = true
	return d
}

// Notef adds a note.
func (d *Diagnostic) Notef(span grammar.Span, format string, args ...any) *Diagnostic {
	d.Notes = append(d.Notes, Note{Span: span, Message: fmt.Sprintf(format, args...)})
	return d
}

// Helpf sets the help line.
func (d *Diagnostic) Helpf(format string, args ...any) *Diagnostic {
	d.Help = fmt.Sprintf(format, args...)
	return d
}

// Severity returns "error" or "warning".
func (d *Diagnostic) Severity() string {
	if d.Warning {
		return "warning"
	}
	return "error"
}
