// Package strip reduces sources to what bears on the compiled program: it drops plain comments, blank lines and tests.
//
// A generated package embeds its source files, and those can be edited without generating again. So the generator
// records the Digest of the stripped sources, and a learner refuses files that give another. Edits to what is dropped
// change no generated file.
package strip

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/lists"
)

// Digest stands for a package, all that it imports, and its embeddings, which may be nil.
// Generated code holds it, so a change in how it is worked out makes every generated package refuse to learn.
func Digest(root *load.Package, vectors *index.Vectors) (string, error) {
	hash := sha256.New()
	for _, pkg := range root.WithImports() {
		for _, file := range Files(pkg) {
			text := File(file)
			fmt.Fprintf(hash, "%d:", len(text))
			hash.Write([]byte(text))
		}
	}
	if vectors != nil {
		text, err := vectors.Encode()
		if err != nil {
			return "", err
		}
		hash.Write(text)
	}
	return hex.EncodeToString(hash.Sum(nil)[:8]), nil
}

// Files returns the files of a package that the program needs. One that holds only tests is left out, so that adding
// it changes no generated file, and a build does not need it.
func Files(pkg *load.Package) []*grammar.File {
	needed := lists.Filter(pkg.Files, func(file *grammar.File) bool { return slices.ContainsFunc(file.Decls, bearsOnProgram) })
	if !slices.ContainsFunc(needed, namesPackage) {
		return pkg.Files
	}
	return needed
}

func bearsOnProgram(decl *grammar.Decl) bool {
	return decl.Test == nil && (decl.Package == nil || decl.Doc != "")
}

func namesPackage(file *grammar.File) bool {
	return slices.ContainsFunc(file.Decls, func(decl *grammar.Decl) bool { return decl.Package != nil })
}

// File returns a text that compiles to the same tables as the file, which must have no syntax errors.
func File(file *grammar.File) string {
	text := file.Source.Text
	var out, loose strings.Builder
	at := 0
	for _, p := range pieces(file) {
		if p.start < at { // a comment in a test
			continue
		}
		loose.WriteString(text[at:p.start])
		at = p.end
		if p.keep {
			out.WriteString(withoutBlankLines(loose.String()))
			out.WriteString(text[p.start:p.end])
			loose.Reset()
		}
	}
	out.WriteString(withoutBlankLines(loose.String() + text[at:] + "\n"))
	return strings.TrimPrefix(out.String(), "\n")
}

// piece is a range of a file that is either dropped, or kept byte for byte.
type piece struct {
	start, end int
	keep       bool
}

// pieces returns, in order, the comments and tests to drop, and the strings and expressions to keep, in which even a
// blank line counts.
func pieces(file *grammar.File) []piece {
	var all []piece
	keep := func(node any) bool {
		var span grammar.Span
		switch leaf := node.(type) {
		case *grammar.String:
			span = leaf.Span
		case *grammar.Key:
			span = leaf.Span
		case *grammar.Expr:
			span = leaf.Span
		}
		if span.Source != nil && strings.Contains(span.Text(), "\n") {
			all = append(all, piece{span.Start, span.End, true})
		}
		return true
	}
	lastEnd := 0
	for _, decl := range file.Decls {
		if decl.Test != nil {
			// The test's /// comment goes too, or it would describe the next declaration.
			all = append(all, piece{start: lastEnd, end: decl.Span.End})
		} else if mayKeepLines(decl) {
			grammar.Inspect(decl, keep)
		}
		lastEnd = decl.Span.End
	}
	for _, comment := range file.Comments {
		all = append(all, piece{start: comment.Start, end: comment.End})
	}
	slices.SortStableFunc(all, func(a, b piece) int { return cmp.Compare(a.start, b.start) })
	return all
}

// mayKeepLines reports whether a declaration can hold a string or an expression of several lines. Types, which are
// much of a large file, hold no expressions.
func mayKeepLines(decl *grammar.Decl) bool {
	text := decl.Span.Text()
	if decl.Type != nil || decl.Enum != nil {
		return strings.Contains(text, "`") || strings.Contains(text, `"""`)
	}
	return strings.Contains(text, "\n")
}

// withoutBlankLines drops all white space before each line end, and so the blank lines too.
func withoutBlankLines(text string) string {
	var kept strings.Builder
	kept.Grow(len(text))
	for line := range strings.Lines(text) {
		content, ends := strings.CutSuffix(line, "\n")
		if !ends {
			kept.WriteString(line)
			break
		}
		// The first line goes on from what stands before the text, so it is never blank.
		content = strings.TrimRight(content, " \t")
		if content != "" || kept.Len() == 0 {
			kept.WriteString(content)
			kept.WriteByte('\n')
		}
	}
	return kept.String()
}
