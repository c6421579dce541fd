package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// maxShown is for one file. An editor slows down with more, and nobody reads them.
const maxShown = 1000

// report is the latest diagnostics of a folder.
type report struct {
	diags   diag.List
	folders []string // its own, and those that it imports
}

func (s *server) publish(ctx context.Context) {
	var messages []*protocol.PublishDiagnosticsParams
	if err := s.locked(func() { messages = s.diagnose() }); err != nil {
		_ = s.client.LogMessage(ctx, &protocol.LogMessageParams{Type: protocol.MessageTypeError, Message: err.Error()})
	}
	for _, message := range messages {
		_ = s.client.PublishDiagnostics(ctx, message) // a broken connection ends Serve
	}
}

func (s *server) diagnose() (messages []*protocol.PublishDiagnosticsParams) {
	edited, reports := s.edited, map[string]*report{}
	s.edited = map[string]bool{}
	var all diag.List
	byFile := map[string][]protocol.Diagnostic{}
	for path := range s.documents {
		byFile[path] = nil
		dir := filepath.Dir(path)
		if reports[dir] != nil {
			continue
		}
		r := s.reports[dir]
		if r == nil || slices.ContainsFunc(r.folders, func(folder string) bool { return edited[folder] }) {
			a := s.analyze(dir, false, nil)
			r = &report{diags: a.diags, folders: []string{dir}}
			for _, pkg := range a.packages() {
				r.folders = append(r.folders, pkg.Dir)
			}
		}
		reports[dir], all = r, append(all, r.diags...)
	}
	s.reports = reports

	for path := range s.shown {
		byFile[path] = nil
	}
	clear(s.shown)
	for _, d := range all.Sorted() {
		if source := d.Span.Source; source != nil && len(byFile[source.Name]) < maxShown {
			byFile[source.Name], s.shown[source.Name] = append(byFile[source.Name], s.convert(d)), struct{}{}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		message := &protocol.PublishDiagnosticsParams{URI: s.uriOf(path), Diagnostics: append([]protocol.Diagnostic{}, byFile[path]...)}
		if d := s.documents[path]; d != nil {
			message.Version = protocol.NewOptional(d.version)
		}
		messages = append(messages, message)
	}
	return messages
}

// packages returns the analysis's package and all that it imports.
func (a analysis) packages() []*ir.Package {
	if a.program == nil {
		return nil
	}
	packages := []*ir.Package{a.program.Package}
	for i := 0; i < len(packages); i++ {
		for _, imported := range packages[i].Imports {
			if !slices.Contains(packages, imported) {
				packages = append(packages, imported)
			}
		}
	}
	return packages
}

func (s *server) convert(d *diag.Diagnostic) protocol.Diagnostic {
	converted := protocol.Diagnostic{
		Range: rangeOf(d.Span), Severity: protocol.DiagnosticSeverityError,
		Code: protocol.String(d.Code.String()), Source: protocol.NewOptional("dendron"),
	}
	if d.Warning {
		converted.Severity = protocol.DiagnosticSeverityWarning
	}
	lines := []string{d.Message}
	for _, note := range d.Notes {
		if note.Span.Source == nil {
			lines = append(lines, note.Message)
		} else {
			converted.RelatedInformation = append(converted.RelatedInformation,
				protocol.DiagnosticRelatedInformation{Location: s.locationOf(note.Span), Message: note.Message})
		}
	}
	if d.Help != "" {
		lines = append(lines, d.Help)
	}
	converted.Message = protocol.String(strings.Join(lines, "\n"))
	return converted
}

func (s *server) CodeAction(_ context.Context, params *protocol.CodeActionParams) ([]protocol.CommandOrCodeAction, error) {
	actions := []protocol.CommandOrCodeAction{}
	path := pathOf(params.TextDocument.URI)
	doc := s.documents[path]
	if doc == nil {
		return actions, nil
	}
	asked := place{path, offsetOf(doc.source, params.Range.Start), offsetOf(doc.source, params.Range.End)}
	r := s.reports[filepath.Dir(path)]
	if r == nil || len(s.edited) > 0 {
		r = &report{diags: s.analyze(filepath.Dir(path), false, nil).diags}
	}
	for _, d := range r.diags {
		if d.Fix == nil || !placeOf(d.Span).touches(asked) {
			continue
		}
		title := "Change to " + d.Fix.Text
		if d.Fix.Span.Start == d.Fix.Span.End {
			title = "Add " + strings.Trim(d.Fix.Text, "; \t\n")
		}
		actions = append(actions, &protocol.CodeAction{
			Title: title, Kind: new(protocol.CodeActionKindQuickFix), IsPreferred: new(true),
			Diagnostics: []protocol.Diagnostic{s.convert(d)}, Edit: s.replace([]grammar.Span{d.Fix.Span}, d.Fix.Text),
		})
	}
	return actions, nil
}

func (s *server) replace(spans []grammar.Span, text string) *protocol.WorkspaceEdit {
	edit := &protocol.WorkspaceEdit{Changes: map[uri.URI][]protocol.TextEdit{}}
	for _, span := range spans {
		at := s.locationOf(span)
		edit.Changes[at.URI] = append(edit.Changes[at.URI], protocol.TextEdit{Range: at.Range, NewText: text})
	}
	return edit
}
