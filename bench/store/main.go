// Command store measures what keeping a walk in a store adds to its calls.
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
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/sqlite"
)

var (
	ctx  = context.Background()
	args = []byte(`{"n":5}`)
	pay  = runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return "paid", nil })
)

func main() {
	measure.Main(func(r *measure.Report) {
		program := measure.Must(compiler.Load(measure.Root("runtime", "store", "testdata", "bank"), compiler.Options{})).Runtime()
		inMemory(r, program)
		onSQLite(r, program)
	})
}

func inMemory(r *measure.Report, program *runtime.Program) {
	const open = 10_000
	walks := store.NewWalks(store.NewMemory(), program, pay, store.WalksConfig{TTL: time.Hour})
	var id string
	r.AtMost("10,000 open walks of 10 calls, memory store", measure.Retained(func() any {
		for range open {
			id = converse(walks, 10)
		}
		return walks
	}), measure.Bytes(100e6))

	bare := measure.Must(program.Start("desk", nil, pay))
	s := measure.Funcs(
		func() { measure.Must(walks.Call(ctx, id, "pay", args)) },
		func() { measure.Must(bare.Call(ctx, "pay", args)) },
	)
	r.AtMost("time added to a call, memory store", measure.Duration(time.Duration(s[0].Time.Value()-s[1].Time.Value())), measure.Duration(3*time.Microsecond))
}

func onSQLite(r *measure.Report, program *runtime.Program) {
	const total = 1000
	python, script := measure.Python("store"), measure.Root("bench", "store", "langgraph_peer.py")
	for _, calls := range []int{10, 100, 1000} {
		var ours, theirs []measure.Quantity
		for range 3 {
			dir := measure.TempDir()
			s := measure.Must(sqlite.Open(ctx, filepath.Join(dir, "ours.db")))
			walks := store.NewWalks(s, program, pay, store.WalksConfig{TTL: time.Hour})
			start := time.Now()
			for range total / calls {
				converse(walks, calls)
			}
			ours = append(ours, measure.Duration(time.Since(start)).Per(total))
			measure.Check(s.Close())

			out := measure.Output(measure.Command(dir, python, script, "theirs.db", strconv.Itoa(total/calls), strconv.Itoa(calls)))
			theirs = append(theirs, measure.Seconds(measure.Must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64))))
		}
		r.Compare(fmt.Sprintf("a durable call on SQLite, in walks of %d calls", calls), measure.Median(ours), "LangGraph, SqliteSaver", measure.Median(theirs), 2)
	}
}

// converse creates a walk and makes calls with ids, as a model's are.
func converse(walks *store.Walks, calls int) (id string) {
	id = store.NewWalkID()
	measure.Check(walks.Create(ctx, id, "desk", nil))
	for i := range calls {
		measure.Must(walks.Do(ctx, id, runtime.Request{ID: fmt.Sprintf("call_%024d", i), Name: "pay", Args: args}))
	}
	return id
}
