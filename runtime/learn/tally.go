package learn

import (
	"maps"
	"sync"
)

// tally holds the counts since the last save. They are differences, so that replicas' counts add up.
type tally struct {
	mu sync.Mutex
	counts
}

type counts struct {
	uses    map[string]use    // by id
	streaks map[string]streak // by stepKey
}

// streak is what has happened to a run of rejections.
type streak struct {
	resets int // how often a success has ended it
	added  int // since the last of those
}

func (s streak) after(stored int) int {
	if s.resets > 0 {
		return s.added
	}
	return stored + s.added
}

func stepKey(tree, step string) string { return tree + "." + step }

func (t *tally) credit(id string, more use) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.uses == nil {
		t.uses = map[string]use{}
	}
	more.add(t.uses[id])
	t.uses[id] = more
}

// noteVerdict notes that a step was rejected, or else that it succeeded.
func (t *tally) noteVerdict(step string, rejected bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.streaks == nil {
		t.streaks = map[string]streak{}
	}
	if s := t.streaks[step]; rejected {
		t.streaks[step] = streak{s.resets, s.added + 1}
	} else {
		t.streaks[step] = streak{s.resets + 1, 0}
	}
}

func (t *tally) useOf(id string) use {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.uses[id]
}

func (t *tally) rejections(s *state, step string) int {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.streaks[step].after(s.Rejections[step])
}

func (t *tally) snapshot() counts {
	t.mu.Lock()
	defer t.mu.Unlock()
	return counts{maps.Clone(t.uses), maps.Clone(t.streaks)}
}

// settle takes away the counts that have been saved, in one move with putting the saved state in force.
func (t *tally) settle(saved counts, publish func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	publish()
	for id, was := range saved.uses {
		if now := t.uses[id]; now == was {
			delete(t.uses, id)
		} else {
			t.uses[id] = use{now.Calls - was.Calls, now.Successes - was.Successes, now.LastUsed}
		}
	}
	for step, was := range saved.streaks {
		switch now := t.streaks[step]; {
		case now == was:
			delete(t.streaks, step)
		case now.resets == was.resets:
			t.streaks[step] = streak{0, now.added - was.added}
		}
	}
}

func (c counts) addTo(s *state) {
	for _, r := range s.Entries {
		r.add(c.uses[r.ID])
	}
	for step, change := range c.streaks {
		if s.Rejections == nil {
			s.Rejections = map[string]int{}
		}
		s.Rejections[step] = change.after(s.Rejections[step])
		if s.Rejections[step] == 0 {
			delete(s.Rejections, step)
		}
	}
}
