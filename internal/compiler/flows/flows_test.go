package flows_test

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/internal/compiler"
)

func TestProofsCoverWhatAFlowCalls(t *testing.T) {
	const source = `package shop
		tool check()
		tool refund()
		flow inner() { refund() }
		flow outer() { e = each x in [1] -> route { else -> inner() } }
		tree desk { -> outer; -> check; assert refund after check }`
	if _, err := compiler.Compile(source); err == nil || !strings.Contains(err.Error(), "D0501") {
		t.Errorf("a flow that may refund unchecked gave %v", err)
	}
	guarded := strings.Replace(source, "-> outer; -> check;", "-> check { -> outer };", 1)
	if _, err := compiler.Compile(guarded); err != nil {
		t.Error(err)
	}
}

func TestImportedFlowsBringTheirTools(t *testing.T) {
	p, err := compiler.Load("app", compiler.Options{FS: fstest.MapFS{
		"lib/lib.dendron": {Data: []byte(`package lib
			tool fetch() { readonly }
			agent reader() { model "openai/any"; tools deep }
			flow deep() { fetch() }
			flow shallow() { reader() }`)},
		"app/app.dendron": {Data: []byte("package app\nimport \"../lib\"\nflow top() { lib.shallow() }")},
	}})
	if err != nil {
		t.Fatal(err)
	}
	for i, tool := range p.Tools {
		row := &p.Tables.Tools[i]
		if (tool.Flow != nil) != (row.Flow != nil) || (tool.Agent != nil) != (row.Agent != nil) {
			t.Errorf("the table of %s is not filled in", tool.Name)
		}
	}
	if len(p.Tools) != 5 || !p.Tools[0].Idempotent {
		t.Errorf("got %d tools; the flow, which only reads, has Idempotent %v", len(p.Tools), p.Tools[0].Idempotent)
	}
}

func TestALongChainWrittenBackwardsIsRefused(t *testing.T) {
	var source strings.Builder
	source.WriteString("package long\nflow f(n0: int) {\n")
	for i := 50_002; i > 0; i-- {
		fmt.Fprintf(&source, "n%d = n%d\n", i, i-1)
	}
	if _, err := compiler.Compile(source.String() + "}"); err == nil || strings.Count(err.Error(), "error D") != 1 || !strings.Contains(err.Error(), "D1010") {
		t.Errorf("got %.500v", err)
	}
}
