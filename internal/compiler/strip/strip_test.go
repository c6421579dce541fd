package strip_test

import (
	"testing"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/strip"
)

func TestBlankLinesStayOnlyInStrings(t *testing.T) {
	for source, want := range map[string]string{
		"type A {\n\n  a: string = \"x\"\n}":           "type A {\n  a: string = \"x\"\n}\n",
		"type A {\n\n  a: string = `x\n\ny`\n}":        "type A {\n  a: string = `x\n\ny`\n}\n",
		"enum A {\n\n  a @name(\"\"\"x\n\ny\"\"\")\n}": "enum A {\n  a @name(\"\"\"x\n\ny\"\"\")\n}\n",
	} {
		file, errs := grammar.Parse(&grammar.Source{Text: source})
		if got := strip.File(file); got != want || len(errs) > 0 {
			t.Errorf("%q gave %q and %v, want %q", source, got, errs, want)
		}
	}
}
