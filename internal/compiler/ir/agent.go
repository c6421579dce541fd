package ir

import "github.com/dendronc/dendron/runtime/table"

// Agent is what an agent has beyond any tool. See table.Agent for most of its fields.
type Agent struct {
	Models   []table.Setting
	Command  *table.Backend
	Prompts  []PromptUse
	Tree     *Tree // the one that it uses, or one made of its tools line; nil after a mistake
	TreeArgs []Pin
	Uses     bool
	Asks     bool
	Limits   table.AgentLimits
}
