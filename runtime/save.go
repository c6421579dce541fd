package runtime

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// savedWalkVersion is the format that is written. Format 1 is the same without Earlier, Pins, Used, Only, History,
// Task, Session, Away, InSession and Journaled, and has its lists of calls among the Vars.
const savedWalkVersion = 2

// savedWalk is the stored form of a walk. It names nodes by their index in Nodes.
//
// Values are strings of JSON, so that whatever stores the walk cannot reorder their keys or round their numbers.
type savedWalk struct {
	Version   int            `json:"version"`
	Package   string         `json:"package"`
	Program   string         `json:"program"`
	Tree      string         `json:"tree"`
	Task      int            `json:"task,omitempty"`
	Guarded   bool           `json:"guarded,omitempty"`
	Nodes     []savedNode    `json:"nodes"`
	At        int            `json:"at"`
	Rest      int            `json:"rest"`
	Open      []int          `json:"open"`
	Earlier   []savedEarlier `json:"earlier,omitempty"`
	Found     []string       `json:"found,omitempty"`
	Unsettled []string       `json:"unsettled,omitempty"`
	Withheld  []string       `json:"withheld,omitempty"`
	Running   *savedCall     `json:"running,omitempty"`
	Away      []awayCall     `json:"away,omitempty"`
	InSession bool           `json:"in_session,omitempty"`
	Journaled bool           `json:"journaled,omitempty"` // its ledger is kept apart
	savedLedger
}

// savedNode finds a node by its key within an earlier one, so it outlasts a recompile that moves the node's index.
type savedNode struct {
	In      int                         `json:"in"`
	Key     string                      `json:"key"`
	Tool    string                      `json:"tool,omitempty"`
	Index   int32                       `json:"index"` // where to look first
	History *stepHistory                `json:"history,omitempty"`
	Vars    map[string]string           `json:"vars,omitempty"`
	Only    map[string]table.Projection `json:"only,omitempty"` // of the Vars that are not whole
	Pins    map[string]pinValues        `json:"pins,omitempty"` // of which it is the Lead

	isDropped bool
}

// savedEarlier is an earlier value of a variable, with the open steps and the scopes that keep it.
type savedEarlier struct {
	Frame  int              `json:"frame"`
	Name   string           `json:"name"`
	Value  string           `json:"value"`
	Only   table.Projection `json:"only,omitempty"`
	Steps  []int            `json:"steps,omitempty"`
	Scopes []int            `json:"scopes,omitempty"`
}

type savedCall struct {
	Step   int    `json:"step"`
	ID     string `json:"id,omitempty"`
	Digest uint32 `json:"digest,omitempty"`
	Args   string `json:"args"`
	Sent   string `json:"sent,omitempty"`
}

// MarshalJSON saves the walk, for Program.Resume. It holds the results that later expressions read and the
// latest answers to calls with ids, so keep it as private as those.
func (w *Walk) MarshalJSON() ([]byte, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	saved := w.savePosition()
	saved.savedLedger = w.saveLedger(copyAll)
	return json.Marshal(saved)
}

// savePosition saves all but the ledger.
func (w *Walk) savePosition() *savedWalk {
	s := &savedWalk{
		Version: savedWalkVersion, Package: w.program.Package, Program: w.program.Fingerprint, Tree: w.tree.Name,
		Task: w.task, Guarded: w.guarded, Nodes: []savedNode{{}}, Open: []int{}, InSession: w.session != nil, Away: slices.Clone(w.away),
		Found: w.toolNames(w.found), Unsettled: w.unsettled.own.list(), Withheld: w.toolNames(w.withheld),
	}
	places := map[int32]int{0: 0, table.NoScope: table.NoScope}
	var place func(n int32) int
	place = func(n int32) int {
		if i, ok := places[n]; ok {
			return i
		}
		node := &w.tree.Nodes[n]
		saved := savedNode{In: place(node.Parent), Key: keyOf(node), Index: n}
		if node.Kind == table.Step {
			saved.Tool = w.toolOf(n).Name()
		}
		places[n] = len(s.Nodes)
		s.Nodes = append(s.Nodes, saved)
		return places[n]
	}

	s.At, s.Rest = place(w.at), place(w.position.Rest)
	for _, n := range w.position.Open {
		s.Open = append(s.Open, place(n))
	}
	// These are placed in order, so that one walk is always saved as the same bytes.
	var remembered []int
	for step := range w.history {
		remembered = append(remembered, int(step))
	}
	for v := range w.vars {
		remembered = append(remembered, int(v.frame))
	}
	for ref := range w.pins {
		remembered = append(remembered, int(ref.Lead))
	}
	slices.Sort(remembered)
	for _, n := range remembered {
		i := place(int32(n))
		s.Nodes[i].History = w.history[int32(n)].clone()
	}
	for v, kept := range w.vars {
		i := place(v.frame)
		if s.Nodes[i].Vars == nil {
			s.Nodes[i].Vars = map[string]string{}
		}
		s.Nodes[i].Vars[v.name] = string(kept.value)
		if kept.only == table.Whole {
			continue
		}
		if s.Nodes[i].Only == nil {
			s.Nodes[i].Only = map[string]table.Projection{}
		}
		s.Nodes[i].Only[v.name] = kept.only
	}
	for ref, values := range w.pins {
		i := place(ref.Lead)
		if s.Nodes[i].Pins == nil {
			s.Nodes[i].Pins = map[string]pinValues{}
		}
		s.Nodes[i].Pins[ref.Name] = values
	}
	for _, e := range w.earlier {
		s.Earlier = append(s.Earlier, e.save(place))
	}
	if p := w.running; p != nil {
		s.Running = p.save(place(p.step))
	}
	return s
}

func (p *Pending) save(step int) *savedCall {
	saved := &savedCall{Step: step, ID: p.id, Digest: p.digest, Args: string(p.args)}
	if p.sent != p.args {
		saved.Sent = string(p.sent)
	}
	return saved
}

func (e *earlierValue) save(place func(node int32) int) savedEarlier {
	saved := savedEarlier{Frame: place(e.frame), Name: e.name, Value: string(e.value), Only: e.only}
	for n := range e.offers.All {
		if o := offer(n); o.isScope() {
			saved.Scopes = append(saved.Scopes, place(o.node()))
		} else {
			saved.Steps = append(saved.Steps, place(o.node()))
		}
	}
	return saved
}

func (s *state) toolNames(tools gate.Bits) (names []string) {
	for id := range tools.All {
		names = append(names, s.program.Tools[id].Name)
	}
	return names
}

func keyOf(node *table.Node) string {
	key := cmp.Or(node.Key, node.Name)
	if node.Standing {
		return "always " + key
	}
	return key
}

func (h *stepHistory) clone() *stepHistory {
	if h == nil {
		return nil
	}
	return new(*h)
}
