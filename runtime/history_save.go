package runtime

import (
	"fmt"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// savedHistory is the stored form of a history, or of what has changed in it.
type savedHistory struct {
	Clock int                        `json:"clock"`
	Tools map[string]*savedToolCalls `json:"tools,omitempty"`
}

type savedToolCalls struct {
	tally
	ByKey  map[string]map[string]tally `json:"by_key,omitempty"`
	Latest string                      `json:"latest,omitempty"`
	Only   table.Projection            `json:"only,omitempty"` // of Latest
	Calls  *savedCalls                 `json:"calls,omitempty"`
}

// save returns nil for a nil history, and for one with no changes if only those are wanted.
func (h *history) save(what saving) *savedHistory {
	if h == nil {
		return nil
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	tools := h.Tools
	if what == takeChanges {
		tools = h.changed
		if len(tools) == 0 {
			return nil
		}
	}
	saved := &savedHistory{Clock: h.Clock, Tools: make(map[string]*savedToolCalls, len(tools))}
	for name, calls := range tools {
		saved.Tools[name] = calls.save(what)
	}
	if what != copyAll {
		h.changed = map[string]*toolCalls{}
	}
	return saved
}

func (c *toolCalls) save(what saving) *savedToolCalls {
	saved := &savedToolCalls{tally: c.tally, Latest: string(c.latest.value), Only: c.latest.only, Calls: c.list.save(what)}
	saved.ByKey = make(map[string]map[string]tally, len(c.ByKey))
	for key, byValue := range c.ByKey {
		saved.ByKey[key] = map[string]tally{}
		if what == takeChanges {
			continue
		}
		for value, t := range byValue {
			saved.ByKey[key][value] = *t
		}
	}
	for changed := range c.changed {
		saved.ByKey[changed.key][changed.value] = *c.ByKey[changed.key][changed.value]
	}
	if what != copyAll {
		c.changed = nil
	}
	return saved
}

// restore lays what was saved over what the history has. That does not count as a change.
func (h *history) restore(saved *savedHistory) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	changed := h.changed
	defer func() { h.changed = changed }()
	h.changed, h.Clock = nil, saved.Clock
	for name, calls := range saved.Tools {
		if calls == nil || !calls.Only.IsValid() {
			return fmt.Errorf("the record of %s is damaged", name)
		}
		if err := h.callsOf(name).restore(calls); err != nil {
			return fmt.Errorf("the record of %s: %w", name, err)
		}
	}
	return nil
}

func (c *toolCalls) restore(saved *savedToolCalls) (err error) {
	c.tally, c.latest = saved.tally, held{only: saved.Only}
	for key, byValue := range saved.ByKey {
		if c.ByKey[key] == nil {
			c.addKey(key)
		}
		for value, t := range byValue {
			*c.tallyOf(key, value) = t
		}
	}
	if saved.Latest != "" {
		c.latest.value, err = jsonv.Parse([]byte(saved.Latest))
	}
	if err == nil && saved.Calls != nil {
		err = c.list.restore(saved.Calls)
	}
	return err
}

// noteChanges has the history note what changes in it from now on.
func (h *history) noteChanges() {
	if h == nil {
		return
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.changed == nil {
		h.changed = map[string]*toolCalls{}
	}
}

func (h *history) hasChanges() bool {
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.changed) > 0
}

func (h *history) isEmpty() bool {
	if h == nil {
		return true
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	return len(h.Tools) == 0
}
