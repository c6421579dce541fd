package lsp_test

import (
	"cmp"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/dendronc/dendron/cmd/dendronc/internal/lsp"
	"github.com/dendronc/dendron/internal/testkit/lsptest"
)

type object = lsptest.Object

// session is an editor on a workspace of its own.
type session struct {
	*lsptest.Editor
	t     *testing.T
	root  string
	texts map[string]string // by URI
}

func newSession(t *testing.T, files map[string]string) *session {
	ours, theirs := net.Pipe()
	done := make(chan error)
	go func() { done <- lsp.Serve(t.Context(), theirs) }()
	s := &session{Editor: lsptest.New(ours, ours), t: t, root: filepath.Join(t.TempDir(), "é x"), texts: map[string]string{}}
	for name, text := range files {
		path := filepath.Join(s.root, name)
		s.must(os.MkdirAll(filepath.Dir(path), 0o700))
		s.must(os.WriteFile(path, []byte(text), 0o600))
		s.texts[s.uri(name)] = text
	}
	s.must(s.Call("initialize", object{"capabilities": object{}, "workspaceFolders": []object{{"uri": s.uri(""), "name": "w"}}}, new(any)))
	s.must(s.Notify("initialized", object{}))
	t.Cleanup(func() {
		ours.Close()
		<-done
	})
	return s
}

func (s *session) must(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *session) uri(name string) string {
	return (&url.URL{Scheme: "file", Path: filepath.ToSlash(filepath.Join(s.root, name))}).String()
}

// open opens a file with the cursor at ‸, and returns the parameters of a request there.
func (s *session) open(name, marked string) object {
	before, after, _ := strings.Cut(marked, "‸")
	s.texts[s.uri(name)] = before + after
	s.must(s.Open(s.uri(name), before+after))
	line := before[strings.LastIndex(before, "\n")+1:]
	at := lsptest.Position{Line: strings.Count(before, "\n"), Character: len(utf16.Encode([]rune(line)))}
	return object{"textDocument": object{"uri": s.uri(name)}, "position": at, "range": lsptest.Range{Start: at, End: at}}
}

func offset(text string, at lsptest.Position) int {
	lines := strings.SplitAfter(text, "\n")
	return len(strings.Join(lines[:at.Line], "")) + len(string(utf16.Decode(utf16.Encode([]rune(lines[at.Line]))[:at.Character])))
}

func (s *session) textAt(uri string, r lsptest.Range) string {
	text := s.texts[uri]
	return text[offset(text, r.Start):offset(text, r.End)]
}

type edit struct {
	Range   lsptest.Range
	NewText string
}

func (s *session) apply(changes map[string][]edit) {
	for uri, edits := range changes {
		text := s.texts[uri]
		slices.SortFunc(edits, func(a, b edit) int { return cmp.Compare(offset(text, b.Range.Start), offset(text, a.Range.Start)) })
		for _, e := range edits {
			text = text[:offset(text, e.Range.Start)] + e.NewText + text[offset(text, e.Range.End):]
		}
		s.texts[uri] = text
	}
}
