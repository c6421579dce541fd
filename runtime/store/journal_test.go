package store_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	goruntime "runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
)

// editor has all that grows in a walk: tallies by key, and calls() of a step, a sub-tree's step and a rule.
const editor = `package p
tool read(path: string, n?: int) -> { path: string } { readonly }
tool write(path: string) { key path }
tool total(n?: int) { readonly }
tree session {
  always read
  always write { require len(calls(read)) > 0 }
  always total(n: sum(calls(read), .args.n ?? 0))
}
tree desk {
  -> tree session()
  rule write {
    needs read since write per path
    require calls(read)[-1].out.path != "locked"
  }
}`

func compile(t testing.TB, source string) *runtime.Program {
	t.Helper()
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program.Runtime()
}

var echo = runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) { return args, nil })

func nthCall(n int) runtime.Request {
	name := [...]string{"read", "write"}[n%2]
	return runtime.Request{ID: fmt.Sprintf("call_%07d", n), Name: name, Args: fmt.Appendf(nil, `{"path":"src/%07d.go"}`, n/2)}
}

func makeCalls(t testing.TB, from, to int, on ...*store.Walks) {
	t.Helper()
	for n := from; n < to; n++ {
		if _, err := on[n%len(on)].Do(t.Context(), "w", nthCall(n)); err != nil {
			t.Fatal(n, err)
		}
	}
}

func create(t testing.TB, walks *store.Walks) *store.Walks {
	t.Helper()
	if err := walks.Create(t.Context(), "w", "desk", nil); err != nil {
		t.Fatal(err)
	}
	return walks
}

// meter counts the bytes that pass to and from a store.
type meter struct {
	store.Store
	read, written atomic.Int64
	beforeGet     func(key string)
}

func (m *meter) Get(ctx context.Context, key string) (store.Entry, error) {
	if m.beforeGet != nil {
		m.beforeGet(key)
	}
	entry, err := m.Store.Get(ctx, key)
	m.read.Add(int64(len(entry.Value)))
	return entry, err
}

func (m *meter) Put(ctx context.Context, key string, value []byte, old store.Version, ttl time.Duration) (store.Version, error) {
	m.written.Add(int64(len(value)))
	return m.Store.Put(ctx, key, value, old, ttl)
}

func keysIn(t *testing.T, s store.Store, prefix string) (keys []string) {
	t.Helper()
	for entry, err := range s.List(t.Context(), prefix) {
		if err != nil {
			t.Fatal(err)
		}
		keys = append(keys, entry.Key)
	}
	return keys
}

func TestACallCostsTheSameInALongWalk(t *testing.T) {
	program := compile(t, editor)
	for _, mode := range []string{"memory", "one replica", "two replicas"} {
		t.Run(mode, func(t *testing.T) {
			m := &meter{Store: store.NewMemory()}
			var s store.Store = m
			if mode == "memory" {
				s = m.Store
			}
			replicas := []*store.Walks{create(t, store.NewWalks(s, program, echo, store.WalksConfig{TTL: time.Hour}))}
			if mode == "two replicas" {
				replicas = append(replicas, store.NewWalks(s, program, echo, store.WalksConfig{TTL: time.Hour}))
			}
			costs := func(from, to int) map[string]int64 {
				var before, after goruntime.MemStats
				goruntime.ReadMemStats(&before)
				for n := from; n < to; n++ {
					makeCalls(t, n, n+1, replicas...)
					if err := replicas[0].View(t.Context(), "w", func(*runtime.Walk) {}); err != nil {
						t.Fatal(err)
					}
				}
				goruntime.ReadMemStats(&after)
				calls := int64(to - from)
				return map[string]int64{
					"bytes read": m.read.Swap(0) / calls, "bytes written": m.written.Swap(0) / calls,
					"allocations": int64(after.Mallocs-before.Mallocs) / calls, "bytes allocated": int64(after.TotalAlloc-before.TotalAlloc) / calls,
				}
			}
			costs(0, 200)
			early, late := costs(200, 700), costs(700, 3500)
			t.Log(early, late)
			for what := range early {
				if late[what] > early[what]*3/2 {
					t.Errorf("the %s for a call rose from %d to %d", what, early[what], late[what])
				}
			}
		})
	}
}

// The replicas lose replies, start afresh and change their program, while a walk in memory gets the same calls.
func TestAJournaledWalkIsTheSameWalk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		programs := []*runtime.Program{compile(t, editor), compile(t, strings.Replace(editor, "tree desk {", "tree desk {\n  -> total as first", 1))}
		run := runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
			switch text := string(args); {
			case strings.Contains(text, "7\"") && tool.Name() == "write":
				return nil, runtime.ErrUnknownOutcome
			case strings.Contains(text, `"n":99`):
				return map[string]string{"path": strings.Repeat("too large to answer twice ", 12_000)}, nil
			}
			return echo(ctx, tool, args)
		})
		r, s := rand.New(rand.NewPCG(3, 4)), &link{Store: store.NewMemory()}
		program := programs[0]
		replica := func() *store.Walks { return store.NewWalks(s, program, run, store.WalksConfig{TTL: time.Hour}) }
		replicas := []*store.Walks{create(t, replica()), replica(), replica()}
		plain, err := program.Start("desk", nil, run)
		if err != nil {
			t.Fatal(err)
		}
		for n := range 1500 {
			if n == 700 {
				program = programs[1]
				replicas = []*store.Walks{replica(), replica(), replica()}
				plain = must(program.Resume(must(plain.MarshalJSON()), run))
			}
			s.loseReplies.Store(r.IntN(10) == 0)
			on := &replicas[r.IntN(len(replicas))]
			switch r.IntN(60) {
			case 0:
				*on = replica()
			case 1:
				time.Sleep(40 * time.Minute)
			case 2:
				plain.Settle("write")
				if err := (*on).Update(t.Context(), "w", func(w *runtime.Walk) { w.Settle("write") }); err != nil {
					t.Fatal(err)
				}
			case 3, 4:
				if got, want := must(must((*on).Load(t.Context(), "w")).MarshalJSON()), must(plain.MarshalJSON()); n != 700 && string(got) != string(want) {
					t.Fatalf("before call %d the stored walk is\n%.3000s, want\n%.3000s", n, got, want)
				}
			}
			request := runtime.Request{ID: fmt.Sprint(n - r.IntN(20)/19*r.IntN(200)), Name: "write", Args: fmt.Appendf(nil, `{"path":"%d"}`, r.IntN(40))}
			if kind := r.IntN(10); kind < 5 {
				request.Name, request.Args = "read", fmt.Appendf(nil, `{"path":"%d","n":%d}`, r.IntN(40), r.IntN(100))
			} else if kind == 5 && n < 700 {
				request.Name, request.Args = "total", nil
			}
			got, want := fmt.Sprint(text((*on).Do(t.Context(), "w", request))), fmt.Sprint(text(plain.Do(t.Context(), request)))
			if got != want {
				t.Fatalf("call %d gave %.200s, want %.200s", n, got, want)
			}
		}
		if len(keysIn(t, s, "journal/")) == 0 {
			t.Error("the walk has no journal")
		}
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func text(result runtime.Result, err error) (string, error) { return result.Text, err }

func TestAJournalLastsAsLongAsItsWalk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const ttl = 10 * time.Minute
		var delay atomic.Int64
		slow := runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
			time.Sleep(time.Duration(delay.Swap(0)))
			return echo(ctx, tool, args)
		})
		s, program := &link{Store: store.NewMemory()}, compile(t, editor)
		fresh := func() *store.Walks { return store.NewWalks(s, program, slow, store.WalksConfig{TTL: ttl}) }
		walks := create(t, fresh())
		makeCalls(t, 0, 200, walks)
		for n := 200; n < 210; n++ {
			time.Sleep(ttl - time.Second)
			must(fresh().Load(t.Context(), "w"))
			makeCalls(t, n, n+1, walks)
		}

		delay.Store(int64(10 * ttl))
		var call sync.WaitGroup
		call.Go(func() { makeCalls(t, 210, 211, walks) })
		time.Sleep(9 * ttl)
		if must(fresh().Load(t.Context(), "w")).Running() == nil {
			t.Error("the long call is not stored as running")
		}
		began := time.Now()
		if err := walks.View(t.Context(), "w", func(*runtime.Walk) {}); err != nil || time.Since(began) > 0 {
			t.Errorf("a view gave %v after %v", err, time.Since(began))
		}
		call.Wait()
		makeCalls(t, 211, 214, fresh())

		time.Sleep(4 * ttl)
		if _, err := walks.Do(t.Context(), "w", nthCall(214)); !errors.Is(err, store.ErrNoWalk) || keysIn(t, s, "") != nil {
			t.Errorf("got %v, and the store has %v", err, keysIn(t, s, ""))
		}
	})
}

func TestAJournalLeavesNothingBehind(t *testing.T) {
	s := &link{Store: store.NewMemory()}
	walks := create(t, store.NewWalks(s, compile(t, editor), echo, store.WalksConfig{}))
	makeCalls(t, 0, 600, walks)
	bases := 0
	for _, key := range keysIn(t, s, "journal/") {
		if strings.HasSuffix(key, "/0") {
			bases++
		}
	}
	if err := walks.Delete(t.Context(), "w"); err != nil || bases != 1 || keysIn(t, s, "") != nil {
		t.Errorf("there were %d bases; deleting gave %v and left %v", bases, err, keysIn(t, s, ""))
	}
	makeCalls(t, 0, 200, create(t, walks))
}

func TestALostSegmentIsAnError(t *testing.T) {
	s, program := &link{Store: store.NewMemory()}, compile(t, editor)
	makeCalls(t, 0, 200, create(t, store.NewWalks(s, program, echo, store.WalksConfig{})))
	keys := keysIn(t, s, "journal/")
	if err := s.Delete(t.Context(), keys[len(keys)-1], store.Any); err != nil {
		t.Fatal(err)
	}
	_, err := store.NewWalks(s, program, echo, store.WalksConfig{}).Do(t.Context(), "w", nthCall(200))
	if err == nil || !strings.Contains(err.Error(), "is missing") {
		t.Errorf("got %v", err)
	}
}

func TestANewReplicaCatchesUpWithABusyOne(t *testing.T) {
	s, program := &link{Store: store.NewMemory()}, compile(t, editor)
	busy := create(t, store.NewWalks(s, program, echo, store.WalksConfig{}))
	makeCalls(t, 0, 200, busy)
	calls, loads := 200, 0
	slow := &meter{Store: s, beforeGet: func(key string) {
		if strings.HasSuffix(key, "/0") && loads < 10 {
			makeCalls(t, calls, calls+2, busy)
			calls, loads = calls+2, loads+1
		}
	}}
	makeCalls(t, 1000, 1002, store.NewWalks(slow, program, echo, store.WalksConfig{}))
	if loads != 1 {
		t.Errorf("it read the whole walk %d times", loads)
	}
}

func TestRacingCallersOfALongWalk(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var runs atomic.Int64
		count := runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
			runs.Add(1)
			time.Sleep(time.Millisecond)
			return echo(ctx, tool, args)
		})
		s, program := &link{Store: store.NewMemory()}, compile(t, editor)
		a, b := create(t, store.NewWalks(s, program, count, store.WalksConfig{})), store.NewWalks(s, program, count, store.WalksConfig{})
		var callers sync.WaitGroup
		for i, on := range []*store.Walks{a, b, a, b} {
			callers.Go(func() {
				for n := range 150 {
					_, err := on.Do(t.Context(), "w", runtime.Request{ID: fmt.Sprint(i, "/", n), Name: "read", Args: fmt.Appendf(nil, `{"path":"%d","n":1}`, n)})
					if err := errors.Join(err, on.View(t.Context(), "w", func(w *runtime.Walk) { w.Offered() })); err != nil {
						t.Error(err)
					}
				}
			})
		}
		callers.Wait()
		if total := must(b.Call(t.Context(), "w", "total", nil)).Text; total != `{"n":600}` || runs.Load() != 601 {
			t.Errorf("%d calls ran, and the walk counts %s", runs.Load(), total)
		}
	})
}
