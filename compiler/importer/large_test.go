package importer_test

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func TestEveryOperationOfALargeAPIImports(t *testing.T) {
	for file, operations := range map[string]int{"stripe.yaml": 452, "kubernetes-apps.json": 77, "slack-swagger2.json": 174} {
		t.Run(file, func(t *testing.T) {
			result, program := compile(t, readFile(t, corpusFiles(t, "openapi-large/"+file)[0]), importer.Options{})
			if result.Skipped > 0 || len(program.Tools) != operations {
				t.Errorf("%s, want %d: %q", result.Summary(), operations, result.Notes)
			}
			for _, tool := range program.Tables.Tools {
				if tool.Destructive != (tool.Via.Method == http.MethodDelete) {
					t.Errorf("%s is a %s, and destructive is %v", tool.Name, tool.Via.Method, tool.Destructive)
				}
				isToken := func(f table.Field) bool { return f.Name == "token" }
				if strings.HasPrefix(file, "slack") && slices.ContainsFunc(tool.Fields(), isToken) {
					t.Errorf("%s asks the model for its token", tool.Name)
				}
			}
		})
	}
}

func TestEveryStripeFixtureIsAcceptedAsAReply(t *testing.T) {
	fixtures := decode[struct{ Resources map[string]json.RawMessage }](t, readFile(t, corpusFiles(t, "openapi-large/stripe-fixtures.json")[0])).Resources
	// Some objects come only within others, so each gets an operation of its own.
	paths := "\npaths:\n"
	for _, name := range slices.Sorted(maps.Keys(fixtures)) {
		paths += fmt.Sprintf("  /fixture/%[1]s: {get: {operationId: %[1]s, responses: {200: {content: {application/json: {schema: {$ref: '#/components/schemas/%[1]s'}}}}}}}\n", name)
	}
	document := strings.Replace(readFile(t, corpusFiles(t, "openapi-large/stripe.yaml")[0]), "\npaths:\n", paths, 1)
	_, program := compile(t, document, importer.Options{Only: []string{"/fixture"}})
	if len(fixtures) == 0 || len(program.Tools) != len(fixtures) {
		t.Fatalf("there are %d tools for %d fixtures", len(program.Tools), len(fixtures))
	}
	walk := must(program.Runtime().Start("", nil, runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
		return fixtures[tool.Name()], nil
	})))
	strays := 0
	for _, tool := range program.Tables.Tools {
		fixture := must(jsonv.Parse(fixtures[tool.Name]))
		result, err := walk.Call(t.Context(), tool.Name, nil)
		if err != nil {
			t.Errorf("%s: %v", tool.Name, err)
			continue
		}
		if result.Strays {
			strays++
		}
		// Both the model and expressions get what identifies the object.
		for _, got := range []jsonv.Value{jsonv.Value(result.Text), check.Loose(tool.Result, fixtures[tool.Name])} {
			if got.Field("object") != fixture.Field("object") || result.Strays && result.Text != string(fixture) {
				t.Errorf("%s came back as %.200s", tool.Name, got)
			}
		}
	}
	t.Logf("%d of %d fixtures stray from their schemas", strays, len(fixtures))
}
