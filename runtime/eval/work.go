package eval

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// The limits on one evaluation. One pass over a value is not counted, since its cost is that of the value.
const (
	maxBuilt  = 128 << 20 // bytes of strings, lists and records made
	maxReread = 1 << 30   // bytes that loops read again for each of their items

	innerItemCost = 64 // a turn of an inner loop, in bytes read
)

// Work meters one evaluation. Its methods are the operations that can cost more than the size of their input.
type Work struct{ built, reread int64 }

func (w *Work) build(size int64) {
	w.built += size
	if w.built > maxBuilt {
		fail("the expression builds more than %d MB of values", maxBuilt>>20)
	}
}

func (w *Work) read(size int64) {
	w.reread += size
	if w.reread > maxReread {
		fail("the expression does too much work in its loops")
	}
}

// Reread counts a value that a loop reads for each item.
func (w *Work) Reread(v jsonv.Value) jsonv.Value {
	w.read(int64(len(v)))
	return v
}

// RereadText counts a string that a loop reads for each item.
func (w *Work) RereadText(s string) string {
	w.read(int64(len(s)))
	return s
}

// Inner counts the list of a loop within a loop.
func (w *Work) Inner(list jsonv.Value) jsonv.Value {
	w.read(innerItemCost * int64(list.Len()))
	return list
}

// Keep counts an item of a list that is being built.
func (w *Work) Keep(item jsonv.Value) jsonv.Value {
	w.build(int64(len(item.String())) + 1)
	return item
}

// Map returns what f gives for each item.
func (w *Work) Map(list jsonv.Value, f func(jsonv.Value) jsonv.Value) jsonv.Value {
	return w.MapIndexed(list, func(item jsonv.Value, _ int64) jsonv.Value { return f(item) })
}

// MapIndexed returns what f gives for each item and its index.
func (w *Work) MapIndexed(list jsonv.Value, f func(jsonv.Value, int64) jsonv.Value) jsonv.Value {
	var results []jsonv.Value
	for item := range list.Items() {
		results = append(results, w.Keep(f(item, int64(len(results)))))
	}
	return jsonv.List(results...)
}

// List returns a list of items.
func (w *Work) List(items ...jsonv.Value) jsonv.Value {
	for _, item := range items {
		w.Keep(item)
	}
	return jsonv.List(items...)
}

// Record returns an object from keys and values in turn. An absent value is left out.
func (w *Work) Record(keysAndValues ...jsonv.Value) jsonv.Value {
	members := make([]jsonv.Member, 0, len(keysAndValues)/2)
	for pair := range slices.Chunk(keysAndValues, 2) {
		members = append(members, jsonv.Member{Key: w.Keep(pair[0]).Text(), Value: w.Keep(pair[1])})
	}
	return jsonv.Object(members...)
}

// Append returns the items of several lists as one.
func (w *Work) Append(lists ...jsonv.Value) jsonv.Value {
	var items []jsonv.Value
	for _, list := range lists {
		items = slices.AppendSeq(items, w.Keep(list).Items())
	}
	return jsonv.List(items...)
}

// Concat joins strings end to end.
func (w *Work) Concat(parts ...string) string {
	for _, part := range parts {
		w.build(int64(len(part)))
	}
	return strings.Join(parts, "")
}

// Join prints the items of a list with a separator between them.
func (w *Work) Join(list jsonv.Value, separator string) string {
	var parts []string
	for item := range list.Items() {
		w.build(int64(len(item) + len(separator)))
		parts = append(parts, item.Plain())
	}
	return strings.Join(parts, separator)
}

// Split cuts s at each separator, into at most limit parts unless limit is negative.
func (w *Work) Split(s, separator string, limit int64) jsonv.Value {
	const itemSize = 32 // two string headers
	w.build(int64(len(s)) + itemSize*int64(strings.Count(s, separator)))
	var items []jsonv.Value
	for _, part := range strings.SplitN(s, separator, int(max(-1, min(limit, int64(len(s))+1)))) {
		items = append(items, jsonv.Text(part))
	}
	return jsonv.List(items...)
}

// Replace replaces every old in s.
func (w *Work) Replace(s, old, replacement string) string {
	w.build(int64(len(s)) + int64(strings.Count(s, old))*int64(len(replacement)))
	return strings.ReplaceAll(s, old, replacement)
}

// Repeat returns count copies of s.
func (w *Work) Repeat(s string, count int64) string {
	if count < 0 {
		fail("cannot repeat a string %d times", count)
	}
	count = min(count, maxBuilt+1)
	w.build(int64(len(s)) * count)
	return strings.Repeat(s, int(count))
}

// ToJSON returns the JSON text of v.
func (w *Work) ToJSON(v jsonv.Value) string { return w.Keep(v).String() }

// Zip pairs the items of two lists. It fails if their lengths differ, since a guard would pass over what is left out.
func (w *Work) Zip(a, b jsonv.Value) jsonv.Value {
	pairs, others := slices.Collect(a.Items()), slices.Collect(b.Items())
	if len(pairs) != len(others) {
		fail("zip needs lists of one length, but gets %d and %d items", len(pairs), len(others))
	}
	for i, item := range pairs {
		pairs[i] = w.Keep(jsonv.List(item, others[i]))
	}
	return jsonv.List(pairs...)
}
