package codegen_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
)

func TestAPackageImportsOnlyTheBackEndsThatItUses(t *testing.T) {
	const declared = "package p\nserver s { command \"x\" }\napi a { url env(\"U\") }\ntype Backends { n: int }\n"
	for tool, want := range map[string][2]bool{
		`tool t()`:                   {false, false},
		`tool t() { via a "GET /" }`: {true, false},
		`tool t() { via s }`:         {true, true},
	} {
		dir := t.TempDir()
		if err := os.WriteFile(filepath.Join(dir, "p.dendron"), []byte(declared+tool), 0o600); err != nil {
			t.Fatal(err)
		}
		program, err := compiler.Load(dir, compiler.Options{})
		if err != nil {
			t.Fatal(err)
		}
		files, err := codegen.Generate(program)
		if err != nil {
			t.Fatal(err)
		}
		text := string(files["dendron.gen.go"])
		if got := [2]bool{strings.Contains(text, `runtime/via"`), strings.Contains(text, `runtime/via/servers"`)}; got != want {
			t.Errorf("%s: imports via and servers: %v, want %v", tool, got, want)
		}
	}
}
