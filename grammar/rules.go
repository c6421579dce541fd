package grammar

// Rule is `rule tools { items }`.
type Rule struct {
	Node
	Tools *Selector `parser:"'rule' @@"`
	Body  []*Item   `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// Until is `until [succeeded] tools`.
type Until struct {
	Node
	Succeeded bool      `parser:"'until' ((?= 'succeeded' (?! 'per' | 'else' | 'except') (Ident | Tag | '*' | '@')) @'succeeded')?"`
	Tools     *Selector `parser:"@@"`
}

// Let is `let name = EXPR`.
type Let struct {
	Node
	Name  Name `parser:"'let' @@"`
	Value Expr `parser:"'=' @@"`
}

// Fetch is `fetch name = work`, and its options.
type Fetch struct {
	Node
	Name    Name          `parser:"'fetch' @@"`
	Work    *Work         `parser:"'=' @@"`
	Options []*FlowOption `parser:"@@*"`
}

// ToolKey is `key name [= EXPR]`.
type ToolKey struct {
	Node
	Name  Name  `parser:"'key' @@"`
	Value *Expr `parser:"('=' @@)?"`
}

// Fn is `fn name(params) -> type = EXPR`.
type Fn struct {
	Node
	Name   Name     `parser:"'fn' @@"`
	Params []*Field `parser:"'(' (')' | @@ (Sep @@)* ')')"`
	Result *Type    `parser:"'->' @@"`
	Body   Expr     `parser:"'=' @@"`
}
