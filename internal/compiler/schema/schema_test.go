package schema_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/testkit/golden"
	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/internal/toolschema"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var (
	providers = map[string]toolschema.Provider{
		"openai": toolschema.OpenAI, "openai-chat": toolschema.OpenAIChat, "anthropic": toolschema.Anthropic, "gemini": toolschema.Gemini, "mcp": toolschema.MCP,
	}
	hugeExponent = regexp.MustCompile(`[0-9][eE][-+]?[0-9]{4}`)
)

func compile(t testing.TB, source string) *compiler.Program {
	t.Helper()
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func shownTools(program *compiler.Program) (tools []ir.Shown) {
	for _, tool := range program.Tools {
		tools = append(tools, ir.Shown{Tool: tool, Params: tool.Params, Result: tool.Result})
	}
	return tools
}

func definitions(api toolschema.Provider, tools []ir.Shown) (list []json.RawMessage) {
	for _, text := range schema.Definitions(api, tools) {
		list = append(list, json.RawMessage(text))
	}
	return list
}

// checkRules sends the tools in requests of a size that every provider takes, and then each alone.
func checkRules(t *testing.T, tools []ir.Shown) {
	t.Helper()
	checkPacked(t, tools)
	for provider, api := range providers {
		for request := range slices.Chunk(tools, 128) {
			for _, err := range providerrules.Check(provider, definitions(api, request)) {
				t.Errorf("%s: %v", provider, err)
			}
		}
	}
	for alone := range slices.Chunk(tools, 1) {
		for _, err := range providerrules.Check("anthropic", definitions(toolschema.Anthropic, alone)) {
			t.Errorf("anthropic, alone: %v", err)
		}
	}
}

// checkPacked holds that packing loses nothing that a definition says.
func checkPacked(t *testing.T, shown []ir.Shown) {
	t.Helper()
	tools := schema.Tools(shown, func(i int) int { return i - 1 })
	unpacker := toolschema.NewUnpacker(toolschema.Pack(tools))
	for _, api := range providers {
		printer := toolschema.NewPrinter(api)
		for i := range tools {
			if got, want := printer.Define(unpacker.Tool(i)), printer.Define(&tools[i]); got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
	}
}

func strictness(api toolschema.Provider, tools []ir.Shown) (marks string) {
	for _, text := range schema.Definitions(api, tools) {
		if jsonv.Value(text).Field("strict") == "true" {
			marks += "S"
		} else {
			marks += "-"
		}
	}
	return marks
}

func TestGolden(t *testing.T) {
	dir := filepath.Join(testenv.Root(t), "testdata", "golden", "schemas")
	source, err := os.ReadFile(filepath.Join(dir, "tools.dendron"))
	if err != nil {
		t.Fatal(err)
	}
	tools := shownTools(compile(t, string(source)))
	checkRules(t, tools)
	for provider, api := range providers {
		text, err := json.MarshalIndent(definitions(api, tools), "", "  ")
		if err != nil {
			t.Fatal(err)
		}
		golden.Check(t, filepath.Join(dir, provider+".json"), append(text, '\n'))
	}
	var signatures, summaries []string
	for _, tool := range tools {
		signatures, summaries = append(signatures, schema.Signature(tool)), append(summaries, schema.Summary(tool))
	}
	views := slices.Concat(signatures, []string{""}, summaries)
	golden.Check(t, filepath.Join(dir, "views.txt"), strings.Join(views, "\n")+"\n")
}

func repeated(count int, format string) (text string) {
	for i := range count {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func TestRequestBudgetIsSpentInOrder(t *testing.T) {
	tools := shownTools(compile(t, "package p\n"+
		"tool a("+repeated(20, "f%d?: int,")+")\ntool b("+repeated(5, "f%d?: int,")+")\n"+repeated(22, "tool t%d(x: int)\n")))
	if got, want := strictness(toolschema.Anthropic, tools), "S-"+strings.Repeat("S", 19)+"---"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	all := schema.Definitions(toolschema.Anthropic, tools)
	for n := range tools {
		if diff := cmp.Diff(all[:n], schema.Definitions(toolschema.Anthropic, tools[:n])); diff != "" {
			t.Error(diff)
		}
	}
}

func TestStrictModeClosesOnlyIncidentallyOpenRecords(t *testing.T) {
	tools := shownTools(compile(t, `package p
tool imported(a: {b: int} @open) @open
tool deliberate(a: {b: int} @open)
tool nameless(a: {} @open) @open
tool ruled(a: int) @open @schema({"additionalProperties": true})
`))
	if got := strictness(toolschema.OpenAI, tools); got != "S---" {
		t.Errorf("got %s", got)
	}
	checkRules(t, tools)
}

func TestOversizeToolsLeaveStrictMode(t *testing.T) {
	source := "package p\ntype D40 { x: int }\n"
	for i := range 40 {
		source += fmt.Sprintf("type D%d { a: D%d, b: D%[2]d }\n", i, i+1)
	}
	tools := shownTools(compile(t, source+
		"enum Many {"+repeated(1001, "m%d,")+"}\nenum Long {"+repeated(251, strings.Repeat("m", 60)+"%d,")+"}\n"+
		"tool many(e: Many)\ntool long(e: Long)\ntool wide("+repeated(5001, "f%d: int,")+")\n"+
		"tool deep(x: "+strings.Repeat("[]", 10)+"int)\ntool doubling(d: D0)\ntool fine(d: D35)\n"))
	if got := strictness(toolschema.OpenAI, tools); got != "-----S" {
		t.Errorf("got %s", got)
	}
	checkRules(t, tools)
}

func TestLongDescriptionLosesNothing(t *testing.T) {
	doc := strings.TrimSpace(repeated(200, "Sentence 😀 %d. "))
	tools := shownTools(compile(t, "package p\n/// "+doc+"\ntool t()\n"))
	checkRules(t, tools)
	sent := jsonv.Value(schema.Definitions(toolschema.OpenAI, tools)[0])
	if got := sent.Field("description").Text() + " " + sent.Field("parameters").Field("description").Text(); got != doc {
		t.Errorf("got %s", got)
	}
}

func aliases(names []string) map[string]string {
	pkg, record := &ir.Package{}, &ir.Type{Kind: ir.Record}
	for _, name := range names {
		record.Fields = append(record.Fields, &ir.Field{Outside: name})
		pkg.Tools = append(pkg.Tools, &ir.Tool{Outside: name, Params: record})
	}
	schema.AssignAliases(pkg)
	out := map[string]string{}
	for i, name := range names {
		out["tool "+name], out["field "+name] = pkg.Tools[i].Alias, record.Fields[i].Alias
	}
	return out
}

func TestAliases(t *testing.T) {
	long := strings.Repeat("x", 70)
	names := []string{"a_b", "a.b", "a/b", "$top", "3d", "検索", "取得", "", long + "1", long + "2"}
	got := aliases(names)
	legal, seen := regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]{0,63}$`), map[string]bool{}
	for key, alias := range got {
		kind, name, _ := strings.Cut(key, " ")
		if name == "a_b" && alias == "" {
			alias = name
		}
		if !legal.MatchString(alias) || seen[kind+alias] {
			t.Errorf("%s has the alias %q", key, alias)
		}
		seen[kind+alias] = true
	}
	if got["field $top"] != "top" || got["tool a.b"] != aliases([]string{"a.b"})["tool a.b"] {
		t.Errorf("got %v", got)
	}
	slices.Reverse(names)
	if diff := cmp.Diff(got, aliases(names)); diff != "" {
		t.Error(diff)
	}
	if taken := got["tool a.b"]; aliases([]string{"a.b", taken})["tool a.b"] == taken {
		t.Error("an alias is another tool's name")
	}
}

func TestCheck(t *testing.T) {
	tools := shownTools(compile(t, "package p\n"+repeated(129, "tool t%d()\n")))
	codes := func(tools []ir.Shown) (codes []diag.Code) {
		var list diag.List
		schema.Check(tools, &list)
		for _, d := range list {
			codes = append(codes, d.Code)
		}
		return codes
	}
	got := [][]diag.Code{codes(tools[:128]), codes(tools)}
	if diff := cmp.Diff([][]diag.Code{nil, {diag.TooManyTools}}, got); diff != "" {
		t.Error(diff)
	}
}

func BenchmarkDefinitions(b *testing.B) {
	var source strings.Builder
	source.WriteString("package p\nenum Order { newest, oldest }\n")
	for i := range 10_000 {
		fmt.Fprintf(&source, "/// Lists the records of an account, newest first. Use it before changing one.\n"+
			"tool list_%d(\n/// The account.\nid: string @min_len(1), limit: int = 5, order?: Order, tags?: []string) -> {count: int}\n", i)
	}
	tools := shownTools(compile(b, source.String()))
	b.ReportAllocs()
	for b.Loop() {
		for _, api := range providers {
			schema.Definitions(api, tools)
		}
	}
}
