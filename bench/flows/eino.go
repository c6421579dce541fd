package main

import (
	"context"
	"fmt"
	"strconv"

	"github.com/cloudwego/eino/compose"

	"github.com/dendronc/dendron/bench/internal/measure"
)

// withEino returns a run of a compiled graph, in each of Eino's two ways to schedule one.
func withEino(shape string, size int) (runs []func()) {
	for _, mode := range [][]compose.GraphCompileOption{
		{compose.WithNodeTriggerMode(compose.AllPredecessor)},
		{compose.WithMaxRunSteps(size + 10)},
	} {
		if shape == "chain" {
			runs = append(runs, einoChain(size, mode))
		} else {
			runs = append(runs, einoFan(size, mode))
		}
	}
	return runs
}

func inc() *compose.Lambda {
	return compose.InvokableLambda(func(_ context.Context, n int) (int, error) { return n + 1, nil })
}

func einoChain(size int, mode []compose.GraphCompileOption) func() {
	ctx, g, last := context.Background(), compose.NewGraph[int, int](), compose.START
	for i := range size {
		name := "n" + strconv.Itoa(i)
		measure.Check(g.AddLambdaNode(name, inc()))
		measure.Check(g.AddEdge(last, name))
		last = name
	}
	measure.Check(g.AddEdge(last, compose.END))
	graph := measure.Must(g.Compile(ctx, mode...))
	return func() { expect(measure.Must(graph.Invoke(ctx, 0)), size) }
}

func einoFan(size int, mode []compose.GraphCompileOption) func() {
	ctx, g := context.Background(), compose.NewGraph[int, map[string]any]()
	for i := range size {
		name := "n" + strconv.Itoa(i)
		measure.Check(g.AddLambdaNode(name, inc(), compose.WithOutputKey(name)))
		measure.Check(g.AddEdge(compose.START, name))
		measure.Check(g.AddEdge(name, compose.END))
	}
	graph := measure.Must(g.Compile(ctx, mode...))
	return func() { expect(len(measure.Must(graph.Invoke(ctx, 0))), size) }
}

func expect(got, want int) {
	if got != want {
		measure.Check(fmt.Errorf("the graph gave %d, not %d", got, want))
	}
}
