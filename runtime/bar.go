package runtime

import (
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

// barList names the tools that are barred after an unknown outcome. An entry is a tool's outside name or, for a tool
// with a declared key, that name with the one value that is barred: `refund(order_id: "A")`.
type barList struct {
	entries atomic.Pointer[[]string] // sorted, and replaced whole, so that the gate reads it with no lock
	mu      sync.Mutex
}

// barEntry is an entry in its parts. With no key it bars the whole tool.
type barEntry struct{ tool, key, value string }

func (e barEntry) String() string {
	if e.key == "" {
		return e.tool
	}
	return e.tool + "(" + e.key + ": " + e.value + ")"
}

func parseBarEntry(entry string) barEntry {
	head, value, keyed := strings.Cut(entry, ": ")
	open := strings.LastIndexByte(head, '(')
	if !keyed || open < 0 || !strings.HasSuffix(value, ")") {
		return barEntry{tool: entry}
	}
	return barEntry{head[:open], head[open+1:], value[:len(value)-1]}
}

// barEntries returns what an unknown outcome of a call bars.
func barEntries(tool string, keys []keyValue) (entries []string) {
	for _, key := range keys {
		entry := barEntry{tool, key.Name, key.value}
		if key.Declared && parseBarEntry(entry.String()) == entry { // an odd outside name would not read back
			entries = append(entries, entry.String())
		}
	}
	if entries == nil {
		return []string{tool}
	}
	return entries
}

func (b *barList) list() []string {
	if entries := b.entries.Load(); entries != nil {
		return *entries
	}
	return nil
}

// has reports whether the whole of a tool is barred.
func (b *barList) has(tool string) bool {
	_, found := slices.BinarySearch(b.list(), tool)
	return found
}

func (b *barList) bars(tool string, keys []keyValue) bool { return b.barring(tool, keys) != nil }

// barring returns the entries that bar a call. One that lacks an entry's key could be about the same thing.
func (b *barList) barring(tool string, keys []keyValue) (barring []string) {
	entries := b.list()
	first, _ := slices.BinarySearch(entries, tool)
	for _, entry := range entries[first:] {
		if !strings.HasPrefix(entry, tool) {
			break
		}
		e := parseBarEntry(entry)
		value := valueOf(keys, e.key)
		if entry == tool || e.tool == tool && (value == "" || value == e.value) {
			barring = append(barring, entry)
		}
	}
	return barring
}

func (b *barList) add(entries ...string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	all := slices.Concat(b.list(), entries)
	slices.Sort(all)
	b.entries.Store(new(slices.Compact(all)))
}

// remove takes one entry, or a tool's name for all of its entries.
func (b *barList) remove(name string) barEntry {
	b.mu.Lock()
	defer b.mu.Unlock()
	matches := func(entry string) bool { return entry == name || parseBarEntry(entry).tool == name }
	b.entries.Store(new(slices.DeleteFunc(slices.Clone(b.list()), matches)))
	return parseBarEntry(name)
}
