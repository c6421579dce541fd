package schema_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/toolschema"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const randomPrelude = `package p
enum E { a, b }
type R { a?: R, b: []R | int }
type J = string | []J | map[string]J
type S = {a: "a", b?: int} | {a: "b", c?: S}
type Even = int @schema({"multipleOf": 2})
`

type generator struct{ *rand.Rand }

func (g generator) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g generator) typeSource(depth int) string {
	switch choice := g.IntN(7); {
	case depth == 0 || choice < 2:
		return g.pick("string", "int", "float", "bool", "json", "E", "R", "J", "S", "Even", `"a"`, "1", "true", `("a" | "" | null)`,
			"(1 | 2.5)", "(E | null)", "(int @min(1) @below(2))", "(float @above(0) @max(2.5))", "(string @min_len(1) @max_len(1))",
			`(string @pattern("^a+$"))`, `(Even @schema({"not": {"const": 2}}))`, `(json @schema({"type": "array"}))`,
			`(json @schema({"$defs": {"n": {"type": "number"}}, "items": {"$ref": "#/$defs/n"}}))`,
			`(json @schema({"$defs": {"n": {"$anchor": "n", "type": "string"}}, "$ref": "#n"}))`)
	case choice == 2:
		return "([]" + g.typeSource(depth-1) + g.pick("", "", " @min_len(1)", " @max_len(1)", ` @schema({"uniqueItems": true})`) + ")"
	case choice == 3:
		return "(map[string]" + g.typeSource(depth-1) + g.pick("", "", " @max_len(1)") + ")"
	case choice == 4:
		return "({" + g.fields(depth-1) + "} | {z?: int, " + g.fields(depth-1) + "}" + g.pick("", " | null", " | int", ` | "1"`) + ")"
	default:
		return "({" + g.fields(depth-1) + "}" + g.pick("", "", "", " @open", ` @schema({"required": ["a"]})`) + ")"
	}
}

func (g generator) fields(depth int) string {
	fields := []string{"a" + g.pick("", "?") + ": " + g.typeSource(depth)}
	if g.IntN(2) == 0 {
		fields = append(fields, "b"+g.pick("", "?")+": "+g.typeSource(depth))
	}
	return strings.Join(append(fields, g.pick("", "", "c: int = 1", `c?: int @name("$c")`)), ", ")
}

// value is mostly of type t, with strays and things that can be repaired.
func (g generator) value(t *ir.Type, depth int) jsonv.Value {
	t = t.Underlying()
	switch stray := g.IntN(25); {
	case stray == 0 || depth == 0 || t.Kind == ir.JSON:
		return jsonv.Value(g.pick("null", "1", "2.5", `"a"`, `"1"`, "true", "[]", "[1]", `["a"]`, "{}", `{"a":"a"}`))
	case stray == 1:
		return jsonv.Text(string(g.value(t, depth)))
	}
	switch t.Kind {
	case ir.Union:
		return g.value(t.Variants[g.IntN(len(t.Variants))], depth)
	case ir.List:
		return jsonv.List([]jsonv.Value{g.value(t.Elem, depth-1), g.value(t.Elem, depth-1)}[:g.IntN(3)]...)
	case ir.Map:
		return jsonv.Object([]jsonv.Member{{Key: "a", Value: g.value(t.Elem, depth-1)}, {Key: "é\"", Value: g.value(t.Elem, depth-1)}}[:g.IntN(3)]...)
	case ir.Record:
		var members []jsonv.Member
		for _, f := range t.Fields {
			if value := g.value(f.Type, depth-1); g.IntN(20) > 0 && (!f.Optional || g.IntN(3) > 0) {
				members = append(members, jsonv.Member{Key: f.Outside, Value: value})
			} else if g.IntN(2) == 0 {
				members = append(members, jsonv.Member{Key: g.pick(f.Outside, f.Outside, "x"+f.Name), Value: jsonv.Null})
			}
		}
		g.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })
		return jsonv.Object(members...)
	case ir.Literal:
		return t.Value
	case ir.Int, ir.Float:
		return jsonv.Value(g.pick("0", "1", "1", "2", "4", "2.5"))
	case ir.Bool:
		return "false"
	case ir.Null:
		return jsonv.Null
	default:
		return jsonv.Value(g.pick(`"a"`, `"a"`, `"b"`, `"\u0061"`, `""`, `"😀"`))
	}
}

func randomProgram(t testing.TB, g generator, tools int) *compiler.Program {
	source := randomPrelude
	for i := range tools {
		source += fmt.Sprintf("tool t%d(%s)\n", i, g.fields(3))
	}
	return compile(t, source)
}

func oracleOf(t testing.TB, text jsonv.Value) func(jsonv.Value) error {
	t.Helper()
	read := func(v jsonv.Value) any {
		value, err := jsonschema.UnmarshalJSON(strings.NewReader(string(v)))
		if err != nil {
			t.Fatalf("%s: %v", v, err)
		}
		return value
	}
	c := jsonschema.NewCompiler()
	if err := c.AddResource("test:///schema", read(text)); err != nil {
		t.Fatal(err)
	}
	compiled, err := c.Compile("test:///schema")
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return func(v jsonv.Value) error { return compiled.Validate(read(v)) }
}

func TestCheckAgreesWithTheLibrary(t *testing.T) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	program := randomProgram(t, g, 250)
	var taken, repaired, refused int
	for i, tool := range program.Tools {
		record, exact := program.Tables.Tools[i].Params, exactSchema(tool)
		oracle := oracleOf(t, exact)
		for range 60 {
			sent := g.value(tool.Params, 6)
			want := oracle(sent)
			strict, err := check.Value(record, sent)
			if (err == nil) != (want == nil) {
				t.Fatalf("%s\n%s\n%s\n got %v\nwant %v", tool.Params, exact, sent, err, want)
			}
			forwarded, err := check.Args(record, []byte(sent), nil)
			switch {
			case err != nil && want != nil && err.Error() != "":
				refused++
			case err != nil || oracle(forwarded) != nil && !strings.Contains(string(exact), "uniqueItems"), want == nil && forwarded != strict:
				t.Fatalf("%s\n%s became %s, %v", tool.Params, sent, forwarded, err)
			case want == nil:
				taken++
			default:
				repaired++
			}
		}
	}
	if min(taken, repaired, refused) < 1000 {
		t.Errorf("too few cases: %d taken, %d repaired, %d refused", taken, repaired, refused)
	}
}

func TestRandomToolsBreakNoRule(t *testing.T) {
	tools := shownTools(randomProgram(t, generator{rand.New(rand.NewPCG(3, 4))}, 80))
	checkRules(t, tools)
}

func FuzzArgs(f *testing.F) {
	g := generator{rand.New(rand.NewPCG(5, 6))}
	program := randomProgram(f, g, 64)
	for i, tool := range program.Tools {
		f.Add(uint8(i), []byte(g.value(tool.Params, 5)))
	}
	oracles := make([]func(jsonv.Value) error, len(program.Tools))
	f.Fuzz(func(t *testing.T, i uint8, raw []byte) {
		i %= uint8(len(oracles))
		forwarded, err := check.Args(program.Tables.Tools[i].Params, raw, nil)
		if err != nil {
			if err.Error() == "" {
				t.Fatal("refused with no reason")
			}
			return
		}
		if _, err := jsonv.Parse(raw); err != nil && strings.TrimSpace(string(raw)) != "" {
			t.Fatalf("took bad JSON: %v", err)
		}
		exact := exactSchema(program.Tools[i])
		if oracles[i] == nil {
			oracles[i] = oracleOf(t, exact)
		}
		if compact, _ := jsonv.Parse([]byte(forwarded)); compact != forwarded {
			t.Fatalf("forwarded %s, which is not compact JSON", forwarded)
		}
		// Defaults can make two items equal, and the library cannot expand huge exponents.
		if !strings.Contains(string(exact), "uniqueItems") && !hugeExponent.MatchString(string(forwarded)) && oracles[i](forwarded) != nil {
			t.Fatalf("forwarded %s to %s", forwarded, program.Tools[i].Params)
		}
	})
}

func exactSchema(tool *ir.Tool) jsonv.Value {
	return toolschema.Of(schema.Tools([]ir.Shown{{Tool: tool, Params: tool.Params}}, func(int) int { return -1 })[0].Params)
}
