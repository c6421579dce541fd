// Package distinct drops the repeats from a slice, in place, and keeps the order of what is left.
package distinct

import "slices"

// Values keeps the first of equal items.
func Values[T comparable](items []T) []T { return By(items, func(item T) T { return item }) }

// By keeps the first item with each key.
func By[T any, K comparable](items []T, key func(T) K) []T {
	seen := map[K]bool{}
	return slices.DeleteFunc(items, func(item T) bool {
		k := key(item)
		repeated := seen[k]
		seen[k] = true
		return repeated
	})
}
