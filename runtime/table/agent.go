package table

import "time"

// Agent is a tool that a model, or an outside command, carries out by walking a tree.
type Agent struct {
	Name     string
	Models   []Setting // the first, and then its fallbacks
	Command  *Backend  // in place of Models
	Prompts  []PromptUse
	Tree     string
	TreeArgs []Pin // from the agent's arguments; without Uses, those are the tree's parameters as they are
	Uses     bool
	Private  []string // the parameters that feed pins, which its first message leaves out
	Finish   *Builtin // nil if the result is text
	Wrapped  bool     // the result is not a record, so it is the one argument of Finish
	Ask      *Builtin // nil if it may not ask the user
	Limits   AgentLimits
}

// AgentLimits are an agent's settings. Zero means that the source gives none, except for MaxSteps and Retries.
type AgentLimits struct {
	MaxSteps       int // 0 for an agent of one turn
	Retries        int
	MaxTokens      int
	TokenBudget    int
	MaxDepth       int
	MaxDelegations int
	Timeout        time.Duration
	Temperature    float64
	HasTemperature bool
	Mode           string
	Options        string // a JSON object that has, under a provider's name, the fields to add to its requests
}

// Builtin is a tool that an agent's loop answers itself.
type Builtin struct {
	Name       string
	Params     *Type
	Definition int // its index in each section of definitions
}
