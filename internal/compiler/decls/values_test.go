package decls_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler/diag"
)

func TestTheLimitsOnDefaultsHoldInAnyOrder(t *testing.T) {
	const (
		chain    = "type T%d { a: T%d = {} }"
		doubling = "type T%d { a: T%d = {}, b: T%[2]d = {} }"
	)
	many := func(count int) (tools string) {
		for i := range count {
			tools += fmt.Sprintf("tool t%d(x: T14 = {})\n", i)
		}
		return tools
	}
	for _, c := range []struct {
		format      string
		levels      int
		extra, want string
	}{
		{chain, 32, "", ""},
		{chain, 33, "", "more than 32 levels"},
		{doubling, 15, "", ""},
		{doubling, 20, "", "adds more than 1 MiB"},
		{doubling, 14, "tool t(x: []T14 = [" + strings.Repeat("{}, ", 100_000) + "{}])", "adds more than 1 MiB"},
		{doubling, 14, many(200), "past 64 MiB"},
	} {
		lines := []string{`type T0 { a: string = "xxxxxxxx" }`}
		for i := range c.levels {
			lines = append(lines, fmt.Sprintf(c.format, i+1, i))
		}
		for range 2 {
			var diags diag.List
			checkAll(parse(t, strings.Join(lines, "\n")+"\n"+c.extra, &diags), &diags)
			if (len(diags) == 0) != (c.want == "") || !strings.Contains(diags.Text(), c.want) {
				t.Errorf("%d levels from %s: want %q, got %.300s", c.levels, lines[0], c.want, diags.Text())
			}
			slices.Reverse(lines)
		}
	}
}

func TestFloatsAreJudgedAsRounded(t *testing.T) {
	for source, want := range map[string]diag.Code{
		"tool t(f: float @above(0) = 1e-400)":                     diag.BadDefault,
		"tool t(f: float @above(1) @max(1.00000000000000000001))": diag.EmptyType,
	} {
		var diags diag.List
		checkAll(parse(t, source, &diags), &diags)
		if len(diags) != 1 || diags[0].Code != want {
			t.Errorf("%s: got %v", source, diags)
		}
	}
}
