package importer_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func sampleDocuments(t testing.TB) []string {
	documents := []string{readFile(t, "testdata/shop.yaml"), readFile(t, "testdata/saved-tree.json"), readFile(t, "testdata/mantis/tickets.json")}
	for _, e := range schemaExamples() {
		documents = append(documents, e.document)
	}
	return documents
}

// checkRefusedOrCompiles holds for any input at all.
func checkRefusedOrCompiles(t *testing.T, text string) {
	t.Helper()
	if _, err := importer.Import([]byte(text), importer.Options{}); err != nil {
		return
	}
	_, program := compile(t, text, importer.Options{})
	if mistakes := codegen.Check(bridge.Public(program)); len(mistakes) > 0 {
		t.Fatalf("%v\n%s", mistakes, text)
	}
}

func FuzzImport(f *testing.F) {
	for _, text := range sampleDocuments(f) {
		f.Add(text)
	}
	f.Fuzz(checkRefusedOrCompiles)
}

// TestDamagedDocuments gets further than the fuzzer, most of whose inputs are not even JSON.
func TestDamagedDocuments(t *testing.T) {
	documents := sampleDocuments(t)
	for seed := range *seeds {
		g := generator{Rand: rand.New(rand.NewPCG(3, seed))}
		text := pick(g, documents[0], documents[1], pick(g, documents...))
		checkRefusedOrCompiles(t, string(g.damage(must(document.Parse([]byte(text))).JSON(), 0)))
	}
}

func (g generator) damage(value jsonv.Value, depth int) jsonv.Value {
	switch {
	case depth > 1 && g.IntN(40) == 0:
		return pick(g, g.anyValue(), `1e999`, `1e-999`, `"a b\n{x}{{"`, `"root"`, `"refund"`, `"len"`, `"done"`, `"#"`, `{"$ref":"#/paths"}`)
	case value.Kind() == jsonv.ListKind:
		items := slices.Collect(value.Items())
		for i, item := range items {
			items[i] = g.damage(item, depth+1)
		}
		if len(items) > 0 && g.IntN(15) == 0 {
			items = append(items, pick(g, items...))
		}
		return jsonv.List(items...)
	case value.Kind() == jsonv.ObjectKind:
		var members []jsonv.Member
		for key, member := range value.Members() {
			if g.IntN(60) > 0 {
				members = append(members, jsonv.Member{Key: key, Value: g.damage(member, depth+1)})
			}
		}
		return jsonv.Object(members...)
	}
	return value
}
