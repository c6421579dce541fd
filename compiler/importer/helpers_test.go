package importer_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// compile imports a document and compiles what that gives.
func compile(t testing.TB, document string, options importer.Options) (*importer.Result, *compiler.Program) {
	t.Helper()
	result, err := importer.Import([]byte(document), options)
	if err != nil {
		t.Fatalf("import: %v\n%.2000s", err, document)
	}
	program, err := compiler.Compile(string(result.Text))
	if err != nil {
		t.Fatalf("compile: %v\n%.4000s", err, result.Text)
	}
	return result, program
}

// toolOf returns a list of one tool, called t.
func toolOf(inputSchema string) string { return `[{"name":"t","inputSchema":` + inputSchema + `}]` }

// argumentOf returns a closed schema whose one argument, v, is optional.
func argumentOf(schema string) string {
	return `{"type":"object","properties":{"v":` + schema + `},"additionalProperties":false}`
}

// squeeze makes source comparable whatever its layout.
func squeeze(source string) string {
	return strings.Join(strings.Fields(strings.NewReplacer(",", " ", "(", "( ", ")", " )", "{", "{ ", "}", " }", "[", "[ ", "]", " ]").Replace(source)), " ")
}

func readFile(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func decode[T any](t testing.TB, text string) (value T) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatal(err)
	}
	return value
}

// corpusFiles returns the files that match, and fails if a pattern has none.
func corpusFiles(t testing.TB, patterns ...string) (files []string) {
	t.Helper()
	for _, pattern := range patterns {
		matches, _ := filepath.Glob(filepath.Join(testenv.Corpus(t), pattern))
		if len(matches) == 0 {
			t.Fatalf("the corpus has no %s", pattern)
		}
		files = append(files, matches...)
	}
	return files
}

func everyDocument(t testing.TB) []string {
	return corpusFiles(t, "mcp/*.json", "troublesome-tools.json", "openapi/*.yaml", "openapi/*.json", "search/*/tools.json")
}

type listedTools struct {
	Tools []struct {
		Name        string
		InputSchema json.RawMessage
		Meta        struct {
			Calls []struct {
				Arguments, Forward string
				Reject             bool
			} `json:"dendron/calls"`
		} `json:"_meta"`
	}
}
