package lists_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/lists"
)

func TestOperations(t *testing.T) {
	words := []string{"a b", "c", "d e"}
	size := func(word string) int { return len(word) }
	long := func(word string) bool { return len(word) > 1 }
	for name, pair := range map[string][2]any{
		"Map":           {lists.Map([]int{2, 1}, strconv.Itoa), []string{"2", "1"}},
		"Map of none":   {lists.Map([]int{}, strconv.Itoa), []string(nil)},
		"MapInParallel": {lists.MapInParallel(words, size), []int{3, 1, 3}},
		"FlatMap":       {lists.FlatMap(words, strings.Fields), []string{"a", "b", "c", "d", "e"}},
		"Filter":        {lists.Filter(words, long), []string{"a b", "d e"}},
		"Find":          {lists.Find(words, long), "a b"},
		"Find of none":  {lists.Find(words[1:2], long), ""},
		"Reachable":     {lists.Reachable([]int{1}, func(n int) []int { return []int{2 * n % 5, 3} }), []int{1, 2, 3, 4}},
		"Set":           {lists.Set([]int{1, 2, 1}), map[int]bool{1: true, 2: true}},
		"ByKey":         {lists.ByKey(words, size), map[int]string{1: "c", 3: "d e"}},
		"GroupBy":       {lists.GroupBy(words, size), map[int][]string{1: {"c"}, 3: {"a b", "d e"}}},
	} {
		if diff := cmp.Diff(pair[1], pair[0]); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}
