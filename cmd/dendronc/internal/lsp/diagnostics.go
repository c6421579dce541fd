package lsp

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// maxShown limits the diagnostics of one file. An editor slows down with more, and nobody reads them.
const maxShown = 1000

// folderReport is the latest diagnostics of a folder.
type folderReport struct {
	diags   diag.List
	folders []string // its own, and those that it imports
}

func (s *server) publish(ctx context.Context) {
	var messages []*fileDiagnostics
	if err := s.locked(func() { messages = s.diagnose() }); err != nil {
		s.notify(ctx, "window/logMessage", map[string]any{"type": severityError, "message": err.Error()})
	}
	for _, message := range messages {
		s.notify(ctx, "textDocument/publishDiagnostics", message)
	}
}

func (s *server) diagnose() (messages []*fileDiagnostics) {
	edited, reports := s.edited, map[string]*folderReport{}
	s.edited = map[string]bool{}
	var all diag.List
	byFile := map[string][]diagnostic{}
	for path := range s.documents {
		byFile[path] = nil
		dir := filepath.Dir(path)
		if reports[dir] != nil {
			continue
		}
		r := s.reports[dir]
		if r == nil || slices.ContainsFunc(r.folders, func(folder string) bool { return edited[folder] }) {
			a := s.analyze(dir, false, nil)
			r = &folderReport{diags: a.diags, folders: []string{dir}}
			for _, pkg := range a.packages() {
				r.folders = append(r.folders, pkg.Dir)
			}
		}
		reports[dir] = r
		all = append(all, r.diags...)
	}
	s.reports = reports

	for path := range s.shown {
		byFile[path] = nil
	}
	clear(s.shown)
	for _, d := range all.Sorted() {
		if source := d.Span.Source; source != nil && len(byFile[source.Name]) < maxShown {
			byFile[source.Name] = append(byFile[source.Name], s.convert(d))
			s.shown[source.Name] = struct{}{}
		}
	}
	for _, path := range slices.Sorted(maps.Keys(byFile)) {
		message := &fileDiagnostics{URI: s.uriOf(path), Diagnostics: append([]diagnostic{}, byFile[path]...)}
		if d := s.documents[path]; d != nil {
			message.Version = new(d.version)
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
	return a.program.Package.WithImports()
}

func (s *server) convert(d *diag.Diagnostic) diagnostic {
	converted := diagnostic{
		Range: rangeOf(d.Span), Severity: severityError,
		Code: d.Code.String(), Source: "dendron",
	}
	if d.Warning {
		converted.Severity = severityWarning
	}
	lines := []string{d.Message}
	for _, note := range d.Notes {
		if note.Span.Source == nil {
			lines = append(lines, note.Message)
		} else {
			converted.Related = append(converted.Related,
				relatedNote{Location: s.locationOf(note.Span), Message: note.Message})
		}
	}
	if d.Help != "" {
		lines = append(lines, d.Help)
	}
	converted.Message = strings.Join(lines, "\n")
	return converted
}

func (s *server) quickFixes(params *parameters) []codeAction {
	actions := []codeAction{}
	path := params.path()
	doc := s.documents[path]
	if doc == nil {
		return actions
	}
	asked := place{path, offsetOf(doc.source, params.Range.Start), offsetOf(doc.source, params.Range.End)}
	r := s.reports[filepath.Dir(path)]
	if r == nil || len(s.edited) > 0 {
		r = &folderReport{diags: s.analyze(filepath.Dir(path), false, nil).diags}
	}
	for _, d := range r.diags {
		if d.Fix == nil || !placeOf(d.Span).touches(asked) {
			continue
		}
		title := "Change to " + d.Fix.Text
		if d.Fix.Span.Start == d.Fix.Span.End {
			title = "Add " + strings.Trim(d.Fix.Text, "; \t\n")
		}
		actions = append(actions, codeAction{
			Title: title, Kind: "quickfix", IsPreferred: true,
			Diagnostics: []diagnostic{s.convert(d)}, Edit: s.replace([]grammar.Span{d.Fix.Span}, d.Fix.Text),
		})
	}
	return actions
}

func (s *server) replace(spans []grammar.Span, text string) *workspaceEdit {
	edit := &workspaceEdit{Changes: map[string][]textEdit{}}
	for _, span := range spans {
		at := s.locationOf(span)
		edit.Changes[at.URI] = append(edit.Changes[at.URI], textEdit{Range: at.Range, NewText: text})
	}
	return edit
}
