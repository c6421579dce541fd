package runtime_test

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
)

const answerBudget = 16 << 10

var suggestedCall = regexp.MustCompile(`describe_tool (\{.*\})`)

func proxyFor(p *runtime.Program) runtime.Guide {
	return runtime.NewGuide(must(p.Start("", nil, echo)), runtime.Proxy)
}

// answer returns a meta tool's own answer or error, and holds it to the budget.
func answer(t *testing.T, g runtime.Guide, name, args string) string {
	t.Helper()
	result, err := g.Do(t.Context(), runtime.Request{Name: name, Args: []byte(args)})
	if err != nil {
		return "error: " + err.Error()
	}
	if len(result.Text) > answerBudget || !utf8.ValidString(result.Text) {
		t.Errorf("%s %s gives %d bytes, or cuts a character", name, args, len(result.Text))
	}
	return result.Text
}

func wantParts(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%.3000s", part, text)
		}
	}
}

func numbered(format string, count int) string {
	var b strings.Builder
	for i := range count {
		fmt.Fprintf(&b, format, i)
	}
	return b.String()
}

func TestALargeToolIsFoldedAndOpensByPath(t *testing.T) {
	g := proxyFor(compileProgram(t, linkedRecords(200)+`
		type Shelf { dotted?: []{ size: int @min(3) } @name("a.b"), a?: int }
		tool save(
			/// Where it goes. Not the name.
			place: string, record: T0, shelves?: map[string]Shelf | { a: bool })`))
	found := answer(t, g, "find_tools", `{"query": "save"}`)
	wantParts(t, found, "place: string /* Where it goes. Not the name. */", "record: {id: string /* Names record 0. … */", "next?: {id, …}", "is folded")
	wantParts(t, answer(t, g, "describe_tool", suggestedCall.FindStringSubmatch(found)[1]), "very plain.")

	for path, want := range map[string]string{
		"record.next.others.id":    "save\n  record.next.others.id: string /* Names record 10. It is very",
		"record.next.others[0].id": "Names record 10.",
		"shelves.a.b.size":         "integer (minimum: 3)",
		"shelves.a":                "shelves.a: integer|boolean",
		"record.nxt":               `there is no field "nxt" in "record"; did you mean next?`,
		"place.x":                  "it has no fields",
		"unheard_of":               "among the arguments; the fields there are place, record, shelves",
	} {
		wantParts(t, answer(t, g, "describe_tool", fmt.Sprintf(`{"name": "save", "path": %q}`, path)), want)
	}
	wantParts(t, answer(t, g, "describe_tool", `{"name": "save", "path": null, "page": null}`), "place: string", "It is offered now.")
}

func TestWhatCannotBeFoldedComesInPages(t *testing.T) {
	for source, want := range map[string][]string{
		"tool big(" + numbered("optional_%d?: int,", 3000) + "needed: int)":                     {"needed: integer", "optional_2999?"},
		"/// " + strings.Repeat("長い", 9000) + " The end.\ntool big(needed: int)":                {"needed: integer", "The end."},
		"enum E {" + numbered("value_%d,", 3000) + "}\ntool big(needed: int, which: E)":         {"needed: integer", `"value_2999"`},
		"type L = []L | " + numbered(`"text %d" | `, 2000) + "int\ntool big(needed: int, l: L)": {"needed: integer", `"text 1999"`},
	} {
		g := proxyFor(compileProgram(t, source))
		text := answer(t, g, "describe_tool", `{"name": "big"}`)
		wantParts(t, text, want[0])
		for range 20 {
			if call := suggestedCall.FindStringSubmatch(text); call != nil && !strings.Contains(text, want[1]) {
				text = answer(t, g, "describe_tool", call[1])
			}
		}
		wantParts(t, text, want[1])
		wantParts(t, answer(t, g, "describe_tool", `{"name": "big", "page": 99}`), "there is no page 99")
	}
}

func TestSearchesAndOffersKeepToTheBudget(t *testing.T) {
	params := numbered("a_long_and_required_name_%d: string,", 200)
	g := proxyFor(compileProgram(t, numbered("tool wide%d("+params+")\n", 8)))
	wantParts(t, answer(t, g, "find_tools", `{"query": "", "limit": 8}`), "5 more did not fit")
	for range 2 {
		offer := must(g.Next(nil)).Offer
		wantParts(t, offer, "a_long_and_required_name_199", "gives the arguments of the others")
		if len(offer) > answerBudget {
			t.Errorf("an offer has %d bytes", len(offer))
		}
	}
}

func TestEveryAnswerAboutALargeAPIKeepsToTheBudget(t *testing.T) {
	for _, name := range []string{"kubernetes-apps.json", "stripe.yaml", "slack-swagger2.json"} {
		document := must(os.ReadFile(testenv.Corpus(t, "openapi-large", name)))
		p := must(compiler.Compile(string(must(importer.Import(document, importer.Options{})).Text))).Runtime()
		for tool := range p.AllTools() {
			g := proxyFor(p)
			answer(t, g, "find_tools", fmt.Sprintf(`{"query": %q, "limit": 25}`, tool.Name()))
			text := answer(t, g, "describe_tool", fmt.Sprintf(`{"name": %q}`, tool.Name()))
			for _, field := range p.Tools[tool.ID()].Fields() {
				if field.Required() {
					wantParts(t, text, field.Name)
				}
			}
			if call := suggestedCall.FindStringSubmatch(text); call != nil && strings.HasPrefix(answer(t, g, "describe_tool", call[1]), "error") {
				t.Errorf("%s does not open", call[1])
			}
			if refusal := ask(t, proxyFor(p), "call_tool", fmt.Sprintf(`{"name": %q, "arguments": 1}`, tool.Name())); len(refusal) > answerBudget {
				t.Errorf("the refusal of %s has %d bytes", tool, len(refusal))
			}
		}
	}
}
