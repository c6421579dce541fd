package dendron_test

import (
	"bytes"
	"fmt"
	"net/url"
	"os"
	"path"
	"strings"
	"testing"
	"unicode"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/extension"
	"github.com/yuin/goldmark/text"
)

// page is what the docs tests need of a Markdown file.
type page struct {
	name    string
	blocks  []block
	links   []string
	anchors map[string]bool
}

// block is a fenced block of code.
type block struct {
	line int      // of the opening fence
	info []string // the words after it
	code string
}

func (b block) is(language string) bool { return len(b.info) > 0 && b.info[0] == language }

func readManual(t *testing.T) []page {
	var pages []page
	for _, name := range append(findFiles(t, "docs", ".md"), "README.md") {
		pages = append(pages, readPage(t, name))
	}
	return pages
}

func readPage(t *testing.T, name string) page {
	source, err := os.ReadFile(name)
	if err != nil {
		t.Error(err)
	}
	p := page{name: name, anchors: map[string]bool{}}
	document := goldmark.New(goldmark.WithExtensions(extension.Table)).Parser().Parse(text.NewReader(source))
	visit(document, func(node ast.Node) {
		switch node := node.(type) {
		case *ast.FencedCodeBlock:
			if node.Info != nil {
				p.blocks = append(p.blocks, block{
					line: 1 + bytes.Count(source[:node.Info.Segment.Start], []byte("\n")),
					info: strings.Fields(string(node.Info.Value(source))),
					code: string(node.Lines().Value(source)),
				})
			}
		case *ast.Link:
			p.links = append(p.links, string(node.Destination))
		case *ast.Image:
			p.links = append(p.links, string(node.Destination))
		case *ast.Heading:
			first := anchorOf(node, source)
			anchor := first
			for n := 1; p.anchors[anchor]; n++ {
				anchor = fmt.Sprint(first, "-", n)
			}
			p.anchors[anchor] = true
		}
	})
	return p
}

func visit(node ast.Node, f func(ast.Node)) {
	f(node)
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		visit(child, f)
	}
}

// anchorOf spells a heading as GitHub does.
func anchorOf(heading *ast.Heading, source []byte) string {
	var title []byte
	visit(heading, func(node ast.Node) {
		if words, ok := node.(*ast.Text); ok {
			title = append(title, words.Value(source)...)
		}
	})
	return strings.Map(func(r rune) rune {
		switch {
		case r == ' ':
			return '-'
		case r == '-' || r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		}
		return -1
	}, string(title))
}

func TestLinksResolve(t *testing.T) {
	for _, name := range findFiles(t, ".", ".md") {
		if strings.Contains("/"+name, "/testdata/") {
			continue
		}
		for _, link := range readPage(t, name).links {
			address, err := url.Parse(link)
			if err != nil {
				t.Errorf("%s: %v", name, err)
			} else if !address.IsAbs() {
				checkLink(t, name, address)
			}
		}
	}
}

func checkLink(t *testing.T, from string, link *url.URL) {
	target := from
	if link.Path != "" {
		target = path.Join(path.Dir(from), link.Path)
	}
	if _, err := os.Stat(target); err != nil || strings.HasPrefix(target, "..") {
		t.Errorf("%s: the link %s leads to no file in the repository", from, link)
	} else if link.Fragment != "" && path.Ext(target) == ".md" && !readPage(t, target).anchors[link.Fragment] {
		t.Errorf("%s: the link %s leads to no heading", from, link)
	}
}

// TestGoBlocksAreExcerpts holds each Go block to code that the compiler has seen.
func TestGoBlocksAreExcerpts(t *testing.T) {
	var files []string
	for _, name := range findFiles(t, ".", ".go") {
		source, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		files = append(files, normalize(string(source)))
	}
	for _, p := range readManual(t) {
		for _, b := range p.blocks {
			if !b.is("go") {
				continue
			}
			excerpt, found := normalize(b.code), false
			for _, file := range files {
				found = found || hasExcerpt(file, excerpt)
			}
			if !found {
				t.Errorf("%s:%d: no Go file has these lines; write them as an Example test, and mark gaps with // ...", p.name, b.line)
			}
		}
	}
}

// normalize drops indentation, alignment and empty lines, and puts each line between two line ends of its own.
func normalize(code string) string {
	var b strings.Builder
	for line := range strings.Lines(code) {
		if words := strings.Fields(line); len(words) > 0 {
			b.WriteString("\n" + strings.Join(words, " ") + "\n")
		}
	}
	return b.String()
}

func hasExcerpt(file, excerpt string) bool {
	for part := range strings.SplitSeq(excerpt, "\n// ...\n") {
		var found bool
		_, file, found = strings.Cut(file, part)
		if !found {
			return false
		}
	}
	return true
}

func TestHasExcerpt(t *testing.T) {
	file := normalize("one()\n\ttwo()\n\n\tthree()\nfour()\n")
	for excerpt, want := range map[string]bool{
		"two()\nthree()":        true,
		"one()\n// ...\nfour()": true,
		"one()\nfour()":         false,
		"four()\n// ...\none()": false,
		"wo()":                  false,
	} {
		if hasExcerpt(file, normalize(excerpt)) != want {
			t.Errorf("%q: want %v", excerpt, want)
		}
	}
}
