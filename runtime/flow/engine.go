package flow

import "time"

// Now returns the time by the executor's clock, for an engine to give its machine.
func (x *Executor) Now() time.Time { return x.now() }

// Observer returns what tells the executor's observers of an event, or nil if it has none.
func (x *Executor) Observer() func(Event) { return x.withObservers(nil) }
