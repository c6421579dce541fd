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
	Model    []*Setting    `parser:"  'model' @@ ((?= ',' (String | 'env' '(')) ',' @@)*"`
	System   *PromptUse    `parser:"| 'system' @@"`
	User     *PromptUse    `parser:"| 'user' @@"`
	Use      *Call         `parser:"| 'use' @@"`
	Tools    []*Step       `parser:"| 'tools' @@ ((?= ',' (Ident | Tag | '*' | '@')) ',' @@)*"`
	Ask      bool          `parser:"| @'ask'"`
	Limit    *AgentLimit   `parser:"| @@"`
	Mode     *Name         `parser:"| 'mode' @@"`
	Options  *AgentOptions `parser:"| @@"`
	Command  []*Setting    `parser:"| 'command' @@ ((?= ',' (String | 'env' '(')) ',' @@)*"`
	Env      *Pair         `parser:"| 'env' @@"`
	Tags     []*String     `parser:"| 'tags' @@ ((?= ',' String) ',' @@)*"`
	Examples []*String     `parser:"| 'examples' @@ ((?= ',' String) ',' @@)*"`
	Confirm  *Confirm      `parser:"| @@"`
}

// AgentLimit is a clause that sets a number, such as `max_steps 8`.
type AgentLimit struct {
	Node
	Keyword string `parser:"@('max_steps' | 'max_tokens' | 'token_budget' | 'max_depth' | 'max_delegations' | 'retries' | 'temperature' | 'timeout')"`
	Value   Number `parser:"@@"`
}

// AgentOptions adds fields to the requests to one provider: `options "openai" {reasoning: {effort: "low"}}`.
type AgentOptions struct {
	Node
	Provider String `parser:"'options' @@"`
	Fields   *Value `parser:"@@"`
}
