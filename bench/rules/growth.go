package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

// maxGrowth is how much longer ten times the size may take. Work that is quadratic would take a hundred times.
const maxGrowth = 15

func growth(r *measure.Report) {
	for _, shape := range []struct {
		name   string
		size   int
		source func(size int) string
	}{
		{"1,000 to 10,000 tools under five rules", 1000, fewRules},
		{"100 to 1,000 rules", 100, manyRules},
	} {
		report := func(task string, s []measure.Sample) {
			r.AtMost(fmt.Sprintf("%s, growth from %s", task, shape.name), measure.Count(s[1].CPU.Value()/s[0].CPU.Value()), measure.Count(maxGrowth))
			r.Note(task+", at the larger size", s[1].CPU)
		}
		small, large := shape.source(shape.size), shape.source(10*shape.size)
		// This comes first, since a large program that is kept alive would spare the small one its share of collections.
		report("compiling", measure.Funcs(compiling(small), compiling(large)))
		smallWalk, largeWalk := afterAllReads(small), afterAllReads(large)
		report("Offered", measure.Funcs(offering(smallWalk), offering(largeWalk)))
		report("a refusal", measure.Funcs(refusing(smallWalk), refusing(largeWalk)))
	}
}

func compiling(source string) func() { return func() { measure.Must(compiler.Compile(source)) } }

// afterAllReads returns a walk that has called every tool that reads, so that its history is as large as its program.
func afterAllReads(source string) *runtime.Walk {
	w := measure.Must(measure.Must(compiler.Compile(source)).Runtime().Start("desk", nil, nil))
	for tool := range w.Program().AllTools() {
		if strings.HasPrefix(tool.Name(), "read") {
			pending := measure.Must(w.Admit(context.Background(), runtime.Request{Name: tool.Name(), Args: []byte(`{"id":"1"}`)}))
			measure.Must(pending.Record("done"))
		}
	}
	return w
}

func offering(w *runtime.Walk) func() { return func() { w.Offered() } }

func refusing(w *runtime.Walk) func() {
	return func() {
		_, err := w.Admit(context.Background(), runtime.Request{Name: "write0", Args: []byte(`{"id":"2"}`)})
		if _, byRule := errors.AsType[*runtime.RuleError](err); !byRule {
			measure.Check(fmt.Errorf("no rule refused the call: %w", err))
		}
	}
}

func pairsOfTools(pairs int) *strings.Builder {
	b := &strings.Builder{}
	b.WriteString("package many\ntool escalate()\n")
	for i := range pairs {
		fmt.Fprintf(b, "tool read%d(id: string) { readonly }\ntool write%[1]d(id: string) { tags \"changes\" }\n", i)
	}
	return b
}

func fewRules(tools int) string {
	return pairsOfTools(tools/2).String() + `
rule * { until escalate }
rule #changes {
  needs @readonly
  needs @readonly since #changes per id
  rule * except write1 { require args.id != "" }
}
tree desk {
  always *
  -> done
  rule #changes { limit 100 }
  rule @readonly { until succeeded #changes }
  assert #changes after @readonly per id
}`
}

func manyRules(rules int) string {
	b := pairsOfTools(rules)
	for i := range rules {
		fmt.Fprintf(b, "rule write%d {\n  until escalate\n  needs read%[1]d per id\n  require args.id != \"%[1]d-locked\"\n}\n", i)
	}
	return b.String() + "tree desk {\n  always *\n  -> done\n  assert write0 after read0 per id\n}"
}
