package lsp

import (
	"maps"
	"path/filepath"

	"go.lsp.dev/uri"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/textfile"
)

// document is a file that the editor has open. Its text stands in for the file on disk.
type document struct {
	uri     string
	version int
	source  *grammar.Source
}

func pathOf(fileURI string) string { return filepath.Clean(uri.URI(fileURI).FsPath()) }

func (s *server) uriOf(path string) string {
	if d := s.documents[path]; d != nil {
		return d.uri // as the editor spells it
	}
	return string(uri.File(path))
}

func (s *server) open(params *parameters) {
	item, path := params.TextDocument, params.path()
	if uri.URI(item.URI).IsFile() {
		s.documents[path] = &document{item.URI, item.Version, sourceOf(path, item.Text)}
		s.touch(path)
	}
}

func (s *server) change(params *parameters) {
	path := params.path()
	d := s.documents[path]
	if d == nil {
		return
	}
	for _, change := range params.ContentChanges {
		start, end := 0, len(d.source.Text)
		if change.Range != nil {
			start = offsetOf(d.source, change.Range.Start)
			end = max(start, offsetOf(d.source, change.Range.End))
		}
		d.source = &grammar.Source{Name: path, Text: d.source.Text[:start] + sourceOf(path, change.Text).Text + d.source.Text[end:]}
	}
	d.version = params.TextDocument.Version
	s.touch(path)
}

// sourceOf changes line ends as the compiler does. That moves no line or column.
func sourceOf(path, text string) *grammar.Source {
	decoded, _ := textfile.Decode([]byte(text)) // it came as JSON, so it is valid
	return &grammar.Source{Name: path, Text: decoded}
}

// touch asks for new diagnostics. Edits that come faster than those can be made share one check.
func (s *server) touch(path string) {
	s.edited[filepath.Dir(path)] = true
	select {
	case s.wake <- struct{}{}:
	default:
	}
}

// analysis is one compile of a folder. Its program is nil if the folder has no sources.
type analysis struct {
	program *compiler.Program
	diags   diag.List
}

// analyze compiles a folder with the open documents, and then with any texts in trial, in the place of their files.
func (s *server) analyze(dir string, uses bool, trial map[string]string) analysis {
	overlay := make(map[string]string, len(s.documents))
	for path, d := range s.documents {
		overlay[path] = d.source.Text
	}
	maps.Copy(overlay, trial)
	program, diags, _ := compiler.Analyze(dir, compiler.Options{Overlay: overlay, Cache: &s.cache, Uses: uses})
	return analysis{program, diags}
}
