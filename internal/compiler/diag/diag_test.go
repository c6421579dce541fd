package diag_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

func spanOf(source *grammar.Source, part string) grammar.Span {
	start := strings.LastIndex(source.Text, part)
	return grammar.Span{Source: source, Start: start, End: start + len(part)}
}

func TestText(t *testing.T) {
	source := &grammar.Source{Name: "a.dendron", Text: "type A { x: int }\n\t注文e\u0301: strng \x1b[2J\n"}
	var list diag.List
	list.Errorf(201, spanOf(source, "strng"), "unknown type %q", "strng").
		Notef(spanOf(source, "A"), "in here").
		Notef(grammar.Span{}, "two\nlines").
		Suggest("strng", slices.Values([]string{"int", "string"}))
	list.Warnf(7, spanOf(source, "注文"), "wide")
	list.Errorf(101, grammar.Span{Source: source, Start: len(source.Text), End: len(source.Text)}, "at the end")
	want := "" +
		"a.dendron:2:8: error D0201: unknown type \"strng\"\n" +
		"   2 |     注文e\u0301: strng \uFFFD[2J\n" +
		"     |            ^^^^^\n" +
		"  a.dendron:1:6: note: in here\n" +
		"   1 | type A { x: int }\n" +
		"     |      ^\n" +
		"  note: two\n    lines\n" +
		"  help: did you mean \"string\"?\n" +
		"a.dendron:2:2: warning D0007: wide\n" +
		"   2 |     注文e\u0301: strng \uFFFD[2J\n" +
		"     |     ^^^^\n" +
		"a.dendron:3:1: error D0101: at the end\n" +
		"   3 | \n" +
		"     | ^\n"
	if diff := cmp.Diff(want, list.Text()); diff != "" {
		t.Error(diff)
	}
}

func TestLongLineIsClipped(t *testing.T) {
	source := &grammar.Source{Name: "a", Text: strings.Repeat("é", 5000) + "HERE" + strings.Repeat("z", 5000)}
	var list diag.List
	list.Errorf(1, spanOf(source, "HERE"), "x")
	lines := strings.Split(list.Error(), "\n")
	shown, caret := []rune(lines[1]), strings.Index(lines[2], "^^^^")
	if !strings.HasPrefix(lines[0], "a:1:5001: ") || len(shown) > 200 || string(shown[caret:caret+4]) != "HERE" {
		t.Errorf("got\n%v", list)
	}
}

func TestErrSortsAndDropsRepeats(t *testing.T) {
	a, b := &grammar.Source{Name: "a", Text: "x y"}, &grammar.Source{Name: "b", Text: "x"}
	var list diag.List
	list.Warnf(1, spanOf(b, "x"), "third")
	if err := list.Err(); err != nil {
		t.Fatalf("a warning alone gave %v", err)
	}
	list.Errorf(1, spanOf(a, "y"), "second")
	list.Errorf(1, spanOf(a, "x"), "first")
	list.Errorf(1, spanOf(a, "y"), "second")
	var sorted diag.List
	if !errors.As(fmt.Errorf("wrapped: %w", list.Err()), &sorted) {
		t.Fatal("the error is no List")
	}
	var got []string
	for _, d := range sorted {
		got = append(got, d.Message)
	}
	if diff := cmp.Diff([]string{"first", "second", "third"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestJSON(t *testing.T) {
	source := &grammar.Source{Name: "a", Text: "\né: pkg.Ordr"}
	var list diag.List
	if got, err := json.Marshal(list); err != nil || string(got) != "[]" {
		t.Errorf("an empty list gave %s, %v", got, err)
	}
	list.Errorf(201, spanOf(source, "pkg.Ordr"), "unknown").Notef(grammar.Span{}, "n").Replace("Ordr", "Order")
	want := `[{"file":"a","line":2,"column":4,"end_line":2,"end_column":12,"severity":"error","code":"D0201",` +
		`"message":"unknown","notes":[{"message":"n"}],"help":"did you mean \"Order\"?",` +
		`"fix":{"file":"a","line":2,"column":8,"end_line":2,"end_column":12,"text":"Order"}}]`
	if got, err := json.Marshal(list); err != nil || string(got) != want {
		t.Errorf("got %s, %v", got, err)
	}
}

func TestSuggest(t *testing.T) {
	names := []string{"lookup_order", "refund", "id", "cat", "bat", "Status", "größe"}
	for wrong, want := range map[string]string{
		"lookupOrder": "lookup_order", "lokup_ordr": "lookup_order", "refnud": "refund", "status": "Status",
		"ID": "id", "rat": "bat", "gröse": "größe", "x": "", "ip": "", "escalate": "", "refund": "", "": "",
	} {
		for range 2 {
			slices.Reverse(names)
			got := new(diag.Diagnostic).Suggest(wrong, slices.Values(names)).Help
			if (got == "") != (want == "") || !strings.Contains(got, want) {
				t.Errorf("the help for %q is %q, want %q in it", wrong, got, want)
			}
		}
	}
}

func TestSuggestionsTakeLinearWork(t *testing.T) {
	const size = 2000
	looked := 0
	names := func(yield func(string) bool) {
		for i := 0; i < size && yield("tool"); i++ {
			looked++
		}
	}
	var list diag.List
	for range size {
		list.Errorf(1, grammar.Span{}, "x").Suggest("tol", names)
	}
	if list[0].Help == "" || looked > 200*size {
		t.Errorf("help %q after %d comparisons", list[0].Help, looked)
	}
	if d := list.Errorf(1, grammar.Span{}, "x").Suggest("tol", slices.Values([]string{"tool"})); d.Help == "" {
		t.Error("a late mistake with few candidates got no help")
	}
}
