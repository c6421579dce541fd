package replay

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const shop = `package shop
type Order { id: string, open: bool }
tool get(order_id: string) -> Order { readonly }
tool ship(order_id: string) { key order_id }
tool close(order_id: string) -> Order { key order_id }
tool copy(order_id: string) -> Order { key order_id }
tool merge(order_id: string, into: string) { key order_id; key into }
tool sweep()
tool read(path: string) { readonly; key file = cleanPath(args.path) }
tool write(path: string) { key file = cleanPath(args.path) }
tool run(path: string) { readonly }
rule ship { fetch order = get(order_id: args.order_id); require order.open }
rule run { fetch script = read(path: args.path); require script != "" }
`

func loadShop(t *testing.T) *compiler.Program {
	program, err := compiler.Load(".", compiler.Options{FS: fstest.MapFS{"shop.dendron": {Data: []byte(shop)}}})
	if err != nil {
		t.Fatal(err)
	}
	return program
}

func TestWhatAWriteLeavesKnown(t *testing.T) {
	program := loadShop(t)
	const (
		getA  = `get {"order_id":"A"} {"id":"A","open":true}`
		shipA = `ship {"order_id":"A"} ok`
	)
	for name, c := range map[string]struct {
		calls     []string // the verdict is on the last
		unchanged []Unchanged
		want      Kind
	}{
		"an earlier result":         {calls: []string{getA, shipA}, want: Passed},
		"a failed read":             {calls: []string{`get {"order_id":"A"} Error`, shipA}, want: Refused},
		"the data":                  {calls: []string{`ship {"order_id":"D"} ok`}, want: Refused},
		"a result before the data":  {calls: []string{`get {"order_id":"D"} {"id":"D","open":true}`, `ship {"order_id":"D"} ok`}, want: Passed},
		"the data after a write":    {calls: []string{`sweep {} ok`, `ship {"order_id":"D"} ok`}, want: Unjudged},
		"a write to the same key":   {calls: []string{getA, shipA, shipA}, want: Unjudged},
		"a write to another key":    {calls: []string{getA, `ship {"order_id":"B"} ok`, shipA}, want: Passed},
		"a write's second key":      {calls: []string{getA, `merge {"order_id":"B","into":"A"} ok`, shipA}, want: Unjudged},
		"a write with no key":       {calls: []string{getA, `sweep {} ok`, shipA}, want: Unjudged},
		"a failed write":            {calls: []string{getA, `sweep {} Error`, shipA}, want: Passed},
		"an unknown tool":           {calls: []string{getA, `other {} ok`, shipA}, want: Unjudged},
		"bad arguments that worked": {calls: []string{getA, `close {"id":"A"} ok`, shipA}, want: Unjudged},
		"a read after the write":    {calls: []string{`sweep {} ok`, getA, shipA}, want: Passed},
		"the record from a write":   {calls: []string{getA, `close {"order_id":"A"} {"id":"A","open":false}`, shipA}, want: Refused},
		"another record":            {calls: []string{getA, `copy {"order_id":"A"} {"id":"B","open":false}`, shipA}, want: Unjudged},
		"unchanged by any write":    {[]string{getA, `sweep {} ok`, shipA}, []Unchanged{{Tool: "get"}}, Passed},
		"unchanged by that write":   {[]string{getA, `sweep {} ok`, shipA}, []Unchanged{{"get", "sweep"}}, Passed},
		"unchanged by another":      {[]string{getA, `sweep {} ok`, shipA}, []Unchanged{{"get", "close"}}, Unjudged},
		"a key spelled otherwise":   {calls: []string{`read {"path":"./a"} x`, `write {"path":"b/../a"} ok`, `run {"path":"./a"} ok`}, want: Unjudged},
		"a key of another file":     {calls: []string{`read {"path":"./a"} x`, `write {"path":"b"} ok`, `run {"path":"./a"} ok`}, want: Passed},
	} {
		options := Options{Failures: []*regexp.Regexp{regexp.MustCompile("^Error")}, Unchanged: c.unchanged, MaxExamples: len(c.calls)}
		options.DataFile = writeFile(t, `{"tool":"get","args":{"order_id":"D"},"result":{"id":"D","open":false}}`)
		var items strings.Builder
		for _, call := range c.calls {
			parts := strings.Fields(call)
			fmt.Fprintf(&items, `{"type":"mcp_call","name":%q,"arguments":%s,"output":%s}`, parts[0], parts[1], jsonv.Text(parts[2]))
		}
		report, err := Run(program, []string{writeFile(t, items.String())}, options)
		if err != nil {
			t.Fatal(name, err)
		}
		got := Passed
		for _, finding := range report.Rules {
			if finding.Examples[len(finding.Examples)-1].Call == len(c.calls) {
				got = finding.Kind
			}
		}
		if got != c.want || report.Calls != len(c.calls) {
			t.Errorf("%s: got %s, want %s\n%s", name, got, c.want, report.Text())
		}
	}
}

func writeFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "f.jsonl")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}
