package eval

import (
	"maps"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Any reports whether some item passes the test.
func Any(list jsonv.Value, test func(jsonv.Value) bool) bool { return Find(list, test) != "" }

// All reports whether every item passes the test.
func All(list jsonv.Value, test func(jsonv.Value) bool) bool {
	return !Any(list, func(item jsonv.Value) bool { return !test(item) })
}

// Find returns the first item that passes the test, or nil.
func Find(list jsonv.Value, test func(jsonv.Value) bool) jsonv.Value {
	for item := range list.Items() {
		if test(item) {
			return item
		}
	}
	return ""
}

// FindIndex returns the index of the first item that passes the test, or nil.
func FindIndex(list jsonv.Value, test func(jsonv.Value) bool) jsonv.Value {
	index := int64(-1)
	if Any(list, func(item jsonv.Value) bool { index++; return test(item) }) {
		return jsonv.Int(index)
	}
	return ""
}

// Count returns how many items pass the test.
func Count(list jsonv.Value, test func(jsonv.Value) bool) (n int64) {
	for item := range list.Items() {
		if test(item) {
			n++
		}
	}
	return n
}

// Filter returns the items that pass the test.
func Filter(list jsonv.Value, test func(jsonv.Value) bool) jsonv.Value {
	var kept []jsonv.Value
	for item := range list.Items() {
		if test(item) {
			kept = append(kept, item)
		}
	}
	return jsonv.List(kept...)
}

// Item returns the item at an index. A negative index counts from the end.
func Item(list jsonv.Value, index int64) jsonv.Value {
	item := itemAt(List(list), index)
	if item == "" {
		fail("index %d is out of range for a list of %d", index, list.Len())
	}
	return item
}

func itemAt(list jsonv.Value, index int64) jsonv.Value {
	if index < 0 {
		index += int64(list.Len())
	}
	return Find(list, func(jsonv.Value) bool { index--; return index == -1 })
}

// First returns the first item, or nil.
func First(list jsonv.Value) jsonv.Value { return itemAt(list, 0) }

// Last returns the last item, or nil.
func Last(list jsonv.Value) jsonv.Value { return itemAt(list, -1) }

// Slice returns the items of a list, or the characters of a string, from one index up to another.
// A negative index counts from the end, and one past either end stops there.
func Slice(v jsonv.Value, from, to int64) jsonv.Value {
	if v.Kind() == jsonv.StringKind {
		return jsonv.Text(string(between([]rune(v.Text()), from, to)))
	}
	return jsonv.List(between(slices.Collect(List(v).Items()), from, to)...)
}

func between[T any](items []T, from, to int64) []T {
	clamp := func(i int64) int64 {
		if i < 0 {
			i += int64(len(items))
		}
		return min(max(i, 0), int64(len(items)))
	}
	return items[clamp(from):max(clamp(from), clamp(to))]
}

// Sum adds up a list of integers.
func Sum(list jsonv.Value) (sum int64) {
	for item := range list.Items() {
		sum = Add(sum, item.Int())
	}
	return sum
}

// SumFloat adds up a list of floats.
func SumFloat(list jsonv.Value) (sum float64) {
	for item := range list.Items() {
		sum = AddFloat(sum, item.Float())
	}
	return sum
}

// SumAny adds up a list of numbers, as integers for as long as they all are.
func SumAny(list jsonv.Value) jsonv.Value {
	var w Work
	sum := jsonv.Int(0)
	for item := range list.Items() {
		sum = w.Arith(sum, "+", item)
	}
	return sum
}

// Mean returns the average of a list of numbers.
func Mean(list jsonv.Value) float64 {
	if list.Len() == 0 {
		fail("an empty list has no mean")
	}
	return SumFloat(list) / float64(list.Len())
}

// Order says how the items of a list compare.
type Order = string

// The orders. Under ByValue the items are all numbers or all strings.
const (
	ByValue    Order = "value"
	ByFloat    Order = "float"
	ByTime     Order = "time"
	ByDuration Order = "duration"
)

func compareBy(order Order, a, b jsonv.Value) int {
	switch order {
	case ByFloat:
		return jsonv.CompareNumbers(a, b)
	case ByTime:
		return Date(a.Text()).Compare(Date(b.Text()))
	case ByDuration:
		return jsonv.CompareNumbers(jsonv.Int(int64(Duration(a.Text()))), jsonv.Int(int64(Duration(b.Text()))))
	}
	return int(Compare(a, b))
}

// Min returns the least item.
func Min(list jsonv.Value, order Order) jsonv.Value { return extreme(list, order, -1, "minimum") }

// Max returns the greatest item.
func Max(list jsonv.Value, order Order) jsonv.Value { return extreme(list, order, 1, "maximum") }

func extreme(list jsonv.Value, order Order, sign int, what string) jsonv.Value {
	best := First(list)
	if best == "" {
		fail("an empty list has no %s", what)
	}
	for item := range list.Items() {
		if compareBy(order, item, best) == sign {
			best = item
		}
	}
	return best
}

type keyedItem struct{ key, item jsonv.Value }

// withKeys pairs the items of a list with those of a parallel list of keys.
func withKeys(list, keys jsonv.Value) []keyedItem {
	var all []keyedItem
	items := slices.Collect(list.Items())
	for key := range keys.Items() {
		all = append(all, keyedItem{key, items[len(all)]})
	}
	return all
}

// Sort orders a list by a parallel list of keys. Items with equal keys keep their order.
func Sort(list, keys jsonv.Value, order Order, descending bool) jsonv.Value {
	keyed := withKeys(list, keys)
	slices.SortStableFunc(keyed, func(a, b keyedItem) int {
		if descending {
			a, b = b, a
		}
		return compareBy(order, a.key, b.key)
	})
	items := make([]jsonv.Value, len(keyed))
	for i, pair := range keyed {
		items[i] = pair.item
	}
	return jsonv.List(items...)
}

// Group returns a map from each of a parallel list of keys to the items that have it.
func Group(list, keys jsonv.Value) jsonv.Value {
	groups := map[string][]jsonv.Value{}
	for _, pair := range withKeys(list, keys) {
		key := pair.key.Plain()
		groups[key] = append(groups[key], pair.item)
	}
	var members []jsonv.Member
	for _, key := range slices.Sorted(maps.Keys(groups)) {
		members = append(members, jsonv.Member{Key: key, Value: jsonv.List(groups[key]...)})
	}
	return jsonv.Object(members...)
}

// Reverse returns the items from last to first.
func Reverse(list jsonv.Value) jsonv.Value {
	items := slices.Collect(list.Items())
	slices.Reverse(items)
	return jsonv.List(items...)
}

// Flatten returns the items of a list and of all lists within it, in order.
func Flatten(list jsonv.Value) jsonv.Value { return jsonv.List(appendLeaves(nil, list)...) }

func appendLeaves(leaves []jsonv.Value, list jsonv.Value) []jsonv.Value {
	for item := range list.Items() {
		if item.Kind() == jsonv.ListKind {
			leaves = appendLeaves(leaves, item)
		} else {
			leaves = append(leaves, item)
		}
	}
	return leaves
}

// Uniq drops every item that equals an earlier one.
func Uniq(list jsonv.Value) jsonv.Value {
	seen := map[jsonv.Value][]jsonv.Value{}
	return Filter(list, func(item jsonv.Value) bool {
		key := fingerprint(item)
		if slices.ContainsFunc(seen[key], func(other jsonv.Value) bool { return jsonv.Equal(item, other) }) {
			return false
		}
		seen[key] = append(seen[key], item)
		return true
	})
}

// fingerprint is the same for equal values, and rarely for others.
func fingerprint(v jsonv.Value) jsonv.Value {
	var parts []jsonv.Value
	switch v.Kind() {
	case jsonv.StringKind:
		return jsonv.Text(v.Text())
	case jsonv.NumberKind:
		f, _ := strconv.ParseFloat(string(v), 64) // out of range, it gives an infinity, which will do
		return jsonv.Value(strconv.FormatFloat(f+0, 'g', -1, 64))
	case jsonv.ListKind:
		for item := range v.Items() {
			parts = append(parts, fingerprint(item))
		}
	case jsonv.ObjectKind:
		for key, value := range v.Members() {
			parts = append(parts, jsonv.Value(key)+fingerprint(value))
		}
		slices.Sort(parts)
	default:
		return v
	}
	return jsonv.List(parts...)
}

// Keys returns an object's keys, sorted.
func Keys(object jsonv.Value) jsonv.Value {
	var keys []jsonv.Value
	for _, key := range slices.Sorted(maps.Keys(maps.Collect(object.Members()))) {
		keys = append(keys, jsonv.Text(key))
	}
	return jsonv.List(keys...)
}

// Values returns an object's values, in the order of its sorted keys.
func Values(object jsonv.Value) jsonv.Value {
	var values []jsonv.Value
	byKey := maps.Collect(object.Members())
	for _, key := range slices.Sorted(maps.Keys(byKey)) {
		values = append(values, byKey[key])
	}
	return jsonv.List(values...)
}

// Set is a list of strings, or one of integers, made ready for many look-ups.
type Set map[string]bool

// NewSet returns the set of a list's items.
func NewSet(list jsonv.Value) Set {
	set := Set{}
	for item := range list.Items() {
		set[item.Plain()] = true
	}
	return set
}

// InSet reports whether the set has v.
func InSet(v jsonv.Value, set Set) bool { return set[v.Plain()] }
