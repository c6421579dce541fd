package replay

import (
	"fmt"
	"strings"
	"testing"
)

func TestManyConversationsAreReportedInOrder(t *testing.T) {
	const count = 3 * maxAhead
	var lines strings.Builder
	for i := range count {
		fmt.Fprintf(&lines, `{"id":%d,"messages":[{"type":"mcp_call","name":"ship","arguments":{"order_id":"A"},"output":"ok"}]}`+"\n", i)
	}
	program := loadShop(t)
	report, err := Run(program, []string{writeFile(t, lines.String())}, Options{MaxExamples: count})
	if err != nil {
		t.Fatal(err)
	}
	examples := report.Rules[0].Examples
	if len(examples) != count || report.Rules[0].Conversations != count {
		t.Fatalf("want %d calls in as many conversations:\n%s", count, report.Text())
	}
	for i, example := range examples {
		if example.Conversation != fmt.Sprint(i) || example.Line != i+1 {
			t.Fatalf("example %d is %+v", i, example)
		}
	}

	// The first mistake is the one reported, though the reader has met a later one before it is judged.
	data := writeFile(t, `{"tool":"get","result":1}`)
	firstLine, _, _ := strings.Cut(lines.String(), "\n")
	for _, text := range []string{lines.String(), firstLine + "\n{"} {
		_, err = Run(program, []string{writeFile(t, text)}, Options{DataFile: data})
		if err == nil || !strings.Contains(err.Error(), "f.jsonl:1: "+data) {
			t.Errorf("got %v, want the mistake in the data, met on line 1", err)
		}
	}
}
