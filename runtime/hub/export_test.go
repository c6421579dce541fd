package hub

// Waiting counts the requests under way.
func (h *Hub) Waiting() int { return int(h.waiting.Load()) }

// Waiters counts the calls that wait for one of the operator's requests.
func (h *Hub) Waiters(id string) int {
	r := &h.operator.record
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.underWay[id].waiters
}
