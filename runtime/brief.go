package runtime

import (
	"encoding/json"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func (lender) Brief(t Tool, args any, opts ...Option) (lent.Brief, error) {
	agent := t.row().Agent
	if agent == nil {
		return lent.Brief{}, fmt.Errorf("%s is not an agent", t)
	}
	checked, err := checkParams(t.row().Params, args)
	if err != nil {
		return lent.Brief{}, err
	}
	w, err := t.program.newWalk(agent.Tree, nil, opts)
	if err != nil {
		return lent.Brief{}, err
	}
	w.bindParams(0, checked)
	w.world.begin(inScope(0))
	scope := w.world.at(0)
	brief := lent.Brief{Args: json.RawMessage(checked), Shown: json.RawMessage(without(checked, agent.Private)), TreeParams: json.RawMessage(checked)}
	for _, use := range agent.Prompts {
		text, err := w.render(use, scope)
		if err != nil {
			return lent.Brief{}, err
		}
		if use.User {
			brief.User = texts.Paragraphs(brief.User, text)
		} else {
			brief.System = texts.Paragraphs(brief.System, text)
		}
	}
	if agent.Uses {
		params, err := evaluateParams(w.tree.Params, agent.TreeArgs, scope)
		if err != nil {
			return lent.Brief{}, fmt.Errorf("starting %s: %w", agent.Tree, err)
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
