package compiler_test

import (
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/textfile"
)

// TestErrors compiles each file in testdata/errors as a package of its own. A line with the comment
//
//	// error D0201 "some words"
//
// must get that diagnostic, with those words in its message, a note or its help. "// warning" is the same for a warning,
// and a line may have several such comments. Any other diagnostic fails the test.
func TestErrors(t *testing.T) {
	paths, err := filepath.Glob("testdata/errors/*.dendron")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no files: %v", err)
	}
	for _, path := range paths {
		t.Run(strings.TrimSuffix(filepath.Base(path), ".dendron"), func(t *testing.T) {
			t.Parallel()
			text, err := textfile.Read(path)
			if err != nil {
				t.Fatal(err)
			}
			found := diagnosticsOf(t, path, text)
			for _, want := range expectationsIn(t, text) {
				if i := slices.IndexFunc(found, want.metBy); i >= 0 {
					found = slices.Delete(found, i, i+1)
				} else {
					t.Errorf("%s:%d: missing %s %s %q", path, want.line, want.severity, want.code, want.words)
				}
			}
			if len(found) > 0 {
				t.Errorf("surplus:\n%v", found)
			}
		})
	}
}

func diagnosticsOf(t *testing.T, path, text string) compiler.Diagnostics {
	program, err := compiler.Load(filepath.Dir(path), compiler.Options{FS: fstest.MapFS{filepath.ToSlash(path): {Data: []byte(text)}}})
	if mistakes, ok := errors.AsType[compiler.Diagnostics](err); ok {
		return mistakes
	}
	if err != nil {
		t.Fatal(err)
	}
	return slices.Concat(program.Warnings(), codegen.Check(program))
}

type expectation struct {
	line                  int
	severity, code, words string
}

func expectationsIn(t *testing.T, text string) (all []expectation) {
	comment := regexp.MustCompile(`// (error|warning) (D\d{4})(?: ("(?:[^"\\]|\\.)*"))?`)
	for i, line := range strings.Split(text, "\n") {
		for _, match := range comment.FindAllStringSubmatch(line, -1) {
			words, err := strconv.Unquote(match[3])
			if err != nil && match[3] != "" {
				t.Fatalf("line %d: %v", i+1, err)
			}
			all = append(all, expectation{i + 1, match[1], match[2], words})
		}
	}
	return all
}

func (e expectation) metBy(d *compiler.Diagnostic) bool {
	said := d.Message + "\n" + d.Help
	for _, note := range d.Notes {
		said += "\n" + note.Message
	}
	return d.Span.Position().Line == e.line && d.Severity() == e.severity && d.Code.String() == e.code && strings.Contains(said, e.words)
}
