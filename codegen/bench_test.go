package codegen_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler"
)

// BenchmarkGenerate is for profiles. The figures that count come from bench/gen.
func BenchmarkGenerate(b *testing.B) {
	var source strings.Builder
	source.WriteString("package a\n")
	for i := range 1000 {
		fmt.Fprintf(&source, `
/// Finds the orders of kind %d.
tool find_%[1]d(
  /// Whose orders to find.
  customer_id: string
  /// The most to return.
  limit?: int
  labels: []string
) -> { id: string, count: int, ok: bool }
`, i)
	}
	program, err := compiler.Load(folderWith(b, "a.dendron", source.String()), compiler.Options{})
	if err != nil {
		b.Fatal(err)
	}
	for b.Loop() {
		if _, err := codegen.Generate(program); err != nil {
			b.Fatal(err)
		}
	}
}
