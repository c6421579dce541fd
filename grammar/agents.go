package grammar

// Agent declares an agent.
type Agent struct {
	Node
	Name   Name         `parser:"'agent' @@"`
	Params []*Field     `parser:"'(' (')' | @@ (Sep @@)* ')')"`
	Result *Type        `parser:"('->' @@)?"`
	Items  []*AgentItem `parser:"('{' ('}' | @@ (Sep @@)* '}'))?"`
}

// AgentItem is one item of an agent's block.
type AgentItem struct {
	Node
	Doc      string
	Model    []*Setting  `parser:"  'model' @@ ((?= ',' (String | 'env' '(')) ',' @@)*"`
	System   *PromptUse  `parser:"| 'system' @@"`
	User     *PromptUse  `parser:"| 'user' @@"`
	Use      *Call       `parser:"| 'use' @@"`
	Tools    []*Selector `parser:"| 'tools' @@ (',' @@)*"`
	MaxSteps *Number     `parser:"| 'max_steps' @@"`
}
