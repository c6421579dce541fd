package enginetest

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
)

const childVariable = "DENDRON_ENGINETEST_CHILD"

// child is what a child process is to do: run the flow f, and print what happens.
type child struct {
	Location, Package, ID, Source string
	Lease                         time.Duration
	HangIn                        string // a tool; if there is none, the child has the handlers of the kill test
}

// Main is the TestMain of an engine's tests, whose binary is also the process that gets killed.
func Main(m *testing.M, backend Backend) {
	orders := os.Getenv(childVariable)
	if orders == "" {
		os.Exit(m.Run())
	}
	var c child
	err := json.Unmarshal([]byte(orders), &c)
	if err == nil {
		err = c.run(backend)
	}
	if err != nil && !errors.As(err, new(*durable.Paused)) {
		fmt.Println("error", err)
	}
}

func (c child) run(backend Backend) error {
	program, err := compiler.Compile("package " + c.Package + toolbox + c.Source)
	if err != nil {
		return err
	}
	config := durable.Config{Program: program.Runtime(), Lease: c.Lease}
	if c.HangIn != "" {
		f := &fixture{handlers: map[string]handler{c.HangIn: func(context.Context, jsonv.Value) (any, error) {
			fmt.Println("hanging")
			time.Sleep(patience)
			return nil, errors.New("nobody killed the process")
		}}}
		config.Handlers, config.Options = f, []flow.Option{flow.WithAgents(agent.WithModel(modelFunc(f.followScript)))}
	} else {
		config.Handlers = runtime.RunnerFunc(stampTool)
		config.Options = []flow.Option{flow.WithAgents(agent.WithModel(modelFunc(stampModel))), flow.WithObserver(acknowledge)}
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	engine, err := backend.Open(ctx, c.Location, config)
	if err != nil {
		return err
	}
	defer engine.Close()
	if backend.NeedsWorker {
		go func() { _ = engine.Work(ctx) }() // without it the run times out
	}
	result, err := engine.Run(ctx, c.ID, "f", nil)
	if err == nil {
		fmt.Println("result", string(result))
	}
	return err
}

// stamp returns a text that no other call gives, even of the same name. Printing it is the call's effect.
func stamp(name string) string {
	stamped := name + "=" + rand.Text()
	fmt.Println("call", stamped)
	time.Sleep(time.Millisecond)
	return stamped
}

func stampTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	return stamp(tool.Name() + "_" + jsonv.Value(args).Field("name").Text()), nil
}

func stampModel(messages []model.Message) (reply model.Message) {
	name, turn := namePattern().FindString(messages[0].Text), len(messages)/2
	if tools := []string{"read", "write"}; turn < len(tools) {
		reply = calling(tools[turn], fmt.Sprintf(`{"name":"%s_agent"}`, name))
	}
	reply.Text = stamp(fmt.Sprint("model_", name, "_", turn)) + "," + resultsIn(messages)
	return reply
}

func acknowledge(event flow.Event) {
	if event.Type == flow.NodeComplete {
		fmt.Println("told", event.Result)
	}
}

// start returns the child's process and its lines.
func (c child) start(ctx context.Context) (*exec.Cmd, *bufio.Scanner, error) {
	orders, err := json.Marshal(c)
	if err != nil {
		return nil, nil, err
	}
	cmd := exec.CommandContext(ctx, os.Args[0])
	cmd.Env, cmd.Stderr = append(os.Environ(), childVariable+"="+string(orders)), os.Stderr
	out, err := cmd.StdoutPipe()
	if err != nil {
		return nil, nil, err
	}
	return cmd, bufio.NewScanner(out), cmd.Start()
}

// killDuring runs the flow f in a child process, and kills that once it has begun to call a tool.
func (f *fixture) killDuring(tool, source string) {
	f.Helper()
	c := child{Location: f.location, Package: f.id, ID: f.id, Source: source, Lease: 4 * f.backend.Lease, HangIn: tool}
	cmd, lines, err := c.start(f.ctx)
	f.check(err)
	lines.Scan()
	_ = cmd.Process.Kill()
	_ = cmd.Wait()
	// Anything else would also be an engine's log on standard output.
	if lines.Text() != "hanging" {
		f.Fatalf("the child printed %q", lines.Text())
	}
}
