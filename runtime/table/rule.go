package table

import (
	"slices"
	"strings"
	"sync"
)

// Rules are the rules of a package, of a tree or of one step.
//
// They name tools by their outside names, and not by index. A rule also judges the calls of the agents and flows
// within a walk, which may run another version of the program, and its history outlasts a recompile.
type Rules struct {
	List []Rule
	// Reads is set for a Program. It lists each CallsVar and LatestVar that any of its rules reads, those of trees too.
	Reads Reads

	indexOnce sync.Once
	index     map[string]*Binding
}

// Rule guards every call of its tools.
type Rule struct {
	Name    string // its selector, as written
	Tools   NameSet
	Clauses []Clause
}

// NameSet is a sorted set of tools' outside names. It can also hold steps, by their Node.Watched.
type NameSet []string

// Has reports whether the set holds a name.
func (n NameSet) Has(name string) bool {
	_, found := slices.BinarySearch(n, name)
	return found
}

// ClauseKind says what a clause does.
type ClauseKind uint8

// The kinds of clause.
const (
	ClauseNeeds          ClauseKind = iota // one of Of has succeeded, with Label if there is one, after all attempts of Since
	ClauseNeedsTried                       // the same, whatever came of the call
	ClauseUntil                            // none of Of has been attempted, or one of Since has been after that
	ClauseUntilSucceeded                   // none of Of has succeeded, or may have
	ClauseLimit                            // Of have been attempted fewer than Limit times
	ClauseRequire                          // Expr holds
	ClauseLet                              // Var is Expr
	ClauseFetch                            // Var is the value of Fetch
	ClauseConfirm                          // a person approves, if Expr holds or one of Of has been attempted, or always if it has neither
	ClauseEnsure                           // Expr holds of the result
	ClauseHide                             // a model does not see the fields at Paths
	ClauseRule                             // Rule applies too
)

// Counts reports whether a clause of this kind only asks which calls there have been.
func (k ClauseKind) Counts() bool { return k <= ClauseLimit }

// Clause is one line of a rule.
type Clause struct {
	Kind   ClauseKind
	Source string // as written, less its else
	Expr   *Expr
	Var    string
	Of     NameSet
	Since  NameSet
	Label  string
	Key    string // only the calls with the same value of this key count
	Limit  int32
	Fetch  *FlowBlock
	Paths  [][]string // keys, each within the one before; a list stands for its items, and "" for every key
	Rule   *Rule

	Reason   string  // why it refuses a call, unless there is a Template
	Template *Expr   // the reason, or the question
	Reveals  NameSet // the fetched tools from whose results Template prints
	// Early says that it can refuse a call, and give its reason, before the arguments are known to be good.
	Early bool
	// Serial says that what it finds can be changed by a write that is still running.
	Serial bool
}

// Hides reports whether the clause keeps a tool from being offered. One with a key cannot, since it may let a call
// through for another value.
func (c *Clause) Hides() bool { return c.Kind.Counts() && c.Key == "" }

// Key says which thing a call is about.
type Key struct {
	Name     string
	Value    *Expr // reads only args
	Declared bool  // with `key`, so that an unknown outcome bars the tool only for that value
}

// Binding is all that some Rules say about one tool.
type Binding struct {
	Clauses []BoundClause // in order, with those of inner rules in their places

	Hides, Screens, Serial bool // some clause Hides the tool, looks at its result, or is Serial
}

// BoundClause is a clause and the outermost rule that holds it.
type BoundClause struct {
	*Clause
	Outermost *Rule
	Within    *Rule // the rule in whose body it stands
}

// For returns what the rules say about a tool, or nil if none names it. The receiver may be nil.
func (r *Rules) For(tool string) *Binding {
	if r == nil {
		return nil
	}
	r.indexOnce.Do(func() {
		r.index = map[string]*Binding{}
		for i := range r.List {
			r.bind(&r.List[i], &r.List[i])
		}
	})
	return r.index[tool]
}

func (r *Rules) bind(rule, outermost *Rule) {
	for i := range rule.Clauses {
		clause := &rule.Clauses[i]
		if clause.Kind == ClauseRule {
			r.bind(clause.Rule, outermost)
			continue
		}
		// Tools that have had the same clauses so far go on sharing one Binding.
		longer := map[*Binding]*Binding{}
		for _, tool := range rule.Tools {
			before := r.index[tool]
			if longer[before] == nil {
				longer[before] = before.with(BoundClause{clause, outermost, rule})
			}
			r.index[tool] = longer[before]
		}
	}
}

// with returns a binding that has one more clause. The receiver may be nil.
func (b *Binding) with(clause BoundClause) *Binding {
	var next Binding
	if b != nil {
		next = *b
		b.Clauses = slices.Clip(b.Clauses) // only one of its successors may use its spare room
	}
	next.Clauses = append(next.Clauses, clause)
	next.Hides = next.Hides || clause.Hides()
	next.Screens = next.Screens || clause.Kind == ClauseEnsure || clause.Kind == ClauseHide
	next.Serial = next.Serial || clause.Serial
	return &next
}

// CallsVar returns the variable by which a rule reads the successful calls of a tool or a watched step.
func CallsVar(name string) string { return "calls " + name }

// LatestVar returns the variable by which a rule reads the latest result of a tool or a watched step.
func LatestVar(name string) string { return "latest " + name }

// SplitHistoryVar undoes CallsVar, which gives KeepCalls, and LatestVar, which gives KeepOut.
// For any other variable the part is zero.
func SplitHistoryVar(variable string) (name string, part Keep) {
	if name, ok := strings.CutPrefix(variable, CallsVar("")); ok {
		return name, KeepCalls
	}
	if name, ok := strings.CutPrefix(variable, LatestVar("")); ok {
		return name, KeepOut
	}
	return "", 0
}

// WatchedName returns the Node.Watched of a step.
func WatchedName(tree, step string) string { return "step " + tree + "." + step }
