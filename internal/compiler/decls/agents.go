package decls

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// What an agent has unless it says otherwise.
const (
	defaultSteps   = 20
	defaultRetries = 2
)

type agent struct {
	*tool
	syntax *grammar.Agent
}

// declareAgent enters an agent as a tool, so that its signature and a tool's clauses get a tool's checks.
func (s *Scope) declareAgent(decl *grammar.Decl) {
	syntax, asTool := decl.Agent, *decl
	asTool.Tool = &grammar.Tool{Node: syntax.Node, Name: syntax.Name, Params: syntax.Params, Result: syntax.Result}
	for _, item := range syntax.Items {
		clause := &grammar.Clause{Node: item.Node, Tags: item.Tags, Examples: item.Examples, Confirm: item.Confirm}
		if item.Limit != nil && item.Limit.Keyword == "timeout" {
			clause.Timeout = &item.Limit.Value
		}
		asTool.Tool.Clauses = append(asTool.Tool.Clauses, clause)
	}
	t := s.declareTool("agent", &asTool)
	t.Agent = &ir.Agent{}
	if !decl.Broken {
		s.agents = append(s.agents, agent{t, syntax})
	}
}

// Agents yields the package's agents that have no syntax error, for the checker of their prompts and tools.
func (s *Scope) Agents() iter.Seq2[*ir.Tool, *grammar.Agent] {
	return func(yield func(*ir.Tool, *grammar.Agent) bool) {
		for _, a := range s.agents {
			if !yield(&a.Tool, a.syntax) {
				return
			}
		}
	}
}

func (s *Scope) checkAgents() {
	for _, a := range s.agents {
		given := s.agentClauses(a)
		limits := &a.Agent.Limits
		limits.Retries = defaultRetries
		if given["use"] != nil || given["tools"] != nil || given["ask"] != nil {
			limits.MaxSteps = defaultSteps
		}
		// The loop keeps the time itself: the gate would walk away from a run that is still going.
		limits.Timeout, a.Timeout = a.Timeout, 0
		if given["command"] != nil {
			a.Agent.Command = &table.Backend{Name: a.Name}
		}
		variables := map[string]grammar.Span{}
		for _, item := range a.syntax.Items {
			s.checkAgentItem(a, item, variables)
		}
		s.checkAgentOptions(a)
		s.checkAgentKind(a, given)
	}
}

// agentClauses returns the first clause of each kind, and reports those that may be given only once.
func (s *Scope) agentClauses(a agent) map[string]*grammar.AgentItem {
	given := map[string]*grammar.AgentItem{}
	for _, item := range a.syntax.Items {
		keyword, once := keywordOf(item)
		if first := given[keyword]; first == nil {
			given[keyword] = item
		} else if once {
			d := s.diags.Errorf(diag.AgentConflict, item.Span, "%s already has a %s line", a.Name, keyword).Notef(first.Span, "given here")
			if keyword == "model" {
				d.Helpf("list fallbacks after the model, with commas")
			}
		}
	}
	return given
}

func keywordOf(item *grammar.AgentItem) (keyword string, once bool) {
	switch {
	case item.Model != nil:
		return "model", true
	case item.Use != nil:
		return "use", true
	case item.Tools != nil:
		return "tools", false
	case item.Ask:
		return "ask", true
	case item.Limit != nil:
		return item.Limit.Keyword, item.Limit.Keyword != "timeout" // a tool's checks cover that one
	case item.Mode != nil:
		return "mode", true
	case item.Options != nil:
		return "options", false
	case item.Command != nil:
		return "command", true
	case item.Env != nil:
		return "env", false
	}
	return "", false
}

func (s *Scope) checkAgentItem(a agent, item *grammar.AgentItem, variables map[string]grammar.Span) {
	command := a.Agent.Command
	switch {
	case item.Model != nil:
		for _, name := range item.Model {
			a.Agent.Models = append(a.Agent.Models, s.modelName(name))
		}
	case item.Ask:
		a.Agent.Asks = true
	case item.Limit != nil:
		s.checkAgentLimit(&a.Agent.Limits, item.Limit)
	case item.Mode != nil:
		if _, err := runtime.ParseMode(item.Mode.Text); err != nil {
			s.diags.Errorf(diag.BadAgentLimit, item.Mode.Span, "%v", err)
		}
		a.Agent.Limits.Mode = item.Mode.Text
	case item.Command != nil:
		command.Command = s.command(item.Command)
	case item.Env != nil && command != nil:
		s.once(variables, "variable", item.Env.Name.Text, item.Env.Name)
		command.Env = append(command.Env, s.variable(item.Env))
	}
}

func (s *Scope) modelName(syntax *grammar.Setting) table.Setting {
	name := s.Setting(syntax)
	if provider, model, _ := strings.Cut(name[0].Text, "/"); len(name) == 1 && name[0].Env == "" && (provider == "" || model == "") {
		s.diags.Errorf(diag.BadModelName, syntax.Span, "%q is not of the form provider/model", name[0].Text).
			Helpf(`begin it with "anthropic/", "openai/", "openai-chat/" or "gemini/", or write env("MODEL")`)
	}
	return name
}

func (s *Scope) checkAgentLimit(limits *table.AgentLimits, limit *grammar.AgentLimit) {
	whole := func(into *int, least int64) {
		n, err := strconv.ParseInt(strings.ReplaceAll(limit.Value.Text, "_", ""), 10, 32)
		if err != nil || n < least {
			s.diags.Errorf(diag.BadAgentLimit, limit.Value.Span, "%s is a whole number, from %d to 2147483647", limit.Keyword, least)
		}
		*into = int(n)
	}
	switch limit.Keyword {
	case "max_steps":
		whole(&limits.MaxSteps, 1)
	case "max_tokens":
		whole(&limits.MaxTokens, 1)
	case "token_budget":
		whole(&limits.TokenBudget, 1)
	case "max_depth":
		whole(&limits.MaxDepth, 1)
	case "max_delegations":
		whole(&limits.MaxDelegations, 1)
	case "retries":
		whole(&limits.Retries, 0)
	case "temperature":
		degree, err := strconv.ParseFloat(limit.Value.Text, 64)
		if err != nil || degree < 0 || degree > 2 {
			s.diags.Errorf(diag.BadAgentLimit, limit.Value.Span, "temperature is a number from 0 to 2")
		}
		limits.Temperature, limits.HasTemperature = degree, true
	}
}

// checkAgentKind refuses clauses that cannot go together.
func (s *Scope) checkAgentKind(a agent, given map[string]*grammar.AgentItem) {
	if use, tools := given["use"], given["tools"]; use != nil && tools != nil {
		s.diags.Errorf(diag.AgentConflict, tools.Span, "an agent has use or tools, not both").Notef(use.Span, "use is here").
			Helpf("add the tools to the tree with always")
	}
	if a.via != nil {
		s.diags.Errorf(diag.AgentConflict, a.via.Span, "%s is an agent, so it cannot go via a back end", a.Name)
	}
	command := given["command"]
	if command == nil && given["model"] == nil {
		s.diags.Errorf(diag.MissingModel, a.Span, "agent %s needs a model or a command", a.Name).Helpf(`add a line such as: model env("MODEL")`)
	}
	forModels := []string{"model", "max_steps", "max_tokens", "retries", "temperature", "mode", "options"}
	for _, item := range a.syntax.Items {
		switch keyword, _ := keywordOf(item); {
		case command == nil && keyword == "env":
			s.diags.Errorf(diag.AgentConflict, item.Span, "an env line needs a command")
		case command != nil && slices.Contains(forModels, keyword):
			s.diags.Errorf(diag.AgentConflict, item.Span, "%s is a command, so it has no use for %s", a.Name, keyword).Notef(command.Span, "the command is here")
		}
	}
}
