package schemafile_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/schemafile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// sharing returns 100 tools that all have one large argument, and the same 100 types, of which the last has some words.
func sharing(words string) jsonv.Value {
	var defs string
	for i := range 99 {
		defs += fmt.Sprintf(`"T%d":{"type":"string","description":"Is of type %[1]d."},`, i)
	}
	tools := make([]jsonv.Value, 100)
	for i := range tools {
		tools[i] = jsonv.Value(fmt.Sprintf(`{"name":"t%d","inputSchema":{"properties":{"own%[1]d":{},"shared":{"description":"%s"}},"$defs":{%s"Last":{"description":%q}}}}`,
			i, strings.Repeat("Long. ", 200), defs, words))
	}
	return jsonv.List(tools...)
}

func TestALargeGoldenSaysEachThingOnce(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "mcp.json")
	wantFindings := func(update bool, list jsonv.Value, want int) {
		t.Helper()
		if findings, err := (schemafile.Folder{Dir: dir, Update: update}).Check("mcp", "", list); len(findings) != want || err != nil {
			t.Fatalf("got %d findings, want %d: %.300q, %v", len(findings), want, findings, err)
		}
	}
	// One that was written in full still serves.
	if err := os.WriteFile(path, schemafile.Indent(sharing("Old.")), 0o666); err != nil {
		t.Fatal(err)
	}
	wantFindings(false, sharing("Old."), 0)
	wantFindings(true, sharing("New."), 100)

	text, err := os.ReadFile(path)
	if err != nil || strings.Count(string(text), "New.") != 1 || strings.Count(string(text), `"$sameAs": "t0/inputSchema/properties/shared"`) != 99 {
		t.Fatalf("got %.2000s, %v", text, err)
	}
	wantFindings(false, sharing("New."), 0)
	wantFindings(false, sharing("Newer."), 1)
}
