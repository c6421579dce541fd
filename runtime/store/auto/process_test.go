package auto_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
)

func TestMain(m *testing.M) {
	if len(os.Args) == 5 && os.Args[1] == "replica" {
		calls, _ := strconv.Atoi(os.Args[3])
		lease, _ := time.ParseDuration(os.Args[4])
		if err := serve(os.Args[2], calls, lease); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// serve is a replica. When its input closes, it makes calls 0, 1, 2... on one walk, and prints what it runs and is answered.
func serve(location string, calls int, lease time.Duration) error {
	ctx := context.Background()
	program, err := compiler.Load("../testdata/bank", compiler.Options{})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	s, err := auto.Open(ctx, location)
	if err != nil {
		return err
	}
	defer s.Close()
	run := runtime.RunnerFunc(func(ctx context.Context, _ runtime.Tool, _ json.RawMessage) (any, error) {
		fmt.Println("ran", runtime.Calling(ctx).ID(), os.Getpid())
		return strconv.Itoa(os.Getpid()), nil
	})
	walks := store.NewWalks(s, program.Runtime(), run, store.WalksConfig{Lease: lease})
	if err := walks.Create(ctx, "w", "desk", nil); err != nil && !errors.Is(err, store.ErrConflict) {
		return err
	}
	for i := range calls {
		result, err := walks.Do(ctx, "w", runtime.Request{ID: strconv.Itoa(i), Name: "deposit"})
		if callErr, ok := errors.AsType[*runtime.CallError](err); ok && callErr.Outcome == runtime.Unknown {
			result.Text = "unknown"
		} else if err != nil {
			return err
		}
		fmt.Println("answered", i, result.Text)
	}
	return nil
}

type replica struct {
	cmd   *exec.Cmd
	start io.Closer
	lines *bufio.Scanner
}

func newReplica(t *testing.T, location string, calls int, lease time.Duration) replica {
	cmd := exec.CommandContext(t.Context(), os.Args[0], "replica", location, strconv.Itoa(calls), lease.String())
	cmd.Stderr = os.Stderr
	in, inErr := cmd.StdinPipe()
	out, outErr := cmd.StdoutPipe()
	if err := errors.Join(inErr, outErr, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	r := replica{cmd, in, bufio.NewScanner(out)}
	r.lines.Scan() // ready
	return r
}

// ledger is what all the replicas have printed, by call id.
type ledger struct {
	mu            sync.Mutex
	ran, answered map[string][]string
}

func newLedger() *ledger {
	return &ledger{ran: map[string][]string{}, answered: map[string][]string{}}
}

// follow runs a replica to its end, and calls onRun as its handler runs.
func (l *ledger) follow(r replica, onRun func()) error {
	_ = r.start.Close()
	for r.lines.Scan() {
		words := strings.Fields(r.lines.Text())
		l.mu.Lock()
		if words[0] == "ran" {
			l.ran[words[1]] = append(l.ran[words[1]], words[2])
			onRun()
		} else {
			l.answered[words[1]] = append(l.answered[words[1]], words[2])
		}
		l.mu.Unlock()
	}
	return r.cmd.Wait()
}

// audit checks that each call ran at most once and always got the same answer. It returns how many were unknown.
func (l *ledger) audit(t *testing.T, calls int) (unknown int) {
	for i := range calls {
		ran, answers := l.ran[strconv.Itoa(i)], slices.Compact(l.answered[strconv.Itoa(i)])
		if len(ran) <= 1 && slices.Equal(answers, []string{"unknown"}) {
			unknown++
		} else if len(ran) != 1 || !slices.Equal(answers, ran) {
			t.Errorf("call %d was run by processes %q, and answered with %q", i, ran, answers)
		}
	}
	return unknown
}

func TestProcessesOnSQLite(t *testing.T) {
	testProcesses(t, func(t *testing.T) string { return filepath.Join(t.TempDir(), "walks.db") })
}

func testProcesses(t *testing.T, newLocation func(*testing.T) string) {
	const calls = 60 // a walk keeps the answers to this many

	t.Run("racing from the first start", func(t *testing.T) {
		location, l := newLocation(t), newLedger()
		var replicas []replica
		for range 4 {
			replicas = append(replicas, newReplica(t, location, calls, time.Minute))
		}
		var wg sync.WaitGroup
		for _, r := range replicas {
			wg.Go(func() {
				if err := l.follow(r, func() {}); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if unknown := l.audit(t, calls); unknown > 0 {
			t.Errorf("%d calls have no known outcome", unknown)
		}
	})

	t.Run("killed while saving", func(t *testing.T) {
		const kills, lease = 12, 100 * time.Millisecond
		location, l := newLocation(t), newLedger()
		random := rand.New(rand.NewPCG(5, 6))
		for range kills {
			r, runs, delay := newReplica(t, location, calls, lease), 0, time.Duration(random.IntN(1500))*time.Microsecond
			_ = l.follow(r, func() {
				if runs++; runs == 2 {
					time.Sleep(delay)
					_ = r.cmd.Process.Kill()
				}
			})
		}
		if err := l.follow(newReplica(t, location, calls, time.Minute), func() {}); err != nil {
			t.Fatal(err)
		}
		unknown := l.audit(t, calls)
		t.Logf("%d kills left %d calls unknown", kills, unknown)
		if unknown > kills {
			t.Error("a kill cost more than the one call in flight")
		}
	})
}
