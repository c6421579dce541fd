package check

import (
	"slices"
	"strconv"

	"github.com/dendronc/dendron/runtime/table"
)

// recordWithDefaults checks a record, and counts what its defaults add. A long list of empty objects could otherwise grow
// to its length times the size of their defaults.
func (c *checker) recordWithDefaults(t *table.Type, n int32) bool {
	mark := len(c.edits)
	ok := c.record(t, n)
	// The object's own defaults are the last edits, and stand at its closing brace.
	for i := len(c.edits) - 1; i >= mark && c.edits[i].from == c.nodes[n].end-1; i-- {
		if e := &c.edits[i]; e.isDefault {
			c.cost.added += len(`,"":`) + len(e.field.Name) + len(e.text)
		}
	}
	return !c.defaultsTooLarge() && ok
}

// defaultsTooLarge reports whether defaults have added more than a call's arguments, or a result, may hold.
func (c *checker) defaultsTooLarge() bool {
	maxAdded := max(c.maxSize, MaxArgsSize)
	if c.cost.added <= maxAdded {
		return false
	}
	if !slices.ContainsFunc(c.problems, func(p Problem) bool { return p.Rule == "size" }) {
		c.report(Problem{Rule: "size", Message: "would gain more than " + strconv.Itoa(maxAdded>>20) + " MiB from defaults"})
	}
	return true
}
