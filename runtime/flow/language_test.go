package flow_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const toolbox = `
type Page { title: string, hits: int = 7 }
tool inc(n: int @max(100)) -> int { readonly }
tool note(text?: string)
tool broken() -> Page
`

func toolboxHandlers() *tools {
	return &tools{handlers: map[string]handler{
		"inc":    func(_ context.Context, args jsonv.Value) (any, error) { return args.Field("n").Int() + 1, nil },
		"broken": func(context.Context, jsonv.Value) (any, error) { return nil, errors.New("no disk") },
	}}
}

func TestLanguage(t *testing.T) {
	const routed = `flow f(n: int) -> int {
		picked = route { when n > 5 -> inc(n: n); when n > 2 -> { note(); yield 0 }; else -> late }
		late = inc(n: 50)
		return inc(n: picked)
	}`
	for name, c := range map[string]struct{ source, input, want, calls, err string }{
		"any order":  {`flow f(n: int) -> int { return b; b = inc(n: a); a = inc(n: n) }`, `{"n":1}`, `3`, `inc{"n":1} inc{"n":2}`, ""},
		"no result":  {`flow f() { note() }`, ``, `""`, `note{}`, ""},
		"empty":      {`flow f() {}`, ``, `""`, ``, ""},
		"defaults":   {`flow f(t: string = "x") -> Page { return {title: t} }`, ``, `{"title":"x","hits":7}`, ``, ""},
		"first arm":  {routed, `{"n":9}`, `11`, `inc{"n":10} inc{"n":50} inc{"n":9}`, ""},
		"block":      {routed, `{"n":3}`, `1`, `inc{"n":0} inc{"n":50} note{}`, ""},
		"outer node": {routed, `{"n":0}`, `52`, `inc{"n":50} inc{"n":51}`, ""},
		"each":       {`flow f() -> [][]int { return each x in [1, 2] -> each y in [10] -> inc(n: x + y) }`, ``, `[[12],[13]]`, `inc{"n":11} inc{"n":12}`, ""},
		"each none":  {`flow f(l: []int) -> []int { return each x in l -> inc(n: x) }`, `{"l":[]}`, `[]`, ``, ""},
		"each json":  {`flow f(l: json) -> json { return each x in l -> x }`, `{"l":3}`, ``, ``, "node each: each needs a list, but got 3"},
		"each item's error": {
			`flow f() -> []int { return each x in [1, 200] -> inc(n: x) on error -> -1 }`, ``, `[2,-1]`, `inc{"n":1}`, "",
		},
		"each's error": {
			`flow f() -> []int { return each x in [200] -> { yield inc(n: x) } on error -> [] }`, ``, `[]`, ``, "",
		},
		"fallback": {
			`flow f() -> json { p = broken() on error -> {title: err}; return [p.title, p.hits] }`, ``, `["no disk",7]`, `broken{}`, "",
		},
		"fallback fails": {
			`flow f() { p = broken() on error -> broken() }`, ``, ``, `broken{} broken{}`, "node p:error/broken: broken failed: no disk",
		},
		"value fails":          {`flow f(n: int) -> int { return 1 % n on error -> -1 }`, `{"n":0}`, `-1`, ``, ""},
		"when":                 {`flow f(n?: int) -> int { a = inc(n: n) when n != nil; return a ?? 0 }`, `{}`, `0`, ``, ""},
		"disabled":             {`flow f() -> int { a = inc(n: 1) disabled; return a ?? 9 }`, ``, `9`, ``, ""},
		"bypass":               {`flow f(n: int) -> int { a = inc(n: n) bypass n; return inc(n: a) }`, `{"n":4}`, `5`, `inc{"n":4}`, ""},
		"defaults of a bypass": {`flow f() -> int { p = broken() bypass {title: "x"}; return p.hits }`, ``, `7`, ``, ""},
		"times in a record":    {`flow f() -> int { a = {t: [now()]}; b = each t in a.t -> t.Year(); return b[0] }`, ``, `2027`, ``, ""},
		"narrowed arm":         {`flow f(n?: int) -> int { return route { when n == nil -> 0; else -> inc(n: n) } }`, `{"n":1}`, `2`, `inc{"n":1}`, ""},
		"confirmed flow":       {`flow f() { note() }; extend f { confirm }`, ``, ``, ``, "it needs approval"},
		"with":                 {`flow f(n?: int) -> json { a = {got: args} with(n: n, m: 2); return a }`, `{}`, `{"got":{"m":2}}`, ``, ""},
		"absent":               {`flow f(text?: string) { return note(text: text) }`, `{}`, `"{}"`, `note{}`, ""},
		"config":               {`flow f() -> int { config = {step: 4}; return inc(n: config.step) }`, ``, `5`, `inc{"n":4}`, ""},
		"nested":               {`flow g(n: int = 2) -> int { return inc(n: n) }; flow f() -> int { n = g(); return g(n: n) }`, ``, `4`, `inc{"n":2} inc{"n":3}`, ""},
		"clock":                {`flow f() { t = now(); return t }`, ``, `"2027-01-02T10:00:00Z"`, ``, ""},
		"wrong type":           {`flow f(n: int) -> int @min(5) { return n }`, `{"n":1}`, ``, ``, "its result has the wrong type: "},
		"bad input":            {`flow f(n: int) -> int { return n }`, `{}`, ``, ``, "flow f: "},
		"bad args":             {`flow f(n: int) -> int { return inc(n: n) }`, `{"n":101}`, ``, ``, "inc was refused: "},
	} {
		t.Run(name, func(t *testing.T) {
			ts := toolboxHandlers()
			got, err := run(t, toolbox+c.source, c.input, ts, flow.WithClock(func() time.Time { return time.Date(2027, 1, 2, 10, 0, 0, 0, time.UTC) }))
			if got != c.want || ts.log() != c.calls {
				t.Errorf("got %s after [%s], want %s after [%s]", got, ts.log(), c.want, c.calls)
			}
			if (err == nil) != (c.err == "") || err != nil && !strings.HasPrefix(err.Error(), c.err) {
				t.Errorf("got the error %v, want %q", err, c.err)
			}
		})
	}
}
