package runtime

import (
	"fmt"
	"math"
	"sync"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// replica is one process's copy of the session of a durable run. It changes only by reading the run's log, so every
// copy goes through the same states. File session_log.go has the calls that are judged by it.
type replica struct {
	program *Program
	history *history
	barred  barList

	// mu is held to read the log, and from a call's last pass over its rules until its verdict is stored. So the
	// calls of one process never void each other's verdicts.
	mu    sync.Mutex
	seen  int
	calls map[string]*storedCall
	turns map[string]storedTurn
}

// storedCall is what the log has said of one call.
type storedCall struct {
	verdict lent.Change
	end     *lent.Change
	running *Pending      // as the history has it, until it ends
	inner   []lent.Change // of the calls within it that no replay makes again
}

type storedTurn struct {
	held  bool
	takes int
}

// runTurn is the turn of the writes that are within no other write that holds one.
const runTurn = "/"

func (lender) NewReplica(p *Program) any {
	r := &replica{program: p, history: newHistory(), calls: map[string]*storedCall{}, turns: map[string]storedTurn{}}
	r.history.turn = make(turn, math.MaxInt32) // nobody waits here, since the turns are in the log
	return r
}

// catchUp needs the lock.
func (r *replica) catchUp(log lent.SessionLog) error {
	changes, err := log.Read(r.seen)
	if err != nil {
		return err
	}
	for _, change := range changes {
		call := r.calls[change.Call]
		if (call != nil && call.running != nil) != (change.Kind == lent.Ended) {
			return fmt.Errorf("the run's record of the call %q is damaged", change.Call)
		}
		r.apply(call, change)
		r.seen++
	}
	return nil
}

func (r *replica) apply(call *storedCall, change lent.Change) {
	if change.Kind == lent.Ended {
		call.end = &change
		if Outcome(change.Outcome) == Unknown && call.verdict.Bars {
			r.barred.add(call.running.barEntries()...)
		}
	} else {
		call = &storedCall{verdict: change}
		r.calls[change.Call] = call
	}
	call.running = r.program.reenact(change, call.running, []*history{r.history})
	if name := call.verdict.Turn; name != "" {
		r.turns[name] = storedTurn{held: call.running != nil, takes: r.turns[name].takes + 1}
	}
	outer := call
	for outer != nil && outer.verdict.Once {
		outer = r.calls[outer.verdict.Within]
	}
	if outer != nil && outer != call {
		outer.inner = append(outer.inner, change)
	}
}

// turnWithin returns the turn that the writes within a call take. It needs the lock.
func (r *replica) turnWithin(name string) string {
	for call := r.calls[name]; call != nil; call = r.calls[call.verdict.Within] {
		if call.verdict.Turn != "" {
			return call.verdict.Call
		}
	}
	return runTurn
}

// reenact records a stored change in histories, as the gate would have. For a call that is admitted it returns what
// to give it as running when the call ends.
func (p *Program) reenact(change lent.Change, running *Pending, histories []*history) (admitted *Pending) {
	for _, h := range histories {
		h.mu.Lock()
		for _, tool := range change.Reveals {
			h.reveal(tool)
		}
		h.mu.Unlock()
	}
	switch change.Kind {
	case lent.Admitted:
		admitted = p.standIn(change, histories)
		admitted.ruling.lock()
		admitted.ruling.recordAttempt()
		admitted.ruling.unlock()
	case lent.Ended:
		if change.Out == nil { // a rule that reads it now must fail, and not take it for null
			running.tool = toolNamed(running.tool.Name())
		}
		running.ruling.recordEnd(Outcome(change.Outcome), jsonv.Value(change.Out), nil)
	case lent.Refused:
	}
	return admitted
}

// standIn returns a call that is only for recording.
func (p *Program) standIn(verdict lent.Change, histories []*history) *Pending {
	tool, ok := p.Tool(verdict.Tool)
	if !ok || tool.Name() != verdict.Tool {
		tool = toolNamed(verdict.Tool)
	}
	call := &Pending{walk: &Walk{}, tool: tool, node: &table.Node{}}
	call.watched.Store(true) // the calls within it are in the log too
	call.ruling = &ruling{call: call, histories: histories}
	call.ruling.scope.Memory = call.ruling
	call.takeArgs(verdict)
	return call
}

// toolNamed returns a tool of which nothing else is known. Its calls count for every key.
func toolNamed(name string) Tool {
	return (&Program{Tools: []table.Tool{{Name: name, Params: &table.Type{Kind: table.Record}}}}).tool(0)
}

// takeArgs gives a call that has a ruling the arguments of its stored verdict, and their keys.
func (p *Pending) takeArgs(verdict lent.Change) {
	p.args, p.sent = jsonv.Value(verdict.Args), jsonv.Value(verdict.Args)
	args, _, err := check.Call(p.tool.row(), verdict.Args, nil, nil)
	if err == nil {
		p.args = args
		err = p.ruling.evaluateKeys("")
	}
	if err != nil {
		p.ruling.keys = nil // the program has changed since, and the call counts for every key
	}
}
