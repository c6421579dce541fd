package replay

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Kind is what the gate had to say about a call.
type Kind string

// The kinds of finding.
const (
	Refused      Kind = "refused"
	Withheld     Kind = "withheld"
	TreeRefused  Kind = "refused_by_tree"
	BadArguments Kind = "bad_arguments"
	UnknownTool  Kind = "unknown_tool"
	Barred       Kind = "barred"
	WrongType    Kind = "wrong_type"
	TreeFailed   Kind = "branch_failed"
	Unjudged     Kind = "unjudged"
	Approval     Kind = "approval"
	NotRun       Kind = "not_run"
	NoResult     Kind = "no_result"

	Passed Kind = "passed" // only a verdict
)

// kinds is in the order of weight. A call's verdict is the first that applies to it.
var kinds = []Kind{Refused, Withheld, TreeRefused, BadArguments, UnknownTool, Barred, WrongType, TreeFailed, Unjudged, Approval, NotRun, Passed, NoResult}

func (k Kind) rank() int { return slices.Index(kinds, k) }

// stops reports whether the model would have got an error that it did not get.
func (k Kind) stops() bool { return k.rank() < Unjudged.rank() }

// Report is what a replay has found.
type Report struct {
	Tree          string       `json:"tree,omitempty"`
	Conversations int          `json:"conversations"`
	Stopped       int          `json:"stopped_conversations"`
	Calls         int          `json:"calls"`
	Verdicts      map[Kind]int `json:"verdicts"` // each call has one
	Rules         []*Finding   `json:"rules"`    // in the order of the source
	Others        []*Finding   `json:"others"`
	Silent        []Clause     `json:"silent"` // the clauses that stopped nothing and asked nothing

	maxExamples int
	clauses     []Clause
	ofSteps     map[topic]bool // a step's keyed guards, which the gate judges as rules
	findings    map[topic]*Finding
	lastStopped int
}

// Clause is a line of a rule.
type Clause struct {
	Rule   string `json:"rule,omitempty"`
	Source string `json:"clause,omitempty"`
	At     string `json:"at,omitempty"`

	judges bool // it does more than name a value
}

// topic is what the calls of one finding have in common.
type topic struct {
	Kind         Kind
	rule, clause string
}

// Finding is the calls about which one clause, or one other part of the gate, said the same kind of thing.
type Finding struct {
	Kind Kind `json:"kind"`
	Clause
	Calls         int       `json:"calls"`
	Conversations int       `json:"conversations"`
	Examples      []Example `json:"examples"`

	lastConversation int
}

// Example is one call.
type Example struct {
	File         string          `json:"file"`
	Line         int             `json:"line"`
	Conversation string          `json:"conversation,omitempty"`
	Call         int             `json:"call"` // in its conversation, from 1
	Tool         string          `json:"tool"`
	Args         json.RawMessage `json:"args"`    // a string, if they were not JSON
	Outcome      string          `json:"outcome"` // as it was recorded
	Reason       string          `json:"reason,omitempty"`
}

func newReport(program *compiler.Program, options *Options) *Report {
	r := &Report{
		Tree: options.Tree, Verdicts: map[Kind]int{}, Rules: []*Finding{}, Others: []*Finding{}, Silent: []Clause{},
		maxExamples: options.MaxExamples, ofSteps: map[topic]bool{}, findings: map[topic]*Finding{},
	}
	seen := map[*ir.Clause]bool{}
	list := func(rule *ir.Rule, c *ir.Clause) {
		if c.Rule == nil && !seen[c] {
			seen[c] = true
			judges := c.Kind != table.ClauseLet && c.Kind != table.ClauseFetch && c.Kind != table.ClauseHide
			r.clauses = append(r.clauses, Clause{rule.Name, c.Source, c.Span.String(), judges})
		}
	}
	for rule, c := range ir.ClausesOf(program.Layout.Rules...) {
		list(rule, c)
	}
	for _, tree := range program.Layout.Trees {
		for step := 0; tree.Table.Name == options.Tree && step < len(tree.Nodes); step++ {
			for rule, c := range ir.ClausesOf(program.Layout.RulesOver(tree, int32(step))...) {
				if node := tree.Nodes[step]; node.Tool != nil && slices.Contains(node.Rules, rule) {
					r.ofSteps[topic{Refused, rule.Name, c.Source}] = true
				} else {
					list(rule, c)
				}
			}
		}
	}
	for _, clause := range r.clauses {
		delete(r.ofSteps, topic{Refused, clause.Rule, clause.Source}) // a rule says the same, and is judged first
	}
	return r
}

func (r *Report) addConversation(conversation *recording.Conversation, notes [][]note) {
	r.Conversations++
	number := 0
	for i := range conversation.Calls {
		if call := &conversation.Calls[i]; call.Role == recording.ByModel || call.Role == recording.Inner {
			number++
			r.add(conversation, call, number, notes[i])
		}
	}
}

// add counts the latest conversation's call of that number.
func (r *Report) add(conversation *recording.Conversation, call *recording.Call, number int, notes []note) {
	verdict := Passed
	for i := range notes {
		n := &notes[i]
		if r.ofSteps[n.topic] {
			n.topic = topic{Kind: TreeRefused}
		}
		if n.Kind.rank() < verdict.rank() {
			verdict = n.Kind
		}
	}
	r.Calls++
	r.Verdicts[verdict]++
	if verdict.stops() && r.lastStopped != r.Conversations {
		r.lastStopped = r.Conversations
		r.Stopped++
	}
	// Nobody is asked about a call that is refused first, as one that was not judged may be.
	mayBeRefused := slices.ContainsFunc(notes, func(n note) bool { return slices.Contains([]Kind{Refused, TreeRefused, Barred, Unjudged}, n.Kind) })
	for _, n := range notes {
		if n.Kind == Approval && mayBeRefused {
			continue
		}
		f := r.findingFor(n.topic)
		f.Calls++
		if f.lastConversation != r.Conversations {
			f.lastConversation = r.Conversations
			f.Conversations++
		}
		if len(f.Examples) < r.maxExamples {
			f.Examples = append(f.Examples, Example{
				conversation.File, call.Line, conversation.ID, number, call.Name, argsOf(call), call.Outcome.String(), n.reason,
			})
		}
	}
}

func argsOf(call *recording.Call) json.RawMessage {
	args, err := jsonv.Parse([]byte(cmp.Or(call.Args, "{}")))
	if err != nil {
		args = jsonv.Text(call.Args)
	}
	return json.RawMessage(args)
}

func (r *Report) findingFor(t topic) *Finding {
	f := r.findings[t]
	if f == nil {
		f = &Finding{Kind: t.Kind, Clause: Clause{Rule: t.rule, Source: t.clause}, Examples: []Example{}}
		r.findings[t] = f
	}
	return f
}

// finish puts the findings in order, and gives each its place in the source.
func (r *Report) finish() {
	order := map[topic]int{}
	for i, clause := range slices.Backward(r.clauses) {
		order[topic{rule: clause.Rule, clause: clause.Source}] = i
	}
	place := func(c Clause) int { return order[topic{rule: c.Rule, clause: c.Source}] }
	spoke := map[int]bool{}
	for _, f := range r.findings {
		if f.Rule == "" {
			r.Others = append(r.Others, f)
			continue
		}
		f.At, spoke[place(f.Clause)] = r.clauses[place(f.Clause)].At, true
		r.Rules = append(r.Rules, f)
	}
	for _, findings := range [][]*Finding{r.Rules, r.Others} {
		slices.SortFunc(findings, func(a, b *Finding) int {
			return cmp.Or(place(a.Clause)-place(b.Clause), a.Kind.rank()-b.Kind.rank())
		})
	}
	r.Silent = append(r.Silent, lists.Filter(r.clauses, func(clause Clause) bool { return clause.judges && !spoke[place(clause)] })...)
}
