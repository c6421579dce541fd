package enginetest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const killSource = `
tool read(name: string) -> string { readonly }
tool write(name: string) -> string
agent helper(name: string) { model "test/model"; tools read, write }
flow f() -> json {
  return each name in ["item1", "item2", "item3", "item4"] limit 2 -> {
    a = read(name: name)
    b = write(name: name) after a
    c = helper(name: name) after a
    d = write(name: name + "_last") after b, c
    yield [a, b, c, d]
  }
}`

// killRules let each call through only if the history has lost nothing, and has counted nothing twice.
const killRules = `
rule write { limit 1 per name; needs read }
rule read { limit 1 per name }
rule helper { limit 1 per name; needs read per name }
rule f { limit 1 }`

// callsOfRun is four items, each with three calls of the flow, two of its agent and three of the agent's model.
const callsOfRun = 4 * 8

var (
	namePattern  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`item\d`) })
	stampPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\w+)=[A-Z2-7]{26}`) })
)

// Kill ends processes with SIGKILL at 100 seeded points, or at 10 under -short. The lanes share their storage, and
// wait out their leases at the same time. Every other one is under rules.
func Kill(t *testing.T, backend Backend, lanes int) {
	kills := 100
	if testing.Short() {
		kills, lanes = 10, 2
	}
	ctx, cancel := context.WithTimeout(t.Context(), 4*patience)
	defer cancel()
	location := backend.Location(t)
	manager, err := backend.Open(ctx, location, durable.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer manager.Close()

	var group sync.WaitGroup
	var runs, settled atomic.Int32
	for number := range lanes {
		l := &lane{manager: manager, random: rand.New(rand.NewPCG(1, uint64(number))), kills: kills / lanes, settled: &settled}
		l.child = child{Location: location, Package: newName(), Source: killSource, Lease: backend.Lease}
		if number%2 == 1 {
			l.Source += killRules
		}
		group.Go(func() {
			for l.kills > 0 && !t.Failed() {
				runs.Add(1)
				if err := l.run(ctx); err != nil {
					t.Errorf("lane %d: %v", number, err)
				}
			}
		})
	}
	group.Wait()
	t.Logf("%d kills in %d runs left %d calls to be settled", kills, runs.Load(), settled.Load())
}

// lane takes runs to their end, one after another.
type lane struct {
	child
	manager durable.Engine
	random  *rand.Rand
	kills   int // that are left
	settled *atomic.Int32

	called   map[string]string // the latest stamp of each call
	finished map[string]string // the stamps that a process has told of or the engine has shown
	result   string
}

func (l *lane) run(ctx context.Context) error {
	l.ID, l.called, l.finished, l.result = newName(), map[string]string{}, map[string]string{}, ""
	for l.result == "" {
		if err := l.runProcess(ctx); err != nil {
			return err
		}
		if err := l.inspect(ctx); err != nil {
			return err
		}
	}
	if len(l.called) != callsOfRun || len(l.finished) != callsOfRun {
		return fmt.Errorf("%d calls were made and %d finished, want %d", len(l.called), len(l.finished), callsOfRun)
	}
	return nil
}

// runProcess kills a child a moment after one of its calls, or now and then while it is starting.
func (l *lane) runProcess(ctx context.Context) (err error) {
	cmd, lines, err := l.start(ctx)
	if err != nil {
		return err
	}
	calls, delay := l.random.IntN(10), time.Duration(l.random.IntN(4000))*time.Microsecond
	kill := func(delay time.Duration) {
		if l.kills > 0 {
			time.Sleep(delay)
			_ = cmd.Process.Kill()
		}
	}
	if calls == 0 {
		kill(20 * delay)
	}
	for lines.Scan() && err == nil {
		kind, text, _ := strings.Cut(lines.Text(), " ")
		if kind == "call" {
			calls--
			if calls == 0 {
				kill(delay)
			}
		}
		err = l.hear(kind, text)
	}
	if err != nil {
		_ = cmd.Process.Kill()
	}
	if cmd.Wait() != nil {
		l.kills--
	}
	return cmp.Or(err, ctx.Err())
}

func (l *lane) hear(kind, text string) error {
	name, _, _ := strings.Cut(text, "=")
	switch {
	case kind == "call" && l.finished[name] != "":
		return fmt.Errorf("%s ran again after it had finished", name)
	case kind == "call" && l.called[name] != "" && strings.HasPrefix(name, "write"):
		return fmt.Errorf("%s took effect twice", name)
	case kind == "call":
		l.called[name] = text
		return nil
	case kind == "result":
		l.result = text
		return l.noteFinished(text)
	case kind == "told":
		return l.noteFinished(text)
	}
	return fmt.Errorf("a child printed: %s %s", kind, text)
}

func (l *lane) noteFinished(text string) error {
	for _, match := range stampPattern().FindAllStringSubmatch(text, -1) {
		stamp, name := match[0], match[1]
		if earlier := l.finished[name]; earlier != "" && earlier != stamp {
			return fmt.Errorf("the result %s was lost, and replaced by %s", earlier, stamp)
		}
		l.finished[name] = stamp
	}
	return nil
}

// inspect compares the stored run with what was told, and settles its interrupted calls as a person would.
func (l *lane) inspect(ctx context.Context) error {
	run, err := l.manager.Inspect(ctx, l.ID)
	if errors.Is(err, durable.ErrNotFound) && len(l.called) == 0 {
		return nil
	} else if err != nil {
		return err
	}
	if l.result != "" && string(run.Result) != l.result {
		return fmt.Errorf("the result was %s, and is stored as %s", l.result, run.Result)
	}
	for _, step := range run.Steps {
		if err := l.noteFinished(string(step.Result)); err != nil {
			return err
		}
	}
	for _, wait := range run.Waiting {
		if wait.Tool != "write" {
			return fmt.Errorf("it asks about a call that is safe to repeat: %s", wait)
		}
		decision := durable.Decision{Action: durable.Repeat}
		if stamp := l.called["write_"+jsonv.Value(wait.Args).Field("name").Text()]; stamp != "" {
			decision = durable.Decision{Action: durable.Succeed, Result: json.RawMessage(jsonv.Text(stamp))}
		}
		if err := l.manager.Decide(ctx, l.ID, wait.ID, decision); err != nil {
			return err
		}
		l.settled.Add(1)
	}
	return nil
}
