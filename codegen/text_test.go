package codegen_test

import (
	"fmt"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
)

func randomText(random *rand.Rand) string {
	pieces := []string{
		"\n", "\n", "\n\n", " ", "  ", "\t", "\r", "\f", "\x00", "\uFEFF", "\u202E", "\u00A0", "\u2028", "\xff",
		"*/", "/*", "//", "//go:generate x", "go:build x", "+build x", "line a.go:1", "`", "``", "''", `"`, `\`,
		"# Title", "- item", "1. item", "[link]: https://example.com", "[link]", "Word", "words here.", "注文",
	}
	var b strings.Builder
	for range random.IntN(12) {
		b.WriteString(pieces[random.IntN(len(pieces))])
	}
	return b.String()
}

// The text is put into the checked program, so that it includes what no .dendron file could spell.
func TestUsersTextStaysText(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 1))
	var source strings.Builder
	source.WriteString("package a\n")
	for i := range 300 {
		fmt.Fprintf(&source, "enum E%d { m }\ntool t%[1]d(f: string)\n", i)
	}
	program, err := compiler.Load(folderWith(t, "a.dendron", source.String()), compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	unseen := map[string]bool{}
	for i, tool := range program.Tools {
		enum := program.Package.Types[i]
		for _, doc := range []*string{&enum.Doc, &enum.Type.Members[0].Doc, &tool.Doc, &tool.Params.Fields[0].Doc} {
			*doc = randomText(random)
		}
		for _, value := range []*string{&enum.Type.Members[0].Outside, &program.Tables.Tools[i].Description} {
			*value = "s" + randomText(random)
			unseen[*value] = true
		}
	}

	files, err := codegen.Generate(bridge.Public(program))
	if err != nil {
		t.Fatal(err)
	}
	checkFormatted(t, files)
	for name, text := range files {
		if filepath.Ext(name) != ".go" {
			continue
		}
		for line := range strings.Lines(string(text)) {
			line = strings.TrimSpace(line)
			ours := line == "//go:embed dendron.bin" || line == "//go:embed a.dendron" || line == "//go:noinline"
			if constraint.IsPlusBuild(line) || strings.HasPrefix(line, "//line") || strings.HasPrefix(line, "//go:") && !ours {
				t.Errorf("%s has the directive %q", name, line)
			}
		}
		file, err := parser.ParseFile(token.NewFileSet(), name, text, 0)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok {
				value, _ := strconv.Unquote(literal.Value)
				delete(unseen, value)
			}
		}
	}
	for value := range unseen {
		t.Errorf("no string in the output is %q", value)
	}
}
