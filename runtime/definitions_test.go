package runtime_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// The folder has a table that the first release generated, and its source.
func TestATableOfTheFirstContractGivesItsDefinitions(t *testing.T) {
	source := strings.Replace(string(must(os.ReadFile("testdata/contract1/team.txt"))), "package team", "", 1)
	current, released := compileProgram(t, source), compileProgram(t, source)
	released.Sections, released.Printer = new(table.Packed(must(os.ReadFile("testdata/contract1/dendron.bin")))), nil
	for _, provider := range runtime.Providers() {
		for _, tree := range append(current.TreeNames(), "") {
			got, want := must(released.TreeDefinitions(tree, provider)), must(current.TreeDefinitions(tree, provider))
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("%s, tree %q: got\n%s, want\n%s", provider, tree, got, want)
			}
		}
	}
}

// linkedRecords declares the types T0 and on, each of which leads to all the others.
func linkedRecords(count int) string {
	var source strings.Builder
	for i := range count {
		fmt.Fprintf(&source, "type T%d {\n/// Names record %d. It is %s.\nid: string, next?: T%d, others?: []T%d, either?: string | T0\n}\n",
			i, i, strings.Repeat("very ", 30)+"plain", (i+1)%count, (7*i+3)%count)
	}
	return source.String()
}

func TestDefinitionsAreTheSameInAnyOrderAndFromAnyGoroutine(t *testing.T) {
	source := linkedRecords(20)
	for i := range 30 {
		source += fmt.Sprintf("tool plain%d(a?: int)\ntool linked%d(a: T%d) -> T1\n", i, i, i%20)
	}
	inOrder, atOnce := compileProgram(t, source), compileProgram(t, source)
	var readers sync.WaitGroup
	for _, provider := range runtime.Providers() {
		for id, want := range slices.Backward(inOrder.Definitions(provider)) {
			tool, _ := atOnce.ToolByID(id)
			readers.Go(func() {
				if got := tool.Definition(provider); got != want {
					t.Errorf("%s: got %s, want %s", provider, got, want)
				}
			})
		}
	}
	readers.Wait()
}

func TestALargeResultIsGivenInOutline(t *testing.T) {
	var wide strings.Builder
	for i := range 2000 {
		fmt.Fprintf(&wide, "field_%d: int\n", i)
	}
	outputOf := func(source string) jsonv.Value {
		definition := compileProgram(t, source).Definitions(runtime.MCP)[0]
		for _, err := range providerrules.Check("mcp", []json.RawMessage{json.RawMessage(definition)}) {
			t.Error(err)
		}
		return jsonv.Value(definition).Field("outputSchema")
	}
	if got := outputOf("tool a() -> T0\n" + linkedRecords(20)); got.Field("$defs") == "" {
		t.Errorf("a result within the budget is not whole: %s", got)
	}
	got := outputOf("tool a() -> T0\n" + linkedRecords(200))
	const rest = `"next":{"type":"object"},"others":{"type":"array","items":{}},"either":{}},"required":["id"],"description":"The larger`
	if !strings.Contains(string(got), "Names record 0.") || !strings.Contains(string(got), rest) {
		t.Errorf("got %s", got)
	}
	if got := outputOf("tool a() -> {" + wide.String() + "}"); got != "" {
		t.Errorf("an outline of %d bytes is sent", len(got))
	}
}
