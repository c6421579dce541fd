package mcp

import (
	"errors"
	"slices"
	"testing"
	"time"
)

func TestACallersResultsDisplaceOnlyTheirOwn(t *testing.T) {
	var kept keptResults
	var dropped []string
	size := shareOf(maxKeptBytes) / 2
	for _, result := range []keptResult{{"b1", "bob", size}, {"a1", "ann", size}, {"a2", "ann", size}, {"a3", "ann", size}, {"a4", "ann", 3 * size}} {
		for _, old := range kept.add(result) {
			dropped = append(dropped, old.key)
		}
	}
	if want := []string{"a1", "a2", "a3"}; !slices.Equal(dropped, want) || len(kept.queue) != 2 || kept.queue[0].key != "b1" {
		t.Errorf("dropped %v, and kept %v", dropped, kept.queue)
	}
}

func TestACallersWalksDisplaceOnlyTheirOwn(t *testing.T) {
	var open openWalks
	for _, walk := range []openWalk{{place: placeOf("b1"), caller: "bob"}, {place: placeOf("a1"), caller: "ann", rank: inUse}, {place: placeOf("a2"), caller: "ann", rank: spare}} {
		walk.expires = time.Now().Add(time.Hour)
		open.add(&walk)
	}
	if walk, err := open.takeSurplus("ann", 100, 2*shares); err != nil || walk == nil || walk.id != "a2" {
		t.Errorf("got %v, %v", walk, err)
	}
	if _, err := open.takeSurplus("ann", 100, shares); !errors.Is(err, errFull) {
		t.Errorf("got %v", err)
	}
}
