// Command gateway measures `dendron serve` against FastMCP's proxy and a bare pass-through on the Go SDK.
// Each is a process of its own, with the same client before it and the same server behind it.
package main

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/bench/internal/measure"
)

var ctx = context.Background()

// The tree checks each result's type and evaluates a condition on it.
const source = `package bench

server upstream { command %q, "upstream" }

tool lookup(id: string) -> { id: string, status: string, total: float } { via upstream; readonly }

tree orders {
  -> lookup {
    when out.status == "delivered" -> goto lookup
    -> done
  }
}
`

func main() {
	switch {
	case len(os.Args) == 2 && os.Args[1] == "upstream":
		upstream()
	case len(os.Args) == 3 && os.Args[1] == "pass-through":
		passThrough(os.Args[2])
	default:
		measure.Main(func(r *measure.Report) {
			dir := measure.TempDir()
			measure.WriteFile(filepath.Join(dir, "bench.dendron"), fmt.Sprintf(source, self()))
			// On standard input and output all calls are in one session, where steps that move the walk take turns.
			throughput(r, "steps over standard input and output", false, dir)
			throughput(r, "reads over standard input and output", false, dir, "--no-tree", "--expose", "fixed")
			throughput(r, "steps over HTTP", true, dir)
			openWalks(r, dir)
			startUp(r)
		})
	}
}

func gateway(port string, args ...string) *exec.Cmd {
	if port != "0" {
		args = append(args, "--http", ":"+port)
	}
	return exec.Command(measure.Dendron(), append([]string{"serve"}, args...)...)
}

func throughput(r *measure.Report, what string, overHTTP bool, args ...string) {
	contenders := []func(port string) *exec.Cmd{
		func(port string) *exec.Cmd { return gateway(port, args...) },
		func(port string) *exec.Cmd { return exec.Command(self(), "pass-through", port) },
		func(port string) *exec.Cmd {
			return exec.Command(measure.Python("gateway"), measure.Root("bench", "gateway", "fastmcp_peer.py"), port, self(), "upstream")
		},
	}
	var sessions []*mcp.ClientSession
	for _, contender := range contenders {
		session, stop := start(contender, overHTTP)
		defer stop()
		sessions = append(sessions, session)
		rate(session, 1)
	}
	for _, clients := range []int{1, 16} {
		var rates [3][]measure.Quantity
		for range 11 {
			for i, session := range sessions {
				rates[i] = append(rates[i], rate(session, clients))
			}
		}
		name := fmt.Sprintf("%s, %d at a time", what, clients)
		r.Compare(name, measure.Median(rates[0]), "FastMCP's proxy", measure.Median(rates[2]), 5)
		r.Compare(name, measure.Median(rates[0]), "bare pass-through, Go SDK", measure.Median(rates[1]), 0.9)
	}
}

func start(contender func(port string) *exec.Cmd, overHTTP bool) (session *mcp.ClientSession, stop func()) {
	if !overHTTP {
		session = connect(&mcp.CommandTransport{Command: contender("0")})
		return session, func() { session.Close() }
	}
	free := measure.Must(net.Listen("tcp", "127.0.0.1:0"))
	address := free.Addr().(*net.TCPAddr)
	measure.Check(free.Close())
	cmd := contender(strconv.Itoa(address.Port))
	measure.Check(cmd.Start())
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address.String()); err == nil {
			conn.Close()
			break
		}
	}
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 32}}
	session = connect(&mcp.StreamableClientTransport{Endpoint: "http://" + address.String() + "/mcp", HTTPClient: client})
	return session, func() {
		session.Close()
		client.CloseIdleConnections()
		measure.Check(cmd.Process.Signal(os.Interrupt))
		_ = cmd.Wait() // the peers die of the signal
	}
}

func connect(transport mcp.Transport) *mcp.ClientSession {
	return measure.Must(mcp.NewClient(&mcp.Implementation{Name: "bench"}, nil).Connect(ctx, transport, nil))
}

// lookup makes one call, and keeps in args the handle that it gets, if any.
func lookup(session *mcp.ClientSession, args map[string]any) {
	result := measure.Must(session.CallTool(ctx, &mcp.CallToolParams{Name: "lookup", Arguments: args}))
	if text := result.Content[0].(*mcp.TextContent).Text; result.IsError || !strings.Contains(text, "delivered") {
		measure.Check(fmt.Errorf("the call failed: %s", text))
	}
	if handle := result.Meta["dendron/walk"]; handle != nil {
		args["walk"] = handle
	}
}

// rate has some conversations call for a moment. One that has a handle begins anew after ten calls.
func rate(session *mcp.ClientSession, conversations int) measure.Quantity {
	var running sync.WaitGroup
	counts, began := make(chan int, conversations), time.Now()
	for range conversations {
		running.Go(func() {
			n := 0
			for args := map[string]any{"id": "ORD-1"}; time.Since(began) < 300*time.Millisecond; n++ {
				if n%10 == 0 {
					delete(args, "walk")
				}
				lookup(session, args)
			}
			counts <- n
		})
	}
	running.Wait()
	total := 0
	for range conversations {
		total += <-counts
	}
	return measure.PerSecond(float64(total) / time.Since(began).Seconds())
}

func openWalks(r *measure.Report, dir string) {
	const name = "10,000 open walks: the whole process's peak memory"
	var cmd *exec.Cmd
	session, stop := start(func(port string) *exec.Cmd {
		cmd = gateway(port, dir)
		return cmd
	}, true)
	defer stop()
	walks := make([]map[string]any, 10_000)
	for i := range walks {
		walks[i] = map[string]any{"id": "ORD-1"}
		lookup(session, walks[i])
	}
	for _, args := range walks {
		lookup(session, args) // it would fail if the walk had been dropped
	}
	peak, ok := memoryOf(cmd, "VmHWM")
	if !ok {
		r.Skip(name, "it is read from Linux's /proc")
		return
	}
	r.AtMost(name, peak, measure.Bytes(100e6))
	code, _ := memoryOf(cmd, "RssFile")
	r.Note("the part of that which is the command's own file", code)
}

func memoryOf(cmd *exec.Cmd, field string) (measure.Quantity, bool) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
	_, rest, ok := strings.Cut(string(status), field+":")
	if !ok {
		return measure.Quantity{}, false
	}
	return measure.Bytes(1024 * measure.Must(strconv.ParseFloat(strings.Fields(rest)[0], 64))), true
}

func startUp(r *measure.Report) {
	for _, tools := range []int{1000, 10_000} {
		dir := measure.TempDir()
		catalog := measure.NewCatalog(tools)
		measure.WriteFile(filepath.Join(dir, "catalog.dendron"), catalog.Source("catalog"))
		var listed, found []measure.Quantity
		for range 3 {
			cmd, began := exec.Command(measure.Dendron(), "serve", dir), time.Now()
			session := connect(&mcp.CommandTransport{Command: cmd})
			measure.Must(session.ListTools(ctx, nil))
			listed = append(listed, measure.Duration(time.Since(began)))
			measure.Must(session.CallTool(ctx, &mcp.CallToolParams{Name: "find_tools", Arguments: map[string]any{"query": catalog[0].Description}}))
			found = append(found, measure.Duration(time.Since(began)))
			session.Close()
		}
		r.Note(fmt.Sprintf("from the sources of %d tools to the first list", tools), measure.Median(listed))
		r.Note(fmt.Sprintf("from the sources of %d tools to the first search", tools), measure.Median(found))
	}
}
