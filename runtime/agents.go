package runtime

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Agent returns the tool's table if it is an agent, and otherwise nil. Package runtime/agent runs it.
func (t Tool) Agent() *table.Agent { return t.row().Agent }

// Program returns the program that the tool belongs to.
func (t Tool) Program() *Program { return t.program }

// Brief is what an agent starts from.
type Brief struct {
	Args       json.RawMessage // checked, with defaults filled in
	Shown      json.RawMessage // Args, less those that feed pins, which a model is not told
	Prompts    Prompts
	TreeParams json.RawMessage // for Program.Start
}

// Brief checks an agent's arguments, and works out what depends on them. Args is as params is for Program.Start.
func (t Tool) Brief(args any, opts ...Option) (Brief, error) {
	agent := t.Agent()
	if agent == nil {
		return Brief{}, fmt.Errorf("%s is not an agent", t)
	}
	checked, err := checkParams(t.row().Params, args)
	if err != nil {
		return Brief{}, err
	}
	w, err := t.program.newWalk(agent.Tree, nil, opts)
	if err != nil {
		return Brief{}, err
	}
	w.bindParams(0, checked)
	w.world.begin(inScope(0))
	scope := w.world.at(0)
	brief := Brief{Args: json.RawMessage(checked), Shown: json.RawMessage(without(checked, agent.Private)), TreeParams: json.RawMessage(checked)}
	for _, use := range agent.Prompts {
		text, err := w.render(use, scope)
		if err != nil {
			return Brief{}, err
		}
		if use.User {
			brief.Prompts.User = paragraphs(brief.Prompts.User, text)
		} else {
			brief.Prompts.System = paragraphs(brief.Prompts.System, text)
		}
	}
	if agent.Uses {
		params, err := evaluateParams(w.tree.Params, agent.TreeArgs, scope)
		if err != nil {
			return Brief{}, fmt.Errorf("starting %s: %w", agent.Tree, err)
		}
		brief.TreeParams = json.RawMessage(params)
	}
	return brief, nil
}

func without(object jsonv.Value, keys []string) jsonv.Value {
	if len(keys) == 0 {
		return object
	}
	var members []jsonv.Member
	for key, value := range object.Members() {
		if !slices.Contains(keys, key) {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	return jsonv.Object(members...)
}

// CheckResult checks what a Runner returned for the tool, and gives it as JSON.
func (t Tool) CheckResult(output any) (json.RawMessage, error) {
	result, out, err := readOutput(t.row().Result, output, false)
	if out == "" {
		out = jsonv.Text(result.Text)
	}
	return json.RawMessage(out), err
}

// BuiltinDefinition returns an agent's finish or ask tool as a provider takes it.
func (p *Program) BuiltinDefinition(builtin *table.Builtin, provider Provider) Definition {
	return Definition(p.strings(provider.section()).At(builtin.Definition))
}
