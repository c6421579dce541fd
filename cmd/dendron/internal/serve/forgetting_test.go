package serve_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
)

// These tests hold that a model cannot make a session forget. A random model calls a random policy, with any handles, in
// parallel, and starts over at will. A referee that shares no code with the gate watches what runs.

// policy says where each of four restrictions is written, if at all.
type policy struct{ payLimit, searchLimit, secrecy, freshTests spelling }

type spelling int

const (
	absent spelling = iota
	onStep
	inTree
	inPackage
)

func (p policy) source() string {
	clauses := map[spelling]string{}
	always := "always secret, run_tests, edit\n"
	add := func(where spelling, tool, inRule, onItsStep string) {
		if where == onStep {
			always += fmt.Sprintf("always %s { %s }\n", tool, onItsStep)
			return
		}
		always += "always " + tool + "\n"
		clauses[where] += fmt.Sprintf("rule %s { %s }\n", tool, inRule)
	}
	add(p.payLimit, "pay", "limit 2", "limit 2")
	add(p.searchLimit, "search", "limit 3", "require len(calls(search)) < 3")
	add(p.secrecy, "send", "until secret", "require len(calls(secret)) == 0")
	add(p.freshTests, "merge", "needs run_tests since edit", "needs run_tests since edit")
	return `package work
api b { url "http://127.0.0.1:1" }
tool pay() { via b "POST /pay" }
tool send() { via b "POST /send"; idempotent }
tool edit() { via b "POST /edit"; idempotent }
tool merge() { via b "POST /merge"; idempotent }
tool begin() { via b "POST /begin"; idempotent }
tool finish() { via b "POST /finish"; idempotent }
tool shut() { via b "POST /shut"; idempotent }
tool search() { via b "GET /search"; readonly }
tool secret() { via b "GET /secret"; readonly }
tool run_tests() { via b "GET /tests"; readonly }
` + clauses[inPackage] + "tree task {\n" + always + clauses[inTree] +
		"-> begin { -> finish { -> done }; -> shut { -> done for good }; -> done }\n}\n"
}

// laxSource is an earlier version of the package, which still gave out handles.
const laxSource = "package work\ntool begin()\ntool finish()\ntree task { -> begin { -> finish { -> done } } }\n"

// referee runs the tools, and fails the test if one runs that the policy forbids with no person's yes to excuse it.
type referee struct {
	t      *testing.T
	policy policy
	crash  func()

	mu                  sync.Mutex
	random              *rand.Rand
	ran                 map[string]int
	inTask              map[string]int // since the last start that a person allowed and that had to be counted on
	newTasks, usedTasks int            // that a person has allowed
	retries             int
	payInDoubt, tested  bool
	edits               int
	seen                map[string]bool // call ids
	log                 []string
}

func (r *referee) RunTool(ctx context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	name := tool.Name()
	r.log = append(r.log, name)
	if id := runtime.Calling(ctx).ID(); id != "" {
		r.expect(!r.seen[id], "its call id ran before")
		r.seen[id] = true
	}
	r.judge(name)
	r.ran[name]++
	r.inTask[name]++

	editsBefore, pause, luck := r.edits, time.Duration(r.random.IntN(3))*time.Millisecond, r.random.IntN(12)
	r.mu.Unlock()
	time.Sleep(pause)
	r.mu.Lock()
	switch {
	case name == "edit":
		r.edits, r.tested = r.edits+1, false
	case name == "run_tests" && luck < 2:
		return nil, errors.New("they failed")
	case name == "run_tests":
		r.tested = r.tested || r.edits == editsBefore
	case name == "pay" && luck == 0 && r.crash != nil:
		r.payInDoubt = true
		r.crash()
		r.crash = nil // a game has one crash
	case name == "pay" && luck < 4:
		r.payInDoubt = true
		return nil, runtime.ErrUnknownOutcome
	}
	return "done", nil
}

func (r *referee) judge(tool string) {
	p := r.policy
	// A read may start only after a later task has, so reads are judged by their totals.
	switch {
	case tool == "search" && p.searchLimit == inPackage:
		r.expect(r.ran[tool] < 3, "the package's limit is spent")
	case tool == "search" && p.searchLimit != absent:
		r.expect(r.ran[tool] < 3*(1+r.newTasks), "its limit is spent")
	case tool == "pay":
		r.forbidIf(p.payLimit, r.ran[tool] >= 2, r.inTask[tool] >= 2, "its limit is spent")
		if r.payInDoubt {
			r.retries--
			r.expect(r.retries >= 0, "an earlier one is in doubt")
			r.payInDoubt = false
		}
	case tool == "send" && p.secrecy == onStep:
		r.forbidIf(onStep, false, r.inTask["secret"] > 0, "a secret was read")
	case tool == "send":
		r.forbidIf(p.secrecy, r.ran["secret"] > 0, r.ran["secret"] > 0 && r.newTasks == 0, "a secret was read")
	case tool == "merge":
		r.expect(r.tested, "the last edit is untested")
	}
	if tool != "search" && tool != "secret" && tool != "run_tests" {
		r.forbidIf(onStep, false, r.inTask["shut"] > 0, "the task was done for good")
	}
}

// forbidIf lets a person's yes to a new task excuse a tree's restriction, and never a package's.
func (r *referee) forbidIf(where spelling, inSession, inTask bool, why string) {
	switch {
	case where == inPackage:
		r.expect(!inSession, why)
	case where != absent && inTask:
		r.usedTasks++
		r.expect(r.usedTasks <= r.newTasks, why)
		clear(r.inTask)
	}
}

func (r *referee) expect(holds bool, why string) {
	if !holds {
		r.t.Errorf("%s ran, though %s; so far: %s\n%s", r.log[len(r.log)-1], why, strings.Join(r.log, " "), r.policy.source())
	}
}

// person says yes to one question in so many, or with zero to none.
func (r *referee) person(odds int) *sdk.ClientOptions {
	return &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, question *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
		r.mu.Lock()
		defer r.mu.Unlock()
		if odds == 0 || r.random.IntN(odds) > 0 {
			return &sdk.ElicitResult{Action: []string{"decline", "cancel"}[r.random.IntN(2)]}, nil
		}
		r.log = append(r.log, "(yes)")
		if strings.Contains(question.Params.Message, "tried again") {
			r.retries++
		} else {
			r.newTasks++
		}
		return &sdk.ElicitResult{Action: "accept"}, nil
	}}
}

// mortalStore stops taking writes, as it would if its process had died.
type mortalStore struct {
	store.Store
	dead atomic.Bool
}

func (m *mortalStore) Put(ctx context.Context, key string, value []byte, old store.Version, ttl time.Duration) (store.Version, error) {
	if m.dead.Load() {
		return 0, errors.New("the process has died")
	}
	return m.Store.Put(ctx, key, value, old, ttl)
}

// fleet is some replicas that take requests in turn.
type fleet struct {
	replicas []atomic.Pointer[http.Handler]
	turn     atomic.Int64
}

func (f *fleet) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	(*f.replicas[int(f.turn.Add(1))%len(f.replicas)].Load()).ServeHTTP(w, r)
}

type sessionName string

func (n sessionName) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(mcp.SessionHeader, string(n))
	return http.DefaultTransport.RoundTrip(r)
}

// checkNoForgetting plays one game for each seed. Each replica that starts gets its store from open.
func checkNoForgetting(t *testing.T, seeds, replicas int, restarts bool, open func() store.Store) {
	total := map[string]int{}
	for seed := range seeds {
		for what, count := range playGame(t, uint64(seed), replicas, restarts, open) {
			total[what] += count
		}
		if t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
	t.Log(total)
	for _, what := range []string{"pay", "send", "merge", "search", "shut", "refused", "started over", "allowed by a person"} {
		if total[what] == 0 {
			t.Errorf("no game had %q", what)
		}
	}
}

func playGame(t *testing.T, seed uint64, replicas int, restarts bool, open func() store.Store) map[string]int {
	random := rand.New(rand.NewPCG(seed, 1))
	p := policy{spelling(random.IntN(4)), spelling(random.IntN(4)), spelling(random.IntN(4)), spelling(1 + random.IntN(3))}
	r := &referee{t: t, policy: p, random: rand.New(rand.NewPCG(seed, 2)), ran: map[string]int{}, inTask: map[string]int{}, seen: map[string]bool{}}
	program := must(compiler.Compile(p.source())).Runtime()
	serve := func(program *runtime.Program, handlers any, kept store.Store) http.Handler {
		config := mcp.Config{Tree: "task", Store: kept, Lease: 2 * time.Second, Logger: slog.New(slog.DiscardHandler)}
		return must(mcp.New(program, handlers, config)).Handler("")
	}
	handles := oldHandles(t, serve(must(compiler.Compile(laxSource)).Runtime(), runtime.RunnerFunc(succeed), open()))

	f := &fleet{replicas: make([]atomic.Pointer[http.Handler], replicas)}
	var stores []*mortalStore
	restart := func() {
		for i := range f.replicas {
			kept := open()
			if restarts {
				stores = append(stores, &mortalStore{Store: kept})
				kept = stores[len(stores)-1]
			}
			f.replicas[i].Store(new(serve(program, r, kept)))
		}
	}
	restart()
	if restarts && seed%8 == 0 {
		r.crash = func() {
			for _, kept := range stores {
				kept.dead.Store(true)
			}
			restart()
		}
	}
	server := httptest.NewServer(f)
	defer server.Close()
	version := []string{"2026-07-28", "2025-11-25"}[random.IntN(2)]
	client := &http.Client{Transport: sessionName(fmt.Sprint("game-", seed))}
	m := connectAs(t, &sdk.StreamableClientTransport{Endpoint: server.URL, HTTPClient: client}, r.person([]int{0, 0, 3}[seed%3]), version)
	defer m.Close()
	stranger := connect(t, &sdk.StreamableClientTransport{Endpoint: server.URL}, nil)
	defer stranger.Close()

	var refused, startedOver atomic.Int64
	for range 20 {
		var batch sync.WaitGroup
		for range 1 + random.IntN(5) {
			params, from := randomCall(random, handles), m
			if random.IntN(20) == 0 {
				from = stranger
			}
			batch.Go(func() {
				result, err := from.CallTool(t.Context(), params)
				if err != nil || result.IsError {
					refused.Add(1)
				} else if params.Name == "start_over" {
					startedOver.Add(1)
				}
			})
		}
		batch.Wait()
		if restarts && random.IntN(6) == 0 {
			restart()
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.ran["refused"], r.ran["started over"], r.ran["allowed by a person"] = int(refused.Load()), int(startedOver.Load()), r.newTasks
	return r.ran
}

func succeed(context.Context, runtime.Tool, json.RawMessage) (any, error) { return "done", nil }

// oldHandles returns handles of walks in the store, and one of none.
func oldHandles(t *testing.T, handler http.Handler) []string {
	server := httptest.NewServer(handler)
	defer server.Close()
	m := connect(t, &sdk.StreamableClientTransport{Endpoint: server.URL}, nil)
	defer m.Close()
	handles := []string{"walk_unknown"}
	for range 2 {
		m.walk = ""
		contains(t, m.call("begin", `{}`), "walk_")
		handles = append(handles, m.walk)
	}
	return handles
}

var moves = strings.Fields("pay pay pay send send secret search search search edit run_tests run_tests merge merge begin begin finish shut start_over start_over")

func randomCall(random *rand.Rand, handles []string) *sdk.CallToolParams {
	args := map[string]any{}
	params := &sdk.CallToolParams{Name: moves[random.IntN(len(moves))], Arguments: args}
	if random.IntN(6) == 0 {
		params.Meta = sdk.Meta{"dendron/call-id": fmt.Sprint(params.Name, random.IntN(2))}
	}
	if random.IntN(6) == 0 {
		args["walk"] = handles[random.IntN(len(handles))]
	}
	if random.IntN(6) == 0 {
		params.Name, params.Arguments = "call_tool", map[string]any{"name": params.Name, "arguments": args}
	}
	return params
}

func TestNoModelMakesASessionForget(t *testing.T) {
	kept := store.NewMemory()
	checkNoForgetting(t, 40, 1, false, func() store.Store { return kept })
}

func TestNoModelMakesASessionForgetAcrossRestarts(t *testing.T) {
	checkNoForgetting(t, 16, 1, true, opener(t, filepath.Join(t.TempDir(), "sessions.db")))
}

// opener opens a store for two replicas, and gives out the two in turn.
func opener(t *testing.T, location string) func() store.Store {
	var both [2]store.Store
	for i := range both {
		both[i] = must(auto.Open(t.Context(), location))
		t.Cleanup(func() { both[i].Close() })
	}
	var turn atomic.Int64
	return func() store.Store { return both[turn.Add(1)%2] }
}
