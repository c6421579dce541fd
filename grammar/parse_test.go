package grammar

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/alecthomas/participle/v2"
	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/testkit/golden"
)

func TestErrors(t *testing.T) {
	data, err := os.ReadFile("testdata/errors.txt")
	if err != nil {
		t.Fatal(err)
	}
	var report strings.Builder
	for text := range strings.SplitSeq(string(data), "--\n") {
		_, errs := Parse(&Source{Name: "error", Text: text})
		if len(errs) == 0 {
			t.Errorf("no error in %q", text)
		}
		report.WriteString(text)
		for _, e := range errs {
			fmt.Fprintln(&report, strings.TrimSuffix(fmt.Sprintf("    %v; %s", e, e.Help), "; "))
		}
	}
	golden.Check(t, "testdata/errors.golden", report.String())
}

func TestRecoveryKeepsWhatItCan(t *testing.T) {
	file, errs := Parse(&Source{Text: "tool a(x int)\ntree b {\n  -> c {\n    oops\n    limit 1\n  }\n  -> d\ntool e()\n"})
	if len(errs) != 2 || len(file.Decls) != 3 {
		t.Fatalf("%d declarations, errors %v", len(file.Decls), errs)
	}
	if a := file.Decls[0]; !a.Broken || a.Tool.Name.Text != "a" {
		t.Errorf("the broken tool is %+v", a)
	}
	if b := file.Decls[1]; !b.Broken || len(b.Tree.Body) != 2 || b.Tree.Body[0].Branch.Target.Step.Body[0].Limit.Text != "1" {
		t.Errorf("the broken tree is %+v", b.Tree)
	}
	if e := file.Decls[2]; e.Broken || e.Tool.Name.Text != "e" {
		t.Errorf("the sound tool is %+v", e)
	}
}

func TestEveryPrefixHasSoundSpans(t *testing.T) {
	for _, whole := range formatSeeds(t) {
		for end := range len(whole) + 1 {
			source := &Source{Text: whole[:end]}
			file, _ := Parse(source)
			Inspect(file, func(node any) bool {
				if c, ok := node.(construct); ok {
					if n := c.node(); n.Span.Source != source || n.Span.Start >= n.Span.End || n.Span.End > end || n.Tokens != nil {
						t.Fatalf("%T spans %d to %d in %q", node, n.Span.Start, n.Span.End, source.Text)
					}
				}
				return true
			})
		}
	}
}

func TestWhereExpressionsEnd(t *testing.T) {
	for body, want := range map[string][]string{
		`when a->b`:                          {"a"},
		`when a > -1 -> b; when c -> d`:      {"a > -1", "c"},
		`ok: when {a: 1}.a == 1`:             {"{a: 1}.a == 1"},
		`when s == "-> } , // ;" -> b`:       {`s == "-> } , // ;"`},
		"require a // b }\nrequire c":        {"a", "c"},
		"require a and // b\n\n c\nlimit 1":  {"a and // b\n\n c"},
		"require a.in\nrequire b":            {"a.in", "b"},
		"require a ?\n b :\n c\nrequire d":   {"a ?\n b :\n c", "d"},
		"-> a(b: f(1, 2), c: x?.y\n d: '}')": {"f(1, 2)", "x?.y", "'}'"},
		"ok: when out.\nelse -> done":        {"out."},
		"require any(a, {#.n-1 in 1..3})":    {"any(a, {#.n-1 in 1..3})"},
	} {
		var got []string
		Inspect(mustParse(t, "tree t { "+body+" }"), func(node any) bool {
			if e, ok := node.(*Expr); ok {
				got = append(got, e.Text)
			}
			return true
		})
		if !cmp.Equal(got, want) {
			t.Errorf("%q holds %q, want %q", body, got, want)
		}
	}
}

func TestKeywordsAreContextual(t *testing.T) {
	const template = `tool W(W: int) { via W }
enum E { W }
tree W(W: int) {
  always W, W
  -> W() { needs W, W.W since W }
  W: when true -> W as W(W: 1)
  -> goto W
  assert W after W
  assert never W after W
  assert W before done
}
extend W { readonly }
test "t" { call W(W: 1); expect offered W }
`
	words := "done goto as when else on error always needs since after before never at string map true open env in not limit assert"
	for _, word := range append(strings.Fields(words), declKeywords[:]...) {
		text := strings.ReplaceAll(template, "W", word)
		want := mustParse(t, template)
		Inspect(want, func(node any) bool {
			if name, ok := node.(*Name); ok && name.Text == "W" {
				name.Text = word
			} else if key, ok := node.(*Key); ok {
				key.Text = word
			}
			return true
		})
		if got, errs := Parse(&Source{Text: text}); errs != nil || !cmp.Equal(want.Decls, got.Decls, meaning) {
			t.Errorf("%q is misread as a name: %v", word, errs)
		}
	}
}

func TestStrings(t *testing.T) {
	for _, c := range []struct{ raw, text, written string }{
		{`"a\n\u00e9\ud83d\ude00 {{ x }}"`, "a\né😀 {{ x }}", "{{ x }}"},
		{`"{{ \"x\" }}\t"`, "{{ \"x\" }}\t", `{{ \"x\" }}`},
		{"`\\d {{ x }}`", `\d {{ x }}`, "{{ x }}"},
		{`"""{{ x }} "y""""`, `{{ x }} "y"`, "{{ x }}"},
		{"\"\"\"\n    a\\n\n\n      b\n    {{ x }}\n  \"\"\"", "a\\n\n\n  b\n{{ x }}", "{{ x }}"},
		{"\"\"\"a\n\t{{ x\n\t}} b\"\"\"", "a\n{{ x\n}} b", "{{ x\n\t}}"},
	} {
		s := mustParse(t, "prompt p "+c.raw).Decls[0].Prompt.Text
		if s.Text != c.text {
			t.Errorf("%s is %q, want %q", c.raw, s.Text, c.text)
		} else if got := s.SpanOf(strings.Index(s.Text, "{{"), strings.Index(s.Text, "}}")+2).Text(); got != c.written {
			t.Errorf("%s maps its braces to %q", c.raw, got)
		}
	}
}

func TestPositions(t *testing.T) {
	source := &Source{Name: "a", Text: "ab\néé x\n"}
	if got := (Span{Source: source, Start: 8, End: 9}).String(); got != "a:2:4" {
		t.Errorf("x is at %s", got)
	}
	if got := []string{source.Line(1).Text(), source.Line(2).Text(), source.Line(9).Text()}; !cmp.Equal(got, []string{"ab", "éé x", ""}) {
		t.Errorf("the lines are %q", got)
	}
}

func deepTree(depth int) string {
	return "tree t {\n" + strings.Repeat("when out.ok -> a(id: 1) {\n", depth) + strings.Repeat("}\n", depth+1)
}

func manyTools(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, `/// Retrieves record number %d, its fulfilment status and the history of its changes.
tool lookup_%[1]d(
  /// For example ORD-12345.
  id: string @pattern("^ORD-[0-9]+$")
  /// How many entries to return.
  limit: int @min(1) = 10
  fields?: []string
) -> { id: string, total: float, status: Status } {
  tags "orders", "lookup"
  examples "where is my package?"
  readonly
}

`, i)
	}
	return text.String()
}

func TestLimits(t *testing.T) {
	mustParse(t, deepTree(2500))
	for name, text := range map[string]string{
		"blocks": deepTree(MaxNesting),
		"lists":  "type A = " + strings.Repeat("[]map[string]", MaxNesting) + "int",
		"loops":  "flow f() { return " + strings.Repeat("each x in a | b -> ", MaxNesting) + "1 }",
		"size":   strings.Repeat(" ", MaxFileSize+1),
	} {
		if _, errs := Parse(&Source{Text: text}); len(errs) != 1 || !errs[0].Limit {
			t.Errorf("%s: %v", name, errs)
		}
	}
}

func TestLargeFilesKeepTheirOrder(t *testing.T) {
	text := manyTools(500)
	if got := string(Format(mustParse(t, text))); got != strings.TrimSuffix(text, "\n") {
		t.Error("the file changed")
	}
}

func TestWorkIsLinear(t *testing.T) {
	for name, text := range map[string]func(int) string{
		"tools":  manyTools,
		"depth":  deepTree,
		"errors": func(n int) string { return "tree t {\n" + strings.Repeat("-> a { oops }\n", n) + "}" },
	} {
		allocations := func(n int) float64 {
			source := &Source{Text: text(n)}
			return testing.AllocsPerRun(1, func() { Parse(source) })
		}
		if small, large := allocations(50), allocations(500); large > 12*small {
			t.Errorf("%s: %.0f allocations, and %.0f at ten times the size", name, small, large)
		}
	}
}

func TestLexerDefinition(t *testing.T) {
	decl, err := declParser().ParseString("", "import a \"b\" // c\n")
	if err != nil || decl.Import.Alias.Text != "a" {
		t.Errorf("got %+v, %v", decl, err)
	}
}

func TestGrammarPage(t *testing.T) {
	const path, fence = "../docs/grammar.md", "```ebnf\n"
	page, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	prose, _, _ := strings.Cut(string(page), fence)
	golden.Check(t, path, prose+fence+EBNF()+"```\n")
}

func BenchmarkParse(b *testing.B) {
	for _, c := range []struct{ name, text string }{
		{"tools=1000", manyTools(1000)}, {"tools=10000", manyTools(10000)}, {"depth=100", deepTree(100)}, {"depth=1000", deepTree(1000)},
	} {
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.text)))
			for b.Loop() {
				mustParse(b, c.text)
			}
		})
	}
}

func BenchmarkFormat(b *testing.B) {
	file := mustParse(b, manyTools(10000))
	for b.Loop() {
		Format(file)
	}
}

func BenchmarkBuildParser(b *testing.B) {
	for b.Loop() {
		participle.MustBuild[Decl](participle.Lexer(definition{}))
	}
}
