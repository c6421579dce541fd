package grammar

// Test is `test "name" { items }`.
type Test struct {
	Node
	Name  String      `parser:"'test' @@"`
	Items []*TestItem `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// TestItem is one line of a test.
type TestItem struct {
	Node
	Doc    string
	Start  *Invocation `parser:"  'start' @@"`
	Call   *TestCall   `parser:"| @@"`
	Refuse *Refuse     `parser:"| @@"`
	Expect *Expect     `parser:"| @@"`
	Learn  *Learn      `parser:"| @@"`
	Search *Search     `parser:"| @@"`
	At     *String     `parser:"| 'at' @@"`
	Given  *Given      `parser:"| @@"`
}

// Given says how a tool answers, when a rule fetches it or a call has no ending of its own.
type Given struct {
	Node
	Tool    *Invocation `parser:"'given' @@"`
	Returns *Value      `parser:"( 'returns' @@"`
	Fails   *String     `parser:"| 'fails' @@ )"`
}

// Invocation is `name[(arguments)]` with literal arguments.
type Invocation struct {
	Node
	Name Ref       `parser:"@@"`
	Args []*Member `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
}

// TestCall is a call and at most one outcome.
type TestCall struct {
	Node
	Tool     *Invocation `parser:"'call' @@"`
	Returns  *Value      `parser:"( 'returns' @@"`
	Fails    *String     `parser:"| 'fails' @@"`
	Denied   bool        `parser:"| @'denied'"`
	TimesOut bool        `parser:"| @'times' 'out' )?"`
}

// Refuse is a call that the gate must refuse.
type Refuse struct {
	Node
	Tool    *Invocation `parser:"'refuse' @@"`
	Because *String     `parser:"('because' @@)?"`
}

// Expect is a claim about the walk.
type Expect struct {
	Node
	Offered   *Offered `parser:"'expect' ( @@"`
	Suggested *Ref     `parser:"| 'suggested' @@"`
	System    *String  `parser:"| 'system' 'contains' @@"`
	User      *String  `parser:"| 'user' 'contains' @@"`
	Result    *Result  `parser:"| @@"`
	Done      bool     `parser:"| @'done'"`
	NotDone   bool     `parser:"| @'not' 'done'"`
	Stuck     bool     `parser:"| @'stuck' )"`
}

// Result is `result [not] contains "text"`, about what the model was told of the last call.
type Result struct {
	Node
	Not  bool   `parser:"'result' @'not'?"`
	Text String `parser:"'contains' @@"`
}

// Offered is the exact set of tools on offer, which may be empty.
type Offered struct {
	Node
	Tools []*Selector `parser:"'offered' (@@ (',' @@)*)?"`
}

// Learn is `learn [step] { items }`.
type Learn struct {
	Node
	At   *Ref    `parser:"'learn' @@?"`
	Body []*Item `parser:"'{' ('}' | @@ (Sep @@)* '}')"`
}

// Search is `search "query" finds tool`.
type Search struct {
	Node
	Query String `parser:"'search' @@"`
	Finds Ref    `parser:"'finds' @@"`
}
