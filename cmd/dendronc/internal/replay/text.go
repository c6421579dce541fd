package replay

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
)

const maxShown = 160 // characters of a clause, of arguments or of a reason

var phrases = map[Kind]string{
	Refused:      "refused by a rule",
	Withheld:     "result withheld by a rule",
	TreeRefused:  "refused by the tree",
	BadArguments: "bad arguments",
	UnknownTool:  "unknown tool",
	Barred:       "barred after an unknown outcome",
	WrongType:    "result of the wrong type",
	TreeFailed:   "a branch's condition failed",
	Unjudged:     "could not be judged",
	Approval:     "needed approval",
	NotRun:       "left out, since a gate refused it at the time",
	NoResult:     "no result was recorded",
	Passed:       "passed",
}

var hints = map[Kind]string{
	WrongType: "If some of these results are failures, say so with --failure.",
	Unjudged:  "--data answers fetches, and --unchanged says which answers outlast a write.",
}

// Text returns the report for a person to read.
func (r *Report) Text() string {
	var b strings.Builder
	rule := ""
	for _, f := range r.Rules {
		if f.Rule != rule {
			rule = f.Rule
			fmt.Fprintf(&b, "rule %s\n", plaintext.Line(rule))
		}
		fmt.Fprintf(&b, "  %s: %s\n", f.At, plaintext.Brief(f.Source, maxShown))
		f.write(&b, "    ", strings.TrimSuffix(phrases[f.Kind], " by a rule"))
	}
	if len(r.Others) > 0 {
		b.WriteString("apart from the rules\n")
	}
	for _, f := range r.Others {
		f.write(&b, "  ", phrases[f.Kind])
	}
	if len(r.Silent) > 0 {
		b.WriteString("clauses that stopped nothing\n")
	}
	for _, clause := range r.Silent {
		fmt.Fprintf(&b, "  %s: %s\n", clause.At, plaintext.Brief(clause.Source, maxShown))
	}
	if b.Len() > 0 {
		b.WriteString("\n")
	}
	r.writeTotals(&b)
	return b.String()
}

func (f *Finding) write(b *strings.Builder, indent, phrase string) {
	fmt.Fprintf(b, "%s%s: %s in %s\n", indent, phrase, count(f.Calls, "call"), count(f.Conversations, "conversation"))
	for _, e := range f.Examples {
		where := strings.TrimSpace(plaintext.Brief(e.Conversation, maxShown) + fmt.Sprintf(" call %d", e.Call))
		fmt.Fprintf(b, "%s  %s:%d (%s): %s %s\n", indent, e.File, e.Line, where, plaintext.Brief(e.Tool, maxShown), plaintext.Brief(string(e.Args), maxShown))
		if e.Reason != "" {
			fmt.Fprintf(b, "%s    %s\n", indent, plaintext.Brief(e.Reason, 2*maxShown))
		}
	}
}

func (r *Report) writeTotals(b *strings.Builder) {
	fmt.Fprintf(b, "%s in %s", count(r.Calls, "call"), count(r.Conversations, "conversation"))
	if r.Tree != "" {
		fmt.Fprintf(b, ", in tree %s", r.Tree)
	}
	b.WriteString("\n")
	width := len(fmt.Sprint(r.Calls))
	for _, kind := range kinds {
		if n := r.Verdicts[kind]; n > 0 {
			fmt.Fprintf(b, "  %*d %s\n", width, n, phrases[kind])
		}
	}
	fmt.Fprintf(b, "The gate would have stopped a call in %s.\n", count(r.Stopped, "conversation"))
	for _, kind := range kinds {
		if r.Verdicts[kind] > 0 && hints[kind] != "" {
			fmt.Fprintln(b, hints[kind])
		}
	}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return fmt.Sprint(n, " ", noun)
}
