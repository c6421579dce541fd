package importer_test

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

type noLoader struct{}

func (noLoader) Load(string) (any, error) { return nil, errors.New("tests load no schemas") }

func oracle(schema string, formats bool) (accepts func(jsonv.Value) bool, err error) {
	c := jsonschema.NewCompiler()
	c.UseLoader(noLoader{})
	if formats { // as drafts up to 7 do anyway
		c.AssertFormat()
	}
	if err := c.AddResource("mem:///tool.json", must(jsonschema.UnmarshalJSON(strings.NewReader(schema)))); err != nil {
		return nil, err
	}
	compiled, err := c.Compile("mem:///tool.json")
	return func(value jsonv.Value) bool {
		return compiled.Validate(must(jsonschema.UnmarshalJSON(strings.NewReader(string(value))))) == nil
	}, err
}

// judges asks an imported tool's checker, and the schema that it exports, about values.
type judges struct {
	program  *compiler.Program
	tool     int
	exported func(jsonv.Value) bool
}

func newJudges(t *testing.T, program *compiler.Program, tool int, formats bool) judges {
	t.Helper()
	definition := jsonv.Value(must(json.Marshal(program.Runtime().Definitions(runtime.MCP)[tool])))
	exported, err := oracle(string(definition.Field("inputSchema")), formats)
	if err != nil {
		t.Fatalf("the exported schema is invalid: %v\n%s", err, definition)
	}
	return judges{program, tool, exported}
}

// disagreement is empty if both say what is wanted.
func (j judges) disagreement(value jsonv.Value, want bool) string {
	if got := j.exported(value); got != want {
		return fmt.Sprintf("the exported schema accepts %s: %v, want %v", value, got, want)
	}
	// A model's arguments may be repaired, so only the strict check must refuse what the schema does.
	_, err := check.Value(j.program.Tables.Tools[j.tool].Params, value)
	if want {
		_, err = j.program.Runtime().CheckArgs(j.program.Tools[j.tool].Outside, []byte(value))
	}
	if (err == nil) != want {
		return fmt.Sprintf("the checker says of %s: %v; want accepted: %v", value, err, want)
	}
	return ""
}

// isDeliberate recognises the refusals that docs/importing.md lists: formats are checked, and integers have 64 bits.
func isDeliberate(why string) bool {
	return strings.HasSuffix(why, "true") && (strings.Contains(why, "must have the format") || strings.Contains(why, "that fits in"))
}

func TestSchemaSuite(t *testing.T) {
	agreed, deliberate := 0, 0
	for _, path := range corpusFiles(t, "json-schema-suite/*.json") {
		type group struct {
			Description string
			Schema      jsonv.Value
			Tests       []struct {
				Data  json.RawMessage
				Valid bool
			}
		}
		for _, g := range decode[[]group](t, readFile(t, path)) {
			t.Run(filepath.Base(path)+"/"+g.Description, func(t *testing.T) {
				schema := g.Schema
				if schema.Kind() == jsonv.ObjectKind && schema.Field("$id") == "" && len(schema) > 2 {
					schema = `{"$id":"https://example.com/case",` + schema[1:] // so that "#" still means this schema
				}
				result, program := compile(t, toolOf(argumentOf(string(schema))), importer.Options{})
				if slices.ContainsFunc(result.Notes, func(note string) bool {
					return strings.Contains(note, "not fetched") || strings.Contains(note, "dynamic reference")
				}) {
					t.Skip(result.Notes)
				}
				j := newJudges(t, program, 0, false)
				for _, test := range g.Tests {
					if why := j.disagreement(`{"v":`+must(jsonv.Parse(test.Data))+`}`, test.Valid); why == "" {
						agreed++
					} else if isDeliberate(why) {
						deliberate++
					} else {
						t.Errorf("%s\n%s\n%s", why, g.Schema, result.Text)
					}
				}
			})
		}
	}
	t.Logf("%d cases agree, and %d differ on purpose", agreed, deliberate)
}

func TestRealToolsAgreeWithTheirSchemas(t *testing.T) {
	verdicts := map[bool]int{}
	for _, path := range corpusFiles(t, "mcp/*.json", "troublesome-tools.json") {
		text := readFile(t, path)
		_, program := compile(t, text, importer.Options{})
		for i, tool := range decode[listedTools](t, text).Tools {
			original, err := oracle(string(tool.InputSchema), true)
			if err != nil {
				t.Fatalf("%s: %v", tool.Name, err)
			}
			if tool.Name == "bracket_keys" {
				continue // its exported schema has aliases
			}
			j := newJudges(t, program, i, true)
			g := generator{rand.New(rand.NewPCG(1, uint64(i))), must(jsonv.Parse(tool.InputSchema))}
			for range 30 {
				value := g.value(g.root, 0)
				verdicts[original(value)]++
				if why := j.disagreement(value, original(value)); why != "" {
					t.Errorf("%s: %s", tool.Name, why)
					break
				}
			}
		}
	}
	checkBalance(t, verdicts)
}

var seeds = flag.Uint64("seeds", 300, "how many random schemas and documents to try")

func TestRandomSchemasAgree(t *testing.T) {
	verdicts := map[bool]int{}
	for seed := range *seeds {
		g := generator{Rand: rand.New(rand.NewPCG(2, seed))}
		g.root = jsonv.Value(`{"$defs":{"d":{"type":"object","properties":{"a":` + g.schema(1) + `,"c":{"$ref":"#/$defs/d"}}}},` +
			argumentOf(g.schema(0))[1:])
		original := must(oracle(string(g.root), false))
		result, program := compile(t, toolOf(string(g.root)), importer.Options{})
		j := newJudges(t, program, 0, false)
		for range 30 {
			value := `{"v":` + g.value(g.root.Field("properties").Field("v"), 1) + `}`
			verdicts[original(value)]++
			if why := j.disagreement(value, original(value)); why != "" {
				t.Errorf("seed %d: %s\n%s\n%s", seed, why, g.root, result.Text)
				break
			}
		}
	}
	checkBalance(t, verdicts)
}

func checkBalance(t *testing.T, verdicts map[bool]int) {
	t.Helper()
	t.Logf("%d values accepted, %d refused", verdicts[true], verdicts[false])
	if min(verdicts[true], verdicts[false])*10 < verdicts[true]+verdicts[false] {
		t.Error("the generated values are too one-sided to show much")
	}
}
