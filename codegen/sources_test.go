package codegen_test

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
	full "github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/strip"
)

func checkSameFiles(t *testing.T, want, got codegen.Files) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.Transformer("text", func(b []byte) string { return string(b) })); diff != "" {
		t.Errorf("the generated files changed (-before +after):\n%s", diff)
	}
}

func TestCommentsAndTestsChangeNoGeneratedFile(t *testing.T) {
	const (
		shop  = "package shop\nimport \"../stock\"\n/// Finds.\ntool find(query: string)\ntree browse {\n  -> find\n}\n"
		stock = "package stock\ntool count()\n"
		test  = "/// It starts.\ntest \"starts\" {\n  start browse\n  expect offered find // at once\n}\n"
	)
	generateWith := func(t *testing.T, edits map[string]string) codegen.Files {
		root := t.TempDir()
		for _, files := range []map[string]string{{"shop/a.dendron": shop, "stock/a.dendron": stock}, edits} {
			for name, text := range files {
				if err := os.MkdirAll(filepath.Join(root, filepath.Dir(name)), 0o755); err != nil {
					t.Fatal(err)
				}
				put(t, filepath.Join(root, name), []byte(text))
			}
		}
		return generate(t, filepath.Join(root, "shop"))
	}
	want := generateWith(t, nil)
	for name, edits := range map[string]map[string]string{
		"comments on lines of their own": {"shop/a.dendron": "// Top.\n\n" + strings.ReplaceAll(shop, "{\n", "{\n  // Why.\n\n") + "// End."},
		"comments at the ends of lines":  {"shop/a.dendron": strings.NewReplacer(")\n", ") // a\n", "find\n", "find // b\n").Replace(shop)},
		"a comment in an import":         {"stock/a.dendron": "// Ours.\n" + stock},
		"a test":                         {"shop/a.dendron": shop + "\n" + test},
		"a file of tests":                {"shop/a_test.dendron": "package shop\n" + test},
		"CRLF":                           {"shop/a.dendron": strings.ReplaceAll(shop, "\n", "\r\n"), "stock/a.dendron": strings.ReplaceAll(stock, "\n", "\r\n")},
	} {
		t.Run(name, func(t *testing.T) { checkSameFiles(t, want, generateWith(t, edits)) })
	}
	if cmp.Equal(want, generateWith(t, map[string]string{"stock/a.dendron": stock + "tool order()\n"})) {
		t.Error("a new tool in the import changed nothing, so a learner would not see it")
	}
}

func TestStrippedSourcesGiveTheSamePackage(t *testing.T) {
	dirs := append([]string{"../examples/airline", "../examples/incident", "../examples/team", "../examples/triage"}, committed...)
	for _, dir := range dirs {
		t.Run(filepath.Base(dir), func(t *testing.T) {
			whole, err := full.Load(dir, full.Options{})
			if err != nil {
				t.Fatal(err)
			}
			overlay := map[string]string{}
			for _, pkg := range whole.Syntax.WithImports() {
				for _, file := range pkg.Files {
					overlay[file.Source.Name] = strip.File(file)
				}
			}
			stripped, err := compiler.Load(dir, compiler.Options{Overlay: overlay})
			if err != nil {
				t.Fatal(err)
			}
			got, err := codegen.Generate(stripped)
			if err != nil {
				t.Fatal(err)
			}
			checkSameFiles(t, generate(t, dir), got)
		})
	}
}

func TestFilesThatGoCannotEmbedAreCopied(t *testing.T) {
	dir := folderWith(t,
		"a.dendron", "package a\ntool a()\n",
		"two words.dendron", "tool b()\n",
		"-flag.dendron", "tool c()\n",
		"it's.dendron", "tool d()\n",
		"v[1].dendron", "tool e() // a remark\n",
	)
	wantCopied := []string{"-flag.dendron", "it's.dendron", "v[1].dendron"}
	target := filepath.Join(folderWith(t, "target", "tool f()\n"), "target")
	if os.Symlink(target, filepath.Join(dir, "z.dendron")) == nil { // Windows may not allow it
		wantCopied = append(wantCopied, "z.dendron")
	}
	files := generate(t, dir)
	checkFormatted(t, files)
	tables := string(files["dendron_tables.gen.go"])
	find := func(pattern string) (found []string) {
		for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(tables, -1) {
			found = append(found, match[1])
		}
		return found
	}
	if diff := cmp.Diff([]string{"dendron.bin", "a.dendron", `"two words.dendron"`}, find(`//go:embed (.*)`)); diff != "" {
		t.Errorf("embedded (-want +got):\n%s", diff)
	}
	if diff := cmp.Diff(wantCopied, find(`\{Path: "(.*?)"`)); diff != "" {
		t.Errorf("copied (-want +got):\n%s", diff)
	}
	if strings.Contains(tables, "a remark") {
		t.Error("a copy has kept its comment")
	}
}
