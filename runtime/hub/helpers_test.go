//go:build unix

package hub_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/client"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/hub/internal/hubtest"
)

func TestMain(m *testing.M) { hubtest.Main(m) }

// fixture is a hub on a port of its own, and a client with its operator's id.
type fixture struct {
	*hub.Hub
	t        *testing.T
	dir      string
	address  string
	operator *client.Client
}

// start serves a program whose tools give back their arguments, unless config has a runner for them.
func start(t *testing.T, source string, config hub.Config) *fixture {
	t.Helper()
	program := must(compiler.Compile("package p\n" + source))
	echo := runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })
	config.Dir = t.TempDir()
	f := &fixture{Hub: hub.New(program.Runtime(), echo, config), t: t, dir: config.Dir}
	listener := must(f.Listen(":0"))
	served := make(chan error)
	go func() { served <- f.Serve(listener) }()
	t.Cleanup(func() {
		f.Close()
		if <-served != nil || f.ActiveAgents() != 0 {
			t.Errorf("the hub did not close cleanly: %d agents are active", f.ActiveAgents())
		}
	})
	f.address = listener.Addr().String()
	f.operator = f.as(f.OperatorID())
	return f
}

func (f *fixture) as(id string) *client.Client {
	c := must(client.New(client.Config{Address: f.address, AgentID: id}))
	f.t.Cleanup(func() { c.Close() })
	return c
}

// idle is the body of an agent that waits for the test to act in its name.
const idle = `command "sh", "-c", "echo $DENDEN_AGENT_ID > id; until [ -e end ]; do sleep 0.02; done; echo ended"`

// become starts an idle agent. It returns a client with that agent's id, and a function that ends the agent.
func (f *fixture) become(name string) (*client.Client, func() string) {
	ended := make(chan string, 1)
	go func() { ended <- send(context.Background(), f.operator, delegate(name, "")) }()
	return f.as(f.read("id")), func() string {
		must(os.Create(filepath.Join(f.dir, "end"))).Close()
		return <-ended
	}
}

// read waits for a command to write a line to a file.
func (f *fixture) read(name string) string {
	f.t.Helper()
	var data []byte
	eventually(f.t, "the file "+name, func() bool {
		data, _ = os.ReadFile(filepath.Join(f.dir, name))
		return strings.HasSuffix(string(data), "\n")
	})
	return strings.TrimSpace(string(data))
}

func (f *fixture) expect(c *client.Client, request, want string) {
	f.t.Helper()
	if got := send(f.t.Context(), c, request); !strings.HasPrefix(got, want) {
		f.t.Errorf("%.200s\n gave %.400s\n want %s", request, got, want)
	}
}

func delegate(to, text string) string {
	return `{"delegate": {"delegateTo": "` + to + `", "task": {"text": "` + text + `"}}}`
}

func parse(text string) *denden.DenDenRequest {
	request := new(denden.DenDenRequest)
	if err := protojson.Unmarshal([]byte(text), request); err != nil {
		panic(err)
	}
	return request
}

// send sums up a response in one line.
func send(ctx context.Context, c *client.Client, request string) string {
	r, err := c.Send(ctx, parse(request))
	switch {
	case err != nil:
		return err.Error()
	case r.Error != nil:
		return r.Status.String() + " " + r.Error.Code + ": " + r.Error.Message
	case r.GetAskUserResult().GetJson() != nil:
		return "JSON " + string(must(json.Marshal(r.GetAskUserResult().GetJson())))
	case r.GetDelegateResult().GetJson() != nil:
		return "JSON " + string(must(json.Marshal(r.GetDelegateResult().GetJson())))
	}
	return "OK " + r.GetAskUserResult().GetText() + r.GetDelegateResult().GetText() + r.GetRememberResult().GetStatus()
}

// repeatQuestion answers each question with its own text.
func repeatQuestion(_ context.Context, q agent.Question) (string, error) { return q.Text, nil }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
