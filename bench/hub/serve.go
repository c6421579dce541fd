package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// serve runs a hub, prints its address and an agent id, and ends when standard input closes. Each answer is the
// text of its question or task, and no question is answered until `held` of them are waiting.
func serve(held int64) {
	var asked atomic.Int64
	everyone := make(chan struct{})
	program := measure.Must(compiler.Compile("package bench\nagent worker(task: string) { model \"a/b\" }"))
	h := hub.New(program.Runtime(), nil, hub.Config{
		Ask: func(ctx context.Context, q agent.Question) (string, error) {
			if n := asked.Add(1); n == held {
				close(everyone)
			} else if n < held {
				select {
				case <-everyone:
				case <-ctx.Done():
				}
			}
			return q.Text, ctx.Err()
		},
		Runner: runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
			return jsonv.Value(args).Field("task").Text(), nil
		}),
	})
	listener := measure.Must(h.Listen(":0"))
	fmt.Println(listener.Addr(), h.OperatorID())
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		h.Close()
	}()
	measure.Check(h.Serve(listener))
}
