// Command durable measures flows whose every step is checkpointed in SQLite.
//
// Both sides use WAL with synchronous=FULL, and flush a step's result before anything that needs it starts.
// Dendron's tool is not marked safe to repeat, so its starts are recorded too.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var inc = runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
	return jsonv.Value(args).Field("n").Int() + 1, nil
})

func main() {
	measure.Main(func(r *measure.Report) {
		python, script := measure.Python("durable"), measure.Root("bench", "durable", "langgraph_peer.py")
		for _, c := range []struct {
			shape       string
			steps, runs int
		}{{"chain", 10, 50}, {"chain", 100, 5}, {"fan", 10, 50}, {"fan", 100, 5}} {
			program := measure.Must(compiler.Compile(source(c.shape, c.steps))).Runtime()
			var ours, theirs []measure.Quantity
			for range 3 {
				dir := measure.TempDir()
				ours = append(ours, stepsPerSecond(program, filepath.Join(dir, "ours.db"), c.steps, c.runs))
				out := measure.Output(measure.Command(dir, python, script, "theirs.db", c.shape, strconv.Itoa(c.steps), strconv.Itoa(c.runs)))
				theirs = append(theirs, measure.PerSecond(measure.Must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64))))
			}
			r.Compare(fmt.Sprintf("steps on SQLite, %s of %d", c.shape, c.steps), measure.Median(ours), "LangGraph, SqliteSaver", measure.Median(theirs), 2)
		}
	})
}

// source returns a flow whose result is its number of steps.
func source(shape string, steps int) string {
	var body strings.Builder
	names := make([]string, steps)
	for i := range names {
		arg := "0"
		names[i] = "n" + strconv.Itoa(i)
		if shape == "chain" && i > 0 {
			arg = names[i-1]
		}
		fmt.Fprintf(&body, "%s = inc(n: %s)\n", names[i], arg)
	}
	result := names[steps-1]
	if shape == "fan" {
		result = "len([" + strings.Join(names, ", ") + "])"
	}
	return fmt.Sprintf("package bench\ntool inc(n: int) -> int\nflow f() -> int {\n%sreturn %s\n}", &body, result)
}

func stepsPerSecond(program *runtime.Program, path string, steps, runs int) measure.Quantity {
	ctx := context.Background()
	engine := measure.Must(dbos.Open(ctx, path, durable.Config{Program: program, Handlers: inc}))
	run := func(id int) {
		if result := measure.Must(engine.Run(ctx, strconv.Itoa(id), "f", nil)); string(result) != strconv.Itoa(steps) {
			measure.Check(fmt.Errorf("the flow gave %s", result))
		}
	}
	run(-1)
	start := time.Now()
	for id := range runs {
		run(id)
	}
	rate := float64(steps*runs) / time.Since(start).Seconds()
	measure.Check(engine.Close())
	return measure.PerSecond(rate)
}
