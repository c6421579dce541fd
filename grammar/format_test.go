package grammar

import (
	"fmt"
	"math/rand/v2"
	"os"
	"reflect"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func mustParse(t testing.TB, text string) *File {
	t.Helper()
	file, errs := Parse(&Source{Name: "a.dendron", Text: text})
	if len(errs) > 0 {
		t.Fatalf("%v in:\n%.2000s", errs, text)
	}
	return file
}

func everyConstruct(t testing.TB) string {
	t.Helper()
	data, err := os.ReadFile("testdata/formatted.dendron")
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// meaning compares trees without their places, and expressions without the space around their lines.
var meaning = cmp.Options{
	cmpopts.IgnoreTypes(Span{}, Node{}),
	cmpopts.EquateEmpty(),
	cmp.Transformer("lines", func(e Expr) []string {
		lines := strings.Split(e.Text, "\n")
		for i := range lines {
			lines[i] = strings.TrimSpace(lines[i])
		}
		return lines
	}),
}

func TestFormattedTextIsUnchanged(t *testing.T) {
	text := everyConstruct(t)
	if diff := cmp.Diff(text, string(Format(mustParse(t, text)))); diff != "" {
		t.Error(diff)
	}
}

var layouts = []struct{ name, in, want string }{
	{"spaces", "\n\n\ttool  a( x :int,y ?: [ ] string , )->{ok:bool}{readonly,tags \"a\",;}\n\n\n", "tool a(x: int, y?: []string) -> { ok: bool } { readonly; tags \"a\" }\n"},
	{"commas at line ends", "type A {\n\ta: int,\n\n\n\tb: int, // b\n}", "type A {\n  a: int\n\n  b: int // b\n}\n"},
	{"trailing comma in a clause", "tool a() {\ntags \"a\",\nreadonly\n}", "tool a() {\n  tags \"a\"\n  readonly\n}\n"},
	{"brace on its own line", "tool a()\n-> int\n{\nreadonly\n}", "tool a() -> int {\n  readonly\n}\n"},
	{"default first", `type A { a: int = 1 @name("b") @min(0) }`, "type A { a: int @min(0) @name(\"b\") = 1 }\n"},
	{"attributes before a tool", "/// a\n@name(\"b\")\n@open\n/// b\ntool a()", "/// a\n/// b\ntool a() @name(\"b\") @open\n"},
	{"attributes after the name", "tool a @open (x: int)", "tool a(x: int) @open\n"},
	{"attributes after the result", `tool a() -> string @name("b") @open @min_len(1)`, "tool a() @name(\"b\") @open -> string @min_len(1)\n"},
	{"attributes in the block", `tool a() { @schema({a: 1}); readonly }`, "tool a() @schema({a: 1}) { readonly }\n"},
	{"open record", "type A @open { a: int }\n@open type B = {}", "type A { a: int } @open\ntype B {} @open\n"},
	{"comment inside an item", "type A {\na: // why\nint\n}", "type A {\n  a: int // why\n}\n"},
	{"doc with nothing after it", "type A {\n/// gone\n// a: int\n}", "type A {\n  /// gone\n  // a: int\n}\n"},
	{"stray doc", "type A {\na:\n/// stray\nint\nb: int\n}", "type A {\n  a: int\n  // /// stray\n  b: int\n}\n"},
	{"block string", "prompt p \"\"\"\na\n b\"\"\"", "prompt p \"\"\"\n  a\n   b\n  \"\"\"\n"},
	{"continued expression", "tree a {\n\t\trequire a &&\n\t\t  b\n}", "tree a {\n  require a &&\n    b\n}\n"},
	{"expression on a continued line", "tree a {\n-> b |\nc(d: [\n1])\n}", "tree a {\n  -> b\n    | c(d: [\n    1])\n}\n"},
	{"half-written expression", "tree a {\nrequire a &&; limit 1\n}", "tree a {\n  require a &&;\n  limit 1\n}\n"},
	{"reason on its own line", "rule a{require x // why\n\n// c\nelse \"no\"\nlimit  1 per  k   else \"x\"}", "rule a {\n  require x // why\n    // c\n    else \"no\"\n  limit 1 per k else \"x\"\n}\n"},
	{"selector", "rule  @via( s )|@readonly except a except #b{}", "rule @via(s) | @readonly except a | #b {}\n"},
	{"function", "fn f( a:int )->int=a+\n1", "fn f(a: int) -> int = a+\n1\n"},
	{"other spaces", "///\u00a0a\n///\tb\ntool\u00a0a()", "/// a\n/// b\ntool a()\n"},
	{"only a comment", "// a  ", "// a\n"},
	{"nothing", "\n", ""},
}

func TestLayout(t *testing.T) {
	for _, c := range layouts {
		t.Run(c.name, func(t *testing.T) {
			if diff := cmp.Diff(c.want, string(Format(mustParse(t, c.in)))); diff != "" {
				t.Error(diff)
			}
			checkFormat(t, c.in)
		})
	}
}

func TestFormatWithoutSpans(t *testing.T) {
	text := everyConstruct(t)
	file := mustParse(t, text)
	Inspect(file, func(node any) bool {
		reflect.ValueOf(node).Elem().FieldByName("Span").SetZero()
		return true
	})
	again := string(Format(&File{Decls: file.Decls}))
	if diff := cmp.Diff(mustParse(t, text).Decls, mustParse(t, again).Decls, meaning); diff != "" {
		t.Error(diff)
	}
}

func TestFormatBreaksAndBracketsWhatIsBuiltByHand(t *testing.T) {
	open := []*Attr{{Name: Name{Text: "open"}}}
	tool := &Tool{Name: Name{Text: "a"}, Result: &Type{Terms: []*Term{{Name: NewRef("R"), Attrs: open}}}}
	for i := range 2 {
		item := &Term{Name: NewRef("R"), Attrs: open}
		tool.Params = append(tool.Params, &Field{
			Name: Name{Text: fmt.Sprint(strings.Repeat("x", 40), i)},
			Type: &Type{Terms: []*Term{{List: item}}},
		})
	}
	want := fmt.Sprintf("tool a(\n  %[1]s0: [](R @open)\n  %[1]s1: [](R @open)\n) -> (R @open)\n", strings.Repeat("x", 40))
	if diff := cmp.Diff(want, string(Format(&File{Decls: []*Decl{{Tool: tool}}}))); diff != "" {
		t.Error(diff)
	}
}

func TestAnyTextSurvives(t *testing.T) {
	parts := []string{"a", " ", "\t", "\n", "\n", "\r", `"`, `"""`, `\`, "{{", "/", "`", "\x00", "\x7f", "\u0085", "\u00a0", "\u2028", "\ufeff", "é", "😀"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1500 {
		var text string
		for range random.IntN(7) {
			text += parts[random.IntN(len(parts))]
		}
		tagged := &Step{Tools: &Selector{Picks: []*Pick{{Tag: &Tag{Text: text}}}}}
		decls := []*Decl{
			{Doc: text, Prompt: &Prompt{Name: Name{Text: "p"}, Text: String{Text: text}}},
			{Tree: &Tree{Name: Name{Text: "t"}, Body: []*Item{{Doc: text, Always: []*Step{tagged}}}}},
			{Test: &Test{Name: String{Text: text}}},
		}
		out := string(Format(&File{Decls: decls}))
		if strings.ContainsAny(out, "\r\x00\ufeff") || strings.Contains(out, " \n") {
			t.Fatalf("%q is written in a way that editors damage: %q", text, out)
		}
		file := mustParse(t, out)
		if !cmp.Equal(decls, file.Decls, meaning) || string(Format(file)) != out {
			t.Fatalf("%q changed in:\n%s", text, out)
		}
	}
}

// checkFormat holds, for any text that parses, that formatting keeps meaning and comments and is done after one pass.
func checkFormat(t *testing.T, text string) {
	t.Helper()
	file, errs := Parse(&Source{Text: text})
	for _, e := range errs {
		if e.Span.Source == nil || e.Span.Start > e.Span.End || e.Span.End > len(text) || strings.Contains(e.Message, "expected ,") {
			t.Fatalf("malformed error %#v for %q", e, text)
		}
	}
	if len(errs) > 0 {
		return
	}
	once := string(Format(file))
	again := mustParse(t, once)
	if twice := string(Format(again)); twice != once {
		t.Fatalf("%q is not settled by one pass:\n%s", text, cmp.Diff(once, twice))
	}
	if !cmp.Equal(file.Decls, again.Decls, meaning) {
		t.Fatalf("%q changed its meaning:\n%s", text, cmp.Diff(file.Decls, again.Decls, meaning))
	}
	if len(file.Comments) != len(again.Comments) {
		t.Fatalf("%q lost a comment:\n%s", text, once)
	}
	for i, c := range file.Comments {
		if !strings.HasSuffix(again.Comments[i].Text(), strings.TrimRightFunc(c.Text(), isSpace)) {
			t.Fatalf("%q changed the comment %q", text, c.Text())
		}
	}
}

func formatSeeds(t testing.TB) []string {
	seeds := strings.SplitAfter(everyConstruct(t), "\n}\n")
	for _, c := range layouts {
		seeds = append(seeds, c.in)
	}
	return seeds
}

// Edits between tokens reach odd places for comments and line ends far sooner than edits of bytes.
func TestFormatAfterRandomEdits(t *testing.T) {
	inserts := []string{"\n", "\n\n", " // c\n", "\n// c\n", "\n/// d\n", "\n\n// c\n\n", ",", ";", "{}", "()", " @open ", " | a", " except a", " per k", ` else "r"`, "\nelse \"r\"", ""}
	seeds, random := formatSeeds(t), rand.New(rand.NewPCG(3, 4))
	for range 3000 {
		text := seeds[random.IntN(len(seeds))]
		for range 1 + random.IntN(2) {
			if tokens := scan(&Source{Text: text}).tokens; len(tokens) > 0 {
				at := tokens[random.IntN(len(tokens))]
				if random.IntN(4) > 0 {
					at.start = at.end
				}
				text = text[:at.start] + inserts[random.IntN(len(inserts))] + text[at.end:]
			}
		}
		checkFormat(t, text)
	}
}

func FuzzFormat(f *testing.F) {
	for _, seed := range formatSeeds(f) {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if !utf8.ValidString(text) || strings.Contains(text, "\r") {
			// No Source holds such text, but it must not panic.
			Parse(&Source{Text: text})
			return
		}
		checkFormat(t, text)
	})
}
