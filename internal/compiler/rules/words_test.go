package rules_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
)

// Programs from before rules may use their words as names.
func TestWordsOfRulesAreStillNames(t *testing.T) {
	const source = `package p
enum E { W, other }
tool W() -> { ok: bool }
tool a(W: E) -> { W: int } { tags "W" }
tool b()
extend W { readonly }
tree named {
always W { good: when out.ok }, b
-> a { needs W.good, W since b; needs W }
assert a after W since b
}
tree labelled {
-> a as first { W: when out?.W > 0 -> b { needs first.W }; else -> goto first }
-> b as W { -> #W }
}
flow f() -> bool {
x = W()
return x.ok
}
flow g() -> string {
W = b()
y = b() after W
return y
}
test "t" { start named; refuse a(W: W); call W returns {ok: true}; call a(W: W) }`
	for word := range strings.FieldsSeq("rule fn key until let fetch ensure hide per tried succeeded except given result zip cleanPath") {
		text := strings.ReplaceAll(source, "W", word)
		if word == "let" { // expressions have always reserved it
			text = strings.NewReplacer("out?.let", `out["let"]`, "let = b()", "z = b()", "after let\n", "after z\n").Replace(text)
		}
		p, err := compiler.Compile(text)
		if err == nil {
			err = treetest.Run(p, nil).Failures().Err()
		}
		if err != nil {
			t.Errorf("%s: %v", word, err)
		}
	}
}
