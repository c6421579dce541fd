package importer_test

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func TestCorpusMeetsEveryProvidersRules(t *testing.T) {
	const maxInOneRequest = 128
	for _, path := range everyDocument(t) {
		t.Run(filepath.Base(filepath.Dir(path))+"/"+filepath.Base(path), func(t *testing.T) {
			if testing.Short() && strings.Contains(path, "sealtools") {
				t.Skip("too large for -short")
			}
			result, program := compile(t, readFile(t, path), importer.Options{})
			if result.Skipped > 0 || result.Tools != len(program.Tools) || result.Tools == 0 {
				t.Errorf("%s; compiled %d: %q", result.Summary(), len(program.Tools), result.Notes)
			}
			if file, _ := grammar.Parse(&grammar.Source{Text: string(result.Text)}); string(grammar.Format(file)) != string(result.Text) {
				t.Error("dendronc fmt would change the source")
			}
			for _, provider := range runtime.Providers() {
				for request := range slices.Chunk(program.Runtime().Definitions(provider), maxInOneRequest) {
					definitions := decode[[]json.RawMessage](t, string(must(json.Marshal(request))))
					for _, err := range providerrules.Check(provider.String(), definitions) {
						t.Errorf("%s: %v", provider, err)
					}
				}
			}
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestFewRealToolsNeedSchema(t *testing.T) {
	tools, needing := 0, 0
	for _, path := range corpusFiles(t, "mcp/*.json") {
		_, program := compile(t, readFile(t, path), importer.Options{})
		for _, tool := range program.Tools {
			needs, seen := false, map[*ir.TypeDecl]bool{}
			for _, root := range []*ir.Type{tool.Params, tool.Result} {
				naming.Walk(root, seen, func(t *ir.Type) { needs = needs || t.Limits.Schema != "" })
			}
			tools++
			if needs {
				needing++
			}
		}
	}
	t.Logf("%d of %d tools need @schema", needing, tools)
	if needing*100 > tools*3 {
		t.Error("that is more than 3%")
	}
}

func TestTroublesomeCalls(t *testing.T) {
	text := readFile(t, corpusFiles(t, "troublesome-tools.json")[0])
	_, program := compile(t, text, importer.Options{})
	for _, tool := range decode[listedTools](t, text).Tools {
		if len(tool.Meta.Calls) == 0 {
			t.Errorf("%s has no sample calls", tool.Name)
		}
		for _, call := range tool.Meta.Calls {
			got, err := program.Runtime().CheckArgs(tool.Name, []byte(call.Arguments))
			if (err != nil) != call.Reject || err == nil && !jsonv.Equal(jsonv.Value(got), jsonv.Value(call.Forward)) {
				t.Errorf("%s(%s) = %s, %v; want %s, rejected: %v", tool.Name, call.Arguments, got, err, call.Forward, call.Reject)
			}
		}
	}
}
