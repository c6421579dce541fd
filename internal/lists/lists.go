// Package lists has the operations on slices that package slices lacks. Each keeps the order of the items, and a slice
// that it makes is nil if it has none.
package lists

import "slices"

// Map returns what f gives for each item.
func Map[T, U any](items []T, f func(T) U) []U {
	mapped := slices.Grow([]U(nil), len(items))
	for _, item := range items {
		mapped = append(mapped, f(item))
	}
	return mapped
}

// FlatMap joins the lists that f gives for each item.
func FlatMap[T, U any](items []T, f func(T) []U) (joined []U) {
	for _, item := range items {
		joined = append(joined, f(item)...)
	}
	return joined
}

// Filter returns the items for which keep holds, in a new slice.
func Filter[T any](items []T, keep func(T) bool) (kept []T) {
	for _, item := range items {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

// Find returns the first item for which wanted holds, or else the zero value.
func Find[T any](items []T, wanted func(T) bool) (found T) {
	if i := slices.IndexFunc(items, wanted); i >= 0 {
		return items[i]
	}
	return found
}

// Set returns a map that is true for each item.
func Set[T comparable](items []T) map[T]bool {
	set := make(map[T]bool, len(items))
	for _, item := range items {
		set[item] = true
	}
	return set
}

// ByKey returns the last item with each key.
func ByKey[T any, K comparable](items []T, key func(T) K) map[K]T {
	byKey := make(map[K]T, len(items))
	for _, item := range items {
		byKey[key(item)] = item
	}
	return byKey
}

// GroupBy returns all the items with each key.
func GroupBy[T any, K comparable](items []T, key func(T) K) map[K][]T {
	groups := map[K][]T{}
	for _, item := range items {
		k := key(item)
		groups[k] = append(groups[k], item)
	}
	return groups
}

// Reachable returns the starts and all that next leads to from them, each once, the nearest first.
func Reachable[T comparable](starts []T, next func(T) []T) (found []T) {
	seen := map[T]bool{}
	for queue := slices.Clone(starts); len(queue) > 0; queue = queue[1:] {
		if item := queue[0]; !seen[item] {
			seen[item] = true
			found = append(found, item)
			queue = append(queue, next(item)...)
		}
	}
	return found
}

// AppendText is append for a buffer that may grow to megabytes. It doubles a full one, which append would copy five
// times over on the way.
func AppendText[S ~string | ~[]byte](buffer []byte, text S) []byte {
	if cap(buffer)-len(buffer) < len(text) {
		buffer = append(make([]byte, 0, 2*(len(buffer)+len(text))), buffer...)
	}
	return append(buffer, text...)
}
