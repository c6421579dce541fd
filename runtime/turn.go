package runtime

import "slices"

// This file has writes take turns, where what their rules find could be changed by a write that is still running.
//
// A write holds its session's turn from before it is judged until it ends. A flow or an agent that holds the turn has
// one of its own for the writes within it, which would otherwise wait for their caller.

// turn is a lock for which a call can stop waiting.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

// heldTurns is what a write holds.
type heldTurns struct {
	sessions []*history
	taken    []turn
	inner    turn
}

// takeTurns waits for the call's turn in each of its sessions. The walk is locked on entry and on return.
func (r *ruling) takeTurns() error {
	p := r.call
	if p.entry != nil {
		if err := p.entry.seeTurn(); err != nil {
			return err
		}
	}
	held := &heldTurns{sessions: r.sessions, inner: newTurn()}
	var err error
	for _, session := range r.sessions {
		t := p.turnIn(session)
		if slices.Contains(held.taken, t) {
			continue
		}
		select {
		case t <- struct{}{}:
		default:
			p.walk.whileReserved(p, func() {
				select {
				case t <- struct{}{}:
				case <-p.admitted.Done():
					err = p.admitted.Err()
				}
			})
		}
		if err != nil {
			break
		}
		held.taken = append(held.taken, t)
	}
	r.turns.Store(held)
	return err
}

func (p *Pending) turnIn(session *history) turn {
	for caller := p.caller; caller != nil; caller = caller.caller {
		if caller.ruling == nil {
			continue
		}
		if held := caller.ruling.turns.Load(); held != nil && slices.Contains(held.sessions, session) {
			return held.inner
		}
	}
	return session.turn
}

func (p *Pending) giveUpTurns() {
	if held := p.ruling.turns.Swap(nil); held != nil {
		for _, t := range held.taken {
			<-t
		}
	}
}
