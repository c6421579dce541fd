package runtime

import (
	"hash/fnv"
	"slices"
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file keeps a pin from acting on a record that the model did not mean.
//
// A model that looks up A and then B may mean either when it cancels. So for each pin whose value can be replaced,
// a walk counts the values that calls have brought up, and for each step how many of them it has run with. Once a
// value has been passed over, the step's calls must name the argument, and the check of pins does the rest.

// pinValues is what a walk knows of the values that have come up for one pin.
type pinValues struct {
	Latest  uint64 `json:"latest,string"` // a hash, since the value may be large
	Changes int    `json:"changes,omitempty"`
}

func hashOf(value jsonv.Value) uint64 {
	h := fnv.New64a()
	h.Write([]byte(value))
	return h.Sum64()
}

// evaluatePins gives the values of a step's pins. It does not quote a failure that could show a parameter.
func evaluatePins(pins []table.Pin, scope *table.Scope) ([]jsonv.Member, error) {
	members := make([]jsonv.Member, 0, len(pins))
	for i := range pins {
		var err error
		members, err = table.AppendPins(members, pins[i:i+1], scope)
		if err != nil && !pins[i].Public {
			return nil, pins[i].Value.Withhold(err)
		}
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// pinPolicy is the check.PinPolicy of a call. The walk is locked.
type pinPolicy Pending

func (p *pinPolicy) MustName(argument string, value jsonv.Value) bool {
	pin := p.node.Pin(argument)
	values, known := p.walk.pins[table.PinRef{Lead: pin.Lead, Name: argument}]
	if !known {
		return false
	}
	used := 0
	if h := p.walk.history[p.step]; h != nil {
		used = h.Used[argument]
	}
	return !p.tool.row().HidesPin(pin) && (used < values.Changes || values.Latest != hashOf(value))
}

func (p *pinPolicy) MayName(argument string) bool { return p.amended || !p.node.Pin(argument).Hidden }

func (p *pinPolicy) Shows(argument string) bool { return p.node.Pin(argument).Public }

func (p *pinPolicy) Advice(argument string) string {
	ref := table.PinRef{Lead: p.node.Pin(argument).Lead, Name: argument}
	var tools []string
	for n := range int32(len(p.walk.tree.Nodes)) {
		if slices.Contains(p.walk.tree.Nodes[n].Replaces, ref) {
			tools = append(tools, p.walk.toolOf(n).Alias())
		}
	}
	if tools == nil {
		return "no other is allowed"
	}
	slices.Sort(tools)
	return "for another, first call " + listOf(slices.Compact(tools), maxListed) + " for that one"
}

// noteUse records that a step has run with the latest value of each of its pins.
func (w *Walk) noteUse(p *Pending) {
	for _, pin := range p.node.Pins {
		values, known := w.pins[table.PinRef{Lead: pin.Lead, Name: pin.Name}]
		if !known || p.history.Used[pin.Name] != values.Changes {
			continue
		}
		if p.history.Used == nil {
			p.history.Used = map[string]int{}
		}
		p.history.Used[pin.Name]++
	}
}

// noteValues works out what each pin that a call feeds would be for that call, whichever branch it takes.
func (w *Walk) noteValues(call endedCall) {
	for _, ref := range call.node.Replaces {
		value, fed := w.supposePin(ref, call)
		if !fed || value.IsNull() {
			continue
		}
		latest := hashOf(value)
		values, known := w.pins[ref]
		if known && values.Latest != latest {
			values.Changes++
		}
		values.Latest = latest
		w.setPinValues(ref, values)
	}
}

func (s *state) setPinValues(ref table.PinRef, values pinValues) {
	if s.pins == nil {
		s.pins = map[table.PinRef]pinValues{}
	}
	s.pins[ref] = values
}

// guessValues fills in the pins that were not followed when the walk was saved. If what feeds one has been tried
// more than once, its value may have been replaced.
func (w *Walk) guessValues() {
	attempts := map[table.PinRef]int32{}
	for step, h := range w.history {
		for _, ref := range w.tree.Nodes[step].Replaces {
			attempts[ref] += h.Attempts
		}
	}
	for ref, count := range attempts {
		if _, followed := w.pins[ref]; followed {
			continue
		}
		if value, _ := w.supposePin(ref, endedCall{}); !value.IsNull() {
			w.setPinValues(ref, pinValues{Latest: hashOf(value), Changes: int(min(count-1, 1))})
		}
	}
}

// endedCall is what a call gives to expressions.
type endedCall struct {
	node           *table.Node
	args, out, err jsonv.Value // it has out or err
}

// supposePin evaluates a pin as if a call had opened its step. It reports whether the pin read that call.
func (w *Walk) supposePin(ref table.PinRef, call endedCall) (value jsonv.Value, fed bool) {
	lead := &w.tree.Nodes[ref.Lead]
	s := &supposition{walk: w, call: call, frame: lead.Frame}
	s.scope.Memory = s
	value, err := lead.Pin(ref.Name).Value.Evaluate(&s.scope)
	if err != nil {
		return "", false // the call has no such value, as when it lacks a field
	}
	return value, s.fed
}

// supposition is the memory in which one call stands for every step of its name.
type supposition struct {
	walk  *Walk
	call  endedCall
	frame int32
	scope table.Scope
	fed   bool
}

func (s *supposition) Now() time.Time { return s.walk.world.Now() }

func (s *supposition) Var(name string) jsonv.Value {
	if param, ok := table.ParamOf(name); ok && s.frame != 0 {
		if pin := s.walk.tree.Nodes[s.frame].Pin(param); pin != nil {
			return s.outside(pin.Value)
		}
	}
	switch s.feeds(name) {
	case table.KeepOut:
		return s.call.out
	case table.KeepErr:
		return s.call.err
	case table.KeepArgs, table.KeepFailedArgs:
		return s.call.args
	}
	return s.walk.latest(variable{s.frame, name})
}

func (s *supposition) Calls(name string) table.Calls {
	s.feeds(name)
	return s.walk.calls[variable{s.frame, name}].view()
}

// feeds returns which part of the call a variable holds, and notes that the pin has read it. It is zero for none.
func (s *supposition) feeds(name string) table.Keep {
	step, part := table.SplitVar(name)
	node := s.call.node
	if node == nil || node.Frame != s.frame || step != node.Group && table.GroupName(step) != node.Name {
		return 0
	}
	failed := part == table.KeepErr || part == table.KeepFailedArgs
	if failed != (s.call.err != "") {
		return 0
	}
	s.fed = true
	return part
}

// outside evaluates the argument of a sub-tree again, where the sub-tree is used.
func (s *supposition) outside(argument *table.Expr) jsonv.Value {
	nodes, inner := s.walk.tree.Nodes, s.frame
	s.frame = nodes[nodes[inner].Parent].Frame
	value := argument.Value(&s.scope)
	s.frame = inner
	return value
}
