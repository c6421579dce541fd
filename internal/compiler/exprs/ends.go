package exprs

import (
	"math"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file spares an expression the whole of calls() where it reads only the length, or the items at one end.

// The methods of table.Scope that read a part of a list of calls.
const (
	countCalls = "Scope.CountCalls"
	firstCalls = "Scope.FirstCalls"
	lastCalls  = "Scope.LastCalls"
)

// callsIn returns the variable that n reads, if n is calls().
func callsIn(n *ir.Term) (variable string, ok bool) {
	if n.Op != ir.OpCoalesce || n.Args[0].Op != ir.OpRead || n.Args[1].Value != jsonv.Value("[]") {
		return "", false
	}
	variable = n.Args[0].Place.Var
	_, ofStep := table.SplitVar(variable)
	_, ofRule := table.SplitHistoryVar(variable)
	_, isParam := table.ParamOf(variable)
	return variable, !isParam && (ofStep == table.KeepCalls || ofRule == table.KeepCalls)
}

// readEnds rewrites such reads. Aliases holds the locals that stand for calls().
func readEnds(n *ir.Term, aliases map[string]*ir.Term) *ir.Term {
	if alias := aliases[n.Name]; n.Op == ir.OpLocal && alias != nil {
		return alias
	}
	if len(n.Args) == 0 {
		return n
	}
	rewritten := *n
	rewritten.Args = make([]*ir.Term, len(n.Args))
	rewritten.Args[0] = readEnds(n.Args[0], aliases)
	variable, onCalls := callsIn(rewritten.Args[0])
	if n.Op == ir.OpLet {
		outer := aliases[n.Name]
		defer func() { aliases[n.Name] = outer }()
		aliases[n.Name] = nil
		if onCalls {
			aliases[n.Name] = rewritten.Args[0]
			return readEnds(n.Args[1], aliases)
		}
	}
	for i := 1; i < len(n.Args); i++ {
		rewritten.Args[i] = readEnds(n.Args[i], aliases)
	}
	if !onCalls || n.Op != ir.OpCall {
		return &rewritten
	}
	switch reach := reachOf(n); {
	case n.Name == "eval.Len":
		return call(countCalls, intType, constant(variable))
	case reach > 0:
		rewritten.Args[0] = callJSON(firstCalls, n.Args[0].Type, constant(variable), constant(reach))
	case reach < 0:
		rewritten.Args[0] = callJSON(lastCalls, n.Args[0].Type, constant(variable), constant(-reach))
	}
	return &rewritten
}

// reachOf returns how many items an operation needs from the start of its list or, if negative, from the end.
// It is zero if the operation may need them all.
func reachOf(n *ir.Term) int64 {
	switch n.Name {
	case "eval.First":
		return 1
	case "eval.Last":
		return -1
	case "eval.Item", "eval.Get":
		if index, ok := smallConstant(n.Args[1]); ok && index < 0 {
			return index
		} else if ok {
			return index + 1
		}
	case "eval.Slice":
		from, fromKnown := smallConstant(n.Args[1])
		to, toKnown := smallConstant(n.Args[2])
		if from < 0 && (to < 0 || n.Args[2].Value == int64(math.MaxInt64)) {
			return from
		}
		if fromKnown && toKnown && from >= 0 && to > 0 {
			return to
		}
	}
	return 0
}

func smallConstant(n *ir.Term) (int64, bool) {
	if n.Op != ir.OpConst {
		return 0, false
	}
	value, err := strconv.ParseInt(string(n.JSON()), 10, 31)
	if err != nil {
		return 0, false
	}
	return value, true
}

// tailRead reports whether a plan reads no more of a variable than its length and some last items, and how many.
func tailRead(plan *ir.Term, variable string) (last int32, only bool) {
	only = true
	plan.Walk(func(n *ir.Term) {
		switch {
		case n.Op == ir.OpRead && n.Place.Var == variable, n.Name == firstCalls && n.Args[0].Value == variable:
			only = false
		case n.Name == lastCalls && n.Args[0].Value == variable:
			last = max(last, int32(n.Args[1].Value.(int64)))
		}
	})
	if !only {
		return 0, false
	}
	return last, true
}
