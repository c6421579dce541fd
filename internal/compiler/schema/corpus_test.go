package schema_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func imported(t *testing.T, path string) (*compiler.Program, jsonv.Value) {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	result, err := importer.Import(data, importer.Options{})
	if err != nil {
		t.Fatal(err)
	}
	document, err := jsonv.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	return compile(t, string(result.Text)), document
}

func TestRealToolsBreakNoRule(t *testing.T) {
	paths, _ := filepath.Glob(filepath.Join(testenv.Corpus(t, "mcp"), "*.json"))
	if len(paths) == 0 {
		t.Fatal("the corpus has no catalogs")
	}
	for _, path := range append(paths, testenv.Corpus(t, "troublesome-tools.json")) {
		t.Run(filepath.Base(path), func(t *testing.T) {
			program, _ := imported(t, path)
			checkRules(t, shownTools(program))
		})
	}
}

func TestTroublesomeCalls(t *testing.T) {
	program, document := imported(t, testenv.Corpus(t, "troublesome-tools.json"))
	for tool := range document.Field("tools").Items() {
		for call := range tool.Field("_meta").Field("dendron/calls").Items() {
			name, sent, want := tool.Field("name").Text(), call.Field("arguments").Text(), call.Field("forward")
			got, err := program.Runtime().CheckArgs(name, []byte(sent))
			if (err != nil) != (want == "") || err == nil && !jsonv.Equal(jsonv.Value(got), jsonv.Value(want.Text())) {
				t.Errorf("%s(%s): got %s, %v; want %s", name, sent, got, err, want)
			}
		}
	}
}
