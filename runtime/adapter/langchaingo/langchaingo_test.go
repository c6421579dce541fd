package langchaingo_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/adapter/langchaingo"
)

type echo string

func (e echo) Name() string        { return string(e) }
func (e echo) Description() string { return "Repeats its input." }

func (e echo) Call(_ context.Context, input string) (string, error) {
	return string(e) + " got " + input, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// One of langchaingo's tools is imported and one declared; they are put in a tree, and handed back to langchaingo.
func TestThereAndBack(t *testing.T) {
	imported := must(importer.Import(langchaingo.Catalog(echo("Web search")), importer.Options{}))
	source := string(imported.Text) + "\ntool pay(id: int @max(9007199254740993))\ntool lost()\ntree t { always *; -> pay { needs Web_search } }"
	walk := must(must(compiler.Compile(source)).Runtime().Start("t", nil, must(langchaingo.Runner(echo("Web search"), echo("pay")))))
	guide := runtime.NewGuide(walk, runtime.Fixed)

	tools := langchaingo.Tools(guide)
	if got := tools[1].Description(); tools[1].Name() != "pay" || !strings.Contains(got, `"required":["id"]`) {
		t.Errorf("%s is described as %s", tools[1].Name(), got)
	}
	for _, step := range []struct {
		tool        int
		input, want string
	}{
		{1, `{"id":1}`, "refused"},
		{0, `the "best" lamp`, `Web search got the "best" lamp`},
		{0, `{"input":"a desk"}`, "Web search got a desk"},
		{1, "9007199254740993", `pay got {"id":9007199254740993}`},
		{2, "", `no tool named "lost"`},
	} {
		if got, err := tools[step.tool].Call(t.Context(), step.input); err != nil || !strings.Contains(got, step.want) {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}

	definitions, err := langchaingo.Definitions(guide)
	if text := string(must(json.Marshal(definitions))); err != nil || !strings.Contains(text, `"name":"pay"`) || !strings.Contains(text, "9007199254740993") {
		t.Errorf("got %s, %v", text, err)
	}
}

func TestRulesBindLangchaingosCalls(t *testing.T) {
	program := must(compiler.Compile(`package p
tool read(input: string) { readonly }
tool send(input: string)
rule send { until read else "Too late." }`)).Runtime()
	walk := must(program.Start("", nil, must(langchaingo.Runner(echo("read"), echo("send")))))
	for _, step := range []struct {
		tool int
		want string
	}{{1, "send got x"}, {0, "read got x"}, {1, "Too late."}} {
		tools := langchaingo.Tools(runtime.NewGuide(walk, runtime.Fixed)) // the history is the walk's, and not theirs
		if got, err := tools[step.tool].Call(t.Context(), "x"); err != nil || !strings.Contains(got, step.want) {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}
}
