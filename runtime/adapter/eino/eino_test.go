package eino_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/cloudwego/eino/components/tool"
	"github.com/cloudwego/eino/schema"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/compiler/importer"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/adapter/eino"
)

type echo struct{ info *schema.ToolInfo }

func (e echo) Info(context.Context) (*schema.ToolInfo, error) { return e.info, nil }

func (e echo) InvokableRun(_ context.Context, args string, _ ...tool.Option) (string, error) {
	return e.info.Name + " got " + args, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// Eino's tools are imported, put in a tree, and handed back to Eino.
func TestThereAndBack(t *testing.T) {
	ctx := t.Context()
	params := schema.NewParamsOneOfByParams(map[string]*schema.ParameterInfo{"id": {Type: schema.Integer, Required: true}, "why": {Type: schema.String}})
	look, pay := echo{&schema.ToolInfo{Name: "look", Desc: "Finds it.", ParamsOneOf: params}}, echo{&schema.ToolInfo{Name: "pay"}}
	imported := must(importer.Import(must(eino.Catalog(ctx, look, pay)), importer.Options{}))
	program := must(compiler.Compile(string(imported.Text) + "\ntree t { -> look { -> pay } }")).Runtime()
	walk := must(program.Start("t", nil, must(eino.Runner(ctx, look, pay))))

	tools, err := eino.Tools(runtime.NewGuide(walk, runtime.Fixed))
	if err != nil || len(tools) != 2 {
		t.Fatalf("got %v, %v", tools, err)
	}
	info := must(tools[0].Info(ctx))
	if text := string(must(json.Marshal(must(info.ToJSONSchema())))); info.Desc != "Finds it." || !strings.Contains(text, `"required":["id"]`) {
		t.Errorf("got %q with %s", info.Desc, text)
	}
	for _, step := range []struct {
		tool       int
		args, want string
	}{
		{1, "{}", "not offered"},
		{0, `{"id":"x"}`, "refused"},
		{0, `{"id":9007199254740993}`, "look got {\"id\":9007199254740993}\n\nYou may call: pay"},
		{1, "", "pay got {}"},
	} {
		if got, err := tools[step.tool].(tool.InvokableTool).InvokableRun(ctx, step.args); err != nil || !strings.Contains(got, step.want) {
			t.Errorf("got %q, %v; want %q", got, err, step.want)
		}
	}
	if _, err := eino.Runner(ctx, pay, pay); err == nil {
		t.Error("two tools of one name were taken")
	}
}

func TestRulesBindEinosCalls(t *testing.T) {
	ctx := t.Context()
	program := must(compiler.Compile(`package p
tool look(id: int) { readonly }
tool pay(id: int)
rule pay {
  limit 1 per id
  fetch seen = look(id: args.id)
  require seen contains "7" else "Only 7 can be paid."
}`)).Runtime()
	look, pay := echo{&schema.ToolInfo{Name: "look"}}, echo{&schema.ToolInfo{Name: "pay"}}
	if _, err := program.Start("", nil, must(eino.Runner(ctx, pay))); err == nil || !strings.Contains(err.Error(), "fetches look") {
		t.Errorf("with nothing to fetch with: %v", err)
	}
	tools := must(eino.Tools(runtime.NewGuide(must(program.Start("", nil, must(eino.Runner(ctx, look, pay)))), runtime.Fixed)))
	for _, step := range [][2]string{{`{"id":8}`, "Only 7"}, {`{"id":7}`, "pay got"}, {`{"id":7}`, "refused"}} {
		if got, err := tools[1].(tool.InvokableTool).InvokableRun(ctx, step[0]); err != nil || !strings.Contains(got, step[1]) {
			t.Errorf("got %q, %v; want %q", got, err, step[1])
		}
	}
}
