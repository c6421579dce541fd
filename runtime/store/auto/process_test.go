package auto_test

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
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
	if len(os.Args) == 3 && os.Args[1] == "replica" {
		var j job
		if err := errors.Join(json.Unmarshal([]byte(os.Args[2]), &j), j.serve()); err != nil {
			log.Fatal(err)
		}
		return
	}
	m.Run()
}

// calls is within the number of answers that a walk keeps.
const calls = 60

// job is what a replica is to do.
type job struct {
	Location string
	Lease    time.Duration
	Doomed   bool // it is sent SIGKILL, Delay after the second handler that it runs has begun
	Delay    time.Duration
	Padding  int // spaces after each result; enough of them give the walk a journal
}

// serve is a replica. When its input closes, it makes calls 0, 1, 2... on one walk, and prints what it runs and is answered.
func (j job) serve() error {
	ctx := context.Background()
	program, err := compiler.Load("../testdata/bank", compiler.Options{})
	if err != nil {
		return err
	}
	fmt.Println("ready")
	_, _ = io.Copy(io.Discard, os.Stdin)
	s, err := auto.Open(ctx, j.Location)
	if err != nil {
		return err
	}
	defer s.Close()
	runs := 0
	run := runtime.RunnerFunc(func(ctx context.Context, _ runtime.Tool, _ json.RawMessage) (any, error) {
		fmt.Println("ran", runtime.Calling(ctx).ID(), os.Getpid())
		runs++
		if j.Doomed && runs == 2 {
			killSelf(j.Delay)
		}
		return strconv.Itoa(os.Getpid()) + strings.Repeat(" ", j.Padding), nil
	})
	walks := store.NewWalks(s, program.Runtime(), run, store.WalksConfig{Lease: j.Lease})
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
		fmt.Println("answered", i, strings.TrimSpace(result.Text))
	}
	return nil
}

func killSelf(delay time.Duration) {
	self, _ := os.FindProcess(os.Getpid())
	time.AfterFunc(delay, func() { _ = self.Kill() })
	if delay == 0 {
		time.Sleep(time.Minute)
	}
}

type replica struct {
	cmd   *exec.Cmd
	start io.Closer
	lines *bufio.Scanner
}

func newReplica(t *testing.T, j job) replica {
	encoded, _ := json.Marshal(j)
	cmd := exec.CommandContext(t.Context(), os.Args[0], "replica", string(encoded))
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

// follow runs a replica to its end.
func (l *ledger) follow(r replica) error {
	_ = r.start.Close()
	for r.lines.Scan() {
		words := strings.Fields(r.lines.Text())
		l.mu.Lock()
		if words[0] == "ran" {
			l.ran[words[1]] = append(l.ran[words[1]], words[2])
		} else {
			l.answered[words[1]] = append(l.answered[words[1]], words[2])
		}
		l.mu.Unlock()
	}
	return r.cmd.Wait()
}

// audit checks that each call ran at most once and always got the same answer. It returns how many were unknown.
func (l *ledger) audit(t *testing.T) (unknown int) {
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
	t.Run("whole", func(t *testing.T) { testReplicas(t, newLocation, 0) })
	t.Run("journaled", func(t *testing.T) { testReplicas(t, newLocation, 3000) })
}

func testReplicas(t *testing.T, newLocation func(*testing.T) string, padding int) {
	t.Run("racing from the first start", func(t *testing.T) {
		location, l := newLocation(t), newLedger()
		var replicas []replica
		for range 4 {
			replicas = append(replicas, newReplica(t, job{Location: location, Padding: padding}))
		}
		var wg sync.WaitGroup
		for _, r := range replicas {
			wg.Go(func() {
				if err := l.follow(r); err != nil {
					t.Error(err)
				}
			})
		}
		wg.Wait()
		if unknown := l.audit(t); unknown > 0 {
			t.Errorf("%d calls have no known outcome", unknown)
		}
	})

	t.Run("killed while saving", func(t *testing.T) {
		const kills = 12
		location, l := newLocation(t), newLedger()
		for i := range time.Duration(kills) {
			// From inside the handler, through the saving of its result, to the saves of later calls.
			_ = l.follow(newReplica(t, job{location, 200 * time.Millisecond, true, i * i * 15 * time.Microsecond, padding}))
		}
		if err := l.follow(newReplica(t, job{Location: location, Padding: padding})); err != nil {
			t.Fatal(err)
		}
		unknown := l.audit(t)
		t.Logf("%d kills left %d calls unknown", kills, unknown)
		if unknown == 0 || unknown > kills {
			t.Error("a kill should cost only the call in flight, and the first kill is inside one")
		}
	})
}
