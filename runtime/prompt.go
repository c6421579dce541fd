package runtime

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Prompts are the prompts in force at a position. Several of one role are joined by empty lines.
type Prompts struct {
	System string
	User   string
}

// Prompts renders the prompts of the blocks around the walk, outermost first, and then of the offered steps.
func (w *Walk) Prompts() (Prompts, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	nodes := w.position.Scopes(w.tree, nil)
	slices.Reverse(nodes)
	nodes = slices.DeleteFunc(nodes, func(n int32) bool { return w.tree.Nodes[n].Kind == table.Step })
	nodes = slices.AppendSeq(nodes, w.offeredSteps)

	var system, user []string
	w.world.begin(inScope(0))
	for _, n := range nodes {
		w.world.offer = inScope(n)
		if w.tree.Nodes[n].Kind == table.Step && len(w.tree.Nodes[n].Prompts) > 0 {
			w.world.offer = w.offerOf(n)
		}
		for _, use := range w.tree.Nodes[n].Prompts {
			text, err := w.render(use, w.world.at(n))
			if err != nil {
				return Prompts{}, err
			}
			texts := &system
			if use.User {
				texts = &user
			}
			if !slices.Contains(*texts, text) {
				*texts = append(*texts, text)
			}
		}
	}
	return Prompts{System: strings.Join(system, "\n\n"), User: strings.Join(user, "\n\n")}, nil
}

func (w *Walk) render(use table.PromptUse, scope *table.Scope) (string, error) {
	if use.Prompt == nil {
		return renderText(use.Text, scope)
	}
	params, err := evaluateParams(use.Prompt.Params, use.Args, scope)
	if err != nil {
		return "", fmt.Errorf("prompt %s: %w", use.Prompt.Name, err)
	}
	return renderText(use.Prompt.Text, &table.Scope{Memory: promptParams{params, w.world.Now}})
}

// Render fills in a named prompt. Generated packages wrap it with types; params is as for Program.Start.
func Render(prompt *table.Prompt, params any) (string, error) {
	values, err := checkParams(prompt.Params, params)
	if err != nil {
		return "", fmt.Errorf("prompt %s: %w", prompt.Name, err)
	}
	return renderText(prompt.Text, &table.Scope{Memory: promptParams{values, sync.OnceValue(time.Now)}})
}

func renderText(template *table.Expr, scope *table.Scope) (string, error) {
	text, err := template.Evaluate(scope)
	if err != nil {
		return "", err
	}
	return text.Plain(), nil
}

// promptParams is the memory of a named prompt, which holds only its parameters.
type promptParams struct {
	values jsonv.Value
	now    func() time.Time
}

func (p promptParams) Var(name string) jsonv.Value { return p.values.Field(name) }

func (p promptParams) Now() time.Time { return p.now() }
