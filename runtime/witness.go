package runtime

import (
	"context"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// witness hears of the calls that rules judge and of those that they make, in every walk that its context reaches.
// Unlike an observer it gets their values, which an audit log needs if it is to be replayed.
type witness = func(event Event, within string, args, out jsonv.Value)

type witnessKey struct{}

func (lender) WithWitness(ctx context.Context, tell witness) context.Context {
	return context.WithValue(ctx, witnessKey{}, tell)
}

// tellWitness reports how a call under rules has ended, or how one of its fetches has.
func (p *Pending) tellWitness(event Event, args, out jsonv.Value) {
	tell, _ := p.admitted.Value(witnessKey{}).(witness)
	if tell == nil {
		return
	}
	within := ""
	if p.caller != nil {
		within = p.caller.tool.Name()
	}
	tell(event, within, args, out)
}
