package runtime

import "sync"

// Usage counts calls by tool. Give its Observe to any number of walks with WithObserver. Its zero value is ready.
type Usage struct {
	mu     sync.Mutex
	counts []Count // most calls first
	places map[string]int
}

// Count is how often a tool has run. Refused and denied calls never ran.
type Count struct {
	Tool      string `json:"tool"`
	Calls     int    `json:"calls"`
	Successes int    `json:"successes"`
}

// Observe counts one call.
func (u *Usage) Observe(e Event) {
	if e.FetchedFor != "" {
		return
	}
	switch e.Outcome {
	case Succeeded:
		u.Add(Count{e.Name, 1, 1})
	case Failed, Unknown:
		u.Add(Count{e.Name, 1, 0})
	}
}

// Add adds to a tool's count, as when taking up those of an earlier run.
func (u *Usage) Add(more Count) {
	u.mu.Lock()
	defer u.mu.Unlock()
	i, known := u.places[more.Tool]
	if !known {
		if u.places == nil {
			u.places = map[string]int{}
		}
		i, u.counts = len(u.counts), append(u.counts, Count{})
	}
	count := Count{more.Tool, u.counts[i].Calls + more.Calls, u.counts[i].Successes + more.Successes}
	for ; i > 0 && u.counts[i-1].Calls < count.Calls; i-- {
		u.counts[i] = u.counts[i-1]
		u.places[u.counts[i].Tool] = i
	}
	u.counts[i], u.places[count.Tool] = count, i
}

// Of returns the count of a tool, by its outside name.
func (u *Usage) Of(tool string) Count {
	u.mu.Lock()
	defer u.mu.Unlock()
	if i, ok := u.places[tool]; ok {
		return u.counts[i]
	}
	return Count{Tool: tool}
}

// AppendMostUsed appends the counts of the tools with the most calls, in order. A limit of zero means all.
func (u *Usage) AppendMostUsed(counts []Count, limit int) []Count {
	u.mu.Lock()
	defer u.mu.Unlock()
	if limit <= 0 || limit > len(u.counts) {
		limit = len(u.counts)
	}
	return append(counts, u.counts[:limit]...)
}
